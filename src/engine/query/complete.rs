//! What may be typed next, and what was probably meant.

use std::ops::Range;

use super::parse_stage::STAGES;
use super::parser::in_name;
use super::{Field, Query, Token, TokenKind, edit};
use crate::engine::base::level::Level;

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
    pub kind: &'static str,
}

pub fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let score = |known: &str| {
        let known = known.to_lowercase();
        let is_part = known.rsplit('.').next() == Some(&name);
        if is_part { 0.9 } else { strsim::normalized_damerau_levenshtein(&name, &known) }
    };
    known
        .map(|known| (score(known), known))
        .filter(|(score, _)| *score >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))
        .map(|(_, known)| known)
}

/// Completions for the word that ends at `cursor`.
pub fn at(text: &str, cursor: usize, fields: &[Known]) -> Vec<Completion> {
    const AGGREGATES: [&str; 10] =
        ["count()", "avg(", "sum(", "min(", "max(", "p50(", "p90(", "p99(", "distinct(", "share("];
    let before = text.get(..cursor).unwrap_or(text);
    let head = before.trim_end_matches(in_name);
    let typed = before[head.len()..].trim_start_matches('-');
    let head = &before[..before.len() - typed.len()];
    let is_pipe =
        |token: &Token| token.kind == TokenKind::Operator && &head[token.span.clone()] == "|";
    let last_pipe = Query::tokens(head).into_iter().rfind(is_pipe);
    let stage = last_pipe.map(|pipe| head[pipe.span.end..].trim_start());
    let names = |suffix: &str| -> Vec<String> {
        let names = fields
            .iter()
            .map(|field| edit::name(&field.name))
            .chain(Field::BUILT_IN.map(|(name, _)| name.to_owned()));
        names.map(|name| name + suffix).collect()
    };
    let compared =
        head.strip_suffix(['=', '<', '>']).map(|rest| rest.trim_end_matches(['!', '<', '>', '=']));
    let (kind, mut options): (_, Vec<String>) = match (compared, stage) {
        _ if head.matches('"').count() % 2 == 1 => return Vec::new(),
        (Some(rest), _) if rest.ends_with("level") => {
            ("value", Level::ALL.map(|level| level.name().to_owned()).into())
        }
        (Some(rest), _) => {
            let field = fields
                .iter()
                .filter(|field| rest.ends_with(&edit::name(&field.name)))
                .max_by_key(|field| field.name.len());
            (
                "value",
                field
                    .iter()
                    .flat_map(|field| &field.values)
                    .map(|value| edit::literal(value))
                    .collect(),
            )
        }
        (None, Some("")) if head.trim_end().ends_with('|') => {
            ("stage", STAGES.map(|stage| format!("{stage} ")).into())
        }
        (None, Some(stage))
            if (stage.starts_with("stats") || stage.starts_with("timechart"))
                && !stage.contains(" by ")
                && !stage.ends_with('(') =>
        {
            let after_call = stage.trim_end().ends_with(')');
            if after_call {
                ("keyword", vec!["by ".to_owned(), "as ".to_owned()])
            } else {
                ("aggregate", AGGREGATES.map(str::to_owned).into())
            }
        }
        (None, Some(stage)) if !stage.is_empty() && !stage.starts_with("where") => {
            ("field", names(""))
        }
        (None, _) if typed.is_empty() => return Vec::new(),
        (None, _) => ("field", names("=")),
    };
    let lower = typed.to_lowercase();
    let place = |option: &String| option.to_lowercase().trim_start_matches(['"', '`']).find(&lower);
    let mut seen = std::collections::BTreeSet::new();
    options.retain(|option| {
        option != typed
            && place(option).is_some_and(|at| at == 0 || lower.len() > 2)
            && seen.insert(option.clone())
    });
    options.sort_by_cached_key(|option| place(option) != Some(0));
    options
        .into_iter()
        .take(10)
        .map(|text| Completion { span: head.len()..before.len(), text, kind })
        .collect()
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
        assert!(complete("\"a ve").is_empty());
    }
}
