//! Bringing a tab back as far scrolled as it was left. The table of records does that itself.

use futures::FutureExt;
use futures::future::pending;
use gloo::timers::future::TimeoutFuture;
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use crate::ui::app::{App, use_app, use_selector};
use crate::ui::browser;
use crate::ui::hooks::Spawned;
use crate::ui::state::Tab;

const PANEL: &str = "[role=tabpanel].scrolls, .result";
// A tab's content comes from the workers, so it is tried for three seconds until it is tall enough.
const TRIES: u32 = 60;
const PAUSE_MS: u32 = 50;

#[component]
pub fn ScrollKeeper() -> Html {
    let app = use_app();
    let shown = use_selector(|state| (state.place.tab, state.query.clone(), state.range));
    use_effect_with(shown, move |(tab, ..)| {
        let keeping = tab.map(|tab| Spawned::new(keep(app, tab).boxed_local()));
        move || drop(keeping)
    });
    Html::default()
}

/// Restores the tab's position, and from then on notes every change of it.
async fn keep(app: App, tab: Tab) {
    let wanted = app.scrolled.borrow().panels.get(&tab).copied().unwrap_or(0);
    for _ in 0..TRIES {
        if try_to_scroll(wanted) || wanted == 0 {
            break;
        }
        TimeoutFuture::new(PAUSE_MS).await;
    }
    let _listener = browser::capture("scroll", move |event| {
        if let Some(target) = event.target()
            && let Some(panel) = target.dyn_ref::<Element>()
            && panel.matches(PANEL) == Ok(true)
        {
            app.scrolled.borrow_mut().panels.insert(tab, panel.scroll_top());
        }
    });
    pending().await
}

/// Returns whether the panel got there.
fn try_to_scroll(top: i32) -> bool {
    let Some(panel) = browser::element(PANEL) else { return false };
    if browser::element(".outcome[aria-busy=true]").is_some() {
        return false;
    }
    panel.set_scroll_top(top);
    panel.scroll_top() >= top
}
