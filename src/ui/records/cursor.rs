//! Where a motion takes the table's cursor.

use crate::engine::query::{Filter, Key, Query, Stage};
use crate::engine::session::{Scope, Session, View};
use crate::engine::{RecordId, Result};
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
    let by_time = |id| Key { id, ..Key::default() };
    let row = match motion {
        Motion::By(rows) | Motion::Extend(rows) => {
            cursor.unwrap_or(top).saturating_add_signed(if cursor.is_none() && rows == 1 { 0 } else { rows })
        }
        Motion::To(id) if view.select.sort.is_by_time() => view.rank(session, &by_time(id)).await?,
        Motion::Time(time) if view.select.sort.is_by_time() => {
            view.rank(session, &by_time(RecordId { time, ..RecordId::default() })).await?
        }
        Motion::To(_) | Motion::Time(_) => return Ok(None),
        Motion::Error { forward } => {
            let from = cursor.unwrap_or(top);
            let Some(here) = view.hits(session, from..from + 1).await?.pop() else { return Ok(None) };
            let Some(Stage::Where(is_error)) = Query::parse("level>=error")?.stages.pop() else { return Ok(None) };
            let mut select = view.select.clone();
            select.selection.filter = Filter::all(vec![select.selection.filter, is_error]);
            let errors = session.view_of(scope, select, &|_, _| ()).await?;
            let before = errors.rank(session, &here.key).await?;
            let around = errors.hits(session, before.saturating_sub(1)..before + 2).await?;
            let next = if forward {
                around.iter().find(|hit| hit.key > here.key || (cursor.is_none() && hit.key == here.key))
            } else {
                around.iter().rfind(|hit| hit.key < here.key)
            };
            let Some(next) = next else { return Ok(None) };
            view.rank(session, &next.key).await?
        }
    };
    let row = row.min(view.total.saturating_sub(1));
    Ok(view.hits(session, row..row + 1).await?.pop().map(|hit| (row, hit.key.id)))
}
