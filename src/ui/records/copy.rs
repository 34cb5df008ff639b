//! Copying whole records, of which the page may show only the start.

use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;

use super::cursor::selected_rows;
use crate::engine::base::RecordId;
use crate::engine::query::jobs::{Row, Rows};
use crate::engine::session::{Snapshot, View};
use crate::ui::app::App;
use crate::ui::browser;
use crate::ui::state::{Action, Cursor};

/// They are all held in the page's memory at once. An export has no such limit.
pub const MOST_ROWS: u64 = 10_000;

const REFUSED: &str = "The browser did not allow copying. Use Export instead.";

/// Copies the selected rows, or else the open record.
pub fn selection(app: &App, snapshot: Rc<Snapshot>, view: Option<Rc<View>>) {
    let place = &app.current_state().place;
    let Some(cursor) = place.cursor.or(place.selected.map(Cursor::on)) else { return };
    match view {
        Some(view) if cursor.spans_rows() => spawn_local(rows(app.clone(), view, cursor)),
        _ => spawn_local(record(app.clone(), snapshot, cursor.at)),
    }
}

pub async fn record(app: App, snapshot: Rc<Snapshot>, id: RecordId) {
    let row = app.session().record(&snapshot, id, Rows::default()).await;
    write_to_clipboard(&app, row.unwrap_or_default().as_slice()).await;
}

async fn rows(app: App, view: Rc<View>, cursor: Cursor) {
    let session = app.session();
    let selected = selected_rows(&session, &view, cursor).await.unwrap_or_default();
    let end = selected.end.min(selected.start + MOST_ROWS);
    let rows = view.rows(&session, selected.start..end, Rows::default()).await;
    write_to_clipboard(&app, &rows.unwrap_or_default()).await;
}

async fn write_to_clipboard(app: &App, rows: &[Row]) {
    let text: String = rows.iter().flat_map(|row| [&row.raw, "\n"]).collect();
    let is_copied = !rows.is_empty() && browser::copy(&text).await;
    if !is_copied {
        app.dispatch(Action::Notify(REFUSED.to_owned()));
    }
}
