//! How much chance a log had to complain, in a stretch of time and in all.
//!
//! Complaints come with time and with load. A rise is a change only if neither explains it.

use std::collections::BTreeMap;
use std::ops::Sub;

use crate::engine::analysis::findings::Facts;
use crate::engine::base::SourceId;
use crate::engine::base::time::{Duration, Span};

/// When no log at all has a record for longer, the system is off or its logs are missing.
const LONGEST_LULL: Duration = Duration::minutes(10);
/// An error log starts with its first error, so the logs beside it tell how long it has been kept.
/// They may have been rotated at other times, and are trusted only this far beyond it.
const LOGGED_BESIDE: Duration = Duration::minutes(15);
/// Records that come at one instant are taken to be spread over this much.
const LEAST_LENGTH: Duration = Duration::seconds(2);

#[derive(Clone, Copy, Default)]
pub struct Exposure {
    pub time: Duration,
    /// All records of the source. `None` if most are complaints, and so show no load.
    pub records: Option<u64>,
}

impl Sub for Exposure {
    type Output = Self;

    fn sub(self, part: Self) -> Self {
        let records = self.records.zip(part.records).map(|(all, part)| all.saturating_sub(part));
        Self { time: self.time - part.time, records }
    }
}

/// What one source has logged when.
pub struct Load {
    pub total: Exposure,
    /// The time of each bucket's records, and how many there are in it and before it.
    buckets: Vec<(Span, u64)>,
}

impl Load {
    pub fn of_each(facts: &Facts) -> BTreeMap<SourceId, Self> {
        let running = running_times(facts);
        let logs = facts.sources.iter().filter(|(_, profile)| profile.has_complaints);
        logs.map(|(source, _)| (*source, Self::new(facts, *source, &running))).collect()
    }

    fn new(facts: &Facts, source: SourceId, running: &[Span]) -> Self {
        let mut buckets = Vec::new();
        let mut records = 0;
        for (_, bucket) in facts.activities.of_source(source) {
            records += bucket.records;
            buckets.push((bucket.ends.span(), records));
        }
        let complaints: u64 = facts.complaints.of_source(source).map(|one| one.count()).sum();

        let mut time = Duration::ZERO;
        if let Some(own) = facts.source_span(source) {
            let kept = own.widened(LOGGED_BESIDE);
            for span in running.iter().filter(|span| span.touches(own)) {
                time += span.intersection(kept).length();
            }
        }
        let total = Exposure { time, records: (complaints * 3 < records * 2).then_some(records) };
        Self { total, buckets }
    }

    pub fn during(&self, span: Span) -> Exposure {
        let before = |place: usize| place.checked_sub(1).map_or(0, |last| self.buckets[last].1);
        let first = self.buckets.partition_point(|(bucket, _)| bucket.end < span.start);
        let end = self.buckets.partition_point(|(bucket, _)| bucket.start <= span.end);
        let records = before(end).saturating_sub(before(first));
        Exposure {
            time: span.length().max(LEAST_LENGTH),
            records: self.total.records.and(Some(records)),
        }
    }
}

/// The stretches of time in which some log or other has records.
fn running_times(facts: &Facts) -> Vec<Span> {
    let logs = facts.sources.iter().filter(|(_, profile)| !profile.is_snapshot);
    let buckets = logs.flat_map(|(source, _)| facts.activities.of_source(*source));
    Span::join_all(buckets.map(|(_, bucket)| bucket.ends.span()).collect(), LONGEST_LULL)
}
