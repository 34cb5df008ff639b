//! Placing rows among chunks, of which only the first key, the last key and the size are known.
//!
//! Chunks of different sources overlap, so a row number does not name one chunk. It can only be
//! bounded from both sides, by the chunks that have started and by those that have ended.

use std::ops::Range;

use crate::engine::query::Key;
use crate::engine::query::jobs::Chunk;

pub struct Outline {
    /// In the order of their first keys.
    pub chunks: Vec<Chunk>,
    /// For each chunk, the most rows that can come before its first.
    most_before: Vec<u64>,
    /// In the order of the chunks' last keys.
    ends: Vec<ChunkEnd>,
}

struct ChunkEnd {
    chunk: usize,
    /// The rows of this chunk, and of those that end before it.
    rows_ended: u64,
}

/// The chunks that may hold what was asked for.
#[derive(Default)]
pub struct Candidates {
    /// The rows of the chunks that are wholly before it.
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
        let mut most_before = Vec::new();
        let mut rows_started = 0;
        for chunk in &chunks {
            most_before.push(rows_started);
            rows_started += chunk.rows();
        }

        let mut by_last_key: Vec<usize> = (0..chunks.len()).collect();
        by_last_key.sort_by_key(|&chunk| &chunks[chunk].last);
        let mut ends = Vec::new();
        let mut rows_ended = 0;
        for chunk in by_last_key {
            rows_ended += chunks[chunk].rows();
            ends.push(ChunkEnd { chunk, rows_ended });
        }
        Self { chunks, most_before, ends }
    }

    pub fn rows(&self) -> u64 {
        self.ends.last().map_or(0, |end| end.rows_ended)
    }

    pub fn around(&self, rows: Range<u64>) -> Candidates {
        let surely_started = self.most_before.partition_point(|before| *before <= rows.start);
        let first = self.chunks[..surely_started].last();
        let ended_too_soon = self.ends.partition_point(|end| end.rows_ended < rows.end);
        match (first, self.ends.get(ended_too_soon)) {
            (Some(first), Some(end)) => self.between(&first.first, &self.chunks[end.chunk].last),
            // The records changed while the rows were being found.
            _ => Candidates::default(),
        }
    }

    /// Both keys are included.
    pub fn between(&self, first: &Key, last: &Key) -> Candidates {
        let ended = self.ends.partition_point(|end| self.chunks[end.chunk].last < *first);
        let before = self.ends[..ended].last().map_or(0, |end| end.rows_ended);
        let started = self.chunks.partition_point(|chunk| chunk.first <= *last);
        let chunks = self.chunks[..started].iter().filter(|chunk| chunk.last >= *first);
        Candidates { before, chunks: chunks.cloned().collect() }
    }
}
