//! `stall`: operations of the control plane were slow together, or one after another for the same
//! reason.

mod cause;
mod incidents;
#[cfg(test)]
mod tests;
mod wording;

use std::cmp::Reverse;

use self::cause::{Cause, Verdict};
use super::operation::Layer;
use super::waits::{
    BIG_READ, ETCD_WARNING, IN_ETCD, LOGGED, ON_CLIENT, ON_ETCD, ON_WEBHOOK, UNEXPLAINED,
};
use crate::engine::analysis::findings::slow::{self, GRAVE_WAIT, WARM_UP};
use crate::engine::analysis::findings::{Basis, Facts, Finding, Impact, Kind, Severity, any_of};
use crate::engine::analysis::signals::{Run, SignalName, Subject};
use crate::engine::base::SourceId;
use crate::engine::base::time::{Duration, SECOND, Span};

static SLOW_SYNC: SignalName = SignalName::new("slow-sync");
static ETCD_ERROR: SignalName = SignalName::new("etcd-error");
static TIMEOUT: SignalName = SignalName::new("timeout");
static LATE_HEARTBEAT: SignalName = SignalName::new("late-heartbeat");
static LEADER_GONE: SignalName = SignalName::new("leader-gone");
static CUT_OFF: SignalName = SignalName::new("cut-off");
static PEER_TROUBLE: SignalName = SignalName::new("peer-trouble");
static MAINTENANCE: SignalName = SignalName::new("maintenance");

/// The signals of the catalog that a stall may cite, in the order in which its query names them.
static CITED: [&SignalName; 8] = [
    &SLOW_SYNC,
    &ETCD_ERROR,
    &TIMEOUT,
    &LATE_HEARTBEAT,
    &LEADER_GONE,
    &CUT_OFF,
    &PEER_TROUBLE,
    &MAINTENANCE,
];

/// etcd reports operations from this duration on.
const ETCD_THRESHOLD: Duration = Duration::millis(100);
/// The API server traces requests from this duration on.
const API_THRESHOLD: Duration = Duration::millis(500);
/// The API server's objective for one call. Its clients notice a longer wait.
const NOTICED_WAIT: Duration = SECOND;
/// A healthy etcd has operations up to this duration now and then, so it takes several to matter.
const BRIEF_WAIT: Duration = Duration::millis(250);
const LEAST_BRIEF_WAITS: u64 = 5;
/// One slow operation may be slow by itself. Two suggest a common cause, and three show it.
const FEW: u64 = 2;
const SEVERAL: u64 = 3;
/// What a stall causes may be logged this long before its first wait starts, or after its last
/// ends.
const MARGIN: Duration = SECOND;

/// The runs of one incident.
struct Stall<'f> {
    runs: Vec<&'f Run>,
    span: Span,
}

impl<'f> Stall<'f> {
    fn new(runs: Vec<&'f Run>) -> Self {
        let span = runs.iter().fold(runs[0].span, |span, run| span.union(run.span));
        Self { runs, span }
    }

    fn merge(&mut self, other: Self) {
        self.span = self.span.union(other.span);
        self.runs.extend(other.runs);
    }

    fn source(&self) -> SourceId {
        self.runs[0].source
    }

    fn longest(&self) -> Duration {
        self.runs.iter().map(|run| run.longest()).max().unwrap_or_default()
    }

    fn sum_where(&self, wanted: impl Fn(&Run) -> bool) -> Option<Run> {
        Run::sum(self.runs.iter().copied().filter(|run| wanted(run)))
    }

    fn sum(&self, signals: &[&SignalName]) -> Option<Run> {
        self.sum_where(|run| signals.contains(&&run.signal))
    }

    /// The API requests that waited. A request and the parts of it that were logged separately
    /// count once.
    fn requests(&self) -> Option<Run> {
        // A webhook's subject is its name, and only a whole request names its client.
        let is_request = |run: &Run| {
            run.is_about(Layer::Request.name()) || (run.is(&ON_WEBHOOK) && run.clients.len() > 0)
        };
        self.sum_where(is_request)
            .or_else(|| self.sum_where(|run| run.is_about(LOGGED)))
            .or_else(|| self.sum(&[&ON_ETCD, &ON_WEBHOOK, &ON_CLIENT, &UNEXPLAINED]))
    }

    /// etcd's slow operations. Its warnings repeat its traces, so whichever are more are counted.
    fn in_etcd(&self) -> Option<Run> {
        let warnings = self.sum(&[&ETCD_WARNING, &BIG_READ]);
        let traces = self.sum(&[&IN_ETCD]);
        warnings.into_iter().chain(traces).max_by_key(|run| run.count)
    }

    /// What its recurrences have in common.
    fn subject(&self, facts: &Facts, cause: Cause) -> Subject {
        match cause {
            Cause::Webhook => Subject::new(format!("webhook:{}", self.runs[0].subject)),
            Cause::Unknown => slow::unknown_cause_subject(facts, self.source()),
            _ => Subject::new(cause.name()),
        }
    }
}

