//! Grouping rows, and working out aggregates for each group.
//!
//! The same code groups the records of a block and the rows of an earlier grouping's table.

mod choices;
mod functions;
mod groups;
mod partition;
mod quantiles;

use serde::{Deserialize, Serialize};
use smallvec::smallvec;

pub use self::functions::{Accumulator, Argument, Signature};
pub use self::groups::Groups;
use self::groups::InputCounts;
use self::partition::Partition;
pub use self::quantiles::Quantiles;
use super::compute::to_instant;
use super::evaluate::Values;
use super::expr::Type;
use super::{Batch, Expr, Named};
use crate::engine::base::value::Value;
use crate::engine::index::{Attempt, Bits};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Grouping {
    pub keys: Vec<Named>,
    pub aggregates: Vec<Aggregation>,
}

/// One aggregate function, applied to one expression.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aggregation {
    /// The name of its column.
    pub name: String,
    /// `None` in `count()`.
    pub argument: Option<Expr>,
    /// The function's state before any row, which each group starts with.
    pub empty: Accumulator,
    /// The column that puts a table's rows in the order of time.
    pub time: Option<Expr>,
}

impl Aggregation {
    /// `count()`
    pub fn count() -> Self {
        Self {
            name: "count".to_owned(),
            argument: None,
            empty: Accumulator::counted(0),
            time: None,
        }
    }

    pub fn result_type(&self) -> Type {
        match (self.empty.signature().result, &self.argument) {
            (Some(result), _) => result,
            (None, Some(argument)) if matches!(self.empty, Accumulator::Spread(_)) => {
                argument.value_type().difference()
            }
            (None, Some(argument)) => argument.value_type(),
            (None, None) => Type::Unknown,
        }
    }

    /// One accumulator for each group of `partition`, and what kinds of value they were given.
    fn of_groups(
        &self,
        batch: Batch,
        partition: &Partition,
    ) -> Attempt<(Vec<Accumulator>, InputCounts)> {
        let mut inputs = InputCounts::default();
        let Some(argument) = &self.argument else {
            let counts = partition.sizes.iter().map(|size| Accumulator::counted(*size));
            return Ok((counts.collect(), inputs));
        };
        let mut accumulators = vec![self.empty.clone(); partition.sizes.len()];
        match self.empty.signature().argument {
            Argument::Filter => {
                let passing = batch.select(argument, partition.rows)?;
                for (row, group) in partition.members() {
                    accumulators[group].add(&Value::Bool(passing.contains(row)));
                }
            }
            Argument::OptionalField if argument.is_filter() => {
                let passing = batch.select(argument, partition.rows)?;
                for (_, group) in partition.members().filter(|(row, _)| passing.contains(*row)) {
                    accumulators[group].add(&Value::Bool(true));
                }
            }
            Argument::InOrder => {
                let values = batch.values(argument)?;
                let times = batch.values_of_each(&self.time)?;
                for (row, group) in partition.members() {
                    let mut place = batch.id(row);
                    if let Some(time) = times.first().and_then(|times| to_instant(&times.get(row)))
                    {
                        place.time = time;
                    }
                    let value = values.get(row);
                    if !value.is_null() {
                        accumulators[group].add_at(&value, place);
                    }
                }
            }
            Argument::Numbers => {
                let numbers = batch.values(argument)?.into_numbers();
                for (row, group) in partition.members() {
                    match numbers.get(row) {
                        Some(number) => accumulators[group].add(&Value::Number(number)),
                        None => inputs.others += u64::from(numbers.has_value(row)),
                    }
                }
            }
            kind @ (Argument::Field | Argument::OptionalField | Argument::NumbersIfAny) => {
                let values = batch.values(argument)?;
                let by_code = values.by_code(|value| value);
                for (row, group) in partition.members() {
                    let value = match &by_code {
                        Some(by_code) => &by_code[values.code(row) as usize],
                        None => &values.get(row),
                    };
                    if value.is_null() {
                        continue;
                    }
                    accumulators[group].add(value);
                    if kind == Argument::NumbersIfAny {
                        inputs.count(value);
                    }
                }
            }
        }
        Ok((accumulators, inputs))
    }
}

impl Grouping {
    /// The columns of its table, as later stages see them: the keys, then the aggregates.
    pub fn columns(&self) -> Vec<Named> {
        let keys = self.keys.iter().map(|key| (&key.name, key.expr.value_type()));
        let aggregates =
            self.aggregates.iter().map(|aggregate| (&aggregate.name, aggregate.result_type()));
        let mut columns = Vec::new();
        for (position, (name, value_type)) in keys.chain(aggregates).enumerate() {
            columns.push(Named { name: name.clone(), expr: Expr::Column(position, value_type) });
        }
        columns
    }

    /// The groups of the `selected` rows.
    pub fn group(&self, batch: Batch, selected: &Bits) -> Attempt<Groups> {
        let mut groups = Groups::default();
        if selected.is_empty() {
            return Ok(groups);
        }
        let mut keys = Vec::new();
        for key in &self.keys {
            keys.push(batch.values(&key.expr)?);
        }
        if let [key] = &keys[..]
            && let Some(counted) = self.count_by_bytes(key, selected)
        {
            return Ok(counted);
        }

        let partition = Partition::new(selected, &keys);
        let mut by_aggregate = Vec::new();
        for aggregate in &self.aggregates {
            let (accumulators, inputs) = aggregate.of_groups(batch, &partition)?;
            by_aggregate.push(accumulators.into_iter());
            groups.inputs.push(inputs);
        }
        groups.reserve(partition.sizes.len());
        for (first_row, size) in partition.first_rows.iter().zip(&partition.sizes) {
            let key = keys.iter().map(|values| values.get(*first_row)).collect();
            let accumulators = by_aggregate.iter_mut().filter_map(Iterator::next).collect();
            groups.add(key, *size, accumulators);
        }
        Ok(groups)
    }

    /// The commonest question, a plain count by a field with few values, needs no partition.
    fn count_by_bytes(&self, key: &Values, selected: &Bits) -> Option<Groups> {
        if self.aggregates.iter().any(|aggregate| aggregate.argument.is_some()) {
            return None;
        }
        let codes = key.code_bytes()?;
        let mut groups = Groups::default();
        for (byte, size) in (0..=u8::MAX).zip(selected.count_bytes(codes.bytes)) {
            if size > 0 {
                let size = u64::from(size);
                let counts = smallvec![Accumulator::counted(size); self.aggregates.len()];
                groups.add(smallvec![key.value(codes.code(byte))], size, counts);
            }
        }
        Some(groups)
    }
}
