//! A stall in plain words.

use super::cause::{Cause, end_of_etcd_log};
use super::{LEADER_GONE, SLOW_SYNC, Stall};
use crate::engine::analysis::findings::Case;
use crate::engine::analysis::signals::Run;
use crate::engine::analysis::signals::waits::{BIG_READ, LARGE_LIST, SLOW};
use crate::engine::base::units::{format_bytes, plural};

fn waited(run: &Run, noun: &str) -> String {
    format!(
        "{} waited {}{}",
        plural(run.count, noun),
        if run.count > 1 { "up to " } else { "" },
        run.longest()
    )
}

fn listed(names: &[&str], otherwise: &str) -> String {
    if names.is_empty() { otherwise.to_owned() } else { names[..names.len().min(2)].join(" and ") }
}

/// The title, the explanation and the advice.
pub(super) fn of(
    case: &Case,
    stall: &Stall,
    cause: Cause,
    support: &[&Run],
    timeouts: u64,
) -> (String, String, String) {
    let length = stall.span.length().to_string();
    let (requests, others) = (stall.requests(), stall.of(&[&SLOW]));
    let effect = requests
        .as_ref()
        .map(|run| waited(run, "API request"))
        .or_else(|| stall.in_etcd().map(|run| waited(&run, "etcd operation")));
    let effect = effect.or_else(|| others.as_ref().map(|run| waited(run, "operation")));
    let mut facts = Vec::new();
    let (headline, explanation, advice): (String, String, &str) = match cause {
        Cause::EtcdDisk => {
            let syncs = stall.of(&[&SLOW_SYNC]);
            facts.extend(syncs.as_ref().map(|run| {
                format!(
                    "{} took about {}{}",
                    plural(run.count, "fsync"),
                    run.total_duration / run.count as i64,
                    if run.count > 1 { " each" } else { "" }
                )
            }));
            let shown = if syncs.is_some() {
                "etcd reports that syncing its log to disk was slow."
            } else {
                "etcd's writes waited to be committed, and nothing else in its log explains that. Syncs of under a second are not logged, so the disk is the likely cause, not a proven one."
            };
            let headline =
                if syncs.is_some() { "etcd's disk stalled" } else { "etcd's writes waited, probably on its disk," };
            (
                format!("{headline} for {length}"),
                format!(
                    "{shown} Every write waits for a sync, and reads wait behind the writes, so the slow reads here are victims."
                ),
                "Check the disk under etcd's data directory: its latency, other writers on it, and any IOPS limit. Look at etcd_disk_wal_fsync_duration_seconds.",
            )
        }
        Cause::EtcdUnresponsive => {
            let shown = match (support.iter().any(|run| run.is(&LEADER_GONE)), support.is_empty()) {
                (true, _) => "The other members lost sight of the leader, and no slow sync explains that.",
                (false, false) => "The leader sent no heartbeats for a while, and logged no slow sync.",
                (false, true) => {
                    "Requests of several clients waited on etcd together, while etcd's own log shows no slow work that explains it."
                }
            };
            let quiet =
                end_of_etcd_log(case, stall).map(|end| stall.span.start - end).filter(|nanos| nanos.is_positive());
            let caveat = quiet.map_or_else(String::new, |nanos| {
                format!(" That log ends {} earlier, so check that it was not cut short.", nanos)
            });
            (
                format!("etcd stopped answering for {length}"),
                format!(
                    "{shown}{caveat} The process was paused, starved of CPU or unreachable. After a pause etcd may blame its disk, which proves nothing."
                ),
                "Check the etcd host at that time for CPU throttling, memory pressure, a VM pause or migration, and the network path to it.",
            )
        }
        Cause::EtcdPeer => (
            format!("etcd's members waited on each other for {length}"),
            "The members kept running, and report trouble reaching one another. Writes and reads both need a quorum."
                .to_owned(),
            "Check latency and packet loss between the members. Look at etcd_network_peer_round_trip_time_seconds.",
        ),
        Cause::EtcdMaintenance => {
            let work = support.first().map_or("maintenance", |run| {
                if run.subject == "defragment" { "defragmentation" } else { &run.subject }
            });
            (
                format!("A {work} held etcd up for {length}"),
                format!("etcd logged a {work} that spans the wait."),
                "Defragment one member at a time, at a quiet hour and the leader last. If it was a compaction or snapshot, check the database's size and its disk.",
            )
        }
        Cause::Etcd if end_of_etcd_log(case, stall).is_some() || stall.in_etcd().is_some() => (
            format!("etcd was slow for {length}"),
            "The time went to etcd, and its log does not say why.".to_owned(),
            "Add the logs of the other etcd members, and check the CPU and disk of their hosts at that time.",
        ),
        Cause::Etcd => (
            format!("etcd was slow for {length}"),
            "The time went to etcd. These logs cannot say why: etcd's own log (etcd.log) for the same time would."
                .to_owned(),
            "Add the log of each etcd member for this time, such as the output of `kubectl -n kube-system logs etcd-NODE`.",
        ),
        Cause::LargeRead => {
            let (lists, big) = (stall.of(&[&LARGE_LIST]), stall.of(&[&BIG_READ]));
            let reads = lists.as_ref().or(big.as_ref());
            let client = listed(
                &lists.as_ref().or(requests.as_ref()).map(|run| run.clients.ranked()).unwrap_or_default()[..],
                "A client",
            );
            let resource = listed(&reads.map(|run| run.resources.ranked()).unwrap_or_default(), "objects");
            facts.extend(big.as_ref().map(|run| format!("one response was {}", format_bytes(run.size))));
            let shown = if big.is_some() {
                "etcd logged the size of the response."
            } else {
                "Lists without a limit were slow both to read and to send, while other requests stayed fast."
            };
            (
                format!("{client} read very large lists of {resource} for {length}"),
                format!("{shown} Such lists cost etcd and the API server much memory and CPU."),
                "Make the client list in pages (limit and continue), use a selector, or watch instead of listing again.",
            )
        }
        Cause::Webhook => {
            let name = listed(
                &[&*stall.runs[0].subject].into_iter().filter(|name| !name.is_empty()).collect::<Vec<_>>(),
                "with no name logged",
            );
            (
                format!("The webhook {name} was slow for {length}"),
                "The traces of these requests show their time going to this webhook, not to etcd.".to_owned(),
                "Check the webhook's pods and their logs. Narrow the rules that call it, or lower its timeoutSeconds.",
            )
        }
        Cause::SlowClient => {
            let client = listed(&requests.as_ref().map(|run| run.clients.ranked()).unwrap_or_default(), "a client");
            (
                format!("Responses to {client} were slow to send for {length}"),
                "Only writing the response was slow: the client read slowly, or the network to it did.".to_owned(),
                "Check that client's load and its network path. The control plane itself was not held up.",
            )
        }
        Cause::Unknown => {
            let example = others
                .as_ref()
                .filter(|run| !run.detail.is_empty())
                .map_or_else(String::new, |run| format!(" The slowest was: {}", run.detail));
            (
                format!("Operations in {} were slow for {length}", case.name(stall.runs[0].source)),
                format!(
                    "They took far longer than is usual, close together. The cause is unknown: the log does not say where the time went.{example}"
                ),
                "Select this time and ask \"What is different here?\". Add the logs of whatever these operations call.",
            )
        }
    };
    facts.extend(effect);
    let title = if facts.is_empty() {
        format!("{headline}.")
    } else {
        format!("{headline}: {}.", facts.join(", and "))
    };
    let timed_out = if timeouts > 0 { " Some requests timed out." } else { "" };
    (title, format!("{explanation}{timed_out}"), advice.to_owned())
}
