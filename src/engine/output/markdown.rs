//! Findings and investigations as Markdown, for a ticket or a post-mortem.

use crate::engine::analysis::findings::{Finding, Incident, incidents, verdict};
use crate::engine::base::time::{Span, Zone};

/// More add length and no weight.
const MOST_EVIDENCE: usize = 5;

pub fn findings(findings: &[Finding]) -> String {
    let mut text = format!("# Findings\n\n{}\n", escape(&verdict(findings)));
    for incident in incidents(findings) {
        text += &section(&incident);
    }
    text
}

/// Describes the worst occurrence, and lists the others and the symptoms.
fn section(incident: &Incident) -> String {
    let worst = incident.root();
    let severity = worst.severity.level().name();
    let mut text = format!("\n## {severity}: {}\n\n", escape(&worst.title));
    text += &format!("{}\n\n", escape(&worst.explanation));
    for (label, value) in details(worst) {
        if !value.is_empty() {
            text += &format!("- **{label}:** {}\n", escape(&value));
        }
    }
    for other in &incident.occurrences[1..] {
        let mut line = when(other);
        if other.title != worst.title {
            line += &format!(": {}", other.title);
        }
        text += &format!("- **Also:** {}\n", escape(&line));
    }
    for step in &worst.chain {
        text += &format!("- **Step:** {} {}\n", escape(&step.component), escape(&step.text));
    }
    for alike in &incident.symptoms {
        text += &format!("- **Symptom:** {}\n", escape(&alike[0].title));
    }
    text + &format!("\nIts records:\n\n    {}\n", worst.query.replace(char::is_control, " "))
}

fn details(finding: &Finding) -> [(&'static str, String); 7] {
    let mut evidence = Vec::new();
    for cited in finding.evidence.iter().take(MOST_EVIDENCE) {
        evidence.push(format!("{} line {}", cited.label, cited.pointer.line));
    }
    if finding.evidence.len() > MOST_EVIDENCE {
        evidence.push("and more".to_owned());
    }
    let [clients, resources, leases] = finding.affected.describe();
    [
        ("When", when(finding)),
        ("Suspects", finding.suspect_names()),
        clients,
        resources,
        leases,
        ("Evidence", evidence.join(", ")),
        ("Check next", finding.advice.clone()),
    ]
}

fn when(finding: &Finding) -> String {
    match finding.interval() {
        Some(span) if finding.ongoing => format!("from {}, and ongoing", span.start),
        Some(span) => format!("{} to {}", span.start, span.end),
        None => "at an unknown time".to_owned(),
    }
}

/// A row of a post-mortem's table.
pub struct Happening {
    pub span: Option<Span>,
    /// A finding's severity, or `note`.
    pub kind: &'static str,
    pub text: String,
    /// Where a record is, and what it says.
    pub quote: Option<(String, String)>,
}

pub fn post_mortem(
    title: &str,
    summary: &str,
    verdict: &str,
    happenings: &[Happening],
    zone: Zone,
) -> String {
    let mut text =
        format!("# {}\n\n", escape(if title.is_empty() { "Post-mortem" } else { title }));
    for paragraph in summary.lines().filter(|line| !line.trim().is_empty()) {
        text += &format!("{}\n\n", escape(paragraph));
    }
    text += &format!("**{}**\n", escape(verdict));
    if !happenings.is_empty() {
        text += &format!(
            "\n| Time ({zone}) | For | | What happened | Record |\n|---|---|---|---|---|\n"
        );
    }
    for Happening { span, kind, text: what, quote } in happenings {
        let start = span.map(|span| zone.format(span.start, "%Y-%m-%d %H:%M:%S"));
        let length = span.map(Span::length).filter(|length| length.is_positive());
        let quote = quote.as_ref().map(|(place, said)| format!("{place} {said}"));
        let cells = [
            start,
            length.map(|length| length.to_string()),
            Some((*kind).to_owned()),
            Some(what.clone()),
            quote,
        ];
        text +=
            &format!("| {} |\n", cells.map(|cell| escape(&cell.unwrap_or_default())).join(" | "));
    }
    text
}

/// Text from a log must not become a link, an image or a tag.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "\\`*_[]<>|&!".contains(character) {
            escaped.push('\\');
        }
        escaped.push(if character.is_control() { ' ' } else { character });
    }
    escaped
}
