//! `silence`: a gap far longer than is usual, in any log.

use std::cmp::Reverse;

use super::{Basis, Facts, Finding, Kind, Severity, SourceProfile, Wording};
use crate::engine::analysis::signals::Ends;
use crate::engine::base::SourceId;
use crate::engine::base::time::{Duration, SECOND};

/// Fewer gaps than this do not show what is usual.
const LEAST_GAPS: usize = 12;
/// Even a busy program may have nothing to say for a shorter time.
const LEAST_SILENCE: Duration = Duration::seconds(20);
/// Records that come at random practically never leave a gap of this many usual ones.
const TIMES_USUAL: i64 = 15;
/// After a longer one, the program was idle or switched off, or the log is pieced together.
const LONGEST_OUTAGE: Duration = Duration::minutes(6 * 60);
/// A program that has said within this time that it is up may wait long for its first work.
const START_UP: Duration = Duration::seconds(10);
/// A log that falls silent more often than this does so by habit.
const MOST_SILENCES: usize = 3;

pub fn find(facts: &Facts, _: &[Finding]) -> Vec<Finding> {
    let logs = facts.sources.iter().filter(|(_, profile)| !profile.is_snapshot);
    logs.flat_map(|(source, profile)| silences(facts, *source, profile)).collect()
}

fn silences(facts: &Facts, source: SourceId, profile: &SourceProfile) -> Vec<Finding> {
    let mut gaps = Vec::new();
    for pair in facts.activities.of_source(source).windows(2) {
        let [(_, before), (_, after)] = [pair[0], pair[1]];
        gaps.push(Ends { first: before.ends.last, last: after.ends.first });
    }
    if gaps.len() < LEAST_GAPS {
        return Vec::new();
    }
    let usual = ninetieth_percentile(&gaps);
    gaps.retain(|gap| gap.span().length() >= LEAST_SILENCE.max(usual * TIMES_USUAL));

    let is_routine =
        gaps.len() > MOST_SILENCES || facts.systems.iter().any(|system| system.is_quiet(profile));

    gaps.sort_by_cached_key(|gap| Reverse(gap.span().length()));
    gaps.truncate(MOST_SILENCES);

    let describe = |gap: Ends| {
        let wording = Wording::new(
            format!("{} logged nothing for {}.", profile.label, gap.span().length()),
            format!(
                "Nine in ten of its pauses are under {}. The process may have been stopped or \
                 stuck, or its log lost.",
                usual.max(SECOND)
            ),
            "Read the records on both sides, and what other sources logged in between.",
        );
        let is_before_work =
            profile.span.is_some_and(|log| gap.span().start - log.start < START_UP);
        let is_routine = is_routine || is_before_work || gap.span().length() > LONGEST_OUTAGE;
        let severity = if is_routine { Severity::Info } else { Severity::Warn };
        let basis = Basis::between(facts, Kind::SILENCE, gap, "");
        basis.into_finding(facts, severity, wording)
    };
    gaps.into_iter().map(describe).collect()
}

fn ninetieth_percentile(gaps: &[Ends]) -> Duration {
    let mut lengths: Vec<Duration> = gaps.iter().map(|gap| gap.span().length()).collect();
    lengths.sort_unstable();
    lengths[lengths.len() * 9 / 10]
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::titles;

    #[test]
    fn a_gap_in_a_regular_log_is_found() {
        let lines = |minute: u32| {
            (0..60)
                .map(|second| format!("2025-03-07 09:{minute}:{second:02} INFO tick\n"))
                .collect::<String>()
        };
        assert_eq!(titles(&(lines(10) + &lines(11))), [""; 0]);
        let waiting = "2025-03-07 09:05:00 INFO up\n".to_owned() + &lines(10) + &lines(11);
        assert!(titles(&waiting)[0].starts_with("info: "));
        assert_eq!(
            titles(&(lines(10) + &lines(14))),
            ["warn: a.log logged nothing for 3 min 1 s."]
        );
    }
}
