//! A stall in plain words.

use super::cause::{Cause, Verdict, end_of_etcd_log};
use super::{LEADER_GONE, LEASE_TIMEOUT, SLOW_SYNC, Stall, inferred, suspects};
use crate::engine::analysis::findings::slow::{unknown_cause_wording, waited};
use crate::engine::analysis::findings::{Facts, Wording};
use crate::engine::analysis::signals::Run;
use crate::engine::base::time::Duration;
use crate::engine::base::units::{format_bytes, plural};
use crate::engine::systems::kubernetes::waits::{
    AUDITED_WEBHOOK, BIG_READ, LARGE_LIST, ON_CLIENT, ON_ETCD, ON_WEBHOOK,
};

/// No wait that is logged is shorter, so a shorter stall is made of errors alone.
const LEAST_LENGTH: Duration = Duration::millis(100);

pub fn of(facts: &Facts, stall: &Stall, verdict: &Verdict, timed_out: bool) -> Wording {
    // Each of these leaves its title to be ended below.
    let mut wording = match verdict.cause {
        Cause::EtcdDisk => disk(stall),
        Cause::EtcdUnresponsive => unresponsive(facts, stall, &verdict.support),
        Cause::EtcdPeer => peer(stall),
        Cause::EtcdMaintenance => maintenance(stall, &verdict.support),
        Cause::Etcd => etcd(facts, stall),
        Cause::LargeRead => large_read(facts, stall),
        Cause::Webhook => webhook(stall),
        Cause::Queue => queue(stall),
        Cause::AccessCheck => access_check(stall),
        Cause::SlowClient => slow_client(stall),
        Cause::Unknown => unknown(facts, stall),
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
    if let Some(requests) = stall.requests() {
        return Some(waited(&requests, "API request"));
    }
    if let Some(operations) = stall.in_etcd() {
        return Some(waited(&operations, "etcd operation"));
    }
    match (stall.failed_etcd_calls(), stall.count(&LEASE_TIMEOUT), stall.abandoned_paths()) {
        (0, 0, 0) => None,
        (0, 0, paths) => Some(format!("at least {} timed out", plural(paths, "request"))),
        (0, renewals, _) => Some(format!("{} timed out", plural(renewals, "lease renewal"))),
        (calls, ..) => Some(format!("{} to it failed", plural(calls, "call"))),
    }
}

/// " for 3 s", or nothing if its records tell only of one moment.
fn lasting(stall: &Stall) -> String {
    let length = stall.span.length();
    if length >= LEAST_LENGTH { format!(" for {length}") } else { String::new() }
}

/// The first two of `ranked`, if there are any.
fn commonest(ranked: Option<Vec<&str>>, otherwise: &str) -> String {
    match ranked.as_deref() {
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
    let is_presumed =
        support.is_empty() && !stall.presumed_on_etcd.is_empty() && !stall.has(&ON_ETCD);
    let evidence = if is_presumed {
        "The API server kept running, and held requests that have only etcd in common. etcd's own \
         log shows no slow work. No record says where the time went, so etcd is the likely cause, \
         not a proven one."
    } else if support.iter().any(|run| inferred::could_not_connect(run)) {
        "Its clients could not connect to it."
    } else if support.iter().any(|run| run.is(&LEADER_GONE)) {
        "The other members lost sight of the leader, and no slow sync explains that."
    } else if !support.is_empty() {
        "The leader sent no heartbeats for a while, and logged no slow sync."
    } else {
        "Several requests waited on etcd together, while etcd's own log shows no slow \
         work that explains it."
    };
    let caveat = match end_of_etcd_log(facts, stall.source(), stall.span) {
        Some(end) if end < stall.span.start => {
            let earlier = stall.span.start - end;
            format!(" That log ends {earlier} earlier, so check that it was not cut short.")
        }
        _ => String::new(),
    };
    let probably = if is_presumed { " probably" } else { "" };
    Wording::new(
        format!("etcd{probably} stopped answering{}", lasting(stall)),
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
        format!("etcd's members waited on each other{}", lasting(stall)),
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
    let title = format!("etcd was slow{}", lasting(stall));
    let end_of_log = end_of_etcd_log(facts, stall.source(), stall.span);
    let has_etcd_log = end_of_log.is_some() || stall.in_etcd().is_some();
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

fn large_read(facts: &Facts, stall: &Stall) -> Wording {
    let big_responses = stall.sum(&[&BIG_READ]);
    let askers = suspects::large_lists(facts, stall);
    let reads = stall.sum(&[&LARGE_LIST]).or(big_responses.clone());
    let client = commonest(askers.as_ref().map(|run| run.clients.ranked()), "A client");
    let resource = commonest(reads.as_ref().map(|run| run.resources.ranked()), "objects");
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
    let names = suspects::webhooks(stall);
    let (subject, callee) = match names[..] {
        [] => ("A webhook".to_owned(), "a webhook whose name is not logged".to_owned()),
        [only] => (format!("The webhook {only}"), "this webhook".to_owned()),
        _ => (format!("One of {} webhooks", names.len()), format!("one of {}", names.join(", "))),
    };
    let (verb, explanation) = if stall.has(&ON_WEBHOOK) || stall.has(&AUDITED_WEBHOOK) {
        let explanation =
            format!("The traces of these requests show their time going to {callee}, not to etcd.");
        ("was slow", explanation)
    } else {
        let explanation = format!(
            "These requests called {callee}, and other requests were not slow with them. The audit \
             log does not say where their time went, so that is the likely cause, not a proven one."
        );
        ("was probably slow", explanation)
    };
    Wording::new(
        format!("{subject} {verb}{}", lasting(stall)),
        explanation,
        "Check the webhook's pods and their logs. Narrow the rules that call it, or lower its \
         timeoutSeconds.",
    )
}

fn queue(stall: &Stall) -> Wording {
    Wording::new(
        format!("The API server's queues were full{}", lasting(stall)),
        "The time went to waiting for a seat in API Priority and Fairness, and nothing else was \
         slow enough to explain that.",
        "Find the priority level that was full, and the client that filled it. Look at \
         apiserver_flowcontrol_current_inqueue_requests.",
    )
}

fn access_check(stall: &Stall) -> Wording {
    Wording::new(
        format!("Authentication or authorization was slow{}", lasting(stall)),
        "The time went to finding out who the clients are and what they may do.",
        "Check the identity provider, and any webhook that the API server asks about tokens or \
         permissions.",
    )
}

fn unknown(facts: &Facts, stall: &Stall) -> Wording {
    if let Some(requests) = stall.requests() {
        let slowest = requests.citations[0].pointer;
        return unknown_cause_wording(facts, slowest.id.source, stall.span);
    }
    Wording::new(
        format!("The API server did not answer in time{}", lasting(stall)),
        "Requests reached it, and were given up while it worked on them. The cause is unknown: \
         from 1.31 it logs where the time went only with -v=2, or in its audit log.",
        "Add the API server's audit log, and the log of each etcd member, for this time.",
    )
}

fn slow_client(stall: &Stall) -> Wording {
    let requests = stall.sum(&[&ON_CLIENT]);
    let client = commonest(requests.as_ref().map(|run| run.clients.ranked()), "a client");
    Wording::new(
        format!("Responses to {client} were slow to send for {}", stall.span.length()),
        "Only writing the response was slow: the client read slowly, or the network to it did.",
        "Check that client's load and its network path. The control plane itself was not held up.",
    )
}
