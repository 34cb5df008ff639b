//! Templates turn the shapes of messages into patterns. `analysis::patterns` learns them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::engine::format::WILDCARD;

/// The templates that stand for several shapes, by their number of words, the most particular
/// first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Templates(pub BTreeMap<usize, Vec<Template>>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Template {
    pub words: String,
    /// The same with variables in a row as one, so that templates of several lengths can be one
    /// pattern.
    pub pattern: String,
}

impl Templates {
    /// A shape that fits no template is its own pattern.
    pub fn pattern_of<'a>(&'a self, shape: &'a str) -> &'a str {
        let Some(templates) = self.0.get(&shape.split(' ').count()) else { return shape };
        let fitting = templates.iter().find(|template| Template::covers(&template.words, shape));
        fitting.map_or(shape, |template| &template.pattern)
    }
}

impl Template {
    /// Whether the words of a template stand for `shape`, which has as many.
    pub fn covers(words: &str, shape: &str) -> bool {
        words.split(' ').zip(shape.split(' ')).all(|(general, word)| covers_word(general, word))
    }
}

/// A template's word is itself, a wildcard, or `key=` and a wildcard.
fn covers_word(general: &str, word: &str) -> bool {
    match general.strip_suffix(WILDCARD) {
        Some(key) if key.is_empty() || key.ends_with('=') => word.starts_with(key),
        _ => general == word,
    }
}
