//! The two steps to a diagnosis as work for the workers, with all the rules and all the systems.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::SYSTEMS;
use crate::engine::analysis::findings::{
    Diagnosis, EarlyFinding, Facts, SourceProfile, diagnose, early_findings,
};
use crate::engine::analysis::requests::{Detail, Sampling};
use crate::engine::analysis::rules::{OwnRules, RuleSet};
use crate::engine::analysis::signals::{Collector, Runs, Scale, Signals};
use crate::engine::base::SourceId;
use crate::engine::index::{Attempt, Block, Job, Task};
use crate::engine::query::Selection;

#[derive(Clone, Serialize, Deserialize)]
pub struct Collect {
    pub selection: Selection,
    pub rules: OwnRules,
    pub scales: BTreeMap<SourceId, Scale>,
    pub sampling: Sampling,
}

impl Collect {
    /// Whether it finds the same as `earlier` in the sources which that knew, given the same rules.
    pub fn goes_on_from(&self, earlier: &Self) -> bool {
        let is_kept = |(source, scale): (&SourceId, &Scale)| self.scales.get(source) == Some(scale);
        self.sampling == earlier.sampling && earlier.scales.iter().all(is_kept)
    }
}

impl Job for Collect {
    type Output = Signals;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<Signals> {
        let selected = self.selection.of(block)?;
        let scale = self.scales.get(&block.place.source).copied().unwrap_or_default();
        let collector = Collector { rules: &compiled(&self.rules), systems: SYSTEMS, scale };
        let mut signals = collector.collect(block, &selected)?;
        signals.requests = self.sampling.sample(block, &selected, Detail::Common)?;
        Ok(signals)
    }

    fn merge(&self, into: &mut Signals, part: Signals) {
        into.merge(part);
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Diagnose {
    pub sources: BTreeMap<SourceId, SourceProfile>,
    /// In parts, so that one which the session keeps need not be copied to be sent.
    pub signals: Vec<Arc<Signals>>,
    pub rules: OwnRules,
}

impl Task for Diagnose {
    type Output = Diagnosis;

    fn compute(self) -> Diagnosis {
        let mut parts = self.signals.into_iter().map(Arc::unwrap_or_clone);
        let mut signals = parts.next().unwrap_or_default();
        for part in parts {
            signals.merge(part);
        }
        diagnose(&Facts::new(&compiled(&self.rules), SYSTEMS, self.sources, signals))
    }
}

/// A look at the runs of the blocks that have been read so far.
#[derive(Clone, Serialize, Deserialize)]
pub struct Glance {
    pub sources: BTreeMap<SourceId, SourceProfile>,
    pub runs: Runs,
    pub rules: OwnRules,
}

impl Task for Glance {
    type Output = Vec<EarlyFinding>;

    fn compute(self) -> Vec<EarlyFinding> {
        let signals = Signals { runs: self.runs, ..Signals::default() };
        early_findings(&Facts::new(&compiled(&self.rules), SYSTEMS, self.sources, signals))
    }
}

fn compiled(rules: &OwnRules) -> Arc<RuleSet> {
    // A setup is checked when it is read, and the catalog by its tests.
    rules.with_bundled().unwrap_or_else(|error| panic!("{error}"))
}
