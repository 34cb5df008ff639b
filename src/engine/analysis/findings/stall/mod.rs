//! `stall`: operations were slow together, or one after another for the same reason.

mod cause;
#[cfg(test)]
mod tests;
mod words;

use self::cause::Cause;
use super::{Case, Finding, Kind, Severity};
use crate::engine::analysis::signals::waits::{
    BIG_READ, ETCD_WARNING, IN_ETCD, LARGE_LIST, ON_CLIENT, ON_ETCD, ON_WEBHOOK, SLOW, UNEXPLAINED,
};
use crate::engine::analysis::signals::{Run, Signal, Watch, any, word};
use crate::engine::base::time::{Duration, MILLISECOND, SECOND, Span};
use crate::engine::base::units::parse_elapsed;
use crate::engine::systems::kubernetes::operation::Layer;

const RELAPSE: Duration = Duration::seconds(8);

static SLOW_SYNC: Watch = Watch {
    name: "slow-sync",
    phrases: &["slow fdatasync", "sync duration of "],
    gap: Duration::seconds(2),
    read: any,
};
/// What the API server logs about etcd when it logs no traces.
static ETCD_ERROR: Watch = Watch {
    name: "etcd-error",
    phrases: &[
        "etcdserver: request timed out",
        "etcdserver: no leader",
        "etcdserver: too many requests",
    ],
    gap: Duration::seconds(5),
    read: any,
};
static TIMEOUT: Watch = Watch {
    name: "timeout",
    phrases: &["post-timeout activity", "timeout or abort while handling"],
    gap: Duration::seconds(2),
    read: any,
};
static LATE_HEARTBEAT: Watch = Watch {
    name: "late-heartbeat",
    phrases: &["failed to send out heartbeat on time"],
    gap: SECOND,
    read: |_, rest| {
        let late = rest.split_once("exceeded-duration").or_else(|| rest.split_once("timeout for "));
        Some(Signal {
            duration: late.and_then(|(_, rest)| parse_elapsed(word(rest).trim_end_matches(')'))),
            ..Signal::default()
        })
    },
};
static LEADER_GONE: Watch =
    Watch { name: "leader-gone", phrases: &[" lost leader "], gap: SECOND, read: any };
static CUT_OFF: Watch =
    Watch { name: "cut-off", phrases: &["since quorum is not active"], gap: SECOND, read: any };
static PEER_TROUBLE: Watch = Watch {
    name: "peer-trouble",
    phrases: &[
        "prober detected unhealthy",
        "lost TCP streaming connection",
        "lost the TCP streaming connection",
        "dropped internal Raft message",
        "peer became inactive",
    ],
    gap: Duration::seconds(2),
    read: any,
};
static MAINTENANCE: Watch = Watch {
    name: "maintenance",
    phrases: &[
        "defragmenting",
        "finished scheduled compaction",
        "applying snapshot",
        "applied snapshot",
        "sending database snapshot",
        "successfully sent database snapshot",
    ],
    gap: Duration::ZERO,
    read: |record, _| {
        ["defragment", "compaction", "snapshot"]
            .into_iter()
            .find(|kind| record.text.contains(kind))
            .map(Signal::about)
    },
};

pub static KIND: Kind = Kind {
    watches: &[
        &SLOW_SYNC,
        &ETCD_ERROR,
        &TIMEOUT,
        &LATE_HEARTBEAT,
        &LEADER_GONE,
        &CUT_OFF,
        &PEER_TROUBLE,
        &MAINTENANCE,
    ],
    find,
};

/// The runs of one incident.
struct Stall<'c> {
    runs: Vec<&'c Run>,
    span: Span,
}

impl<'c> Stall<'c> {
    fn new(runs: Vec<&'c Run>) -> Self {
        Self { span: runs.iter().fold(runs[0].span, |span, run| span.union(run.span)), runs }
    }

    fn of(&self, watches: &[&Watch]) -> Option<Run> {
        Run::sum(self.runs.iter().copied().filter(|run| watches.iter().any(|watch| run.is(watch))))
    }

    /// The API requests that waited. A request and the parts of it that were logged separately count once.
    fn requests(&self) -> Option<Run> {
        let in_layer = |layer: &str| {
            Run::sum(self.runs.iter().copied().filter(|run| {
                run.subject == layer
                    || (run.is(&ON_WEBHOOK)
                        && !run.clients.0.is_empty()
                        && layer == Layer::Request.name())
            }))
        };
        in_layer(Layer::Request.name())
            .or_else(|| in_layer("logged"))
            .or_else(|| self.of(&[&ON_ETCD, &ON_WEBHOOK, &ON_CLIENT, &UNEXPLAINED]))
    }

    /// etcd's slow operations. Its warnings repeat its traces, so whichever are more are counted.
    fn in_etcd(&self) -> Option<Run> {
        [self.of(&[&ETCD_WARNING, &BIG_READ]), self.of(&[&IN_ETCD])]
            .into_iter()
            .flatten()
            .max_by_key(|run| run.count)
    }
}

