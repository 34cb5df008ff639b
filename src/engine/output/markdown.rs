//! Findings as Markdown, for a ticket.

use crate::engine::analysis::findings::{Finding, fold};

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
        .map_or("at an unknown time".to_owned(), |span| format!("{} to {}", span.start, span.end))
}

pub fn findings(findings: &[Finding]) -> String {
    let mut text =
        String::from(if findings.is_empty() { "# Findings\n\nNone.\n" } else { "# Findings\n" });
    for group in fold(findings) {
        let finding = group[0];
        text += &format!(
            "\n## {}: {}\n\n{}\n\n",
            finding.severity.level().name(),
            escape(&finding.title),
            escape(&finding.explanation)
        );
        let cause = finding.cause_among(findings);
        let evidence = finding
            .evidence
            .iter()
            .map(|evidence| format!("{} line {}", evidence.source, evidence.pointer.line));
        let [clients, resources, leases] = finding.affected.describe();
        let lines = [
            ("When", when(finding)),
            ("Caused by", cause.map(|cause| cause.title.clone()).unwrap_or_default()),
            clients,
            resources,
            leases,
            ("Evidence", evidence.collect::<Vec<_>>().join(", ")),
            ("Check next", finding.advice.clone()),
        ];
        text.extend(
            lines
                .iter()
                .filter(|(_, value)| !value.is_empty())
                .map(|(label, value)| format!("- **{label}:** {}\n", escape(value))),
        );
        for other in &group[1..] {
            let title = if other.title == finding.title {
                String::new()
            } else {
                format!(": {}", other.title)
            };
            text += &format!("- **Also:** {}{}\n", escape(&when(other)), escape(&title));
        }
        text +=
            &format!("\nIts records:\n\n    {}\n", finding.query.replace(char::is_control, " "));
    }
    text
}
