//! The aggregate functions.
//!
//! To add one, write a type here that implements [`Function`], and name it in the list at the end.
//! The parser, the planner, completion and the workers learn of it from that list.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Quantiles;
use super::choices::{First, Last, List, Spread};
use crate::engine::base::RecordId;
use crate::engine::base::level::Level;
use crate::engine::base::value::Value;
use crate::engine::query::expr::Type;

/// The state of one aggregate in one group.
///
/// Values are spread over blocks, whose states are merged in any order. The result must not depend
/// on that order, nor on which block had which value.
pub(super) trait Function: Default {
    fn signature() -> Signature;

    fn is_called(name: &str) -> bool {
        Self::signature().names.contains(&name)
    }

    /// The state before any value, for a call by this `name` with an argument of this type.
    fn new(_name: &str, _argument: &Type) -> Self {
        Self::default()
    }

    /// `value` is never null. The signature's [`Argument`] says what else it can be.
    fn add(&mut self, value: &Value);

    /// Takes the place of [`Self::add`] if the argument is [`Argument::InOrder`].
    fn add_at(&mut self, value: &Value, _place: RecordId) {
        self.add(value);
    }

    fn merge(&mut self, other: Self);

    fn result(self) -> Value;

    /// How many values it holds, which count towards the limit on distinct values.
    fn distinct_values(&self) -> usize {
        0
    }
}

pub struct Signature {
    /// The names that completion offers.
    pub names: &'static [&'static str],
    /// How it is listed for someone who named a function that does not exist.
    pub(super) description: &'static str,
    pub argument: Argument,
    /// `None` if the result has the argument's type.
    pub result: Option<Type>,
    /// Whether the results of groups may be added up, and so stacked in a chart.
    pub is_additive: bool,
}

/// What stands between a function's parentheses, and which values the function is given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Argument {
    /// A field, with all its values.
    Field,
    /// A field, with all its values and their places in the order of time.
    InOrder,
    /// A field, a filter or nothing. The rows count in which it is present or true, or else all.
    OptionalField,
    /// A field, with only its numbers. The result says how many other values were left out.
    Numbers,
    /// A field, with all its values. If there are numbers among them, the function uses only
    /// those, and the result says how many other values were left out.
    NumbersIfAny,
    /// A filter, with true or false for each row.
    Filter,
}