fn find(case: &Case, _: &[Finding]) -> Vec<Finding> {
    let episodes = |watches: &[&Watch], seconds: i64, joins: &dyn Fn(&Run, &Run) -> bool| {
        case.episodes(watches.iter().flat_map(|watch| case.runs(watch)), seconds * SECOND, joins)
            .map(Stall::new)
    };
    let related = |a: &Run, b: &Run| case.related(a.source, b.source);
    let storage =
        [&ON_ETCD, &LARGE_LIST, &IN_ETCD, &ETCD_WARNING, &BIG_READ, &SLOW_SYNC, &ETCD_ERROR];
    let mut stalls: Vec<Stall> = episodes(&storage, 3, &related)
        .chain(episodes(&[&ON_WEBHOOK], 5, &|a, b| a.subject == b.subject && related(a, b)))
        .collect();
    stalls = join_relapses(case, stalls);
    // A request that does not say what it waited for is taken to have waited with those around it.
    for loose in episodes(&[&UNEXPLAINED], 0, &related).chain(episodes(&[&ON_CLIENT], 0, &related))
    {
        let joins = |stall: &&mut Stall| {
            stall.span.touches(loose.span)
                && related(stall.runs[0], loose.runs[0])
                && stall.span.length() >= loose.span.length() / 10
        };
        match stalls.iter_mut().filter(joins).max_by_key(|stall| {
            stall.span.end.min(loose.span.end) - stall.span.start.max(loose.span.start)
        }) {
            Some(stall) => *stall = Stall::new([&stall.runs[..], &loose.runs].concat()),
            None => stalls.push(loose),
        }
    }
    stalls.extend(case.runs(&SLOW).filter(|run| run.count >= 3).map(|run| Stall::new(vec![run])));
    stalls.iter().filter_map(|stall| describe(case, stall)).collect()
}

/// A stall that returns within seconds, for the same cause, is the same incident.
fn join_relapses<'c>(case: &'c Case, stalls: Vec<Stall<'c>>) -> Vec<Stall<'c>> {
    let mut judged: Vec<(String, Stall)> = stalls
        .into_iter()
        .map(|stall| (group_subject(cause::of(case, &stall).0, &stall, case), stall))
        .collect();
    judged.sort_by(|a, b| (&a.0, a.1.span.start).cmp(&(&b.0, b.1.span.start)));
    judged.dedup_by(|(subject, later), (earlier_subject, earlier)| {
        let joins = subject == earlier_subject
            && earlier.span.widened(RELAPSE).touches(later.span)
            && case.related(earlier.runs[0].source, later.runs[0].source);
        if joins {
            earlier.span = earlier.span.union(later.span);
            earlier.runs.append(&mut later.runs);
        }
        joins
    });
    judged.into_iter().map(|(_, stall)| stall).collect()
}

fn describe(case: &Case, stall: &Stall) -> Option<Finding> {
    let (requests, in_etcd) = (stall.requests().or_else(|| stall.of(&[&SLOW])), stall.in_etcd());
    let count = |run: &Option<Run>| run.as_ref().map_or(0, |run| run.count);
    let longest = stall.runs.iter().map(|run| run.longest()).max()?;
    let (errors, syncs) = (count(&stall.of(&[&ETCD_ERROR])), count(&stall.of(&[&SLOW_SYNC])));
    let least = if longest < 250 * MILLISECOND && errors == 0 { 5 } else { 2 };
    (count(&requests).max(count(&in_etcd)).max(errors) >= least
        || syncs > 0
        || longest >= 2 * SECOND)
        .then_some(())?;

    let source = stall.runs[0].source;
    let (cause, support) = cause::of(case, stall);
    let timeouts: Vec<&Run> = case.near(&TIMEOUT, source, stall.span.widened(SECOND)).collect();
    let starting = stall.runs.iter().any(|run| case.at_start_up(run.source, stall.span, 10));
    let severity = match longest {
        _ if starting && longest < 2 * SECOND => Severity::Info,
        _ if errors > 0
            || (!timeouts.is_empty() && longest >= SECOND)
            || (longest >= 2 * SECOND && count(&requests) >= 3 && cause != Cause::SlowClient) =>
        {
            Severity::Error
        }
        _ if longest >= SECOND
            || count(&requests) >= 2
            || (longest >= 500 * MILLISECOND && count(&in_etcd) >= 3) =>
        {
            Severity::Warn
        }
        _ => Severity::Info,
    };
    let mut evidence = [&stall.runs[..], &support, &timeouts].concat();
    evidence.sort_by_key(|run| {
        (
            !run.is(&SLOW_SYNC) && !support.iter().any(|other| std::ptr::eq(*other, *run)),
            std::cmp::Reverse(run.longest()),
        )
    });
    let subject = group_subject(cause, stall, case);
    let finding = case.finding_or(
        "stall",
        &subject,
        &evidence,
        Some(format!("duration>={}ms", least_millis(stall))),
    );
    let (title, explanation, advice) =
        words::of(case, stall, cause, &support, timeouts.iter().map(|run| run.count).sum());
    let weight =
        requests.iter().chain(&in_etcd).map(|run| run.total_duration).max().unwrap_or(longest);
    Some(
        Finding {
            cause: Some(cause.name().to_owned()),
            span: stall.span,
            weight: weight.as_nanos(),
            ..finding
        }
        .says(severity, title, explanation, advice),
    )
}

/// The duration from which a record is shown with the stall. None of its evidence is shorter.
fn least_millis(stall: &Stall) -> i64 {
    let usual = stall
        .of(&[&SLOW])
        .map_or(100 * MILLISECOND, |run| run.total_duration / run.count as i64 / 4);
    let cited = stall.runs.iter().flat_map(|run| &run.evidence).map(|(duration, _)| duration.0);
    cited.filter(|cited| cited.is_positive()).fold(usual, Duration::min) / MILLISECOND
}

/// What recurrences have in common.
fn group_subject(cause: Cause, stall: &Stall, case: &Case) -> String {
    match cause {
        Cause::Webhook => format!("webhook:{}", stall.runs[0].subject),
        Cause::Unknown => format!("unknown:{}", case.name(stall.runs[0].source)),
        _ => cause.name().to_owned(),
    }
}
