//! Why a stall happened, from the evidence alone. A message's own guess, such as "likely from slow
//! disk", is no evidence.

use super::{
    CUT_OFF, ETCD_TIMEOUT, LATE_HEARTBEAT, LEADER_GONE, MAINTENANCE, MARGIN, PEER_TROUBLE, SEVERAL,
    SLOW_SYNC, Stall, WaitedFor, inferred,
};
use crate::engine::analysis::findings::Facts;
use crate::engine::analysis::findings::slow::{GRAVE_WAIT, UNKNOWN_CAUSE};
use crate::engine::analysis::signals::{Run, SignalName};
use crate::engine::base::SourceId;
use crate::engine::base::time::{Duration, Instant, SECOND, Span};
use crate::engine::systems::kubernetes::clusters::is_etcd;
use crate::engine::systems::kubernetes::waits::{
    BIG_READ, DISK, IN_ETCD, LARGE_LIST, ON_ETCD, WORKING,
};

/// A running etcd logs a compaction every five minutes, so a log that has been silent for longer
/// than two of those has ended.
const LONGEST_SILENCE: Duration = Duration::minutes(11);
/// etcd's election timeout. A heartbeat that is later than this means a pause, and not mere load.
const PAUSE: Duration = SECOND;
/// Connections drop now and then, so they explain nothing that lasts longer than this.
const LONGEST_PEER_TROUBLE: Duration = Duration::minutes(10);
/// etcd reports every sync of over a second, and a write waits for at most two. Where it reported
/// none, a longer wait was not for the disk.
const LONGEST_UNREPORTED_SYNCS: Duration = Duration::seconds(2);
/// A process that wakes from a pause logs only the operations that it was in the middle of.
const MOST_INTERRUPTED: u64 = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    EtcdDisk,
    EtcdUnresponsive,
    EtcdPeer,
    EtcdMaintenance,
    Etcd,
    LargeRead,
    Webhook,
    Queue,
    AccessCheck,
    SlowClient,
    Unknown,
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Self::EtcdDisk => "etcd-disk",
            Self::EtcdUnresponsive => "etcd-unresponsive",
            Self::EtcdPeer => "etcd-peer",
            Self::EtcdMaintenance => "etcd-maintenance",
            Self::Etcd => "etcd",
            Self::LargeRead => "large-read",
            Self::Webhook => "webhook",
            Self::Queue => "api-queue",
            Self::AccessCheck => "access-check",
            Self::SlowClient => "slow-client",
            Self::Unknown => UNKNOWN_CAUSE,
        }
    }
}

pub struct Verdict<'f> {
    pub cause: Cause,
    /// The runs beyond the stall's own that show it.
    pub support: Vec<&'f Run>,
}

impl From<Cause> for Verdict<'_> {
    fn from(cause: Cause) -> Self {
        Self { cause, support: Vec::new() }
    }
}

pub fn judge<'f>(facts: &'f Facts, stall: &Stall<'f>) -> Verdict<'f> {
    match stall.waited_for {
        WaitedFor::Webhook => Cause::Webhook.into(),
        WaitedFor::Queue => Cause::Queue.into(),
        WaitedFor::AccessCheck => Cause::AccessCheck.into(),
        WaitedFor::Client => Cause::SlowClient.into(),
        WaitedFor::Unknown => Cause::Unknown.into(),
        WaitedFor::Storage => {
            from_messages(facts, stall).unwrap_or_else(|| from_timings(facts, stall))
        }
    }
}

/// The time of the last record in the etcd logs that cover the start of `waits`, and are
/// from the same cluster as `waiter`. `None` if there is no such log.
pub fn end_of_etcd_log(facts: &Facts, waiter: SourceId, waits: Span) -> Option<Instant> {
    let mut ends = Vec::new();
    for (source, profile) in &facts.sources {
        if let Some(span) = profile.span
            && (span.start..=span.end + LONGEST_SILENCE).contains(&waits.start)
            && is_etcd(facts, *source)
            && facts.are_related(*source, waiter)
        {
            ends.push(span.end);
        }
    }
    ends.into_iter().max()
}

fn runs_around<'f>(facts: &'f Facts, stall: &Stall, signal: &SignalName) -> Vec<&'f Run> {
    facts.runs_near(signal, stall.source(), stall.span.widened(MARGIN))
}

/// The cause of a stall in storage, where etcd says what happened to it.
fn from_messages<'f>(facts: &'f Facts, stall: &Stall<'f>) -> Option<Verdict<'f>> {
    let syncs = stall.count(&SLOW_SYNC);
    let maintenance = spanning_maintenance(facts, stall, syncs > 0);
    if !maintenance.is_empty() {
        return Some(Verdict { cause: Cause::EtcdMaintenance, support: maintenance });
    }

    let leader_gone = runs_around(facts, stall, &LEADER_GONE);
    let peer_trouble = runs_around(facts, stall, &PEER_TROUBLE);
    // A process that is stopped during a sync logs that one sync as slow. Its peers tell the two
    // apart: a member with a slow disk keeps its connections alive.
    let was_stopped_in_sync = syncs == 1 && !leader_gone.is_empty() && !peer_trouble.is_empty();
    if syncs > 0 && !was_stopped_in_sync {
        return Some(Cause::EtcdDisk.into());
    }

    let cut_off = runs_around(facts, stall, &CUT_OFF);
    let mut pauses = runs_around(facts, stall, &LATE_HEARTBEAT);
    pauses.retain(|run| run.longest() >= PAUSE);
    if !cut_off.is_empty() && pauses.is_empty() {
        return Some(Verdict { cause: Cause::EtcdPeer, support: [cut_off, peer_trouble].concat() });
    }
    if !leader_gone.is_empty() || !pauses.is_empty() {
        let support = [leader_gone, pauses].concat();
        return Some(Verdict { cause: Cause::EtcdUnresponsive, support });
    }

    let mut unconnected = stall.runs.clone();
    unconnected.retain(|run| inferred::could_not_connect(run));
    if !unconnected.is_empty() {
        return Some(Verdict { cause: Cause::EtcdUnresponsive, support: unconnected });
    }
    None
}

