//! What `dedup`, `related` and `delta` found out about each record.
//!
//! That depends on other blocks, so a worker cannot work it out again. It keeps it until the
//! session says that no query refers to it any more.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::partitions::{Pieces, unpack};
use crate::engine::index::{Attempt, Bits, Block, BlockId, Weigh};

/// The position of a record that was chosen, and its number if it has one.
pub type Mark = (u32, Option<f64>);

/// Refers to the marks of one stage. They are kept for as long as there is a copy of this.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Stored(Arc<u64>);

/// The marks of one block.
pub struct Marks {
    pub records: Bits,
    /// By position. It is empty if no mark has a number.
    pub numbers: Vec<f64>,
}

impl Weigh for Marks {
    fn bytes(&self) -> usize {
        self.records.bytes() + size_of_val(&self.numbers[..])
    }
}

impl Stored {
    pub fn unique() -> Self {
        // Several sessions may share their workers.
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(Arc::new(NEXT.fetch_add(1, Ordering::Relaxed)))
    }

    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    pub fn marks(&self, block: &Block) -> Attempt<Rc<Marks>> {
        block.cached(self, true, || {
            let mut marks = Marks { records: Bits::none(block.len()), numbers: Vec::new() };
            let store: Option<&MarkStore> = block.context.attachment();
            let pieces = store.and_then(|store| store.0.get(&(*self.0, block.place.block)));
            unpack(pieces.map_or(&[], Vec::as_slice), &mut |(position, number): Mark| {
                let at = position as usize;
                // A report's excerpt stands in its block's place, with fewer records.
                if at >= block.len() {
                    return;
                }
                marks.records.insert(at);
                if let Some(number) = number {
                    marks.numbers.resize(block.len(), 0.0);
                    marks.numbers[at] = number;
                }
            });
            Ok(marks)
        })
    }
}

/// The packed marks that one worker keeps.
#[derive(Default)]
pub struct MarkStore(FxHashMap<(u64, BlockId), Pieces>);

impl MarkStore {
    pub fn keep(&mut self, stored: &Stored, marks: Vec<(BlockId, ByteBuf)>) {
        for (block, piece) in marks {
            self.0.entry((*stored.0, block)).or_default().push(piece);
        }
    }

    pub fn forget(&mut self, stored: &Stored) {
        self.0.retain(|(id, _), _| *id != *stored.0);
    }
}
