//! How often each of some names occurred.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Far more than a finding lists, and few enough to keep for each of thousands of runs.
const MOST_NAMES: usize = 64;

/// It keeps the names that sort first. Unlike the commonest, those are the same however the records
/// were split into blocks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NameCounts(BTreeMap<String, u64>);

impl NameCounts {
    pub(super) fn add(&mut self, name: &str, count: u64) {
        if name.is_empty() || self.has_no_room_for(name) {
            return;
        }
        if let Some(known) = self.0.get_mut(name) {
            *known += count;
            return;
        }
        self.0.insert(name.to_owned(), count);
        if self.0.len() > MOST_NAMES {
            self.0.pop_last();
        }
    }

    fn has_no_room_for(&self, name: &str) -> bool {
        self.0.len() == MOST_NAMES && self.names().next_back().is_some_and(|last| name > last)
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
        names.sort_by_key(|(_, count)| Reverse(**count));
        names.into_iter().map(|(name, _)| name.as_str()).collect()
    }

    pub fn is_subset_of(&self, other: &Self) -> bool {
        self.names().all(|name| other.0.contains_key(name))
    }
}