/// The maintenance that lasted through at least half of the stall.
fn spanning_maintenance<'f>(facts: &'f Facts, stall: &Stall, has_slow_syncs: bool) -> Vec<&'f Run> {
    let is_half_of_stall = |length: Duration| length * 2 >= stall.span.length();
    let mut runs = runs_around(facts, stall, &MAINTENANCE);
    let all = Run::sum(runs.iter().copied());
    if !all.is_some_and(|all| is_half_of_stall(all.span.intersection(stall.span).length())) {
        return Vec::new();
    }
    // A compaction's time includes its sleeps, so it explains a stall only if the disk does not.
    runs.retain(|run| {
        !run.is_about("compaction") || (!has_slow_syncs && is_half_of_stall(run.longest()))
    });
    runs
}

/// The cause of a stall in storage, where there are only the waits to go by.
fn from_timings<'f>(facts: &'f Facts, stall: &Stall) -> Verdict<'f> {
    if is_large_read(stall) {
        return Cause::LargeRead.into();
    }
    if stall.is_wait_for_caches(facts) {
        return Cause::Unknown.into();
    }
    let in_etcd = stall.in_etcd();
    let presumed = Run::sum(stall.presumed_on_etcd.iter().copied());
    let on_etcd = stall.sum(&[&ON_ETCD]).or(presumed);
    let shows_slow_work = in_etcd.is_some() && accounts_for(longest(&in_etcd), longest(&on_etcd));
    if shows_slow_work {
        let peer_trouble = runs_around(facts, stall, &PEER_TROUBLE);
        if !peer_trouble.is_empty() && stall.span.length() < LONGEST_PEER_TROUBLE {
            return Verdict { cause: Cause::EtcdPeer, support: peer_trouble };
        }
        let on_disk = longest(&stall.sum_where(|run| run.is(&IN_ETCD) && run.is_about(DISK)));
        if on_disk.is_positive()
            && on_disk < LONGEST_UNREPORTED_SYNCS
            && accounts_for(on_disk, longest(&in_etcd))
        {
            return Cause::EtcdDisk.into();
        }
    }

    let woke_from_pause = in_etcd.zip(on_etcd.as_ref()).is_some_and(|(in_etcd, on_etcd)| {
        in_etcd.count <= MOST_INTERRUPTED
            && on_etcd.count > 2 * in_etcd.count
            && in_etcd.longest() >= GRAVE_WAIT
    });
    // What befalls one client alone may be due to what it asked for.
    let befell_anyone = on_etcd.is_some_and(|on_etcd| on_etcd.clients.len() > 1)
        || !stall.presumed_on_etcd.is_empty()
        || stall.count(&ETCD_TIMEOUT) >= SEVERAL;
    let has_etcd_log = end_of_etcd_log(facts, stall.source(), stall.span).is_some();
    if (woke_from_pause || !shows_slow_work) && befell_anyone && has_etcd_log {
        return Cause::EtcdUnresponsive.into();
    }
    Cause::Etcd.into()
}

fn longest(run: &Option<Run>) -> Duration {
    run.as_ref().map_or(Duration::ZERO, Run::longest)
}

/// A request may make up to three calls to storage, so a third of its wait is enough to explain it.
fn accounts_for(part: Duration, whole: Duration) -> bool {
    part * 3 >= whole
}

fn is_large_read(stall: &Stall) -> bool {
    has_slow_big_response(stall) || has_only_slow_lists(stall)
}

/// A big response counts only if it did its own work, and did not just wait like the small ones.
fn has_slow_big_response(stall: &Stall) -> bool {
    let Some(big) = stall.sum(&[&BIG_READ]) else { return false };
    let traces: Vec<_> = stall.runs.iter().filter(|run| run.is(&IN_ETCD)).collect();
    let was_working = traces.is_empty() || traces.iter().any(|run| run.is_about(WORKING));
    was_working && accounts_for(big.longest(), longest(&stall.in_etcd()))
}

fn has_only_slow_lists(stall: &Stall) -> bool {
    let Some(lists) = stall.sum(&[&LARGE_LIST]) else { return false };
    let Some(others) = stall.sum(&[&ON_ETCD]) else { return true };
    // The same client's other lists of that resource are part of it, however their time was
    // divided.
    let are_the_same_lists = others.resources.is_subset_of(&lists.resources)
        && others.clients.is_subset_of(&lists.clients);
    are_the_same_lists || lists.total_duration >= others.total_duration
}
