//! The jobs that answer queries.

mod aggregate;
mod census;
mod components;
mod context;
mod labels;
mod periods;
mod relate;
mod rows;
mod select;
mod volume;

use serde::{Deserialize, Serialize};

pub use self::aggregate::Aggregate;
pub use self::census::{Census, HasField, Sampling, TakeCensus};
pub use self::components::{
    ComponentBuckets, ComponentCounts, ComponentVolume, CountComponents, Counts, MOST_COMPONENTS,
};
pub use self::context::{FindEdges, Near};
pub use self::labels::FindLabels;
pub use self::periods::{FindPeriods, Period, SHORTEST_GAP};
pub use self::relate::{Judge, Scatter};
pub use self::rows::{Locate, Row, Rows, extra_to};
pub use self::select::{Chunk, ChunkKeys, Cut, Hit, KeyOf, Matches, Select};
pub use self::volume::{BucketSeries, Buckets, Levels, Volume};
use crate::engine::index::{Attempt, Block, Job};

/// Builds the filter that lets later searches skip the block.
#[derive(Clone, Serialize, Deserialize)]
pub struct PrepareSearch;

impl Job for PrepareSearch {
    type Output = ();

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<()> {
        block.prepare_search()
    }

    fn merge(&self, (): &mut (), (): ()) {}
}
