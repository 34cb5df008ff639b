//! Tests of one value: present, equal, ordered or matching.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::literal::Literal;
use crate::engine::base::expression::Expression;
use crate::engine::base::value::Value;
use crate::engine::format::json::Elements;

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Test {
    Present,
    /// Equal to any of these.
    Equal(Vec<Literal>),
    Order(Relation, Literal),
    Matches(Expression),
    /// The value is there, and fails the test.
    Fails(Box<Test>),
}

#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Relation {
    Less,
    AtMost,
    AtLeast,
    Greater,
}

impl Relation {
    #[inline(always)]
    pub fn holds(self, ordering: Ordering) -> bool {
        match self {
            Self::Less => ordering.is_lt(),
            Self::AtMost => ordering.is_le(),
            Self::AtLeast => ordering.is_ge(),
            Self::Greater => ordering.is_gt(),
        }
    }
}

impl Test {
    /// Every test is false for an absent value. An array passes if any of its elements does.
    pub fn passes(&self, value: &Value) -> bool {
        match (self, value) {
            (_, Value::Null) => false,
            (Self::Fails(test), _) => !test.passes(value),
            (_, Value::Json(array)) => {
                self.passes_whole(value)
                    || Elements::new(array).any(|element| self.passes_whole(&element.to_value()))
            }
            _ => self.passes_whole(value),
        }
    }

    /// As [`Self::passes`], but a regular expression needs no copy of the text.
    #[inline]
    pub fn passes_text(&self, text: &str) -> bool {
        match self {
            Self::Matches(regex) => regex.is_match(text),
            _ => self.passes(&Value::from(text)),
        }
    }

    fn passes_whole(&self, value: &Value) -> bool {
        match self {
            Self::Present => true,
            Self::Equal(literals) => literals.iter().any(|literal| literal.equals(value)),
            Self::Order(relation, literal) => {
                literal.compare(value).is_some_and(|ordering| relation.holds(ordering))
            }
            Self::Matches(regex) => regex.is_match(&value.to_text()),
            Self::Fails(test) => !test.passes_whole(value),
        }
    }
}
