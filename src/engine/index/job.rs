//! The two kinds of work that a worker can be given.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Attempt, Block};

/// Work that is done block by block, and whose parts merge into one answer.
pub trait Job: Clone + Serialize + 'static {
    type Output: Default + Serialize + DeserializeOwned;

    /// The job reads only the records at its positions, so only their part of the text need be
    /// read.
    const READS_POSITIONS: bool = false;

    fn run(&self, block: &Block, positions: &[u32]) -> Attempt<Self::Output>;

    /// Parts arrive in any order.
    fn merge(&self, into: &mut Self::Output, part: Self::Output);

    /// Whether it is run again each time that a log grows. Each block's output is then cached, so
    /// that only new blocks cost time. Such a job has no positions.
    fn is_repeated(&self) -> bool {
        false
    }

    /// Whether the blocks that are left can be skipped.
    fn has_enough(&self, _output: &Self::Output) -> bool {
        false
    }

    /// Whether a worker should send this much, before it goes on with its other blocks.
    fn fills_an_answer(&self, _output: &Self::Output) -> bool {
        false
    }
}

/// A computation that a worker does once, on what jobs have gathered.
pub trait Task {
    type Output: Serialize + DeserializeOwned;

    fn compute(self) -> Self::Output;
}
