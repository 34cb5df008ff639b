//! The result of grouping, and the stages that follow it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::compute::{subtract, to_operand};
use super::evaluate::on_table;
use super::packed_rows::PackedRows;
use super::sort::SortField;
use super::{Action, Batch, Counted, Expr, Filter, Grouping, Groups, Named, Relate, Sort, Stage};
use crate::engine::base::Result;
use crate::engine::base::time::Zone;
use crate::engine::base::units::Unit;
use crate::engine::base::value::Value;
use crate::engine::index::Bits;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub headings: Vec<Heading>,
    /// All the rows or, if there are too many, the first of them.
    pub rows: Vec<Vec<Value>>,
    /// All the rows, if there are too many to unpack at once.
    pub packed: Option<Rc<PackedRows>>,
    /// Sentences about the records and values that were left out.
    pub notes: Vec<String>,
    /// The records behind the rows, if each row is one group of them.
    pub counted: Option<Counted>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Heading {
    pub name: String,
    pub unit: Unit,
    /// What the column groups by. It is `None` for an aggregate.
    pub key: Option<Expr>,
    /// Whether values of the column may be added up, and so stacked in a chart.
    pub additive: bool,
    /// Whether the key of any group is a list.
    pub has_lists: bool,
}

impl Heading {
    /// A cell as a person would want to read it.
    pub fn format(&self, cell: &Value, zone: Zone) -> String {
        match (cell, &self.key) {
            (Value::Number(start), Some(Expr::Bin(_, bins))) => {
                format!("{} – {}", self.unit.format(*start), self.unit.format(bins.end(*start)))
            }
            // A key such as a status or a port is a name, and not an amount.
            (Value::Number(_), Some(_)) if self.unit == Unit::Plain => cell.to_text().into_owned(),
            (Value::Number(number), _) => self.unit.format(*number),
            (Value::Time(time), _) => zone.format(*time, "%Y-%m-%d %H:%M:%S%.f"),
            _ => cell.to_text().into_owned(),
        }
    }
}

impl Table {
    pub fn new(grouping: &Grouping, groups: Groups) -> Result<Self> {
        let mut table = Self::unordered(grouping, groups)?;
        table.rows.sort();
        table.sort(&grouping.usual_order());
        Ok(table)
    }

    pub(super) fn unordered(grouping: &Grouping, groups: Groups) -> Result<Self> {
        let notes = groups.notes(grouping);
        let rows = groups.into_rows(grouping)?;
        Ok(Self { headings: headings(grouping, &rows), rows, notes, ..Self::default() })
    }

    /// How many rows it has, packed or not.
    pub fn total(&self) -> u64 {
        self.packed.as_ref().map_or(self.rows.len() as u64, |packed| packed.total)
    }

    pub fn apply(mut self, stage: &Stage) -> Result<Self> {
        self.notes.extend(stage.note(self.count_lacking(stage), "row"));
        match stage {
            Stage::Where(filter) => self.retain(filter),
            Stage::Sort(sort) => self.sort(sort),
            Stage::Head(count) => self.rows.truncate(usize::try_from(*count).unwrap_or(usize::MAX)),
            Stage::Group(grouping) => return self.regroup(grouping),
            Stage::Relate(relate) => self.relate(relate),
            Stage::Eval(_) | Stage::Context { .. } => {}
        }
        Ok(self)
    }

    pub(super) fn count_lacking(&self, stage: &Stage) -> u64 {
        let Some(filter) = stage.lacking() else { return 0 };
        on_table(self.batch().select(&filter, &self.batch().all_rows())).count() as u64
    }

    /// `dedup` or `delta`.
    fn relate(&mut self, relate: &Relate) {
        let batch = self.batch();
        let by_time =
            relate.time.iter().cloned().map(|expr| SortField { expr, is_descending: false });
        let keys = on_table(batch.values_of_each(relate.keys.iter().map(|key| &key.expr)));
        let operands = on_table(batch.values_of_each(relate.operand()));

        let mut latest = FxHashMap::default();
        let mut firsts = Bits::none(self.rows.len());
        let mut deltas = vec![Value::Null; self.rows.len()];
        for row in self.order(&Sort(by_time.collect())) {
            let key: Vec<Value> = keys.iter().map(|values| values.get(row)).collect();
            let operand = operands.first().map_or(Some(Value::Null), |of| to_operand(&of.get(row)));
            let Some(operand) = operand.filter(|_| !key.iter().any(Value::is_null)) else {
                continue;
            };
            match latest.insert(key, operand.clone()) {
                Some(before) => deltas[row] = subtract(&operand, &before).unwrap_or_default(),
                None => firsts.insert(row),
            }
        }
        if relate.action == Action::Dedup {
            self.keep_rows(firsts.iter());
            return;
        }
        self.headings.push(Heading::default());
        for (row, delta) in self.rows.iter_mut().zip(deltas) {
            row.push(delta);
        }
    }

