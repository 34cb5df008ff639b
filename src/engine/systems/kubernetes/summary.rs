//! What the log of etcd or of an API server says about itself.

use super::clusters::CLUSTER;
use super::election::ELECTED;
use crate::engine::analysis::findings::{Facts, SourceSummary};
use crate::engine::analysis::signals::{Run, SignalName};
use crate::engine::base::SourceId;
use crate::engine::base::time::Zone;
use crate::engine::base::units::format_count;

static MEMBER: SignalName = SignalName::new("member");
static API_GROUP: SignalName = SignalName::new("api-group");
static SERVICE_IP: SignalName = SignalName::new("service-ip");

/// About a line's worth.
const MOST_NAMES: usize = 8;

pub fn add_lines(facts: &Facts, source: SourceId, summary: &mut SourceSummary) {
    let runs = |signal| facts.runs_in(signal, source);
    summary.add("etcd member", runs(&MEMBER).map(|run| run.subject.to_string()));
    summary.add("etcd cluster", runs(&CLUSTER).map(|run| run.subject.to_string()));
    summary.add("leaders", runs(&ELECTED).map(describe_leader));
    summary.add("API groups added", Run::sum(runs(&API_GROUP)).map(count_and_list));
    summary.add("service IPs allocated", Run::sum(runs(&SERVICE_IP)).map(count_and_list));
}

fn describe_leader(elected: &Run) -> String {
    let since = Zone::UTC.format(elected.span.start, "%H:%M:%S");
    format!("{} from {since} UTC (term {})", elected.detail, elected.subject)
}

fn count_and_list(run: Run) -> String {
    let mut names = run.keys.ranked();
    if names.len() > MOST_NAMES {
        names.truncate(MOST_NAMES);
        names.push("…");
    }
    format!("{}: {}", format_count(run.count), names.join(", "))
}
