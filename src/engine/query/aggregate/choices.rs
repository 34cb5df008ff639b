//! The aggregate functions that keep some of a group's values: `first`, `last`, `range` and
//! `values`.

use serde::{Deserialize, Serialize};

use super::functions::{Argument, Function, Signature};
use crate::engine::base::value::Value;
use crate::engine::base::{RecordId, limits, to_json};
use crate::engine::query::compute::{subtract, to_operand};
use crate::engine::query::expr::Type;

/// `first` and `last`. It is boxed because every accumulator is as large as the largest kind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct End<const IS_LAST: bool>(Option<Box<(RecordId, Value)>>);

pub type First = End<false>;
pub type Last = End<true>;

impl<const IS_LAST: bool> Function for End<IS_LAST> {
    fn signature() -> Signature {
        Signature::new(if IS_LAST { &["last"] } else { &["first"] }, Argument::InOrder)
    }

    fn add(&mut self, value: &Value) {
        self.add_at(value, RecordId::default());
    }

    fn add_at(&mut self, value: &Value, place: RecordId) {
        // The rows of a table can have the same place, so their values break the tie.
        let is_better = self.0.as_deref().is_none_or(|(best_place, best)| {
            let is_later = (place, value) > (*best_place, best);
            is_later == IS_LAST
        });
        if is_better {
            self.0 = Some(Box::new((place, value.clone())));
        }
    }

    fn merge(&mut self, other: Self) {
        if let Some((place, value)) = other.0.as_deref() {
            self.add_at(value, *place);
        }
    }

    fn result(self) -> Value {
        self.0.map_or(Value::Null, |end| end.1)
    }
}

/// `range`: the largest value less the smallest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spread(Option<Box<[Value; 2]>>);

impl Function for Spread {
    fn signature() -> Signature {
        Signature::new(&["range"], Argument::NumbersIfAny)
    }

    fn add(&mut self, value: &Value) {
        let Some(value) = to_operand(value) else { return };
        let ends = self.0.get_or_insert_with(|| Box::new([value.clone(), value.clone()]));
        let [least, most] = &mut **ends;
        match (&value, &*least) {
            // Among numbers and times, it is the range of the numbers.
            (Value::Time(_), Value::Number(_)) => {}
            (Value::Number(_), Value::Time(_)) => **ends = [value.clone(), value],
            _ if value < *least => *least = value,
            _ if value > *most => *most = value,
            _ => {}
        }
    }

    fn merge(&mut self, other: Self) {
        for value in other.0.iter().flat_map(|ends| ends.iter()) {
            self.add(value);
        }
    }

    fn result(self) -> Value {
        self.0.and_then(|ends| subtract(&ends[1], &ends[0])).unwrap_or_default()
    }
}

/// `values`: the distinct values in order. It keeps one more than it lists, to know that the list
/// is cut.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct List(Vec<Value>);

impl Function for List {
    fn signature() -> Signature {
        Signature { result: Some(Type::Unknown), ..Signature::new(&["values"], Argument::Field) }
    }

    fn add(&mut self, value: &Value) {
        if let Err(at) = self.0.binary_search(value) {
            self.0.insert(at, value.clone());
            self.0.truncate(limits::LISTED_VALUES + 1);
        }
    }

    fn merge(&mut self, other: Self) {
        for value in &other.0 {
            self.add(value);
        }
    }

    fn result(self) -> Value {
        let mut elements = Vec::new();
        for value in self.0.iter().take(limits::LISTED_VALUES) {
            elements.push(match value {
                Value::Number(_) | Value::Bool(_) => value.to_text().into_owned(),
                _ => to_json(&value.to_text()),
            });
        }
        if self.0.len() > limits::LISTED_VALUES {
            elements.push(to_json(&"… and more"));
        }
        Value::Json(format!("[{}]", elements.join(",")))
    }

    fn distinct_values(&self) -> usize {
        self.0.len()
    }
}
