//! The groups that have been found so far. Those of different blocks merge exactly.
//!
//! A few groups are kept in a map. Many are packed into partitions, which the workers merge.

use indexmap::IndexMap;
use indexmap::map::Entry;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Accumulator, Argument, Grouping};
use crate::engine::base::units::{format_count, plural};
use crate::engine::base::value::Value;
use crate::engine::base::{Error, Result, limits};
use crate::engine::query::partitions::{Partitions, Pass, Pieces, hash_of, unpack};
use crate::engine::query::{Expr, Named};

/// Most groupings have one key and one aggregate. Millions of such groups then need no lists.
type Few<T> = SmallVec<[T; 1]>;

/// What an id and its count take when they are packed.
const USUAL_PACKED_BYTES: usize = 32;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Groups {
    /// Groups are visited in the order in which they were allocated, which spares the cache.
    by_key: IndexMap<Few<Value>, Few<Accumulator>, FxBuildHasher>,
    /// One key may be in here many times, and in the map too.
    pub packed: Partitions,
    /// How many rows lack one of the keys, and so are in no group.
    pub ungrouped: u64,
    /// What each aggregate was given, in all groups together. It is empty if nothing was counted.
    pub(super) inputs: Vec<InputCounts>,
    distinct_values: usize,
    /// The limit that was passed. From then on nothing is kept.
    pub stopped: Option<Error>,
}

/// How many numbers an aggregate was given, and how many other values.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct InputCounts {
    numbers: u64,
    pub others: u64,
}

impl InputCounts {
    pub fn count(&mut self, value: &Value) {
        match value.to_number() {
            Some(_) => self.numbers += 1,
            None => self.others += 1,
        }
    }

    /// How many values had no part in the result.
    fn skipped(self, argument: Argument) -> u64 {
        match argument {
            Argument::Numbers => self.others,
            Argument::NumbersIfAny if self.numbers > 0 => self.others,
            _ => 0,
        }
    }
}

impl Groups {
    /// Adds the `accumulators` of so many `rows` with the same key.
    pub(super) fn add(&mut self, key: Few<Value>, rows: u64, accumulators: Few<Accumulator>) {
        if key.iter().any(Value::is_null) {
            self.ungrouped += rows;
        } else {
            self.insert(key, accumulators);
        }
    }

    fn insert(&mut self, key: Few<Value>, accumulators: Few<Accumulator>) {
        if self.stopped.is_some() {
            return;
        }
        match self.by_key.entry(key) {
            Entry::Vacant(entry) => {
                self.distinct_values += distinct_values(&accumulators);
                entry.insert(accumulators);
            }
            Entry::Occupied(entry) => {
                let known = entry.into_mut();
                let before = distinct_values(known);
                for (into, more) in known.iter_mut().zip(accumulators) {
                    into.merge(more);
                }
                self.distinct_values += distinct_values(known) - before;
            }
        }
        if self.distinct_values > limits::DISTINCT_VALUES {
            self.stop();
        }
    }

    pub(super) fn reserve(&mut self, groups: usize) {
        self.by_key.reserve(groups);
    }

    pub fn keys(&self) -> impl Iterator<Item = &[Value]> {
        self.by_key.keys().map(Few::as_slice)
    }

    pub fn pack_if_many(&mut self, pass: &Pass) {
        if self.by_key.len() > pass.budget.unpacked_groups {
            self.pack(pass);
        }
    }

    pub fn pack(&mut self, pass: &Pass) {
        for group in std::mem::take(&mut self.by_key) {
            self.packed.add(pass, hash_of(&group.0, 0), &group);
        }
        self.distinct_values = 0;
    }

    /// The groups of one partition.
    pub fn unpacked(pieces: &Pieces) -> Self {
        let mut groups = Self::default();
        let bytes: usize = pieces.iter().map(|piece| piece.len()).sum();
        groups.reserve(bytes / USUAL_PACKED_BYTES);
        unpack(pieces, &mut |(key, accumulators)| groups.insert(key, accumulators));
        groups
    }

