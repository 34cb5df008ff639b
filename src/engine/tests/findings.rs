//! Helpers for the tests that stand beside each kind of finding.

use super::Engine;
use crate::engine::analysis::findings::Finding;

/// Also checks that each finding's query shows all of its evidence.
pub fn findings(files: &[(&str, &str)]) -> Vec<Finding> {
    let engine = Engine::open(files);
    let findings = engine.findings();
    for finding in &findings {
        let rows = engine.rows(&finding.query);
        let shown =
            |source: &str, record: u64| rows.iter().any(|row| row["source"] == source && row["record"] == record);
        assert!(finding.evidence.iter().all(|item| shown(&item.source, item.pointer.id.record)), "{finding:#?}");
    }
    findings
}

pub fn titles(log: &str) -> Vec<String> {
    findings(&[("a.log", log)])
        .iter()
        .map(|finding| format!("{}: {}", finding.severity.level().name(), finding.title))
        .collect()
}
