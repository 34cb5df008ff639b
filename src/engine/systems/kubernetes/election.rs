//! `election`: etcd changed its leader after start-up.

use super::{ETCD, stall};
use crate::engine::analysis::findings::{
    Basis, Facts, Finding, KNOWN_START, Kind, Severity, Suspect, Wording, episodes,
};
use crate::engine::analysis::signals::{Run, SignalName, Subject};
use crate::engine::base::time::Duration;

pub const ELECTION: Kind = Kind::new("election");
/// The subject is the term, and the detail the new leader.
pub static ELECTED: SignalName = SignalName::new("elected");
static TRANSFER: SignalName = SignalName::new("transfer");

/// The term in which a new cluster elects its first leader.
const FIRST_TERM: &str = "2";
/// A member that was cut off may learn of an election this much later than the others.
const SAME_ELECTION: Duration = Duration::minutes(5);
/// An election takes a few rounds of a second or two.
const CAUSE_WITHIN: Duration = Duration::seconds(5);

pub fn find(facts: &Facts, earlier: &[Finding]) -> Vec<Finding> {
    let news = facts.runs(&ELECTED).iter().filter(|run| !follows_start(facts, run));
    let elections = episodes(news, SAME_ELECTION, |a, b| facts.are_alike(a, b));
    elections.iter().map(|runs| describe(facts, earlier, runs)).collect()
}

/// The first leader that a member learns of after it starts is no news.
pub fn follows_start(facts: &Facts, run: &Run) -> bool {
    let latest_before = |signal| {
        let starts = facts.runs_in(signal, run.source).map(|other| other.span.start);
        starts.filter(|start| *start < run.span.start).max()
    };
    let last_election = latest_before(&ELECTED);
    latest_before(&KNOWN_START) > last_election
        || (last_election.is_none() && run.is_about(FIRST_TERM))
}

fn describe(facts: &Facts, earlier: &[Finding], runs: &[&Run]) -> Finding {
    let first = runs[0];
    let around = first.span.widened(CAUSE_WITHIN);
    let was_handed_over = !facts.runs_near(&TRANSFER, first.source, around).is_empty();
    let (severity, explanation, cause) = if was_handed_over {
        let explanation = "The old leader handed over on purpose, as it does when it shuts down.";
        (Severity::Info, explanation, None)
    } else {
        let explanation = "The members stopped hearing from the old leader. Requests fail or wait \
                           until a new one is elected.";
        (Severity::Warn, explanation, stall::worst_during(facts, earlier, first.source, around))
    };
    let wording = Wording::new(
        format!("etcd elected a new leader, {}, in term {}.", first.detail, first.subject),
        explanation,
        "Look at the old leader's log and host just before this.",
    );
    let basis = Basis::of_runs(facts, ELECTION, Subject::default(), runs);
    let mut finding = basis.into_finding(facts, severity, wording).with_cause(cause);
    if !was_handed_over {
        finding.suspects.push(Suspect::new(ETCD, "Its leader went silent."));
    }
    finding
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::{etcd, titles};

    #[test]
    fn only_an_election_after_start_up_is_news() {
        let elected = |second, term| {
            etcd(
                second,
                "info",
                &format!("raft.node: a1 elected leader b{term} at term {term}"),
                "",
            )
        };
        let log = etcd(1, "info", "starting an etcd server", "") + &elected(2, 7) + &elected(30, 8);
        assert_eq!(titles(&log), ["warn: etcd elected a new leader, b8, in term 8."]);
    }
}
