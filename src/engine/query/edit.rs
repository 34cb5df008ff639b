//! Writing queries: what a click does to the text in the query box.

use std::ops::Range;

use super::syntax::{Clause, ClauseKind, Role, Syntax, Term, TermKind, is_name};
use super::{Filter, Query};
use crate::engine::base::time::{Instant, NANOSECOND, READABLE, Span};
use crate::engine::base::value::Value;
use crate::engine::format::WILDCARD;

/// A name as it is written in a query.
pub fn name(name: &str) -> String {
    // A dash in front of `>` would be read as an arrow.
    if is_name(name) && !name.ends_with('-') {
        return name.to_owned();
    }
    let escaped = name.replace('\\', "\\\\").replace('`', "\\`");
    format!("`{escaped}`")
}

/// A value in quotes.
pub fn quoted(text: &str) -> String {
    let escaped = escape_quotes(text).replace('\n', "\\n").replace('\r', "\\r");
    format!("\"{escaped}\"")
}

fn escape_quotes(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}

/// A value, in quotes only if it needs them.
pub fn literal(text: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "_.-/:@+".contains(character);
    if !text.is_empty() && text.chars().all(is_plain) { text.to_owned() } else { quoted(text) }
}

/// A filter for one value of a field, or for its absence.
pub fn equals(field: &str, value: &Value) -> String {
    if value.is_null() {
        format!("-{}=*", name(field))
    } else {
        format!("{}={}", name(field), literal(&value.to_text()))
    }
}

/// A filter for any of `values`.
pub fn one_of<'v>(field: &str, values: impl Iterator<Item = &'v str>) -> String {
    let literals: Vec<String> = values.map(literal).collect();
    match &literals[..] {
        [one] => format!("{}={one}", name(field)),
        many => format!("{}=({})", name(field), many.join(",")),
    }
}

/// A filter for the times from the start of `span` to its end, both included.
pub fn during(span: Span) -> String {
    let readable = |time: Instant| time.clamp(READABLE.start, READABLE.end - NANOSECOND);
    format!("time>={} time<={}", readable(span.start), readable(span.end))
}

/// What follows `eval`. A formula that was typed without a name is named after itself.
pub fn assignment(typed: String) -> String {
    if Syntax::parse(&format!("| eval {typed}")).is_ok() {
        return typed;
    }
    format!("{} = {typed}", name(&typed))
}

/// The parts that are not empty, with a space between two.
pub fn join<S: AsRef<str>>(parts: &[S]) -> String {
    let parts: Vec<&str> =
        parts.iter().map(AsRef::as_ref).filter(|part| !part.is_empty()).collect();
    parts.join(" ")
}

impl Role {
    /// `text` as it is written in this role.
    pub fn write(self, text: &str) -> String {
        match self {
            Self::Name => name(text),
            Self::Value => literal(text),
            Self::Text => quoted(text),
            Self::Search => format!("\"{}\"", escape_quotes(text)),
            Self::Regex => format!("\"{}\"", text.replace('"', "\\\"")),
        }
    }
}

/// Each edit gives the text of the new query.
impl Query {
    /// The part that chooses, extends and sorts records.
    pub fn records_part(&self) -> String {
        self.text_of_clauses(self.record_clauses())
    }

    /// The stages that choose columns, group, and work on the groups.
    pub fn shaping_part(&self) -> String {
        let (on_records, on_groups) = self.syntax.split();
        let fields = on_records.iter().filter(|clause| is_fields(clause));
        self.text_of_clauses(fields.chain(on_groups))
    }

    /// The query for its records alone.
    pub fn ungrouped(&self) -> Self {
        Self::parse(&self.records_part()).unwrap_or_default()
    }

    /// Whether it has a stage such as `head` or `dedup`, in front of which a filter would bring in
    /// other records.
    pub fn looks_at_other_records(&self) -> bool {
        self.record_clauses().into_iter().any(Clause::looks_at_other_records)
    }

    /// How many records it shows on each side of every match.
    pub fn context(&self) -> u64 {
        let mut clauses = self.record_clauses().into_iter();
        let records = clauses.find_map(|clause| match clause.kind {
            ClauseKind::Context { records, around: None } => Some(records),
            _ => None,
        });
        records.unwrap_or(0)
    }

    /// With so many `records` around each match, in place of any context that it has.
    pub fn with_context(&self, records: u64) -> String {
        let others = self.record_clauses().into_iter().filter(|clause| !is_context(clause));
        let context = if records == 0 { String::new() } else { format!("| context {records}") };
        join(&[self.text_of_clauses(others), context, self.shaping_part()])
    }

    /// With `stage` after those that choose its records.
    pub fn with_stage(&self, stage: &str) -> String {
        join(&[&self.records_part(), stage, &self.shaping_part()])
    }

    /// With `stages` in place of those that shape its records.
    pub fn reshape(&self, stages: &str) -> String {
        join(&[&self.records_part(), stages])
    }

