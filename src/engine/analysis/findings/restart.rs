//! `restart`: a process started again, in any log. Its signals are in `catalog/rules/starts.toml`.

use std::collections::BTreeMap;

use super::{Basis, Facts, Finding, Impact, KNOWN_START, Kind, Severity, Wording, episodes};
use crate::engine::analysis::signals::{Run, SignalName, Subject};
use crate::engine::base::time::{Duration, MINUTE, Span};

/// What might be any program's words on starting. Its subject is the message's pattern.
pub static START: SignalName = SignalName::new("start");

// A program announces itself within so many records, or else so soon, after its log begins.
const OPENING_RECORDS: u64 = 60;
const OPENING_TIME: Duration = Duration::seconds(30);

/// The messages of one start, and the starts of a tight loop, are one finding.
const SAME_RESTART: Duration = MINUTE;
/// A supervisor may wait this long before it starts a process again.
const CAUSE_WITHIN: Duration = Duration::minutes(2);

pub fn find(facts: &Facts, earlier: &[Finding]) -> Vec<Finding> {
    let restarts = episodes(later_starts(facts), SAME_RESTART, Run::is_of_same_process);
    restarts.iter().map(|runs| describe(facts, earlier, runs)).collect()
}

/// The starts that are not the one with which their source opens.
fn later_starts<'f>(facts: &'f Facts) -> Vec<&'f Run> {
    let mut later = Vec::new();
    let mut firsts = BTreeMap::new();
    for run in facts.runs_of_any(&[&KNOWN_START, &START]) {
        // One file may hold the logs of several hosts, and each of them starts once.
        let mut instances: Vec<&str> = run.instances.names().collect();
        if instances.is_empty() {
            instances.push("");
        }
        let process = |instance| (run.source, &run.component, instance, &run.subject);
        let first = instances.iter().find_map(|name| firsts.get(&process(*name)).copied());
        let is_restart = if run.is(&KNOWN_START) {
            first.is_some() || !opens_source(facts, run)
        } else {
            // A guess counts only where nothing is known, and only if the source opens with it.
            !facts.has_signal(&KNOWN_START, run.source)
                && first.is_some_and(|first| opens_source(facts, first))
        };
        if is_restart {
            later.push(run);
        }
        for instance in instances {
            firsts.entry(process(instance)).or_insert(run);
        }
    }
    later
}

fn opens_source(facts: &Facts, run: &Run) -> bool {
    let source_start = facts.source_span(run.source).unwrap_or(run.span).start;
    run.citations[0].pointer.id.record <= OPENING_RECORDS
        || run.span.start - source_start < OPENING_TIME
}

fn describe(facts: &Facts, earlier: &[Finding], runs: &[&Run]) -> Finding {
    let first = runs[0];
    let name = facts.source_name(first.source);
    let label = facts.source_label(first.source);
    let program = match first.subject.as_str() {
        _ if !first.is(&KNOWN_START) => facts.process_of(first),
        known if label.starts_with(known) && !label.contains('.') => label.to_owned(),
        known => format!("{known} in {label}"),
    };
    let count = runs.iter().filter(|run| run.subject == first.subject).count();
    let times = if count > 1 { format!(" {count} times") } else { String::new() };
    let wording = Wording::new(
        format!("{program} started again{times}."),
        "It logged its start-up message in the middle of the log.",
        "Read the records just before it. If they show nothing, look for an out-of-memory kill or a \
         failed liveness probe.",
    );

    let candidates = earlier
        .iter()
        .filter(|other| other.may_cause.contains(&Kind::RESTART) && other.cites(first.source));
    let before = Span::ending(first.span.start, CAUSE_WITHIN);
    let cause = facts.worst_cause(candidates, first.source, before);
    let basis = Basis::of_runs(facts, Kind::RESTART, Subject::new(name), runs);
    let finding = basis.into_finding(facts, Severity::Warn, wording).with_cause(cause);
    Finding { impact: Impact::Failures(count as u64), ..finding }
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::{klog, titles};

    #[test]
    fn only_a_repeated_start_is_a_restart() {
        let start = |second| {
            klog('I', second, "server listening on :8080") + &klog('I', second, "job 7 started")
        };
        assert_eq!(titles(&start(1)), [""; 0]);
        assert_eq!(titles(&(start(1) + &start(40))), ["warn: The process in a.log started again."]);
    }

    #[test]
    fn the_start_of_another_host_is_none() {
        let start = |second: u32, host: &str| {
            format!("Mar  7 09:15:{second} {host} oven[7]: server listening on :8080\n")
        };
        let both = start(10, "hob-1") + &start(15, "hob-2");
        assert_eq!(titles(&both), [""; 0]);
        assert_eq!(titles(&(both + &start(50, "hob-2"))).len(), 1);
    }
}
