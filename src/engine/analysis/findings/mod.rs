//! Findings: what went wrong, when, and why, each with its evidence.
//!
//! A [`Detector`] draws findings from the [`Facts`]. Those here apply to any log, and each system
//! adds its own.

mod basis;
mod crash;
mod early;
mod error_burst;
mod facts;
mod failing;
mod finding;
mod from_rules;
mod incidents;
mod installations;
mod overview;
mod restart;
mod silence;
pub mod slow;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use self::basis::{Basis, Wording, any_of, distinct};
pub use self::early::{EarlyFinding, early_findings};
pub use self::facts::{Facts, KNOWN_START, SourceProfile, episodes};
pub use self::finding::{
    Affected, Evidence, Explains, Finding, Impact, Kind, Severity, Site, Step, Suspect, fold,
};
pub use self::incidents::{Incident, incidents};
pub use self::overview::{ComponentHealth, verdict};
pub use self::restart::START;
use crate::engine::analysis::requests;
use crate::engine::base::SourceId;

/// Nobody reads more, and each is drawn on the timeline.
const MOST_FINDINGS: usize = 200;
/// One fault that keeps recurring must leave room for the others.
const MOST_IN_GROUP: usize = 20;

/// It is given the findings of the detectors before it, which may explain its own.
pub type Detector = fn(&Facts, earlier: &[Finding]) -> Vec<Finding>;

/// Causes come before their consequences.
fn detectors(facts: &Facts) -> Vec<Detector> {
    let mut detectors: Vec<Detector> = vec![slow::find];
    for system in facts.systems {
        detectors.extend(system.detectors());
    }
    detectors.push(requests::find);
    detectors.push(from_rules::find);
    detectors.push(crash::find);
    detectors.push(restart::find);
    detectors.push(error_burst::find);
    detectors.push(failing::find);
    detectors.push(silence::find);

    detectors
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// One sentence.
    pub verdict: String,
    /// Those that are not well, the worst first.
    pub components: Vec<ComponentHealth>,
    /// Worst first.
    pub findings: Vec<Finding>,
    /// Lesser findings beyond the limits.
    pub left_out: usize,
    pub summaries: BTreeMap<SourceId, SourceSummary>,
}

/// A few labelled lines on a source: what wrote it, and what it did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceSummary(pub Vec<(String, String)>);

impl SourceSummary {
    /// About a line's worth.
    const MOST_ITEMS: usize = 12;

    /// Adds a line that lists `items` without their immediate repeats, unless there are none.
    pub fn add(&mut self, label: &str, items: impl IntoIterator<Item = String>) {
        let mut items: Vec<String> = items.into_iter().collect();
        items.dedup();
        items.truncate(Self::MOST_ITEMS);
        if !items.is_empty() {
            self.0.push((label.to_owned(), items.join(", ")));
        }
    }

    fn of(facts: &Facts, source: SourceId) -> Self {
        let mut summary = Self::default();
        let starts = facts.runs_in(&KNOWN_START, source);
        summary.add("component", starts.map(|run| format!("{} {}", run.subject, run.detail)));
        for system in facts.systems {
            system.summarize(facts, source, &mut summary);
        }
        summary
    }
}

pub fn diagnose(facts: &Facts) -> Diagnosis {
    let mut findings = Vec::new();
    let mut found_in_all = 0;
    for detector in detectors(facts) {
        let mut found = detector(facts, &findings);
        found_in_all += found.len();
        keep_worst(&mut found);
        findings.extend(found);
    }
    let before = findings.len();
    super::outages::add(facts, &mut findings);
    found_in_all += findings.len() - before;
    for system in facts.systems {
        system.review(facts, &mut findings);
    }
    incidents::part_groups(facts, &mut findings);
    incidents::link(facts, &mut findings);
    incidents::add_up_impact(&mut findings);
    keep_worst(&mut findings);

    let kept: BTreeSet<String> = findings.iter().map(|finding| finding.id.clone()).collect();
    for finding in &mut findings {
        finding.caused_by.take_if(|cause| !kept.contains(cause));
    }

    let mut summaries = BTreeMap::new();
    for source in facts.sources.keys() {
        let summary = SourceSummary::of(facts, *source);
        if !summary.0.is_empty() {
            summaries.insert(*source, summary);
        }
    }
    Diagnosis {
        verdict: verdict(&findings),
        components: overview::unhealthy_components(facts, &findings),
        left_out: found_in_all - findings.len(),
        findings,
        summaries,
    }
}

/// Sorts `findings`, worst first, and drops those beyond the limits.
fn keep_worst(findings: &mut Vec<Finding>) {
    findings.sort_by_key(incidents::rank);
    let mut group_sizes = BTreeMap::<String, usize>::new();
    findings.retain(|finding| {
        let size = group_sizes.entry(finding.group.clone()).or_default();
        *size += 1;
        *size <= MOST_IN_GROUP
    });
    findings.truncate(MOST_FINDINGS);
}
