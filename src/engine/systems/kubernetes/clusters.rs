//! Telling whether two logs are from different clusters.

use std::collections::BTreeSet;

use super::waits::{ETCD_WARNING, IN_ETCD, ON_ETCD};
use crate::engine::analysis::findings::Facts;
use crate::engine::analysis::signals::{Run, SignalName, Subject};
use crate::engine::base::SourceId;

/// Its subject is the id of an etcd cluster.
pub static CLUSTER: SignalName = SignalName::new("cluster");

/// With fewer slow keys on either side, two logs of one cluster may share none by chance.
const LEAST_KEYS: usize = 3;
/// Each run of one log is held against each of the other, so only their first ones are.
const MOST_RUNS: usize = 500;

pub fn is_etcd(facts: &Facts, source: SourceId) -> bool {
    let format = facts.sources.get(&source).map(|profile| profile.format.as_str());
    matches!(format, Some("etcd" | "capnslog"))
        || facts.has_signal(&CLUSTER, source)
        || facts.has_signal(&IN_ETCD, source)
}

/// They name different etcd clusters, or were slow at the same times and never on the same key.
pub fn are_different(facts: &Facts, a: SourceId, b: SourceId) -> bool {
    let [ids_of_a, ids_of_b] = [a, b].map(|source| cluster_ids(facts, source));
    if !ids_of_a.is_empty() && !ids_of_b.is_empty() {
        return ids_of_a.is_disjoint(&ids_of_b);
    }
    // Two API servers of one cluster serve different clients, so their keys say nothing.
    if is_etcd(facts, a) == is_etcd(facts, b) {
        return false;
    }
    let [waits_of_a, waits_of_b] = [a, b].map(|source| waits_on_keys(facts, source));
    let keys_of_a = keys_during(&waits_of_a, &waits_of_b);
    let keys_of_b = keys_during(&waits_of_b, &waits_of_a);
    keys_of_a.len().min(keys_of_b.len()) >= LEAST_KEYS && keys_of_a.is_disjoint(&keys_of_b)
}

fn cluster_ids<'f>(facts: &'f Facts, source: SourceId) -> BTreeSet<&'f Subject> {
    facts.runs_in(&CLUSTER, source).map(|run| &run.subject).collect()
}

fn waits_on_keys<'f>(facts: &'f Facts, source: SourceId) -> Vec<&'f Run> {
    let mut runs = Vec::new();
    for signal in [&ETCD_WARNING, &IN_ETCD, &ON_ETCD] {
        runs.extend(facts.runs_in(signal, source).take(MOST_RUNS));
    }
    runs.sort_by_cached_key(|run| run.span.start);
    runs.truncate(MOST_RUNS);
    runs
}

/// The keys of those of `runs` that overlap one of `others`.
fn keys_during<'r>(runs: &[&'r Run], others: &[&Run]) -> BTreeSet<&'r str> {
    let overlaps = |run: &&&Run| others.iter().any(|other| run.span.touches(other.span));
    runs.iter().filter(overlaps).flat_map(|run| run.keys.names()).collect()
}
