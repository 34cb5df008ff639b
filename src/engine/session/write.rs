//! Streaming a query's result out as text.

use std::ops::Range;

use futures::{StreamExt, stream};

use super::{Scope, Session};
use crate::engine::Result;
use crate::engine::jobs::{Export, Rows};
use crate::engine::output::Shape;
use crate::engine::query::{Query, Table};

/// Rows are written in batches that start small, so that the first appear at once.
const FIRST_BATCH: u64 = 500;
const LARGEST_BATCH: u64 = 16_000;

/// Receives the text piece by piece. An error stops the writing.
pub type Sink<'s> = dyn FnMut(&str) -> Result<()> + 's;

struct Writer<'w, 's> {
    shape: Shape,
    sink: &'w mut Sink<'s>,
    started: bool,
}

impl Writer<'_, '_> {
    fn rows(&mut self, rows: impl Iterator<Item = String>) -> Result<()> {
        let ((between, after), mut text) = (self.shape.separators(), String::new());
        for row in rows.filter(|row| !row.is_empty() || self.shape != Shape::ChromeTrace) {
            text.extend([if std::mem::replace(&mut self.started, true) { between } else { "" }, &row, after]);
        }
        (self.sink)(&text)
    }
}

/// Writes at most `limit` rows, and not what closes them.
fn write_rows(table: &Table, shape: Shape, limit: u64, sink: &mut Sink<'_>) -> Result<()> {
    let names: Vec<&str> = table.headings.iter().map(|heading| &*heading.name).collect();
    sink(&shape.opening(table.rows.len() as u64, &names))?;
    let rows = table.rows.iter().zip(0..limit).map(|(row, _)| shape.cells(&names, row));
    Writer { shape, sink, started: false }.rows(rows)
}

pub fn write_table(table: &Table, shape: Shape, sink: &mut Sink<'_>) -> Result<()> {
    write_rows(table, shape, u64::MAX, sink)?;
    sink(&shape.closing(&table.notes))
}

impl Session {
    /// Writes at most `limit` rows, and returns the query's warnings.
    pub async fn write(
        &self,
        scope: &Scope,
        query: &Query,
        shape: Shape,
        limit: Option<u64>,
        sink: &mut Sink<'_>,
    ) -> Result<Vec<String>> {
        let mut writer = Writer { shape, sink, started: false };
        let names: Vec<&str> = query.columns.iter().flatten().map(|column| &*column.name).collect();
        let limit = limit.unwrap_or(u64::MAX);
        let mut table = None;
        if query.is_grouped() {
            write_rows(table.insert(self.table(scope, query).await?), shape, limit, writer.sink)?;
        } else {
            let view = self.view(scope, query).await?;
            (writer.sink)(&shape.opening(view.total, &names))?;
            let rows = Rows {
                columns: query.columns.clone().unwrap_or_default(),
                extracted: query.extracted.clone(),
                most_bytes: None,
            };
            let (end, job) = (view.total.min(limit), &Export { rows, shape });
            let batches = std::iter::successors(Some(0..FIRST_BATCH), |last| {
                Some(last.end..last.end + (last.end * 3).min(LARGEST_BATCH))
            });
            let write = async |batch: Range<u64>| {
                let hits = view.hits(self, batch.start..batch.end.min(end)).await?;
                view.read(self, &hits, job.clone(), |(id, _)| *id).await
            };
            // The workers go on with the next batch while this one is put in order.
            let mut written = stream::iter(batches.take_while(|batch| batch.start < end)).map(write).buffered(2);
            while let Some(texts) = written.next().await {
                writer.rows(texts?.into_iter().map(|(_, text)| text))?;
            }
        }
        let mut warnings: Vec<String> =
            self.warnings(&scope.snapshot, query).await?.into_iter().map(|warning| warning.message).collect();
        warnings.extend(table.into_iter().flat_map(|table| table.notes));
        (writer.sink)(&shape.closing(&warnings))?;
        Ok(warnings)
    }
}
