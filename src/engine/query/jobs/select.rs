//! Finding a view's rows. A block's matches stay with it; the coordinator learns only the ends of
//! each chunk of them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::engine::index::{Attempt, Block, BlockId, Job, Packed, Weigh};
use crate::engine::query::{Batch, Filter, Key, Named, Selection, Sort, Stored};

/// A block's matches, and later a chunk, are cut into about this many chunks, though none smaller
/// than [`LEAST_CHUNK`].
const CHUNKS: usize = 16;
const LEAST_CHUNK: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Select {
    pub selection: Selection,
    pub sort: Sort,
    /// What was selected before any `context` added to it.
    #[serde(skip)]
    pub before_context: Option<Selection>,
    /// The results of the query's `delta` stages.
    #[serde(skip)]
    pub deltas: Vec<Stored>,
}

/// A run of one block's matches, in the view's order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Chunk {
    pub first: Key,
    pub last: Key,
    pub block: BlockId,
    /// Which of the block's matches it holds.
    pub matches: Range<u32>,
}

impl Chunk {
    pub fn rows(&self) -> u64 {
        self.matches.len() as u64
    }

    pub fn can_be_cut(&self) -> bool {
        self.matches.len() > LEAST_CHUNK
    }
}

pub type Matches = Vec<Chunk>;

impl Weigh for Matches {
    fn bytes(&self) -> usize {
        let bytes = |key: &Key| key.values.as_ref().map_or(0, |values| values.len());
        self.iter().map(|chunk| size_of::<Chunk>() + bytes(&chunk.first) + bytes(&chunk.last)).sum()
    }
}

struct SortedMatches {
    positions: Packed,
    count: usize,
}

impl SortedMatches {
    fn new(matches: &[usize]) -> Self {
        let positions: Vec<i64> = matches.iter().map(|at| *at as i64).collect();
        Self { positions: Packed::new(&positions), count: positions.len() }
    }

    fn to_vec(&self) -> Vec<usize> {
        (0..self.count).map(|at| self.positions.get(at) as usize).collect()
    }
}

impl Weigh for SortedMatches {
    fn bytes(&self) -> usize {
        self.positions.bytes()
    }
}

impl Select {
    pub fn narrow(&mut self, filter: Filter) {
        self.selection.filter =
            Filter::all(vec![std::mem::take(&mut self.selection.filter), filter]);
    }

    /// The query's `columns`, ready to be evaluated on these records.
    pub fn bound(&self, columns: &[Named]) -> Vec<Named> {
        let mut columns = columns.to_vec();
        for column in &mut columns {
            column.expr.bind(&self.deltas);
        }
        columns
    }

    /// The positions of the block's matches, in the view's order.
    fn matches(&self, block: &Block) -> Attempt<Vec<usize>> {
        let selected = self.selection.of(block)?;
        if selected.is_empty() {
            return Ok(Vec::new());
        }
        if self.sort.is_by_time() {
            let mut matches = Vec::with_capacity(selected.count());
            matches.extend(selected.iter());
            block.put_in_time_order(&mut matches);
            return Ok(matches);
        }
        let sorted = block.cached(self, false, || {
            let keys = self.sort.keys(Batch::Block(block))?;
            let mut matches: Vec<usize> = selected.iter().collect();
            matches.sort_by_cached_key(|at| keys.of(*at));
            Ok(SortedMatches::new(&matches))
        })?;
        Ok(sorted.to_vec())
    }

    /// As [`Self::matches`], for a block whose rows are being listed. More of them will be, so even
    /// an order of time is kept, unless it is that of the file.
    fn listed_matches(&self, block: &Block) -> Attempt<Vec<usize>> {
        if !self.sort.is_by_time() || block.index.is_in_time_order {
            return self.matches(block);
        }
        let sorted = block.cached(self, false, || Ok(SortedMatches::new(&self.matches(block)?)))?;
        Ok(sorted.to_vec())
    }

    /// Cuts each of `parts` of the block's `matches` into chunks.
    fn cut(&self, block: &Block, matches: &[usize], parts: &[[u32; 2]]) -> Attempt<Matches> {
        if matches.is_empty() {
            return Ok(Vec::new());
        }
        let keys = self.sort.keys(Batch::Block(block))?;
        let mut chunks = Vec::new();
        for &[start, end] in parts {
            let size = ((end - start) as usize).div_ceil(CHUNKS).max(LEAST_CHUNK);
            let rows = matches.get(start as usize..end as usize).unwrap_or_default().chunks(size);
            chunks.extend(rows.zip((start..).step_by(size)).map(|(rows, start)| Chunk {
                first: keys.of(rows[0]),
                last: keys.of(rows[rows.len() - 1]),
                block: block.place.block,
                matches: start..start + rows.len() as u32,
            }));
        }
        Ok(chunks)
    }
}

impl Job for Select {
    type Output = Matches;

    /// A load asks again for every block each time that the page catches up with it.
    fn run(&self, block: &Block, _: &[u32]) -> Attempt<Matches> {
        let chunks = block.cached(self, false, || {
            let matches = self.matches(block)?;
            self.cut(block, &matches, &[[0, matches.len() as u32]])
        });
        Ok(chunks?.to_vec())
    }

    fn merge(&self, into: &mut Matches, part: Matches) {
        into.extend(part);
    }
}

/// Cuts finer the chunks whose bounds are the job's positions.
#[derive(Clone, Serialize, Deserialize)]
pub struct Cut(pub Select);

impl Job for Cut {
    type Output = Matches;

    fn run(&self, block: &Block, bounds: &[u32]) -> Attempt<Matches> {
        self.0.cut(block, &self.0.listed_matches(block)?, bounds.as_chunks().0)
    }

    fn merge(&self, into: &mut Matches, part: Matches) {
        into.extend(part);
    }
}

/// The key of the record at the job's position, if the view holds that record.
#[derive(Clone, Serialize, Deserialize)]
pub struct KeyOf(pub Select);

impl Job for KeyOf {
    type Output = Option<Key>;

    fn run(&self, block: &Block, positions: &[u32]) -> Attempt<Option<Key>> {
        let Some(at) = positions.first().map(|at| *at as usize) else { return Ok(None) };
        if !self.0.selection.of(block)?.contains(at) {
            return Ok(None);
        }
        Ok(Some(self.0.sort.keys(Batch::Block(block))?.of(at)))
    }

    fn merge(&self, into: &mut Option<Key>, part: Option<Key>) {
        *into = into.take().or(part);
    }
}

/// One row of a view, and where its record is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    pub key: Key,
    pub block: BlockId,
    pub position: u32,
}

/// Lists the rows of the chunks whose bounds are the job's positions.
#[derive(Clone, Serialize, Deserialize)]
pub struct ChunkKeys(pub Select);

impl Job for ChunkKeys {
    type Output = Vec<Hit>;

    fn run(&self, block: &Block, bounds: &[u32]) -> Attempt<Vec<Hit>> {
        let matches = self.0.listed_matches(block)?;
        let keys = self.0.sort.keys(Batch::Block(block))?;
        let mut hits = Vec::new();
        for &[start, end] in bounds.as_chunks().0 {
            for &at in matches.get(start as usize..end as usize).unwrap_or_default() {
                hits.push(Hit { key: keys.of(at), block: block.place.block, position: at as u32 });
            }
        }
        Ok(hits)
    }

    fn merge(&self, into: &mut Vec<Hit>, part: Vec<Hit>) {
        into.extend(part);
    }
}
