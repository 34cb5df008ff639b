//! The type, and so the unit, of what `eval` computes.

use super::Operator;
use crate::engine::base::units::{Unit, parse_size, parse_span};
use crate::engine::base::value::Value;
use crate::engine::query::Expr;
use crate::engine::query::expr::Type;

/// A constant that is written without quotes, such as `5`, `1.5s`, `2MiB` or `true`.
pub fn constant(text: &str) -> Option<Expr> {
    let plain_number = text.parse().ok().filter(|number: &f64| number.is_finite());
    let (value, value_type) = if let Some(number) = plain_number {
        (Value::Number(number), Type::Number)
    } else if let Some(duration) = parse_span(text) {
        (Value::Number(duration.as_millis_f64()), Type::Duration)
    } else if let Some(bytes) = parse_size(text) {
        (Value::Number(bytes), Type::Bytes)
    } else if text == "null" {
        (Value::Null, Type::Unknown)
    } else {
        (Value::Bool(text.parse().ok()?), Type::Unknown)
    };
    Some(Expr::Constant(value, value_type))
}

impl Operator {
    pub fn result_type(self, arguments: &[Expr]) -> Type {
        match (self, arguments) {
            (Self::Add | Self::Subtract, [left, right]) => self.sum_type(left, right),
            (Self::Multiply, [left, right]) if has_unit(right) => scaled_type(right, left),
            (Self::Multiply | Self::Divide, [left, right]) => scaled_type(left, right),
            (Self::If, [_, choices @ ..]) | (Self::Coalesce, choices) => common_type(choices),
            (Self::Length, _) => Type::Number,
            (Self::Time, _) => Type::Time,
            (
                Self::Remainder
                | Self::Negate
                | Self::Abs
                | Self::Round
                | Self::Floor
                | Self::Ceil
                | Self::Number,
                [first, ..],
            ) if has_unit(first) => measure(first),
            _ => Type::Unknown,
        }
    }

    fn sum_type(self, left: &Expr, right: &Expr) -> Type {
        match (self, measure(left), measure(right)) {
            (Self::Subtract, Type::Time, Type::Time | Type::Unknown)
            | (Self::Subtract, Type::Unknown, Type::Time) => Type::Duration,
            (_, Type::Time, _) | (_, _, Type::Time) => Type::Time,
            (_, left, right) if left == right => left,
            (_, with_unit, Type::Number | Type::Unknown)
            | (_, Type::Number | Type::Unknown, with_unit) => with_unit,
            _ => Type::Unknown,
        }
    }
}

/// Its type, with a field's name read for the unit that it tells.
fn measure(expr: &Expr) -> Type {
    let value_type = expr.value_type();
    match (value_type.unit(), value_type) {
        (Unit::Milliseconds, _) => Type::Duration,
        (Unit::Bytes, _) => Type::Bytes,
        (_, Type::Own(_)) => Type::Unknown,
        (_, other) => other,
    }
}

fn has_unit(expr: &Expr) -> bool {
    expr.value_type().unit() != Unit::Plain
}

/// Bytes divided by a count are bytes. Bytes divided by 1024 are not: a constant converts to a
/// unit that only the author knows.
fn scaled_type(amount: &Expr, factor: &Expr) -> Type {
    if has_unit(amount) && !has_unit(factor) && !factor.is_constant() {
        return measure(amount);
    }
    Type::Unknown
}

/// A constant without a unit, such as `0` or `null`, goes with any type.
fn common_type(choices: &[Expr]) -> Type {
    let is_neutral = |choice: &&Expr| match choice {
        Expr::Constant(value, value_type) => value.is_null() || *value_type == Type::Number,
        _ => false,
    };
    let mut types = choices.iter().filter(|choice| !is_neutral(choice)).map(measure);
    let first = types.next().unwrap_or(Type::Unknown);
    if types.all(|other| other == first) { first } else { Type::Unknown }
}
