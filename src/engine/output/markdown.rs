//! Findings as Markdown, for a ticket.

use crate::engine::analysis::findings::{Finding, fold};
use crate::engine::time::rfc3339;

/// Text from a log must not become a link, an image or a tag.
fn escape(text: &str) -> String {
    text.chars()
        .map(|c| if c.is_control() { ' ' } else { c })
        .flat_map(|c| ["\\`*_[]<>|&!".contains(c).then_some('\\'), Some(c)])
        .flatten()
        .collect()
}

fn when(finding: &Finding) -> String {
    finding
        .interval()
        .map_or("at an unknown time".to_owned(), |span| format!("{} to {}", rfc3339(span.start), rfc3339(span.end)))
}

pub fn findings(findings: &[Finding]) -> String {
    let mut text = String::from(if findings.is_empty() { "# Findings\n\nNone.\n" } else { "# Findings\n" });
    for group in fold(findings) {
        let finding = group[0];
        text += &format!(
            "\n## {}: {}\n\n{}\n\n",
            finding.severity.level().name(),
            escape(&finding.title),
            escape(&finding.explanation)
        );
        let cause = finding.cause_among(findings);
        let evidence =
            finding.evidence.iter().map(|evidence| format!("{} line {}", evidence.source, evidence.pointer.line));
        let lines = [
            ("When", when(finding)),
            ("Also", group[1..].iter().map(|other| when(other)).collect::<Vec<_>>().join("; ")),
            ("Caused by", cause.map(|cause| cause.title.clone()).unwrap_or_default()),
            ("Clients", finding.affected.clients.join(", ")),
            ("Resources", finding.affected.resources.join(", ")),
            ("Leases at risk", finding.affected.leases.join(", ")),
            ("Evidence", evidence.collect::<Vec<_>>().join(", ")),
            ("Check next", finding.advice.clone()),
        ];
        text.extend(
            lines
                .iter()
                .filter(|(_, value)| !value.is_empty())
                .map(|(label, value)| format!("- **{label}:** {}\n", escape(value))),
        );
        text += &format!("\nIts records:\n\n    {}\n", finding.query.replace(char::is_control, " "));
    }
    text
}
