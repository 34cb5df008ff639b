//! The state of one aggregate. Each merges exactly, so the answer does not depend on the split.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::Quantiles;
use crate::engine::base::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Function {
    Count,
    Distinct,
    Sum,
    Avg,
    Min,
    Max,
    Percentile(f64),
    /// From 0 to 1.
    Share,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Accumulator {
    Count(u64),
    /// Of hashes, 64 bits wide.
    Distinct(FxHashSet<u64>),
    /// In billionths: a sum of floats would depend on the order of the blocks.
    Sum(i128, u64),
    Extreme(Value),
    Quantiles(Box<Quantiles>),
}

const BILLION: i128 = 1_000_000_000;

fn hash_of(value: &Value) -> u64 {
    xxhash_rust::xxh3::xxh3_64(value.to_text().as_bytes())
}

impl Accumulator {
    pub fn new(function: Function) -> Self {
        match function {
            Function::Count => Self::Count(0),
            Function::Distinct => Self::Distinct(FxHashSet::default()),
            Function::Sum | Function::Avg | Function::Share => Self::Sum(0, 0),
            Function::Min | Function::Max => Self::Extreme(Value::Null),
            Function::Percentile(_) => Self::Quantiles(Box::default()),
        }
    }

    #[inline]
    pub fn add_number(&mut self, number: f64) {
        match self {
            Self::Sum(sum, count) => {
                let whole =
                    if number.abs() < 9e18 { i128::from(number as i64) } else { number as i128 };
                *sum = sum
                    .saturating_add(whole.saturating_mul(BILLION))
                    .saturating_add(i128::from((number.fract() * 1e9).round() as i64));
                *count += 1;
            }
            Self::Quantiles(quantiles) => quantiles.add(number),
            _ => {}
        }
    }

    #[inline]
    pub fn add(&mut self, function: Function, value: &Value) {
        match self {
            _ if value.is_null() => {}
            Self::Count(count) => *count += 1,
            Self::Distinct(hashes) => _ = hashes.insert(hash_of(value)),
            Self::Extreme(best) => {
                let number = value.to_number().map(Value::Number);
                let value = number.as_ref().unwrap_or(value);
                // Among numbers and words, the extremes are those of the numbers.
                let better =
                    match (matches!(value, Value::Number(_)), matches!(best, Value::Number(_))) {
                        (a, b) if a != b => a,
                        _ => best.is_null() || (value > best) == (function == Function::Max),
                    };
                if better {
                    best.clone_from(value);
                }
            }
            _ => value.to_number().into_iter().for_each(|number| self.add_number(number)),
        }
    }

    pub fn merge(&mut self, function: Function, other: Self) {
        match (self, other) {
            (Self::Count(count), Self::Count(more)) => *count += more,
            (Self::Distinct(hashes), Self::Distinct(more)) => hashes.extend(more),
            (Self::Sum(sum, count), Self::Sum(more, others)) => {
                (*sum, *count) = (sum.saturating_add(more), *count + others)
            }
            (Self::Quantiles(quantiles), Self::Quantiles(more)) => quantiles.merge(*more),
            (this, Self::Extreme(value)) => this.add(function, &value),
            _ => {}
        }
    }

    pub fn result(self, function: Function) -> Value {
        match (self, function) {
            (Self::Count(count), _) => count.into(),
            (Self::Distinct(hashes), _) => (hashes.len() as u64).into(),
            (Self::Sum(_, 0), _) => Value::Null,
            (Self::Sum(sum, count), _) => {
                let sum = if sum.abs() < 1 << 53 {
                    sum as f64 / 1e9
                } else {
                    (sum / BILLION) as f64 + (sum % BILLION) as f64 / 1e9
                };
                Value::Number(if function == Function::Sum { sum } else { sum / count as f64 })
            }
            (Self::Extreme(value), _) => value,
            (Self::Quantiles(quantiles), Function::Percentile(percent)) => {
                quantiles.at(percent).map_or(Value::Null, Value::Number)
            }
            (Self::Quantiles(_), _) => Value::Null,
        }
    }

    pub fn distinct_values(&self) -> usize {
        if let Self::Distinct(hashes) = self { hashes.len() } else { 0 }
    }
}
