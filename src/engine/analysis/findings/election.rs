//! `election`: etcd changed its leader after start-up.

use super::{Case, Finding, Kind, Severity, restart};
use crate::engine::analysis::signals::{Run, Signal, Watch, any, word};
use crate::engine::base::time::{MINUTE, SECOND};

/// The subject is the term, and the detail the new leader.
pub static ELECTED: Watch = Watch {
    name: "elected",
    phrases: &[" elected leader ", " changed leader from "],
    gap: MINUTE,
    read: |_, rest| {
        let (leaders, term) = rest.split_once(" at term ")?;
        Some(Signal { detail: leaders.rsplit(' ').next()?.into(), ..Signal::about(word(term)) })
    },
};
static TRANSFER: Watch = Watch {
    name: "transfer",
    phrases: &[
        "leadership transfer starting",
        "starts to transfer leadership",
        "received MsgTimeoutNow",
    ],
    gap: SECOND,
    read: any,
};

pub static KIND: Kind = Kind { watches: &[&ELECTED, &TRANSFER], find };

/// The first leader that a member learns of after it starts is no news.
fn follows_start(case: &Case, run: &Run) -> bool {
    let before = |watch| {
        case.runs(watch)
            .filter(|other| other.source == run.source && other.span.start < run.span.start)
            .map(|other| other.span.start)
            .max()
    };
    before(&restart::KNOWN_START) > before(&ELECTED)
        || (run.subject == "2" && before(&ELECTED).is_none())
}

fn find(case: &Case, earlier: &[Finding]) -> Vec<Finding> {
    let news = case.runs(&ELECTED).filter(|run| !follows_start(case, run));
    let describe = |runs: Vec<&Run>| {
        let (first, around) = (runs[0], runs[0].span.widened(5 * SECOND));
        let handed_over = case.near(&TRANSFER, first.source, around).next().is_some();
        let (severity, explanation) = match handed_over {
            true => (
                Severity::Info,
                "The old leader handed over on purpose, as it does when it shuts down.",
            ),
            false => (
                Severity::Warn,
                "The members stopped hearing from the old leader. Requests fail or wait until a new one is elected.",
            ),
        };
        let title =
            format!("etcd elected a new leader, {}, in term {}.", first.detail, first.subject);
        let caused_by = case
            .cause(earlier, &["stall"], first.source, around)
            .filter(|_| !handed_over)
            .map(|stall| stall.id.clone());
        Finding { caused_by, ..case.finding("election", "", &runs) }.says(
            severity,
            title,
            explanation,
            "Look at the old leader's log and host just before this.",
        )
    };
    case.episodes(news, 5 * MINUTE, |a, b| {
        a.subject == b.subject && case.related(a.source, b.source)
    })
    .map(describe)
    .collect()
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
