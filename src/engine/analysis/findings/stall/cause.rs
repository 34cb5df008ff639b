//! Why a stall happened, from the evidence alone. A message's own guess ("likely from slow disk") is no evidence.

use super::{CUT_OFF, LATE_HEARTBEAT, LEADER_GONE, MAINTENANCE, PEER_TROUBLE, SLOW_SYNC, Stall};
use crate::engine::analysis::findings::Case;
use crate::engine::analysis::signals::waits::{
    self, BIG_READ, IN_ETCD, LARGE_LIST, ON_CLIENT, ON_ETCD, ON_WEBHOOK, SLOW, UNEXPLAINED,
};
use crate::engine::analysis::signals::{Run, Watch};
use crate::engine::base::time::{Duration, Instant, MINUTE, NANOSECOND, SECOND};

/// A running etcd logs a compaction every five minutes, so a log that has been silent for longer has ended.
const LONGEST_SILENCE: Duration = Duration::minutes(11);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    EtcdDisk,
    EtcdUnresponsive,
    EtcdPeer,
    EtcdMaintenance,
    Etcd,
    LargeRead,
    Webhook,
    SlowClient,
    Unknown,
}

impl Cause {
    pub fn name(self) -> &'static str {
        [
            "etcd-disk",
            "etcd-unresponsive",
            "etcd-peer",
            "etcd-maintenance",
            "etcd",
            "large-read",
            "webhook",
            "slow-client",
            "unknown",
        ][self as usize]
    }
}

/// The cause, and the runs beyond the stall's own that show it.
pub(super) fn of<'c>(case: &'c Case, stall: &Stall) -> (Cause, Vec<&'c Run>) {
    match stall.runs[0] {
        run if run.is(&ON_WEBHOOK) => (Cause::Webhook, Vec::new()),
        run if run.is(&ON_CLIENT) => (Cause::SlowClient, Vec::new()),
        run if run.is(&UNEXPLAINED) || run.is(&SLOW) => (Cause::Unknown, Vec::new()),
        _ => in_storage(case, stall),
    }
}

/// The time of the last record in the etcd logs of the same cluster that cover the stall, if any does.
pub(super) fn end_of_etcd_log(case: &Case, stall: &Stall) -> Option<Instant> {
    let logs = case
        .sources
        .iter()
        .filter(|(id, _)| case.is_etcd(**id) && case.related(**id, stall.runs[0].source));
    logs.filter_map(|(_, witness)| witness.span)
        .filter(|span| (span.start..=span.end + LONGEST_SILENCE).contains(&stall.span.start))
        .map(|span| span.end)
        .max()
}

fn in_storage<'c>(case: &'c Case, stall: &Stall) -> (Cause, Vec<&'c Run>) {
    let near = |watch: &Watch| {
        case.near(watch, stall.runs[0].source, stall.span.widened(SECOND)).collect::<Vec<_>>()
    };
    let longest = |run: &Option<Run>| run.as_ref().map_or(Duration::ZERO, Run::longest);
    let (syncs, waiting, in_etcd) =
        (stall.of(&[&SLOW_SYNC]), stall.of(&[&ON_ETCD]), stall.in_etcd());
    let (gone, peers, cut_off) = (near(&LEADER_GONE), near(&PEER_TROUBLE), near(&CUT_OFF));
    let mut paused = near(&LATE_HEARTBEAT);
    paused.retain(|run| run.longest() >= SECOND);

    let overlap =
        |run: &Run| run.span.end.min(stall.span.end) - run.span.start.max(stall.span.start);
    let mut maintenance = near(&MAINTENANCE);
    let spanning =
        Run::sum(maintenance.iter().copied()).filter(|run| overlap(run) * 2 >= stall.span.length());
    // A compaction's time includes its sleeps, so it explains a stall only if the disk does not.
    maintenance.retain(|run| {
        spanning.is_some()
            && (run.subject != "compaction"
                || (syncs.is_none() && run.longest() * 2 >= stall.span.length()))
    });
    if !maintenance.is_empty() {
        return (Cause::EtcdMaintenance, maintenance);
    }
    // A process that is stopped during a sync logs that one sync as slow. Its peers tell the two apart: a member with
    // a slow disk keeps its connections alive.
    let stopped_in_sync =
        !gone.is_empty() && !peers.is_empty() && syncs.as_ref().is_some_and(|run| run.count == 1);
    if syncs.is_some() && !stopped_in_sync {
        return (Cause::EtcdDisk, Vec::new());
    }
    if !cut_off.is_empty() && paused.is_empty() {
        return (Cause::EtcdPeer, [cut_off, peers].concat());
    }
    if !gone.is_empty() || !paused.is_empty() {
        return (Cause::EtcdUnresponsive, [gone, paused].concat());
    }
    if is_large_read(stall) {
        return (Cause::LargeRead, Vec::new());
    }
    let steps = |subject: &str| {
        Run::sum(
            stall.runs.iter().copied().filter(|run| run.is(&IN_ETCD) && run.subject == subject),
        )
    };
    let shows_slow_work = in_etcd.is_some() && longest(&in_etcd) * 3 >= longest(&waiting);
    // Connections drop now and then; they explain a stall only if the trouble is about as brief as it is.
    if shows_slow_work && !peers.is_empty() && stall.span.length() < 10 * MINUTE {
        return (Cause::EtcdPeer, peers);
    }
    // etcd reports every sync of over a second. Where it reported none, a much longer wait was not for the disk.
    let on_disk = longest(&steps(waits::DISK));
    if shows_slow_work
        && on_disk * 3 >= longest(&in_etcd)
        && (NANOSECOND..2 * SECOND).contains(&on_disk)
    {
        return (Cause::EtcdDisk, Vec::new());
    }
    // A process that wakes from a pause logs the one or two operations that it was in the middle of.
    let woke = in_etcd.as_ref().zip(waiting.as_ref()).is_some_and(|(etcd, api)| {
        etcd.count <= 2 && api.count > 2 * etcd.count && etcd.longest() >= 2 * SECOND
    });
    let several_clients = waiting.is_some_and(|run| run.clients.0.len() >= 2);
    let unresponsive =
        (!shows_slow_work || woke) && several_clients && end_of_etcd_log(case, stall).is_some();
    (if unresponsive { Cause::EtcdUnresponsive } else { Cause::Etcd }, Vec::new())
}

/// A big response counts only if it did its own work, and did not just wait like the small ones.
fn is_large_read(stall: &Stall) -> bool {
    let waited =
        |watch: &Watch| stall.of(&[watch]).map_or(Duration::ZERO, |run| run.total_duration);
    let working = stall.runs.iter().any(|run| run.is(&IN_ETCD) && run.subject == waits::WORKING)
        || stall.of(&[&IN_ETCD]).is_none();
    let known_big = stall.of(&[&BIG_READ]).is_some_and(|big| {
        working
            && (big.longest() * 3 >= stall.in_etcd().map_or(Duration::ZERO, |run| run.longest()))
    });
    let lists = stall.of(&[&LARGE_LIST]);
    // The same client's other lists of that resource are part of it, however their time was divided.
    let others_fast = lists.as_ref().is_some_and(|lists| {
        let same = |run: Run| {
            run.resources.0.keys().all(|name| lists.resources.0.contains_key(name))
                && run.clients.0.keys().all(|name| lists.clients.0.contains_key(name))
        };
        waited(&LARGE_LIST) >= waited(&ON_ETCD) || stall.of(&[&ON_ETCD]).is_some_and(same)
    });
    known_big || others_fast
}
