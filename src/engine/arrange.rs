//! Stable sorting that is compiled once.
//!
//! The standard library's sorts are compiled again for each place that calls them, at 6 KB each, and the page is
//! downloaded. These sort positions instead, whatever the items are. `clippy.toml` points here.

use std::cmp::Ordering;

pub trait Arrange<T> {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn arrange_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K);

    fn arrange(&mut self)
    where
        T: Ord,
    {
        self.arrange_by(T::cmp);
    }
}

impl<T> Arrange<T> for [T] {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        permute(order(self.len(), &|a, b| compare(&self[a], &self[b])), &mut |a, b| self.swap(a, b));
    }

    /// Each key is worked out once.
    fn arrange_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        permute(order(keys.len(), &|a, b| keys[a].cmp(&keys[b])), &mut |a, b| self.swap(a, b));
    }
}

/// For each place, the position that its item comes from.
#[expect(clippy::disallowed_methods)]
#[inline(never)]
fn order(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut positions: Vec<usize> = (0..length).collect();
    positions.sort_by(|a, b| compare(*a, *b));
    positions
}

/// Follows each cycle of `order` once.
#[inline(never)]
fn permute(mut order: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..order.len() {
        let mut place = start;
        while let from = std::mem::replace(&mut order[place], place)
            && from != start
            && from != place
        {
            swap(place, from);
            place = from;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        #[expect(clippy::disallowed_methods)]
        fn it_sorts_as_the_standard_library_does(mut items: Vec<(bool, u8)>) {
            let mut wanted = items.clone();
            wanted.sort_by_key(|(key, _)| *key);
            items.arrange_by_key(|(key, _)| *key);
            prop_assert_eq!(items, wanted);
        }
    }
}
