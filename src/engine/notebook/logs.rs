//! The open logs, and how well the logs of an entry fit them.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::base::SourceId;
use crate::engine::index::SourceInfo;
use crate::engine::input::LogId;
use crate::engine::session::Snapshot;

pub struct Logs<'s> {
    sources: Vec<&'s SourceInfo>,
    /// A bundle has thousands of sources, and every entry about it names them all.
    found: RefCell<FxHashMap<LogId, Vec<&'s SourceInfo>>>,
}

impl<'s> Logs<'s> {
    fn new(sources: impl Iterator<Item = &'s SourceInfo>) -> Self {
        Self { sources: sources.collect(), found: RefCell::default() }
    }

    /// The sources whose records are open, in them or in an identical one.
    pub fn open(snapshot: &'s Snapshot) -> Self {
        Self::new(
            snapshot.sources.iter().filter(|source| source.is_open() || source.copy_of.is_some()),
        )
    }

    pub fn all(snapshot: &'s Snapshot) -> Self {
        Self::new(snapshot.sources.iter())
    }

    pub fn one(snapshot: &'s Snapshot, source: SourceId) -> Self {
        Self::new(snapshot.source(source).into_iter())
    }

    pub fn ids(&self) -> Vec<LogId> {
        let mut ids: Vec<LogId> =
            self.sources.iter().filter_map(|source| source.identity.current()).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// The sources that are `log`, or have grown from it.
    pub fn find(&self, log: LogId) -> Vec<&'s SourceInfo> {
        let search =
            || self.sources.iter().copied().filter(|source| source.identity.is(log)).collect();
        self.found.borrow_mut().entry(log).or_insert_with(search).clone()
    }

    pub fn has_any(&self, logs: &[LogId]) -> bool {
        logs.iter().any(|log| !self.find(*log).is_empty())
    }

    /// Whether `logs` are these and no others.
    pub fn are(&self, logs: &[LogId]) -> bool {
        self.likeness(logs) == 1.0
    }

    /// Of all the logs that are here or in `logs`, the share that is in both.
    pub fn likeness(&self, logs: &[LogId]) -> f64 {
        let in_both: FxHashSet<SourceId> =
            logs.iter().flat_map(|log| self.find(*log)).map(|source| source.id).collect();
        let not_open = logs.iter().filter(|log| self.find(**log).is_empty()).count();
        in_both.len() as f64 / (self.sources.len() + not_open) as f64
    }

    /// The one of `logs` that was opened first.
    pub fn first_of(&self, logs: &[LogId]) -> Option<SourceId> {
        logs.iter().flat_map(|log| self.find(*log)).map(|source| source.id).min()
    }
}