impl Signature {
    pub(super) fn new(names: &'static [&'static str], argument: Argument) -> Self {
        Self { names, description: names[0], argument, result: None, is_additive: false }
    }

    pub fn of(name: &str) -> Option<Self> {
        Some(Accumulator::new(name, &Type::Unknown)?.signature())
    }

    /// All the functions, as a part of a sentence.
    pub fn describe_all() -> String {
        let mut descriptions: Vec<&str> =
            Self::all().iter().map(|signature| signature.description).collect();
        let last = descriptions.pop().unwrap_or_default();
        format!("{}, or {last}", descriptions.join(", "))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Count(u64);

impl Function for Count {
    fn signature() -> Signature {
        Signature {
            description: "count()",
            result: Some(Type::Number),
            is_additive: true,
            ..Signature::new(&["count"], Argument::OptionalField)
        }
    }

    #[inline(always)]
    fn add(&mut self, _: &Value) {
        self.0 += 1;
    }

    fn merge(&mut self, other: Self) {
        self.0 += other.0;
    }

    fn result(self) -> Value {
        Value::from(self.0)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Distinct {
    hashes: FxHashSet<u64>,
}

impl Function for Distinct {
    fn signature() -> Signature {
        Signature { result: Some(Type::Number), ..Signature::new(&["distinct"], Argument::Field) }
    }

    fn add(&mut self, value: &Value) {
        self.hashes.insert(xxh3_64(value.to_text().as_bytes()));
    }

    fn merge(&mut self, other: Self) {
        self.hashes.extend(other.hashes);
    }

    fn result(self) -> Value {
        Value::from(self.hashes.len() as u64)
    }

    fn distinct_values(&self) -> usize {
        self.hashes.len()
    }
}

/// It adds integers, because a sum of floats would depend on the order of the blocks. So it keeps
/// nine decimals, and stops at about 1.7e29.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sum {
    billionths: i128,
    count: u64,
}

impl Sum {
    const BILLION: i128 = 1_000_000_000;
    /// Floats below this fit an `i64`, and convert through it far faster than straight to `i128`.
    const FITS_I64: f64 = 9e18;
    /// A float holds every integer below this.
    const EXACT_IN_FLOAT: u128 = 1 << f64::MANTISSA_DIGITS;

    /// `None` if there were no numbers.
    fn total(&self) -> Option<f64> {
        if self.count == 0 {
            return None;
        }
        if self.billionths.unsigned_abs() < Self::EXACT_IN_FLOAT {
            return Some(self.billionths as f64 / 1e9);
        }
        let whole = self.billionths / Self::BILLION;
        let fraction = self.billionths % Self::BILLION;
        Some(whole as f64 + fraction as f64 / 1e9)
    }
}

impl Function for Sum {
    fn signature() -> Signature {
        Signature { is_additive: true, ..Signature::new(&["sum"], Argument::Numbers) }
    }

    #[inline(always)]
    fn add(&mut self, value: &Value) {
        let Value::Number(number) = *value else { return };
        let whole =
            if number.abs() < Self::FITS_I64 { i128::from(number as i64) } else { number as i128 };
        let fraction = (number.fract() * 1e9).round() as i64;
        self.billionths = self.billionths.saturating_add(whole.saturating_mul(Self::BILLION));
        self.billionths = self.billionths.saturating_add(i128::from(fraction));
        self.count += 1;
    }

    fn merge(&mut self, other: Self) {
        self.billionths = self.billionths.saturating_add(other.billionths);
        self.count += other.count;
    }

    fn result(self) -> Value {
        self.total().map_or(Value::Null, Value::Number)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Average(Sum);

impl Function for Average {
    fn signature() -> Signature {
        Signature::new(&["avg"], Argument::Numbers)
    }

    #[inline(always)]
    fn add(&mut self, value: &Value) {
        self.0.add(value);
    }

    fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }

    fn result(self) -> Value {
        match self.0.total() {
            Some(total) => Value::Number(total / self.0.count as f64),
            None => Value::Null,
        }
    }
}

/// `min` and `max`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extreme<const IS_MAX: bool> {
    best: Value,
    /// Levels go by their severity, and not by the alphabet.
    is_level: bool,
}

type Min = Extreme<false>;
type Max = Extreme<true>;

impl<const IS_MAX: bool> Extreme<IS_MAX> {
    #[inline(always)]
    fn is_better(&self, value: &Value) -> bool {
        let ordering = match (value, &self.best) {
            (_, Value::Null) => return true,
            (Value::Number(new), Value::Number(best)) => new.total_cmp(best),
            // Among numbers and words, the extremes are those of the numbers.
            (Value::Number(_), _) => return true,
            (_, Value::Number(_)) => return false,
            (Value::Text(new), Value::Text(best)) if self.is_level => {
                Level::from_word(new).cmp(&Level::from_word(best))
            }
            (new, best) => new.cmp(best),
        };
        ordering == if IS_MAX { Ordering::Greater } else { Ordering::Less }
    }
}

impl<const IS_MAX: bool> Function for Extreme<IS_MAX> {
    fn signature() -> Signature {
        Signature::new(if IS_MAX { &["max"] } else { &["min"] }, Argument::NumbersIfAny)
    }

    fn new(_: &str, argument: &Type) -> Self {
        Self { best: Value::Null, is_level: *argument == Type::Level }
    }

    fn add(&mut self, value: &Value) {
        let number = value.to_number().map(Value::Number);
        let value = number.as_ref().unwrap_or(value);
        if self.is_better(value) {
            self.best.clone_from(value);
        }
    }

    fn merge(&mut self, other: Self) {
        if !other.best.is_null() {
            self.add(&other.best);
        }
    }

    fn result(self) -> Value {
        self.best
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Share {
    passing: u64,
    rows: u64,
}

impl Function for Share {
    fn signature() -> Signature {
        Signature { result: Some(Type::Share), ..Signature::new(&["share"], Argument::Filter) }
    }

    #[inline(always)]
    fn add(&mut self, value: &Value) {
        self.passing += u64::from(matches!(value, Value::Bool(true)));
        self.rows += 1;
    }

    fn merge(&mut self, other: Self) {
        self.passing += other.passing;
        self.rows += other.rows;
    }

    fn result(self) -> Value {
        if self.rows == 0 {
            return Value::Null;
        }
        Value::Number(self.passing as f64 / self.rows as f64)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Percentile {
    percent: f64,
    quantiles: Box<Quantiles>,
}

impl Percentile {
    fn percent_in(name: &str) -> Option<f64> {
        if name == "p999" {
            return Some(99.9);
        }
        let percent = name.strip_prefix('p')?.parse().ok();
        percent.filter(|percent| (0.0..=100.0).contains(percent))
    }
}

impl Function for Percentile {
    fn signature() -> Signature {
        Signature {
            description: "a percentile such as p99(duration)",
            ..Signature::new(&["p50", "p90", "p99"], Argument::Numbers)
        }
    }

    fn is_called(name: &str) -> bool {
        Self::percent_in(name).is_some()
    }

    fn new(name: &str, _: &Type) -> Self {
        Self { percent: Self::percent_in(name).unwrap_or_default(), quantiles: Box::default() }
    }

    #[inline(always)]
    fn add(&mut self, value: &Value) {
        if let Value::Number(number) = value {
            self.quantiles.add(*number);
        }
    }

    fn merge(&mut self, other: Self) {
        self.quantiles.merge(*other.quantiles);
    }

    fn result(self) -> Value {
        self.quantiles.at(self.percent).map_or(Value::Null, Value::Number)
    }
}

/// Makes an enum of the functions, since a trait object could not be sent to a worker.
macro_rules! functions {
    ($($function:ident),*) => {
        /// The state of any [`Function`].
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum Accumulator {
            $($function($function),)*
        }

        impl Signature {
            pub fn all() -> Vec<Self> {
                vec![$($function::signature(),)*]
            }
        }

        impl Accumulator {
            /// `None` if no function has this name.
            pub fn new(name: &str, argument: &Type) -> Option<Self> {
                $(if $function::is_called(name) {
                    return Some(Self::$function($function::new(name, argument)));
                })*
                None
            }

            pub fn signature(&self) -> Signature {
                match self {
                    $(Self::$function(_) => $function::signature(),)*
                }
            }

            #[inline(always)]
            pub fn add(&mut self, value: &Value) {
                match self {
                    $(Self::$function(state) => state.add(value),)*
                }
            }

            pub fn add_at(&mut self, value: &Value, place: RecordId) {
                match self {
                    $(Self::$function(state) => state.add_at(value, place),)*
                }
            }

            pub fn merge(&mut self, other: Self) {
                match (self, other) {
                    $((Self::$function(state), Self::$function(other)) => state.merge(other),)*
                    _ => unreachable!("the states of one column have one function"),
                }
            }

            pub fn result(self) -> Value {
                match self {
                    $(Self::$function(state) => state.result(),)*
                }
            }

            pub fn distinct_values(&self) -> usize {
                match self {
                    $(Self::$function(state) => state.distinct_values(),)*
                }
            }
        }
    };
}

impl Accumulator {
    /// The state of `count()` after so many rows.
    pub fn counted(rows: u64) -> Self {
        Self::Count(Count(rows))
    }
}

functions!(Count, Distinct, Sum, Average, Min, Max, Share, Percentile, First, Last, Spread, List);

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn values() -> impl Strategy<Value = Value> {
        prop_oneof![
            (-5000..5000).prop_map(|number| Value::Number(f64::from(number) / 7.0)),
            any::<bool>().prop_map(Value::Bool),
            "[ab]{0,2}|[1-9]s".prop_map(Value::Text),
        ]
    }

    #[test]
    fn every_function_is_in_the_docs() {
        let docs = include_str!("../../../../docs/queries.md");
        for Signature { names, .. } in Signature::all() {
            let is_listed = |name: &&str| {
                docs.contains(&format!("`{name}")) || docs.contains(&format!(" {name}("))
            };
            assert!(names.iter().any(is_listed), "add `{}` to docs/queries.md", names[0]);
        }
    }

    proptest! {
        #[test]
        fn no_result_depends_on_the_split(
            first in prop::collection::vec(values(), 0..8),
            second in prop::collection::vec(values(), 0..8),
        ) {
            for name in Signature::all().iter().flat_map(|signature| signature.names) {
                let state_after = |values: &[Value]| {
                    let mut state = Accumulator::new(name, &Type::Unknown).unwrap();
                    for value in values {
                        state.add(value);
                    }
                    state
                };
                let whole = state_after(&[&first[..], &second].concat());
                let mut merged = state_after(&second);
                merged.merge(state_after(&first));
                prop_assert_eq!(merged.result(), whole.result(), "{}", name);
            }
        }
    }
}
