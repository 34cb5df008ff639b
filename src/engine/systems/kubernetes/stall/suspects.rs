//! Whom a stall is blamed on.

use super::Stall;
use super::cause::Cause;
use crate::engine::analysis::findings::{Facts, Suspect};
use crate::engine::analysis::signals::Run;
use crate::engine::systems::kubernetes::ETCD;
use crate::engine::systems::kubernetes::waits::{
    AUDITED_WEBHOOK, BEHIND_WEBHOOK, BIG_READ, IN_QUEUE, LARGE_LIST, ON_CLIENT, ON_WEBHOOK,
    UNPAGED_LIST, webhooks_of,
};

/// Of many clients, only the busiest are worth a look.
const MOST_CLIENTS: usize = 3;

/// The most likely first. There are none where the logs name nobody.
pub fn of(facts: &Facts, stall: &Stall, cause: Cause) -> Vec<Suspect> {
    let etcd = |why| vec![Suspect::new(ETCD, why)];
    match cause {
        Cause::EtcdDisk => etcd("Its writes waited for its disk."),
        Cause::EtcdUnresponsive => etcd("It did not answer while it was being called."),
        Cause::EtcdPeer => etcd("Its members could not reach each other."),
        Cause::EtcdMaintenance => etcd("It was busy with maintenance."),
        Cause::Etcd => etcd("The time went to it."),
        Cause::LargeRead => clients(large_lists(facts, stall), "It asked for very large lists."),
        Cause::SlowClient => clients(stall.sum(&[&ON_CLIENT]), "It read its responses slowly."),
        Cause::Queue => clients(stall.sum(&[&IN_QUEUE]), "Its requests were in the full queues."),
        Cause::Webhook => {
            let why = "The slow requests called it.";
            webhooks(stall).into_iter().map(|name| Suspect::new(name, why)).collect()
        }
        Cause::AccessCheck | Cause::Unknown => Vec::new(),
    }
}

fn clients(requests: Option<Run>, why: &str) -> Vec<Suspect> {
    let Some(requests) = requests else { return Vec::new() };
    let busiest = requests.clients.ranked().into_iter().take(MOST_CLIENTS);
    busiest.map(|client| Suspect::new(client, why)).collect()
}

/// The requests behind a large read, apart from those that only waited for it.
pub fn large_lists(facts: &Facts, stall: &Stall) -> Option<Run> {
    if let Some(lists) = stall.sum(&[&LARGE_LIST]) {
        return Some(lists);
    }
    // etcd says what was big, and the API server who listed that.
    let big_responses = stall.sum(&[&BIG_READ])?;
    let mut lists = facts.runs_near(&UNPAGED_LIST, stall.source(), big_responses.span);
    lists.retain(|run| big_responses.resources.contains(run.subject.as_str()));
    Run::sum(lists)
}

/// The webhooks of which one was slow, by the most exact records that name any.
pub fn webhooks<'f>(stall: &Stall<'f>) -> Vec<&'f str> {
    for signal in [&ON_WEBHOOK, &AUDITED_WEBHOOK, &BEHIND_WEBHOOK] {
        let runs = stall.runs.iter().copied().filter(|run| run.is(signal));
        let mut lists = runs.map(webhooks_of).filter(|names| !names.is_empty());
        let Some(mut common) = lists.next() else { continue };
        // Requests for different things call different webhooks, which narrows it down.
        for names in lists {
            if common.iter().any(|name| names.contains(name)) {
                common.retain(|name| names.contains(name));
            }
        }
        return common;
    }
    Vec::new()
}
