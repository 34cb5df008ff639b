//! The query language.
//!
//! A query takes three steps from its text to its answer:
//!
//! 1. [`syntax`] parses the text to a tree that says what was written, and where.
//! 2. `plan` resolves the tree's names and checks its values. The result is a [`Query`]: a list of
//!    stages, in which every field, key and filter is an [`Expr`].
//! 3. [`Batch`] evaluates an `Expr` on the records of a block, on one record, or on the rows of a
//!    table. The [`jobs`] and [`Table`] run the stages with it.

mod aggregate;
mod bins;
mod compare;
pub mod complete;
pub mod compute;
mod drill;
pub mod edit;
mod evaluate;
mod expr;
mod field;
mod folded;
pub mod jobs;
mod literal;
mod needle;
pub mod packed_rows;
pub mod partitions;
mod plan;
mod selection;
mod sort;
mod stage;
mod stored;
pub mod syntax;
mod table;

use std::ops::Range;

use rustc_hash::FxHashMap;

pub use self::aggregate::{Aggregation, Grouping, Groups, Quantiles};
pub use self::bins::Bins;
pub use self::drill::{Counted, Search};
pub use self::evaluate::Batch;
pub use self::expr::{Expr, Filter, Named};
pub use self::field::Field;
pub use self::folded::{FoldedTime, Stretch};
pub use self::selection::{Reach, Selection};
pub use self::sort::{Key, Sort};
pub use self::stage::{Action, Relate, Stage};
pub use self::stored::{MarkStore, Stored};
use self::syntax::{Syntax, Term};
pub use self::syntax::{Token, TokenKind};
pub use self::table::{Heading, Table};
use crate::engine::base::expression::Expression;
use crate::engine::base::{Error, Result};

/// A query that is ready to run, together with the tree that it was planned from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    /// The first is always the filter that the query starts with.
    pub stages: Vec<Stage>,
    /// The result's columns, if its rows are not whole records.
    pub columns: Option<Vec<Named>>,
    /// Fields that `extract`, `eval` and `delta` add to the records.
    pub extracted: Vec<Named>,
    /// The records' own fields that it names, and where it first names each.
    pub mentions: Vec<(String, Range<usize>)>,
    /// Whether patterns must be learnt before it runs.
    pub uses_patterns: bool,
    pub syntax: Syntax,
    /// What each term of the tree means, by its span.
    meanings: FxHashMap<Range<usize>, Expr>,
}

impl Query {
    /// Parses `text` and plans it.
    pub fn parse(text: &str) -> Result<Self> {
        Syntax::parse(text).and_then(plan::plan).map_err(|error| with_column(text, error))
    }

    pub fn text(&self) -> &str {
        &self.syntax.text
    }

    /// The tokens of `text`, up to its first error of syntax.
    pub fn tokens(text: &str) -> Vec<Token> {
        Syntax::tokens(text)
    }

    /// What `term`, a part of this query's own tree, means where it stands.
    pub fn meaning(&self, term: &Term) -> &Expr {
        &self.meanings[&term.span]
    }

    /// The stages that work on records, and those from the first grouping on.
    pub fn split(&self) -> (&[Stage], &[Stage]) {
        let grouping = self.stages.iter().position(|stage| matches!(stage, Stage::Group(_)));
        self.stages.split_at(grouping.unwrap_or(self.stages.len()))
    }

    pub fn is_grouped(&self) -> bool {
        let (_, on_groups) = self.split();
        !on_groups.is_empty()
    }

    /// Regular expressions for the text that it looks for in records.
    pub fn highlights(&self) -> Vec<Expression> {
        let (on_records, _) = self.split();
        let mut highlights = Vec::new();
        for stage in on_records {
            if let Stage::Where(filter) = stage {
                filter.collect_highlights(&mut highlights);
            }
        }
        highlights
    }
}

/// Makes a whole sentence of an error in `text`, for readers who cannot see its span.
fn with_column(text: &str, error: Error) -> Error {
    let start = error.span.as_ref().map_or(0, |span| span.start);
    let column = text[..start].chars().count() + 1;
    Error { message: format!("Bad query at column {column}: {}.", error.message), ..error }
}
