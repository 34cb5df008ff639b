//! `dedup`, `related` and `delta`, which judge a record by the others that have its key.
//!
//! [`Scatter`] packs an entry for each record into the partition of its key. [`Judge`] then puts
//! one partition in order, and marks records for their blocks.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::engine::base::RecordId;
use crate::engine::base::value::Value;
use crate::engine::index::{Attempt, Block, BlockId, Job, Task};
use crate::engine::query::compute::{subtract, to_operand};
use crate::engine::query::partitions::{Partitions, Pass, Pieces, hash_of, pack, unpack};
use crate::engine::query::stored::Mark;
use crate::engine::query::{Action, Batch, Filter, Relate, Selection};

/// A key as two hashes. With 128 bits, no two keys of any log have the same.
type Fingerprint = [[u8; 8]; 2];

#[derive(Serialize, Deserialize)]
struct Entry {
    key: Fingerprint,
    id: RecordId,
    block: BlockId,
    position: u32,
    /// For `delta` the record's value, and for `related` whether it is a match.
    value: Value,
}

#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct Scatter {
    pub selection: Selection,
    pub relate: Relate,
    /// The sorted hashes of the only keys that matter, if those are known.
    pub only: Option<Vec<u64>>,
    pub pass: Pass,
}

impl Job for Scatter {
    type Output = Partitions;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<Partitions> {
        let mut partitions = Partitions::default();
        let matches = self.selection.of(block)?;
        let candidates = match self.relate.action {
            Action::Related => {
                Selection { filter: Filter::default(), ..self.selection }.of(block)?
            }
            _ => matches.clone(),
        };
        if candidates.is_empty() {
            return Ok(partitions);
        }
        let batch = Batch::Block(block);
        let keys = batch.values_of_each(self.relate.keys.iter().map(|key| &key.expr))?;
        let operands = batch.values_of_each(self.relate.operand())?;
        let mut positions: Vec<usize> = candidates.iter().collect();
        block.put_in_time_order(&mut positions);

        let mut seen = FxHashSet::default();
        for at in positions {
            let key: Vec<Value> = keys.iter().map(|values| values.get(at)).collect();
            let hash = hash_of(&key, 0);
            let is_wanted = self.only.as_ref().is_none_or(|only| only.binary_search(&hash).is_ok());
            if !is_wanted || key.iter().any(Value::is_null) {
                continue;
            }
            let key = [hash.to_le_bytes(), hash_of(&key, 1).to_le_bytes()];
            let value = match self.relate.action {
                // Only the first of a block can be the first of all.
                Action::Dedup if !seen.insert(key) => continue,
                Action::Dedup => Value::Null,
                Action::Related => Value::Bool(matches.contains(at)),
                Action::Delta(_) => match to_operand(&operands[0].get(at)) {
                    Some(value) => value,
                    None => continue,
                },
            };
            let id = block.id(at);
            let entry = Entry { key, id, block: block.place.block, position: at as u32, value };
            partitions.add(&self.pass, hash, &entry);
        }
        Ok(partitions)
    }

    fn merge(&self, into: &mut Partitions, part: Partitions) {
        into.merge(part);
    }

    fn has_enough(&self, partitions: &Partitions) -> bool {
        partitions.exceeds(self.pass.budget)
    }

    fn fills_an_answer(&self, partitions: &Partitions) -> bool {
        partitions.fills_an_answer()
    }
}

/// Gives the packed marks of each block.
#[derive(Clone, Serialize, Deserialize)]
pub struct Judge {
    pub action: Action,
    pub pieces: Pieces,
}

impl Task for Judge {
    type Output = Vec<(BlockId, ByteBuf)>;

    fn compute(self) -> Self::Output {
        let mut entries: Vec<Entry> = Vec::new();
        unpack(&self.pieces, &mut |entry| entries.push(entry));
        drop(self.pieces);
        entries.sort_unstable_by_key(|entry| (entry.key.map(u64::from_le_bytes), entry.id));

        let mut by_block = FxHashMap::<BlockId, ByteBuf>::default();
        let mut mark = |entry: &Entry, number: Option<f64>| {
            let mark: Mark = (entry.position, number);
            let piece: &mut ByteBuf = by_block.entry(entry.block).or_default();
            pack(&mark, piece);
        };
        for group in entries.chunk_by(|a, b| a.key == b.key) {
            match self.action {
                Action::Dedup => mark(&group[0], None),
                Action::Related => {
                    if group.iter().any(|entry| entry.value == Value::Bool(true)) {
                        group.iter().for_each(|entry| mark(entry, None));
                    }
                }
                Action::Delta(_) => {
                    for (before, entry) in group.iter().zip(&group[1..]) {
                        if let Some(Value::Number(delta)) = subtract(&entry.value, &before.value) {
                            mark(entry, Some(delta));
                        }
                    }
                }
            }
        }
        by_block.into_iter().collect()
    }
}
