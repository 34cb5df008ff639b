//! Which waits belong to one stall.

use super::{ETCD_ERROR, SLOW_SYNC, Stall, WaitedFor, cause, inferred};
use crate::engine::analysis::findings::{Facts, episodes};
use crate::engine::analysis::signals::{Run, SignalName, Subject};
use crate::engine::base::time::Duration;
use crate::engine::systems::kubernetes::waits::{
    AUDITED_WEBHOOK, BEHIND_WEBHOOK, BIG_READ, ETCD_WARNING, IN_ACCESS_CHECK, IN_ETCD, IN_QUEUE,
    LARGE_LIST, ON_CLIENT, ON_ETCD, ON_WEBHOOK, UNEXPLAINED, webhooks_of,
};

static IN_STORAGE: [&SignalName; 7] =
    [&ON_ETCD, &LARGE_LIST, &IN_ETCD, &ETCD_WARNING, &BIG_READ, &SLOW_SYNC, &ETCD_ERROR];

/// Leases are renewed every two seconds, so a stalled etcd keeps someone waiting at least this
/// often.
const STORAGE_GAP: Duration = Duration::seconds(3);
/// Fewer requests call a webhook.
const WEBHOOK_GAP: Duration = Duration::seconds(5);
/// A stall that returns within this time, for the same cause, is the same incident.
const RELAPSE: Duration = Duration::seconds(8);
/// A stall cannot account for waits that last more than this many times as long.
const MOST_TIMES_AS_LONG: i64 = 10;
/// The same for waits that have a likely cause of their own.
const MOST_TIMES_AS_LONG_IF_EXPLAINED: i64 = 2;

pub fn all<'f>(facts: &'f Facts) -> Vec<Stall<'f>> {
    let probably_on_etcd = inferred::probably_on_etcd(facts);
    let mut explained = in_storage(facts, &probably_on_etcd);
    explained.extend(on_webhooks(facts, facts.runs_of_any(&[&ON_WEBHOOK, &AUDITED_WEBHOOK])));
    let mut stalls = join_relapses(facts, explained);

    // Any stall fills the queues, and holds up the checks that read from storage.
    let at_entry = [(&IN_QUEUE, WaitedFor::Queue), (&IN_ACCESS_CHECK, WaitedFor::AccessCheck)];
    for (signal, waited_for) in at_entry {
        for loose in overlapping(facts, facts.runs_of_any(&[signal]), waited_for) {
            fold_in(facts, &mut stalls, loose, MOST_TIMES_AS_LONG_IF_EXPLAINED);
        }
    }

    // A request that does not say what it waited for is taken to have waited with those around it.
    let mut unexplained = facts.runs_of_any(&[&UNEXPLAINED]);
    unexplained.extend(inferred::unanswered_renewals(facts));
    unexplained.extend(inferred::widespread_timeouts(facts));
    unexplained.retain(|run| !probably_on_etcd.iter().any(|taken| std::ptr::eq(*taken, *run)));
    for loose in overlapping(facts, unexplained, WaitedFor::Unknown) {
        fold_in(facts, &mut stalls, loose, MOST_TIMES_AS_LONG);
    }
    for loose in overlapping(facts, facts.runs_of_any(&[&ON_CLIENT]), WaitedFor::Client) {
        fold_in(facts, &mut stalls, loose, MOST_TIMES_AS_LONG);
    }

    // A webhook that was not timed is blamed only if other requests were not slow too.
    for loose in on_webhooks(facts, facts.runs_of_any(&[&BEHIND_WEBHOOK])) {
        fold_in(facts, &mut stalls, loose, MOST_TIMES_AS_LONG_IF_EXPLAINED);
    }
    stalls
}

fn in_storage<'f>(facts: &'f Facts, probably_on_etcd: &[&'f Run]) -> Vec<Stall<'f>> {
    let mut runs = facts.runs_of_any(&IN_STORAGE);
    runs.extend(inferred::etcd_timeouts(facts));
    runs.extend(probably_on_etcd);
    let episodes = episodes(runs, STORAGE_GAP, |a, b| facts.are_related(a.source, b.source));
    episodes.into_iter().map(|runs| Stall::new(runs, WaitedFor::Storage)).collect()
}

fn on_webhooks<'f>(facts: &Facts, runs: Vec<&'f Run>) -> Vec<Stall<'f>> {
    let joins = |a: &Run, b: &Run| facts.are_related(a.source, b.source) && may_share_webhook(a, b);
    let episodes = episodes(runs, WEBHOOK_GAP, joins);
    episodes.into_iter().map(|runs| Stall::new(runs, WaitedFor::Webhook)).collect()
}

/// A run that names no webhook may be about any.
fn may_share_webhook(a: &Run, b: &Run) -> bool {
    let [of_a, of_b] = [a, b].map(webhooks_of);
    of_a.is_empty() || of_b.is_empty() || of_a.iter().any(|name| of_b.contains(name))
}

/// One stall for each set of `runs` that overlap.
fn overlapping<'f>(facts: &Facts, runs: Vec<&'f Run>, waited_for: WaitedFor) -> Vec<Stall<'f>> {
    let episodes = episodes(runs, Duration::ZERO, |a, b| facts.are_related(a.source, b.source));
    episodes.into_iter().map(|runs| Stall::new(runs, waited_for)).collect()
}

/// Adds `loose` to the stall that overlaps it most or, if none can account for it, to the list.
fn fold_in<'f>(
    facts: &Facts,
    stalls: &mut Vec<Stall<'f>>,
    loose: Stall<'f>,
    most_times_as_long: i64,
) {
    let candidates = stalls.iter_mut().filter(|stall| {
        stall.span.touches(loose.span)
            && facts.are_related(stall.source(), loose.source())
            && stall.span.length() >= loose.span.length() / most_times_as_long
    });
    match candidates.max_by_key(|stall| stall.span.intersection(loose.span).length()) {
        Some(stall) => stall.merge(loose),
        None => stalls.push(loose),
    }
}

fn join_relapses<'f>(facts: &Facts, stalls: Vec<Stall<'f>>) -> Vec<Stall<'f>> {
    let mut judged: Vec<(Subject, Stall)> = Vec::new();
    for stall in stalls {
        let cause = cause::judge(facts, &stall).cause;
        judged.push((stall.subject(facts, cause), stall));
    }
    judged.sort_by_cached_key(|(subject, stall)| (subject.clone(), stall.span.start));

    let mut joined: Vec<(Subject, Stall)> = Vec::new();
    for (subject, stall) in judged {
        match joined.last_mut() {
            Some((last_subject, last))
                if *last_subject == subject
                    && last.span.widened(RELAPSE).touches(stall.span)
                    && facts.are_related(last.source(), stall.source()) =>
            {
                last.merge(stall);
            }
            _ => joined.push((subject, stall)),
        }
    }
    joined.into_iter().map(|(_, stall)| stall).collect()
}
