//! `api-unavailable`: an aggregated API is down.

use crate::engine::analysis::findings::{Basis, Facts, Finding, Kind, Severity, Wording, episodes};
use crate::engine::analysis::signals::{Run, SignalName};
use crate::engine::base::time::{Duration, MINUTE, SECOND};
use crate::engine::base::units::plural;

const API_UNAVAILABLE: Kind = Kind::new("api-unavailable");
/// Its subject is the API.
static API_DOWN: SignalName = SignalName::new("api-down");

/// Failed calls are tried again with pauses that grow to minutes.
const SAME_OUTAGE: Duration = Duration::minutes(3);
// Each newly registered API fails once or twice, until its pods are ready. An outage is more than
// that in one of these two ways.
const LEAST_FAILURES: u64 = 3;
const LEAST_LENGTH: Duration = Duration::seconds(30);
/// An API server that has just started reaches no pods yet.
const START_UP: Duration = MINUTE;

pub fn find(facts: &Facts, _: &[Finding]) -> Vec<Finding> {
    let outages = episodes(facts.runs(&API_DOWN), SAME_OUTAGE, |a, b| facts.are_alike(a, b));
    outages.iter().filter_map(|runs| describe(facts, runs)).collect()
}

fn describe(facts: &Facts, runs: &[&Run]) -> Option<Finding> {
    let api = &runs[0].subject;
    let basis = Basis::of_runs(facts, API_UNAVAILABLE, api.clone(), runs);
    let count: u64 = runs.iter().map(|run| run.count).sum();
    let length = basis.span.length();
    if count < LEAST_FAILURES && length < LEAST_LENGTH {
        return None;
    }
    let is_routine = facts.is_at_start_up(runs[0].source, basis.span, START_UP);
    let severity = if is_routine { Severity::Info } else { Severity::Warn };
    let lasting = if length >= SECOND { format!(" over {length}") } else { String::new() };
    let wording = Wording::new(
        format!("The aggregated API {api} was unavailable: {}{lasting}.", plural(count, "failure")),
        "While it is down, discovery is incomplete, which can hold up kubectl, garbage collection \
         and the deletion of namespaces.",
        "Run `kubectl get apiservices`, and check the pods behind this one.",
    );
    Some(basis.into_finding(facts, severity, wording))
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