/// The figures by which a stall is judged.
struct Extent {
    longest: Duration,
    requests: u64,
    etcd_operations: u64,
    etcd_errors: u64,
    slow_syncs: u64,
}

impl Extent {
    fn of(stall: &Stall) -> Self {
        let count = |run: Option<Run>| run.map_or(0, |run| run.count);
        Self {
            longest: stall.longest(),
            requests: count(stall.requests()),
            etcd_operations: count(stall.in_etcd()),
            etcd_errors: count(stall.sum(&[&ETCD_ERROR])),
            slow_syncs: count(stall.sum(&[&SLOW_SYNC])),
        }
    }

    fn is_worth_reporting(&self) -> bool {
        let is_brief = self.longest < BRIEF_WAIT && self.etcd_errors == 0;
        let least = if is_brief { LEAST_BRIEF_WAITS } else { FEW };
        let affected = self.requests.max(self.etcd_operations).max(self.etcd_errors);
        affected >= least || self.slow_syncs > 0 || self.longest >= GRAVE_WAIT
    }

    fn severity(&self, cause: Cause, timed_out: bool) -> Severity {
        let failed = self.etcd_errors > 0 || (timed_out && self.longest >= NOTICED_WAIT);
        // A slow client holds up nobody but itself.
        let held_up_many =
            self.longest >= GRAVE_WAIT && self.requests >= SEVERAL && cause != Cause::SlowClient;
        let was_noticed = self.longest >= NOTICED_WAIT
            || self.requests >= FEW
            || (self.longest >= API_THRESHOLD && self.etcd_operations >= SEVERAL);
        if failed || held_up_many {
            Severity::Error
        } else if was_noticed {
            Severity::Warn
        } else {
            Severity::Info
        }
    }
}

pub fn find(facts: &Facts, _: &[Finding]) -> Vec<Finding> {
    incidents::all(facts).iter().filter_map(|stall| describe(facts, stall)).collect()
}

/// The worst stall among `findings` that touches `span` and can explain what `source` logged.
pub fn worst_during<'f>(
    facts: &Facts,
    findings: &'f [Finding],
    source: SourceId,
    span: Span,
) -> Option<&'f Finding> {
    let stalls = findings.iter().filter(|finding| finding.kind == Kind::STALL);
    facts.worst_cause(stalls, source, span)
}

fn describe(facts: &Facts, stall: &Stall) -> Option<Finding> {
    let extent = Extent::of(stall);
    if !extent.is_worth_reporting() {
        return None;
    }
    let verdict = cause::judge(facts, stall);
    let timeouts = facts.runs_near(&TIMEOUT, stall.source(), stall.span.widened(MARGIN));
    let timed_out = !timeouts.is_empty();

    let is_warming_up =
        stall.runs.iter().any(|run| facts.is_at_start_up(run.source, stall.span, WARM_UP));
    let severity = if is_warming_up && extent.longest < GRAVE_WAIT {
        Severity::Info
    } else {
        extent.severity(verdict.cause, timed_out)
    };
    let waits = stall.requests().into_iter().chain(stall.in_etcd());
    let waited = waits.map(|run| run.total_duration).max().unwrap_or(extent.longest);

    let wording = wording::of(facts, stall, &verdict, timed_out);
    Some(Finding {
        cause: Some(verdict.cause.name().to_owned()),
        span: stall.span,
        impact: Impact::Waited(waited),
        ..basis(facts, stall, &verdict, &timeouts).into_finding(facts, severity, wording)
    })
}

fn basis(facts: &Facts, stall: &Stall, verdict: &Verdict, timeouts: &[&Run]) -> Basis {
    // What shows the cause is cited first, and then the longest waits.
    let shows_cause = |run: &Run| {
        run.is(&SLOW_SYNC) || verdict.support.iter().any(|other| std::ptr::eq(*other, run))
    };
    let mut runs = [&stall.runs[..], &verdict.support, timeouts].concat();
    runs.sort_by_key(|run| (!shows_cause(run), Reverse(run.longest())));
    let mut basis = Basis::of_runs(facts, Kind::STALL, stall.subject(facts, verdict.cause), &runs);

    let mut terms = vec![slow::duration_filter(&stall.runs, ETCD_THRESHOLD)];
    for signal in CITED {
        if runs.iter().any(|run| run.is(signal)) {
            terms.extend(facts.rules.terms_showing(|other| other == signal));
        }
    }
    basis.filter = any_of(&terms);

    if let Some(all) = Run::sum(runs) {
        let leases: Vec<&str> = all.keys.ranked().into_iter().filter_map(lease_of_key).collect();
        basis.affected.set_leases(&leases);
    }
    basis
}

/// `NAMESPACE/NAME`, if the key is that of one lease.
fn lease_of_key(key: &str) -> Option<&str> {
    key.strip_prefix("/leases/").filter(|lease| lease.contains('/'))
}
