//! Results as tables for a person at a terminal.

use unicode_width::UnicodeWidthStr;

use crate::engine::analysis::compare::Comparison;
use crate::engine::analysis::findings::{Diagnosis, Finding, fold};
use crate::engine::base::time::{Instant, Zone};
use crate::engine::base::units::{Unit, format_bytes, format_count, plural};
use crate::engine::base::value::Value;
use crate::engine::index::{SourceInfo, Status};
use crate::engine::output::terminal::{escape, paint};
use crate::engine::query::Table;

/// A name that starts with `>` is that of a column of numbers, which is aligned to the right.
fn align(names: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let head = names.iter().map(|name| name.trim_start_matches('>').to_owned()).collect();
    let rows: Vec<Vec<String>> = std::iter::once(head)
        .chain(rows)
        .map(|row: Vec<String>| row.iter().map(|cell| escape(cell).into_owned()).collect())
        .collect();
    let widths: Vec<usize> = (0..names.len())
        .map(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0).min(100))
        .collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(names).zip(&widths).map(|((cell, name), width)| {
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            if name.starts_with('>') { padding + cell } else { format!("{cell}{padding}") }
        });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

fn time(time: Option<Instant>) -> String {
    time.map_or_else(String::new, |time| Zone::UTC.format(time, "%Y-%m-%dT%H:%M:%SZ"))
}

pub fn sources(sources: &[SourceInfo], diagnosis: Option<&Diagnosis>) -> String {
    let row = |source: &SourceInfo| {
        let note = match &source.status {
            Status::Skipped(reason) => format!("left closed: {reason}"),
            Status::Failed(_) => "unreadable".to_owned(),
            _ => source
                .guesses
                .iter()
                .filter(|guess| guess.about != "format" && guess.value != "utf-8")
                .map(|guess| format!("{}: {}", guess.about, guess.value))
                .collect::<Vec<_>>()
                .join(", "),
        };
        let (first, last) = source.span.map(|span| (span.start, span.end)).unzip();
        vec![
            source.name.to_string(),
            source.format.clone().unwrap_or_default(),
            format_bytes(source.bytes),
            format_count(source.records),
            time(first),
            time(last),
            note,
        ]
    };
    let mut text = align(
        &["source", "format", ">size", ">records", "first", "last", "notes"],
        sources.iter().map(row),
    );
    for (source, summary) in
        sources.iter().filter_map(|source| Some((source, diagnosis?.summaries.get(&source.id)?)))
    {
        text += &format!("\n{}\n", escape(&source.name));
        text.extend(summary.iter().map(|(label, line)| format!("  {label}: {}\n", escape(line))));
    }
    text
}

pub fn result(table: &Table, limit: usize) -> String {
    let numeric = |column: usize| {
        table.rows.iter().all(|row| matches!(row[column], Value::Number(_) | Value::Null))
    };
    let names: Vec<String> = table
        .headings
        .iter()
        .enumerate()
        .map(|(at, heading)| format!("{}{}", if numeric(at) { ">" } else { "" }, heading.name))
        .collect();
    let rows = table.rows.iter().take(limit).map(|row| {
        table
            .headings
            .iter()
            .zip(row)
            .map(|(heading, cell)| heading.format(cell, Zone::UTC))
            .collect()
    });
    align(&names.iter().map(String::as_str).collect::<Vec<_>>(), rows)
}

pub fn findings(diagnosis: &Diagnosis, colour: bool) -> String {
    let when = |finding: &Finding| time(finding.interval().map(|span| span.start));
    let describe = |group: Vec<&Finding>| {
        let (finding, level) = (group[0], group[0].severity.level());
        let cause = finding.cause_among(&diagnosis.findings);
        let [(_, clients), ..] = finding.affected.describe();
        let lines = [
            ("when", group.iter().map(|finding| when(finding)).collect::<Vec<_>>().join(", ")),
            (
                "kind",
                finding
                    .cause
                    .as_ref()
                    .map_or(finding.kind.clone(), |cause| format!("{}, {cause}", finding.kind)),
            ),
            ("caused by", cause.map(|cause| cause.title.clone()).unwrap_or_default()),
            ("why", finding.explanation.clone()),
            ("clients", clients),
            ("next", finding.advice.clone()),
            ("records", finding.query.clone()),
        ];
        let details: String = lines
            .iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(label, text)| {
                format!("      {} {}\n", paint(&format!("{label:9}"), None, colour), escape(text))
            })
            .collect();
        let times = if group.len() > 1 {
            format!(" (the worst of {})", group.len())
        } else {
            String::new()
        };
        format!(
            "{} {}{times}\n{details}",
            paint(&format!("{:5}", level.name()), Some(level), colour),
            escape(&finding.title)
        )
    };
    let mut blocks: Vec<String> = fold(&diagnosis.findings).into_iter().map(describe).collect();
    blocks.extend(
        (diagnosis.left_out > 0).then(|| {
            format!("{} left out.\n", plural(diagnosis.left_out as u64, "lesser finding"))
        }),
    );
    if blocks.is_empty() { "No findings.\n".to_owned() } else { blocks.join("\n") }
}

pub fn comparison(Comparison { patterns, latency, findings, .. }: &Comparison) -> String {
    const MOST_ROWS: usize = 40;
    let duration = |millis: f64| Unit::Milliseconds.format(millis);
    let finding_rows = findings.iter().map(|item| {
        vec![
            item.change.name().to_owned(),
            item.base.to_string(),
            item.with.to_string(),
            item.finding.title.clone(),
        ]
    });
    let pattern_rows = patterns.iter().map(|item| {
        vec![
            item.change.name().to_owned(),
            format_count(item.base),
            format_count(item.with),
            item.level.map_or("", |level| level.name()).to_owned(),
            item.pattern.clone(),
        ]
    });
    let latency_rows = latency.iter().map(|item| {
        vec![
            duration(item.base.p50),
            duration(item.with.p50),
            duration(item.base.p99),
            duration(item.with.p99),
            item.operation.clone(),
        ]
    });
    let sections = [
        (
            findings.len(),
            align(&["change", ">base", ">with", "finding"], finding_rows.take(MOST_ROWS)),
        ),
        (
            latency.len(),
            align(
                &[">base p50", ">with p50", ">base p99", ">with p99", "operation"],
                latency_rows.take(MOST_ROWS),
            ),
        ),
        (
            patterns.len(),
            align(&["change", ">base", ">with", "level", "pattern"], pattern_rows.take(MOST_ROWS)),
        ),
    ];
    let more = |count: usize| {
        if count > MOST_ROWS {
            format!("and {} more, which --json lists\n", count - MOST_ROWS)
        } else {
            String::new()
        }
    };
    let shown: Vec<String> = sections
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, table)| table + &more(count))
        .collect();
    if shown.is_empty() { "No differences.\n".to_owned() } else { shown.join("\n") }
}