    pub(super) fn batch(&self) -> Batch<'_> {
        Batch::Table(&self.rows)
    }

    pub(super) fn retain(&mut self, filter: &Filter) {
        let passing = on_table(self.batch().select(filter, &self.batch().all_rows()));
        self.keep_rows(passing.iter());
    }

    fn sort(&mut self, sort: &Sort) {
        self.keep_rows(self.order(sort).into_iter());
    }

    /// The numbers of the rows, in the order of `sort`.
    fn order(&self, sort: &Sort) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.rows.len()).collect();
        let keys = on_table(sort.keys(self.batch()));
        order.sort_by_cached_key(|row| keys.of(*row));
        order
    }

    /// Keeps these rows alone, in this order. None may be given twice.
    fn keep_rows(&mut self, rows: impl Iterator<Item = usize>) {
        self.rows = rows.map(|row| std::mem::take(&mut self.rows[row])).collect();
    }

    fn regroup(self, grouping: &Grouping) -> Result<Self> {
        let groups = on_table(grouping.group(self.batch(), &self.batch().all_rows()));
        let mut table = Self::new(grouping, groups)?;
        table.notes = [self.notes, table.notes].concat();
        Ok(table)
    }

    /// The table with `columns` in place of its own.
    pub fn project(self, columns: &[Named]) -> Self {
        let mut headings = Vec::new();
        let mut values = Vec::new();
        for Named { name, expr } in columns {
            let heading = match expr {
                Expr::Column(position, _) => self.headings[*position].clone(),
                Expr::Defined(..) => {
                    Heading { unit: expr.value_type().unit(), ..Heading::default() }
                }
                _ => Heading { key: Some(expr.clone()), ..Heading::default() },
            };
            headings.push(Heading { name: name.clone(), ..heading });
            values.push(on_table(Batch::Table(&self.rows).values(expr)));
        }
        let cells_of = |row| values.iter().map(|column| column.get(row)).collect();
        let rows = (0..self.rows.len()).map(cells_of).collect();

        // Without all of its keys, a row does not say which group it is.
        let mut old_keys = self.headings.iter().filter(|old| old.key.is_some());
        let keeps_keys = old_keys.all(|old| headings.iter().any(|new| new.key == old.key));
        let counted = if keeps_keys { self.counted } else { None };
        Self { headings, rows, packed: self.packed, notes: self.notes, counted }
    }
}

impl Grouping {
    /// Rows come in the order of their time buckets or bins if they have any, and otherwise
    /// largest first. Ties go by the rows' cells.
    pub(super) fn usual_order(&self) -> Sort {
        let first_key = self.keys.first().map(|key| &key.expr);
        if matches!(first_key, Some(Expr::Bucket(..) | Expr::Bin(..))) {
            return Sort::default();
        }
        let first_aggregate = self.columns().swap_remove(self.keys.len());
        Sort(vec![SortField { expr: first_aggregate.expr, is_descending: true }])
    }
}

pub(super) fn headings(grouping: &Grouping, rows: &[Vec<Value>]) -> Vec<Heading> {
    let mut headings = Vec::new();
    for (column, Named { name, expr }) in grouping.keys.iter().enumerate() {
        headings.push(Heading {
            name: name.clone(),
            unit: expr.value_type().unit(),
            key: Some(expr.clone()),
            additive: false,
            has_lists: rows.iter().any(|row| matches!(row[column], Value::Json(_))),
        });
    }
    for aggregate in &grouping.aggregates {
        headings.push(Heading {
            name: aggregate.name.clone(),
            unit: aggregate.result_type().unit(),
            key: None,
            additive: aggregate.empty.signature().is_additive,
            has_lists: false,
        });
    }
    headings
}
