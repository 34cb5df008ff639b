//! Splitting a table over time into series, and saying what is done with those that there is no
//! colour or room for.

use std::collections::BTreeMap;

use super::key_count;
use crate::engine::base::level::Level;
use crate::engine::base::time::{Instant, Zone};
use crate::engine::base::units::format_count;
use crate::engine::base::value::Value;
use crate::engine::query::{Expr, Field, Table};
use crate::ui::labels::SourceLabels;

const COLOURS: [&str; 7] = ["s0", "s1", "s2", "s3", "s4", "s5", "s6"];
const GREY: &str = "none";
/// Each point is an element, and more take too long to draw.
pub const MOST_POINTS: usize = 6000;

/// The value of a series in one bucket of time.
pub struct Sample {
    pub time: Instant,
    pub value: f64,
    /// The rows of the table that it stands for: one, or several that are added up.
    pub rows: Vec<usize>,
}

pub struct Series {
    pub name: String,
    pub class: &'static str,
    pub samples: Vec<Sample>,
}

pub struct Drawn {
    /// In the order in which they are drawn.
    pub all: Vec<Series>,
    pub legend: Vec<(&'static str, String)>,
    /// What is not drawn.
    pub remarks: Vec<String>,
}

pub fn time_of(row: &[Value]) -> Option<Instant> {
    if let Value::Time(time) = row[0] { Some(time) } else { None }
}

pub fn count_samples(series: &[Series]) -> usize {
    series.iter().map(|series| series.samples.len()).sum()
}

pub fn of(table: &Table, zone: Zone, labels: &SourceLabels, is_stacked: bool) -> Drawn {
    let mut columns = Vec::new();
    let mut remarks = Vec::new();
    let unit = table.headings[key_count(table)].unit;
    for (column, heading) in table.headings.iter().enumerate().skip(key_count(table)) {
        if heading.unit == unit {
            columns.push(column);
        } else {
            remarks.push(format!("{} has another unit, and is not drawn.", heading.name));
        }
    }

    let mut coloured = split(table, zone, labels, &columns);
    coloured.sort_by(|a, b| size(b, is_stacked).total_cmp(&size(a, is_stacked)));
    let others = coloured.split_off(coloured.len().min(COLOURS.len()));
    let is_by_level = table.headings[1].key == Some(Expr::Field(Field::Level));
    let mut legend = Vec::new();
    for (series, colour) in coloured.iter_mut().zip(COLOURS) {
        series.class = match Level::from_word(&series.name) {
            Some(level) if is_by_level => level.name(),
            _ => colour,
        };
        legend.push((series.class, series.name.clone()));
    }
    // The smallest go at the bottom of a stack, where their changes can be seen, and the highest
    // lines on top.
    coloured.reverse();

    let mut drawn = Drawn { all: coloured, legend, remarks };
    if is_stacked {
        drawn.add_as_one(&others);
    } else {
        drawn.add_while_room(others);
    }
    drawn
}

/// Among lines the highest peak matters, however short it is: one route at 100% errors for a
/// minute.
fn size(series: &Series, is_stacked: bool) -> f64 {
    let values = series.samples.iter().map(|sample| sample.value.abs());
    if is_stacked { values.sum() } else { values.fold(0.0, f64::max) }
}

/// One series for each group and each of `columns`.
fn split(table: &Table, zone: Zone, labels: &SourceLabels, columns: &[usize]) -> Vec<Series> {
    let keys_after_time = 1..key_count(table);
    let mut by_name = BTreeMap::<String, Vec<Sample>>::new();
    for (row, cells) in table.rows.iter().enumerate() {
        let Some(time) = time_of(cells) else { continue };
        for &column in columns {
            let Some(value) = cells[column].to_number() else { continue };
            let key_text = |key: usize| labels.cell(&table.headings[key], &cells[key], zone);
            let mut name: Vec<String> = keys_after_time.clone().map(key_text).collect();
            if name.is_empty() || columns.len() > 1 {
                name.push(table.headings[column].name.clone());
            }
            by_name.entry(name.join(" · ")).or_default().push(Sample {
                time,
                value,
                rows: vec![row],
            });
        }
    }
    let mut all = Vec::new();
    for (name, mut samples) in by_name {
        samples.sort_by_cached_key(|sample| sample.time);
        all.push(Series { name, class: GREY, samples });
    }
    all
}

impl Drawn {
    /// Puts the sum of `others` on top of the stack.
    fn add_as_one(&mut self, others: &[Series]) {
        if others.is_empty() {
            return;
        }
        let mut sums = BTreeMap::<Instant, Sample>::new();
        for sample in others.iter().flat_map(|series| &series.samples) {
            let nothing = Sample { time: sample.time, value: 0.0, rows: Vec::new() };
            let sum = sums.entry(sample.time).or_insert(nothing);
            sum.value += sample.value;
            sum.rows.extend(&sample.rows);
        }
        let name = format!("{} more, added up", format_count(others.len() as u64));
        self.legend.push((GREY, name.clone()));
        self.all.push(Series { name, class: GREY, samples: sums.into_values().collect() });
    }

    /// Puts the first of `others` under the coloured lines.
    fn add_while_room(&mut self, mut others: Vec<Series>) {
        let mut points = count_samples(&self.all);
        let mut fitting = 0;
        for series in &others {
            points += series.samples.len();
            if points > MOST_POINTS {
                break;
            }
            fitting += 1;
        }
        if fitting > 0 {
            self.legend.push((GREY, format!("{} more", format_count(fitting as u64))));
        }
        if others.len() > fitting {
            let left_out = format_count((others.len() - fitting) as u64);
            self.remarks.push(format!("{left_out} with lower peaks are not drawn."));
        }
        others.truncate(fitting);
        self.all.splice(0..0, others);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ui::charts::tests::Logs;

    #[test]
    fn the_series_that_are_added_up_lead_to_the_records_that_they_count() {
        let logs = Logs::with((0..1800).map(|at| match at % 31 {
            0 => "n=1".to_owned(),
            1 => format!("shelf=\"top * left\" n={}", at % 50),
            _ => format!("shelf=s{} n={} id=u{at}", at % 31 % 13, at % 50),
        }));
        for query in [
            "| timechart 5m count() by shelf",
            "n>3 OR shelf=s1 | timechart 5m count() by shelf, level",
            "| timechart 5m count() by shelf, bin(n, 25) | where count>5",
            "| head 500 | timechart 5m count() by shelf",
            "| timechart 1h count() by id",
        ] {
            let table = logs.table(query);
            let sum = of(&table, Zone::UTC, &SourceLabels::default(), true).all.pop().unwrap();
            assert!(sum.name.ends_with("more, added up"), "{query}");
            for sample in sum.samples {
                let rows: Vec<_> = sample.rows.iter().map(|row| &table.rows[*row][..]).collect();
                let search = table.records_of(&rows).unwrap();
                assert_eq!(logs.count(&search) as f64, sample.value, "{query}");
            }
        }
    }
}
