//! Patterns: messages with their variable parts replaced by `<*>`.
//!
//! Workers mask each message into a shape. The distinct shapes are clustered in one place, in
//! sorted order, so the result does not depend on the order of lines. The templates then go back to
//! the workers.

mod cluster;
mod tally;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

pub use self::cluster::Cluster;
pub use self::tally::{Pattern, Tallied, Tally};
use crate::engine::index::{Attempt, Block, Job};
use crate::engine::query::Field;

/// Beyond this many shapes, those with the smallest hashes stand for the rest.
const MOST_SHAPES: usize = 20_000;

/// Gathers the distinct shapes, by their hashes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Shapes;

impl Job for Shapes {
    type Output = BTreeMap<u64, String>;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<Self::Output> {
        let column = Field::Shape.column(block)?;
        let shapes = (0..column.codes()).filter_map(|code| column.raw(code));
        let with_hash = |text: &str| (xxh3_64(text.as_bytes()), text.to_owned());
        Ok(shapes.map(|shape| with_hash(shape.text)).collect())
    }

    fn merge(&self, into: &mut Self::Output, part: Self::Output) {
        into.extend(part);
        while into.len() > MOST_SHAPES {
            into.pop_last();
        }
    }
}
