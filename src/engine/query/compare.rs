//! Tests of one value: present, equal, ordered or matching.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

use super::Field;
use crate::engine::base::expression::Expression;
use crate::engine::base::level::Level;
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::{Duration, Instant, Zone, parse_instant, time_of_day};
use crate::engine::base::units::{self};
use crate::engine::base::value::{LARGEST_EXACT, Value};
use crate::engine::base::{Error, Result};
use crate::engine::format::durations::DurationKey;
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

/// A value in a query, read in the way that suits its field.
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
    /// A duration in milliseconds or a size in bytes, and what a bare number in the field must be multiplied by.
    Amount(f64, f64),
    Time(Instant),
    TimeOfDay(Duration),
}

impl Hash for Literal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.text, std::mem::discriminant(&self.meaning)).hash(state);
    }
}

impl Literal {
    /// `*` is a wildcard only if `wild`: in a value that is not quoted.
    pub fn new(text: &str, wild: bool, field: &Field) -> Result<Self> {
        let name = if let Field::Own(name) = field.origin() {
            name.rsplit('.').next().unwrap_or(name)
        } else {
            ""
        };
        let per_number =
            DurationKey::of(name).and_then(|key| key.unit).map_or(1.0, Duration::as_millis_f64);
        let number =
            || text.parse().ok().filter(|number: &f64| number.is_finite()).map(Meaning::Number);
        let duration = || {
            units::parse_span(text).map(|nanos| Meaning::Amount(nanos.as_millis_f64(), per_number))
        };
        let size = || units::parse_size(text).map(|bytes| Meaning::Amount(bytes, 1.0));
        let share = || {
            let percent = text.strip_suffix('%').filter(|_| matches!(field, Field::Column(..)))?;
            // Dividing by a hundred would not always give the float that the decimal fraction has.
            format!("{percent}e-2").parse().ok().map(Meaning::Number)
        };
        let time = || parse_instant(text, Zone::UTC).map(Meaning::Time);
        let clock = || {
            let padded = if text.len() <= 5 { format!("{text}:00") } else { text.to_owned() };
            let mut cursor = Cursor::new(&padded);
            time_of_day(&mut cursor)
                .filter(|_| matches!(cursor.rest(), "" | "Z"))
                .map(Meaning::TimeOfDay)
        };
        let wanted = |meaning: Option<Meaning>, what: &str| {
            meaning.ok_or_else(|| Error::new(format!("`{text}` is not {what}")))
        };
        let meaning = match field.origin() {
            _ if wild && text.contains('*') => {
                let parts: Vec<String> = text.split('*').map(regex::escape).collect();
                Meaning::Wildcard(Expression::new(&format!("(?s)^{}$", parts.join(".*")))?)
            }
            Field::Level => wanted(
                Level::from_word(text).map(Meaning::Level),
                "a level; use trace, debug, info, warn, error or fatal",
            )?,
            Field::Time => wanted(
                time().or_else(clock),
                "a time; write one as 2025-03-07T09:15:02Z or 09:15:02",
            )?,
            Field::Duration => {
                wanted(number().or_else(duration), "a duration; write one as 500ms, 1.5s or 2m")?
            }
            Field::Record | Field::Line => wanted(number().or_else(share), "a number")?,
            _ => number().or_else(duration).or_else(size).or_else(time).unwrap_or(Meaning::Text),
        };
        Ok(Self { text: text.to_owned(), meaning })
    }

    /// Whether a value with another text can equal `text`, as `1000ms` equals `1s`, and the number 7 equals `007`.
    pub fn has_other_spellings(text: &str, field: &Field) -> bool {
        match Self::new(text, false, field).map(|literal| literal.meaning) {
            Ok(Meaning::Amount(..) | Meaning::Time(_)) => true,
            Ok(Meaning::Number(number)) => {
                number.abs() < LARGEST_EXACT && number.to_string() != text
            }
            _ => false,
        }
    }

    pub fn number(&self) -> Option<f64> {
        if let Meaning::Number(number) | Meaning::Amount(number, _) = self.meaning {
            Some(number)
        } else {
            None
        }
    }

    fn equals(&self, value: &Value) -> bool {
        match (&self.meaning, value) {
            (Meaning::Wildcard(pattern), _) => pattern.is_match(&value.to_text()),
            // The version "1.10" is not the number 1.1, nor the id "007" seven.
            (Meaning::Number(_) | Meaning::Text, Value::Text(text)) => *text == self.text,
            _ => self.compare(value).map_or_else(|| value.to_text() == self.text, Ordering::is_eq),
        }
    }

    /// How `value` stands to this literal, if the two can be compared.
    fn compare(&self, value: &Value) -> Option<Ordering> {
        let instant = || {
            if let Value::Time(time) = value {
                Some(*time)
            } else {
                parse_instant(&value.to_text(), Zone::UTC)
            }
        };
        match (&self.meaning, value) {
            (Meaning::Number(number), Value::Number(value)) => value.partial_cmp(number),
            (Meaning::Amount(amount, per_number), Value::Number(value)) => {
                (value * per_number).partial_cmp(amount)
            }
            (Meaning::Number(_), Value::Text(text))
                if text.len() > 15
                    && text.parse::<i128>().is_ok()
                    && self.text.parse::<i128>().is_ok() =>
            {
                Some(text.parse::<i128>().ok()?.cmp(&self.text.parse().ok()?))
            }
            (Meaning::Number(number) | Meaning::Amount(number, _), _) => {
                value.to_number()?.partial_cmp(number)
            }
            (Meaning::Level(level), _) => Some(Level::from_word(&value.to_text())?.cmp(level)),
            (Meaning::Time(time), _) => Some(instant()?.cmp(time)),
            (Meaning::TimeOfDay(time), _) => Some(instant()?.time_of_day().cmp(time)),
            (Meaning::Text | Meaning::Wildcard(_), _) => Some((*value.to_text()).cmp(&self.text)),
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

    fn passes_whole(&self, value: &Value) -> bool {
        match self {
            Self::Present | Self::Fails(_) => true,
            Self::Equal(literals) => literals.iter().any(|literal| literal.equals(value)),
            Self::Order(relation, literal) => {
                literal.compare(value).is_some_and(|ordering| relation.holds(ordering))
            }
            Self::Matches(regex) => regex.is_match(&value.to_text()),
        }
    }
}
