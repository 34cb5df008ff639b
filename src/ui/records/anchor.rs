//! Keeping the table on the records that the user is looking at, while the rows around them change.

use futures::future::pending;
use yew::prelude::*;

use super::fetch::NumberedRecord;
use super::scroll::Scroll;
use crate::engine::base::{RecordId, Result};
use crate::engine::query::Key;
use crate::engine::query::jobs::Select;
use crate::engine::session::{Session, View};
use crate::ui::app::{App, use_app};
use crate::ui::hooks::use_work;
use crate::ui::providers::Results;
use crate::ui::state::ScrollAnchor;

/// `on_screen` is empty while the rows are awaited.
#[hook]
pub fn use_scroll_anchor(results: &Results, scroll: &Scroll, on_screen: Vec<NumberedRecord>) {
    let app = use_app();
    // Another search starts at the top, unless it has an anchor.
    let search = results.search.clone();
    use_effect_with(search.clone(), {
        let scroll = scroll.clone();
        move |_| scroll.go_to(0.0)
    });

    let view = results.finished_view();
    let returning = use_work(view.clone(), |view| {
        let app = app.clone();
        let scroll = scroll.clone();
        let search = search.clone();
        // A motion says where the table is to go.
        let has_motion = app.current_state().motion.is_some();
        async move {
            let Some(view) = view else { return pending().await };
            if has_motion { Ok(()) } else { return_to_anchor(&app, &view, search, &scroll).await }
        }
    });

    let position = scroll.position();
    use_effect(move || {
        if let Some(search) = search.filter(|_| view.is_some())
            && !returning.pending
        {
            let anchor = choose_anchor(&app, search, &on_screen, position);
            app.scrolled.borrow_mut().table = anchor;
        }
    });
}

/// The cursor's record if it is on the screen, and otherwise the top one.
fn choose_anchor(
    app: &App,
    select: Select,
    on_screen: &[NumberedRecord],
    position: f64,
) -> Option<ScrollAnchor> {
    let cursor = app.current_state().place.cursor;
    let under_cursor = cursor.and_then(|cursor| on_screen.iter().find(|row| cursor.at.is(row.id)));
    let anchor = under_cursor.or(on_screen.first())?;
    Some(ScrollAnchor {
        select,
        record: anchor.id,
        rows_from_top: anchor.number as f64 - position,
        is_at_start: position == 0.0 && under_cursor.is_none(),
    })
}

async fn return_to_anchor(
    app: &App,
    view: &View,
    search: Option<Select>,
    scroll: &Scroll,
) -> Result<()> {
    let Some(anchor) = app.scrolled.borrow().table.clone() else { return Ok(()) };
    // At the very top the table stays there, and shows what a new source has before its first row.
    if Some(&anchor.select) != search.as_ref() || anchor.is_at_start {
        return Ok(());
    }
    if let Some(row) = row_near(&app.session(), view, anchor.record).await? {
        scroll.go_to(row as f64 - anchor.rows_from_top);
    }
    Ok(())
}

/// An anchor whose source has gone is still a place in time.
async fn row_near(session: &Session, view: &View, record: RecordId) -> Result<Option<u64>> {
    let row = view.row_of(session, record).await?;
    if row.is_some() || !view.select.sort.is_by_time() {
        return Ok(row);
    }
    let row = view.rank(session, &Key { values: None, id: record }).await?;
    Ok(Some(row))
}
