//! `stall`, in any log: operations that took far longer than is usual, close together.
//!
//! Systems that can tell where the time went make stalls of their own, with the parts that are
//! public here.

use super::{Basis, Facts, Finding, Impact, Kind, Severity, Wording};

use crate::engine::analysis::signals::{Run, SLOW, Subject};
use crate::engine::base::SourceId;
use crate::engine::base::time::{Duration, MILLISECOND, Span};
use crate::engine::base::units::plural;

pub const UNKNOWN_CAUSE: &str = "unknown";
/// A wait this long is an error. Health checks commonly time out at one to five seconds.
pub const GRAVE_WAIT: Duration = Duration::seconds(2);
/// A program that has just started is slow until its caches are warm.
pub const WARM_UP: Duration = Duration::seconds(10);

/// One or two slow operations happen in any healthy system.
const LEAST_OPERATIONS: u64 = 3;
/// A stall is shown with the operations that took a quarter of its mean, which includes those at
/// its edges.
const SHOWN_PART_OF_MEAN: i64 = 4;

pub fn find(facts: &Facts, _: &[Finding]) -> Vec<Finding> {
    let runs = facts.runs(&SLOW).iter().filter(|run| run.count >= LEAST_OPERATIONS);
    runs.map(|run| describe(facts, run)).collect()
}

fn describe(facts: &Facts, run: &Run) -> Finding {
    let severity = if run.longest() >= GRAVE_WAIT {
        Severity::Error
    } else if facts.is_at_start_up(run.source, run.span, WARM_UP) {
        Severity::Info
    } else {
        Severity::Warn
    };

    let mut wording = unknown_cause_wording(facts, run.source, run.span);
    wording.title += &format!(": {}.", waited(run, "operation"));
    if !run.detail.is_empty() {
        wording.explanation += &format!(" The slowest was: {}", run.detail);
    }

    let subject = unknown_cause_subject(facts, run.source);
    let basis = Basis {
        filter: duration_filter(&[run], run.mean_duration() / SHOWN_PART_OF_MEAN),
        ..Basis::of_runs(facts, Kind::STALL, subject, &[run])
    };
    Finding {
        cause: Some(UNKNOWN_CAUSE.to_owned()),
        impact: Impact::Waited(run.total_duration),
        ..basis.into_finding(facts, severity, wording)
    }
}

pub fn unknown_cause_subject(facts: &Facts, source: SourceId) -> Subject {
    Subject::new(format!("{UNKNOWN_CAUSE}:{}", facts.source_name(source)))
}

/// Its title is still to be ended.
pub fn unknown_cause_wording(facts: &Facts, source: SourceId, span: Span) -> Wording {
    Wording::new(
        format!("Operations in {} were slow for {}", facts.source_label(source), span.length()),
        "They took far longer than is usual, close together. The cause is unknown: the log does not \
         say where the time went.",
        "Select this time and ask \"What is different here?\". Add the logs of whatever these \
         operations call.",
    )
}

/// "3 requests waited up to 2 s"
pub fn waited(run: &Run, noun: &str) -> String {
    let up_to = if run.count > 1 { "up to " } else { "" };
    format!("{} waited {up_to}{}", plural(run.count, noun), run.longest())
}

/// Shows the operations that took `least` or more, and all that `runs` cite.
pub fn duration_filter(runs: &[&Run], least: Duration) -> String {
    let cited = runs.iter().flat_map(|run| &run.citations).map(|citation| citation.duration);
    let shortest = cited.filter(|duration| duration.is_positive()).fold(least, Duration::min);
    format!("duration>={}ms", shortest / MILLISECOND)
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::titles;

    /// A minute of requests, four of which take two seconds.
    fn slow_minute() -> String {
        let line = |second: u32| {
            let millis = if (30..34).contains(&second) { 2000 } else { 8 };
            format!("2025-03-07 09:15:{second:02} INFO served took={millis}ms\n")
        };
        (0..60).map(line).collect()
    }

    #[test]
    fn any_log_with_durations_can_stall() {
        assert_eq!(
            titles(&slow_minute()),
            ["error: Operations in a.log were slow for 5 s: 4 operations waited up to 2 s."]
        );
    }

    #[test]
    fn a_crash_ranks_above_a_stall() {
        let found = titles(&(slow_minute() + "2025-03-07 09:16:00 FATAL no gas\n"));
        assert_eq!(found[0], "error: The process in a.log crashed: no gas");
        assert_eq!(found.len(), 2);
    }
}
