//! Waits that no record times or explains, as on an API server that logs no traces, and what they
//! can be taken for.

use super::{ETCD_TIMEOUT, LEASE_TIMEOUT, MARGIN, SEVERAL, TIMEOUT, cause};
use crate::engine::analysis::findings::Facts;
use crate::engine::analysis::findings::slow::GRAVE_WAIT;
use crate::engine::analysis::signals::Run;
use crate::engine::base::time::{Duration, Instant, SECOND};
use crate::engine::systems::kubernetes::waits::{
    AUDITED, AUDITED_WEBHOOK, IN_ACCESS_CHECK, IN_QUEUE, ON_WEBHOOK, UNEXPLAINED,
};
use crate::engine::systems::kubernetes::webhook_failure::{LOGGED_CLOSED, LOGGED_OPEN};

// The subjects of an `ETCD_TIMEOUT`, where it did not simply meet its deadline.
const UNREACHABLE: &str = "unreachable";
const CANCELLED: &str = "cancelled";

/// Clients give up a request now and then, and most often the same one again.
const LEAST_ABANDONED_PATHS: usize = 5;
/// A client that exits gives up all its requests within this time.
const EXITING: Duration = SECOND;
/// An etcd that wakes answers those who were waiting within this time.
const RELEASE: Duration = Duration::millis(500);
/// The requests that a paused API server was in the middle of began closer together than this.
const LEAST_STAGGER: Duration = Duration::millis(100);

/// The calls to etcd that were given up because etcd did not answer.
pub fn etcd_timeouts<'f>(facts: &'f Facts) -> Vec<&'f Run> {
    let shows_trouble = |calls: &&Run| {
        let around = calls.span.widened(MARGIN);
        let of_caller = facts.runs_in(&TIMEOUT, calls.source);
        let mut timeouts = of_caller.filter(|timeouts| timeouts.span.touches(around));
        match calls.subject.as_str() {
            // A probe logs the same all through a planned restart of one member.
            UNREACHABLE => timeouts.next().is_some(),
            // Any client that leaves cancels its call.
            CANCELLED => calls.count >= SEVERAL && timeouts.any(are_widespread),
            _ => true,
        }
    };
    facts.runs(&ETCD_TIMEOUT).iter().filter(shows_trouble).collect()
}

pub fn could_not_connect(run: &Run) -> bool {
    run.is(&ETCD_TIMEOUT) && run.is_about(UNREACHABLE)
}

/// The requests that were given up in such numbers that the fault was not their clients'.
pub fn widespread_timeouts<'f>(facts: &'f Facts) -> Vec<&'f Run> {
    facts.runs(&TIMEOUT).iter().filter(|timeouts| are_widespread(timeouts)).collect()
}

fn are_widespread(timeouts: &Run) -> bool {
    timeouts.keys.len() >= LEAST_ABANDONED_PATHS && timeouts.span.length() > EXITING
}

/// The renewals of leases that timed out, and that the API server was still working on when they
/// did. The fault was then not in the client, nor in the network.
pub fn unanswered_renewals<'f>(facts: &'f Facts) -> Vec<&'f Run> {
    let reached_server = |renewals: &Run| {
        let around = renewals.span.widened(MARGIN);
        let mut on_server = facts.runs_near(&TIMEOUT, renewals.source, around);
        on_server.retain(|timeouts| renewals.keys.shares_a_name_with(&timeouts.keys));
        let confirmed: u64 = on_server.iter().map(|timeouts| timeouts.count).sum();
        // One timeout on the server does not speak for an hour of them in a client.
        confirmed * 2 >= renewals.count
    };
    facts.runs(&LEASE_TIMEOUT).iter().filter(|renewals| reached_server(renewals)).collect()
}

/// The waits that were probably for etcd. Without etcd's log to hold them against, none is.
pub fn probably_on_etcd<'f>(facts: &'f Facts) -> Vec<&'f Run> {
    // A lease is one small object, so little but storage can hold up its renewal.
    let mut runs = unanswered_renewals(facts);
    let audited = facts.runs(&UNEXPLAINED).iter().filter(|run| run.is_about(AUDITED));
    runs.extend(audited.filter(|run| were_held_and_released(run)));

    runs.retain(|run| !has_other_explanation(facts, run));
    runs.retain(|run| cause::end_of_etcd_log(facts, run.source, run.span).is_some());
    runs
}

/// Whether requests were held up before they reached storage, at the time of `waits`.
fn has_other_explanation(facts: &Facts, waits: &Run) -> bool {
    let signals =
        [&ON_WEBHOOK, &AUDITED_WEBHOOK, &LOGGED_OPEN, &LOGGED_CLOSED, &IN_QUEUE, &IN_ACCESS_CHECK];
    let around = waits.span.widened(MARGIN);
    signals.iter().any(|signal| !facts.runs_near(signal, waits.source, around).is_empty())
}

/// Whether unrelated requests came in one after another, and were all answered at one moment. The
/// API server was then running, and waiting for the one thing that they all need.
fn were_held_and_released(requests: &Run) -> bool {
    let are_unrelated = requests.clients.len() > 1 && requests.resources.len() > 1;
    if !are_unrelated || requests.longest() < GRAVE_WAIT {
        return false;
    }
    let release = requests.citations[0].pointer.id.time;
    let mut arrivals: Vec<Instant> = Vec::new();
    for request in &requests.citations {
        let end = request.pointer.id.time;
        if end.distance(release) <= RELEASE && request.duration > RELEASE {
            arrivals.push(end - request.duration);
        }
    }
    arrivals.sort_unstable();
    let [first, .., last] = arrivals[..] else { return false };
    arrivals.len() as u64 >= SEVERAL && last - first >= LEAST_STAGGER
}
