//! What the records mean: operations and their phases, patterns, findings and comparisons.

pub mod breakdown;
pub mod compare;
pub mod difference;
pub mod findings;
pub mod latency;
pub mod links;
pub mod operation;
pub mod patterns;
pub mod phases;
pub mod signals;
mod significance;
mod storage_keys;
pub mod summary;
