//! The result of grouping, and the stages that follow it.

use super::{Field, Function, Grouping, Groups, Named, Sort, Stage, bin_end};
use crate::engine::Result;
use crate::engine::arrange::Arrange;
use crate::engine::time::Zone;
use crate::engine::units::{Unit, plural};
use crate::engine::value::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct Heading {
    pub name: String,
    pub unit: Unit,
    /// The records' field that the column groups by; `None` for an aggregate.
    pub key: Option<Field>,
    /// Whether values of the column may be added up, and so stacked in a chart.
    pub additive: bool,
}

impl Heading {
    /// A cell as a person would want to read it.
    pub fn format(&self, cell: &Value, zone: Zone) -> String {
        match (cell, &self.key) {
            (Value::Number(start), Some(Field::Bin(_, width))) => {
                format!("{} – {}", self.unit.format(*start), self.unit.format(bin_end(*start, *width)))
            }
            // A key such as a status or a port is a name, not an amount.
            (Value::Number(number), key) if key.is_none() || self.unit != Unit::Plain => self.unit.format(*number),
            (Value::Time(time), _) => zone.format(*time, "%Y-%m-%d %H:%M:%S%.f"),
            _ => cell.to_text().into_owned(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub headings: Vec<Heading>,
    pub rows: Vec<Vec<Value>>,
    /// Records that lack a field that was grouped by.
    pub ungrouped: u64,
}

impl Table {
    /// Rows come in order of their time buckets or bins if they have any, and otherwise largest first.
    pub fn new(grouping: &Grouping, groups: Groups) -> Result<Self> {
        let keys = grouping.keys.iter().map(|Named { name, field }| Heading {
            name: name.clone(),
            unit: field.unit(),
            key: Some(field.clone()),
            additive: false,
        });
        let aggregates = grouping.aggregates.iter().map(|aggregate| Heading {
            name: aggregate.name.clone(),
            unit: aggregate.unit(),
            key: None,
            additive: matches!(aggregate.function, Function::Count | Function::Sum),
        });
        let mut table = Self {
            headings: keys.chain(aggregates).collect(),
            ungrouped: groups.ungrouped,
            rows: groups.into_rows(grouping)?,
        };
        table.rows.arrange();
        if !matches!(grouping.keys.first(), Some(Named { field: Field::Bucket(..) | Field::Bin(..), .. })) {
            table.sort(&Sort(vec![(Field::Column(grouping.keys.len(), Box::new(Field::Raw)), true)]));
        }
        Ok(table)
    }

    fn sort(&mut self, sort: &Sort) {
        self.rows.arrange_by_key(|row| sort.encode(sort.0.iter().map(|(field, _)| field.of_row(row))));
    }

    pub fn apply(mut self, stage: &Stage) -> Result<Self> {
        match stage {
            Stage::Where(filter) => self.rows.retain(|row| filter.passes_row(row)),
            Stage::Sort(sort) => self.sort(sort),
            Stage::Head(count) => self.rows.truncate(usize::try_from(*count).unwrap_or(usize::MAX)),
            Stage::Group(grouping) => return Self::new(grouping, grouping.of_rows(&self.rows)),
        }
        Ok(self)
    }

    pub fn project(self, columns: &[Named]) -> Self {
        let heading = |Named { name, field }: &Named| match field {
            Field::Column(at, _) => Heading { name: name.clone(), ..self.headings[*at].clone() },
            _ => Heading { name: name.clone(), unit: Unit::Plain, key: Some(field.clone()), additive: false },
        };
        let rows = self.rows.iter().map(|row| columns.iter().map(|column| column.field.of_row(row)).collect());
        Self { headings: columns.iter().map(heading).collect(), rows: rows.collect(), ungrouped: self.ungrouped }
    }

    /// What a reader should know about the records that are not in it.
    pub fn note(&self) -> Option<String> {
        let keys: Vec<&str> =
            self.headings.iter().filter(|heading| heading.key.is_some()).map(|heading| &*heading.name).collect();
        let verb = if self.ungrouped == 1 { "is" } else { "are" };
        (self.ungrouped > 0)
            .then(|| format!("{} without {} {verb} in no group.", plural(self.ungrouped, "record"), keys.join(" or ")))
    }
}