    /// For those of its records that pass `term`. A term that is there already is not repeated,
    /// and its opposite is taken out.
    pub fn narrow(&self, term: &str) -> String {
        if term.is_empty() {
            return self.text().to_owned();
        }
        let clauses = self.record_clauses();
        let goes_last = self.looks_at_other_records() || self.names_extracted_field(term);
        let place = if goes_last { clauses.len().saturating_sub(1) } else { 0 };
        let added = self.requirements_of(term);

        let mut parts: Vec<String> =
            clauses.iter().map(|clause| self.text_of(&clause.span)).collect();
        match clauses.get(place).map(|clause| &clause.kind) {
            Some(ClauseKind::Filter(condition)) => {
                parts[place] = join(&[&self.make_room_for(&added, condition), term]);
            }
            Some(ClauseKind::Where(condition)) => {
                parts[place] = join(&["| where", &self.make_room_for(&added, condition), term]);
            }
            Some(_) => parts.push(format!("| where {term}")),
            None => parts.push(term.to_owned()),
        }
        parts.push(self.shaping_part());
        join(&parts)
    }

    /// With `term` in front of every stage, so that `head` counts only the records that pass it.
    pub fn restrict(&self, term: &str) -> String {
        let [Clause { kind: ClauseKind::Filter(condition), .. }, stages @ ..] =
            &self.syntax.clauses[..]
        else {
            return term.to_owned();
        };
        join(&[&self.make_room_for(&[], condition), term, &self.text_of_clauses(stages)])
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
        // Otherwise the last variable, being lazy, would match nothing.
        if pattern.ends_with(WILDCARD) {
            regex.push('$');
        }
        let records = self.ungrouped().narrow(&equals("pattern", &pattern.into()));
        format!("{records} | extract {} from message", Role::Regex.write(&regex))
    }

    /// With its rows in the order `sort`, or in their usual order if that is empty.
    pub fn sort_by(&self, sort: &str) -> String {
        let clauses = self.record_clauses();
        // A sort in front of `head` chooses the records, so it stays.
        let last_head = clauses.iter().rposition(|clause| clause.is_head());
        let (choosing, ordering) = clauses.split_at(last_head.unwrap_or(0));
        let unsorted = ordering.iter().filter(|clause| !matches!(clause.kind, ClauseKind::Sort(_)));
        let records = self.text_of_clauses(choosing.iter().chain(unsorted).copied());
        let sort = if sort.is_empty() { String::new() } else { format!("| sort {sort}") };
        join(&[records, sort, self.shaping_part()])
    }

    fn record_clauses(&self) -> Vec<&Clause> {
        let (on_records, _) = self.syntax.split();
        on_records.iter().filter(|clause| !is_fields(clause)).collect()
    }

    /// The text of a part of the query, in a form that means the same whatever follows it.
    fn text_of(&self, span: &Range<usize>) -> String {
        // A lone quote in a bare word would be closed by the next quote that is added.
        let mut closed = Vec::new();
        for word in &self.syntax.words {
            let quotes = self.text()[word.span.clone()].matches('"').count();
            if !word.is_quoted && quotes % 2 == 1 {
                closed.push((word.span.clone(), word.role.write(&word.text)));
            }
        }
        self.syntax.rewritten(span, &closed)
    }

    fn text_of_clauses<'c>(&self, clauses: impl IntoIterator<Item = &'c Clause>) -> String {
        let texts: Vec<String> =
            clauses.into_iter().map(|clause| self.text_of(&clause.span)).collect();
        join(&texts)
    }

    fn names_extracted_field(&self, term: &str) -> bool {
        let words = Syntax::parse(term).unwrap_or_default().words;
        let mut names = words.iter().filter(|word| word.role == Role::Name);
        names.any(|name| self.extracted.iter().any(|field| field.name == name.text))
    }

    /// The filters that `term` requires, with the meaning that they have for this query's records.
    fn requirements_of(&self, term: &str) -> Vec<Filter> {
        let appended = format!("{} | where {term}", self.records_part());
        let appended = Self::parse(&appended).unwrap_or_default();
        let Some(Clause { kind: ClauseKind::Where(condition), .. }) =
            appended.syntax.clauses.last()
        else {
            return Vec::new();
        };
        condition.requirements().iter().map(|part| appended.meaning(part).clone()).collect()
    }

    /// The text of `condition`, ready to have `added` put after it: it neither repeats nor
    /// contradicts any of them, and a choice is in parentheses.
    fn make_room_for(&self, added: &[Filter], condition: &Term) -> String {
        let mut kept = Vec::new();
        for old in condition.requirements() {
            if added.iter().any(|new| is_same_or_opposite(new, self.meaning(old))) {
                continue;
            }
            let text = self.text_of(&old.span);
            match old.kind {
                TermKind::Any(_) => kept.push(format!("({text})")),
                _ => kept.push(text),
            }
        }
        join(&kept)
    }
}

fn is_fields(clause: &Clause) -> bool {
    matches!(clause.kind, ClauseKind::Fields(_))
}

fn is_context(clause: &Clause) -> bool {
    matches!(clause.kind, ClauseKind::Context { .. })
}

fn is_same_or_opposite(a: &Filter, b: &Filter) -> bool {
    let negates = |a: &Filter, b: &Filter| matches!(a, Filter::Not(inner) if **inner == *b);
    a == b || negates(a, b) || negates(b, a)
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
