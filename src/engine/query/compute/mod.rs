//! The operators and functions of `eval`. A value that is missing or does not suit gives null.

mod types;

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

pub use self::types::constant;
use super::compare::Relation;
use crate::engine::base::limits;
use crate::engine::base::time::{Duration, Instant, READABLE, Zone, parse_instant};
use crate::engine::base::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Negate,
    Equal,
    NotEqual,
    Order(Relation),
    If,
    Coalesce,
    Abs,
    Round,
    Floor,
    Ceil,
    Lower,
    Upper,
    Trim,
    Length,
    Substring,
    Replace,
    Concat,
    Number,
    Time,
}

pub struct Function {
    pub usage: &'static str,
    pub operator: Operator,
    /// How many it takes.
    pub arguments: RangeInclusive<usize>,
}

impl Function {
    const fn new(
        usage: &'static str,
        operator: Operator,
        arguments: RangeInclusive<usize>,
    ) -> Self {
        Self { usage, operator, arguments }
    }

    pub fn name(&self) -> &'static str {
        self.usage.split('(').next().unwrap_or_default()
    }
}

pub static FUNCTIONS: [Function; 15] = [
    Function::new("if(CONDITION, THEN, ELSE)", Operator::If, 3..=3),
    Function::new("coalesce(A, B, …)", Operator::Coalesce, 1..=usize::MAX),
    Function::new("abs(N)", Operator::Abs, 1..=1),
    Function::new("round(N, DECIMALS)", Operator::Round, 1..=2),
    Function::new("floor(N)", Operator::Floor, 1..=1),
    Function::new("ceil(N)", Operator::Ceil, 1..=1),
    Function::new("lower(TEXT)", Operator::Lower, 1..=1),
    Function::new("upper(TEXT)", Operator::Upper, 1..=1),
    Function::new("trim(TEXT)", Operator::Trim, 1..=1),
    Function::new("len(TEXT)", Operator::Length, 1..=1),
    Function::new("substr(TEXT, FROM, LENGTH)", Operator::Substring, 2..=3),
    Function::new("replace(TEXT, OLD, NEW)", Operator::Replace, 3..=3),
    Function::new("concat(A, B, …)", Operator::Concat, 1..=usize::MAX),
    Function::new("number(TEXT)", Operator::Number, 1..=1),
    Function::new("time(TEXT)", Operator::Time, 1..=1),
];

impl Operator {
    pub fn apply(self, arguments: &[Value]) -> Value {
        let result = match (self, arguments) {
            (Self::If, [Value::Bool(true), then, _]) => Some(then.clone()),
            (Self::If, [Value::Bool(false), _, otherwise]) => Some(otherwise.clone()),
            (Self::Coalesce, _) => arguments.iter().find(|value| !value.is_null()).cloned(),
            (Self::Equal | Self::NotEqual | Self::Order(_), [left, right]) => {
                Some(Value::Bool(self.holds(left, right)))
            }
            _ if arguments.iter().any(Value::is_null) => None,
            (Self::Add, [left, right]) => add(left, right),
            (Self::Subtract, [left, right]) => subtract(left, right),
            (Self::Time, [value]) => to_instant(value).map(Value::Time),
            (Self::Lower, [text]) => Some(Value::Text(text.to_text().to_lowercase())),
            (Self::Upper, [text]) => Some(Value::Text(text.to_text().to_uppercase())),
            (Self::Trim, [text]) => Some(Value::from(text.to_text().trim())),
            (Self::Length, [text]) => Some(Value::from(text.to_text().chars().count() as u64)),
            (Self::Substring, [text, from, length @ ..]) => substring(text, from, length.first()),
            (Self::Replace, [text, old, new]) => {
                replace(&text.to_text(), &old.to_text(), &new.to_text())
            }
            (Self::Concat, _) => concat(arguments),
            _ => self.on_numbers(arguments),
        };
        result.unwrap_or_default()
    }

