//! Splitting a table over time into series, and saying what is done with those that there is no colour or room for.

use std::collections::BTreeMap;

use crate::engine::base::level::Level;
use crate::engine::base::time::{Instant, Zone};
use crate::engine::base::units::format_count;
use crate::engine::base::value::Value;
use crate::engine::query::{Expr, Field, Table};

const COLOURS: [&str; 7] = ["s0", "s1", "s2", "s3", "s4", "s5", "s6"];
const GREY: &str = "none";
/// Each point is an element, and more take too long to draw.
pub const MOST_POINTS: usize = 6000;

pub struct Point {
    pub time: Instant,
    pub value: f64,
    /// The rows of the table that it stands for: one, or several that are added up.
    pub rows: Vec<usize>,
}

pub struct Series {
    pub name: String,
    pub class: &'static str,
    pub points: Vec<Point>,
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

/// One series for each group and each of `columns`. The keys are the columns before `first`.
fn split(table: &Table, zone: Zone, first: usize, columns: &[usize]) -> Vec<Series> {
    let mut by_name = BTreeMap::<String, Vec<Point>>::new();
    for (at, row) in table.rows.iter().enumerate() {
        for column in columns {
            let mut name: Vec<String> =
                (1..first).map(|key| table.headings[key].format(&row[key], zone)).collect();
            if first == 1 || columns.len() > 1 {
                name.push(table.headings[*column].name.clone());
            }
            if let Some((time, value)) = time_of(row).zip(row[*column].to_number()) {
                by_name.entry(name.join(" · ")).or_default().push(Point {
                    time,
                    value,
                    rows: vec![at],
                });
            }
        }
    }
    let mut all = Vec::new();
    for (name, mut points) in by_name {
        points.sort_by_key(|point| point.time);
        all.push(Series { name, class: GREY, points });
    }
    all
}

fn sum_of(others: &[Series]) -> Series {
    let mut sums = BTreeMap::<Instant, Point>::new();
    for point in others.iter().flat_map(|series| &series.points) {
        let nothing = Point { time: point.time, value: 0.0, rows: Vec::new() };
        let sum = sums.entry(point.time).or_insert(nothing);
        sum.value += point.value;
        sum.rows.extend(&point.rows);
    }
    let points = sums.into_values().collect();
    Series {
        name: format!("{} more, added up", format_count(others.len() as u64)),
        class: GREY,
        points,
    }
}

pub fn of(table: &Table, zone: Zone, stacked: bool) -> Drawn {
    let headings = &table.headings;
    let first = headings.iter().take_while(|heading| heading.key.is_some()).count();
    let (columns, other_units): (Vec<usize>, Vec<usize>) =
        (first..headings.len()).partition(|column| headings[*column].unit == headings[first].unit);
    let mut remarks: Vec<String> = other_units
        .into_iter()
        .map(|column| format!("{} has another unit, and is not drawn.", headings[column].name))
        .collect();

    // Among lines the highest peak matters, however short it is: one route at 100% errors for a minute.
    let size = |series: &Series| {
        let values = series.points.iter().map(|point| point.value.abs());
        if stacked { values.sum() } else { values.fold(0.0, f64::max) }
    };
    let mut all = split(table, zone, first, &columns);
    all.sort_by(|a, b| size(b).total_cmp(&size(a)));
    let mut others = all.split_off(all.len().min(COLOURS.len()));
    let by_level = headings[1].key == Some(Expr::Field(Field::Level));
    for (series, colour) in all.iter_mut().zip(COLOURS) {
        series.class =
            Level::from_word(&series.name).filter(|_| by_level).map_or(colour, Level::name);
    }
    let mut legend: Vec<_> = all.iter().map(|series| (series.class, series.name.clone())).collect();
    // The smallest go at the bottom of a stack, where their changes can be seen, and the highest lines on top.
    all.reverse();

    if stacked && !others.is_empty() {
        let sum = sum_of(&others);
        legend.push((GREY, sum.name.clone()));
        all.push(sum);
        return Drawn { all, legend, remarks };
    }
    let points = |series: &[Series]| series.iter().map(|series| series.points.len()).sum::<usize>();
    let mut room = MOST_POINTS.saturating_sub(points(&all));
    let mut fitting = 0;
    while let Some(left) =
        others.get(fitting).and_then(|series| room.checked_sub(series.points.len()))
    {
        room = left;
        fitting += 1;
    }
    if fitting > 0 {
        legend.push((GREY, format!("{} more", format_count(fitting as u64))));
    }
    if others.len() > fitting {
        remarks.push(format!(
            "{} with lower peaks are not drawn.",
            format_count((others.len() - fitting) as u64)
        ));
    }
    others.truncate(fitting);
    others.extend(all);
    Drawn { all: others, legend, remarks }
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
            let sum = of(&table, Zone::UTC, true).all.pop().unwrap();
            assert!(sum.name.ends_with("more, added up"), "{query}");
            for point in sum.points {
                let rows: Vec<_> = point.rows.iter().map(|row| &table.rows[*row][..]).collect();
                let search = table.records_of_all(&rows).unwrap();
                assert_eq!(logs.count(&search) as f64, point.value, "{query}");
            }
        }
    }
}
