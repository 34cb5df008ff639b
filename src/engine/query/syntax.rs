//! A query as it was written: its parts, and where in the text each is. Edits work on this, never on the bare text.

use std::ops::Range;

use super::Filter;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Syntax {
    pub text: String,
    /// The filter that the query starts with, and then each stage.
    pub clauses: Vec<Clause>,
    /// Every name, value and search word, in order.
    pub words: Vec<Word>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    pub kind: ClauseKind,
    /// A stage's span starts at its `|`.
    pub span: Range<usize>,
    /// The filter of the clause, or those inside its aggregates.
    pub conditions: Vec<Term>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    Filter,
    Where,
    Extract,
    Sort,
    Head,
    Fields,
    /// `stats`, `timechart` or `top`.
    Group,
}

/// A filter, or a part of one.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub span: Range<usize>,
    pub filter: Filter,
    pub kind: TermKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TermKind {
    All(Vec<Term>),
    Any(Vec<Term>),
    Not(Box<Term>),
    Parentheses(Box<Term>),
    /// A search word or one comparison.
    Leaf,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub span: Range<usize>,
    /// Without its quotes and escapes.
    pub text: String,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Name,
    /// What the name before it is compared with.
    Value,
    Search,
    Regex,
}

impl Term {
    pub fn leaves(&self) -> Vec<&Self> {
        match &self.kind {
            TermKind::All(parts) | TermKind::Any(parts) => {
                parts.iter().flat_map(Self::leaves).collect()
            }
            TermKind::Not(inner) | TermKind::Parentheses(inner) => inner.leaves(),
            TermKind::Leaf => vec![self],
        }
    }

    /// The terms that must all hold for this one to hold.
    pub fn requirements(&self) -> &[Self] {
        match &self.kind {
            TermKind::All(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }
}

/// New text for a part of a query.
pub type Replacement = (Range<usize>, String);

impl Syntax {
    /// The text of `span`, with the replacements that lie within it. They must be in order, and must not overlap.
    pub fn rewritten(&self, span: &Range<usize>, replacements: &[Replacement]) -> String {
        let mut text = String::new();
        let mut copied = span.start;
        for (replaced, replacement) in replacements {
            if replaced.start >= copied && replaced.end <= span.end {
                text.push_str(&self.text[copied..replaced.start]);
                text.push_str(replacement);
                copied = replaced.end;
            }
        }
        text.push_str(&self.text[copied..span.end]);
        text.trim().to_owned()
    }

    /// The clauses that work on records, and those from the first grouping on.
    pub fn split(&self) -> (&[Clause], &[Clause]) {
        let grouping = self.clauses.iter().position(|clause| clause.kind == ClauseKind::Group);
        self.clauses.split_at(grouping.unwrap_or(self.clauses.len()))
    }
}