    fn stop(&mut self) {
        let limit = format_count(limits::DISTINCT_VALUES as u64);
        let message = format!(
            "Counting stopped at the limit of {limit} distinct values. \
             Narrow the filter or the time range, or use a field with fewer values."
        );
        *self = Self { stopped: Some(Error::new(message)), ..Self::default() };
    }

    pub fn merge(&mut self, other: Self) {
        self.packed.merge(other.packed);
        self.ungrouped += other.ungrouped;
        if self.inputs.len() < other.inputs.len() {
            self.inputs.resize(other.inputs.len(), InputCounts::default());
        }
        for (inputs, more) in self.inputs.iter_mut().zip(other.inputs) {
            inputs.numbers += more.numbers;
            inputs.others += more.others;
        }
        if self.stopped.is_none() {
            self.stopped = other.stopped;
        }
        for (key, accumulators) in other.by_key {
            self.insert(key, accumulators);
        }
    }

    /// Sentences about the records and values that have no part in any row.
    pub fn notes(&self, grouping: &Grouping) -> Vec<String> {
        let mut notes = Vec::new();
        if self.ungrouped > 0 {
            let keys: Vec<String> = grouping.keys.iter().map(what_a_record_needs).collect();
            let keys = keys.join(" or ");
            let records = plural(self.ungrouped, "record");
            let are = is_or_are(self.ungrouped);
            notes.push(format!("{records} without {keys} {are} in no group."));
        }
        for (aggregate, inputs) in grouping.aggregates.iter().zip(&self.inputs) {
            let skipped = inputs.skipped(aggregate.empty.signature().argument);
            if skipped > 0 {
                let name = &aggregate.name;
                let values = plural(skipped, "value");
                let are = is_or_are(skipped);
                notes.push(format!("{name} leaves out {values} that {are} not numeric."));
            }
        }
        notes
    }

    /// One row for each group: its keys, then its aggregates. The order is arbitrary.
    pub fn into_rows(mut self, grouping: &Grouping) -> Result<Vec<Vec<Value>>> {
        for column in 0..grouping.keys.len() {
            self.join_quoted_values(column);
        }
        // Without keys there is always one group, even of no rows.
        if grouping.keys.is_empty() {
            let empty = grouping.aggregates.iter().map(|aggregate| aggregate.empty.clone());
            self.insert(Few::new(), empty.collect());
        }
        if let Some(error) = self.stopped {
            return Err(error);
        }
        let mut rows = Vec::with_capacity(self.by_key.len());
        for (key, accumulators) in self.by_key {
            let mut row = Vec::with_capacity(key.len() + accumulators.len());
            row.extend(key);
            row.extend(accumulators.into_iter().map(Accumulator::result));
            rows.push(row);
        }
        Ok(rows)
    }

    /// `200` and `"200"` are one value to a reader and to a filter, so where a key has both, they
    /// become one group.
    fn join_quoted_values(&mut self, column: usize) {
        let cells = || self.by_key.keys().map(|key| &key[column]);
        if !cells().any(|cell| matches!(cell, Value::Text(_))) {
            return;
        }
        let mut unquoted_by_text = FxHashMap::default();
        for cell in cells() {
            if matches!(cell, Value::Number(_) | Value::Bool(_)) {
                unquoted_by_text.insert(Value::from(&*cell.to_text()), cell.clone());
            }
        }
        if unquoted_by_text.is_empty() {
            return;
        }
        let quoted: Vec<_> = self
            .by_key
            .extract_if(.., |key, _| unquoted_by_text.contains_key(&key[column]))
            .collect();
        for (mut key, accumulators) in quoted {
            key[column] = unquoted_by_text[&key[column]].clone();
            self.distinct_values -= distinct_values(&accumulators);
            self.insert(key, accumulators);
        }
    }
}

fn distinct_values(accumulators: &[Accumulator]) -> usize {
    accumulators.iter().map(Accumulator::distinct_values).sum()
}

fn what_a_record_needs(key: &Named) -> String {
    match key.expr {
        Expr::Bin(..) => format!("a number in {}", key.name),
        _ => key.name.clone(),
    }
}

fn is_or_are(count: u64) -> &'static str {
    if count == 1 { "is" } else { "are" }
}
