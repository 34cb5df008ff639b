//! `crash`: a panic or a fatal exit, in any log. Its signals are in `catalog/rules/crashes.toml`.

use super::{Basis, Facts, Finding, Impact, Kind, Severity, Suspect, Wording, episodes};
use crate::engine::analysis::signals::{Run, SignalName, Subject};
use crate::engine::base::time::{Duration, Instant, MINUTE, SECOND, Span};

static GO_PANIC: SignalName = SignalName::new("go-panic");
static DIED: SignalName = SignalName::new("died");
static EXITED: SignalName = SignalName::new("exited");
static RECOVERED: SignalName = SignalName::new("recovered");
static UNCAUGHT: SignalName = SignalName::new("uncaught");
static FATAL: SignalName = SignalName::new("fatal");

/// A process may take this long from its panic to its exit, while it dumps its stacks or its core.
const DYING: Duration = MINUTE;
/// What a process logs within this time of its crash is part of that.
const EXITING: Duration = SECOND;
/// A process that gives up does so at once.
const CAUSE_WITHIN: Duration = Duration::seconds(5);

pub fn find(facts: &Facts, earlier: &[Finding]) -> Vec<Finding> {
    let runs = facts.runs_of_any(&[&GO_PANIC, &DIED, &EXITED, &RECOVERED, &UNCAUGHT, &FATAL]);
    let episodes = episodes(runs, DYING, Run::is_of_same_process);
    let crashes = episodes.into_iter().flat_map(separate);
    crashes.map(|runs| describe(facts, earlier, &runs)).collect()
}

/// A panic, the fatal message beside it and the exit status after it are one crash. A second
/// message of one of those kinds starts another.
fn separate(episode: Vec<&Run>) -> Vec<Vec<&Run>> {
    let mut crashes: Vec<Vec<&Run>> = Vec::new();
    for run in episode {
        let is_another = |earlier: &&Run| earlier.is(&run.signal) && earlier.subject != run.subject;
        match crashes.last_mut() {
            Some(crash) if run.is(&EXITED) || !crash.iter().any(is_another) => crash.push(run),
            _ => crashes.push(vec![run]),
        }
    }
    crashes
}

/// A fatal message says most, and an exit status least.
fn most_telling<'r>(runs: &[&'r Run]) -> &'r Run {
    let vagueness = |run: &&Run| (run.is(&EXITED), run.is(&RECOVERED) || run.is(&UNCAUGHT));
    runs.iter().copied().min_by_key(vagueness).unwrap_or(runs[0])
}

/// Whether the process of `run`, or another of its component, has a record from after `time`.
fn has_logged_since(facts: &Facts, run: &Run, time: Instant) -> bool {
    // Kubernetes keeps a previous log only once it has started the container again.
    facts.sources[&run.source].producer.is_previous
        || facts.sources.iter().any(|(source, profile)| {
            (*source == run.source || profile.producer.component == run.component)
                && profile.span.is_some_and(|span| span.end > time)
                && facts.are_of_one_installation(*source, run.source)
        })
}

fn describe(facts: &Facts, earlier: &[Finding], runs: &[&Run]) -> Finding {
    let first = runs[0];
    let name = facts.source_name(first.source);
    let telling = most_telling(runs);
    let count: u64 = runs.iter().filter(|run| run.is(&telling.signal)).map(|run| run.count).sum();

    let (severity, verb, explanation) = if runs.iter().all(|run| run.is(&UNCAUGHT)) {
        let explanation = "The traceback is not part of a logged error, so it was probably not \
                           caught, and ended a thread or the process.";
        (Severity::Warn, "printed an exception", explanation)
    } else if runs.iter().all(|run| run.is(&RECOVERED)) {
        let explanation = "The panic was caught, so one request or task failed and the process may \
                           have gone on.";
        (Severity::Warn, "panicked", explanation)
    } else {
        let explanation = "The process logged a panic or a fatal error, after which it exits.";
        (Severity::Error, "crashed", explanation)
    };
    let times = if count > 1 { format!(" ({count} such records)") } else { String::new() };
    let wording = Wording::new(
        format!("{} {verb}{times}: {}", facts.process_of(telling), telling.detail),
        explanation,
        "Look for the cause in the record's stack trace or, if it has none, in the records just \
         before it.",
    );

    let cited = [&[telling], runs].concat();
    let mut basis = Basis::of_runs(facts, Kind::CRASH, Subject::new(name), runs);
    basis.evidence = Basis::citations(&cited);
    let mut finding = basis.into_finding(facts, severity, wording);
    // Two crashes of one process are recurrences only if they say the same.
    finding.group += &format!(":{}", telling.subject);
    finding.impact = match severity {
        Severity::Error => Impact::Crashes(count),
        _ => Impact::Failures(count),
    };
    finding.may_cause.push(Kind::RESTART);
    finding.suspects.push(Suspect::new(&telling.component, format!("It {verb}.")));
    if severity == Severity::Error {
        finding.ongoing |= !has_logged_since(facts, first, finding.span.end + EXITING);
    }

    let candidates = earlier.iter().filter(|other| other.may_cause.contains(&Kind::CRASH));
    let around = Span::at(first.span.start).widened(CAUSE_WITHIN);
    finding.with_cause(facts.worst_cause(candidates, first.source, around))
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::{klog, titles};

    #[test]
    fn a_traceback_is_a_finding_unless_it_was_logged() {
        let log = |level| {
            format!(
                "2025-03-07 09:15:02,004 {level} job 8\nTraceback (most recent call last):\n  File \"a.py\"\nKeyError: 8\n"
            )
        };
        assert_eq!(
            titles(&log("INFO")),
            ["warn: The process in a.log printed an exception: KeyError: 8"]
        );
        assert_eq!(titles(&log("ERROR")), [""; 0]);
    }

    #[test]
    fn a_crash_is_named_by_its_cause_and_counted_once() {
        let failed = "Mar  7 09:15:02 hob oven[7]: E0307 09:15:02.500000 7 run.go:74] \"command failed\" err=\"no gas\"\n";
        let exited = "Mar  7 09:15:02 hob systemd[1]: oven.service: Main process exited, code=exited, status=1/FAILURE\n";
        assert_eq!(
            titles(&[failed, exited].concat()),
            ["error: The process in a.log crashed: no gas"]
        );
        assert!(titles(exited)[0].ends_with("status=1/FAILURE"));
    }

    #[test]
    fn a_panic_is_a_crash_and_a_mention_of_one_is_not() {
        let log = klog('I', 1, "no panic: all is well")
            + &klog('I', 2, "baking")
            + "panic: out of flour\n\ngoroutine 1 [running]:\nmain.bake()\n";
        assert_eq!(titles(&log), ["error: The process in a.log crashed: panic: out of flour"]);
        assert_eq!(
            titles("2025-03-07 09:15:02 UTC [1] FATAL:  password authentication failed\n"),
            [""; 0]
        );
    }
}
