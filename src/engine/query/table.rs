//! The result of grouping, and the stages that follow it.

use super::evaluate::on_table;
use super::sort::SortField;
use super::{Batch, Counted, Expr, Filter, Grouping, Groups, Named, Sort, Stage};
use crate::engine::base::Result;
use crate::engine::base::time::Zone;
use crate::engine::base::units::Unit;
use crate::engine::base::value::Value;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub headings: Vec<Heading>,
    pub rows: Vec<Vec<Value>>,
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
    /// Rows come in the order of their time buckets or bins if they have any, and otherwise
    /// largest first.
    pub fn new(grouping: &Grouping, groups: Groups) -> Result<Self> {
        let notes = groups.notes(grouping);
        let mut rows = groups.into_rows(grouping)?;
        rows.sort();
        let mut table = Self { headings: headings(grouping, &rows), rows, notes, counted: None };

        let first_key = grouping.keys.first().map(|key| &key.expr);
        if !matches!(first_key, Some(Expr::Bucket(..) | Expr::Bin(..))) {
            let first_aggregate = grouping.columns().swap_remove(grouping.keys.len());
            table.sort(&Sort(vec![SortField { expr: first_aggregate.expr, is_descending: true }]));
        }
        Ok(table)
    }

    pub fn apply(mut self, stage: &Stage) -> Result<Self> {
        match stage {
            Stage::Where(filter) => self.retain(filter),
            Stage::Sort(sort) => self.sort(sort),
            Stage::Head(count) => self.rows.truncate(usize::try_from(*count).unwrap_or(usize::MAX)),
            Stage::Group(grouping) => return self.regroup(grouping),
        }
        Ok(self)
    }

    fn batch(&self) -> Batch<'_> {
        Batch::Table(&self.rows)
    }

    fn retain(&mut self, filter: &Filter) {
        let passing = on_table(self.batch().select(filter, &self.batch().all_rows()));
        self.keep_rows(passing.iter());
    }

    fn sort(&mut self, sort: &Sort) {
        let mut order: Vec<usize> = (0..self.rows.len()).collect();
        let keys = on_table(sort.keys(self.batch()));
        order.sort_by_cached_key(|row| keys.of(*row));
        self.keep_rows(order.into_iter());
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
        Self { headings, rows, notes: self.notes, counted }
    }
}

fn headings(grouping: &Grouping, rows: &[Vec<Value>]) -> Vec<Heading> {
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
