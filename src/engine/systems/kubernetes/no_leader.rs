//! `no-leader`: a member of etcd kept calling elections, and none gave it a leader.

use super::ETCD;
use super::clusters::is_etcd;
use super::election::{self, ELECTED, ELECTION};
use super::stall::{self, LEADER_GONE};
use crate::engine::analysis::findings::{Basis, Facts, Finding, Kind, Severity, Suspect, Wording};
use crate::engine::analysis::signals::{Run, SignalName, Subject};
use crate::engine::base::time::{Duration, Span};

const NO_LEADER: Kind = Kind::new("no-leader");
static CAMPAIGN: SignalName = SignalName::new("campaign");

/// An election that succeeds takes a few rounds of a second or two.
const LONGEST_ELECTION: Duration = Duration::seconds(10);
/// One round, where the election timeout has been raised for a slow network.
const LONGEST_ROUND: Duration = Duration::seconds(10);

pub fn find(facts: &Facts, earlier: &[Finding]) -> Vec<Finding> {
    // Other programs use etcd's Raft library, and log the same.
    let in_etcd = facts.runs(&CAMPAIGN).iter().filter(|run| is_etcd(facts, run.source));
    let failed = in_etcd.filter(|campaigns| were_in_vain(facts, campaigns));
    failed.map(|campaigns| describe(facts, earlier, campaigns)).collect()
}

fn were_in_vain(facts: &Facts, campaigns: &Run) -> bool {
    let Span { start, end } = campaigns.span;
    let mut elections = facts.runs_in(&ELECTED, campaigns.source);
    let had_leader = elections.any(|run| start < run.span.start && run.span.start < end);
    campaigns.span.length() >= LONGEST_ELECTION && !had_leader
}

fn describe(facts: &Facts, earlier: &[Finding], campaigns: &Run) -> Finding {
    let source = campaigns.source;
    let around = campaigns.span.widened(LONGEST_ROUND);
    let loss = facts.runs_in(&LEADER_GONE, source).find(|run| run.span.touches(around));
    let mut elections = facts.runs_in(&ELECTED, source);
    let recovery =
        elections.find(|run| run.span.start >= campaigns.span.end && run.span.touches(around));

    let runs: Vec<&Run> = [loss, Some(campaigns), recovery].into_iter().flatten().collect();
    let basis = Basis::of_runs(facts, NO_LEADER, Subject::default(), &runs);
    let wording = Wording::new(
        format!("A member of etcd had no leader for {}.", basis.span.length()),
        "It called one election after another, and no majority answered. Without a leader it can \
         neither write nor read. If the other members had none either, the cluster was down.",
        "Check that more than half of the members are running, and can reach each other.",
    );
    // The first member to start has to wait for the others.
    let is_routine = recovery.is_some_and(|elected| election::follows_start(facts, elected));
    let severity = if is_routine { Severity::Info } else { Severity::Error };
    let cause = stall::worst_during(facts, earlier, source, basis.span);
    let mut finding = basis.into_finding(facts, severity, wording).with_cause(cause);
    finding.suspects.push(Suspect::new(ETCD, "Its members could not elect a leader."));
    finding.explains.anywhere.push(ELECTION);
    finding
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::{etcd, titles};

    fn campaigns(rounds: u32) -> String {
        let round = |n| etcd(10 + 2 * n, "info", "a1 is starting a new election at term 7", "");
        (0..rounds).map(round).collect()
    }

    #[test]
    fn only_elections_that_keep_failing_are_an_error() {
        assert_eq!(titles(&campaigns(3)), [""; 0]);
        assert_eq!(titles(&campaigns(11)), ["error: A member of etcd had no leader for 20 s."]);
    }

    #[test]
    fn waiting_for_the_other_members_to_start_is_routine() {
        let log = etcd(9, "info", "starting an etcd server", "")
            + &campaigns(11)
            + &etcd(31, "info", "raft.node: a1 elected leader b2 at term 8", "");
        assert_eq!(titles(&log), ["info: A member of etcd had no leader for 21 s."]);
    }
}
