//! The systems that need code of their own, beyond the rules in the catalog.

mod ci;
mod diagnosis;
pub mod kubernetes;
pub mod latency;

pub use self::diagnosis::{Collect, Diagnose, Glance};
use crate::engine::analysis::System;
use crate::engine::index::Record;

pub const SYSTEMS: &[&dyn System] = &[&kubernetes::Kubernetes, &ci::Ci];

/// The value of a field that a system works out from a record, such as `trace.phase`.
pub fn derive_field(name: &str, record: &Record) -> Option<String> {
    kubernetes::operation::derive_field(name, record)
}
