//! Copying whole records, of which the page may show only the start.

use std::ops::Range;

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::engine::RecordId;
use crate::engine::jobs::{Row, Rows};
use crate::engine::units::plural;
use crate::ui::app::App;
use crate::ui::browser;
use crate::ui::state::Action;
use crate::ui::widgets::button;

const MOST_ROWS: u64 = 10_000;

/// For one row it is hidden and only its key presses it, since the record's panel has a button too.
pub fn rows_button(app: &App, marked: Range<u64>) -> Html {
    let (app, count) = (app.clone(), (marked.end - marked.start).min(MOST_ROWS));
    let onclick = move |_| {
        let (app, Some(view)) = (app.clone(), app.view.clone()) else { return };
        spawn_local(async move {
            let rows = view.rows(&app.session(), marked.start..marked.start + count, Rows::default()).await;
            copy(&app, &rows.unwrap_or_default()).await;
        });
    };
    html! { <button id="copy-rows" hidden={count == 1} {onclick}>{format!("Copy {}", plural(count, "row"))}</button> }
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
    if rows.is_empty() || !browser::copy(&rows.iter().flat_map(|row| [&row.raw, "\n"]).collect::<String>()).await {
        app.state.dispatch(Action::Notice("The browser did not allow copying. Use Export instead.".to_owned()));
    }
}
