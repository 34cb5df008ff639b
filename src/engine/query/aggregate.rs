//! Groups and their aggregates.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::accumulator::Accumulator;
use super::values::Values;
use super::{Field, Filter, Function, Named};
use crate::engine::base::units::{Unit, format_count};
use crate::engine::base::value::Value;
use crate::engine::base::{Error, Result, limits};
use crate::engine::index::{Attempt, Bits, Block};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aggregate {
    pub name: String,
    pub function: Function,
    pub input: Input,
}

/// What an aggregate takes from each record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Nothing,
    Field(Field),
    /// One if the record passes, and zero if not.
    Passes(Filter),
}

impl Aggregate {
    /// The field whose kind of values the result has.
    pub fn origin(&self) -> Option<&Field> {
        match (self.function, &self.input) {
            (Function::Count | Function::Distinct, _) | (_, Input::Nothing | Input::Passes(_)) => {
                None
            }
            (_, Input::Field(field)) => Some(field),
        }
    }

    pub fn unit(&self) -> Unit {
        if self.function == Function::Share {
            Unit::Share
        } else {
            self.origin().map_or(Unit::Plain, Field::unit)
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Grouping {
    pub keys: Vec<Named>,
    pub aggregates: Vec<Aggregate>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Groups {
    groups: FxHashMap<Vec<Value>, Vec<Accumulator>>,
    /// Records that lack one of the keys, and so are in no group.
    pub ungrouped: u64,
    /// What each aggregate met, in all groups together.
    pub inputs: Vec<Inputs>,
    distinct_values: usize,
    /// A limit was passed, and nothing more is kept.
    pub stopped: Option<Error>,
}

/// Counts of the values that an aggregate of amounts was given.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Inputs {
    numbers: u64,
    others: u64,
}

impl Inputs {
    fn count(&mut self, value: &Value) {
        match value.to_number() {
            Some(_) => self.numbers += 1,
            None => self.others += u64::from(!value.is_null()),
        }
    }

    /// How many values had no part in the result.
    pub fn skipped(self, function: Function) -> u64 {
        match function {
            Function::Sum | Function::Avg | Function::Percentile(_) => self.others,
            // Words and times have extremes too, unless there are numbers among them.
            Function::Min | Function::Max if self.numbers > 0 => self.others,
            _ => 0,
        }
    }
}

impl Groups {
    fn new(grouping: &Grouping) -> Self {
        Self { inputs: vec![Inputs::default(); grouping.aggregates.len()], ..Self::default() }
    }

    fn add(
        &mut self,
        grouping: &Grouping,
        key: Vec<Value>,
        records: u64,
        accumulators: Vec<Accumulator>,
    ) {
        if key.iter().any(Value::is_null) {
            self.ungrouped += records
        } else {
            self.insert(grouping, key, accumulators)
        }
    }

    fn insert(&mut self, grouping: &Grouping, key: Vec<Value>, accumulators: Vec<Accumulator>) {
        let distinct = |accumulators: &[Accumulator]| {
            accumulators.iter().map(Accumulator::distinct_values).sum::<usize>()
        };
        match self.groups.entry(key) {
            _ if self.stopped.is_some() => return,
            Entry::Vacant(entry) => self.distinct_values += distinct(entry.insert(accumulators)),
            Entry::Occupied(mut entry) => {
                let before = distinct(entry.get());
                let merging =
                    entry.get_mut().iter_mut().zip(accumulators).zip(&grouping.aggregates);
                merging
                    .for_each(|((into, other), aggregate)| into.merge(aggregate.function, other));
                self.distinct_values += distinct(entry.get()) - before;
            }
        }
        let passed = if self.groups.len() > limits::GROUPS {
            Some((limits::GROUPS, "groups"))
        } else {
            (self.distinct_values > limits::DISTINCT_VALUES)
                .then_some((limits::DISTINCT_VALUES, "distinct values"))
        };
        if let Some((limit, what)) = passed {
            let message = format!(
                "Counting stopped at the limit of {} {what}. Narrow the filter or the time range, or use a field with fewer values.",
                format_count(limit as u64)
            );
            *self = Self { stopped: Some(Error::new(message)), ..Self::default() };
        }
    }

    pub fn merge(&mut self, grouping: &Grouping, other: Self) {
        self.ungrouped += other.ungrouped;
        self.inputs.resize(grouping.aggregates.len(), Inputs::default());
        for (inputs, more) in self.inputs.iter_mut().zip(other.inputs) {
            inputs.numbers += more.numbers;
            inputs.others += more.others;
        }
        self.stopped = self.stopped.take().or(other.stopped);
        other
            .groups
            .into_iter()
            .for_each(|(key, accumulators)| self.insert(grouping, key, accumulators));
    }

    /// `200` and `"200"` are one value to a reader and to a filter, so where a key has both they are one group.
    fn join_quoted_values(&mut self, grouping: &Grouping, column: usize) {
        let cells = || self.groups.keys().map(|key| &key[column]);
        if !cells().any(|cell| matches!(cell, Value::Text(_))) {
            return;
        }
        let unquoted = cells().filter(|cell| matches!(cell, Value::Number(_) | Value::Bool(_)));
        let by_text: FxHashMap<Value, Value> =
            unquoted.map(|cell| (Value::from(&*cell.to_text()), cell.clone())).collect();
        let quoted: Vec<_> =
            self.groups.extract_if(|key, _| by_text.contains_key(&key[column])).collect();
        for (mut key, accumulators) in quoted {
            key[column] = by_text[&key[column]].clone();
            self.distinct_values -=
                accumulators.iter().map(Accumulator::distinct_values).sum::<usize>();
            self.insert(grouping, key, accumulators);
        }
    }

    /// One row for each group: its keys, then its aggregates. The order is arbitrary.
    pub fn into_rows(mut self, grouping: &Grouping) -> Result<Vec<Vec<Value>>> {
        for column in 0..grouping.keys.len() {
            self.join_quoted_values(grouping, column);
        }
        if grouping.keys.is_empty() {
            self.insert(grouping, Vec::new(), grouping.accumulators());
        }
        let row = |(mut row, accumulators): (Vec<Value>, Vec<Accumulator>)| {
            row.extend(
                accumulators
                    .into_iter()
                    .zip(&grouping.aggregates)
                    .map(|(accumulator, aggregate)| accumulator.result(aggregate.function)),
            );
            row
        };
        self.stopped.map_or_else(|| Ok(self.groups.into_iter().map(row).collect()), Err)
    }
}

impl Grouping {
    fn accumulators(&self) -> Vec<Accumulator> {
        self.aggregates.iter().map(|aggregate| Accumulator::new(aggregate.function)).collect()
    }

    pub fn of_rows(&self, rows: &[Vec<Value>]) -> Groups {
        let mut groups = Groups::new(self);
        for row in rows {
            let key: Vec<Value> = self.keys.iter().map(|key| key.field.of_row(row)).collect();
            let mut accumulators = self.accumulators();
            for (slot, Aggregate { function, input, .. }) in self.aggregates.iter().enumerate() {
                let value = match input {
                    Input::Nothing => Value::Bool(true),
                    Input::Field(field) => field.of_row(row),
                    Input::Passes(filter) => u64::from(filter.passes_row(row)).into(),
                };
                accumulators[slot].add(*function, &value);
                groups.inputs[slot].count(&value);
            }
            groups.add(self, key, 1, accumulators);
        }
        groups
    }

    /// The commonest question, a plain count by a field with few values, needs no partition.
    fn count_by_bytes(&self, key: &Values, selected: &Bits) -> Option<Groups> {
        let (bytes, code) = key.bytes().filter(|_| {
            self.aggregates.iter().all(|aggregate| aggregate.input == Input::Nothing)
        })?;
        let mut groups = Groups::default();
        for (byte, size) in
            selected.count_bytes(bytes).into_iter().enumerate().filter(|(_, size)| *size > 0)
        {
            let counts = vec![Accumulator::Count(size.into()); self.aggregates.len()];
            groups.add(self, vec![key.value(code(byte))], size.into(), counts);
        }
        Some(groups)
    }

    pub fn of_block(&self, block: &Block, selected: &Bits) -> Attempt<Groups> {
        let mut groups = Groups::new(self);
        if selected.is_empty() {
            return Ok(groups);
        }
        let keys =
            self.keys.iter().map(|key| key.field.values(block)).collect::<Attempt<Vec<_>>>()?;
        if let [key] = &keys[..]
            && let Some(counted) = self.count_by_bytes(key, selected)
        {
            return Ok(counted);
        }
        let mut partition = Partition::of(selected);
        keys.iter().for_each(|values| partition.refine(values));
        let mut sizes = vec![0; partition.examples.len()];
        partition.groups.iter().for_each(|group| sizes[*group as usize] += 1);

        let mut accumulators = vec![self.accumulators(); sizes.len()];
        for (slot, Aggregate { function, input, .. }) in self.aggregates.iter().enumerate() {
            let members =
                selected.iter().zip(&partition.groups).map(|(at, group)| (at, *group as usize));
            match (*function, input) {
                (_, Input::Nothing) => accumulators
                    .iter_mut()
                    .zip(&sizes)
                    .for_each(|(group, size)| group[slot] = Accumulator::Count(*size)),
                (_, Input::Passes(filter)) => {
                    let passing = filter.select(block, selected)?;
                    members.for_each(|(at, group)| {
                        accumulators[group][slot].add_number(passing.contains(at).into())
                    });
                }
                (Function::Sum | Function::Avg | Function::Percentile(_), Input::Field(field)) => {
                    let values = field.values(block)?;
                    let numbers = values.numbers();
                    for (at, group) in members {
                        match values.number(at, numbers.as_deref()) {
                            Some(number) => accumulators[group][slot].add_number(number),
                            None => groups.inputs[slot].others += u64::from(values.is_present(at)),
                        }
                    }
                }
                (function, Input::Field(field)) => {
                    let values = field.values(block)?;
                    let known = values.by_code(|value| value);
                    for (at, group) in members {
                        let value = match &known {
                            Some(known) => &known[values.code(at) as usize],
                            None => &values.value(values.code(at)),
                        };
                        accumulators[group][slot].add(function, value);
                        if matches!(function, Function::Min | Function::Max) {
                            groups.inputs[slot].count(value);
                        }
                    }
                }
            }
        }
        for ((example, accumulators), size) in
            partition.examples.iter().zip(accumulators).zip(sizes)
        {
            let key: Vec<Value> =
                keys.iter().map(|values| values.value(values.code(*example))).collect();
            groups.add(self, key, size, accumulators);
        }
        Ok(groups)
    }
}

/// A block's selected records, divided by the codes of the keys so far.
struct Partition<'s> {
    selected: &'s Bits,
    /// The group of each selected record, and one record of each group.
    groups: Vec<u32>,
    examples: Vec<usize>,
}

impl<'s> Partition<'s> {
    fn of(selected: &'s Bits) -> Self {
        Self {
            selected,
            groups: vec![0; selected.count()],
            examples: selected.iter().take(1).collect(),
        }
    }

    fn refine(&mut self, values: &Values) {
        const UNSEEN: u32 = u32::MAX;
        let dense = values
            .dense_codes()
            .filter(|codes| codes.saturating_mul(self.examples.len()) <= 1 << 18);
        let mut table = vec![UNSEEN; dense.map_or(0, |codes| codes * self.examples.len())];
        let mut map = FxHashMap::default();
        self.examples.clear();
        for (at, group) in self.selected.iter().zip(&mut self.groups) {
            let slot = match dense {
                Some(codes) => &mut table[*group as usize * codes + values.code(at) as usize],
                None => map.entry((*group, values.code(at))).or_insert(UNSEEN),
            };
            if *slot == UNSEEN {
                *slot = self.examples.len() as u32;
                self.examples.push(at);
            }
            *group = *slot;
        }
    }
}
