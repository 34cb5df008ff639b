//! Whatever was worked out about a block and can be worked out again, kept within a budget.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::BlockId;

/// About what an entry costs beside its value.
const ENTRY_BYTES: usize = 128;

/// The memory that a cached value takes.
pub trait Weigh {
    fn bytes(&self) -> usize;
}

struct Entry {
    value: Rc<dyn Any>,
    bytes: usize,
    /// The cache's count of uses when this was last used.
    used: u64,
    /// It follows from the block's text alone, and so outlives a change of its place, clock or
    /// patterns.
    lasting: bool,
}

#[derive(Default)]
pub struct Cache {
    blocks: RefCell<FxHashMap<BlockId, FxHashMap<u64, Entry>>>,
    bytes: Cell<usize>,
    uses: Cell<u64>,
}

impl Cache {
    pub fn key(what: &impl Hash) -> u64 {
        let mut hasher = DefaultHasher::new();
        what.hash(&mut hasher);
        hasher.finish()
    }

    pub fn get<T: 'static>(&self, block: BlockId, key: u64) -> Option<Rc<T>> {
        let mut blocks = self.blocks.borrow_mut();
        let entry = blocks.get_mut(&block)?.get_mut(&key)?;
        entry.used = self.count_use();
        entry.value.clone().downcast().ok()
    }

    pub fn insert<T: Weigh + 'static>(
        &self,
        block: BlockId,
        key: u64,
        lasting: bool,
        value: T,
    ) -> Rc<T> {
        let bytes = value.bytes() + ENTRY_BYTES;
        let value = Rc::new(value);
        let entry = Entry { value: value.clone(), bytes, used: self.count_use(), lasting };
        let old = self.blocks.borrow_mut().entry(block).or_default().insert(key, entry);
        self.bytes.set(self.bytes.get() + bytes - old.map_or(0, |old| old.bytes));
        value
    }

    fn count_use(&self) -> u64 {
        self.uses.set(self.uses.get() + 1);
        self.uses.get()
    }

    /// Drops the entries that `keep` does not want, of one block or of all.
    fn retain(&mut self, only: Option<BlockId>, keep: impl Fn(&Entry) -> bool) {
        let blocks = self.blocks.get_mut();
        let swept: Vec<_> = match only {
            Some(block) => blocks.get_mut(&block).into_iter().collect(),
            None => blocks.values_mut().collect(),
        };
        for entries in swept {
            for (_, dropped) in entries.extract_if(|_, entry| !keep(entry)) {
                *self.bytes.get_mut() -= dropped.bytes;
            }
        }
    }

    pub fn forget(&mut self, block: BlockId) {
        self.retain(Some(block), |_| false);
        self.blocks.get_mut().remove(&block);
    }

    /// Drops what depends on more than the text, for one block or for all.
    pub fn invalidate(&mut self, block: Option<BlockId>) {
        self.retain(block, |entry| entry.lasting);
    }

    /// Once over `budget`, drops the least recently used entries until a quarter of it is free.
    #[inline(never)]
    pub fn trim(&mut self, budget: usize) {
        if self.bytes.get() <= budget {
            return;
        }
        let entries = self.blocks.get_mut().values().flat_map(|entries| entries.values());
        let mut by_age: Vec<(u64, usize)> =
            entries.map(|entry| (entry.used, entry.bytes)).collect();
        by_age.sort_unstable();
        let mut kept_bytes = 0;
        for (used, bytes) in by_age.into_iter().rev() {
            kept_bytes += bytes;
            if kept_bytes > budget / 4 * 3 {
                return self.retain(None, |entry| entry.used > used);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::index::Bits;

    #[test]
    fn the_least_recently_used_goes_first() {
        let mut cache = Cache::default();
        for key in 0..3 {
            cache.insert(0, key, true, Bits::none(8000));
        }
        cache.get::<Bits>(0, 0);
        cache.trim(3100);
        assert_eq!([0, 1, 2].map(|key| cache.get::<Bits>(0, key).is_some()), [true, false, true]);
    }
}
