//! Bringing a tab back as far scrolled as it was left. The table of records does that itself.

use futures::FutureExt;
use gloo::events::{EventListener, EventListenerOptions};
use gloo::timers::future::TimeoutFuture;
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use crate::ui::app::App;
use crate::ui::browser;
use crate::ui::hooks::Task;

const PANEL: &str = "[role=tabpanel].scrolls, .result";
/// A tab's content comes from the workers, so it is tried this often, and this far apart, until it is tall enough.
const TRIES: u32 = 60;
const PAUSE_MS: u32 = 50;

#[hook]
pub fn use_kept_scrolling(app: &App) {
    let tab = app.state.place.tab;
    let scrolled = app.scrolled.clone();
    use_effect_with((tab, app.query.clone(), app.state.range), move |_| {
        let wanted = tab.and_then(|tab| scrolled.borrow().panels.get(&tab).copied()).unwrap_or(0);
        let keep = async move {
            for _ in 0..TRIES {
                let panel = browser::element(PANEL)
                    .filter(|_| browser::element(".outcome[aria-busy=true]").is_none());
                let has_arrived = panel.is_some_and(|panel| {
                    panel.set_scroll_top(wanted);
                    panel.scroll_top() >= wanted
                });
                if has_arrived || wanted == 0 {
                    break;
                }
                TimeoutFuture::new(PAUSE_MS).await;
            }
            let options = EventListenerOptions::run_in_capture_phase();
            let _listener = EventListener::new_with_options(
                &gloo::utils::document(),
                "scroll",
                options,
                move |event| {
                    let target =
                        event.target().and_then(|target| target.dyn_into::<Element>().ok());
                    if let Some((tab, panel)) =
                        tab.zip(target.filter(|target| target.matches(PANEL) == Ok(true)))
                    {
                        scrolled.borrow_mut().panels.insert(tab, panel.scroll_top());
                    }
                },
            );
            futures::future::pending::<()>().await;
        };
        let task = Task::spawn(keep.boxed_local());
        move || drop(task)
    });
}
