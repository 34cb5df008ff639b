//! The one type for whatever a query works out for each row: fields, keys and filters.

use serde::{Deserialize, Serialize};

use super::compare::Test;
use super::compute::Operator;
use super::jobs::Near;
use super::needle::Needle;
use super::{Bins, Field, Key, Sort, Stored};
use crate::engine::base::expression::Expression;
use crate::engine::base::time::{Duration, MILLISECOND};
use crate::engine::base::units::Unit;
use crate::engine::base::value::{Raw, Value};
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
    Constant(Value, Type),
    Call(Operator, Vec<Expr>, Type),
    /// What `eval` or `delta` gave this name.
    Defined(String, Box<Expr>),
    /// The result of the query's `delta` with this number. It has no values until it is bound.
    Delta(usize, Type, Option<Stored>),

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
    /// The records that a `dedup` or a `related` chose.
    Marked(Stored),
    /// The matches of a `context`, and the records around them.
    Near(Box<Near>),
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
    Bytes,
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
            Self::Marked(_) => Cost::Index,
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
            Self::Defined(name, _) => Some(name),
            Self::Extract(_, capture) => Some(&capture.group),
            Self::Bucket(inner, _) | Self::Bin(inner, _) => inner.name(),
            _ => None,
        }
    }

    pub fn value_type(&self) -> Type {
        match self {
            Self::Field(field) => field.value_type(),
            Self::Column(_, value_type)
            | Self::Constant(_, value_type)
            | Self::Call(_, _, value_type)
            | Self::Delta(_, value_type, _) => value_type.clone(),
            Self::Bucket(inner, _) | Self::Bin(inner, _) | Self::Defined(_, inner) => {
                inner.value_type()
            }
            _ => Type::Unknown,
        }
    }

    /// Whether it is read from the table that a grouping made, and not from records.
    pub fn is_from_table(&self) -> bool {
        matches!(self, Self::Column(..)) || self.parts().iter().any(Self::is_from_table)
    }

    /// A filter for the rows in which it has a value.
    pub fn where_present(self) -> Filter {
        Self::Compare(Box::new(self), Test::Present)
    }

    /// A filter for the rows in which it is a number or a time.
    pub fn where_operand(self) -> Filter {
        let zero = Self::Constant(Value::Number(0.0), Type::Number);
        Self::Call(Operator::Add, vec![self, zero], Type::Unknown).where_present()
    }

    /// One of its values, for a record's row. A whole number without a unit may be an id, and so
    /// gets no separators.
    pub fn format_computed(&self, number: f64) -> String {
        match self.value_type().unit() {
            Unit::Plain if number.fract() == 0.0 => number.to_string(),
            unit => unit.format(number),
        }
    }

    pub fn is_constant(&self) -> bool {
        match self {
            Self::Constant(..) => true,
            Self::Call(..) | Self::Defined(..) => self.parts().iter().all(Self::is_constant),
            _ => false,
        }
    }

    /// Whether it was written as a filter, and not as a name.
    pub fn is_filter(&self) -> bool {
        matches!(
            self,
            Self::And(_) | Self::Or(_) | Self::Not(_) | Self::Search(_) | Self::Compare(..)
        )
    }

    /// How many expressions it is made of, with itself.
    pub fn size(&self) -> usize {
        1 + self.parts().iter().map(Self::size).sum::<usize>()
    }

    fn parts(&self) -> &[Self] {
        match self {
            Self::And(parts) | Self::Or(parts) | Self::Call(_, parts, _) => parts,
            Self::Extract(inner, _)
            | Self::Bucket(inner, _)
            | Self::Bin(inner, _)
            | Self::Defined(_, inner)
            | Self::Not(inner)
            | Self::Compare(inner, _) => std::slice::from_ref(inner),
            _ => &[],
        }
    }

    /// Gives it the values of the query's `deltas`, once the session has worked them out.
    pub fn bind(&mut self, deltas: &[Stored]) {
        match self {
            Self::Delta(number, _, stored) => *stored = deltas.get(*number).cloned(),
            Self::And(parts) | Self::Or(parts) | Self::Call(_, parts, _) => {
                parts.iter_mut().for_each(|part| part.bind(deltas));
            }
            Self::Extract(inner, _)
            | Self::Bucket(inner, _)
            | Self::Bin(inner, _)
            | Self::Defined(_, inner)
            | Self::Not(inner)
            | Self::Compare(inner, _) => inner.bind(deltas),
            _ => {}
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
    pub fn defined(name: &str, expr: Expr) -> Self {
        Self { name: name.to_owned(), expr: Expr::Defined(name.to_owned(), Box::new(expr)) }
    }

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
    /// The type of the difference between two of its values.
    pub fn difference(self) -> Self {
        match self {
            Self::Time => Self::Duration,
            Self::Level => Self::Unknown,
            other => other,
        }
    }

    pub fn unit(&self) -> Unit {
        match self {
            Self::Duration => Unit::Milliseconds,
            Self::Bytes => Unit::Bytes,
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
