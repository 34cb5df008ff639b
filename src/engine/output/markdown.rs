//! Findings as Markdown, for a ticket.

use crate::engine::analysis::findings::{Finding, Incident, incidents, verdict};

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
