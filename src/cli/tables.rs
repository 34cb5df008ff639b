//! Results as text for a person at a terminal.

use super::grid::{GridColumn, grid};
use crate::engine::analysis::compare::Comparison;
use crate::engine::analysis::findings::Diagnosis;
use crate::engine::base::time::{Instant, Zone};
use crate::engine::base::units::{Unit, format_bytes, format_count};
use crate::engine::base::value::Value;
use crate::engine::index::{SourceInfo, Status};
use crate::engine::output::terminal::escape;
use crate::engine::query::Heading;

/// Each part of a comparison shows about a screen of rows. Its JSON has them all.
const MOST_COMPARED_ROWS: usize = 40;

pub fn format_time(time: Option<Instant>) -> String {
    time.map_or_else(String::new, |time| Zone::UTC.format(time, "%Y-%m-%dT%H:%M:%SZ"))
}

pub fn sources(sources: &[SourceInfo], diagnosis: Option<&Diagnosis>) -> String {
    let columns = [
        GridColumn::text("source"),
        GridColumn::text("format"),
        GridColumn::numbers("size"),
        GridColumn::numbers("records"),
        GridColumn::numbers("understood"),
        GridColumn::text("first"),
        GridColumn::text("last"),
        GridColumn::text("notes"),
    ];
    let mut text = grid(&columns, sources.iter().map(source_row));
    let Some(diagnosis) = diagnosis else { return text };
    for source in sources {
        let Some(summary) = diagnosis.summaries.get(&source.id) else { continue };
        text += &format!("\n{}\n", escape(&source.name));
        for (label, line) in &summary.0 {
            text += &format!("  {label}: {}\n", escape(line));
        }
    }
    text
}

fn source_row(source: &SourceInfo) -> Vec<String> {
    vec![
        source.name.to_string(),
        source.format.clone().unwrap_or_default(),
        format_bytes(source.bytes),
        format_count(source.records),
        source.understood.share().map(|share| Unit::Share.format(share)).unwrap_or_default(),
        format_time(source.span.map(|span| span.start)),
        format_time(source.span.map(|span| span.end)),
        source_notes(source),
    ]
}

fn source_notes(source: &SourceInfo) -> String {
    match &source.status {
        Status::Skipped(reason) => return format!("left closed: {reason}"),
        Status::Failed(_) => return "unreadable".to_owned(),
        _ => {}
    }
    let mut notes = Vec::new();
    for guess in &source.guesses {
        // The format has a column of its own, and UTF-8 goes without saying.
        if guess.about != "format" && guess.value != "utf-8" {
            notes.push(format!("{}: {}", guess.about, guess.value));
        }
    }
    notes.join(", ")
}

pub fn result(headings: &[Heading], rows: &[Vec<Value>]) -> String {
    let mut columns = Vec::new();
    for (at, heading) in headings.iter().enumerate() {
        if rows.iter().all(|row| matches!(row[at], Value::Number(_) | Value::Null)) {
            columns.push(GridColumn::numbers(&heading.name));
        } else {
            columns.push(GridColumn::text(&heading.name));
        }
    }
    let rows = rows.iter().map(|row| {
        let cells = headings.iter().zip(row);
        cells.map(|(heading, cell)| heading.format(cell, Zone::UTC)).collect()
    });
    grid(&columns, rows)
}

pub fn comparison(comparison: &Comparison) -> String {
    let parts =
        [changed_findings(comparison), changed_latency(comparison), changed_patterns(comparison)];
    let shown: Vec<String> = parts.into_iter().flatten().collect();
    if shown.is_empty() { "No differences.\n".to_owned() } else { shown.join("\n") }
}

fn changed_findings(comparison: &Comparison) -> Option<String> {
    let columns = [
        GridColumn::text("change"),
        GridColumn::numbers("base"),
        GridColumn::numbers("with"),
        GridColumn::text("finding"),
    ];
    let rows = comparison.findings.iter().map(|item| {
        vec![
            item.change.name().to_owned(),
            item.base.to_string(),
            item.with.to_string(),
            item.finding.title.clone(),
        ]
    });
    first_rows(&columns, rows)
}

fn changed_latency(comparison: &Comparison) -> Option<String> {
    let columns = [
        GridColumn::numbers("base p50"),
        GridColumn::numbers("with p50"),
        GridColumn::numbers("base p99"),
        GridColumn::numbers("with p99"),
        GridColumn::text("operation"),
    ];
    let rows = comparison.latency.iter().map(|item| {
        vec![
            Unit::Milliseconds.format(item.base.p50),
            Unit::Milliseconds.format(item.with.p50),
            Unit::Milliseconds.format(item.base.p99),
            Unit::Milliseconds.format(item.with.p99),
            item.operation.clone(),
        ]
    });
    first_rows(&columns, rows)
}

fn changed_patterns(comparison: &Comparison) -> Option<String> {
    let columns = [
        GridColumn::text("change"),
        GridColumn::numbers("base"),
        GridColumn::numbers("with"),
        GridColumn::text("level"),
        GridColumn::text("pattern"),
    ];
    let rows = comparison.patterns.iter().map(|item| {
        vec![
            item.change.name().to_owned(),
            format_count(item.base),
            format_count(item.with),
            item.level.map_or("", |level| level.name()).to_owned(),
            item.pattern.clone(),
        ]
    });
    first_rows(&columns, rows)
}

/// A part of a comparison, which says how many rows it leaves out. `None` if it has no rows.
fn first_rows(
    columns: &[GridColumn],
    rows: impl ExactSizeIterator<Item = Vec<String>>,
) -> Option<String> {
    let count = rows.len();
    if count == 0 {
        return None;
    }
    let mut text = grid(columns, rows.take(MOST_COMPARED_ROWS));
    if count > MOST_COMPARED_ROWS {
        text += &format!("and {} more, which --json lists\n", count - MOST_COMPARED_ROWS);
    }
    Some(text)
}
