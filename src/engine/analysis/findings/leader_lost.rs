//! `leader-lost`: a component could not renew its lease, and gave up being the leader.

use super::{Case, Finding, Kind, Severity};
use crate::engine::analysis::signals::{Run, Signal, Watch, word};
use crate::engine::base::time::{Duration, Span};

/// A leader gives up after trying to renew for this long.
const RENEW_DEADLINE: Duration = Duration::seconds(10);

static LOST: Watch = Watch {
    name: "lease-lost",
    phrases: &["failed to renew lease", "leaderelection lost", "leader election lost"],
    gap: RENEW_DEADLINE,
    read: |_, rest| {
        let lease = word(rest.split_once("lock=").map_or(rest, |(_, lease)| lease));
        Some(Signal { key: if lease.contains('/') { lease } else { "" }, ..Signal::default() })
    },
};

/// An attempt to renew that found no API server to ask.
static REFUSED: Watch = Watch {
    name: "lease-refused",
    phrases: &[
        "error retrieving resource lock",
        "error retrieving lease lock",
        "failed to update lock",
    ],
    gap: RENEW_DEADLINE,
    read: |_, rest| rest.contains("connection refused").then(Signal::default),
};

pub static KIND: Kind = Kind { watches: &[&LOST, &REFUSED], find };

fn find(case: &Case, earlier: &[Finding]) -> Vec<Finding> {
    let describe = |run: &Run| {
        let lease = run.keys.ranked().first().copied();
        let who = lease.and_then(|lease| lease.rsplit('/').next()).unwrap_or(case.name(run.source));
        let trying = Span::new(run.span.start - RENEW_DEADLINE, run.span.end);
        let refused =
            case.near(&REFUSED, run.source, trying).find(|refused| refused.source == run.source);
        let runs: Vec<&Run> = std::iter::once(run).chain(refused).collect();
        let mut finding = Finding { span: run.span, ..case.finding("leader-lost", who, &runs) };
        finding.affected.leases.extend(lease.map(str::to_owned));
        let (why, advice) = if refused.is_some() {
            (
                ": the API server refused its connections",
                "Find out why the API server was down at this time.",
            )
        } else {
            finding.caused_by =
                case.cause(earlier, &["stall"], run.source, trying).map(|stall| stall.id.clone());
            ("", "Look at the API server and etcd in the ten seconds before this.")
        };
        let explanation = "It could not renew the lease within its deadline, so it exits. Nothing does its work until another instance takes the lease.";
        finding.says(
            Severity::Error,
            format!("{who} lost its leader lease{why}."),
            explanation,
            advice,
        )
    };
    case.runs(&LOST).map(describe).collect()
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::{findings, klog, titles};

    #[test]
    fn the_two_lines_are_one_finding_and_no_crash() {
        let log = klog('I', 1, "failed to renew lease kube-system/oven: timed out")
            + &klog('F', 2, "leaderelection lost");
        assert_eq!(titles(&log), ["error: oven lost its leader lease."]);
    }

    #[test]
    fn a_stall_is_not_blamed_when_the_api_server_was_down() {
        let lost_after = |error: &str| {
            let log = klog('E', 1, "etcdserver: request timed out").repeat(2)
                + &klog(
                    'E',
                    3,
                    &format!("error retrieving resource lock kube-system/oven: {error}"),
                )
                + &klog('I', 5, "failed to renew lease kube-system/oven: timed out");
            findings(&[("a.log", &log)])
                .into_iter()
                .find(|finding| finding.kind == "leader-lost")
                .unwrap()
        };
        assert!(lost_after("context deadline exceeded").caused_by.is_some());
        let lost = lost_after("connect: connection refused");
        assert_eq!((lost.caused_by, lost.evidence.len()), (None, 2));
        assert_eq!(
            lost.title,
            "oven lost its leader lease: the API server refused its connections."
        );
    }
}
