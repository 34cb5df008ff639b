//! How often each of some names occurred.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// If there are more than `MOST` names, it keeps those that sort first. Unlike the commonest, those
/// are the same however the records were split into blocks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NameCounts<const MOST: usize = { usize::MAX }>(BTreeMap<String, u64>);

impl<const MOST: usize> NameCounts<MOST> {
    pub(super) fn add(&mut self, name: &str, count: u64) {
        if name.is_empty() || self.has_no_room_for(name) {
            return;
        }
        if let Some(known) = self.0.get_mut(name) {
            *known += count;
            return;
        }
        self.0.insert(name.to_owned(), count);
        if self.0.len() > MOST {
            self.0.pop_last();
        }
    }

    fn has_no_room_for(&self, name: &str) -> bool {
        self.0.len() == MOST && self.names().next_back().is_some_and(|last| name > last)
    }

    pub(super) fn merge(&mut self, other: &Self) {
        for (name, count) in &other.0 {
            self.add(name, *count);
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// In alphabetical order.
    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Commonest first.
    pub fn ranked(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.0.iter().collect();
        names.sort_by_cached_key(|(_, count)| Reverse(**count));
        names.into_iter().map(|(name, _)| name.as_str()).collect()
    }

    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn is_subset_of(&self, other: &Self) -> bool {
        self.names().all(|name| other.contains(name))
    }

    pub fn shares_a_name_with(&self, other: &Self) -> bool {
        self.names().any(|name| other.contains(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::tests::findings;

    #[test]
    fn the_busiest_client_comes_first_whatever_its_name() {
        let line = |client: &str| {
            format!("time=2025-03-07T09:15:30Z msg=served client={client} duration=20s\n")
        };
        let others: String = (0..900).map(|number| line(&format!("app-{number}"))).collect();
        let log = others + &line("zebra").repeat(3);
        assert_eq!(findings(&[("a.log", &log)])[0].affected.clients[0], "zebra");
    }

    #[test]
    fn a_limit_keeps_the_same_names_in_any_order() {
        let count = |names: [&str; 4]| {
            let mut counts = NameCounts::<2>::default();
            for name in names {
                counts.add(name, 1);
            }
            counts
        };
        assert_eq!(count(["c", "b", "a", "b"]), count(["a", "b", "b", "c"]));
    }
}
