//! Which fields records have, and their commonest values.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Job;
use crate::engine::arrange::Arrange;
use crate::engine::format::{ENOUGH, MORE};
use crate::engine::index::{Block, Step};
use crate::engine::query::{Field, Selection};
use crate::engine::value::Value;

const MOST_FIELDS: usize = 1000;
const MOST_VALUES: usize = 100;
const LONGEST_VALUE: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FieldCensus {
    pub records: u64,
    /// How many of its values are numbers, durations or sizes.
    pub amounts: u64,
    /// Counts of the first values that were met.
    pub values: BTreeMap<String, u64>,
    /// It has more values than are listed.
    pub varied: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Census {
    pub records: u64,
    /// Only some of the records were looked at.
    pub sampled: bool,
    /// By the name that reaches the field in a query.
    pub fields: BTreeMap<String, FieldCensus>,
}

impl FieldCensus {
    fn count(&mut self, value: &str, count: u64, most_values: usize) {
        if let Some(known) = self.values.get_mut(value) {
            *known += count;
        } else if self.values.len() < most_values && value.len() <= LONGEST_VALUE {
            self.values.insert(value.to_owned(), count);
        } else {
            self.varied = true;
        }
    }

    /// Commonest first.
    pub fn ranked(&self) -> Vec<(&str, u64)> {
        let mut values: Vec<_> = self.values.iter().map(|(value, count)| (value.as_str(), *count)).collect();
        values.arrange_by_key(|(_, count)| std::cmp::Reverse(*count));
        values
    }

    /// Whether a distribution says more than a list of values would.
    pub fn is_numeric(&self) -> bool {
        self.amounts * 10 >= self.records * 9 && (self.varied || self.values.len() > 12)
    }
}

impl Census {
    fn field(&mut self, name: String) -> Option<&mut FieldCensus> {
        (self.fields.len() < MOST_FIELDS || self.fields.contains_key(&name))
            .then(|| self.fields.entry(name).or_default())
    }

    fn note(&mut self, name: String, value: &Value, most_values: usize) {
        if let Some(field) = self.field(name).filter(|_| !value.is_null()) {
            field.records += 1;
            field.amounts += u64::from(value.to_number().is_some());
            field.count(&value.to_text(), 1, most_values);
        }
    }
}

/// Looks at every `stride`th selected record.
#[derive(Clone, Serialize, Deserialize)]
pub struct TakeCensus {
    pub selection: Selection,
    pub stride: usize,
    /// Patterns are counted too, and so is every value, so that the absence of one means something.
    pub thorough: bool,
}

impl TakeCensus {
    fn most_values(&self) -> usize {
        if self.thorough { usize::MAX } else { MOST_VALUES }
    }
}

impl Job for TakeCensus {
    type Output = Census;

    fn run(&self, block: &Block, _: &[u32]) -> Step<Census> {
        let mut census = Census::default();
        let built_in = ["level", "source", "duration", "trace", "pattern"];
        let mut names = Vec::new();
        for at in self.selection.of(block)?.iter().step_by(self.stride) {
            let record = block.record(at)?;
            census.records += 1;
            for name in built_in.into_iter().filter(|name| *name != "pattern" || self.thorough) {
                census.note(name.to_owned(), &Field::named(name).of_record(block, at)?, self.most_values());
            }
            names.clear();
            let _ = record.fields(&mut |name, value| {
                let hash = xxhash_rust::xxh3::xxh3_64(name.as_bytes());
                if !names.contains(&hash) {
                    names.push(hash);
                    census.note(Field::own_name(name), &value.to_value(), self.most_values());
                }
                if names.len() < MOST_FIELDS { MORE } else { ENOUGH }
            });
        }
        census.fields.retain(|_, field| field.records > 0);
        Ok(census)
    }

    fn merge(&self, into: &mut Census, part: Census) {
        into.records += part.records;
        for (name, part) in part.fields {
            if let Some(field) = into.field(name) {
                (field.records, field.amounts) = (field.records + part.records, field.amounts + part.amounts);
                field.varied |= part.varied;
                part.values.iter().for_each(|(value, count)| field.count(value, *count, self.most_values()));
            }
        }
    }
}

/// Whether any record has the field.
#[derive(Clone, Serialize, Deserialize)]
pub struct HasField(pub Field);

impl Job for HasField {
    type Output = bool;

    fn run(&self, block: &Block, _: &[u32]) -> Step<bool> {
        Ok(self.0.column(block)?.codes() > 1)
    }

    fn merge(&self, into: &mut bool, part: bool) {
        *into |= part;
    }

    fn has_enough(&self, found: &bool) -> bool {
        *found
    }
}
