//! The result of grouping, and the stages that follow it.

use super::{Counted, Field, Function, Grouping, Groups, Named, Sort, Stage, bin_end};
use crate::engine::base::Result;
use crate::engine::base::time::Zone;
use crate::engine::base::units::{Unit, plural};
use crate::engine::base::value::Value;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Heading {
    pub name: String,
    pub unit: Unit,
    /// The records' field that the column groups by; `None` for an aggregate.
    pub key: Option<Field>,
    /// Whether values of the column may be added up, and so stacked in a chart.
    pub additive: bool,
    /// Whether the key of any group is a list.
    pub has_lists: bool,
}

impl Heading {
    /// A cell as a person would want to read it.
    pub fn format(&self, cell: &Value, zone: Zone) -> String {
        match (cell, &self.key) {
            (Value::Number(start), Some(Field::Bin(_, width))) => {
                format!(
                    "{} – {}",
                    self.unit.format(*start),
                    self.unit.format(bin_end(*start, *width))
                )
            }
            // A key such as a status or a port is a name, not an amount.
            (Value::Number(number), key) if key.is_none() || self.unit != Unit::Plain => {
                self.unit.format(*number)
            }
            (Value::Time(time), _) => zone.format(*time, "%Y-%m-%d %H:%M:%S%.f"),
            _ => cell.to_text().into_owned(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub headings: Vec<Heading>,
    pub rows: Vec<Vec<Value>>,
    /// Sentences about the records and values that were left out.
    pub notes: Vec<String>,
    /// The records behind the rows, if each row is one group of them.
    pub counted: Option<Counted>,
}

/// What a reader should know about the records and values that are in no row.
fn notes(grouping: &Grouping, groups: &Groups) -> Vec<String> {
    let is_or_are = |count: u64| if count == 1 { "is" } else { "are" };
    let mut notes = Vec::new();
    if groups.ungrouped > 0 {
        let lacking = |key: &Named| match key.field {
            Field::Bin(..) => format!("a number in {}", key.name),
            _ => key.name.clone(),
        };
        let keys: Vec<String> = grouping.keys.iter().map(lacking).collect();
        let records = plural(groups.ungrouped, "record");
        notes.push(format!(
            "{records} without {} {} in no group.",
            keys.join(" or "),
            is_or_are(groups.ungrouped)
        ));
    }
    for (aggregate, inputs) in grouping.aggregates.iter().zip(&groups.inputs) {
        let skipped = inputs.skipped(aggregate.function);
        if skipped > 0 {
            let values = plural(skipped, "value");
            notes.push(format!(
                "{} leaves out {values} that {} not numeric.",
                aggregate.name,
                is_or_are(skipped)
            ));
        }
    }
    notes
}

impl Table {
    /// Rows come in order of their time buckets or bins if they have any, and otherwise largest first.
    pub fn new(grouping: &Grouping, groups: Groups) -> Result<Self> {
        let notes = notes(grouping, &groups);
        let rows = groups.into_rows(grouping)?;
        let keys =
            grouping.keys.iter().enumerate().map(|(column, Named { name, field })| Heading {
                name: name.clone(),
                unit: field.unit(),
                key: Some(field.clone()),
                additive: false,
                has_lists: rows.iter().any(|row| matches!(row[column], Value::Json(_))),
            });
        let aggregates = grouping.aggregates.iter().map(|aggregate| Heading {
            name: aggregate.name.clone(),
            unit: aggregate.unit(),
            additive: matches!(aggregate.function, Function::Count | Function::Sum),
            ..Heading::default()
        });
        let headings = keys.chain(aggregates).collect();
        let mut table = Self { headings, rows, notes, counted: None };
        table.rows.sort();
        if !matches!(
            grouping.keys.first(),
            Some(Named { field: Field::Bucket(..) | Field::Bin(..), .. })
        ) {
            table.sort(&Sort(vec![(
                Field::Column(grouping.keys.len(), Box::new(Field::Raw)),
                true,
            )]));
        }
        Ok(table)
    }

    fn sort(&mut self, sort: &Sort) {
        self.rows.sort_by_cached_key(|row| {
            sort.encode(sort.0.iter().map(|(field, _)| field.of_row(row)))
        });
    }

    pub fn apply(mut self, stage: &Stage) -> Result<Self> {
        match stage {
            Stage::Where(filter) => self.rows.retain(|row| filter.passes_row(row)),
            Stage::Sort(sort) => self.sort(sort),
            Stage::Head(count) => self.rows.truncate(usize::try_from(*count).unwrap_or(usize::MAX)),
            Stage::Group(grouping) => {
                let regrouped = Self::new(grouping, grouping.of_rows(&self.rows))?;
                return Ok(Self { notes: [self.notes, regrouped.notes].concat(), ..regrouped });
            }
        }
        Ok(self)
    }

    pub fn project(self, columns: &[Named]) -> Self {
        let heading = |Named { name, field }: &Named| match field {
            Field::Column(at, _) => Heading { name: name.clone(), ..self.headings[*at].clone() },
            _ => Heading { name: name.clone(), key: Some(field.clone()), ..Heading::default() },
        };
        let headings: Vec<Heading> = columns.iter().map(heading).collect();
        let is_kept =
            |old: &Heading| old.key.is_none() || headings.iter().any(|new| new.key == old.key);
        // Without all of its keys, a row does not say which group it is.
        let counted = self.counted.filter(|_| self.headings.iter().all(is_kept));
        let rows = self
            .rows
            .iter()
            .map(|row| columns.iter().map(|column| column.field.of_row(row)).collect());
        Self { headings, rows: rows.collect(), notes: self.notes, counted }
    }
}
