//! Field values: as written in a record ([`Raw`]), and as read ([`Value`]).

use std::borrow::Cow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::escapes::unescape;
use super::time::{Duration, Instant};
use super::units;

/// The largest integer that a JSON reader is sure to keep. Larger ones stay text, with every digit.
pub const LARGEST_EXACT: f64 = (1_u64 << 53) as f64;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    Time(Instant),
    Text(String),
    /// An array, or an object that was not flattened, as JSON text.
    Json(String),
}

/// How a value was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spelling {
    /// Text that means itself.
    Text,
    /// The inside of a JSON or Go string.
    Escaped,
    /// Unquoted: a number or a boolean if it looks like one, else text.
    Bare,
    /// Any JSON value but a string.
    Json,
}

/// A value still in its record. Reading it is put off, because most are only passed over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Raw<'a> {
    pub spelling: Spelling,
    pub text: &'a str,
}

impl<'a> Raw<'a> {
    #[inline(always)]
    pub fn text(text: &'a str) -> Self {
        Self { spelling: Spelling::Text, text }
    }

    #[inline(always)]
    pub fn escaped(text: &'a str) -> Self {
        Self { spelling: Spelling::Escaped, text }
    }

    #[inline(always)]
    pub fn bare(text: &'a str) -> Self {
        Self { spelling: Spelling::Bare, text }
    }

    #[inline(always)]
    pub fn json(text: &'a str) -> Self {
        Self { spelling: Spelling::Json, text }
    }

    #[inline(always)]
    pub fn is_object(&self) -> bool {
        self.spelling == Spelling::Json && self.text.as_bytes().first() == Some(&b'{')
    }

    pub fn is_array(&self) -> bool {
        self.spelling == Spelling::Json && self.text.starts_with('[')
    }

    pub fn to_text(self) -> Cow<'a, str> {
        if self.spelling == Spelling::Escaped {
            unescape(self.text)
        } else {
            Cow::Borrowed(self.text)
        }
    }

    /// The text of its value, without making one where that would be written the same.
    pub fn to_shown(self) -> Cow<'a, str> {
        let is_short_number = || {
            self.text.len() <= f64::DIGITS as usize
                && self.text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
                && !(self.text.ends_with('0') && self.text.contains('.'))
        };
        if matches!(self.spelling, Spelling::Text | Spelling::Escaped) || is_short_number() {
            self.to_text()
        } else {
            self.to_value().to_text().into_owned().into()
        }
    }

    pub fn to_value(self) -> Value {
        match (self.spelling, self.text) {
            (Spelling::Text | Spelling::Escaped, _) => Value::Text(self.to_text().into_owned()),
            (_, "true") => Value::Bool(true),
            (_, "false") => Value::Bool(false),
            (Spelling::Json, "null") => Value::Null,
            (Spelling::Json, text) if text.starts_with(['[', '{']) => Value::Json(text.to_owned()),
            (spelling, text) => match number(text, spelling == Spelling::Json) {
                Some(number) => Value::Number(number),
                None => Value::Text(text.to_owned()),
            },
        }
    }
}

/// Outside JSON, `007` and `12e45` are more likely ids than numbers.
fn number(text: &str, exponent: bool) -> Option<f64> {
    let digits = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let whole = digits.iter().all(u8::is_ascii_digit);
    let plain = digits.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.');
    let padded = matches!(digits, [b'0', b'0'..=b'9', ..]);
    let ends_well = digits.first()?.is_ascii_digit() && digits.last()?.is_ascii_digit();
    if !ends_well || padded || !(plain || exponent) {
        return None;
    }
    let number: f64 = text.parse().ok()?;
    let exact = !whole || number.abs() < LARGEST_EXACT || digits == b"9007199254740992";
    (number.is_finite() && exact).then_some(number)
}

impl Value {
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn to_text(&self) -> Cow<'_, str> {
        match self {
            Self::Null => Cow::Borrowed(""),
            Self::Bool(value) => Cow::Owned(value.to_string()),
            // The same text, in a third of the time.
            Self::Number(number)
                if (1.0..LARGEST_EXACT).contains(number) && number.fract() == 0.0 =>
            {
                Cow::Owned((*number as u64).to_string())
            }
            Self::Number(number) => Cow::Owned(number.to_string()),
            Self::Time(time) => Cow::Owned(time.to_string()),
            Self::Text(text) | Self::Json(text) => Cow::Borrowed(text),
        }
    }

    /// The value as an amount: a duration in milliseconds, a size in bytes.
    pub fn to_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) if text.starts_with(|c: char| c.is_ascii_digit() || c == '-') => {
                let plain = text.parse().ok().filter(|number: &f64| number.is_finite());
                plain
                    .or_else(|| units::parse_duration(text).map(Duration::as_millis_f64))
                    .or_else(|| units::parse_size(text))
            }
            _ => None,
        }
    }

    fn rank(&self) -> u8 {
        match self {
            Self::Number(_) => 0,
            Self::Time(_) => 1,
            Self::Bool(_) => 2,
            Self::Text(_) => 3,
            Self::Json(_) => 4,
            Self::Null => 5,
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<u64> for Value {
    fn from(count: u64) -> Self {
        Self::Number(count as f64)
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Number(a), Self::Number(b)) => a.total_cmp(b),
            (Self::Time(a), Self::Time(b)) => a.cmp(b),
            (Self::Text(a), Self::Text(b)) | (Self::Json(a), Self::Json(b)) => a.cmp(b),
            _ => self.rank().cmp(&other.rank()),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.rank().hash(state);
        match self {
            Self::Null => {}
            Self::Bool(value) => value.hash(state),
            Self::Number(number) => number.to_bits().hash(state),
            Self::Time(time) => time.hash(state),
            Self::Text(text) | Self::Json(text) => text.hash(state),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn what_is_shown_is_the_text_of_the_value(text in r"-?[0-9]{0,9}\.?[0-9]{0,9}(e1)?|null") {
            for raw in [Raw::bare(&text), Raw::json(&text)] {
                prop_assert_eq!(raw.to_shown(), raw.to_value().to_text().into_owned());
            }
        }
    }

    #[test]
    fn only_exact_numbers_become_numbers() {
        assert_eq!(Raw::bare("-1.5").to_value(), Value::Number(-1.5));
        assert_eq!(Raw::json("1e3").to_value(), Value::Number(1000.0));
        for text in ["007", "12e45", "1.2.3", "9007199254740993", "18446744073709551557", "5.", ""]
        {
            assert_eq!(Raw::bare(text).to_value(), Value::from(text));
        }
    }
}
