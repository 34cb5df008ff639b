//! `leader-lost`: a component could not renew its lease, and gave up being the leader.

use super::{Case, Finding, Kind, Severity};
use crate::engine::analysis::signals::{Run, Signal, Watch, word};
use crate::engine::time::Span;
use crate::engine::units::SECOND;

/// A leader gives up after trying to renew for this long.
const RENEW_DEADLINE: i64 = 10 * SECOND;

static LOST: Watch = Watch {
    name: "lease-lost",
    phrases: &["failed to renew lease", "leaderelection lost", "leader election lost"],
    gap: RENEW_DEADLINE,
    read: |_, rest| {
        let lease = word(rest.split_once("lock=").map_or(rest, |(_, lease)| lease));
        Some(Signal { key: if lease.contains('/') { lease } else { "" }, ..Signal::default() })
    },
};

pub static KIND: Kind = Kind { watches: &[&LOST], find };

fn find(case: &Case, earlier: &[Finding]) -> Vec<Finding> {
    let describe = |run: &Run| {
        let lease = run.keys.ranked().first().copied();
        let who = lease.and_then(|lease| lease.rsplit('/').next()).unwrap_or(case.name(run.source));
        let trying = Span::new(run.span.start.saturating_sub(RENEW_DEADLINE), run.span.end);
        let mut finding = case.finding("leader-lost", who, &[run]);
        finding.caused_by = case.cause(earlier, &["stall"], run.source, trying).map(|stall| stall.id.clone());
        finding.affected.leases.extend(lease.map(str::to_owned));
        let explanation = "It could not renew the lease within its deadline, so it exits. Nothing does its work until another instance takes the lease.";
        finding.says(
            Severity::Error,
            format!("{who} lost its leader lease."),
            explanation,
            "Look at the API server and etcd in the ten seconds before this.",
        )
    };
    case.runs(&LOST).map(describe).collect()
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::{klog, titles};

    #[test]
    fn the_two_lines_are_one_finding_and_no_crash() {
        let log =
            klog('I', 1, "failed to renew lease kube-system/oven: timed out") + &klog('F', 2, "leaderelection lost");
        assert_eq!(titles(&log), ["error: oven lost its leader lease."]);
    }
}
