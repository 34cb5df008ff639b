//! What is wrong, as text for a person at a terminal.

use super::grid::{GridColumn, grid};
use super::tables::format_time;
use crate::engine::analysis::findings::{
    ComponentHealth, Diagnosis, Finding, Incident, Severity, incidents,
};
use crate::engine::base::units::{format_count, plural};
use crate::engine::output::terminal::{escape, paint};

// So many of each are shown. The JSON has them all.
const MOST_SYMPTOMS: usize = 8;
const MOST_TIMES: usize = 6;
const MOST_ROUTINE: usize = 15;

pub fn overview(diagnosis: &Diagnosis, colour: bool) -> String {
    let all = incidents(&diagnosis.findings);
    let (routine, troubles): (Vec<_>, Vec<_>) =
        all.iter().partition(|incident| incident.root().severity == Severity::Info);

    let mut paragraphs = vec![format!("{}\n", escape(&diagnosis.verdict))];
    paragraphs.extend(troubles.iter().map(|incident| paragraph(incident, colour)));
    if !diagnosis.components.is_empty() {
        paragraphs.push(components(&diagnosis.components));
    }
    if !routine.is_empty() {
        let lines = routine.iter().map(|incident| heading(&incident.occurrences, colour));
        paragraphs.push(first_of(lines, MOST_ROUTINE).join("\n") + "\n");
    }
    if diagnosis.left_out > 0 {
        let count = plural(diagnosis.left_out as u64, "lesser finding");
        paragraphs.push(format!("{count} left out.\n"));
    }
    paragraphs.join("\n")
}

fn first_of(items: impl ExactSizeIterator<Item = String>, most: usize) -> Vec<String> {
    let rest = items.len().saturating_sub(most);
    let mut first: Vec<String> = items.take(most).collect();
    if rest > 0 {
        first.push(format!("and {rest} more, which --json lists"));
    }
    first
}

/// Describes the first of `alike`, which is the worst.
fn heading(alike: &[&Finding], colour: bool) -> String {
    let level = alike[0].severity.level();
    let padded_level = format!("{:5}", level.name());
    let painted_level = paint(&padded_level, Some(level), colour);
    let mut text = format!("{painted_level} {}", escape(&alike[0].title));
    if alike.len() > 1 {
        text += &format!(" (the worst of {})", alike.len());
    }
    text
}

fn paragraph(incident: &Incident, colour: bool) -> String {
    let root = incident.root();
    let start = |finding: &&Finding| format_time(finding.interval().map(|span| span.start));
    let starts = first_of(incident.occurrences.iter().map(start), MOST_TIMES).join(", ");
    let when = if root.ongoing { format!("ongoing, from {starts}") } else { starts };
    let kind = match &root.cause {
        Some(cause) => format!("{}, {cause}", root.kind),
        None => root.kind.to_string(),
    };
    let [(_, clients), ..] = root.affected.describe();
    let details = [
        ("when", when),
        ("kind", kind),
        ("suspects", root.suspect_names()),
        ("why", root.explanation.clone()),
        ("clients", clients),
        ("next", root.advice.clone()),
        ("records", root.query.clone()),
    ];

    let mut text = heading(&incident.occurrences, colour) + "\n";
    let mut add_line = |label: &str, line: &str| {
        text += &format!("      {} {line}\n", paint(&format!("{label:9}"), None, colour));
    };
    for (label, detail) in details.iter().filter(|(_, detail)| !detail.is_empty()) {
        add_line(label, &escape(detail));
    }
    for (place, step) in root.chain.iter().enumerate() {
        add_line(
            if place == 0 { "chain" } else { "" },
            &escape(&format!("{} {}", step.component, step.text)),
        );
    }
    let symptoms = incident.symptoms.iter().map(|alike| heading(alike, colour));
    for (place, symptom) in first_of(symptoms, MOST_SYMPTOMS).iter().enumerate() {
        add_line(if place == 0 { "symptoms" } else { "" }, symptom);
    }
    text
}

fn components(components: &[ComponentHealth]) -> String {
    let columns = [
        GridColumn::text("component"),
        GridColumn::text("namespace"),
        GridColumn::text("state"),
        GridColumn::numbers("restarts"),
        GridColumn::numbers("errors"),
    ];
    let rows = components.iter().map(|health| {
        vec![
            health.name.clone(),
            health.namespace.clone(),
            health.state.clone(),
            format_count(health.restarts),
            format_count(health.errors),
        ]
    });
    grid(&columns, rows)
}
