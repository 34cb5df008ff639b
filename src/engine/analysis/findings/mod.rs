//! Findings: what went wrong, when, and why, each with its evidence.
//!
//! A kind of finding is one file with a [`Kind`]: the messages that it watches for, and a function from the [`Case`]
//! to its findings. Add it to [`KINDS`].

mod api_unavailable;
mod case;
mod certificate;
mod clock_drift;
pub mod crash;
pub mod election;
mod error_burst;
mod etcd_alarm;
mod finding;
mod leader_lost;
pub mod restart;
mod silence;
mod stall;
mod throttling;
mod webhook_failure;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::case::{Case, Witness};
pub use self::finding::{Evidence, Finding, Severity, fold};
use super::signals::{Signals, Watch};
use super::summary::{self, Summary};
use crate::engine::base::SourceId;
use crate::engine::index::Task;

const MOST_FINDINGS: usize = 200;
const MOST_IN_GROUP: usize = 20;

pub struct Kind {
    pub watches: &'static [&'static Watch],
    /// Gets the findings of the kinds before it, which may explain its own.
    find: fn(&Case, &[Finding]) -> Vec<Finding>,
}

/// Causes come before their consequences.
pub static KINDS: [&Kind; 13] = [
    &stall::KIND,
    &webhook_failure::KIND,
    &election::KIND,
    &leader_lost::KIND,
    &etcd_alarm::KIND,
    &clock_drift::KIND,
    &certificate::KIND,
    &throttling::KIND,
    &api_unavailable::KIND,
    &crash::KIND,
    &restart::KIND,
    &error_burst::KIND,
    &silence::KIND,
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    /// Worst first.
    pub findings: Vec<Finding>,
    /// Lesser findings beyond the limits.
    pub left_out: usize,
    pub summaries: BTreeMap<SourceId, Summary>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Diagnose {
    pub sources: BTreeMap<SourceId, Witness>,
    pub signals: Signals,
}

impl Task for Diagnose {
    type Output = Diagnosis;

    fn compute(self) -> Diagnosis {
        let case = Case::new(self.sources, self.signals);
        let (mut findings, mut left_out) = (Vec::new(), 0);
        let order = |finding: &Finding| {
            (
                Reverse(finding.severity),
                finding.caused_by.is_some(),
                Reverse(finding.weight),
                finding.span.start,
            )
        };
        for kind in KINDS {
            let mut found = (kind.find)(&case, &findings);
            found.sort_by_key(order);
            let (all, mut counts) = (found.len(), BTreeMap::<String, usize>::new());
            found.retain(|finding| {
                *counts.entry(finding.group.clone()).and_modify(|count| *count += 1).or_insert(1)
                    <= MOST_IN_GROUP
            });
            found.truncate(MOST_FINDINGS);
            left_out += all - found.len();
            findings.extend(found);
        }
        findings.sort_by_key(order);
        left_out += findings.len().saturating_sub(MOST_FINDINGS);
        findings.truncate(MOST_FINDINGS);
        let ids: Vec<String> = findings.iter().map(|finding| finding.id.clone()).collect();
        findings
            .iter_mut()
            .for_each(|finding| _ = finding.caused_by.take_if(|cause| !ids.contains(cause)));
        let summaries = case
            .sources
            .keys()
            .map(|id| (*id, summary::of(&case, *id)))
            .filter(|(_, summary)| !summary.is_empty());
        Diagnosis { summaries: summaries.collect(), findings, left_out }
    }
}
