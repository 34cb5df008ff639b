//! Whatever was worked out about a block and can be worked out again, kept within a budget.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::BlockId;

pub trait Weigh {
    fn bytes(&self) -> usize;
}

struct Entry {
    value: Rc<dyn Any>,
    bytes: usize,
    used: u64,
    /// It follows from the block's text alone, and so outlives a change of its place, clock or patterns.
    lasting: bool,
}

#[derive(Default)]
pub struct Cache {
    blocks: RefCell<FxHashMap<BlockId, FxHashMap<u64, Entry>>>,
    bytes: Cell<usize>,
    clock: Cell<u64>,
}

impl Cache {
    pub fn key(what: &impl Hash) -> u64 {
        let mut hasher = std::hash::DefaultHasher::new();
        what.hash(&mut hasher);
        std::hash::Hasher::finish(&hasher)
    }

    pub fn get<T: 'static>(&self, block: BlockId, key: u64) -> Option<Rc<T>> {
        let mut blocks = self.blocks.borrow_mut();
        let entry = blocks.get_mut(&block)?.get_mut(&key)?;
        entry.used = self.clock.replace(self.clock.get() + 1);
        entry.value.clone().downcast().ok()
    }

    pub fn insert<T: Weigh + 'static>(
        &self,
        block: BlockId,
        key: u64,
        lasting: bool,
        value: T,
    ) -> Rc<T> {
        let (bytes, value) = (value.bytes() + 128, Rc::new(value));
        let entry = Entry {
            value: value.clone(),
            bytes,
            used: self.clock.replace(self.clock.get() + 1),
            lasting,
        };
        let old = self.blocks.borrow_mut().entry(block).or_default().insert(key, entry);
        self.bytes.set(self.bytes.get() + bytes - old.map_or(0, |old| old.bytes));
        value
    }

    fn retain(&mut self, only: Option<BlockId>, keep: impl Fn(&Entry) -> bool) {
        let bytes = self.bytes.get_mut();
        let mut sweep = |entries: &mut FxHashMap<u64, Entry>| {
            *bytes -= entries
                .extract_if(|_, entry| !keep(entry))
                .map(|(_, entry)| entry.bytes)
                .sum::<usize>()
        };
        match only {
            Some(block) => self.blocks.get_mut().get_mut(&block).into_iter().for_each(&mut sweep),
            None => self.blocks.get_mut().values_mut().for_each(&mut sweep),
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
        if self.bytes.get() > budget {
            let entries = self.blocks.get_mut().values().flat_map(|entries| entries.values());
            let mut ages: Vec<(u64, usize)> =
                entries.map(|entry| (entry.used, entry.bytes)).collect();
            ages.sort();
            let mut kept = 0;
            let too_old = ages.iter().rev().find(|(_, bytes)| {
                kept += bytes;
                kept > budget / 4 * 3
            });
            if let Some(&(used, _)) = too_old {
                self.retain(None, |entry| entry.used > used);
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
        (0..3).for_each(|key| _ = cache.insert(0, key, true, Bits::none(8000)));
        cache.get::<Bits>(0, 0);
        cache.trim(3100);
        assert_eq!([0, 1, 2].map(|key| cache.get::<Bits>(0, key).is_some()), [true, false, true]);
    }
}
