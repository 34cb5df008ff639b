//! One client that sends far more than all the others, or fails far more.

use std::collections::BTreeMap;
use std::net::IpAddr;

use super::changes::Change;
use crate::engine::analysis::complaints::Tally;
use crate::engine::analysis::findings::Facts;
use crate::engine::analysis::signals::{Activity, Pointer};
use crate::engine::base::SourceId;
use crate::engine::base::time::Span;

/// Fewer buckets do not show what is usual.
const LEAST_BUCKETS: usize = 8;
const TIMES_USUAL: u64 = 3;
const LEAST_REQUESTS: u64 = 100;
const LEAST_REFUSALS: u64 = 15;
/// A client floods if it has so much of a surge, and at most a third of that at other times. A proxy
/// has all of both.
const LEAST_PERCENT: usize = 60;

/// A time in which a source logged far more than is usual, most of it for one client.
#[derive(Clone)]
pub struct Surge {
    pub source: SourceId,
    pub client: IpAddr,
    pub span: Span,
    pub records: u64,
    pub times_usual: u64,
    /// Some of that client's records.
    pub evidence: Vec<Pointer>,
}

pub fn surges(facts: &Facts) -> Vec<Surge> {
    let mut surges = Vec::new();
    for source in facts.sources.keys() {
        let mut buckets = facts.activities.of_source(*source);
        if buckets.len() < LEAST_BUCKETS {
            continue;
        }
        let mut counts: Vec<u64> = buckets.iter().map(|(_, bucket)| bucket.records).collect();
        counts.sort_unstable();
        let usual = counts[counts.len() / 2];
        buckets.retain(|(_, bucket)| bucket.records >= usual * TIMES_USUAL);
        let stretches = buckets.chunk_by(|(a, _), (b, _)| b - a == 1);
        surges.extend(stretches.filter_map(|stretch| surge(facts, *source, stretch, usual)));
    }
    surges
}

fn surge(
    facts: &Facts,
    source: SourceId,
    stretch: &[(i64, Activity)],
    usual: u64,
) -> Option<Surge> {
    let all = stretch.iter().map(|(_, bucket)| *bucket).reduce(Activity::joined)?;
    if all.records < LEAST_REQUESTS {
        return None;
    }
    let numbers = stretch.first()?.0..=stretch.last()?.0;
    let (inside, outside): (Vec<_>, Vec<_>) =
        facts.clients.of_source(source).partition(|(bucket, _)| numbers.contains(bucket));
    let client = commonest(inside.iter().map(|(_, one)| (one.client, 1)))?;
    let usually = outside.iter().filter(|(_, one)| one.client == Some(client)).count();
    if usually * 100 * 3 > outside.len() * LEAST_PERCENT {
        return None;
    }
    let own = inside.iter().filter(|(_, one)| one.client == Some(client));
    Some(Surge {
        source,
        client,
        span: all.ends.span(),
        records: all.records,
        times_usual: all.records / (usual * stretch.len() as u64),
        evidence: own.map(|(_, one)| one.pointer).collect(),
    })
}

/// The client that nearly all of a change's refused requests came from, unless it always does.
pub fn refused_client(change: &Change) -> Option<IpAddr> {
    let is_refusal = change.complaint.status.is_some_and(|status| (400..499).contains(&status));
    if !is_refusal || change.tally.count < LEAST_REFUSALS {
        return None;
    }
    let tallies = change.complaint.tallies.values();
    let (inside, outside): (Vec<_>, Vec<_>) =
        tallies.partition(|tally| tally.span.touches(change.tally.span));
    let weighted = |tallies: &[&Tally]| {
        commonest(
            tallies
                .iter()
                .flat_map(|tally| tally.clients.map(|client| (client, tally.count as usize))),
        )
    };
    let client = weighted(&inside)?;
    let is_proxy = outside.len() >= LEAST_BUCKETS && weighted(&outside) == Some(client);
    (!is_proxy).then_some(client)
}

/// The client that has most of the weight, if one has.
fn commonest(weights: impl Iterator<Item = (Option<IpAddr>, usize)>) -> Option<IpAddr> {
    let mut sums = BTreeMap::new();
    for (client, weight) in weights {
        *sums.entry(client).or_insert(0) += weight;
    }
    let all: usize = sums.values().sum();
    let (client, most) = sums.into_iter().max_by_key(|(_, weight)| *weight)?;
    client.filter(|_| most * 100 >= all * LEAST_PERCENT)
}
