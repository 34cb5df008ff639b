//! What the records of any system mean: patterns, findings and comparisons.

pub mod compare;
pub mod difference;
pub mod findings;
pub mod patterns;
pub mod signals;
mod significance;
pub mod summary;
