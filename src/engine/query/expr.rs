//! The one type for whatever a query works out for each row: fields, keys and filters.

use serde::{Deserialize, Serialize};

use super::compare::Test;
use super::needle::Needle;
use super::{Bins, Field, Key, Sort};
use crate::engine::base::expression::Expression;
use crate::engine::base::time::{Duration, MILLISECOND};
use crate::engine::base::units::Unit;
use crate::engine::base::value::Raw;
use crate::engine::format::durations::DurationKey;

/// Its names are resolved, so it means the same wherever it stands. [`super::Batch`] evaluates it.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Expr {
    Field(Field),
    /// The column at this position in the table that the last grouping made.
    Column(usize, Type),
    Extract(Box<Expr>, Capture),
    /// The start of a time's bucket. The length is zero until the session has chosen one.
    Bucket(Box<Expr>, Duration),
    /// The lower end of a number's bin.
    Bin(Box<Expr>, Bins),

    // The rest are true or false.
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Not(Box<Expr>),
    /// The text is somewhere in the record, or in a cell of the table's row.
    Search(Needle),
    Compare(Box<Expr>, Test),
    /// The row is not after this key in this order. A `head` becomes this once its last row is
    /// known.
    Until(Sort, Key),
}

/// An expression that chooses the rows for which it is true.
pub type Filter = Expr;

/// An expression, with the name that it has in the result.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Named {
    pub name: String,
    pub expr: Expr,
}

/// One named group of a regular expression.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Capture {
    pub regex: Expression,
    pub group: String,
}

/// What is known of an expression's values before any is read. It decides how a value that they
/// are compared with is read, how they are ordered, and in which unit they are shown.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Type {
    Level,
    Time,
    /// In milliseconds.
    Duration,
    Number,
    /// A part of a whole, from 0 to 1.
    Share,
    /// Anything that a record's own field holds. Its name may tell a unit, as `took_ms` does.
    Own(String),
    Unknown,
}

/// The filter that every row passes.
impl Default for Expr {
    fn default() -> Self {
        Self::And(Vec::new())
    }
}

/// What a filter needs of a block, cheapest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Cost {
    Index,
    SearchOfText,
    ParsedRecords,
}

impl Expr {
    /// The filter that all of `parts` must pass. The cheap ones go first, so that a block in which
    /// they leave no candidates is never read.
    pub fn all(mut parts: Vec<Self>) -> Self {
        parts.retain(|part| *part != Self::default());
        parts.sort_by_key(Self::cost);
        if parts.len() == 1 { parts.remove(0) } else { Self::And(parts) }
    }

    fn cost(&self) -> Cost {
        match self {
            Self::And(parts) | Self::Or(parts) => {
                parts.iter().map(Self::cost).max().unwrap_or(Cost::Index)
            }
            Self::Not(inner) => inner.cost(),
            Self::Compare(left, Test::Present) if left.is(&Field::Trace) => Cost::Index,
            Self::Compare(left, _) => left.cost(),
            Self::Field(field) if field.is_indexed() => Cost::Index,
            Self::Search(_) => Cost::SearchOfText,
            _ => Cost::ParsedRecords,
        }
    }

    /// The field, if the expression is nothing more than one.
    pub fn field(&self) -> Option<&Field> {
        match self {
            Self::Field(field) => Some(field),
            _ => None,
        }
    }

    pub fn is(&self, field: &Field) -> bool {
        self.field() == Some(field)
    }

    /// The name by which a filter on records reaches these values, or those that were put into
    /// these buckets or bins.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Field(field) => field.name(),
            Self::Extract(_, capture) => Some(&capture.group),
            Self::Bucket(inner, _) | Self::Bin(inner, _) => inner.name(),
            _ => None,
        }
    }

    pub fn value_type(&self) -> Type {
        match self {
            Self::Field(field) => field.value_type(),
            Self::Column(_, value_type) => value_type.clone(),
            Self::Bucket(inner, _) | Self::Bin(inner, _) => inner.value_type(),
            _ => Type::Unknown,
        }
    }

    /// Whether it is read from the table that a grouping made, and not from records.
    pub fn is_from_table(&self) -> bool {
        match self {
            Self::Column(..) => true,
            Self::Extract(inner, _) | Self::Bucket(inner, _) | Self::Bin(inner, _) => {
                inner.is_from_table()
            }
            _ => false,
        }
    }

    /// Phrases of which a record must hold one if it is to pass. Each is given in all its
    /// spellings, the typed one first. `None` if a record might pass without any.
    pub fn phrases(&self) -> Option<Vec<&[String]>> {
        match self {
            Self::Search(Needle::Ascii(spellings)) => Some(vec![spellings]),
            Self::And(parts) => parts.iter().find_map(Self::phrases),
            Self::Or(parts) => {
                let of_parts: Option<Vec<_>> = parts.iter().map(Self::phrases).collect();
                Some(of_parts?.concat())
            }
            _ => None,
        }
    }

    /// Adds a regular expression for each text that the filter looks for, and does not rule out.
    pub(super) fn collect_highlights(&self, highlights: &mut Vec<Expression>) {
        match self {
            Self::And(parts) | Self::Or(parts) => {
                for part in parts {
                    part.collect_highlights(highlights);
                }
            }
            Self::Search(needle) => highlights.extend(needle.to_regex()),
            Self::Compare(left, Test::Matches(regex))
                if left.is(&Field::Raw) || left.is(&Field::Message) =>
            {
                highlights.push(regex.clone());
            }
            _ => {}
        }
    }
}

impl Named {
    /// The field of records that `name` reaches.
    pub fn field(name: String) -> Self {
        Self { expr: Expr::Field(Field::named(&name)), name }
    }
}

impl Capture {
    pub fn find<'t>(&self, text: &'t str) -> Option<Raw<'t>> {
        let captures = self.regex.regex()?.captures(text)?;
        Some(Raw::bare(captures.name(&self.group)?.as_str()))
    }
}

impl Type {
    pub fn unit(&self) -> Unit {
        match self {
            Self::Duration => Unit::Milliseconds,
            Self::Share => Unit::Share,
            Self::Own(name) => match DurationKey::of(name) {
                Some(DurationKey { unit: None | Some(MILLISECOND) }) => Unit::Milliseconds,
                _ if name.to_ascii_lowercase().ends_with("bytes") => Unit::Bytes,
                _ => Unit::Plain,
            },
            Self::Level | Self::Time | Self::Number | Self::Unknown => Unit::Plain,
        }
    }
}
