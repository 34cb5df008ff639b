//! `failing`: a component that does little but fail, in any log. Its errors are steady, so they
//! are no burst.

use super::{Basis, Facts, Finding, Impact, Kind, Severity, SourceProfile, Suspect, Wording};
use crate::engine::analysis::signals::{Activity, Ends};
use crate::engine::base::SourceId;
use crate::engine::base::time::Duration;
use crate::engine::base::units::format_count;

const LEAST_ERRORS: u64 = 20;
/// A program that has just started may fail for this long, until those that it needs are up.
const LEAST_LENGTH: Duration = Duration::minutes(3);
/// Retries back off to five minutes, so failures with longer pauses are separate ones.
const LONGEST_PAUSE: Duration = Duration::minutes(6);
/// Of its records, so many are warnings or errors. Many programs log one of each for a failure.
const LEAST_PERCENT_TROUBLED: u64 = 80;
const LEAST_PERCENT_ERRORS: u64 = 33;

pub fn find(facts: &Facts, _: &[Finding]) -> Vec<Finding> {
    let logs = facts.sources.iter().filter(|(_, profile)| logs_successes_too(profile));
    logs.filter_map(|(source, _)| describe(facts, *source, &last_failures(facts, *source)?))
        .collect()
}

/// An error log holds nothing but errors, however well its program works.
fn logs_successes_too(profile: &SourceProfile) -> bool {
    let file = profile.name.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    let mut words = file.split(['.', '-', '_']);
    !profile.is_snapshot
        && !matches!(&*profile.format, "http-error" | "php" | "postgres" | "mysql")
        && !words.any(|word| matches!(word, "error" | "errors" | "err" | "stderr"))
}

/// The longest end of the source in which it did little but fail.
fn last_failures(facts: &Facts, source: SourceId) -> Option<Activity> {
    let mut tail: Option<Activity> = None;
    let mut failures = None;
    for (_, bucket) in facts.activities.of_source(source).into_iter().rev() {
        let later_errors = tail.and_then(|tail| tail.error_ends);
        if later_errors
            .is_some_and(|later| later.span().start - bucket.ends.span().end > LONGEST_PAUSE)
        {
            break;
        }
        let longer = tail.map_or(bucket, |tail| tail.joined(bucket));
        if bucket.errors > 0 && is_mostly_failure(&longer) {
            failures = Some(longer);
        }
        tail = Some(longer);
    }
    failures
}

fn is_mostly_failure(activity: &Activity) -> bool {
    let percent = |count: u64| count * 100 / activity.records;
    percent(activity.errors + activity.warnings) >= LEAST_PERCENT_TROUBLED
        && percent(activity.errors) >= LEAST_PERCENT_ERRORS
}

fn describe(facts: &Facts, source: SourceId, failures: &Activity) -> Option<Finding> {
    let ends: Ends = failures.error_ends?;
    let length = ends.span().length();
    if failures.errors < LEAST_ERRORS || length < LEAST_LENGTH {
        return None;
    }
    let mut basis = Basis::between(facts, Kind::FAILING, ends, "level>=error");
    basis.count = failures.errors;
    basis.evidence.reverse();
    let component = basis.components.first()?.clone();

    let quote = facts.endings.of_source(source).filter(|quote| quote.is_complaint());
    let quote = quote.map_or(".".to_owned(), |quote| format!(": {}", quote.text));
    let errors = format_count(failures.errors);
    let records = format_count(failures.records);
    let wording = Wording::new(
        format!("{component} did little but fail for {length}{quote}"),
        format!("{errors} of its last {records} records are errors."),
        "Read its errors. If they name another service, look at that one's log for this time.",
    );
    let mut finding = basis.into_finding(facts, Severity::Warn, wording);
    if finding.ongoing {
        finding.severity = Severity::Error;
    }
    finding.impact = Impact::Failures(failures.errors);
    finding.suspects = vec![Suspect::new(component, "Nearly all that it logs is failures.")];
    finding.explains.in_component = vec![Kind::ERROR_BURST];
    Some(finding)
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::findings;

    fn every_ten_seconds(line: impl Fn(u32) -> &'static str) -> String {
        let at = |step: u32| format!("2025-03-07 09:{:02}:{}0", step / 6, step % 6);
        (0..120).map(|step| format!("{} {}\n", at(step), line(step))).collect()
    }

    #[test]
    fn steady_failure_is_found_and_comes_before_what_has_ended() {
        let failing = every_ten_seconds(|_| "ERROR cannot sync rules");
        let stalled = every_ten_seconds(|_| "INFO served took=8ms")
            + &"2025-03-07 09:02:00 INFO served took=3s\n".repeat(3);
        let found = findings(&[("proxy.log", &failing), ("web.log", &stalled)]);
        assert_eq!(found[0].title, "proxy did little but fail for 19 min 50 s: cannot sync rules");
        assert_eq!(found.iter().map(|finding| finding.ongoing).collect::<Vec<_>>(), [true, false]);
    }

    #[test]
    fn an_error_log_and_a_working_program_are_not_failing() {
        let errors = every_ten_seconds(|_| "ERROR no such page");
        let mixed = every_ten_seconds(|step| if step % 2 == 0 { "ERROR no" } else { "INFO yes" });
        assert_eq!(findings(&[("web-error.log", &errors), ("web.log", &mixed)]), []);
    }
}
