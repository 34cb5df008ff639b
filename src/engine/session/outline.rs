//! Placing rows among chunks, of which only the ends and the sizes are known.

use std::ops::Range;

use crate::engine::query::Key;
use crate::engine::query::jobs::Chunk;

pub struct Outline {
    /// By their first keys.
    pub chunks: Vec<Chunk>,
    /// The rows of the chunks before each one. At most so many rows come before its first.
    begun: Vec<u64>,
    /// Positions in `chunks` by last keys, each with the rows up to and in it. At least so many rows are not after its last.
    ended: Vec<(usize, u64)>,
}

/// The chunks that may hold what was asked for, and the rows of those that are wholly before it.
#[derive(Default)]
pub struct Candidates {
    pub before: u64,
    pub chunks: Vec<Chunk>,
}

impl Candidates {
    pub fn rows(&self) -> u64 {
        self.chunks.iter().map(Chunk::rows).sum()
    }
}

impl Outline {
    pub fn new(mut chunks: Vec<Chunk>) -> Self {
        chunks.sort_by(|a, b| a.first.cmp(&b.first));
        let begun = chunks
            .iter()
            .scan(0, |sum, chunk| Some(std::mem::replace(sum, *sum + chunk.rows())))
            .collect();
        let mut ended: Vec<(usize, u64)> = (0..chunks.len()).map(|at| (at, 0)).collect();
        ended.sort_by(|a, b| chunks[a.0].last.cmp(&chunks[b.0].last));
        let mut sum = 0;
        for (at, rows) in &mut ended {
            sum += chunks[*at].rows();
            *rows = sum;
        }
        Self { chunks, begun, ended }
    }

    pub fn rows(&self) -> u64 {
        self.ended.last().map_or(0, |(_, rows)| *rows)
    }

    pub fn around(&self, rows: Range<u64>) -> Candidates {
        let from = self.begun.partition_point(|before| *before <= rows.start).checked_sub(1);
        // There is none if the records changed while the rows were being found.
        let to = self.ended.get(self.ended.partition_point(|(_, through)| *through < rows.end));
        from.zip(to)
            .map(|(from, (to, _))| self.between(&self.chunks[from].first, &self.chunks[*to].last))
            .unwrap_or_default()
    }

    /// Both keys are included.
    pub fn between(&self, first: &Key, last: &Key) -> Candidates {
        let passed = self.ended.partition_point(|(at, _)| self.chunks[*at].last < *first);
        let begun = &self.chunks[..self.chunks.partition_point(|chunk| chunk.first <= *last)];
        Candidates {
            before: passed.checked_sub(1).map_or(0, |at| self.ended[at].1),
            chunks: begun.iter().filter(|chunk| chunk.last >= *first).cloned().collect(),
        }
    }
}
