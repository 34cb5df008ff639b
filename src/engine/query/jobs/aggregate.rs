//! `stats`, `timechart` and `top`.

use serde::{Deserialize, Serialize};

use crate::engine::index::{Attempt, Block, Job};
use crate::engine::query::partitions::Pass;
use crate::engine::query::{Batch, Grouping, Groups, Selection};

#[derive(Clone, Serialize, Deserialize)]
pub struct Aggregate {
    pub selection: Selection,
    pub grouping: Grouping,
    pub pass: Pass,
}

impl Job for Aggregate {
    type Output = Groups;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<Groups> {
        let selected = self.selection.of(block)?;
        let mut groups = self.grouping.group(Batch::Block(block), &selected)?;
        groups.pack_if_many(&self.pass);
        Ok(groups)
    }

    fn merge(&self, into: &mut Groups, part: Groups) {
        into.merge(part);
        into.pack_if_many(&self.pass);
    }

    fn has_enough(&self, groups: &Groups) -> bool {
        groups.stopped.is_some() || groups.packed.exceeds(self.pass.budget)
    }

    fn fills_an_answer(&self, groups: &Groups) -> bool {
        groups.packed.fills_an_answer()
    }
}
