//! Which troubles of workloads and nodes are over. An event says only that something once happened,
//! so it is held against how its object stood in the end.

use super::inventory::{self, Status};
use crate::engine::analysis::findings::{Facts, Finding, Impact, Kind, Severity};
use crate::engine::analysis::signals::SignalName;
use crate::engine::base::time::{Duration, HOUR};

/// Its subject is the name of an object that got on: it was created, started or became ready.
static PROGRESS: SignalName = SignalName::new("object-progress");

/// The kubelet and the scheduler try again within five minutes.
const RETRIED_WITHIN: Duration = Duration::minutes(6);
/// Controllers wait up to 1,000 seconds.
const LONGEST_BACK_OFF: Duration = Duration::minutes(20);
/// An older trouble that is over is history.
const STILL_OF_INTEREST: Duration = HOUR;
/// A trouble that is over sooner is part of any rollout.
const BRIEF: Duration = Duration::minutes(5);

/// Fewer failures may be chance.
const LEAST_RECURRENCES: u64 = 3;

/// How one can tell that a kind of trouble goes on.
#[derive(Clone, Copy, PartialEq)]
enum Course {
    /// Its object is not healthy.
    WhileUnwell,
    /// Its pod is not healthy, and in one of these states.
    WhileIn(&'static [&'static str]),
    /// No later event or condition says that it has ended. Tables do not show it.
    UntilLifted,
    /// It keeps happening, though the pod may be ready in between.
    Recurring,
    /// It is over as soon as it has happened.
    Once,
}

const BEFORE_START: &[&str] = &["ContainerCreating", "PodInitializing", "Init:", "Pending"];

fn course_of(finding: &Finding) -> Option<Course> {
    Some(match finding.kind.as_str() {
        "crash-loop" | "oom-kill" | "liveness-failure" | "start-failure" => Course::Recurring,
        "readiness-failure" => Course::WhileIn(&["Running"]),
        "unschedulable" | "volume-wait" => Course::WhileIn(&["Pending"]),
        "image-pull" => Course::WhileIn(&["ErrImage", "ImagePull", "InvalidImageName"]),
        "missing-configuration" | "mount-failure" | "sandbox-failure" => {
            Course::WhileIn(BEFORE_START)
        }
        "quota-exceeded" | "pod-refused" | "claim-unbound" | "node-not-ready" => {
            Course::WhileUnwell
        }
        "node-pressure" | "network-plugin" => Course::UntilLifted,
        "eviction" | "job-failed" => Course::Once,
        _ => return None,
    })
}

pub fn review(facts: &Facts, finding: &mut Finding) {
    if let Some(course) = course_of(finding)
        && !finding.is_current
    {
        finding.ongoing = goes_on(facts, finding, course);
        if !finding.ongoing {
            finding.severity = finding.severity.min(severity_once_over(facts, finding, course));
            finding.impact = Impact::Failures(finding.count);
        }
    }
    let is_routine =
        || inventory::is_from_installation(facts, finding) || is_history(facts, finding);
    if !finding.ongoing && is_routine() {
        finding.severity = Severity::Info;
    }
}

/// Whether it happened long ago, to components that have been found well since.
fn is_history(facts: &Facts, finding: &Finding) -> bool {
    let statuses = inventory::statuses_of(facts, finding);
    let ends = statuses.iter().filter_map(|status| facts.end_of_logs(status.source()));
    let is_old = ends.max().is_some_and(|end| end - finding.span.end > STILL_OF_INTEREST);
    // A healthy pod that was silent had nothing to say.
    let is_harmless = finding.kind == Kind::SILENCE && !statuses.is_empty();
    (is_old || is_harmless)
        && !statuses
            .iter()
            .filter(|status| status.is_cited_by(finding))
            .any(|status| status.is_unwell())
}

/// How long before the logs ended it last happened.
fn quiet_for(facts: &Facts, finding: &Finding) -> Duration {
    let ends = finding.sources().filter_map(|source| facts.end_of_logs(source));
    ends.max().map_or(Duration::ZERO, |end| end - finding.span.end)
}

fn goes_on(facts: &Facts, finding: &Finding, course: Course) -> bool {
    let statuses = inventory::statuses_of(facts, finding);
    let cited: Vec<Status> =
        statuses.iter().filter(|status| status.is_cited_by(finding)).copied().collect();
    let is_gone = cited.is_empty() && inventory::lists_pods_beside(facts, finding);
    let is_event = facts.is_snapshot(finding.source());
    let is_recent = quiet_for(facts, finding) <= RETRIED_WITHIN;

    match course {
        Course::Once => false,
        Course::Recurring if cited.iter().any(|status| status.is_unwell()) => {
            let is_looping = |status: &Status| status.state() == "CrashLoopBackOff";
            is_recent
                || (cited.iter().any(is_looping) && finding.kind.as_str() != "liveness-failure")
        }
        Course::Recurring if is_event && statuses.is_empty() && !is_gone => is_recent,
        Course::Recurring => !is_gone && is_recent && finding.count >= LEAST_RECURRENCES,
        Course::WhileIn(states) if !cited.is_empty() || is_gone => cited.iter().any(|status| {
            status.is_unwell() && states.iter().any(|state| status.state().starts_with(state))
        }),
        Course::WhileUnwell if statuses.iter().any(|status| status.kind() != "pod") => {
            statuses.iter().any(|status| status.is_unwell())
        }
        Course::UntilLifted if is_event => is_recent && !has_got_on(facts, finding),
        // Nothing says how its objects stood.
        _ if is_event && finding.kind.as_str() != "readiness-failure" => {
            quiet_for(facts, finding) <= LONGEST_BACK_OFF && !has_got_on(facts, finding)
        }
        _ => finding.ongoing,
    }
}

fn has_got_on(facts: &Facts, finding: &Finding) -> bool {
    finding.site.instances.iter().all(|instance| {
        facts
            .runs(&PROGRESS)
            .iter()
            .any(|run| run.is_about(instance) && run.span.end >= finding.span.end)
    })
}

fn severity_once_over(facts: &Facts, finding: &Finding, course: Course) -> Severity {
    let is_in_a_log = !facts.is_snapshot(finding.source());
    let did_harm = match course {
        Course::Once => true,
        Course::Recurring if finding.kind.as_str() == "oom-kill" => true,
        // A log does not show that a pod recovered, only that the complaints ended.
        _ if is_in_a_log => finding.span.length() > BRIEF && finding.count >= LEAST_RECURRENCES,
        Course::WhileUnwell | Course::UntilLifted => finding.kind.as_str().starts_with("node-"),
        Course::Recurring | Course::WhileIn(_) => false,
    };
    let is_of_interest = is_in_a_log || quiet_for(facts, finding) <= STILL_OF_INTEREST;
    if did_harm && is_of_interest { Severity::Warn } else { Severity::Info }
}
