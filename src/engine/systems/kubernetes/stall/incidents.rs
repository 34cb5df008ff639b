//! Which waits belong to one stall.

use super::{ETCD_ERROR, SLOW_SYNC, Stall, cause};
use crate::engine::analysis::findings::{Facts, episodes};
use crate::engine::analysis::signals::{Run, SignalName, Subject};
use crate::engine::base::time::Duration;
use crate::engine::systems::kubernetes::waits::{
    BIG_READ, ETCD_WARNING, IN_ETCD, LARGE_LIST, ON_CLIENT, ON_ETCD, ON_WEBHOOK, UNEXPLAINED,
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

pub fn all<'f>(facts: &'f Facts) -> Vec<Stall<'f>> {
    let are_related = |a: &Run, b: &Run| facts.are_related(a.source, b.source);
    let in_storage = episodes(facts.runs_of_any(&IN_STORAGE), STORAGE_GAP, are_related);
    let on_webhooks = episodes(facts.runs(&ON_WEBHOOK), WEBHOOK_GAP, |a, b| facts.are_alike(a, b));
    let explained = in_storage.into_iter().chain(on_webhooks).map(Stall::new);
    let mut stalls = join_relapses(facts, explained);

    // A request that does not say what it waited for is taken to have waited with those around it.
    for signal in [&UNEXPLAINED, &ON_CLIENT] {
        for runs in episodes(facts.runs(signal), Duration::ZERO, are_related) {
            let loose = Stall::new(runs);
            match most_overlapping(facts, &mut stalls, &loose) {
                Some(stall) => stall.merge(loose),
                None => stalls.push(loose),
            }
        }
    }
    stalls
}

fn most_overlapping<'s, 'f>(
    facts: &Facts,
    stalls: &'s mut [Stall<'f>],
    loose: &Stall,
) -> Option<&'s mut Stall<'f>> {
    let candidates = stalls.iter_mut().filter(|stall| {
        stall.span.touches(loose.span)
            && facts.are_related(stall.source(), loose.source())
            && stall.span.length() >= loose.span.length() / MOST_TIMES_AS_LONG
    });
    candidates.max_by_key(|stall| stall.span.intersection(loose.span).length())
}

fn join_relapses<'f>(facts: &Facts, stalls: impl Iterator<Item = Stall<'f>>) -> Vec<Stall<'f>> {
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
