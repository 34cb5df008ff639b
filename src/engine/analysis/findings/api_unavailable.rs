//! `api-unavailable`: an aggregated API is down.

use super::{Case, Finding, Kind, Severity};
use crate::engine::analysis::signals::{Run, Signal, Watch, word};
use crate::engine::base::time::{Duration, MINUTE, SECOND};
use crate::engine::base::units::plural;

static DOWN: Watch = Watch {
    name: "api-down",
    phrases: &[
        " failed with: failing or missing response",
        "loading OpenAPI spec for ",
        "complete list of server APIs: ",
    ],
    gap: Duration::minutes(3),
    read: |record, rest| {
        let before = record
            .text
            .split_once(" failed with: failing")
            .and_then(|(before, _)| before.rsplit([' ', '"', '\t']).next());
        let name = before.unwrap_or_else(|| word(rest));
        // Clients write `GROUP/VERSION`, and the server `VERSION.GROUP`.
        let name = name
            .split_once('/')
            .map_or_else(|| name.to_owned(), |(group, version)| format!("{version}.{group}"));
        (name.contains('.') && (record.text.contains("failed") || record.text.contains("unable")))
            .then(|| Signal::about(name))
    },
};

pub static KIND: Kind = Kind { watches: &[&DOWN], find };

fn find(case: &Case, _: &[Finding]) -> Vec<Finding> {
    let describe = |runs: Vec<&Run>| {
        let finding = case.finding("api-unavailable", &runs[0].subject, &runs);
        let count: u64 = runs.iter().map(|run| run.count).sum();
        let routine = case.at_start_up(runs[0].source, finding.span, 60);
        // Each newly registered API fails once or twice, until its pods are ready.
        (count >= 3 || finding.span.length() >= 30 * SECOND).then_some(())?;
        let lasting = if finding.span.length() >= SECOND {
            format!(" over {}", finding.span.length())
        } else {
            String::new()
        };
        let title = format!(
            "The aggregated API {} was unavailable: {}{lasting}.",
            runs[0].subject,
            plural(count, "failure")
        );
        let explanation = "While it is down, discovery is incomplete, which can hold up kubectl, garbage collection and the deletion of namespaces.";
        Some(finding.says(
            if routine { Severity::Info } else { Severity::Warn },
            title,
            explanation,
            "Run `kubectl get apiservices`, and check the pods behind this one.",
        ))
    };
    case.episodes(case.runs(&DOWN), 3 * MINUTE, |a, b| {
        a.subject == b.subject && case.related(a.source, b.source)
    })
    .filter_map(describe)
    .collect()
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::{klog, titles};

    #[test]
    fn the_servers_and_the_clients_names_agree() {
        let log = klog('E', 1, "v1.jam.io failed with: failing or missing response from https://a")
            + &klog(
                'E',
                40,
                "unable to retrieve the complete list of server APIs: jam.io/v1: stale",
            );
        assert_eq!(
            titles(&log),
            ["warn: The aggregated API v1.jam.io was unavailable: 2 failures over 39 s."]
        );
    }
}
