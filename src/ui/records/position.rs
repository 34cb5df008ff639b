//! Keeping the table on the records that the user is looking at, while the rows around them change.

use std::rc::Rc;

use web_sys::Element;
use yew::prelude::*;

use super::cursor;
use super::scroll::Scroll;
use crate::engine::base::{RecordId, Result};
use crate::engine::query::Key;
use crate::engine::session::{Session, View};
use crate::ui::app::App;
use crate::ui::browser;
use crate::ui::hooks::use_work;
use crate::ui::state::{Action, Cursor, Landmark, Motion};

/// The cursor may leave the screen by so many rows and be followed. After a longer jump, it is put in the middle.
const FOLLOWED_ROWS: f64 = 2.0;

/// The view, once it is the whole answer to the present search.
fn settled(app: &App) -> Option<Rc<View>> {
    app.view.clone().filter(|_| app.searching.is_none())
}

/// A landmark whose source has gone is still a place in time.
async fn row_near(session: &Session, view: &View, record: RecordId) -> Result<Option<u64>> {
    match view.row_of(session, record).await? {
        None if view.select.sort.is_by_time() => {
            view.rank(session, &Key { values: None, id: record }).await.map(Some)
        }
        row => Ok(row),
    }
}

/// `on_screen` is the rows of the settled view that are drawn, each with its number, or nothing while they are awaited.
#[hook]
pub fn use_landmark(app: &App, scroll: &Scroll, on_screen: Option<Vec<(u64, RecordId)>>) {
    let starting = scroll.clone();
    use_effect_with(app.view.as_ref().map(|view| view.select.clone()), move |_| {
        starting.go_to(0.0)
    });

    let (session, scrolled, finding) = (app.session(), app.scrolled.clone(), scroll.clone());
    let has_motion = app.state.motion.is_some();
    let found = use_work(settled(app), |view| async move {
        let Some(view) = view else { return futures::future::pending().await };
        let landmark = scrolled
            .borrow()
            .table
            .clone()
            .filter(|landmark| landmark.select == view.select && !has_motion);
        // At the very top the table stays there, and shows what a new source has before its first row.
        if let Some(landmark) = landmark.filter(|landmark| !landmark.is_at_start)
            && let Some(row) = row_near(&session, &view, landmark.record).await?
        {
            finding.go_to(row as f64 - landmark.rows_from_top);
        }
        Ok(())
    });

    let (app, position) = (app.clone(), scroll.position());
    use_effect(move || {
        let Some(view) = settled(&app).filter(|_| !found.pending) else { return };
        let rows = on_screen.unwrap_or_default();
        let cursor = rows
            .iter()
            .find(|(_, record)| app.state.place.cursor.is_some_and(|cursor| cursor.at.is(*record)));
        app.scrolled.borrow_mut().table = cursor.or(rows.first()).map(|&(row, record)| Landmark {
            select: view.select.clone(),
            record,
            rows_from_top: row as f64 - position,
            is_at_start: position == 0.0 && cursor.is_none(),
        });
    });
}

/// Moves the cursor as the state asks, and the screen with it. `rows` is how many fit on that, once it is measured.
#[hook]
pub fn use_motion(app: &App, scroll: &Scroll, rows: Option<f64>) {
    let (moving, scroll) = (app.clone(), scroll.clone());
    use_work((app.state.motion, settled(app), rows.is_some()), |(motion, view, _)| async move {
        let (Some((motion, _)), Some(view), Some(rows)) = (motion, view, rows) else {
            return Ok(());
        };
        let (app, session) = (&moving, moving.session());
        let old = app.state.place.cursor;
        let from = match old {
            Some(cursor) => view.row_of(&session, cursor.at).await?,
            None => None,
        };
        let target =
            cursor::resolve(&session, &app.scope, &view, motion, from, scroll.position() as u64)
                .await?;
        let Some((row, record)) = target else {
            app.state.dispatch(Action::Point(None));
            return Ok(());
        };
        let (row, above) = (row as f64, rows - 1.0);
        let nearest = scroll.position().clamp(row - above, row);
        let is_jump = (nearest - scroll.position()).abs() > FOLLOWED_ROWS;
        scroll.go_to(if is_jump { row - (above / 2.0).floor() } else { nearest });
        let extended = old.filter(|_| from.is_some() && matches!(motion, Motion::Extend(_)));
        app.state.dispatch(Action::Point(Some(Cursor {
            at: record,
            from: extended.map_or(record, |old| old.from),
        })));
        Ok(())
    });
}

/// Wrapped rows are as tall as their text, so only the browser can tell whether the cursor's is on the screen.
#[hook]
pub fn use_wrapped_cursor(app: &App, scroll: &Scroll, size: (f64, f64)) {
    let is_due = use_mut_ref(|| false);
    let due = is_due.clone();
    use_effect_with((app.state.place.cursor, app.state.wrap, size), move |(_, wrap, _)| {
        *due.borrow_mut() = *wrap
    });
    let scroll = scroll.clone();
    use_effect(move || {
        if !*is_due.borrow() || browser::element(".row.waiting").is_some() {
            return;
        }
        *is_due.borrow_mut() = false;
        if let Some(rows) = rows_in_the_way().filter(|rows| *rows > 0) {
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
    if cursor_bottom <= screen_bottom + 1.0 {
        return Some(0);
    }
    let mut first = cursor.parent_element()?.first_element_child()?;
    let mut rows = 0;
    while first != cursor
        && cursor_bottom - first.get_bounding_client_rect().top() > screen_bottom - screen_top
    {
        first = first.next_element_sibling()?;
        rows += 1;
    }
    Some(rows)
}
