//! Records counted by time and level, for the timeline.

use serde::{Deserialize, Serialize};

use super::Job;
use crate::engine::index::{Block, Step};
use crate::engine::level::LevelCounts;
use crate::engine::query::Selection;
use crate::engine::time::{Span, round_step};

/// Equal stretches of time that start on a round number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Buckets {
    pub start: i64,
    pub step: i64,
    pub count: usize,
}

impl Buckets {
    pub fn over(span: Span, at_most: usize) -> Self {
        let step = round_step(span.length(), at_most as i64);
        let start = span.start.saturating_sub(span.start.rem_euclid(step));
        Self { start, step, count: span.end.abs_diff(start).div_ceil(step as u64).max(1) as usize }
    }

    pub fn span(&self, bucket: usize) -> Span {
        let start = self.start.saturating_add(self.step.saturating_mul(bucket as i64));
        Span::new(start, start.saturating_add(self.step))
    }

    #[inline]
    pub fn of(&self, time: i64) -> Option<usize> {
        let bucket = (time >= self.start).then(|| time.abs_diff(self.start) / self.step as u64)?;
        (bucket < self.count as u64).then_some(bucket as usize)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Volume {
    pub selection: Selection,
    pub buckets: Buckets,
}

impl Job for Volume {
    type Output = Vec<LevelCounts>;

    fn run(&self, block: &Block, _: &[u32]) -> Step<Self::Output> {
        let mut counts = vec![LevelCounts::default(); self.buckets.count];
        let selected = self.selection.of(block)?;
        let ends = block
            .index
            .summary
            .span
            .filter(|_| block.index.leading == 0)
            .map(|span| (self.buckets.of(span.start), self.buckets.of(span.end)));
        if let Some((Some(first), Some(last))) = ends
            && first == last
            && selected.count() == block.len()
        {
            counts[first] = block.index.summary.levels;
            return Ok(counts);
        }
        // Neighbours are nearly always in the same bucket, which saves a division for each.
        let (mut bucket, mut span) = (0, self.buckets.span(0));
        for at in selected.iter() {
            let time = block.sort_time(at);
            if !span.contains(time) {
                let Some(other) = self.buckets.of(time) else { continue };
                (bucket, span) = (other, self.buckets.span(other));
            }
            counts[bucket][usize::from(block.index.level_code(at))] += 1;
        }
        Ok(counts)
    }

    fn merge(&self, into: &mut Self::Output, part: Self::Output) {
        into.resize(self.buckets.count, LevelCounts::default());
        into.as_flattened_mut().iter_mut().zip(part.as_flattened()).for_each(|(sum, count)| *sum += count);
    }
}
