//! The choice of the zone in which times are shown.

use yew::prelude::*;

use crate::engine::base::time::Zone;
use crate::ui::app::{use_app, use_zone};
use crate::ui::browser;
use crate::ui::state::Action;
use crate::ui::widgets::{Dropdown, DropdownOption, set_on};

#[component]
pub fn ZoneChoice() -> Html {
    let app = use_app();
    let zone = use_zone().to_string();
    // Hundreds of options take longer to draw than the rest of the page, so they wait until the
    // pointer or the focus comes.
    let is_wanted = use_state_eq(|| false);
    let options = if *is_wanted { all_zones() } else { vec![DropdownOption::plain(&zone)] };
    let on_change = app.callback(|name: String| Action::SetZone(name.parse().unwrap_or_default()));
    html! {
        <span
            class="zone"
            onfocusin={set_on(&is_wanted, true)}
            onpointerover={set_on(&is_wanted, true)}
        >
            <Dropdown label="Time zone" {options} value={zone} {on_change} />
        </span>
    }
}

fn all_zones() -> Vec<DropdownOption> {
    let mut options = vec![DropdownOption::plain("UTC")];
    let local = browser::local_zone().unwrap_or(Zone::UTC).to_string();
    if local != "UTC" {
        options.push(DropdownOption::new(&local, &format!("Local: {local}")));
    }
    for name in Zone::names() {
        let is_place = name.contains('/') && !name.starts_with("Etc");
        if is_place && name != local {
            options.push(DropdownOption::plain(name));
        }
    }
    options
}
