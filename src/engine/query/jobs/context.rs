//! `context`: the records around each match, in its own source.

use serde::{Deserialize, Serialize};

use crate::engine::base::SourceId;
use crate::engine::index::{Attempt, Bits, Block, Job};
use crate::engine::query::{Filter, Selection};

/// A record's source, and its number in that.
type Place = (SourceId, u64);

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Near {
    pub matches: Selection,
    /// The matches that pass this are the centres, which are given their context.
    pub around: Filter,
    /// How many records on each side of a centre.
    pub distance: u64,
    /// The centres whose context reaches into another block, in order.
    pub at_edges: Vec<Place>,
}

impl Near {
    fn centres(&self, block: &Block) -> Attempt<Bits> {
        self.around.select(block, &*self.matches.of(block)?)
    }

    /// The block's matches, and its records that are near a centre.
    pub fn records(&self, block: &Block) -> Attempt<Bits> {
        let mut centres: Vec<u64> =
            self.centres(block)?.iter().map(|at| block.number(at)).collect();
        let in_source = self.at_edges.iter().filter(|(source, _)| *source == block.place.source);
        centres.extend(in_source.map(|(_, number)| *number));
        centres.sort_unstable();

        let mut records = Bits::clone(&*self.matches.of(block)?);
        let mut ahead = centres.into_iter().peekable();
        for at in 0..block.len() {
            let number = block.number(at);
            while ahead.next_if(|centre| centre.saturating_add(self.distance) < number).is_some() {}
            let Some(centre) = ahead.peek() else { break };
            if centre.abs_diff(number) <= self.distance {
                records.insert(at);
            }
        }
        Ok(records)
    }
}

/// Finds what belongs in [`Near::at_edges`].
#[derive(Clone, Serialize, Deserialize)]
pub struct FindEdges(pub Near);

impl Job for FindEdges {
    type Output = Vec<Place>;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<Vec<Place>> {
        let centres = self.0.centres(block)?;
        let is_within = |records: usize| (records as u64) < self.0.distance;
        let first = centres.iter().next().filter(|at| is_within(*at));
        let last = centres.iter().last().filter(|at| is_within(block.len() - 1 - at));
        Ok(first.into_iter().chain(last).map(|at| (block.place.source, block.number(at))).collect())
    }

    fn merge(&self, into: &mut Vec<Place>, part: Vec<Place>) {
        into.extend(part);
    }
}