    /// As in a filter, a comparison is false where a value is absent.
    fn holds(self, left: &Value, right: &Value) -> bool {
        if left.is_null() || right.is_null() {
            return false;
        }
        let ordering = compare(left, right);
        match self {
            Self::Order(relation) => relation.holds(ordering),
            Self::NotEqual => ordering.is_ne(),
            _ => ordering.is_eq(),
        }
    }

    fn on_numbers(self, arguments: &[Value]) -> Option<Value> {
        let first = arguments.first()?.to_number()?;
        let second = match arguments.get(1) {
            Some(value) => value.to_number()?,
            None => 0.0,
        };
        number(match self {
            Self::Multiply => first * second,
            Self::Divide => first / second,
            Self::Remainder => first % second,
            Self::Negate => -first,
            Self::Abs => first.abs(),
            Self::Floor => first.floor(),
            Self::Ceil => first.ceil(),
            Self::Round => {
                let scale = 10_f64.powi(second as i32);
                (first * scale).round() / scale
            }
            Self::Number => first,
            _ => return None,
        })
    }
}

/// `None` for what a division by zero gives.
fn number(number: f64) -> Option<Value> {
    // Adding zero turns -0 into 0.
    number.is_finite().then_some(Value::Number(number + 0.0))
}

pub fn to_instant(value: &Value) -> Option<Instant> {
    match value {
        Value::Time(time) => Some(*time),
        Value::Null => None,
        _ => parse_instant(&value.to_text(), Zone::UTC),
    }
}

/// `value` as a number or a time, if it is either.
pub fn to_operand(value: &Value) -> Option<Value> {
    match value.to_number() {
        Some(number) => Some(Value::Number(number)),
        None => to_instant(value).map(Value::Time),
    }
}

fn moved(time: Instant, millis: f64) -> Option<Value> {
    let moved = time + Duration::from_millis_f64(millis);
    READABLE.contains(moved).then_some(Value::Time(moved))
}

fn add(left: &Value, right: &Value) -> Option<Value> {
    match (left.to_number(), right.to_number()) {
        (Some(left), Some(right)) => number(left + right),
        (None, Some(millis)) => moved(to_instant(left)?, millis),
        (Some(millis), None) => moved(to_instant(right)?, millis),
        (None, None) => None,
    }
}

/// The difference of two times is in milliseconds.
pub fn subtract(left: &Value, right: &Value) -> Option<Value> {
    match (left.to_number(), right.to_number()) {
        (Some(left), Some(right)) => number(left - right),
        (None, Some(millis)) => moved(to_instant(left)?, -millis),
        (Some(_), None) => None,
        (None, None) => number((to_instant(left)? - to_instant(right)?).as_millis_f64()),
    }
}

fn compare(left: &Value, right: &Value) -> Ordering {
    if let (Some(left), Some(right)) = (left.to_number(), right.to_number()) {
        return left.partial_cmp(&right).unwrap_or(Ordering::Equal);
    }
    match (to_instant(left), to_instant(right)) {
        (Some(left), Some(right)) => left.cmp(&right),
        _ => left.to_text().cmp(&right.to_text()),
    }
}

/// Characters count from 1, or from the end if `from` is negative.
fn substring(text: &Value, from: &Value, length: Option<&Value>) -> Option<Value> {
    let text = text.to_text();
    let from = from.to_number()?;
    let skipped = if from < 0.0 { text.chars().count() as f64 + from } else { from - 1.0 };
    let length = match length {
        Some(length) => length.to_number()? as usize,
        None => usize::MAX,
    };
    Some(Value::Text(text.chars().skip(skipped as usize).take(length).collect()))
}

fn replace(text: &str, old: &str, new: &str) -> Option<Value> {
    let added_bytes = text.matches(old).count().saturating_mul(new.len());
    if added_bytes > limits::COMPUTED_TEXT_BYTES {
        return None;
    }
    Some(Value::Text(text.replace(old, new)))
}

fn concat(parts: &[Value]) -> Option<Value> {
    let mut text = String::new();
    for part in parts {
        text.push_str(&part.to_text());
        if text.len() > limits::COMPUTED_TEXT_BYTES {
            return None;
        }
    }
    Some(Value::Text(text))
}
