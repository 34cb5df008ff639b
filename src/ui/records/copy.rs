//! Copying whole records, of which the page may show only the start.

use std::ops::Range;

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::engine::base::units::plural;
use crate::engine::base::{RecordId, Result};
use crate::engine::query::jobs::{Row, Rows};
use crate::engine::session::{Session, View};
use crate::ui::app::App;
use crate::ui::browser;
use crate::ui::state::{Action, Cursor};
use crate::ui::widgets::button;

const MOST_ROWS: u64 = 10_000;

/// The rows from one end of the cursor to the other, if the view has its record.
pub async fn marked_rows(session: &Session, view: &View, cursor: Cursor) -> Result<Range<u64>> {
    let Some(at) = view.row_of(session, cursor.at).await? else { return Ok(0..0) };
    let from = view.row_of(session, cursor.from).await?.unwrap_or(at);
    Ok(at.min(from)..at.max(from) + 1)
}

/// Copies the selected rows, or else the open record.
pub fn copy_selection(app: &App) {
    let (app, place) = (app.clone(), &app.state.place);
    let Some(cursor) = place.cursor.or(place.selected.map(Cursor::on)) else { return };
    spawn_local(async move {
        let session = app.session();
        let rows = match &app.view {
            Some(view) if cursor.from != cursor.at => {
                let marked = marked_rows(&session, view, cursor).await.unwrap_or_default();
                view.rows(
                    &session,
                    marked.start..marked.end.min(marked.start + MOST_ROWS),
                    Rows::default(),
                )
                .await
            }
            _ => session
                .record(&app.scope.snapshot, cursor.at, Rows::default())
                .await
                .map(Vec::from_iter),
        };
        copy(&app, &rows.unwrap_or_default()).await;
    });
}

pub fn rows_button(app: &App, count: u64) -> Html {
    let app = app.clone();
    let first = if count > MOST_ROWS { "the first " } else { "" };
    let label = format!("Copy {first}{}", plural(count.min(MOST_ROWS), "row"));
    html! { <button id="copy-rows" onclick={move |_| copy_selection(&app)}>{label}</button> }
}

pub fn record_button(app: &App, id: RecordId) -> Html {
    let app = app.clone();
    let onclick = move |_| {
        let app = app.clone();
        spawn_local(async move {
            let row = app.session().record(&app.scope.snapshot, id, Rows::default()).await;
            copy(&app, row.unwrap_or_default().as_slice()).await;
        });
    };
    button("", "Copy", Callback::from(onclick))
}

async fn copy(app: &App, rows: &[Row]) {
    if rows.is_empty()
        || !browser::copy(&rows.iter().flat_map(|row| [&row.raw, "\n"]).collect::<String>()).await
    {
        app.state.dispatch(Action::Notice(
            "The browser did not allow copying. Use Export instead.".to_owned(),
        ));
    }
}
