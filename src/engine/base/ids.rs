//! The names of sources and records.

use serde::{Deserialize, Serialize};

use super::time::Instant;

/// Sources are ordered as they were added, which breaks ties between equal times.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct SourceId {
    pub file: u32,
    pub member: u32,
}

/// Identifies a record, and orders records: by time, then source, then position.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct RecordId {
    /// The record's time or, if it has none, its neighbour's.
    pub time: Instant,
    pub source: SourceId,
    pub record: u64,
}

impl RecordId {
    /// Whether no record of their source lies between the two.
    pub fn adjoins(self, other: Self) -> bool {
        self.source == other.source && self.record.abs_diff(other.record) == 1
    }

    /// Whether both are one record, even if its source's clock was corrected in between.
    pub fn is(self, other: Self) -> bool {
        self.source == other.source && self.record == other.record
    }
}
