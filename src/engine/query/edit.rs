//! Writing queries: what a click does to the text in the query box.

use std::ops::Range;

use super::parser::is_name;
use super::syntax::{Clause, ClauseKind, Role, Term, TermKind, Word};
use super::{Filter, Query};
use crate::engine::base::time::{NANOSECOND, READABLE, Span};
use crate::engine::base::value::Value;
use crate::engine::format::WILDCARD;

pub fn name(name: &str) -> String {
    if is_name(name) && !name.ends_with('-') {
        name.to_owned()
    } else {
        format!("`{}`", name.replace('\\', "\\\\").replace('`', "\\`"))
    }
}

pub fn quoted(text: &str) -> String {
    format!(
        "\"{}\"",
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r")
    )
}

pub fn literal(text: &str) -> String {
    let plain =
        !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_.-/:@+".contains(c));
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
    let [start, end] = [span.start, span.end]
        .map(|time| time.clamp(READABLE.start, READABLE.end - NANOSECOND).to_string());
    format!("time>={start} time<={end}")
}

pub fn join<S: AsRef<str>>(parts: &[S]) -> String {
    let parts: Vec<&str> =
        parts.iter().map(AsRef::as_ref).filter(|part| !part.is_empty()).collect();
    parts.join(" ")
}

/// Each edit gives the text of the new query.
impl Query {
    /// The text of a part of the query, in a form that means the same whatever is written after it.
    fn source(&self, span: &Range<usize>) -> String {
        // A lone quote in a bare word would be closed by the next quote that is added.
        let is_open = |word: &&Word| {
            let written = &self.syntax.text[word.span.clone()];
            !written.starts_with(['"', '`']) && written.matches('"').count() % 2 == 1
        };
        let open_words = self.syntax.words.iter().filter(is_open);
        let closed: Vec<_> =
            open_words.map(|word| (word.span.clone(), word.role.write(&word.text))).collect();
        self.syntax.rewritten(span, &closed)
    }

    fn sources<'c>(&self, clauses: impl IntoIterator<Item = &'c Clause>) -> String {
        join(&clauses.into_iter().map(|clause| self.source(&clause.span)).collect::<Vec<_>>())
    }

    fn record_clauses(&self) -> Vec<&Clause> {
        self.syntax.split().0.iter().filter(|clause| clause.kind != ClauseKind::Fields).collect()
    }

    /// The part that chooses, extends and sorts records.
    pub fn records_part(&self) -> String {
        self.sources(self.record_clauses())
    }

    /// The stages that choose columns, group, and work on the groups.
    pub fn shaping_part(&self) -> String {
        let (on_records, on_groups) = self.syntax.split();
        let fields = on_records.iter().filter(|clause| clause.kind == ClauseKind::Fields);
        self.sources(fields.chain(on_groups))
    }

    /// The query for its records alone.
    pub fn ungrouped(&self) -> Self {
        Self::parse(&self.records_part()).unwrap_or_default()
    }

    /// Whether it keeps only its first records, so that a filter in front of that would bring in others.
    pub fn has_head(&self) -> bool {
        self.record_clauses().iter().any(|clause| clause.kind == ClauseKind::Head)
    }

    /// With `stages` in place of those that shape its records.
    pub fn reshape(&self, stages: &str) -> String {
        join(&[&self.records_part(), stages])
    }

    /// For those of its records that pass `term`. A term that is there already is not repeated, and its opposite goes.
    pub fn narrow(&self, term: &str) -> String {
        if term.is_empty() {
            return self.text().to_owned();
        }
        let clauses = self.record_clauses();
        let last = clauses.len().saturating_sub(1);
        // Parsing the term after the other stages tells what its names mean there.
        let appended = format!("{} | where {term}", self.records_part());
        let parsed = Self::parse(&appended).unwrap_or_default();
        let added = parsed.syntax.clauses.last().and_then(|clause| clause.conditions.first());
        let added = added.map(Term::requirements).unwrap_or_default();

        let goes_last = self.has_head() || self.names_extracted_field(term);
        let place = if goes_last { last } else { 0 };
        let mut parts: Vec<String> =
            clauses.iter().map(|clause| self.source(&clause.span)).collect();
        match clauses.get(place).map(|clause| (clause.kind, &clause.conditions[..])) {
            Some((ClauseKind::Filter, [condition])) => {
                parts[place] = join(&[&self.without(condition, added), term])
            }
            Some((ClauseKind::Where, [condition])) => {
                parts[place] = join(&["| where", &self.without(condition, added), term]);
            }
            Some(_) => parts.push(format!("| where {term}")),
            None => parts.push(term.to_owned()),
        }
        parts.push(self.shaping_part());
        join(&parts)
    }

    /// With `term` in front of every stage, so that `head` counts only the records that pass it.
    pub fn restrict(&self, term: &str) -> String {
        let Some((filter, stages)) = self.syntax.clauses.split_first() else {
            return term.to_owned();
        };
        let conditions: String =
            filter.conditions.iter().map(|condition| self.without(condition, &[])).collect();
        join(&[&conditions, term, &self.sources(stages)])
    }

    fn names_extracted_field(&self, term: &str) -> bool {
        let is_extracted = |word: &Word| self.extracted.iter().any(|field| field.name == word.text);
        let words = Self::parse(term).unwrap_or_default().syntax.words;
        words.iter().any(|word| word.role == Role::Name && is_extracted(word))
    }

    /// The text of `condition`, ready to have `added` put after it: without their repeats and their opposites.
    fn without(&self, condition: &Term, added: &[Term]) -> String {
        let is_opposite = |a: &Filter, b: &Filter| matches!(a, Filter::Not(inner) if **inner == *b);
        let mut kept = Vec::new();
        for old in condition.requirements() {
            let clashes = added.iter().any(|new| {
                new.filter == old.filter
                    || is_opposite(&new.filter, &old.filter)
                    || is_opposite(&old.filter, &new.filter)
            });
            match old.kind {
                _ if clashes => {}
                TermKind::Any(_) => kept.push(format!("({})", self.source(&old.span))),
                _ => kept.push(self.source(&old.span)),
            }
        }
        join(&kept)
    }

    /// For the records of `pattern`, with its variable parts as the fields `v1`, `v2` and so on.
    pub fn extract_variables(&self, pattern: &str) -> String {
        let mut regex = String::from("(?m)");
        for (at, part) in pattern.split(WILDCARD).enumerate() {
            if at > 0 {
                regex += &format!("(?<v{at}>.*?)");
            }
            regex += &regex::escape(part).replace(' ', r"\s+");
        }
        if pattern.ends_with(WILDCARD) {
            regex.push('$');
        }
        let records = self.ungrouped().narrow(&equals("pattern", &pattern.into()));
        format!("{records} | extract {} from message", Role::Regex.write(&regex))
    }

    /// With its rows in the order `sort`; in their usual order if that is empty.
    pub fn sort_by(&self, sort: &str) -> String {
        let clauses = self.record_clauses();
        // A sort in front of `head` chooses the records, so it stays.
        let last_head = clauses.iter().rposition(|clause| clause.kind == ClauseKind::Head);
        let (choosing, ordering) = clauses.split_at(last_head.unwrap_or(0));
        let unsorted = ordering.iter().filter(|clause| clause.kind != ClauseKind::Sort);
        let records = self.sources(choosing.iter().chain(unsorted).copied());
        let sort = if sort.is_empty() { String::new() } else { format!("| sort {sort}") };
        join(&[records, sort, self.shaping_part()])
    }
}

