//! The row that a motion leads to.

use super::fetch::NumberedRecord;
use crate::engine::base::time::Instant;
use crate::engine::base::{RecordId, Result};
use crate::engine::query::jobs::Select;
use crate::engine::query::{Filter, Key, Query, Sort, Stage};
use crate::engine::session::{Scope, Session, View};
use crate::ui::state::Motion;

/// A motion starts from the cursor's row, or else from the top row of the screen.
#[derive(Clone, Copy)]
pub struct Start {
    pub cursor: Option<u64>,
    pub top: u64,
}

impl Start {
    fn row(self) -> u64 {
        self.cursor.unwrap_or(self.top)
    }
}

pub async fn resolve(
    session: &Session,
    scope: &Scope,
    view: &View,
    motion: Motion,
    start: Start,
) -> Result<Option<NumberedRecord>> {
    let row = match motion {
        // The first step down takes the top row itself.
        Motion::By(1) | Motion::Extend(1) if start.cursor.is_none() => Some(start.top),
        Motion::By(rows) | Motion::Extend(rows) => Some(start.row().saturating_add_signed(rows)),
        Motion::To(record) => view.row_of(session, record).await?,
        Motion::Time(time) => at_time(session, scope, view, time).await?,
        Motion::NextError | Motion::PreviousError => {
            let is_forward = motion == Motion::NextError;
            nearest_error(session, scope, view, start, is_forward).await?
        }
    };
    let Some(row) = row else { return Ok(None) };
    let number = row.min(view.total.saturating_sub(1));
    let key = key_at(session, view, number).await?;
    Ok(key.map(|key| NumberedRecord { number, id: key.id }))
}

async fn key_at(session: &Session, view: &View, row: u64) -> Result<Option<Key>> {
    let mut hits = view.hits(session, row..row + 1).await?;
    Ok(hits.pop().map(|hit| hit.key))
}

/// The row of the first record at `time` or later, however the rows are sorted.
async fn at_time(
    session: &Session,
    scope: &Scope,
    view: &View,
    time: Instant,
) -> Result<Option<u64>> {
    let wanted = Key { values: None, id: RecordId { time, ..RecordId::default() } };
    if view.select.sort.is_by_time() {
        return view.rank(session, &wanted).await.map(Some);
    }
    let unsorted = Select { sort: Sort::default(), ..view.select.clone() };
    let by_time = session.view_of(scope, unsorted).await?;
    let row = by_time.rank(session, &wanted).await?.min(by_time.total.saturating_sub(1));
    let Some(found) = key_at(session, &by_time, row).await? else { return Ok(None) };
    view.row_of(session, found.id).await
}

async fn nearest_error(
    session: &Session,
    scope: &Scope,
    view: &View,
    start: Start,
    is_forward: bool,
) -> Result<Option<u64>> {
    let Some(here) = key_at(session, view, start.row()).await? else { return Ok(None) };
    let Some(Stage::Where(is_error)) = Query::parse("level>=error")?.stages.pop() else {
        return Ok(None);
    };
    let mut select = view.select.clone();
    select.selection.filter = Filter::all(vec![select.selection.filter, is_error]);
    let errors = session.view_of(scope, select).await?;

    // The start may be an error itself, so there are three to choose from.
    let errors_before = errors.rank(session, &here).await?;
    let around = errors.hits(session, errors_before.saturating_sub(1)..errors_before + 2).await?;
    let nearest = if !is_forward {
        around.iter().rfind(|hit| hit.key < here)
    } else if start.cursor.is_some() {
        around.iter().find(|hit| hit.key > here)
    } else {
        around.iter().find(|hit| hit.key >= here)
    };
    let Some(nearest) = nearest else { return Ok(None) };
    view.rank(session, &nearest.key).await.map(Some)
}
