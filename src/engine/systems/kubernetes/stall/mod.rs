//! `stall`: operations of the control plane were slow together, or one after another for the same
//! reason.

mod cause;
mod evidence;
mod incidents;
mod inferred;
mod suspects;
#[cfg(test)]
mod tests;
mod wording;

use self::cause::Cause;
use super::ETCD;
use super::operation::Layer;
use super::waits::{
    AUDITED, AUDITED_WEBHOOK, BEHIND_WEBHOOK, BIG_READ, ETCD_WARNING, IN_ETCD, LOGGED, ON_CLIENT,
    ON_ETCD, ON_WEBHOOK, UNEXPLAINED,
};
use crate::engine::analysis::findings::slow::{self, GRAVE_WAIT, WARM_UP};
use crate::engine::analysis::findings::{Facts, Finding, Impact, Kind, Severity};
use crate::engine::analysis::signals::{Run, SignalName, Subject};
use crate::engine::base::SourceId;
use crate::engine::base::time::{Duration, SECOND, Span};

static SLOW_SYNC: SignalName = SignalName::new("slow-sync");
static ETCD_ERROR: SignalName = SignalName::new("etcd-error");
/// A call that etcd's client gave up. The subject says why.
static ETCD_TIMEOUT: SignalName = SignalName::new("etcd-timeout");
/// A request that the API server gave up, or its client. The key is its lease, or else its path.
static TIMEOUT: SignalName = SignalName::new("timeout");
/// A client's word that the renewal of its lease was not answered in time. The key is the lease.
pub static LEASE_TIMEOUT: SignalName = SignalName::new("lease-timeout");
static LATE_HEARTBEAT: SignalName = SignalName::new("late-heartbeat");
pub static LEADER_GONE: SignalName = SignalName::new("leader-gone");
static CUT_OFF: SignalName = SignalName::new("cut-off");
static PEER_TROUBLE: SignalName = SignalName::new("peer-trouble");
static MAINTENANCE: SignalName = SignalName::new("maintenance");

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
/// Admission waits ten seconds for a cache, and a request may meet that twice.
const LONGEST_CACHE_FILL: Duration = Duration::seconds(20);

/// What the waits that began a stall were for.
#[derive(Clone, Copy, PartialEq)]
enum WaitedFor {
    Storage,
    Webhook,
    Queue,
    AccessCheck,
    Client,
    Unknown,
}

/// The runs of one incident.
struct Stall<'f> {
    runs: Vec<&'f Run>,
    span: Span,
    waited_for: WaitedFor,
    /// Those of its runs that do not say that they waited for etcd, and are taken to have.
    presumed_on_etcd: Vec<&'f Run>,
}

impl<'f> Stall<'f> {
    fn new(runs: Vec<&'f Run>, waited_for: WaitedFor) -> Self {
        let span = runs.iter().fold(runs[0].span, |span, run| span.union(run.span));
        let mut presumed_on_etcd = Vec::new();
        if waited_for == WaitedFor::Storage {
            let says_nothing = |run: &&&Run| run.is(&UNEXPLAINED) || run.is(&LEASE_TIMEOUT);
            presumed_on_etcd.extend(runs.iter().filter(says_nothing));
        }
        Self { runs, span, waited_for, presumed_on_etcd }
    }

    fn merge(&mut self, other: Self) {
        self.span = self.span.union(other.span);
        self.runs.extend(other.runs);
        self.presumed_on_etcd.extend(other.presumed_on_etcd);
    }

    fn has(&self, signal: &SignalName) -> bool {
        self.runs.iter().any(|run| run.is(signal))
    }

