//! Where a motion takes the table's cursor.

use crate::engine::base::time::Instant;
use crate::engine::base::{RecordId, Result};
use crate::engine::query::jobs::Select;
use crate::engine::query::{Filter, Key, Query, Sort, Stage};
use crate::engine::session::{Scope, Session, View};
use crate::ui::state::Motion;

/// The row that `motion` leads to, from the `cursor` or else from the `top` row of the screen.
pub async fn resolve(
    session: &Session,
    scope: &Scope,
    view: &View,
    motion: Motion,
    cursor: Option<u64>,
    top: u64,
) -> Result<Option<(u64, RecordId)>> {
    let row = match motion {
        // The first step down takes the top row itself.
        Motion::By(1) | Motion::Extend(1) if cursor.is_none() => Some(top),
        Motion::By(rows) | Motion::Extend(rows) => {
            Some(cursor.unwrap_or(top).saturating_add_signed(rows))
        }
        Motion::To(record) => view.row_of(session, record).await?,
        Motion::Time(time) => at_time(session, scope, view, time).await?,
        Motion::Error { forward } => next_error(session, scope, view, cursor, top, forward).await?,
    };
    let Some(row) = row.map(|row| row.min(view.total.saturating_sub(1))) else { return Ok(None) };
    Ok(view.hits(session, row..row + 1).await?.pop().map(|hit| (row, hit.key.id)))
}

/// The row of the first record at `time` or later, however the rows are sorted.
async fn at_time(
    session: &Session,
    scope: &Scope,
    view: &View,
    time: Instant,
) -> Result<Option<u64>> {
    let key = Key { values: None, id: RecordId { time, ..RecordId::default() } };
    if view.select.sort.is_by_time() {
        return view.rank(session, &key).await.map(Some);
    }
    let by_time =
        session.view_of(scope, Select { sort: Sort::default(), ..view.select.clone() }).await?;
    let row = by_time.rank(session, &key).await?.min(by_time.total.saturating_sub(1));
    let Some(hit) = by_time.hits(session, row..row + 1).await?.pop() else { return Ok(None) };
    view.row_of(session, hit.key.id).await
}

async fn next_error(
    session: &Session,
    scope: &Scope,
    view: &View,
    cursor: Option<u64>,
    top: u64,
    forward: bool,
) -> Result<Option<u64>> {
    let from = cursor.unwrap_or(top);
    let Some(here) = view.hits(session, from..from + 1).await?.pop() else { return Ok(None) };
    let Some(Stage::Where(is_error)) = Query::parse("level>=error")?.stages.pop() else {
        return Ok(None);
    };
    let mut select = view.select.clone();
    select.selection.filter = Filter::all(vec![select.selection.filter, is_error]);
    let errors = session.view_of(scope, select).await?;
    let before = errors.rank(session, &here.key).await?;
    let around = errors.hits(session, before.saturating_sub(1)..before + 2).await?;
    let next = if forward {
        around.iter().find(|hit| hit.key > here.key || (cursor.is_none() && hit.key == here.key))
    } else {
        around.iter().rfind(|hit| hit.key < here.key)
    };
    let Some(next) = next else { return Ok(None) };
    view.rank(session, &next.key).await.map(Some)
}
