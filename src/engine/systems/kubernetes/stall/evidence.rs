//! The records that a stall cites, with those that prove its cause first.

use std::cmp::Reverse;

use super::cause::{Cause, Verdict};
use super::{
    CUT_OFF, ETCD_ERROR, ETCD_TIMEOUT, LATE_HEARTBEAT, LEADER_GONE, LEASE_TIMEOUT, MAINTENANCE,
    PEER_TROUBLE, SLOW_SYNC, Stall, TIMEOUT,
};
use crate::engine::analysis::findings::{Basis, Facts, Kind, any_of, slow};
use crate::engine::analysis::signals::{Run, SignalName};
use crate::engine::base::time::Duration;
use crate::engine::systems::kubernetes::waits::{
    AUDITED_WEBHOOK, BEHIND_WEBHOOK, BIG_READ, DISK, IN_ACCESS_CHECK, IN_ETCD, IN_QUEUE,
    LARGE_LIST, ON_CLIENT, ON_ETCD, ON_WEBHOOK,
};

/// The signals of the catalog that a stall may cite, in the order in which its query names them.
static CITED: [&SignalName; 10] = [
    &SLOW_SYNC,
    &ETCD_ERROR,
    &ETCD_TIMEOUT,
    &TIMEOUT,
    &LEASE_TIMEOUT,
    &LATE_HEARTBEAT,
    &LEADER_GONE,
    &CUT_OFF,
    &PEER_TROUBLE,
    &MAINTENANCE,
];

/// etcd reports operations from this duration on.
const ETCD_THRESHOLD: Duration = Duration::millis(100);
/// So many records make the cause plain, and leave room for its effects.
const LEADING_PROOFS: usize = 3;

/// `timeouts` are those that were logged during the stall, by the API server or its clients.
pub fn basis(facts: &Facts, stall: &Stall, verdict: &Verdict, timeouts: &[&Run]) -> Basis {
    let proofs = proofs(stall, verdict);
    let mut effects = stall.runs.clone();
    effects.sort_by_cached_key(|run| Reverse(run.longest()));

    let mut runs: Vec<&Run> = Vec::new();
    for run in [&proofs[..], &effects, timeouts].concat() {
        if !runs.iter().any(|known| std::ptr::eq(*known, run)) {
            runs.push(run);
        }
    }
    let mut basis = Basis::of_runs(facts, Kind::STALL, stall.subject(facts, verdict.cause), &runs);
    lead_with(&proofs, &mut basis);
    basis.filter = filter(facts, stall, &runs);

    if let Some(all) = Run::sum(runs) {
        let leases: Vec<&str> = all.keys.ranked().into_iter().filter_map(lease_of_key).collect();
        basis.affected.set_leases(&leases);
    }
    basis
}

/// The runs that show the cause, the most telling first.
fn proofs<'f>(stall: &Stall<'f>, verdict: &Verdict<'f>) -> Vec<&'f Run> {
    let signals: &[&SignalName] = match verdict.cause {
        Cause::EtcdDisk if stall.has(&SLOW_SYNC) => &[&SLOW_SYNC],
        Cause::EtcdDisk => &[&IN_ETCD],
        Cause::EtcdUnresponsive | Cause::Etcd => &[&ON_ETCD, &ETCD_TIMEOUT, &ETCD_ERROR],
        Cause::LargeRead => &[&BIG_READ, &LARGE_LIST],
        Cause::Webhook => &[&ON_WEBHOOK, &AUDITED_WEBHOOK, &BEHIND_WEBHOOK],
        Cause::Queue => &[&IN_QUEUE],
        Cause::AccessCheck => &[&IN_ACCESS_CHECK],
        Cause::SlowClient => &[&ON_CLIENT],
        Cause::EtcdPeer | Cause::EtcdMaintenance | Cause::Unknown => &[],
    };
    let mut proofs = verdict.support.clone();
    proofs.sort_by_cached_key(|run| Reverse(run.longest()));
    for signal in signals {
        let mut runs = stall.runs.clone();
        // Of etcd's traces only the writes show the disk. The reads waited behind those.
        runs.retain(|run| run.is(signal) && (!run.is(&IN_ETCD) || run.is_about(DISK)));
        runs.sort_by_cached_key(|run| Reverse(run.longest()));
        proofs.extend(runs);
    }
    proofs
}

/// Moves the first few records of `proofs` to the front of the evidence.
fn lead_with(proofs: &[&Run], basis: &mut Basis) {
    let citations = proofs.iter().flat_map(|run| &run.citations);
    let leading: Vec<_> = citations.take(LEADING_PROOFS).map(|cited| cited.pointer).collect();
    let room = basis.evidence.len();
    basis.evidence.retain(|pointer| !leading.contains(pointer));
    basis.evidence.splice(..0, leading);
    basis.evidence.truncate(room);
}

/// Shows the stall's waits, and the messages of all `cited` runs.
fn filter(facts: &Facts, stall: &Stall, cited: &[&Run]) -> String {
    let mut terms = vec![slow::duration_filter(&stall.runs, ETCD_THRESHOLD)];
    for signal in CITED {
        if cited.iter().any(|run| run.is(signal)) {
            terms.extend(facts.rules.terms_showing(|other| other == signal));
        }
    }
    any_of(&terms)
}

/// `NAMESPACE/NAME`, if the key is that of one lease.
fn lease_of_key(key: &str) -> Option<&str> {
    key.strip_prefix("/leases/").filter(|lease| lease.contains('/'))
}
