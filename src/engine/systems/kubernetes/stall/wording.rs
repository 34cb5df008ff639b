//! A stall in plain words.

use super::cause::{Cause, Verdict, end_of_etcd_log};
use super::{LEADER_GONE, SLOW_SYNC, Stall};
use crate::engine::analysis::findings::slow::{unknown_cause_wording, waited};
use crate::engine::analysis::findings::{Facts, Wording};
use crate::engine::analysis::signals::{NameCounts, Run};
use crate::engine::base::units::{format_bytes, plural};
use crate::engine::systems::kubernetes::waits::{BIG_READ, LARGE_LIST};

pub fn of(facts: &Facts, stall: &Stall, verdict: &Verdict, timed_out: bool) -> Wording {
    // Each of these leaves its title to be ended below.
    let mut wording = match verdict.cause {
        Cause::EtcdDisk => disk(stall),
        Cause::EtcdUnresponsive => unresponsive(facts, stall, &verdict.support),
        Cause::EtcdPeer => peer(stall),
        Cause::EtcdMaintenance => maintenance(stall, &verdict.support),
        Cause::Etcd => etcd(facts, stall),
        Cause::LargeRead => large_read(stall),
        Cause::Webhook => webhook(stall),
        Cause::SlowClient => slow_client(stall),
        Cause::Unknown => unknown_cause_wording(facts, stall.source(), stall.span),
    };
    let figures: Vec<String> =
        figure_of_cause(stall, verdict.cause).into_iter().chain(effect(stall)).collect();
    if !figures.is_empty() {
        wording.title += &format!(": {}", figures.join(", and "));
    }
    wording.title.push('.');
    if timed_out {
        wording.explanation += " Some requests timed out.";
    }
    wording
}

fn figure_of_cause(stall: &Stall, cause: Cause) -> Option<String> {
    match cause {
        Cause::EtcdDisk => {
            let syncs = stall.sum(&[&SLOW_SYNC])?;
            let each = if syncs.count > 1 { " each" } else { "" };
            let count = plural(syncs.count, "fsync");
            Some(format!("{count} took about {}{each}", syncs.mean_duration()))
        }
        Cause::LargeRead => {
            let size = stall.sum(&[&BIG_READ])?.greatest_size;
            Some(format!("one response was {}", format_bytes(size)))
        }
        _ => None,
    }
}

fn effect(stall: &Stall) -> Option<String> {
    match stall.requests() {
        Some(requests) => Some(waited(&requests, "API request")),
        None => Some(waited(&stall.in_etcd()?, "etcd operation")),
    }
}

/// The commonest two of `names`, if there are any.
fn commonest(names: Option<&NameCounts>, otherwise: &str) -> String {
    match names.map(NameCounts::ranked).as_deref() {
        None | Some([]) => otherwise.to_owned(),
        Some([only]) => (*only).to_owned(),
        Some([first, second, ..]) => format!("{first} and {second}"),
    }
}

fn disk(stall: &Stall) -> Wording {
    let (headline, evidence) = if stall.sum(&[&SLOW_SYNC]).is_some() {
        ("etcd's disk stalled", "etcd reports that syncing its log to disk was slow.")
    } else {
        (
            "etcd's writes waited, probably on its disk,",
            "etcd's writes waited to be committed, and nothing else in its log explains that. Syncs \
             of under a second are not logged, so the disk is the likely cause, not a proven one.",
        )
    };
    Wording::new(
        format!("{headline} for {}", stall.span.length()),
        format!(
            "{evidence} Every write waits for a sync, and reads wait behind the writes, so the slow \
             reads here are victims."
        ),
        "Check the disk under etcd's data directory: its latency, other writers on it, and any IOPS \
         limit. Look at etcd_disk_wal_fsync_duration_seconds.",
    )
}

