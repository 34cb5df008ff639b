//! What can be said while a large log is still being read.
//!
//! Records that are yet to be read cannot take back a crash, a slow operation or a message that a
//! rule knows. They can end a silence or make a burst usual, so those findings wait for the end.

use serde::{Deserialize, Serialize};

use super::{Detector, Facts, Severity, crash, fold, from_rules, keep_worst, slow};

/// Enough to start on. The rest would only move about as more is found.
const MOST_EARLY_FINDINGS: usize = 5;

/// Its counts may still grow, and it may turn out to be the symptom of another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EarlyFinding {
    pub severity: Severity,
    pub title: String,
    /// Shows its records.
    pub query: String,
}

/// The worst first, and one of each group. Of the `facts`, only the runs of signals are read.
pub fn early_findings(facts: &Facts) -> Vec<EarlyFinding> {
    let mut detectors: Vec<Detector> = vec![slow::find];
    for system in facts.systems {
        detectors.extend(system.detectors());
    }
    detectors.push(from_rules::find);
    detectors.push(crash::find);

    let mut findings = Vec::new();
    for detector in detectors {
        findings.extend(detector(facts, &findings));
        keep_worst(&mut findings);
    }
    findings.retain(|finding| finding.severity > Severity::Info);

    let mut early = Vec::new();
    for group in fold(&findings).iter().take(MOST_EARLY_FINDINGS) {
        let worst = group[0];
        early.push(EarlyFinding {
            severity: worst.severity,
            title: worst.title.clone(),
            query: worst.query.clone(),
        });
    }
    early
}
