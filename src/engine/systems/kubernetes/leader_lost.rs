//! `leader-lost`: a component could not renew its lease, and gave up being the leader.

use super::API_SERVER;
use super::stall::{self, LEASE_TIMEOUT};
use crate::engine::analysis::findings::{Basis, Facts, Finding, Kind, Severity, Suspect, Wording};
use crate::engine::analysis::signals::{Run, SignalName, Subject};
use crate::engine::base::time::{Duration, Span};

const LEADER_LOST: Kind = Kind::new("leader-lost");
/// Its key is the lease, as `NAMESPACE/NAME`, if the record names it.
static LEASE_LOST: SignalName = SignalName::new("lease-lost");
static LEASE_REFUSED: SignalName = SignalName::new("lease-refused");

/// A leader gives up after trying to renew for this long.
const RENEW_DEADLINE: Duration = Duration::seconds(10);

pub fn find(facts: &Facts, earlier: &[Finding]) -> Vec<Finding> {
    facts.runs(&LEASE_LOST).iter().map(|lost| describe(facts, earlier, lost)).collect()
}

fn describe(facts: &Facts, earlier: &[Finding], lost: &Run) -> Finding {
    let lease = lost.keys.ranked().first().copied();
    let lease_name = lease.and_then(|lease| lease.rsplit('/').next());
    let leader = lease_name.map_or_else(|| facts.process_of(lost), str::to_owned);
    let trying = Span::new(lost.span.start - RENEW_DEADLINE, lost.span.end);
    let attempts = |signal| facts.runs_in(signal, lost.source).find(|run| run.span.touches(trying));

    let mut title = format!("{leader} lost its leader lease");
    let mut advice = "Look at the API server and etcd in the ten seconds before this.";
    let mut runs = Vec::new();
    let mut suspects = Vec::new();
    let mut cause = None;
    if let Some(refused) = attempts(&LEASE_REFUSED) {
        title += ": the API server refused its connections";
        advice = "Find out why the API server was down at this time.";
        runs.push(refused);
        suspects.push(Suspect::new(API_SERVER, "It refused connections."));
    } else {
        cause = stall::worst_during(facts, earlier, lost.source, trying);
        if let Some(unanswered) = attempts(&LEASE_TIMEOUT) {
            runs.push(unanswered);
            suspects.push(Suspect::new(API_SERVER, "It did not answer in time."));
        }
    }
    runs.push(lost);
    let explanation = "It could not renew the lease within its deadline, so it exits. Nothing does \
                       its work until another instance takes the lease.";

    let subject = Subject::new(lease_name.unwrap_or(facts.source_name(lost.source)));
    let mut basis = Basis::of_runs(facts, LEADER_LOST, subject, &runs);
    basis.affected.set_leases(lease.as_slice());
    let wording = Wording::new(title + ".", explanation, advice);
    let finding = basis.into_finding(facts, Severity::Error, wording).with_cause(cause);
    Finding { span: lost.span, suspects, may_cause: vec![Kind::CRASH, Kind::RESTART], ..finding }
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
    fn a_stall_in_another_program_is_not_blamed() {
        let other = klog('I', 5, r#""Baked" duration="12s""#).repeat(3);
        let log =
            klog('E', 5, "error retrieving resource lock shop/oven: context deadline exceeded")
                + &klog('I', 5, "failed to renew lease shop/oven: timed out");
        let found = findings(&[("other.log", &other), ("a.log", &log)]);
        let lost = found.iter().find(|finding| finding.kind == super::LEADER_LOST).unwrap();
        assert_eq!((&lost.caused_by, &*lost.suspects[0].name), (&None, "kube-apiserver"));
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
                .find(|finding| finding.kind == super::LEADER_LOST)
                .unwrap()
        };
        assert!(lost_after("context deadline exceeded").caused_by.is_some());
        let lost = lost_after("connect: connection refused");
        assert_eq!((lost.caused_by, lost.evidence.len()), (None, 2));
        assert_eq!(lost.evidence[0].pointer.line, 3);
        assert_eq!(lost.suspects[0].name, "kube-apiserver");
        assert_eq!(
            lost.title,
            "oven lost its leader lease: the API server refused its connections."
        );
    }
}