impl Role {
    /// `text` as it is written in this role.
    pub fn write(self, text: &str) -> String {
        match self {
            Self::Name => name(text),
            Self::Value => literal(text),
            Self::Search => format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
            Self::Regex => format!("\"{}\"", text.replace('"', "\\\"")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn narrow(text: &str, term: &str) -> String {
        Query::parse(text).unwrap().narrow(term)
    }

    #[test]
    fn a_term_joins_the_filter_and_not_the_stages() {
        assert_eq!(narrow("a OR b | top verb", "x=1"), "(a OR b) x=1 | top verb");
        assert_eq!(narrow("\"a | b\" x=1", "-x=1"), "\"a | b\" -x=1");
        assert_eq!(
            narrow("| extract \"(?<n>\\d)\" | top n", "n=1"),
            "| extract \"(?<n>\\d)\" | where n=1 | top n"
        );
        assert_eq!(narrow("| extract \"(?<n>\\d)\"", "name=a"), "name=a | extract \"(?<n>\\d)\"");
        assert_eq!(Query::default().narrow("x=1"), "x=1");
    }

    #[test]
    fn only_whole_terms_are_taken_out() {
        let pattern = "pattern=\"failure; uid=<*> tty=ssh ruser=\"";
        assert_eq!(narrow(pattern, "tty=ssh"), format!("{pattern} tty=ssh"));
        assert_eq!(narrow("NOT x=1 a", "x=1"), "a x=1");
        assert_eq!(narrow("NOT (a x=1 b)", "x=1"), "NOT (a x=1 b) x=1");
        assert_eq!(narrow("x=\"1\" AND a", "x=1"), "a x=1");
        assert_eq!(narrow("5\" disk", "x=\"a b\""), "\"5\\\"\" disk x=\"a b\"");
    }

    #[test]
    fn a_term_follows_head() {
        assert_eq!(narrow("a | head 5", "x=1"), "a | head 5 | where x=1");
        assert_eq!(narrow("a | head 5 | where x=1", "-x=1"), "a | head 5 | where -x=1");
    }

    #[test]
    fn sorting_replaces_the_sort_unless_it_chooses_the_records() {
        let sort_by = |text, sort| Query::parse(text).unwrap().sort_by(sort);
        assert_eq!(
            sort_by("a | sort x | where b | fields x", "-y"),
            "a | where b | sort -y | fields x"
        );
        assert_eq!(sort_by("a | sort x", ""), "a");
        assert_eq!(sort_by("| sort x | head 5 | sort z", "y"), "| sort x | head 5 | sort y");
    }
}
