//! The work that is done block by block, and how its parts are merged.

mod aggregate;
mod census;
mod rows;
mod select;
mod volume;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::aggregate::Aggregate;
pub use self::census::{Census, FieldCensus, HasField, Sampling, TakeCensus};
pub use self::rows::{Export, Locate, Row, Rows, extra_to};
pub use self::select::{Chunk, ChunkKeys, Cut, Hit, KeyOf, Matches, Select};
pub use self::volume::{Buckets, Levels, Volume};
use super::analysis::{breakdown, findings, latency, patterns, signals};
use super::index::{Block, Grams, Step};
use super::report;
use super::shard::{Running, encode};

pub trait Job: Clone + Into<AnyJob> + 'static {
    type Output: Default + Serialize + DeserializeOwned;

    /// The job reads only the records at its positions, so only their part of the text need be read.
    const READS_POSITIONS: bool = false;

    fn run(&self, block: &Block, positions: &[u32]) -> Step<Self::Output>;

    /// Parts arrive in any order.
    fn merge(&self, into: &mut Self::Output, part: Self::Output);

    /// Whether the blocks that are left can be skipped.
    fn has_enough(&self, _output: &Self::Output) -> bool {
        false
    }
}

/// A computation that a worker does once, on what jobs have gathered.
pub trait Task: Into<AnyTask> {
    type Output: Serialize + DeserializeOwned;

    fn compute(self) -> Self::Output;
}

/// Declares an enum with one variant for each type, so that any of them can be put into a message.
macro_rules! one_of {
    ($name:ident { $($variant:ident($type:ty)),* $(,)? } fn $method:ident($inner:ident) -> $output:ty { $body:expr }) => {
        #[derive(Clone, Serialize, Deserialize)]
        pub enum $name {
            $($variant(Box<$type>)),*
        }

        $(impl From<$type> for $name {
            fn from(inner: $type) -> Self {
                Self::$variant(Box::new(inner))
            }
        })*

        impl $name {
            #[inline(never)]
            pub fn $method(self) -> $output {
                match self {
                    $(Self::$variant($inner) => $body),*
                }
            }
        }
    };
}

one_of! {
    AnyJob {
        Select(Select),
        Cut(Cut),
        ChunkKeys(ChunkKeys),
        KeyOf(KeyOf),
        Rows(Rows),
        Export(Export),
        Locate(Locate),
        Volume(Volume),
        Aggregate(Aggregate),
        TakeCensus(TakeCensus),
        HasField(HasField),
        PrepareSearch(PrepareSearch),
        Shapes(patterns::Shapes),
        Tally(patterns::Tally),
        Signals(signals::Collect),
        Latency(latency::Plot),
        Breakdown(breakdown::Breakdown),
        Excerpt(report::Excerpt),
        LearnSecrets(report::LearnSecrets),
        Proofread(report::Proofread),
    }
    fn start(job) -> Box<dyn Running> { start(*job) }
}

one_of! {
    AnyTask {
        Cluster(patterns::Cluster),
        Diagnose(findings::Diagnose),
    }
    fn compute(task) -> Vec<u8> { encode(&task.compute()) }
}

fn start<J: Job>(job: J) -> Box<dyn Running> {
    Box::new((job, J::Output::default()))
}

/// Builds the filter that lets later searches skip the block.
#[derive(Clone, Serialize, Deserialize)]
pub struct PrepareSearch;

impl Job for PrepareSearch {
    type Output = ();

    fn run(&self, block: &Block, _: &[u32]) -> Step<()> {
        block.cached(&(), true, || Ok(Grams::of(block.text()?))).map(drop)
    }

    fn merge(&self, (): &mut (), (): ()) {}
}
