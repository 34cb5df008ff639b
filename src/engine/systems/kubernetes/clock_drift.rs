//! `clock-drift`: the clocks of etcd's members differ.

use super::stall;
use crate::engine::analysis::findings::{Basis, Facts, Finding, Kind, Severity, Wording, episodes};
use crate::engine::analysis::signals::{Run, SignalName, Subject};
use crate::engine::base::time::Duration;

const CLOCK_DRIFT: Kind = Kind::new("clock-drift");
/// Its lag is the difference of the clocks.
static DRIFT: SignalName = SignalName::new("drift");

/// Members probe each other twice a minute, so after this long the drift has gone.
const SAME_DRIFT: Duration = Duration::minutes(5);
/// A probe that a stall held up looks like drift, and is reported within this time of the stall.
const PROBE_DELAY: Duration = Duration::seconds(10);

pub fn find(facts: &Facts, earlier: &[Finding]) -> Vec<Finding> {
    let drifts = episodes(facts.runs(&DRIFT), SAME_DRIFT, |a, b| facts.are_alike(a, b));
    drifts.iter().map(|runs| describe(facts, earlier, runs)).collect()
}

fn describe(facts: &Facts, earlier: &[Finding], runs: &[&Run]) -> Finding {
    let amount = match runs.iter().map(|run| run.greatest_lag).max() {
        Some(drift) if drift.is_positive() => format!("up to {drift}"),
        _ => "over a second".to_owned(),
    };
    let wording = Wording::new(
        format!("The clocks of etcd's members differ by {amount}."),
        "The order of records from different hosts cannot be trusted.",
        "Check time synchronisation on each host. To line the logs up here, shift a source's clock \
         in its settings.",
    );
    let basis = Basis::of_runs(facts, CLOCK_DRIFT, Subject::default(), runs);
    let cause = stall::worst_during(facts, earlier, runs[0].source, basis.span)
        .filter(|stall| stall.span.widened(PROBE_DELAY).encloses(basis.span));
    basis.into_finding(facts, Severity::Warn, wording).with_cause(cause)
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
