//! Entries that are too many for one place, packed into bytes and divided by the hash of their key.
//!
//! Entries with one key are in one partition, so a worker can finish each partition apart from the
//! others. The session only passes the bytes on.

use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::engine::base::limits;
use crate::engine::base::value::Value;

/// With so many, a partition of ten million groups is merged in about 30 MiB.
const PARTITIONS: usize = 64;
/// A worker answers once it has packed this much, so that no message is large.
const ANSWER_BYTES: usize = 4 * limits::MIB;

/// How much memory a query may take for its groups.
#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct Budget {
    /// More groups than this are packed.
    pub unpacked_groups: usize,
    pub packed_bytes: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { unpacked_groups: limits::UNPACKED_GROUPS, packed_bytes: limits::PACKED_BYTES }
    }
}

/// The partitions that one pass over the records collects. If they do not fit the budget, it is
/// replaced by two passes with half as many each.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Pass {
    pub partitions: Range<usize>,
    pub budget: Budget,
}

impl Pass {
    pub fn whole(budget: Budget) -> Self {
        Self { partitions: 0..PARTITIONS, budget }
    }

    /// `None` if it has only one partition.
    pub fn halves(&self) -> Option<[Self; 2]> {
        let Range { start, end } = self.partitions;
        let middle = start.midpoint(end);
        let halves = [start..middle, middle..end].map(|partitions| Self { partitions, ..*self });
        (middle > start).then_some(halves)
    }
}

/// The entries of one partition, in pieces that each hold whole entries.
pub type Pieces = Vec<ByteBuf>;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Partitions {
    /// It is empty until the first entry is added.
    pieces: Vec<Pieces>,
    bytes: usize,
}

impl Partitions {
    pub fn is_used(&self) -> bool {
        !self.pieces.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn fills_an_answer(&self) -> bool {
        self.bytes > ANSWER_BYTES
    }

    pub fn exceeds(&self, budget: Budget) -> bool {
        self.bytes > budget.packed_bytes
    }

    /// Adds `entry`, unless its partition is for another pass.
    pub fn add(&mut self, pass: &Pass, hash: u64, entry: &impl Serialize) {
        if !self.is_used() {
            self.pieces = vec![Vec::new(); PARTITIONS];
        }
        let partition = (hash % PARTITIONS as u64) as usize;
        if !pass.partitions.contains(&partition) {
            return;
        }
        let pieces = &mut self.pieces[partition];
        let mut piece = pieces.pop().unwrap_or_default();
        let before = piece.len();
        pack(entry, &mut piece);
        self.bytes += piece.len() - before;
        pieces.push(piece);
    }

    pub fn merge(&mut self, other: Self) {
        if other.is_used() {
            self.pieces.resize_with(PARTITIONS, Vec::new);
        }
        for (pieces, more) in self.pieces.iter_mut().zip(other.pieces) {
            pieces.extend(more);
        }
        self.bytes += other.bytes;
    }

    /// Those that hold any entry.
    pub fn into_filled(self) -> Vec<Pieces> {
        self.pieces.into_iter().filter(|pieces| !pieces.is_empty()).collect()
    }
}

/// It goes by the values' text, so that `200` and `"200"` meet.
pub fn hash_of(key: &[Value], seed: u64) -> u64 {
    key.iter().fold(seed, |hash, value| xxh3_64_with_seed(value.to_text().as_bytes(), hash))
}

pub fn pack(entry: &impl Serialize, piece: &mut Vec<u8>) {
    postcard::to_io(entry, piece).expect("entries hold only what postcard can write");
}

/// Calls `visit` with each entry that was packed into `pieces`.
pub fn unpack<T: DeserializeOwned>(pieces: &[ByteBuf], visit: &mut dyn FnMut(T)) {
    for piece in pieces {
        let mut rest = &piece[..];
        while let Ok((entry, after)) = postcard::take_from_bytes(rest) {
            visit(entry);
            rest = after;
        }
    }
}
