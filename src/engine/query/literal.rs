//! The values that are written in a query, and how a field's values compare with them.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::Expr;
use super::compute::to_instant;
use super::expr::Type;
use crate::engine::base::expression::Expression;
use crate::engine::base::level::Level;
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::{Duration, Instant, Zone, parse_instant, time_of_day};
use crate::engine::base::value::{LARGEST_EXACT, Value};
use crate::engine::base::{Error, Result, units};
use crate::engine::format::durations::DurationKey;

/// A value in a query, read in the way that suits what it is compared with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Literal {
    text: String,
    meaning: Meaning,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Meaning {
    Text,
    Wildcard(Expression),
    Level(Level),
    Number(f64),
    /// A duration in milliseconds, or a size in bytes.
    Amount {
        amount: f64,
        /// What a bare 1 in the field amounts to. In `took_s` it is 1000 milliseconds.
        field_unit: f64,
    },
    Time(Instant),
    TimeOfDay(Duration),
}

/// Floats have no hash. Within one comparison, the text and the kind of meaning tell the rest.
impl Hash for Literal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
        std::mem::discriminant(&self.meaning).hash(state);
    }
}

impl Literal {
    pub fn new(text: &str, compared_with: &Expr) -> Result<Self> {
        let is_not = |what: &str| Error::new(format!("`{text}` is not {what}"));
        let value_type = compared_with.value_type();
        let meaning = match value_type {
            Type::Level => Level::from_word(text)
                .map(Meaning::Level)
                .ok_or_else(|| is_not("a level; use trace, debug, info, warn, error or fatal"))?,
            Type::Time => as_time(text)
                .or_else(|| as_time_of_day(text))
                .ok_or_else(|| is_not("a time; write one as 2025-03-07T09:15:02Z or 09:15:02"))?,
            Type::Duration => as_number(text)
                .or_else(|| as_duration(text, &value_type))
                .ok_or_else(|| is_not("a duration; write one as 500ms, 1.5s or 2m"))?,
            Type::Bytes => as_number(text)
                .or_else(|| as_size(text))
                .ok_or_else(|| is_not("a size; write one as 512, 2MB or 2MiB"))?,
            Type::Number | Type::Share => {
                let percentage = as_percentage(text).filter(|_| compared_with.is_from_table());
                as_number(text).or(percentage).ok_or_else(|| is_not("a number"))?
            }
            Type::Own(_) | Type::Unknown => as_number(text)
                .or_else(|| as_duration(text, &value_type))
                .or_else(|| as_size(text))
                .or_else(|| as_time(text))
                .unwrap_or(Meaning::Text),
        };
        Ok(Self { text: text.to_owned(), meaning })
    }

    /// A value in which each `*` stands for any text.
    pub fn wildcard(text: &str) -> Result<Self> {
        let parts: Vec<String> = text.split('*').map(regex::escape).collect();
        let regex = Expression::new(&format!("(?s)^{}$", parts.join(".*")))?;
        Ok(Self { text: text.to_owned(), meaning: Meaning::Wildcard(regex) })
    }

    /// Whether a value with another text can equal `text`, as `1000ms` equals `1s`, and the number
    /// 7 equals `007`.
    pub fn has_other_spellings(text: &str, compared_with: &Expr) -> bool {
        let Ok(literal) = Self::new(text, compared_with) else { return false };
        match literal.meaning {
            Meaning::Amount { .. } | Meaning::Time(_) => true,
            Meaning::Number(number) => number.abs() < LARGEST_EXACT && number.to_string() != text,
            _ => false,
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self.meaning {
            Meaning::Number(number) | Meaning::Amount { amount: number, .. } => Some(number),
            _ => None,
        }
    }

    pub fn equals(&self, value: &Value) -> bool {
        match (&self.meaning, value) {
            (Meaning::Wildcard(regex), _) => regex.is_match(&value.to_text()),
            // The version "1.10" is not the number 1.1, nor the id "007" seven.
            (Meaning::Number(_) | Meaning::Text, Value::Text(text)) => *text == self.text,
            _ => match self.compare(value) {
                Some(ordering) => ordering.is_eq(),
                None => value.to_text() == self.text,
            },
        }
    }

    /// How `value` stands to this literal, if the two can be compared.
    pub fn compare(&self, value: &Value) -> Option<Ordering> {
        match &self.meaning {
            Meaning::Number(number) => match self.compare_long_integer(value) {
                Some(ordering) => Some(ordering),
                None => value.to_number()?.partial_cmp(number),
            },
            Meaning::Amount { amount, field_unit } => match value {
                Value::Number(bare) => (bare * field_unit).partial_cmp(amount),
                _ => value.to_number()?.partial_cmp(amount),
            },
            Meaning::Level(level) => Some(Level::from_word(&value.to_text())?.cmp(level)),
            Meaning::Time(time) => Some(to_instant(value)?.cmp(time)),
            Meaning::TimeOfDay(time) => Some(to_instant(value)?.time_of_day().cmp(time)),
            Meaning::Text | Meaning::Wildcard(_) => Some((*value.to_text()).cmp(&self.text)),
        }
    }

    /// An integer with more digits than a float holds stays text, and is compared with them all.
    #[inline(always)]
    fn compare_long_integer(&self, value: &Value) -> Option<Ordering> {
        let Value::Text(text) = value else { return None };
        if text.len() <= f64::DIGITS as usize {
            return None;
        }
        let value: i128 = text.parse().ok()?;
        let literal: i128 = self.text.parse().ok()?;
        Some(value.cmp(&literal))
    }
}

fn as_number(text: &str) -> Option<Meaning> {
    text.parse().ok().filter(|number: &f64| number.is_finite()).map(Meaning::Number)
}

fn as_percentage(text: &str) -> Option<Meaning> {
    let percent = text.strip_suffix('%')?;
    // Dividing by a hundred would not always give the float that the decimal fraction has.
    format!("{percent}e-2").parse().ok().map(Meaning::Number)
}

fn as_duration(text: &str, compared_with: &Type) -> Option<Meaning> {
    let amount = units::parse_span(text)?.as_millis_f64();
    let field_unit = unit_in_name(compared_with).map_or(1.0, Duration::as_millis_f64);
    Some(Meaning::Amount { amount, field_unit })
}

/// The unit of time that the last part of a field's name states.
fn unit_in_name(value_type: &Type) -> Option<Duration> {
    let Type::Own(name) = value_type else { return None };
    let last_part = name.rsplit('.').next()?;
    DurationKey::of(last_part)?.unit
}

fn as_size(text: &str) -> Option<Meaning> {
    Some(Meaning::Amount { amount: units::parse_size(text)?, field_unit: 1.0 })
}

fn as_time(text: &str) -> Option<Meaning> {
    parse_instant(text, Zone::UTC).map(Meaning::Time)
}

fn as_time_of_day(text: &str) -> Option<Meaning> {
    let lacks_seconds = text.len() <= "09:15".len();
    let with_seconds = if lacks_seconds { format!("{text}:00") } else { text.to_owned() };
    let mut cursor = Cursor::new(&with_seconds);
    let time = time_of_day(&mut cursor)?;
    match cursor.rest() {
        "" | "Z" => Some(Meaning::TimeOfDay(time)),
        _ => None,
    }
}
