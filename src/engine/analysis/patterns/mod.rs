//! Patterns: messages with their variable parts replaced by `<*>`.
//!
//! Workers mask each message into a shape. The distinct shapes are clustered in one place, in sorted order, so the
//! result does not depend on the order of lines. The templates then go back to the workers.

mod cluster;
mod mask;
mod tally;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::cluster::Cluster;
pub use self::mask::mask;
pub use self::tally::{Pattern, Tallied, Tally};
use crate::engine::index::{Block, Step};
use crate::engine::jobs::Job;
use crate::engine::query::Field;

pub const WILDCARD: &str = "<*>";
/// Beyond this many shapes, those with the smallest hashes stand for the rest.
const MOST_SHAPES: usize = 20_000;

/// The templates that stand for several shapes, by their number of words, the most particular first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Patterns(BTreeMap<usize, Vec<Template>>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Template {
    words: String,
    /// The same with variables in a row as one, so that templates of several lengths can be one pattern.
    pattern: String,
}

impl Patterns {
    pub fn of_shape<'a>(&'a self, shape: &'a str) -> &'a str {
        let fits = |template: &&Template| {
            template.words.split(' ').zip(shape.split(' ')).all(|(general, word)| covers(general, word))
        };
        self.0
            .get(&shape.split(' ').count())
            .and_then(|templates| templates.iter().find(fits))
            .map_or(shape, |template| &template.pattern)
    }
}

/// A template's word is itself, a wildcard, or `key=` and a wildcard.
fn covers(general: &str, word: &str) -> bool {
    general == word
        || general
            .strip_suffix(WILDCARD)
            .is_some_and(|key| (key.is_empty() || key.ends_with('=')) && word.starts_with(key))
}

/// Gathers the distinct shapes, by their hashes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Shapes;

impl Job for Shapes {
    type Output = BTreeMap<u64, String>;

    fn run(&self, block: &Block, _: &[u32]) -> Step<Self::Output> {
        let column = Field::Shape.column(block)?;
        let shapes = (0..column.codes()).filter_map(|code| column.raw(code));
        Ok(shapes.map(|shape| (xxhash_rust::xxh3::xxh3_64(shape.text.as_bytes()), shape.text.to_owned())).collect())
    }

    fn merge(&self, into: &mut Self::Output, part: Self::Output) {
        into.extend(part);
        while into.len() > MOST_SHAPES {
            into.pop_last();
        }
    }
}
