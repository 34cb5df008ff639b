//! What may be typed next, and what was probably meant.

use std::collections::BTreeSet;
use std::ops::Range;

use super::aggregate::{Argument, Signature};
use super::compute::FUNCTIONS;
use super::syntax::{is_name_character, stage_names};
use super::{Field, Query, TokenKind, edit};
use crate::engine::base::level::Level;

/// So many completions fit under the query box. That is one for each stage.
const MOST_COMPLETIONS: usize = 13;
/// Fewer typed letters than this occur inside too many names, so they must start the name.
const LEAST_LETTERS_INSIDE: usize = 3;
/// A name that shares less than half its letters with another is not a slip for it.
const LEAST_SIMILARITY: f64 = 0.5;
/// `status` is this near to `http.status`: nearer than most slips of one letter.
const SIMILARITY_OF_LAST_PART: f64 = 0.9;

/// A field that the loaded records have, with its commonest values.
pub struct Known<'a> {
    pub name: String,
    pub values: Vec<&'a str>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    /// What it replaces.
    pub span: Range<usize>,
    pub text: String,
    /// A word for what it is, which is shown beside it.
    pub kind: &'static str,
}

/// The name among `known` that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let mut best = None;
    let mut best_similarity = LEAST_SIMILARITY;
    for candidate in known {
        let similarity = similarity(&name, &candidate.to_lowercase());
        let wins_tie = similarity == best_similarity && best.is_none_or(|best| candidate < best);
        if similarity > best_similarity || wins_tie {
            best = Some(candidate);
            best_similarity = similarity;
        }
    }
    best
}

fn similarity(name: &str, known: &str) -> f64 {
    if known.rsplit('.').next() == Some(name) {
        return SIMILARITY_OF_LAST_PART;
    }
    strsim::normalized_damerau_levenshtein(name, known)
}

/// Completions for the word that ends at `cursor`.
pub fn at(text: &str, cursor: usize, fields: &[Known]) -> Vec<Completion> {
    let up_to_cursor = text.get(..cursor).unwrap_or(text);
    let word_start = up_to_cursor.trim_end_matches(is_name_character).len();
    // A dash in front negates or reverses, and is no part of the word.
    let typed = up_to_cursor[word_start..].trim_start_matches('-');
    let span = up_to_cursor.len() - typed.len()..up_to_cursor.len();

    let Some(expected) = Expected::after(&text[..span.start]) else { return Vec::new() };
    // Where a filter or a formula starts, any word may follow, so nothing is offered unasked.
    if matches!(expected, Expected::Comparison | Expected::Formula) && typed.is_empty() {
        return Vec::new();
    }
    let kind = expected.kind();
    let options = best_matches(expected.options(fields), typed);
    options.into_iter().map(|text| Completion { span: span.clone(), text, kind }).collect()
}

/// What belongs at a place in a query. The query is unfinished, so this goes by its text and
/// tokens, and not by its tree.
#[derive(Clone, Copy, PartialEq)]
enum Expected<'a> {
    /// A value of the field with which this text ends.
    ValueAfter(&'a str),
    Stage,
    Aggregate,
    KeywordAfterAggregate,
    Field,
    /// A field or a function.
    Formula,
    Comparison,
}

impl<'a> Expected<'a> {
    /// `None` inside quotes.
    fn after(before: &'a str) -> Option<Self> {
        if before.matches('"').count() % 2 == 1 {
            return None;
        }
        if last_stage(before).is_some_and(|stage| stage.starts_with("eval")) {
            // The name in front of the first `=` is a new one.
            return last_stage(before)?.contains('=').then_some(Self::Formula);
        }
        if before.ends_with(['=', '<', '>']) {
            return Some(Self::ValueAfter(before.trim_end_matches(['!', '<', '>', '='])));
        }
        let Some(stage) = last_stage(before) else { return Some(Self::Comparison) };
        let has_aggregates = stage.starts_with("stats") || stage.starts_with("timechart");
        let among_aggregates = has_aggregates && !stage.contains(" by ") && !stage.ends_with('(');
        Some(if stage.is_empty() {
            Self::Stage
        } else if stage.starts_with("where") {
            Self::Comparison
        } else if stage.starts_with("context") || stage.ends_with(" as ") {
            return None;
        } else if !among_aggregates {
            Self::Field
        } else if stage.trim_end().ends_with(')') {
            Self::KeywordAfterAggregate
        } else {
            Self::Aggregate
        })
    }

