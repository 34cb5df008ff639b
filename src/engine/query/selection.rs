//! Which records a job works on: a filter and a time range.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Filter;
use crate::engine::base::time::Span;
use crate::engine::index::{Attempt, Bits, Block, UNTIMED};

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Selection {
    pub filter: Filter,
    pub range: Option<Span>,
    pub reach: Reach,
}

/// Which records a time range stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub enum Reach {
    /// Those that were logged in it.
    #[default]
    Inside,
    /// Those that were logged before or after it.
    Outside,
    /// Those whose operation was under way in it. Their times may be earlier or later.
    Overlapping,
}

impl Selection {
    /// Whether it takes in the records that are yet to be written.
    pub fn is_open_ended(&self) -> bool {
        self.range.is_none_or(|range| range.end >= UNTIMED)
    }

    /// The filter's result is cached apart from the range, so zooming never searches again.
    pub fn of(&self, block: &Block) -> Attempt<Rc<Bits>> {
        let run_filter = || self.filter.select(block, &Bits::all(block.len()));
        let passing = block.cached(&self.filter, false, run_filter)?;
        let Some(range) = self.range else { return Ok(passing) };
        let in_range = match self.reach {
            Reach::Inside => passing.filter(|at| range.contains(block.sort_time(at))),
            Reach::Outside => passing.filter(|at| !range.contains(block.sort_time(at))),
            Reach::Overlapping => passing.filter(|at| {
                let duration = block.index.duration(at).unwrap_or_default();
                let operation = block.index.time_is(at).operation(block.sort_time(at), duration);
                operation.start < range.end && range.start <= operation.end
            }),
        };
        Ok(Rc::new(in_range))
    }
}
