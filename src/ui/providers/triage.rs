//! A diagnosis, less the findings that the user has dismissed.

use std::cmp::Reverse;

use crate::engine::analysis::findings::{ComponentHealth, Diagnosis, Finding, Severity, verdict};

const NOTHING_ELSE: &str = "Nothing else in these logs looks broken.";

/// Each list has the worst first.
#[derive(Default, PartialEq)]
pub struct Triage {
    pub verdict: String,
    pub findings: Vec<Finding>,
    pub components: Vec<ComponentHealth>,
    pub dismissed: Vec<Finding>,
}

pub fn is_trouble(finding: &Finding) -> bool {
    finding.severity > Severity::Info
}

impl Triage {
    /// Symptoms go with their root.
    pub fn new(diagnosis: &Diagnosis, dismissed_ids: &[String]) -> Self {
        let is_dismissed = |finding: &Finding| {
            let has_dismissed_root =
                finding.caused_by.as_ref().is_some_and(|root| dismissed_ids.contains(root));
            has_dismissed_root || dismissed_ids.contains(&finding.id)
        };
        let (dismissed, findings): (Vec<_>, Vec<_>) =
            diagnosis.findings.iter().cloned().partition(is_dismissed);

        let verdict = if !dismissed.iter().any(is_trouble) {
            diagnosis.verdict.clone()
        } else if findings.iter().any(is_trouble) {
            verdict(&findings)
        } else {
            NOTHING_ELSE.to_owned()
        };
        let mut components = Vec::new();
        for health in &diagnosis.components {
            components.extend(remaining(health, &findings, &dismissed));
        }
        if !dismissed.is_empty() {
            components.sort_by_key(|health| (!health.ongoing, Reverse(health.severity)));
        }
        Self { verdict, findings, components, dismissed }
    }
}

/// What is still wrong with a component, if its reason was dismissed.
fn remaining(
    health: &ComponentHealth,
    findings: &[Finding],
    dismissed: &[Finding],
) -> Option<ComponentHealth> {
    let is_own = |finding: &&Finding| {
        is_trouble(finding) && finding.concerns(&health.namespace, &health.name)
    };
    if !dismissed.iter().filter(is_own).any(|finding| finding.title == health.reason) {
        return Some(health.clone());
    }
    let worst = findings.iter().filter(is_own).min_by_key(|finding| !finding.ongoing)?;

    Some(ComponentHealth {
        severity: worst.severity,
        ongoing: worst.ongoing,
        state: worst.state().to_owned(),
        reason: worst.title.clone(),
        ..health.clone()
    })
}
