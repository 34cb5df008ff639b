//! `etcd-alarm`: etcd is out of space, or corrupt.

use super::{Case, Finding, Kind, Severity};
use crate::engine::analysis::signals::{Run, Signal, Watch};
use crate::engine::base::time::{Duration, MINUTE};

static ALARM: Watch = Watch {
    name: "alarm",
    phrases: &[
        "exceeded backend quota",
        "alarm raised",
        "alarm NOSPACE raised",
        "alarm CORRUPT raised",
        "database space exceeded",
        "etcdserver: corrupt cluster",
    ],
    gap: Duration::minutes(5),
    read: |record, _| {
        Some(Signal::about(if record.text.to_ascii_lowercase().contains("corrupt") {
            "corrupt"
        } else {
            "no-space"
        }))
    },
};

pub static KIND: Kind = Kind { watches: &[&ALARM], find };

fn find(case: &Case, _: &[Finding]) -> Vec<Finding> {
    let describe = |runs: Vec<&Run>| {
        let (title, explanation, advice) = match &*runs[0].subject {
            "corrupt" => (
                "etcd raised a corruption alarm.",
                "Its members disagree about their data, and it refuses requests.",
                "Find the member whose hash differs, and replace it or restore it from a snapshot.",
            ),
            _ => (
                "etcd ran out of space.",
                "Its database reached its quota. Every write fails until the alarm is cleared.",
                "Compact and defragment it, or raise --quota-backend-bytes; then run `etcdctl alarm disarm`.",
            ),
        };
        case.finding("etcd-alarm", &runs[0].subject, &runs).says(
            Severity::Error,
            title.to_owned(),
            explanation,
            advice,
        )
    };
    case.episodes(case.runs(&ALARM), 5 * MINUTE, |a, b| {
        a.subject == b.subject && case.related(a.source, b.source)
    })
    .map(describe)
    .collect()
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::{etcd, titles};

    #[test]
    fn the_quota_and_its_alarm_are_one_finding() {
        let log = etcd(1, "warn", "message exceeded backend quota; raising alarm", "")
            + &etcd(1, "warn", "alarm raised", r#","alarm":"NOSPACE""#);
        assert_eq!(titles(&log), ["error: etcd ran out of space."]);
    }
}
