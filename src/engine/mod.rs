//! Bytes and queries in, plain data out. Nothing here knows of a browser, a file system or the time of day.
//!
//! A [`session::Session`] plans the work and merges the results. Each [`shard::Shard`] holds some of the blocks and
//! runs [`jobs`] on them. A host (the page or the CLI) carries messages between the two and reads the bytes.

pub mod analysis;
mod error;
pub mod expression;
pub mod format;
pub mod index;
pub mod input;
pub mod jobs;
pub mod level;
pub mod limits;
pub mod notebook;
pub mod output;
pub mod query;
pub mod report;
pub mod scan;
pub mod session;
pub mod settings;
pub mod shard;
#[cfg(any(test, feature = "fuzz"))]
pub mod testing;
#[cfg(test)]
mod tests;
pub mod time;
pub mod units;
pub mod value;

use serde::{Deserialize, Serialize};

pub use self::error::{Error, Result};

/// Sources are ordered as they were added, which breaks ties between equal times.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SourceId {
    pub file: u32,
    pub member: u32,
}

/// Identifies a record, and orders records: by time, then source, then position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RecordId {
    /// The record's time or, if it has none, its neighbour's.
    pub time: i64,
    pub source: SourceId,
    pub record: u64,
}

impl RecordId {
    /// Whether both are one record, even if its source's clock was corrected in between.
    pub fn is(self, other: Self) -> bool {
        self.source == other.source && self.record == other.record
    }
}
