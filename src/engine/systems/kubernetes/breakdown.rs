//! Traces grouped by one aspect, with their percentiles and where their time went.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::operation::{Aspect, Layer, Operation};
use crate::engine::index::{Attempt, Block, Job};
use crate::engine::query::{Quantiles, Selection};

/// Bounds the memory where every trace has a key of its own.
const MOST_GROUPS: usize = 5000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Breakdown {
    pub selection: Selection,
    pub by: Aspect,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TraceGroup {
    pub count: u64,
    /// Milliseconds.
    pub durations: Quantiles,
    pub phases: [f64; 5],
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TraceGroups {
    /// For each [`Layer`], the groups whose names sort first. Their counts are exact.
    pub layers: [BTreeMap<String, TraceGroup>; 4],
    pub totals: [u64; 4],
}

impl TraceGroups {
    pub fn of(&self, layer: Layer) -> &BTreeMap<String, TraceGroup> {
        &self.layers[layer as usize]
    }

    /// The number of traces in a layer, also those in groups that were left out.
    pub fn total(&self, layer: Layer) -> u64 {
        self.totals[layer as usize]
    }
}

impl Job for Breakdown {
    type Output = TraceGroups;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<TraceGroups> {
        let mut groups = TraceGroups::default();
        for at in self.selection.of(block)?.iter().filter(|at| block.index.is_trace(*at)) {
            let Some(operation) = Operation::of_trace(&block.record(at)?) else { continue };
            let group = groups.layers[operation.layer as usize]
                .entry(operation.aspect(self.by).to_owned())
                .or_default();
            group.count += 1;
            group.durations.add(block.index.duration(at).unwrap_or_default().as_millis_f64());
            for (sum, spent) in group.phases.iter_mut().zip(operation.phases.0) {
                *sum += spent.as_millis_f64();
            }
            groups.totals[operation.layer as usize] += 1;
        }
        Ok(groups)
    }

    fn merge(&self, into: &mut TraceGroups, part: TraceGroups) {
        for (sum, count) in into.totals.iter_mut().zip(part.totals) {
            *sum += count;
        }
        for (groups, more) in into.layers.iter_mut().zip(part.layers) {
            for (name, more) in more.into_iter().take(MOST_GROUPS) {
                let group = groups.entry(name).or_default();
                group.count += more.count;
                group.durations.merge(more.durations);
                for (sum, spent) in group.phases.iter_mut().zip(more.phases) {
                    *sum += spent;
                }
            }
            while groups.len() > MOST_GROUPS {
                groups.pop_last();
            }
        }
    }
}
