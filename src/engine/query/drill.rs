//! From a row of a grouped result back to its records: exactly those that it counted.

use super::literal::Literal;
use super::syntax::Role;
use super::{Bins, Expr, Field, Heading, Query, Table, edit};
use crate::engine::base::time::Span;
use crate::engine::base::value::Value;

/// A query and a time range: what the page's address holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Search {
    pub query: String,
    pub range: Option<Span>,
}

/// The records that a table was made from.
#[derive(Clone, Debug, PartialEq)]
pub struct Counted {
    pub query: Query,
    pub range: Option<Span>,
    /// A record without a time is in no bucket, but a range shows it beside its neighbours.
    pub has_untimed: bool,
}

impl Table {
    /// The records of some rows together. If they are in a bucket of time, it must be the same.
    /// `None` where a row is not one group of records, as after a second grouping.
    pub fn records_of(&self, rows: &[&[Value]]) -> Option<Search> {
        let counted = self.counted.as_ref()?;
        let first = self.conditions(counted, rows.first()?)?;
        let mut groups = Vec::new();
        for row in rows {
            groups.push(self.conditions(counted, row)?.on_keys);
        }
        let filter = edit::join(&[edit::join(&first.on_time), any_of(&groups)]);
        Some(Search { query: counted.query.narrow(&filter), range: first.range })
    }

    fn conditions(&self, counted: &Counted, row: &[Value]) -> Option<RowConditions> {
        let mut range = counted.range;
        let mut on_time = Vec::new();
        let mut on_keys = Vec::new();
        for (heading, cell) in self.headings.iter().zip(row) {
            let Some(key) = heading.key.as_ref().filter(|key| !key.is_from_table()) else {
                continue;
            };
            match (key, cell) {
                (Expr::Bucket(_, step), Value::Time(start)) => {
                    let bucket = Span::new(*start, *start + *step);
                    if counted.query.looks_at_other_records() {
                        // In another range, `head` or `dedup` would keep other records.
                        on_time.push(format!("time>={} time<{}", bucket.start, bucket.end));
                        continue;
                    }
                    range = Some(range.map_or(bucket, |range| range.intersection(bucket)));
                    if counted.has_untimed {
                        on_time.push("time=*".to_owned());
                    }
                }
                (Expr::Bin(inner, bins), Value::Number(start)) => {
                    on_keys.push(in_bin(inner, *start, *bins)?)
                }
                _ => on_keys.push(heading.term_for(cell)?),
            }
        }
        Some(RowConditions { range, on_time, on_keys })
    }
}

/// What a record must meet to be counted in one row.
struct RowConditions {
    range: Option<Span>,
    on_time: Vec<String>,
    on_keys: Vec<String>,
}

/// A filter for the records that pass all the terms of any one group.
fn any_of(groups: &[Vec<String>]) -> String {
    if let [only] = groups {
        return edit::join(only);
    }
    let mut alternatives = Vec::new();
    for terms in groups {
        let filter = edit::join(terms);
        alternatives.push(if filter.contains(' ') { format!("({filter})") } else { filter });
    }
    format!("({})", alternatives.join(" OR "))
}

/// A filter for the numbers in one bin.
fn in_bin(binned: &Expr, start: f64, bins: Bins) -> Option<String> {
    let name = edit::name(binned.name()?);
    let end = bins.end(start);
    // A bare number means milliseconds too, but is harder to read.
    let is_whole_duration =
        binned.is(&Field::Duration) && start.fract() == 0.0 && end.fract() == 0.0;
    let unit = if is_whole_duration { "ms" } else { "" };
    // On a log scale, zero has a bin to itself.
    let below = if end == start { "<=" } else { "<" };
    Some(format!("{name}>={start}{unit} {name}{below}{end}{unit}"))
}

impl Heading {
    /// A filter for one group's value. It must be stricter than plain equality, by which `1s`
    /// equals `1000ms`, and a list equals each of its elements.
    pub fn term_for(&self, cell: &Value) -> Option<String> {
        let key = self.key.as_ref()?;
        let name = key.name()?;
        let mut term = match cell {
            Value::Text(text) if Literal::has_other_spellings(text, key) => {
                let whole = format!("^{}$", regex::escape(text));
                format!("{}~{}", edit::name(name), Role::Regex.write(&whole))
            }
            _ => edit::equals(name, cell),
        };
        if self.has_lists && !cell.to_text().starts_with('[') {
            term += &format!(" -{}~\"^\\[\"", edit::name(name));
        }
        Some(term)
    }
}
