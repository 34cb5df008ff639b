//! How many records and errors each source logged, in each bucket of time.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Pointer;
use crate::engine::base::SourceId;
use crate::engine::base::level::Level;
use crate::engine::base::time::{Duration, Span};
use crate::engine::index::{Bits, Block};

/// The earliest and the latest of some records.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Ends {
    pub first: Pointer,
    pub last: Pointer,
}

impl Ends {
    pub fn span(self) -> Span {
        Span::new(self.first.id.time, self.last.id.time)
    }

    fn of(block: &Block, positions: &[usize]) -> Option<Self> {
        let in_time_order = |at: &&usize| (block.sort_time(**at), **at);
        let first = positions.iter().min_by_key(in_time_order)?;
        let last = positions.iter().max_by_key(in_time_order)?;
        Some(Self { first: Pointer::to(block, *first), last: Pointer::to(block, *last) })
    }

    pub fn union(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }
}

/// A source's records in one bucket of time.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Activity {
    pub ends: Ends,
    pub records: u64,
    pub warnings: u64,
    pub errors: u64,
    pub error_ends: Option<Ends>,
}

impl Activity {
    pub fn joined(mut self, other: Self) -> Self {
        self.merge(other);
        self
    }

    fn merge(&mut self, other: Self) {
        self.ends = self.ends.union(other.ends);
        self.records += other.records;
        self.warnings += other.warnings;
        self.errors += other.errors;
        self.error_ends = self.error_ends.into_iter().chain(other.error_ends).reduce(Ends::union);
    }
}

/// By source, and by the bucket's number. Buckets without records are left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Activities(BTreeMap<(SourceId, i64), Activity>);

impl Activities {
    /// Those of the `selected` records that have a time, in buckets of length `step`.
    pub(super) fn of(block: &Block, selected: &Bits, step: Duration) -> Self {
        let bucket_of = |at: &usize| block.index.nearest_time(*at).bucket(step);
        let is_error = |at: &usize| block.index.level_code(*at) >= Level::Error as u8;
        let is_warning = |at: &&usize| block.index.level_code(**at) == Level::Warn as u8;
        let timed: Vec<usize> =
            selected.iter().filter(|at| block.index.time(*at).is_some()).collect();

        let mut activities = Self::default();
        let mut rest = &timed[..];
        while let Some(first) = rest.first() {
            let bucket = bucket_of(first);
            let length = rest.iter().take_while(|at| bucket_of(at) == bucket).count();
            let (stretch, after) = rest.split_at(length);
            rest = after;

            let errors: Vec<usize> = stretch.iter().copied().filter(is_error).collect();
            if let Some(ends) = Ends::of(block, stretch) {
                let error_ends = Ends::of(block, &errors);
                let activity = Activity {
                    ends,
                    records: stretch.len() as u64,
                    warnings: stretch.iter().filter(is_warning).count() as u64,
                    errors: errors.len() as u64,
                    error_ends,
                };
                activities.add((block.place.source, bucket), activity);
            }
        }
        activities
    }

    fn add(&mut self, place: (SourceId, i64), activity: Activity) {
        self.0.entry(place).and_modify(|known| known.merge(activity)).or_insert(activity);
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (place, activity) in other.0 {
            self.add(place, activity);
        }
    }

    /// In order of time, each with its bucket's number.
    pub fn of_source(&self, source: SourceId) -> Vec<(i64, Activity)> {
        let all_buckets = (source, i64::MIN)..=(source, i64::MAX);
        self.0.range(all_buckets).map(|((_, bucket), activity)| (*bucket, *activity)).collect()
    }
}
