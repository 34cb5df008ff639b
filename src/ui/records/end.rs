//! The end of the table, where the records of a growing file arrive.

use yew::prelude::*;

use super::scroll::End;
use crate::engine::base::units::plural;
use crate::ui::app::{use_app, use_selector};
use crate::ui::providers::{Results, use_results, use_scope};
use crate::ui::state::Action;

/// Whether new records are added at the end of the table.
#[hook]
fn use_growing_end(results: &Results) -> bool {
    let scope = use_scope();
    let is_by_time = results.search.as_ref().is_some_and(|search| search.sort.is_by_time());
    scope.snapshot.has_grown() && scope.range.is_none() && is_by_time
}

#[hook]
pub fn use_end(results: &Results) -> End {
    let app = use_app();
    let is_growing = use_growing_end(results);
    let has_left = use_selector(|state| state.has_left_end);
    let on_scroll = Callback::from(move |to_end: bool| {
        if app.current_state().has_left_end == to_end {
            app.dispatch(Action::Scrolled { to_end });
        }
    });
    End { sticks: is_growing && !has_left, on_scroll }
}

/// Counts the records that have come since the user left the end, and leads back there.
#[component]
pub fn NewRecordsButton() -> Html {
    let app = use_app();
    let results = use_results();
    let is_growing = use_growing_end(&results);
    let has_left = use_selector(|state| state.has_left_end);
    let is_counted = results.finished_view().is_some_and(|view| view.snapshot.complete);
    let seen = use_mut_ref(|| None);
    let question = (has_left, results.search.clone());
    if is_counted && seen.borrow().as_ref().is_none_or(|(asked, _)| *asked != question) {
        seen.replace(Some((question, results.total())));
    }
    let new = seen.borrow().as_ref().map_or(0, |(_, total)| results.total().saturating_sub(*total));
    html! {
        if is_growing && has_left && is_counted && new > 0 {
            <button id="new-records" class="primary" onclick={app.on_click(Action::ReturnToEnd)}>
                { format!("{} (f)", plural(new, "new record")) }
            </button>
        }
    }
}
