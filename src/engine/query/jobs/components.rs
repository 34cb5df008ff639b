//! Records and errors counted by component and time, for the timeline's lanes.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::BucketSeries;
use crate::engine::base::level::Level;
use crate::engine::index::{Attempt, Block, Column, Job};
use crate::engine::query::{Field, Selection};

/// Bounds the answer where each record names a component of its own. The first by name are kept.
pub const MOST_COMPONENTS: usize = 5000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub records: u64,
    /// Those of the records whose level is `error` or worse.
    pub errors: u64,
}

impl Counts {
    pub fn add(&mut self, other: Self) {
        self.records += other.records;
        self.errors += other.errors;
    }

    fn of_record(block: &Block, at: usize) -> Self {
        let is_error = block.index.level_code(at) >= Level::Error as u8;
        Self { records: 1, errors: u64::from(is_error) }
    }
}

/// By the name of the component. One without selected records is left out.
pub type ComponentCounts = BTreeMap<String, Counts>;

#[derive(Clone, Serialize, Deserialize)]
pub struct CountComponents(pub Selection);

impl Job for CountComponents {
    type Output = ComponentCounts;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<ComponentCounts> {
        let selected = self.0.of(block)?;
        if selected.is_empty() {
            return Ok(ComponentCounts::new());
        }
        let components = BlockComponents::of(block)?;
        let mut counts = vec![Counts::default(); components.names.len()];
        for at in selected.iter() {
            counts[components.place_of(at)].add(Counts::of_record(block, at));
        }
        let mut by_name = ComponentCounts::new();
        for (name, counts) in components.names.into_iter().zip(counts) {
            if counts.records > 0 {
                by_name.entry(name).or_default().add(counts);
            }
        }
        keep_first(&mut by_name);
        Ok(by_name)
    }

    fn merge(&self, into: &mut ComponentCounts, part: ComponentCounts) {
        for (name, counts) in part {
            into.entry(name).or_default().add(counts);
        }
        keep_first(into);
    }

    fn is_repeated(&self) -> bool {
        self.0.is_open_ended()
    }
}

fn keep_first(counts: &mut ComponentCounts) {
    while counts.len() > MOST_COMPONENTS {
        counts.pop_last();
    }
}

/// For each component, its counts in each bucket. One without selected records is left out.
pub type ComponentBuckets = BTreeMap<String, Vec<Counts>>;

#[derive(Clone, Serialize, Deserialize)]
pub struct ComponentVolume {
    pub selection: Selection,
    pub buckets: BucketSeries,
    /// The records of any others are not counted.
    pub components: Vec<String>,
}

impl Job for ComponentVolume {
    type Output = ComponentBuckets;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<ComponentBuckets> {
        let selected = self.selection.of(block)?;
        if selected.is_empty() {
            return Ok(ComponentBuckets::new());
        }
        let present = BlockComponents::of(block)?;
        let lane_of = |name: &String| self.components.iter().position(|wanted| wanted == name);
        let lanes: Vec<Option<usize>> = present.names.iter().map(lane_of).collect();

        let mut counts = vec![Vec::new(); self.components.len()];
        for at in selected.iter() {
            let Some(lane) = lanes[present.place_of(at)] else { continue };
            let Some(bucket) = self.buckets.of(block.sort_time(at)) else { continue };
            if counts[lane].is_empty() {
                counts[lane] = vec![Counts::default(); self.buckets.count()];
            }
            counts[lane][bucket].add(Counts::of_record(block, at));
        }
        let named = self.components.iter().cloned().zip(counts);
        Ok(named.filter(|(_, counts)| !counts.is_empty()).collect())
    }

    fn merge(&self, into: &mut ComponentBuckets, part: ComponentBuckets) {
        for (name, counts) in part {
            let sums = into.entry(name).or_default();
            sums.resize(counts.len(), Counts::default());
            for (sum, counts) in sums.iter_mut().zip(counts) {
                sum.add(counts);
            }
        }
    }

    fn is_repeated(&self) -> bool {
        self.selection.is_open_ended()
    }
}

/// The components of a block's records.
struct BlockComponents {
    names: Vec<String>,
    /// Its codes are places in `names`. Most blocks have one component, and need no column.
    column: Option<Rc<Column>>,
}

impl BlockComponents {
    fn of(block: &Block) -> Attempt<Self> {
        if let Some(name) = block.sole_component() {
            return Ok(Self { names: vec![name], column: None });
        }
        let column = Field::Component.column(block)?;
        let name = |code| column.value(code).to_text().into_owned();
        let names = (0..column.codes()).map(name).collect();
        Ok(Self { names, column: Some(column) })
    }

    #[inline(always)]
    fn place_of(&self, at: usize) -> usize {
        self.column.as_ref().map_or(0, |column| column.code(at))
    }
}
