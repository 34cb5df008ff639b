//! Who wrote a block's records, and how many errors each of them logged.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::About;
use crate::engine::base::SourceId;
use crate::engine::base::level::Level;
use crate::engine::format::ProducerKeys;
use crate::engine::index::{Attempt, Bits, Block};

/// Bounds the memory where each record names a component of its own.
const MOST_COMPONENTS: usize = 20_000;

/// The writer of a block's records. It is worked out once if they all have the same.
pub struct Writers<'a> {
    block: &'a Block<'a>,
    is_one: bool,
    latest: Option<About>,
}

impl<'a> Writers<'a> {
    pub fn new(block: &'a Block<'a>) -> Self {
        let is_one = block.layout.dialect.producer_keys == ProducerKeys::default()
            && block.index.label_sets.len() <= 1;
        Self { block, is_one, latest: None }
    }

    #[inline]
    pub fn of(&mut self, at: usize) -> &About {
        if !self.is_one {
            self.latest = None;
        }
        self.latest.get_or_insert_with(|| writer(self.block, at))
    }
}

fn writer(block: &Block, at: usize) -> About {
    let labels = block.index.labels(at);
    let label = |name: &str| labels.iter().find(|(key, _)| key == name).map(|(_, value)| value);
    // Signals are read from the text, so it is at hand.
    let names = block.names(at).unwrap_or_default();
    About {
        namespace: label("namespace").cloned().unwrap_or_default(),
        component: names.component,
        instance: names.instance,
        node: label("node").or(label("host")).cloned().unwrap_or_default(),
    }
}

/// By component and source. A source that holds one component has an entry even without errors.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ErrorCounts(BTreeMap<(String, SourceId), u64>);

impl ErrorCounts {
    pub(super) fn of(block: &Block, selected: &Bits) -> Attempt<Self> {
        let source = block.place.source;
        let errors = selected.iter().filter(|at| block.index.level_code(*at) >= Level::Error as u8);
        let mut counts = BTreeMap::new();
        if let Some(component) = block.sole_component() {
            counts.insert((component, source), errors.count() as u64);
        } else {
            for at in errors {
                *counts.entry((block.component(at)?, source)).or_default() += 1;
            }
        }
        Ok(Self(counts))
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (key, count) in other.0 {
            *self.0.entry(key).or_default() += count;
        }
        while self.0.len() > MOST_COMPONENTS {
            self.0.pop_last();
        }
    }

    pub fn of_component(&self, component: &str) -> u64 {
        let first = (component.to_owned(), SourceId::default());
        let counts = self.0.range(first..).take_while(|((name, _), _)| name == component);
        counts.map(|(_, count)| count).sum()
    }

    /// The component that logged more than half of a source's errors, or all of its records.
    pub fn main_component(&self, source: SourceId) -> Option<&str> {
        let in_source = self.0.iter().filter(|((_, id), _)| *id == source);
        let total: u64 = in_source.clone().map(|(_, count)| count).sum();
        let ((name, _), most) = in_source.max_by_key(|(_, count)| **count)?;
        (total == 0 || most * 2 > total).then_some(name)
    }
}
