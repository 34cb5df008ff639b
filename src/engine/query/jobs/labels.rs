//! Looking for a word among the labels that wrappers give to records, such as a pod's name.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::engine::index::{Attempt, Block, Job};

/// Gives the names of the labels whose value holds this word, which is in lower case.
#[derive(Clone, Serialize, Deserialize)]
pub struct FindLabels(pub String);

impl Job for FindLabels {
    type Output = BTreeSet<String>;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<Self::Output> {
        let labels = block.index.label_sets.iter().flatten();
        let holding = labels.filter(|(_, value)| value.to_lowercase().contains(&self.0));
        Ok(holding.map(|(name, _)| name.clone()).collect())
    }

    fn merge(&self, into: &mut Self::Output, part: Self::Output) {
        into.extend(part);
    }
}
