//! Small logs on which a finding is easily wrong or missing. Their labels are model-labelled.

use serde_json::{Value, json};

use super::findings;
use crate::engine::analysis::findings::{Finding, Severity};
use crate::engine::base::time::Zone;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/misjudged");

fn read(name: &str) -> String {
    std::fs::read_to_string(format!("{FOLDER}/{name}")).unwrap()
}

fn has_keys(finding: &Finding, wanted: &Value) -> bool {
    let keys = json!({
        "kind": finding.kind,
        "cause": finding.cause,
        "severity": finding.severity,
        "start": Zone::UTC.format(finding.span.start, "%Y-%m-%dT%H:%M:%SZ"),
    });
    wanted.as_object().unwrap().iter().all(|(key, value)| keys[key] == *value)
}

fn says(finding: &Finding, word: &str) -> bool {
    let Finding { title, explanation, advice, .. } = finding;
    let text = format!("{} {title} {explanation} {advice}", finding.label());
    text.to_lowercase().contains(&word.to_lowercase())
}

#[test]
fn each_log_is_judged_as_expected() {
    let expectations: Value = serde_json::from_str(&read("expected.json")).unwrap();
    let mut misjudged = Vec::new();
    for (name, expected) in expectations.as_object().unwrap() {
        let found = findings(&[("a.log", &read(name))]);
        let is_right = if let Some(word) = expected["never"].as_str() {
            !found.iter().any(|finding| says(finding, word))
        } else if expected["quiet"] == true {
            found.iter().all(|finding| finding.severity == Severity::Info)
        } else {
            found.iter().any(|finding| has_keys(finding, &expected["has"]))
        };
        if !is_right {
            let titles: Vec<String> = found.into_iter().map(|finding| finding.title).collect();
            misjudged.push((name, titles));
        }
    }
    assert!(misjudged.is_empty(), "{misjudged:#?}");
}
