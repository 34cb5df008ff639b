//! `error-burst`: errors far above the usual rate, in any log.

use super::{Basis, Facts, Finding, Impact, Kind, Severity, Wording};
use crate::engine::analysis::signals::{Activity, Ends};
use crate::engine::base::SourceId;
use crate::engine::base::time::{Duration, SECOND};
use crate::engine::base::units::plural;

/// Fewer can be read one by one, and need no finding.
const LEAST_ERRORS: u64 = 10;
/// Fewer quiet buckets than this do not show what is usual.
const LEAST_QUIET_BUCKETS: usize = 4;

// A bucket's errors are raised only if they pass all of these three.
/// In a log without errors, one or two are chance.
const LEAST_IN_BUCKET: f64 = 3.0;
/// In a log with many, a smaller rise is a change of load.
const TIMES_USUAL: f64 = 5.0;
/// In a log with few, a count that varies by chance practically never strays this far.
const STANDARD_DEVIATIONS: f64 = 6.0;

/// Raised buckets this close together are one burst, since retries come in waves.
const MOST_BUCKETS_APART: i64 = 3;
/// The errors of a fault may precede and outlast its finding by this much.
const EXPLAINED_WITHIN: Duration = Duration::seconds(5);
/// A program that has just started fails until those that it needs are up.
const START_UP: Duration = Duration::seconds(90);

pub fn find(facts: &Facts, earlier: &[Finding]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for source in facts.sources.keys().filter(|source| !facts.is_snapshot(**source)) {
        let mut buckets = facts.activities.of_source(*source);
        let Some(usual) = usual_errors(&buckets) else { continue };
        let least = LEAST_IN_BUCKET
            .max(TIMES_USUAL * usual)
            .max(usual + STANDARD_DEVIATIONS * usual.sqrt());
        buckets.retain(|(_, activity)| activity.errors as f64 >= least);

        for stretch in buckets.chunk_by(|(a, _), (b, _)| b - a <= MOST_BUCKETS_APART) {
            if let Some(burst) = Burst::of(*source, stretch)
                && burst.errors >= LEAST_ERRORS
                && !earlier.iter().any(|finding| burst.is_part_of(finding))
            {
                findings.push(burst.describe(facts, usual));
            }
        }
    }
    findings
}

/// The mean of the quieter three quarters of the buckets, so that a long burst does not become the
/// rule.
fn usual_errors(buckets: &[(i64, Activity)]) -> Option<f64> {
    let mut counts: Vec<u64> = buckets.iter().map(|(_, activity)| activity.errors).collect();
    counts.sort_unstable();
    let quiet = &counts[..counts.len() * 3 / 4];
    if quiet.len() < LEAST_QUIET_BUCKETS {
        return None;
    }
    Some(quiet.iter().sum::<u64>() as f64 / quiet.len() as f64)
}

struct Burst {
    source: SourceId,
    errors: u64,
    ends: Ends,
}

impl Burst {
    fn of(source: SourceId, buckets: &[(i64, Activity)]) -> Option<Self> {
        let (_, first) = buckets.first()?;
        let (_, last) = buckets.last()?;
        let ends = Ends { first: first.error_ends?.first, last: last.error_ends?.last };
        let errors = buckets.iter().map(|(_, activity)| activity.errors).sum();
        Some(Self { source, errors, ends })
    }

    fn is_part_of(&self, finding: &Finding) -> bool {
        finding.severity > Severity::Info
            && finding.span.widened(EXPLAINED_WITHIN).touches(self.ends.span())
            && finding.cites(self.source)
    }

    fn describe(&self, facts: &Facts, usual: f64) -> Finding {
        let profile = &facts.sources[&self.source];
        let span = self.ends.span();
        let is_routine = facts.is_at_start_up(self.source, span, START_UP);
        let severity = if is_routine { Severity::Info } else { Severity::Warn };
        let errors = plural(self.errors, "error");
        let wording = Wording::new(
            format!("{} logged {errors} in {}.", profile.label, span.length().max(SECOND)),
            format!("It usually logs about {usual:.1} in {}.", profile.step),
            "Show its records, and open Patterns to see which errors they are.",
        );
        let mut basis = Basis::between(facts, Kind::ERROR_BURST, self.ends, "level>=error");
        basis.count = self.errors;
        let impact = Impact::Failures(self.errors);
        Finding { impact, ..basis.into_finding(facts, severity, wording) }
    }
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::{klog, titles};

    #[test]
    fn a_steady_rate_is_no_burst() {
        let steady: String = (0..60).map(|second| klog('E', second, "no jam")).collect();
        assert_eq!(titles(&steady), [""; 0]);
        assert_eq!(
            titles(&(steady + &klog('E', 32, "no bread").repeat(40))),
            ["warn: a.log logged 45 errors in 4 s."]
        );
    }
}