fn unresponsive(facts: &Facts, stall: &Stall, support: &[&Run]) -> Wording {
    let evidence = if support.iter().any(|run| run.is(&LEADER_GONE)) {
        "The other members lost sight of the leader, and no slow sync explains that."
    } else if !support.is_empty() {
        "The leader sent no heartbeats for a while, and logged no slow sync."
    } else {
        "Requests of several clients waited on etcd together, while etcd's own log shows no slow \
         work that explains it."
    };
    let caveat = match end_of_etcd_log(facts, stall) {
        Some(end) if end < stall.span.start => {
            let earlier = stall.span.start - end;
            format!(" That log ends {earlier} earlier, so check that it was not cut short.")
        }
        _ => String::new(),
    };
    Wording::new(
        format!("etcd stopped answering for {}", stall.span.length()),
        format!(
            "{evidence}{caveat} The process was paused, starved of CPU or unreachable. After a \
             pause etcd may blame its disk, which proves nothing."
        ),
        "Check the etcd host at that time for CPU throttling, memory pressure, a VM pause or \
         migration, and the network path to it.",
    )
}

fn peer(stall: &Stall) -> Wording {
    Wording::new(
        format!("etcd's members waited on each other for {}", stall.span.length()),
        "The members kept running, and report trouble reaching one another. Writes and reads both \
         need a quorum.",
        "Check latency and packet loss between the members. Look at \
         etcd_network_peer_round_trip_time_seconds.",
    )
}

fn maintenance(stall: &Stall, support: &[&Run]) -> Wording {
    let work = match support.first().map(|run| run.subject.as_str()) {
        Some("defragment") => "defragmentation",
        Some(work) => work,
        None => "maintenance",
    };
    Wording::new(
        format!("A {work} held etcd up for {}", stall.span.length()),
        format!("etcd logged a {work} that spans the wait."),
        "Defragment one member at a time, at a quiet hour and the leader last. If it was a \
         compaction or snapshot, check the database's size and its disk.",
    )
}

fn etcd(facts: &Facts, stall: &Stall) -> Wording {
    let title = format!("etcd was slow for {}", stall.span.length());
    let has_etcd_log = end_of_etcd_log(facts, stall).is_some() || stall.in_etcd().is_some();
    if has_etcd_log {
        Wording::new(
            title,
            "The time went to etcd, and its log does not say why.",
            "Add the logs of the other etcd members, and check the CPU and disk of their hosts at \
             that time.",
        )
    } else {
        Wording::new(
            title,
            "The time went to etcd. These logs cannot say why: etcd's own log (etcd.log) for the \
             same time would.",
            "Add the log of each etcd member for this time, such as the output of `kubectl -n \
             kube-system logs etcd-NODE`.",
        )
    }
}

fn large_read(stall: &Stall) -> Wording {
    let lists = stall.sum(&[&LARGE_LIST]);
    let big_responses = stall.sum(&[&BIG_READ]);
    let requests = stall.requests();
    let askers = lists.as_ref().or(requests.as_ref());
    let reads = lists.as_ref().or(big_responses.as_ref());
    let client = commonest(askers.map(|run| &run.clients), "A client");
    let resource = commonest(reads.map(|run| &run.resources), "objects");
    let evidence = if big_responses.is_some() {
        "etcd logged the size of the response."
    } else {
        "Lists without a limit were slow both to read and to send, while other requests stayed fast."
    };
    Wording::new(
        format!("{client} read very large lists of {resource} for {}", stall.span.length()),
        format!("{evidence} Such lists cost etcd and the API server much memory and CPU."),
        "Make the client list in pages (limit and continue), use a selector, or watch instead of \
         listing again.",
    )
}

fn webhook(stall: &Stall) -> Wording {
    let name = match stall.runs[0].subject.as_str() {
        "" => "with no name logged",
        name => name,
    };
    Wording::new(
        format!("The webhook {name} was slow for {}", stall.span.length()),
        "The traces of these requests show their time going to this webhook, not to etcd.",
        "Check the webhook's pods and their logs. Narrow the rules that call it, or lower its \
         timeoutSeconds.",
    )
}

fn slow_client(stall: &Stall) -> Wording {
    let requests = stall.requests();
    let client = commonest(requests.as_ref().map(|run| &run.clients), "a client");
    Wording::new(
        format!("Responses to {client} were slow to send for {}", stall.span.length()),
        "Only writing the response was slow: the client read slowly, or the network to it did.",
        "Check that client's load and its network path. The control plane itself was not held up.",
    )
}
