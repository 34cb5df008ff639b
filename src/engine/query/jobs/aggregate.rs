//! `stats`, `timechart` and `top`.

use serde::{Deserialize, Serialize};

use crate::engine::index::{Attempt, Block, Job};
use crate::engine::query::{Batch, Grouping, Groups, Selection};

#[derive(Clone, Serialize, Deserialize)]
pub struct Aggregate {
    pub selection: Selection,
    pub grouping: Grouping,
}

impl Job for Aggregate {
    type Output = Groups;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<Groups> {
        let selected = self.selection.of(block)?;
        self.grouping.group(Batch::Block(block), &selected)
    }

    fn merge(&self, into: &mut Groups, part: Groups) {
        into.merge(part);
    }

    fn has_enough(&self, groups: &Groups) -> bool {
        groups.stopped.is_some()
    }
}
