//! A client's slow calls are a symptom of the server that it called.

use super::stall;
use crate::engine::analysis::findings::{Facts, Finding, Kind, Severity};
use crate::engine::analysis::signals::SLOW;
use crate::engine::base::time::{Duration, SECOND};

/// A call starts before the server's wait does, and ends after it.
const IN_TRANSIT: Duration = SECOND;

/// Points each stall in a client of the control plane to the stall there that accounts for it.
pub fn blame_servers(facts: &Facts, findings: &mut [Finding]) {
    let stalls = (0..findings.len()).filter(|place| findings[*place].kind == Kind::STALL);
    let (callers, servers): (Vec<usize>, Vec<usize>) =
        stalls.partition(|place| has_only_durations(facts, &findings[*place]));

    for place in callers {
        let caller = &findings[place];
        let servers = servers.iter().map(|server| &findings[*server]);
        let candidates = servers.filter(|server| accounts_for(facts, server, caller));
        if let Some(server) = facts.worst_cause(candidates, caller.source(), caller.span) {
            findings[place].caused_by = Some(server.id.clone());
        }
    }
}

/// Whether `stall` is of the sort that any log can have, which says nothing of where the time went.
fn has_only_durations(facts: &Facts, stall: &Finding) -> bool {
    let Some(first) = stall.evidence.first() else { return false };
    let mut runs = facts.runs_in(&SLOW, stall.source());
    runs.any(|run| run.citations.iter().any(|cited| cited.pointer == first.pointer))
}

fn accounts_for(facts: &Facts, server: &Finding, caller: &Finding) -> bool {
    // The programs that write klog do little but call the API.
    let writes_klog = facts.sources.get(&caller.source()).is_some_and(|log| log.format == "klog");
    let mut resources = caller.affected.resources.iter();
    let wanted_the_same = resources.any(|name| server.affected.resources.contains(name));
    let was_in_the_way = wanted_the_same || (writes_klog && stall::holds_up_everyone(server));
    if server.severity == Severity::Info || !was_in_the_way {
        return false;
    }
    let shared = server.span.widened(IN_TRANSIT).intersection(caller.span);
    shared.length() >= caller.span.length() / 2
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::{etcd, findings, klog};

    /// The suspects of the stall in `client_log`, beside an etcd whose disk stalls until 09:15:30.
    fn suspects(client_log: &str) -> Vec<String> {
        let etcd_log = etcd(30, "warn", "slow fdatasync", r#","took":"12s""#);
        let found = findings(&[("etcd.log", &etcd_log), ("client.log", client_log)]);
        let stall = found.into_iter().find(|finding| finding.title.contains("client")).unwrap();
        assert_eq!(stall.caused_by.is_none(), stall.suspects.is_empty());
        stall.suspects.into_iter().map(|suspect| suspect.name).collect()
    }

    #[test]
    fn a_controller_that_is_slow_with_etcd_is_its_victim() {
        let synced = |second| klog('I', second, r#""Finished syncing" duration="11s""#).repeat(3);
        assert_eq!(suspects(&synced(30)), ["etcd"]);
        assert_eq!(suspects(&synced(55)), [""; 0]);
    }

    #[test]
    fn a_program_that_may_not_call_the_api_is_not() {
        let log = "2025-03-07 09:15:30 INFO baked took=11s\n".repeat(3);
        assert_eq!(suspects(&log), [""; 0]);
    }
}
