//! Where a report's records came from, so that they count once when that is open too.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::engine::base::to_json;
use crate::engine::input::Identity;

/// Stands for exactly the records of one source, whatever it is called. Reports store this, so its
/// JSON and its hash are a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RecordSet {
    hash: u64,
    pub records: u64,
}

impl RecordSet {
    pub fn new(identity: &Identity, bytes: u64, records: u64) -> Self {
        let described = to_json(&(identity.current(), bytes));
        Self { hash: xxh3_64(described.as_bytes()), records }
    }
}

/// Reports store this, so its JSON is a format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The name of one of the report's sources.
    pub source: String,
    /// The log, and each earlier report, that holds all of that source's records.
    pub within: Vec<RecordSet>,
}
