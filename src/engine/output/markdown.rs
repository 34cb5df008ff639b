//! Findings as Markdown, for a ticket.

use crate::engine::analysis::findings::{Finding, fold};

pub fn findings(findings: &[Finding]) -> String {
    let mut text = "# Findings\n".to_owned();
    if findings.is_empty() {
        text += "\nNone.\n";
    }
    for group in fold(findings) {
        text += &section(&group, findings);
    }
    text
}

/// Describes the first of `group`, which is the worst, and lists the others.
fn section(group: &[&Finding], all: &[Finding]) -> String {
    let worst = group[0];
    let severity = worst.severity.level().name();
    let mut text = format!("\n## {severity}: {}\n\n", escape(&worst.title));
    text += &format!("{}\n\n", escape(&worst.explanation));
    for (label, value) in details(worst, all) {
        if !value.is_empty() {
            text += &format!("- **{label}:** {}\n", escape(&value));
        }
    }
    for other in &group[1..] {
        let mut line = when(other);
        if other.title != worst.title {
            line += &format!(": {}", other.title);
        }
        text += &format!("- **Also:** {}\n", escape(&line));
    }
    text + &format!("\nIts records:\n\n    {}\n", worst.query.replace(char::is_control, " "))
}

fn details(finding: &Finding, all: &[Finding]) -> [(&'static str, String); 7] {
    let cause = finding.cause_among(all).map(|cause| cause.title.clone());
    let mut evidence = Vec::new();
    for cited in &finding.evidence {
        evidence.push(format!("{} line {}", cited.source, cited.pointer.line));
    }
    let [clients, resources, leases] = finding.affected.describe();
    [
        ("When", when(finding)),
        ("Caused by", cause.unwrap_or_default()),
        clients,
        resources,
        leases,
        ("Evidence", evidence.join(", ")),
        ("Check next", finding.advice.clone()),
    ]
}

fn when(finding: &Finding) -> String {
    match finding.interval() {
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
