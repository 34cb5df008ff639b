//! Streaming a query's result out as text.

use std::ops::Range;

use futures::{StreamExt, stream};

use super::{Scope, Session, census};
use crate::engine::base::Result;
use crate::engine::output::{Export, Shape};
use crate::engine::query::jobs::Rows;
use crate::engine::query::{Query, Table};

/// Rows are written in batches that start small, so that the first appear at once.
const FIRST_BATCH: u64 = 500;
const BATCH_GROWTH: u64 = 3;
const LARGEST_BATCH: u64 = 16_000;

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
    let mut notes = Vec::new();
    if query.is_grouped() {
        let table = session.table(scope, query).await?;
        write_groups(&table, shape, limit, sink)?;
        notes = table.notes;
    } else {
        write_records(session, scope, query, shape, limit, sink).await?;
    }
    let unknown = census::unknown_fields(session, &scope.snapshot, query).await?;
    let warnings: Vec<String> =
        unknown.into_iter().map(|warning| warning.message).chain(notes).collect();
    sink(&shape.closing(&warnings))?;
    Ok(warnings)
}

pub fn write_table(table: &Table, shape: Shape, sink: &mut Sink<'_>) -> Result<()> {
    write_groups(table, shape, u64::MAX, sink)?;
    sink(&shape.closing(&table.notes))
}

/// Writes the opening and the rows, and not what closes them.
fn write_groups(table: &Table, shape: Shape, limit: u64, sink: &mut Sink<'_>) -> Result<()> {
    let names: Vec<&str> = table.headings.iter().map(|heading| &*heading.name).collect();
    sink(&shape.opening(table.rows.len() as u64, &names))?;
    let rows = table.rows.iter().take(usize::try_from(limit).unwrap_or(usize::MAX));
    Writer { shape, sink, has_rows: false }.rows(rows.map(|row| shape.cells(&names, row)))
}

async fn write_records(
    session: &Session,
    scope: &Scope,
    query: &Query,
    shape: Shape,
    limit: u64,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let view = session.view(scope, query).await?;
    let columns = query.columns.clone().unwrap_or_default();
    let names: Vec<&str> = columns.iter().map(|column| &*column.name).collect();
    sink(&shape.opening(view.total, &names))?;

    let job = Export {
        rows: Rows { columns, extracted: query.extracted.clone(), most_bytes: None },
        shape,
    };
    let read = async |batch: Range<u64>| {
        let hits = view.hits(session, batch).await?;
        view.read(session, &hits, job.clone(), |(id, _)| *id).await
    };
    // The workers go on with the next batch while this one is put in order.
    let mut texts = stream::iter(batches(view.total.min(limit))).map(read).buffered(2);
    let mut writer = Writer { shape, sink, has_rows: false };
    while let Some(batch) = texts.next().await {
        writer.rows(batch?.into_iter().map(|(_, text)| text))?;
    }
    Ok(())
}

fn batches(rows: u64) -> Vec<Range<u64>> {
    let mut batches = Vec::new();
    let mut start = 0;
    while start < rows {
        let end = rows.min(start + (start * BATCH_GROWTH).clamp(FIRST_BATCH, LARGEST_BATCH));
        batches.push(start..end);
        start = end;
    }
    batches
}
