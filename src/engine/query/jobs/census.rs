//! Which fields records have, and their commonest values.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::engine::base::scan::words_of_name;
use crate::engine::base::value::Value;
use crate::engine::format::{ENOUGH, MORE};
use crate::engine::index::{Attempt, Block, BlockId, Job};
use crate::engine::query::{Expr, Field, Named, Selection};

/// Up to this many different numbers read better as a list than as a distribution.
const FEW_NUMBERS: usize = 12;
/// A name that ends in one of these is that of a label, which it makes no sense to bin or to
/// average.
const LABEL_WORDS: [&str; 12] = [
    "status",
    "code",
    "statuscode",
    "errno",
    "id",
    "pid",
    "tid",
    "uid",
    "gid",
    "port",
    "version",
    "thread",
];
/// The hundreds of HTTP's statuses, and the highest number in common use within each.
const HTTP_STATUSES: [(u32, u32); 6] =
    [(100, 103), (200, 226), (300, 308), (400, 451), (494, 499), (500, 530)];

// These bound the size of a census. They are far more than a list shows.
const MOST_FIELDS: usize = 1000;
const MOST_VALUES: usize = 100;
const LONGEST_VALUE: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FieldCensus {
    /// How many of the records that were looked at have it, and how many of all records those stand
    /// for.
    pub records: u64,
    weight: f64,
    /// How many of its values are numbers, durations or sizes.
    pub amounts: u64,
    /// Counts of the first values that were met.
    pub values: BTreeMap<String, u64>,
    /// It has more values than are listed.
    pub varied: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Census {
    /// How many records were looked at, and how many they stand for.
    pub records: u64,
    weight: f64,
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
        let mut values: Vec<_> =
            self.values.iter().map(|(value, count)| (value.as_str(), *count)).collect();
        values.sort_by_cached_key(|(_, count)| std::cmp::Reverse(*count));
        values
    }

    /// Whether its values are amounts, of which a distribution says more than a list would.
    pub fn is_amount(&self, name: &str) -> bool {
        let is_label =
            words_of_name(name).last().is_some_and(|word| LABEL_WORDS.contains(&word.as_str()));
        let is_status = |text: &String| {
            text.parse().is_ok_and(|number| {
                HTTP_STATUSES.iter().any(|(low, high)| (*low..=*high).contains(&number))
            })
        };
        let has_statuses =
            !self.varied && self.values.contains_key("200") && self.values.keys().all(is_status);
        let is_mostly_numbers = self.amounts * 10 >= self.records * 9;
        is_mostly_numbers
            && (self.varied || self.values.len() > FEW_NUMBERS)
            && !is_label
            && !has_statuses
    }
}

impl Census {
    /// The share of all records that have the field. It is an estimate if the census is sampled.
    pub fn coverage(&self, field: &FieldCensus) -> f64 {
        field.weight / self.weight
    }

    /// Whether there were more fields than are listed.
    pub fn is_full(&self) -> bool {
        self.fields.len() >= MOST_FIELDS
    }

    fn field(&mut self, name: String) -> Option<&mut FieldCensus> {
        if self.is_full() && !self.fields.contains_key(&name) {
            return None;
        }
        Some(self.fields.entry(name).or_default())
    }

    fn note(&mut self, name: String, value: &Value, most_values: usize) {
        if value.is_null() {
            return;
        }
        if let Some(field) = self.field(name) {
            field.records += 1;
            field.amounts += u64::from(value.to_number().is_some());
            field.count(&value.to_text(), 1, most_values);
        }
    }
}

/// How one block is sampled.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Sampling {
    /// Each record has one chance in so many of being looked at.
    pub one_in: u64,
    /// How many records the sample stands for: the block's, and those of neighbours that are not
    /// looked at.
    pub stands_for: u64,
}

impl Sampling {
    /// A hash decides, because every Nth record would fall into step with a log that repeats
    /// itself.
    fn takes(self, block: &Block, at: usize) -> bool {
        let source = block.place.source;
        let seed = u64::from(source.file) << 32 | u64::from(source.member);
        xxh3_64_with_seed(&block.number(at).to_le_bytes(), seed).is_multiple_of(self.one_in)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TakeCensus {
    pub selection: Selection,
    pub extracted: Vec<Named>,
    pub sampling: BTreeMap<BlockId, Sampling>,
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

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<Census> {
        let mut census = Census::default();
        let built_in = ["level", "source", "duration", "trace", "pattern"];
        let mut names = Vec::new();
        let Some(sampling) = self.sampling.get(&block.place.block) else { return Ok(census) };
        for at in self.selection.of(block)?.iter().filter(|at| sampling.takes(block, *at)) {
            let record = block.record(at)?;
            census.records += 1;
            for name in built_in.into_iter().filter(|name| *name != "pattern" || self.thorough) {
                census.note(
                    name.to_owned(),
                    &Expr::Field(Field::named(name)).of_record(block, at)?,
                    self.most_values(),
                );
            }
            names.clear();
            // An extracted field hides the record's own of that name.
            for Named { name, expr } in &self.extracted {
                names.push(xxh3_64(name.as_bytes()));
                census.note(name.clone(), &expr.of_record(block, at)?, self.most_values());
            }
            let _ = record.fields(&mut |name, value| {
                let hash = xxh3_64(name.as_bytes());
                if !names.contains(&hash) {
                    names.push(hash);
                    census.note(Field::own_name(name), &value.to_value(), self.most_values());
                }
                if names.len() < MOST_FIELDS { MORE } else { ENOUGH }
            });
        }
        if census.records > 0 {
            census.weight = sampling.stands_for as f64;
        }
        for field in census.fields.values_mut() {
            field.weight = census.weight * field.records as f64 / census.records as f64;
        }
        Ok(census)
    }

    fn merge(&self, into: &mut Census, part: Census) {
        into.records += part.records;
        into.weight += part.weight;
        for (name, part) in part.fields {
            if let Some(field) = into.field(name) {
                field.records += part.records;
                field.weight += part.weight;
                field.amounts += part.amounts;
                field.varied |= part.varied;
                for (value, count) in &part.values {
                    field.count(value, *count, self.most_values());
                }
            }
        }
    }
}

/// Whether any record has the field.
#[derive(Clone, Serialize, Deserialize)]
pub struct HasField(pub Field);

impl Job for HasField {
    type Output = bool;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<bool> {
        Ok(self.0.column(block)?.codes() > 1)
    }

    fn merge(&self, into: &mut bool, part: bool) {
        *into |= part;
    }

    fn has_enough(&self, found: &bool) -> bool {
        *found
    }
}
