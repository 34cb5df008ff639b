//! A query as it was written: a tree of its parts, each with its place in the text.
//!
//! Nothing here knows what a name refers to or whether a value suits its field. The planner decides
//! that. Edits work on this tree, and never on the bare text.

mod filters;
mod formulas;
mod parser;
mod stages;

use std::ops::Range;

use self::parser::Parser;
pub use self::parser::{Token, TokenKind};
pub(super) use self::parser::{is_name, is_name_character};
pub(super) use self::stages::stage_names;
use super::compare::Relation;
use super::compute::Operator;
use crate::engine::base::Result;
use crate::engine::base::time::Duration;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Syntax {
    pub text: String,
    /// The filter that the query starts with, and then each stage.
    pub clauses: Vec<Clause>,
    /// Every word of the tree, in the order of the text.
    pub words: Vec<Word>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Clause {
    /// A stage's span starts at its `|`.
    pub span: Range<usize>,
    pub kind: ClauseKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ClauseKind {
    /// The filter in front of the first `|`.
    Filter(Term),
    Where(Term),
    Extract {
        regex: Word,
        from: Option<Term>,
    },
    Sort(Vec<SortTerm>),
    Head(u64),
    Fields(Vec<Term>),
    /// `stats`, `timechart` or `top`.
    Group(GroupClause),
    Eval(Vec<Assignment>),
    Delta {
        of: Term,
        alias: Option<Word>,
        keys: Vec<Term>,
    },
    Dedup(Vec<Term>),
    Related(Term),
    Context {
        records: u64,
        /// Only the matches that pass this are given their context.
        around: Option<Term>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    pub name: Word,
    pub formula: Term,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SortTerm {
    pub term: Term,
    pub is_descending: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GroupClause {
    /// The buckets of a `timechart`.
    pub buckets: Option<BucketLength>,
    /// Empty where `count()` is implied.
    pub aggregates: Vec<Call>,
    pub keys: Vec<GroupKey>,
    /// How many groups `top` keeps.
    pub limit: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BucketLength {
    Automatic,
    Given(Duration),
}

/// A call of an aggregate function, such as `p99(duration) as slow`.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// The function and its argument, without the alias.
    pub span: Range<usize>,
    pub function: String,
    pub argument: Option<Term>,
    pub alias: Option<Word>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct GroupKey {
    pub term: Term,
    pub alias: Option<Word>,
}

/// An expression as it was written: a filter, a part of one, or something that has a value.
#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub span: Range<usize>,
    pub kind: TermKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TermKind {
    /// Terms side by side, or joined by `AND`.
    All(Vec<Term>),
    /// Terms joined by `OR`.
    Any(Vec<Term>),
    Not(Box<Term>),
    Parentheses(Box<Term>),
    /// A lone `*`.
    Everything,
    /// A word or phrase to look for.
    Search(Word),
    /// A regular expression to look for, as in `~"a.*b"`.
    SearchRegex(Word),
    Comparison {
        left: Box<Term>,
        right: Operand,
        is_negated: bool,
    },
    /// The name of a field or a column.
    Name(Word),
    Bin {
        of: Box<Term>,
        width: Option<Word>,
    },
    /// A number, an amount or quoted text in a formula.
    Constant(Word),
    /// An operator or a function in a formula, with its arguments.
    Call(Operator, Vec<Term>),
}

/// The operator of a comparison, and what follows it.
#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    /// `=*`
    Present,
    /// `=` with one value or a list.
    Equal(Vec<Word>),
    Order(Relation, Word),
    /// `~` with a regular expression.
    Matches(Word),
}

/// A name, a value, or text to look for.
#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub span: Range<usize>,
    /// Without its quotes and escapes.
    pub text: String,
    pub role: Role,
    pub is_quoted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Name,
    /// What the name before it is compared with.
    Value,
    /// Text in a formula, which always has quotes.
    Text,
    Search,
    Regex,
}

/// New text for a part of a query.
pub type Replacement = (Range<usize>, String);

impl Syntax {
    pub fn parse(text: &str) -> Result<Self> {
        Parser::new(text).query()
    }

    /// The tokens of `text`, up to its first error.
    pub fn tokens(text: &str) -> Vec<Token> {
        let mut parser = Parser::new(text);
        // Text is coloured while it is being typed, so an error is no reason to give none.
        let _ = parser.query();
        parser.into_tokens()
    }

    /// The text of `span`, with the replacements that lie within it. They must be in order, and
    /// must not overlap.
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
        let grouping = self.clauses.iter().position(Clause::is_grouping);
        self.clauses.split_at(grouping.unwrap_or(self.clauses.len()))
    }
}

impl Clause {
    pub fn is_grouping(&self) -> bool {
        matches!(self.kind, ClauseKind::Group(_))
    }

    pub fn is_head(&self) -> bool {
        matches!(self.kind, ClauseKind::Head(_))
    }

    /// Whether later clauses may use names that this one makes.
    pub fn defines_names(&self) -> bool {
        use ClauseKind::{Delta, Eval, Extract, Group};
        matches!(self.kind, Extract { .. } | Group(_) | Eval(_) | Delta { .. })
    }

    /// Whether what it does to a record depends on which other records reach it.
    pub fn looks_at_other_records(&self) -> bool {
        use ClauseKind::{Context, Dedup, Delta, Head, Related};
        matches!(self.kind, Head(_) | Delta { .. } | Dedup(_) | Related(_) | Context { .. })
    }

    /// The filter of the clause, or those inside its aggregates and formulas.
    pub fn conditions(&self) -> Vec<&Term> {
        match &self.kind {
            ClauseKind::Filter(term) | ClauseKind::Where(term) => vec![term],
            ClauseKind::Group(group) => {
                let arguments = group.aggregates.iter().filter_map(|call| call.argument.as_ref());
                arguments.filter(|argument| argument.is_condition()).collect()
            }
            ClauseKind::Context { around, .. } => around.iter().collect(),
            ClauseKind::Eval(assignments) => {
                assignments.iter().flat_map(|assigned| assigned.formula.comparisons()).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Term {
    fn is_condition(&self) -> bool {
        !matches!(self.kind, TermKind::Name(_) | TermKind::Bin { .. })
    }

    /// The parts of a formula that compare something with a written value.
    fn comparisons(&self) -> Vec<&Self> {
        match &self.kind {
            TermKind::All(parts) | TermKind::Any(parts) | TermKind::Call(_, parts) => {
                parts.iter().flat_map(Self::comparisons).collect()
            }
            TermKind::Not(inner) | TermKind::Parentheses(inner) => inner.comparisons(),
            TermKind::Comparison { left, .. } if !left.is_condition() => vec![self],
            _ => Vec::new(),
        }
    }

    /// The searches and comparisons that a filter is made of.
    pub fn leaves(&self) -> Vec<&Self> {
        match &self.kind {
            TermKind::All(parts) | TermKind::Any(parts) => {
                parts.iter().flat_map(Self::leaves).collect()
            }
            TermKind::Not(inner) | TermKind::Parentheses(inner) => inner.leaves(),
            _ => vec![self],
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tree_holds_what_was_written_whatever_it_means() {
        let text = "level=loud | extract \"(\" | where n>1 -a | top a | sort p99(nothing)";
        let syntax = Syntax::parse(text).unwrap();
        let conditions = syntax.clauses.iter().flat_map(Clause::conditions);
        let leaves: Vec<&str> =
            conditions.flat_map(Term::leaves).map(|leaf| &text[leaf.span.clone()]).collect();
        assert_eq!(leaves, ["level=loud", "n>1", "a"]);

        let words: Vec<&str> = syntax.words.iter().map(|word| word.text.as_str()).collect();
        assert_eq!(words, ["level", "loud", "(", "n", "1", "a", "a", "p99(nothing)"]);
    }

    #[test]
    fn tokens_are_given_up_to_the_first_error() {
        use TokenKind::{Field, Function, Keyword, Operator, Text, Value};
        let tokens = Syntax::tokens("oven n=1 | stats avg(n) by 7 x");
        let kinds: Vec<TokenKind> = tokens.iter().map(|token| token.kind).collect();
        assert_eq!(kinds[..4], [Text, Field, Operator, Value]);
        assert_eq!(kinds[4..], [Operator, Keyword, Function, Operator, Field, Operator, Keyword]);
    }
}
