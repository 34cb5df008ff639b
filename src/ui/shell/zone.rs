//! The choice of the zone in which times are shown.

use yew::prelude::*;

use crate::engine::base::time::Zone;
use crate::ui::browser;
use crate::ui::state::{Action, State};
use crate::ui::widgets::{select, setter};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub zone: Zone,
    pub dispatcher: UseReducerDispatcher<State>,
}

/// Its hundreds of options take longer to draw than the rest of the page, so they wait until it is approached.
#[function_component]
pub fn ZoneChoice(Props { zone, dispatcher }: &Props) -> Html {
    let (dispatcher, approached) = (dispatcher.clone(), use_state_eq(|| false));
    let options =
        if *approached { zone_options() } else { vec![(zone.to_string(), zone.to_string())] };
    let choose = Callback::from(move |name: String| {
        dispatcher.dispatch(Action::Zone(name.parse().unwrap_or_default()))
    });
    let approach = setter(&approached);
    html! {
        <span class="zone" onfocusin={approach.reform(|_| true)} onpointerover={approach.reform(|_| true)}>
            {select("Time zone", options, &zone.to_string(), choose)}
        </span>
    }
}

fn zone_options() -> Vec<(String, String)> {
    let local =
        browser::local_zone().filter(|local| *local != Zone::UTC).map(|local| local.to_string());
    let named = Zone::names().filter(|name| {
        name.contains('/') && !name.starts_with("Etc") && local.as_deref() != Some(name)
    });
    let first = [
        Some(("UTC".to_owned(), "UTC".to_owned())),
        local.as_ref().map(|local| (local.clone(), format!("Local: {local}"))),
    ];
    first
        .into_iter()
        .flatten()
        .chain(named.map(|name| (name.to_owned(), name.to_owned())))
        .collect()
}
