//! The systems that need code of their own, beyond the rules in the catalog.

pub mod kubernetes;
pub mod latency;

use crate::engine::index::Record;

/// The value of a field that a system works out from a record, such as `trace.phase`.
pub fn derive_field(name: &str, record: &Record) -> Option<String> {
    kubernetes::operation::derive_field(name, record)
}
