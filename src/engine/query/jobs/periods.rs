//! When there are records at all, so that the timeline can fold the time between.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use crate::engine::base::time::{Duration, Span};
use crate::engine::index::{Attempt, Block, Job, UNTIMED};

/// A shorter gap is a pause in the logs, and is worth seeing at its true length.
pub const SHORTEST_GAP: Duration = Duration::minutes(10);

/// Some records that follow each other without a long gap.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Period {
    /// Both ends are included.
    pub span: Span,
    pub records: u64,
}

impl Period {
    fn absorb(&mut self, other: Self) {
        self.span = self.span.union(other.span);
        self.records += other.records;
    }

    /// The periods in the order of time, with those that are closer than `least_gap` made one.
    pub fn joined(mut periods: Vec<Self>, least_gap: Duration) -> Vec<Self> {
        periods.sort_by_key(|period| period.span.start);
        let mut joined: Vec<Self> = Vec::new();
        for period in periods {
            match joined.last_mut() {
                Some(last) if period.span.start - last.span.end < least_gap => last.absorb(period),
                _ => joined.push(period),
            }
        }
        joined
    }

    /// The lengths of the gaps between joined `periods`, the longest first.
    pub fn gaps(periods: &[Self]) -> Vec<Duration> {
        let mut gaps = Vec::new();
        for pair in periods.windows(2) {
            gaps.push(pair[1].span.start - pair[0].span.end);
        }
        gaps.sort_by_key(|gap| Reverse(*gap));
        gaps
    }
}

/// Its periods hold every record that has a time. Those of different blocks may overlap.
#[derive(Clone, Serialize, Deserialize)]
pub struct FindPeriods {
    /// A shorter gap does not end a period.
    pub least_gap: Duration,
}

impl Job for FindPeriods {
    type Output = Vec<Period>;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<Vec<Period>> {
        let mut periods: Vec<Period> = Vec::new();
        for at in 0..block.len() {
            let time = block.sort_time(at);
            if time >= UNTIMED {
                continue;
            }
            let record = Period { span: Span::at(time), records: 1 };
            match periods.last_mut() {
                Some(last) if last.span.end.distance(time) < self.least_gap => last.absorb(record),
                _ => periods.push(record),
            }
        }
        Ok(Period::joined(periods, self.least_gap))
    }

    fn merge(&self, into: &mut Vec<Period>, part: Vec<Period>) {
        into.extend(part);
    }
}
