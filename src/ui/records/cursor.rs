//! The table's cursor: moving it, keeping it on the screen, and the rows that it selects.

use std::ops::Range;

use web_sys::Element;
use yew::prelude::*;

use super::motion;
use super::scroll::Scroll;
use crate::engine::base::Result;
use crate::engine::session::{Scope, Session, View};
use crate::ui::app::{App, use_app, use_selector};
use crate::ui::browser;
use crate::ui::hooks::{Size, use_work};
use crate::ui::providers::{Results, use_scope};
use crate::ui::state::{Action, Cursor, Motion};

/// The screen follows a cursor that leaves it by up to this many rows. After a longer jump, the
/// cursor is put in the middle.
const FOLLOWED_ROWS: f64 = 2.0;

/// The rows from one end of the cursor to the other, if the view has its record.
pub async fn selected_rows(session: &Session, view: &View, cursor: Cursor) -> Result<Range<u64>> {
    let Some(at) = view.row_of(session, cursor.at).await? else { return Ok(0..0) };
    let from = view.row_of(session, cursor.from).await?.unwrap_or(at);
    Ok(at.min(from)..at.max(from) + 1)
}

/// The selected rows, where there are several.
#[hook]
pub fn use_selected_rows(results: &Results) -> Range<u64> {
    let session = use_app().session();
    let cursor = use_selector(|state| state.place.cursor.filter(|cursor| cursor.spans_rows()));
    let selected = use_work(cursor.zip(results.view.clone()), |inputs| async move {
        let Some((cursor, view)) = inputs else { return Ok(0..0) };
        selected_rows(&session, &view, cursor).await
    });
    match selected.value {
        Some(rows) if cursor.is_some() => (*rows).clone(),
        _ => 0..0,
    }
}

/// Moves the cursor as the state asks, and the screen with it. `screen_rows` is how many rows fit,
/// once that is measured.
#[hook]
pub fn use_motion(results: &Results, scroll: &Scroll, screen_rows: Option<f64>) {
    let app = use_app();
    let scope = use_scope();
    let request = use_selector(|state| state.motion);
    let scroll = scroll.clone();
    let inputs = (request, results.finished_view(), screen_rows.is_some());
    use_work(inputs, |(request, view, _)| async move {
        let (Some(request), Some(view), Some(screen_rows)) = (request, view, screen_rows) else {
            return Ok(());
        };
        let cursor = follow(&app, &scope, &view, request.motion, &scroll, screen_rows).await?;
        app.dispatch(Action::Moved(cursor));
        Ok(())
    });
}

/// Scrolls to where `motion` leads, and returns the cursor there.
async fn follow(
    app: &App,
    scope: &Scope,
    view: &View,
    motion: Motion,
    scroll: &Scroll,
    screen_rows: f64,
) -> Result<Option<Cursor>> {
    let session = app.session();
    let old = app.current_state().place.cursor;
    let old_row = match old {
        Some(cursor) => view.row_of(&session, cursor.at).await?,
        None => None,
    };
    let start = motion::Start { cursor: old_row, top: scroll.position() as u64 };
    let Some(target) = motion::resolve(&session, scope, view, motion, start).await? else {
        return Ok(None);
    };
    scroll.go_to(position_showing(target.number as f64, scroll.position(), screen_rows));
    let from = match (motion, old) {
        (Motion::Extend(_), Some(old)) if old_row.is_some() => old.from,
        _ => target.id,
    };
    Ok(Some(Cursor { at: target.id, from }))
}

/// Where to scroll from `position`, for `row` to be on the screen.
fn position_showing(row: f64, position: f64, screen_rows: f64) -> f64 {
    let other_rows = screen_rows - 1.0;
    let nearest = position.clamp(row - other_rows, row);
    let is_jump = (nearest - position).abs() > FOLLOWED_ROWS;
    if is_jump { row - (other_rows / 2.0).floor() } else { nearest }
}

/// Keeps the cursor's row on the screen while lines wrap. Such rows are as tall as their text, so
/// only the browser can tell where it is.
#[hook]
pub fn use_wrapped_cursor(scroll: &Scroll, size: Size) {
    let cursor = use_selector(|state| state.place.cursor);
    let wrap = use_selector(|state| state.wrap);
    let is_due = use_mut_ref(|| false);
    use_effect_with((cursor, wrap, size), {
        let is_due = is_due.clone();
        move |_| *is_due.borrow_mut() = wrap
    });
    let scroll = scroll.clone();
    use_effect(move || {
        if !*is_due.borrow() || browser::element(".row.waiting").is_some() {
            return;
        }
        *is_due.borrow_mut() = false;
        if let Some(rows) = rows_in_the_way()
            && rows > 0
        {
            scroll.go_to(scroll.position().floor() + f64::from(rows));
        }
    });
}

/// How many rows must leave at the top for the cursor's to be seen whole.
fn rows_in_the_way() -> Option<u32> {
    let cursor: Element = browser::element(".row.cursor")?.into();
    let screen_top = browser::element(".row.head")?.get_bounding_client_rect().bottom();
    let screen_bottom = browser::element(".screen")?.get_bounding_client_rect().bottom();
    let cursor_bottom = cursor.get_bounding_client_rect().bottom();
    // The pixel allows for rounding.
    if cursor_bottom <= screen_bottom + 1.0 {
        return Some(0);
    }
    let highest_top = cursor_bottom - (screen_bottom - screen_top);
    let mut first = cursor.parent_element()?.first_element_child()?;
    let mut rows = 0;
    while first != cursor && first.get_bounding_client_rect().top() < highest_top {
        first = first.next_element_sibling()?;
        rows += 1;
    }
    Some(rows)
}
