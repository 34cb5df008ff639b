//! The answer to "what is wrong?": one sentence, and the components that are not well.

use serde::{Deserialize, Serialize};

use super::{Facts, Finding, Impact, Kind, Severity, incidents};
use crate::engine::base::units::plural;
use crate::engine::query::edit;

/// More are one fault, which the findings name.
const MOST_COMPONENTS: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ComponentHealth {
    pub name: String,
    /// Empty if it is not known.
    pub namespace: String,
    /// That of its worst finding.
    pub severity: Severity,
    pub ongoing: bool,
    /// In its system's own word where there is one, such as `CrashLoopBackOff`.
    pub state: String,
    /// The title of its worst finding.
    pub reason: String,
    pub restarts: u64,
    /// How many of the records that `filter` shows are errors.
    pub errors: u64,
    pub filter: String,
}

/// `findings` has the worst first.
pub fn verdict<'f>(findings: impl IntoIterator<Item = &'f Finding>) -> String {
    let incidents = incidents(findings);
    let roots = incidents.iter().map(|incident| incident.root());
    let troubles: Vec<&Finding> = roots.filter(|root| root.severity > Severity::Info).collect();
    let Some(worst) = troubles.first() else {
        return "Nothing in these logs looks broken.".to_owned();
    };
    // A build neither goes on failing nor recovers.
    if troubles.iter().all(|root| root.kind == Kind::BUILD_FAILED) {
        return match troubles.len() {
            1 => worst.title.clone(),
            count => format!("{count} builds failed. {}", worst.title),
        };
    }
    let ongoing = troubles.iter().filter(|root| root.ongoing).count();
    let all = plural(troubles.len() as u64, "incident");
    let lead = match (troubles.len(), ongoing) {
        (1, 0) => "One incident, which has ended".to_owned(),
        (1, _) => "One incident, which is ongoing".to_owned(),
        (_, 0) => format!("{all}, which have ended; the worst"),
        (count, ongoing) if count == ongoing => format!("{all}, all ongoing; the worst"),
        (_, ongoing) => format!("{all}, {ongoing} ongoing; the worst"),
    };
    format!("{lead}: {}", worst.title)
}

/// `findings` has the worst first, and so has the result.
pub(super) fn unhealthy_components(facts: &Facts, findings: &[Finding]) -> Vec<ComponentHealth> {
    let mut troubles: Vec<&Finding> =
        findings.iter().filter(|finding| finding.severity > Severity::Info).collect();
    troubles.sort_by_cached_key(|finding| !finding.ongoing);

    let mut components: Vec<ComponentHealth> = Vec::new();
    for finding in troubles {
        for name in &finding.components {
            let is_listed = components
                .iter()
                .any(|listed| listed.name == *name && finding.concerns(&listed.namespace, name));
            if !is_listed && components.len() < MOST_COMPONENTS {
                components.push(health(facts, findings, finding, name));
            }
        }
    }
    components
}

fn health(facts: &Facts, all: &[Finding], worst: &Finding, name: &str) -> ComponentHealth {
    let namespace = &worst.site.namespace;
    let own = all.iter().filter(|finding| finding.concerns(namespace, name));
    let restarts = own
        .filter(|finding| finding.kind == Kind::RESTART)
        .map(|finding| if let Impact::Failures(count) = finding.impact { count } else { 1 });

    let mut health = ComponentHealth {
        name: name.to_owned(),
        namespace: namespace.clone(),
        severity: worst.severity,
        ongoing: worst.ongoing,
        state: worst.state().to_owned(),
        reason: worst.title.clone(),
        restarts: restarts.sum(),
        errors: facts.errors.of_component(name),
        filter: edit::one_of("@component", [name].into_iter()),
    };
    for system in facts.systems {
        system.add_to_health(facts, worst.source(), &mut health);
    }
    health
}
