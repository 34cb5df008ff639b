//! `clock-drift`: the clocks of etcd's members differ.

use super::{Case, Finding, Kind, Severity};
use crate::engine::analysis::signals::{Run, Signal, Watch, word};
use crate::engine::base::time::{Duration, MINUTE};
use crate::engine::base::units::parse_elapsed;

static DRIFT: Watch = Watch {
    name: "drift",
    phrases: &["prober found high clock drift", "the clock difference against peer"],
    gap: Duration::minutes(5),
    read: |_, rest| {
        let drift = rest
            .split_once("clock-drift")
            .or_else(|| rest.split_once('['))
            .and_then(|(_, rest)| parse_elapsed(word(rest)));
        Some(Signal { size: drift.map_or(0, |drift| drift.as_nanos() as u64), ..Signal::default() })
    },
};

pub static KIND: Kind = Kind { watches: &[&DRIFT], find };

fn find(case: &Case, earlier: &[Finding]) -> Vec<Finding> {
    let describe = |runs: Vec<&Run>| {
        let drift = runs.iter().map(|run| run.size).max().filter(|nanos| *nanos > 0);
        let title = format!(
            "The clocks of etcd's members differ by {}.",
            drift.map_or("over a second".to_owned(), |nanos| format!(
                "up to {}",
                Duration::nanos(nanos as i64)
            ))
        );
        let finding = case.finding("clock-drift", "", &runs);
        // A probe that was held up by a stall looks like drift.
        let stall = case.cause(earlier, &["stall"], runs[0].source, finding.span).filter(|stall| {
            stall.span.widened(MINUTE / 6).union(finding.span) == stall.span.widened(MINUTE / 6)
        });
        let (explanation, advice) = (
            "The order of records from different hosts cannot be trusted.",
            "Check time synchronisation on each host. To line the logs up here, shift a source's clock in its settings.",
        );
        Finding { caused_by: stall.map(|stall| stall.id.clone()), ..finding }.says(
            Severity::Warn,
            title,
            explanation,
            advice,
        )
    };
    case.episodes(case.runs(&DRIFT), 5 * MINUTE, |a, b| case.related(a.source, b.source))
        .map(describe)
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::{etcd, titles};

    #[test]
    fn the_drift_is_named() {
        let log = etcd(
            1,
            "warn",
            "prober found high clock drift",
            r#","clock-drift":"2.5s","rtt":"1ms""#,
        );
        assert_eq!(titles(&log), ["warn: The clocks of etcd's members differ by up to 2.5 s."]);
    }
}
