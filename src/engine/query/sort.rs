//! The order of rows, as keys that compare alike in a worker and in the coordinator.

use serde::{Deserialize, Serialize};

use super::evaluate::Values;
use super::expr::Type;
use super::{Batch, Expr};
use crate::engine::base::RecordId;
use crate::engine::base::level::Level;
use crate::engine::base::scan::clip;
use crate::engine::base::value::Value;
use crate::engine::index::Attempt;

/// Text is ordered by this many of its first bytes, since keys are kept and sent between workers.
const TEXT_BYTES: usize = 512;
/// Ends each value in a key. It is below every byte of text, so that `a` comes before `ab`.
const END_OF_VALUE: u8 = 0;
/// What a number or a time takes in a key, with its kind and its end.
const NUMBER_BYTES: usize = 10;
const SIGN_BIT: u64 = 1 << 63;

/// Records that tie in all its fields, as they do if it has none, go by time.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Sort(pub Vec<SortField>);

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct SortField {
    pub expr: Expr,
    pub is_descending: bool,
}

/// A row's place in an order.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key {
    /// The sorted fields' values, as bytes that order as the values do. In the order of time it is
    /// `None` and not empty, because glibc's `memcmp` is slow to compare empty slices.
    pub values: Option<Box<[u8]>>,
    pub id: RecordId,
}

impl Sort {
    pub fn is_by_time(&self) -> bool {
        self.0.is_empty()
    }

    /// This order, with ties broken by `other`.
    pub fn then_by(&self, other: &Self) -> Self {
        Self([&self.0[..], &other.0].concat())
    }

    pub fn keys<'a>(&self, batch: Batch<'a>) -> Attempt<Keys<'a>> {
        let mut parts = Vec::new();
        for field in &self.0 {
            parts.push(KeyPart {
                values: batch.values(&field.expr)?,
                is_level: field.expr.value_type() == Type::Level,
                is_descending: field.is_descending,
            });
        }
        Ok(Keys { batch, parts })
    }
}

/// The keys of the rows of one batch.
pub struct Keys<'a> {
    batch: Batch<'a>,
    parts: Vec<KeyPart<'a>>,
}

impl Keys<'_> {
    pub fn of(&self, row: usize) -> Key {
        let id = self.batch.id(row);
        if self.parts.is_empty() {
            return Key { values: None, id };
        }
        let mut bytes = Vec::with_capacity(self.parts.len() * NUMBER_BYTES);
        for part in &self.parts {
            part.encode(row, &mut bytes);
        }
        Key { values: Some(bytes.into()), id }
    }
}

/// What one sorted field adds to each key.
struct KeyPart<'a> {
    values: Values<'a>,
    is_level: bool,
    is_descending: bool,
}

/// The kinds of value come in this order in either direction, so that the text `-` never outranks
/// the largest number.
enum Kind {
    Time,
    Number,
    Text,
    Absent,
}

impl KeyPart<'_> {
    fn encode(&self, row: usize, bytes: &mut Vec<u8>) {
        let value = self.values.get(row);
        let after_kind = bytes.len() + 1;
        if value.is_null() {
            bytes.push(Kind::Absent as u8);
        } else if let Value::Time(time) = value {
            bytes.push(Kind::Time as u8);
            bytes.extend((time.as_nanos() as u64 ^ SIGN_BIT).to_be_bytes());
        } else if self.is_level
            && let Some(level) = Level::from_word(&value.to_text())
        {
            encode_number(f64::from(level as u8), bytes);
        } else if let Value::Number(number) = value {
            encode_number(number, bytes);
        } else {
            // Text such as `1.5s` goes by its amount first, and by its spelling second.
            match value.to_number() {
                Some(number) => encode_number(number, bytes),
                None => bytes.push(Kind::Text as u8),
            }
            let text = value.to_text();
            bytes.extend(clip(&text, TEXT_BYTES).bytes().map(|byte| byte.max(END_OF_VALUE + 1)));
        }
        bytes.push(END_OF_VALUE);
        if self.is_descending {
            for byte in &mut bytes[after_kind..] {
                *byte = !*byte;
            }
        }
    }
}

/// A float's bits order as it does once the sign is flipped and, if it is negative, all others too.
fn encode_number(number: f64, bytes: &mut Vec<u8>) {
    let flipped = if number.is_sign_negative() { u64::MAX } else { SIGN_BIT };
    bytes.push(Kind::Number as u8);
    bytes.extend((number.to_bits() ^ flipped).to_be_bytes());
}
