//! Finding a view's rows. A block's matches stay with it; the coordinator learns only the ends of each chunk of them.

use serde::{Deserialize, Serialize};

use super::Job;
use crate::engine::arrange::Arrange;
use crate::engine::index::{Block, BlockId, Packed, Step, Weigh};
use crate::engine::query::{Key, Selection, Sort};

/// A block's matches are cut into about this many chunks, though none smaller than [`LEAST_CHUNK`].
const CHUNKS: usize = 16;
const LEAST_CHUNK: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Select {
    pub selection: Selection,
    pub sort: Sort,
}

/// A run of one block's matches, in the view's order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Chunk {
    pub first: Key,
    pub last: Key,
    pub rows: u32,
    pub block: BlockId,
    pub number: u32,
}

pub type Matches = Vec<Chunk>;

impl Weigh for Matches {
    fn bytes(&self) -> usize {
        self.iter().map(|chunk| size_of::<Chunk>() + chunk.first.values.len() + chunk.last.values.len()).sum()
    }
}

struct SortedMatches(Packed, usize);

impl Weigh for SortedMatches {
    fn bytes(&self) -> usize {
        self.0.bytes()
    }
}

impl Select {
    /// The positions of the block's matches, in the view's order.
    fn matches(&self, block: &Block) -> Step<Vec<usize>> {
        let selected = self.selection.of(block)?;
        if selected.is_empty() {
            return Ok(Vec::new());
        }
        if self.sort.is_by_time() {
            let mut matches = Vec::with_capacity(selected.count());
            selected.iter().for_each(|at| matches.push(at));
            block.put_in_time_order(&mut matches);
            return Ok(matches);
        }
        let sorted = block.cached(self, false, || {
            let keys = self.sort.keys(block)?;
            let mut positions: Vec<i64> = selected.iter().map(|at| at as i64).collect();
            positions.arrange_by_key(|at| keys.of(*at as usize));
            Ok(SortedMatches(Packed::new(&positions), positions.len()))
        })?;
        Ok((0..sorted.1).map(|at| sorted.0.get(at) as usize).collect())
    }

    fn chunks(&self, block: &Block) -> Step<Matches> {
        let matches = self.matches(block)?;
        if matches.is_empty() {
            return Ok(Vec::new());
        }
        let keys = self.sort.keys(block)?;
        let chunk = |(rows, number): (&[usize], u32)| Chunk {
            first: keys.of(rows[0]),
            last: keys.of(rows[rows.len() - 1]),
            rows: rows.len() as u32,
            block: block.place.block,
            number,
        };
        Ok(chunks(&matches).zip(0..).map(chunk).collect())
    }
}

fn chunks(matches: &[usize]) -> std::slice::Chunks<'_, usize> {
    matches.chunks(matches.len().div_ceil(CHUNKS).max(LEAST_CHUNK))
}

impl Job for Select {
    type Output = Matches;

    /// A load asks again for every block each time that the page catches up with it.
    fn run(&self, block: &Block, _: &[u32]) -> Step<Matches> {
        Ok(block.cached(self, false, || self.chunks(block))?.to_vec())
    }

    fn merge(&self, into: &mut Matches, part: Matches) {
        into.extend(part);
    }
}

/// One row of a view, and where its record is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    pub key: Key,
    pub block: BlockId,
    pub position: u32,
}

/// Lists the rows of the chunks whose numbers are the job's positions.
#[derive(Clone, Serialize, Deserialize)]
pub struct ChunkKeys(pub Select);

impl Job for ChunkKeys {
    type Output = Vec<Hit>;

    fn run(&self, block: &Block, numbers: &[u32]) -> Step<Vec<Hit>> {
        let (matches, keys) = (self.0.matches(block)?, self.0.sort.keys(block)?);
        let positions = numbers.iter().filter_map(|number| chunks(&matches).nth(*number as usize)).flatten();
        Ok(positions.map(|at| Hit { key: keys.of(*at), block: block.place.block, position: *at as u32 }).collect())
    }

    fn merge(&self, into: &mut Vec<Hit>, part: Vec<Hit>) {
        into.extend(part);
    }
}
