//! Streaming a query's result out as text.

use std::ops::Range;

use futures::{StreamExt, stream};

use super::hints::{Hint, hints};
use super::{Scope, Session, View, census};
use crate::engine::base::time::Zone;
use crate::engine::base::{RecordId, Result};
use crate::engine::output::{Export, Shape};
use crate::engine::query::jobs::{Hit, Rows};
use crate::engine::query::{Query, Table};

/// Rows are written in batches that start small, so that the first appear at once.
const FIRST_BATCH: u64 = 500;
const BATCH_GROWTH: u64 = 3;
const USUAL_BATCH: u64 = 16_000;
/// Where neighbouring rows lie all over a file, each batch reads all of that again. Batches then
/// hold about this much text, so that they are few.
const SCATTERED_BATCH_BYTES: u64 = 64 << 20;
/// About what a row takes beside its text.
const ROW_BYTES: u64 = 150;

/// Reading packed groups has a fixed cost of some thousand rows, so their batches are larger.
const GROUPS_IN_BATCH: u64 = 100_000;
/// What `grep` writes between two groups of lines.
pub(super) const CONTEXT_RULE: &str = "--";

/// Receives the text piece by piece. An error stops the writing.
pub type Sink<'s> = dyn FnMut(&str) -> Result<()> + 's;

/// Puts a shape's separators around rows.
struct Writer<'w, 's> {
    shape: Shape,
    sink: &'w mut Sink<'s>,
    has_rows: bool,
}

impl Writer<'_, '_> {
    fn rows(&mut self, rows: impl Iterator<Item = String>) -> Result<()> {
        let (between, after) = self.shape.separators();
        let mut text = String::new();
        for row in rows {
            if row.is_empty() && self.shape == Shape::ChromeTrace {
                continue;
            }
            if self.has_rows {
                text.push_str(between);
            }
            text.push_str(&row);
            text.push_str(after);
            self.has_rows = true;
        }
        (self.sink)(&text)
    }
}

/// Writes at most `limit` rows, and returns the query's warnings.
pub async fn write(
    session: &Session,
    scope: &Scope,
    query: &Query,
    shape: Shape,
    limit: Option<u64>,
    sink: &mut Sink<'_>,
) -> Result<Vec<String>> {
    let limit = limit.unwrap_or(u64::MAX);
    let notes = if query.is_grouped() {
        let table = session.table_of_any_size(scope, query).await?;
        write_groups(session, &table, shape, limit, sink).await?;
        table.notes
    } else {
        let total = write_records(session, scope, query, shape, limit, sink).await?;
        let mut notes = session.notes(scope, query).await?;
        if total == 0 {
            notes.extend(hints(session, scope, query, Zone::UTC).await?.iter().map(Hint::sentence));
        }
        notes
    };
    let unknown = census::unknown_fields(session, &scope.snapshot, query).await?;
    let warnings: Vec<String> =
        unknown.into_iter().map(|warning| warning.message).chain(notes).collect();
    sink(&shape.closing(&warnings))?;
    Ok(warnings)
}

/// For a table that has all its rows at hand.
pub fn write_table(table: &Table, shape: Shape, sink: &mut Sink<'_>) -> Result<()> {
    let names = column_names(table);
    sink(&shape.opening(table.total(), &names))?;
    let rows = table.rows.iter().map(|row| shape.cells(&names, row));
    Writer { shape, sink, has_rows: false }.rows(rows)?;
    sink(&shape.closing(&table.notes))
}

fn column_names(table: &Table) -> Vec<&str> {
    table.headings.iter().map(|heading| &*heading.name).collect()
}

/// Writes the opening and the rows, and not what closes them.
async fn write_groups(
    session: &Session,
    table: &Table,
    shape: Shape,
    limit: u64,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let names = column_names(table);
    sink(&shape.opening(table.total(), &names))?;
    let mut writer = Writer { shape, sink, has_rows: false };
    let end = table.total().min(limit);
    for start in (0..end).step_by(GROUPS_IN_BATCH as usize) {
        let rows = session.table_rows(table, start..end.min(start + GROUPS_IN_BATCH)).await?;
        writer.rows(rows.iter().map(|row| shape.cells(&names, row)))?;
    }
    Ok(())
}

/// Returns how many records the query has, be they written or not.
async fn write_records(
    session: &Session,
    scope: &Scope,
    query: &Query,
    shape: Shape,
    limit: u64,
    sink: &mut Sink<'_>,
) -> Result<u64> {
    let view = session.view(scope, query).await?;
    let job = job_for(query, &view, shape);
    let names: Vec<&str> = job.rows.columns.iter().map(|column| &*column.name).collect();
    sink(&shape.opening(view.total, &names))?;

    let has_rules = job.has_rules();
    let read = async |batch: Range<u64>| {
        let hits = view.hits(session, batch).await?;
        view.read(session, &hits, job.clone(), |(id, _)| *id).await
    };
    let rows = view.total.min(limit);
    let batches = batches(rows, largest_batch(session, &view, rows).await?);
    // The workers go on with the next batch while this one is put in order.
    let mut texts = stream::iter(batches).map(read).buffered(2);
    let mut writer = Writer { shape, sink, has_rows: false };
    let mut previous: Option<RecordId> = None;
    while let Some(batch) = texts.next().await {
        writer.rows(batch?.into_iter().map(|(id, text)| {
            let starts_group = previous.replace(id).is_some_and(|before| !before.adjoins(id));
            if has_rules && starts_group { format!("{CONTEXT_RULE}\n{text}") } else { text }
        }))?;
    }
    Ok(view.total)
}

pub(super) fn job_for(query: &Query, view: &View, shape: Shape) -> Export {
    let columns = query.columns.clone().unwrap_or_default();
    let rows = Rows { columns, extracted: query.extracted.clone(), ..Rows::default() };
    Export { rows: rows.within(&view.select), shape }
}

/// For writing the first `rows` of `view`.
async fn largest_batch(session: &Session, view: &View, rows: u64) -> Result<u64> {
    if rows <= USUAL_BATCH {
        return Ok(USUAL_BATCH);
    }
    let first = view.hits(session, 0..FIRST_BATCH).await?;
    let is_jump = |pair: &&[Hit]| {
        pair[0].key.id.source == pair[1].key.id.source && pair[0].block != pair[1].block
    };
    let is_scattered = first.windows(2).filter(is_jump).count() > first.len() / 4;
    if !is_scattered {
        return Ok(USUAL_BATCH);
    }
    let bytes: u64 = view.snapshot.open_sources().map(|source| source.bytes).sum();
    let records: u64 = view.snapshot.open_sources().map(|source| source.records).sum();
    let record_bytes = bytes / records.max(1) + ROW_BYTES;
    Ok((SCATTERED_BATCH_BYTES / record_bytes).max(USUAL_BATCH))
}

fn batches(rows: u64, largest: u64) -> Vec<Range<u64>> {
    let mut batches = Vec::new();
    let mut start = 0;
    while start < rows {
        let end = rows.min(start + (start * BATCH_GROWTH).clamp(FIRST_BATCH, largest));
        batches.push(start..end);
        start = end;
    }
    batches
}
