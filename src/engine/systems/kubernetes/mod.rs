//! Kubernetes: its workloads and nodes, and its control plane of etcd, the API server and their
//! clients.
//!
//! The phrases that it knows them by are in `catalog/rules`.

mod api_unavailable;
mod audited_webhooks;
pub mod breakdown;
mod callers;
mod clock_drift;
mod clusters;
mod dependencies;
mod election;
mod inventory;
mod last_words;
mod leader_lost;
pub mod links;
mod no_leader;
pub mod operation;
pub mod phases;
mod recovery;
mod stall;
pub mod storage_keys;
mod summary;
mod waits;
mod webhook_failure;

use crate::engine::analysis::findings::{
    ComponentHealth, Detector, Facts, Finding, SourceProfile, SourceSummary,
};
use crate::engine::analysis::signals::Signal;
use crate::engine::analysis::{System, Understood};
use crate::engine::base::SourceId;
use crate::engine::index::Record;

// The names by which findings blame these two, whatever their logs are called.
const ETCD: &str = "etcd";
const API_SERVER: &str = "kube-apiserver";

pub struct Kubernetes;

impl System for Kubernetes {
    fn read_timed(
        &self,
        record: &Record,
        is_slow: bool,
        note: &mut dyn FnMut(Signal),
    ) -> Understood {
        waits::read(record, is_slow, note)
    }

    fn detectors(&self) -> &'static [Detector] {
        &[
            stall::find,
            no_leader::find,
            election::find,
            leader_lost::find,
            webhook_failure::find,
            clock_drift::find,
            api_unavailable::find,
        ]
    }

    fn review(&self, facts: &Facts, findings: &mut [Finding]) {
        for finding in findings.iter_mut() {
            recovery::review(facts, finding);
            if finding.kind.as_str() == "crash-loop" {
                last_words::quote(facts, finding);
            }
        }
        dependencies::review(facts, findings);
        callers::blame_servers(facts, findings);
    }

    fn add_to_health(&self, facts: &Facts, source: SourceId, health: &mut ComponentHealth) {
        inventory::add_to_health(facts, source, health);
    }

    fn are_strangers(&self, facts: &Facts, a: SourceId, b: SourceId) -> bool {
        clusters::are_different(facts, a, b)
    }

    fn diagnoses(&self, source: &SourceProfile) -> bool {
        self.is_quiet(source) || source.is_snapshot || source.format == "audit"
    }

    fn is_quiet(&self, source: &SourceProfile) -> bool {
        matches!(&*source.format, "klog" | "etcd" | "capnslog")
    }

    fn summarize(&self, facts: &Facts, source: SourceId, summary: &mut SourceSummary) {
        summary::add_lines(facts, source, summary);
    }
}
