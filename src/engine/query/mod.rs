//! The query language: its syntax, and what its filters and stages mean.

mod accumulator;
mod aggregate;
mod bins;
mod compare;
pub mod complete;
mod drill;
pub mod edit;
mod field;
mod filter;
pub mod jobs;
mod needle;
mod parse_filter;
mod parse_stage;
mod parser;
mod quantiles;
mod sort;
pub mod syntax;
mod table;
mod values;

use std::ops::Range;

pub use self::accumulator::Function;
pub use self::aggregate::{Grouping, Groups};
pub use self::bins::bin_end;
pub use self::drill::{Counted, Search};
pub use self::field::{Field, Named};
pub use self::filter::{Filter, Reach, Selection};
pub use self::parser::{Token, TokenKind};
pub use self::quantiles::Quantiles;
pub use self::sort::{Key, Sort};
use self::syntax::Syntax;
pub use self::table::{Heading, Table};
use crate::engine::base::Result;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Query {
    /// The first is always the filter that the query starts with.
    pub stages: Vec<Stage>,
    /// The result's columns, if its rows are not whole records.
    pub columns: Option<Vec<Named>>,
    /// Fields that `extract` adds to the records.
    pub extracted: Vec<Named>,
    /// The records' own fields that it names, and where.
    pub mentions: Vec<(String, Range<usize>)>,
    pub uses_patterns: bool,
    pub syntax: Syntax,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stage {
    Where(Filter),
    Sort(Sort),
    Head(u64),
    /// After this, stages work on its table and name its columns.
    Group(Grouping),
}

impl Query {
    pub fn parse(text: &str) -> Result<Self> {
        parser::Parser::new(text).finish().0
    }

    pub fn text(&self) -> &str {
        &self.syntax.text
    }

    /// What each part of `text` is, as far as it makes sense.
    pub fn tokens(text: &str) -> Vec<Token> {
        parser::Parser::new(text).finish().1
    }

    /// The stages that work on records, and those from the first grouping on.
    pub fn split(&self) -> (&[Stage], &[Stage]) {
        self.stages.split_at(
            self.stages
                .iter()
                .position(|stage| matches!(stage, Stage::Group(_)))
                .unwrap_or(self.stages.len()),
        )
    }

    pub fn is_grouped(&self) -> bool {
        !self.split().1.is_empty()
    }

    /// Expressions for the text that it looks for.
    pub fn highlights(&self) -> Vec<crate::engine::base::expression::Expression> {
        let mut found = Vec::new();
        for stage in self.split().0 {
            if let Stage::Where(filter) = stage {
                filter.highlights(&mut found);
            }
        }
        found
    }
}
