//! The order of rows, as keys that compare alike in a worker and in the coordinator.

use serde::{Deserialize, Serialize};

use super::Field;
use super::values::Values;
use crate::engine::base::RecordId;
use crate::engine::base::level::Level;
use crate::engine::base::scan::clip;
use crate::engine::base::value::Value;
use crate::engine::index::{Attempt, Block};

/// Text is ordered by this many of its first bytes.
const TEXT_BYTES: usize = 512;

const SIGN: u64 = 1 << 63;

/// The kinds of value come in this order in either direction, so that `-` never outranks the largest number.
enum Kind {
    Time,
    Number,
    Text,
    Absent,
}

/// Fields, each with whether it descends. Ties, and everything if there are no fields, go by time.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Sort(pub Vec<(Field, bool)>);

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key {
    /// The sorted fields' values, as bytes that order as the values do. In order of time there are none, rather than
    /// empty ones, which glibc's `memcmp` is slow to compare.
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

    pub fn keys<'b>(&'b self, block: &'b Block<'b>) -> Attempt<Keys<'b>> {
        Ok(Keys {
            sort: self,
            block,
            values: self.0.iter().map(|(field, _)| field.values(block)).collect::<Attempt<_>>()?,
        })
    }

    pub fn encode(&self, values: impl Iterator<Item = Value>) -> Box<[u8]> {
        let mut bytes = Vec::new();
        for ((field, descending), value) in self.0.iter().zip(values) {
            let level = (*field.origin() == Field::Level)
                .then(|| Level::from_word(&value.to_text()))
                .flatten();
            let number = level.map(|level| f64::from(level as u8)).or_else(|| value.to_number());
            let kind = match (&value, number) {
                (Value::Null, _) => Kind::Absent,
                (Value::Time(_), _) => Kind::Time,
                (_, Some(_)) => Kind::Number,
                (_, None) => Kind::Text,
            };
            bytes.push(kind as u8);
            let start = bytes.len();
            if let Value::Time(time) = value {
                bytes.extend((time.as_nanos() as u64 ^ SIGN).to_be_bytes());
            } else if let Some(number) = number {
                let bits =
                    number.to_bits() ^ if number.is_sign_negative() { u64::MAX } else { SIGN };
                bytes.extend(bits.to_be_bytes());
            }
            if matches!(value, Value::Text(_) | Value::Json(_) | Value::Bool(_)) && level.is_none()
            {
                bytes.extend(clip(&value.to_text(), TEXT_BYTES).bytes().map(|byte| byte.max(1)));
            }
            bytes.push(0);
            if *descending {
                bytes[start..].iter_mut().for_each(|byte| *byte = !*byte);
            }
        }
        bytes.into()
    }
}

pub struct Keys<'b> {
    sort: &'b Sort,
    block: &'b Block<'b>,
    values: Vec<Values<'b>>,
}

impl Keys<'_> {
    pub fn of(&self, at: usize) -> Key {
        let values = self.values.iter().map(|values| values.value(values.code(at)));
        Key {
            values: (!self.sort.is_by_time()).then(|| self.sort.encode(values)),
            id: self.block.id(at),
        }
    }
}