    fn kind(self) -> &'static str {
        match self {
            Self::ValueAfter(_) => "value",
            Self::Stage => "stage",
            Self::Aggregate => "aggregate",
            Self::KeywordAfterAggregate => "keyword",
            Self::Formula => "formula",
            Self::Field | Self::Comparison => "field",
        }
    }

    fn options(self, fields: &[Known]) -> Vec<String> {
        match self {
            Self::ValueAfter(before) => values(before, fields),
            Self::Stage => stage_names().map(|stage| format!("{stage} ")).collect(),
            Self::Aggregate => aggregates(),
            Self::KeywordAfterAggregate => vec!["by ".to_owned(), "as ".to_owned()],
            Self::Field => field_names(fields).collect(),
            Self::Formula => {
                let functions = FUNCTIONS.iter().map(|function| format!("{}(", function.name()));
                field_names(fields).chain(functions).collect()
            }
            Self::Comparison => field_names(fields).map(|name| name + "=").collect(),
        }
    }
}

/// The text after the last `|` that separates stages.
fn last_stage(text: &str) -> Option<&str> {
    let pipe = Query::tokens(text)
        .into_iter()
        .rfind(|token| token.kind == TokenKind::Operator && &text[token.span.clone()] == "|")?;
    Some(text[pipe.span.end..].trim_start())
}

fn field_names(fields: &[Known]) -> impl Iterator<Item = String> {
    let own = fields.iter().map(|field| edit::name(&field.name));
    own.chain(Field::BUILT_IN.map(|(name, _)| name.to_owned()))
}

/// The values of the field with which `before` ends.
fn values(before: &str, fields: &[Known]) -> Vec<String> {
    if before.ends_with("level") {
        return Level::ALL.iter().map(|level| level.name().to_owned()).collect();
    }
    let fitting = fields.iter().filter(|field| before.ends_with(&edit::name(&field.name)));
    match fitting.max_by_key(|field| field.name.len()) {
        Some(field) => field.values.iter().map(|value| edit::literal(value)).collect(),
        None => Vec::new(),
    }
}

fn aggregates() -> Vec<String> {
    let mut calls = Vec::new();
    for signature in Signature::all() {
        let parentheses = if signature.argument == Argument::OptionalField { "()" } else { "(" };
        calls.extend(signature.names.iter().map(|name| format!("{name}{parentheses}")));
    }
    calls
}

/// The options that start with `typed`, and then those that hold it further on.
fn best_matches(options: Vec<String>, typed: &str) -> Vec<String> {
    let wanted = typed.to_lowercase();
    let mut seen = BTreeSet::new();
    let mut starting = Vec::new();
    let mut holding = Vec::new();
    for option in options {
        if option == typed || !seen.insert(option.clone()) {
            continue;
        }
        match option.to_lowercase().trim_start_matches(['"', '`']).find(&wanted) {
            Some(0) => starting.push(option),
            Some(_) if wanted.len() >= LEAST_LETTERS_INSIDE => holding.push(option),
            _ => {}
        }
    }
    starting.into_iter().chain(holding).take(MOST_COMPLETIONS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn complete(text: &str) -> Vec<String> {
        let fields = [Known { name: "verb".to_owned(), values: vec!["PUT", "GET x"] }];
        at(text, text.len(), &fields).into_iter().map(|completion| completion.text).collect()
    }

    #[test]
    fn what_is_offered_follows_the_place() {
        assert_eq!(complete("a -ve"), ["verb="]);
        assert_eq!(complete("verb="), ["PUT", "\"GET x\""]);
        assert_eq!(complete("level>=w"), ["warn"]);
        assert_eq!(complete("a | t"), ["timechart ", "top "]);
        assert_eq!(complete("| stats p9"), ["p90(", "p99("]);
        assert_eq!(complete("| stats count() by v"), ["verb"]);
        assert_eq!(complete("| de"), ["delta ", "dedup "]);
        assert_eq!(complete("| stats fi"), ["first("]);
        assert_eq!(complete("| eval a = coa"), ["coalesce("]);
        assert_eq!(complete("| eval a = lower(v"), ["verb"]);
        assert_eq!(complete("| related v"), ["verb"]);
        assert!(complete("\"a ve").is_empty());
    }
}
