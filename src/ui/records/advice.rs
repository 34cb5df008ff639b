//! What the table says about its query: the records that lack a value, and what else to try.

use yew::prelude::*;

use crate::engine::base::units::plural;
use crate::engine::session::hints::hints;
use crate::ui::app::{use_app, use_query, use_zone};
use crate::ui::hooks::use_live_work;
use crate::ui::providers::{use_results, use_scope};
use crate::ui::state::Action;

#[component]
pub fn QueryNotes() -> Html {
    let session = use_app().session();
    // Waiting for the records lets the count use what their search has worked out.
    let is_searched = use_results().finished_view().is_some();
    let scope = use_scope();
    let inputs = (use_query(), is_searched);
    let notes = use_live_work(&scope, inputs, |scope, (query, is_searched)| async move {
        if is_searched { session.notes(&scope, &query).await } else { Ok(Vec::new()) }
    });
    html! {
        if let Some(notes) = notes.current().filter(|notes| !notes.is_empty()) {
            <div class="toolbar dim query-notes" role="status">{ notes.join(" ") }</div>
        }
    }
}

/// For a query that leaves no records.
#[component]
pub fn Hints() -> Html {
    let app = use_app();
    let session = app.session();
    let scope = use_scope();
    let inputs = (use_query(), use_zone());
    let found = use_live_work(&scope, inputs, |scope, (query, zone)| async move {
        hints(&session, &scope, &query, zone).await
    });
    html! {
        <>
            for hint in found.current().into_iter().flat_map(|hints| hints.iter()) {
                <p class="hint">
                    { format!("{} ", hint.reason) }
                    <button
                        class="link code"
                        onclick={app.on_click(Action::SetQuery(hint.query.clone()))}
                    >
                        { &hint.query }
                    </button>
                    { format!(" finds {}.", plural(hint.records, "record")) }
                </p>
            }
        </>
    }
}
