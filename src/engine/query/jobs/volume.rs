//! Records counted by time and level, for the timeline.

use serde::{Deserialize, Serialize};

use crate::engine::base::level::{Level, LevelCounts, add_counts};
use crate::engine::base::time::{Duration, Instant, Span, round_step};
use crate::engine::index::{Attempt, Block, Job};
use crate::engine::query::Selection;

/// Equal stretches of time that start on a round number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Buckets {
    pub start: Instant,
    pub step: Duration,
    pub count: usize,
}

impl Buckets {
    pub fn over(span: Span, at_most: usize) -> Self {
        let step = round_step(span.length(), at_most as i64);
        let start = span.start.floor(step);
        Self {
            start,
            step,
            count: span.end.abs_diff(start).div_ceil(step.as_nanos() as u64).max(1) as usize,
        }
    }

    pub fn span(&self, bucket: usize) -> Span {
        let start = self.start + self.step * bucket as i64;
        Span::new(start, start + self.step)
    }

    #[inline]
    pub fn of(&self, time: Instant) -> Option<usize> {
        if time < self.start {
            return None;
        }
        let bucket = time.abs_diff(self.start) / self.step.as_nanos() as u64;
        if bucket < self.count as u64 { Some(bucket as usize) } else { None }
    }
}

/// The buckets of several stretches of time, numbered through from the first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BucketSeries(pub Vec<Buckets>);

impl From<Buckets> for BucketSeries {
    fn from(buckets: Buckets) -> Self {
        Self(vec![buckets])
    }
}

impl BucketSeries {
    pub fn count(&self) -> usize {
        self.0.iter().map(|buckets| buckets.count).sum()
    }

    /// It holds no time if there is no such bucket.
    pub fn span(&self, mut bucket: usize) -> Span {
        for buckets in &self.0 {
            if bucket < buckets.count {
                return buckets.span(bucket);
            }
            bucket -= buckets.count;
        }
        Span::at(Instant::MAX)
    }

    pub fn of(&self, time: Instant) -> Option<usize> {
        let mut before = 0;
        for buckets in &self.0 {
            if let Some(bucket) = buckets.of(time) {
                return Some(before + bucket);
            }
            before += buckets.count;
        }
        None
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Volume {
    pub selection: Selection,
    pub buckets: BucketSeries,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Levels {
    pub by_bucket: Vec<LevelCounts>,
    /// The records that are in no bucket, because their source has no times.
    pub elsewhere: LevelCounts,
}

impl Levels {
    pub fn total(&self, level: Option<Level>) -> u64 {
        let code = usize::from(Level::code(level));
        self.by_bucket.iter().chain([&self.elsewhere]).map(|counts| counts[code]).sum()
    }
}

impl Job for Volume {
    type Output = Levels;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<Levels> {
        let mut counts = vec![LevelCounts::default(); self.buckets.count()];
        let mut elsewhere = LevelCounts::default();
        let selected = self.selection.of(block)?;
        // A whole block that lies in one bucket has been counted already.
        if selected.count() == block.len()
            && block.index.leading == 0
            && let Some(span) = block.index.summary.span
            && let Some(bucket) = self.buckets.of(span.start)
            && self.buckets.of(span.end) == Some(bucket)
        {
            counts[bucket] = block.index.summary.levels;
            return Ok(Levels { by_bucket: counts, elsewhere });
        }
        // Neighbours are nearly always in the same bucket, which saves a division for each.
        let mut bucket = 0;
        let mut span = self.buckets.span(0);
        for at in selected.iter() {
            let time = block.sort_time(at);
            let level = usize::from(block.index.level_code(at));
            if !span.contains(time) {
                let Some(other) = self.buckets.of(time) else {
                    elsewhere[level] += 1;
                    continue;
                };
                bucket = other;
                span = self.buckets.span(bucket);
            }
            counts[bucket][level] += 1;
        }
        Ok(Levels { by_bucket: counts, elsewhere })
    }

    fn merge(&self, into: &mut Levels, part: Levels) {
        into.by_bucket.resize(self.buckets.count(), LevelCounts::default());
        for (sums, counts) in into.by_bucket.iter_mut().zip(&part.by_bucket) {
            add_counts(sums, counts);
        }
        add_counts(&mut into.elsewhere, &part.elsewhere);
    }

    fn is_repeated(&self) -> bool {
        self.selection.is_open_ended()
    }
}
