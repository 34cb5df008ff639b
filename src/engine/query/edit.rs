//! Writing queries: what a click does to the text in the query box.

use super::parser::is_name;
use super::{Query, TokenKind};
use crate::engine::analysis::patterns::WILDCARD;
use crate::engine::time::{READABLE, Span, rfc3339};
use crate::engine::value::Value;

pub fn name(name: &str) -> String {
    if is_name(name) && !name.ends_with('-') {
        name.to_owned()
    } else {
        format!("`{}`", name.replace('\\', "\\\\").replace('`', "\\`"))
    }
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r"))
}

pub fn literal(text: &str) -> String {
    let plain = !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_.-/:@+".contains(c));
    if plain { text.to_owned() } else { quoted(text) }
}

pub fn equals(field: &str, value: &Value) -> String {
    if value.is_null() {
        format!("-{}=*", name(field))
    } else {
        format!("{}={}", name(field), literal(&value.to_text()))
    }
}

/// A filter for any of `values`.
pub fn one_of<'v>(field: &str, values: impl Iterator<Item = &'v str>) -> String {
    match &values.map(literal).collect::<Vec<_>>()[..] {
        [one] => format!("{}={one}", name(field)),
        many => format!("{}=({})", name(field), many.join(",")),
    }
}

/// A filter for the times from the start of `span` to its end, both included.
pub fn during(span: Span) -> String {
    let [start, end] = [span.start, span.end].map(|time| rfc3339(time.clamp(READABLE.start, READABLE.end - 1)));
    format!("time>={start} time<={end}")
}

/// Where each `|` of `text` is, and then where it ends.
fn stage_starts(text: &str) -> impl Iterator<Item = usize> {
    let pipes = Query::tokens(text)
        .into_iter()
        .filter(|token| token.kind == TokenKind::Operator && &text[token.span.clone()] == "|");
    pipes.map(|token| token.span.start).chain([text.len()])
}

/// The filter of `text`, and its stages with their first `|`.
pub fn split(text: &str) -> (&str, &str) {
    let (filter, stages) = text.split_at(stage_starts(text).next().unwrap_or(0));
    (filter.trim(), stages.trim())
}

/// The part of `text` that chooses and extends records, and the rest from the first stage that reshapes them.
pub fn split_records(text: &str) -> (&str, &str) {
    let reshapes = |at: &usize| {
        text.get(at + 1..).is_none_or(|stage| {
            ["stats", "timechart", "top", "fields"].iter().any(|name| stage.trim_start().starts_with(name))
        })
    };
    let (records, rest) = text.split_at(stage_starts(text).find(reshapes).unwrap_or(0));
    (records.trim(), rest.trim())
}

pub fn join(parts: &[&str]) -> String {
    parts.iter().copied().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
}

/// `text` with `term` added to its filter. A term that is there already is not repeated, and its opposite goes.
pub fn narrow(text: &str, term: &str) -> String {
    let extracted = |query: Query| {
        query.extracted.iter().any(|field| term.trim_start_matches(['-', '(']).starts_with(&name(&field.name)))
    };
    if Query::parse(text).is_ok_and(extracted) {
        let (records, rest) = split_records(text);
        return join(&[records, "| where", term, rest]);
    }
    let (filter, stages) = split(text);
    let has_or = Query::tokens(filter)
        .iter()
        .any(|token| token.kind == TokenKind::Keyword && &filter[token.span.clone()] == "OR");
    if has_or {
        return join(&[&format!("({filter})"), term, stages]);
    }
    let opposite = term.strip_prefix('-').map_or_else(|| format!("-{term}"), str::to_owned);
    let others = format!(" {filter} ").replace(&format!(" {opposite} "), " ").replace(&format!(" {term} "), " ");
    join(&[others.trim(), term, stages])
}

/// `text` with `stages` in place of those that reshape its records.
pub fn reshape(text: &str, stages: &str) -> String {
    join(&[split_records(text).0, stages])
}

/// A query for the records of `pattern`, with its variable parts as the fields `v1`, `v2` and so on.
pub fn extract_variables(text: &str, pattern: &str) -> String {
    let parts = pattern.split(WILDCARD).map(|part| regex::escape(part).replace(' ', r"\s+").replace('"', "\\\""));
    let regex: String =
        parts.enumerate().map(|(at, part)| if at == 0 { part } else { format!("(?<v{at}>.*?){part}") }).collect();
    let end = if pattern.ends_with(WILDCARD) { "$" } else { "" };
    format!(
        "{} | extract \"(?m){regex}{end}\" from message",
        narrow(split(text).0, &equals("pattern", &pattern.into()))
    )
}

/// `text` with `sort` as its only sort of records; none if `sort` is empty.
pub fn sort_by(text: &str, sort: &str) -> String {
    let (records, rest) = split_records(text);
    let starts: Vec<usize> = stage_starts(records).collect();
    let stages = starts
        .windows(2)
        .map(|pair| records[pair[0]..pair[1]].trim())
        .filter(|stage| !stage[1..].trim_start().starts_with("sort"));
    let sort = if sort.is_empty() { String::new() } else { format!("| sort {sort}") };
    join(&[split(records).0].into_iter().chain(stages).chain([&*sort, rest]).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_joins_the_filter_and_not_the_stages() {
        assert_eq!(narrow("a OR b | top verb", "x=1"), "(a OR b) x=1 | top verb");
        assert_eq!(narrow("\"a | b\" x=1", "-x=1"), "\"a | b\" -x=1");
        assert_eq!(narrow("| extract \"(?<n>\\d)\" | top n", "n=1"), "| extract \"(?<n>\\d)\" | where n=1 | top n");
    }

    #[test]
    fn sorting_replaces_the_sort() {
        assert_eq!(sort_by("a | sort x | where b | fields x", "-y"), "a | where b | sort -y | fields x");
        assert_eq!(sort_by("a | sort x", ""), "a");
    }
}
