//! A few lines on each source: what wrote it, and what it did.

use super::findings::{Case, election, restart};
use super::signals::{Run, Signal, Watch, word};
use crate::engine::base::SourceId;
use crate::engine::base::time::{Duration, Zone};
use crate::engine::base::units::format_count;

const ALWAYS: Duration = Duration::days(10_000);

static MEMBER: Watch = Watch {
    name: "member",
    phrases: &["\"local-member-id\":", "starting member ", "restarting member "],
    gap: ALWAYS,
    read: |_, rest| Some(Signal::about(word(rest))),
};
pub static CLUSTER: Watch = Watch {
    name: "cluster",
    phrases: &["\"cluster-id\":", " in cluster "],
    gap: ALWAYS,
    read: |_, rest| {
        Some(word(rest))
            .filter(|id| id.len() >= 12 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .map(Signal::about)
    },
};
static API_GROUP: Watch = Watch {
    name: "api-group",
    phrases: &["Adding GroupVersion "],
    gap: ALWAYS,
    read: |_, rest| Some(Signal { key: rest.split_once(" to ")?.0.trim(), ..Signal::default() }),
};
static SERVICE_IP: Watch = Watch {
    name: "service-ip",
    phrases: &["\"allocated clusterIPs\" service="],
    gap: ALWAYS,
    read: |_, rest| Some(Signal { key: word(rest), ..Signal::default() }),
};

pub static WATCHES: &[&Watch] = &[&MEMBER, &CLUSTER, &API_GROUP, &SERVICE_IP];

/// Labelled lines.
pub type Summary = Vec<(String, String)>;

pub fn of(case: &Case, source: SourceId) -> Summary {
    let runs = |watch: &'static Watch| case.runs(watch).filter(move |run| run.source == source);
    let distinct = |watch, text: &dyn Fn(&Run) -> String| {
        let mut texts: Vec<String> = runs(watch).map(text).collect();
        texts.dedup();
        texts.truncate(12);
        texts.join(", ")
    };
    let listed = |watch| {
        Run::sum(runs(watch)).map_or_else(String::new, |run| {
            let names = run.keys.ranked();
            format!(
                "{}: {}{}",
                format_count(run.count),
                names[..names.len().min(8)].join(", "),
                if names.len() > 8 { ", …" } else { "" }
            )
        })
    };
    let lines = [
        (
            "component",
            distinct(&restart::KNOWN_START, &|run| format!("{} {}", run.subject, run.detail)),
        ),
        ("etcd member", distinct(&MEMBER, &|run| run.subject.clone())),
        ("etcd cluster", distinct(&CLUSTER, &|run| run.subject.clone())),
        (
            "leaders",
            distinct(&election::ELECTED, &|run| {
                format!(
                    "{} from {} UTC (term {})",
                    run.detail,
                    Zone::UTC.format(run.span.start, "%H:%M:%S"),
                    run.subject
                )
            }),
        ),
        ("API groups added", listed(&API_GROUP)),
        ("service IPs allocated", listed(&SERVICE_IP)),
    ];
    lines
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(label, text)| (label.to_owned(), text))
        .collect()
}