    fn count(&self, signal: &SignalName) -> u64 {
        self.runs.iter().filter(|run| run.is(signal)).map(|run| run.count).sum()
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

    /// The API requests that waited. One that was logged in several places, or in parts, counts once.
    fn requests(&self) -> Option<Run> {
        // A webhook's subject is its name, and only a whole request names its client.
        let traced = self.sum_where(|run| {
            run.is_about(Layer::Request.name()) || (run.is(&ON_WEBHOOK) && run.clients.len() > 0)
        });
        let audited = self.sum_where(|run| {
            run.is_about(AUDITED) || run.is(&AUDITED_WEBHOOK) || run.is(&BEHIND_WEBHOOK)
        });
        let fuller = audited.into_iter().chain(traced).max_by_key(|run| run.count);
        fuller
            .or_else(|| self.sum_where(|run| run.is_about(LOGGED)))
            .or_else(|| self.sum(&[&ON_ETCD, &ON_WEBHOOK, &ON_CLIENT, &UNEXPLAINED]))
    }

    /// The calls to etcd that failed. Both the client and its caller may log one.
    fn failed_etcd_calls(&self) -> u64 {
        self.count(&ETCD_ERROR).max(self.count(&ETCD_TIMEOUT))
    }

    /// How many different things were asked for by requests that were given up.
    fn abandoned_paths(&self) -> u64 {
        self.sum(&[&TIMEOUT]).map_or(0, |timeouts| timeouts.keys.len() as u64)
    }

    /// etcd's slow operations. Its warnings repeat its traces, so whichever are more are counted.
    fn in_etcd(&self) -> Option<Run> {
        let warnings = self.sum(&[&ETCD_WARNING, &BIG_READ]);
        let traces = self.sum(&[&IN_ETCD]);
        warnings.into_iter().chain(traces).max_by_key(|run| run.count)
    }

    /// Whether it began as an API server started, and etcd shows no part in it. Until its caches are
    /// full, a server holds writes in admission, which their traces count as time in storage.
    fn is_wait_for_caches(&self, facts: &Facts) -> bool {
        let involves_etcd =
            self.in_etcd().is_some() || self.has(&SLOW_SYNC) || self.failed_etcd_calls() > 0;
        let began_at_start_up =
            |run: &&Run| facts.is_at_start_up(run.source, Span::at(self.span.start), WARM_UP);
        self.waited_for == WaitedFor::Storage
            && !involves_etcd
            && self.span.length() <= LONGEST_CACHE_FILL
            && self.runs.iter().all(began_at_start_up)
    }

    /// What its recurrences have in common.
    fn subject(&self, facts: &Facts, cause: Cause) -> Subject {
        match cause {
            Cause::Webhook => {
                Subject::new(format!("webhook:{}", suspects::webhooks(self).join(",")))
            }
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
    abandoned_paths: u64,
    slow_syncs: u64,
}

impl Extent {
    fn of(stall: &Stall) -> Self {
        let count = |run: Option<Run>| run.map_or(0, |run| run.count);
        Self {
            longest: stall.longest(),
            requests: count(stall.requests()),
            etcd_operations: count(stall.in_etcd()),
            etcd_errors: stall.failed_etcd_calls(),
            abandoned_paths: stall.abandoned_paths(),
            slow_syncs: stall.count(&SLOW_SYNC),
        }
    }

    fn is_worth_reporting(&self) -> bool {
        let is_brief = self.longest < BRIEF_WAIT && self.etcd_errors == 0;
        let least = if is_brief { LEAST_BRIEF_WAITS } else { FEW };
        let waited = self.requests.max(self.etcd_operations);
        let failed = self.etcd_errors.max(self.abandoned_paths);
        let affected = waited.max(failed);
        affected >= least || self.slow_syncs > 0 || self.longest >= GRAVE_WAIT
    }

    fn severity(&self, cause: Cause, timed_out: bool) -> Severity {
        let failed = self.etcd_errors > 0 || (timed_out && self.longest >= NOTICED_WAIT);
        // A slow client holds up nobody but itself.
        let held_up_many =
            self.longest >= GRAVE_WAIT && self.requests >= SEVERAL && cause != Cause::SlowClient;
        let was_noticed = self.longest >= NOTICED_WAIT
            || self.requests >= FEW
            || self.abandoned_paths >= FEW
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

/// Whether `finding` is a stall that any request to the API may have met.
pub fn holds_up_everyone(finding: &Finding) -> bool {
    let is_in_etcd = finding.suspects.iter().any(|suspect| suspect.name == ETCD);
    let is_large_read = finding.cause.as_deref() == Some(Cause::LargeRead.name());
    finding.kind == Kind::STALL && (is_in_etcd || is_large_read)
}

/// The worst stall among `findings` that touches `span`, and can explain why `source` lost a leader
/// or a lease.
pub fn worst_during<'f>(
    facts: &Facts,
    findings: &'f [Finding],
    source: SourceId,
    span: Span,
) -> Option<&'f Finding> {
    let can_explain = |finding: &&Finding| {
        let held_up_leases = finding.kind == Kind::STALL && !finding.affected.leases.is_empty();
        held_up_leases || holds_up_everyone(finding)
    };
    facts.worst_cause(findings.iter().filter(can_explain), source, span)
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
    let is_routine =
        (is_warming_up && extent.longest < GRAVE_WAIT) || stall.is_wait_for_caches(facts);
    let severity =
        if is_routine { Severity::Info } else { extent.severity(verdict.cause, timed_out) };
    let waits = stall.requests().into_iter().chain(stall.in_etcd());
    let waited = waits.map(|run| run.total_duration).max().unwrap_or(extent.longest);

    let wording = wording::of(facts, stall, &verdict, timed_out);
    let basis = evidence::basis(facts, stall, &verdict, &timeouts);
    Some(Finding {
        cause: Some(verdict.cause.name().to_owned()),
        span: stall.span,
        impact: Impact::Waited(waited),
        suspects: suspects::of(facts, stall, verdict.cause),
        ..basis.into_finding(facts, severity, wording)
    })
}
