//! The axis of a histogram or a heatmap. Empty bins keep their place, so that distance means
//! something.

use crate::engine::base::value::Value;
use crate::engine::query::{Bins, Expr, Table};

/// More bins than this would each be thinner than a pixel or two.
const MOST_BINS: usize = 400;

pub struct BinAxis {
    /// Where each bin starts, the lowest first.
    pub starts: Vec<f64>,
    /// How many bins with records lie beyond the end of the axis.
    pub left_out: usize,
}

impl BinAxis {
    /// The axis for a column of `table` that groups by `bin`.
    pub fn of(table: &Table, column: usize) -> Self {
        let bins = match table.headings[column].key {
            Some(Expr::Bin(_, bins)) => bins,
            _ => Bins::Logarithmic,
        };
        let mut occupied: Vec<f64> =
            table.rows.iter().filter_map(|row| row[column].to_number()).collect();
        occupied.sort_by(f64::total_cmp);
        occupied.dedup();

        let mut starts: Vec<f64> = Vec::new();
        for (drawn, start) in occupied.iter().enumerate() {
            let empty = match starts.last() {
                Some(previous) => bins_between(*previous, *start, bins),
                None => Vec::new(),
            };
            if starts.len() + empty.len() >= MOST_BINS {
                return Self { starts, left_out: occupied.len() - drawn };
            }
            starts.extend(empty);
            starts.push(*start);
        }
        Self { starts, left_out: 0 }
    }

    /// The number of the bin that a cell names, unless it is left out.
    pub fn position(&self, cell: &Value) -> Option<usize> {
        let start = cell.to_number()?;
        self.starts.iter().position(|known| *known == start)
    }
}

/// The starts of the bins after the one at `low` and before the one at `high`, up to [`MOST_BINS`].
fn bins_between(low: f64, high: f64, bins: Bins) -> Vec<f64> {
    let mut starts = Vec::new();
    // A log scale has endlessly many bins on each side of zero, so it steps over them.
    let is_log_scale = bins == Bins::Logarithmic;
    if is_log_scale && low <= 0.0 && high >= 0.0 {
        return starts;
    }
    let mut previous = low;
    while starts.len() < MOST_BINS {
        let start = bins.end(previous);
        // Among very large numbers, adding a width may change nothing.
        if start >= high || start <= previous {
            break;
        }
        starts.push(start);
        previous = start;
    }
    starts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ui::charts::tests::Logs;

    fn axis(numbers: &[f64], key: &str) -> BinAxis {
        let logs = Logs::with(numbers.iter().map(|number| format!("n={number}")));
        BinAxis::of(&logs.table(&format!("| timechart 1m count() by {key}")), 1)
    }

    #[test]
    fn empty_bins_keep_their_place() {
        let logarithmic = axis(&[1.2, 12.0, 1.3], "bin(n)");
        assert_eq!(logarithmic.starts, [1.0, 1.5, 2.0, 3.0, 5.0, 7.0, 10.0]);
        assert_eq!(logarithmic.position(&Value::Number(10.0)), Some(6));
        let even = axis(&[-0.15, 0.35], "bin(n, 0.1)");
        assert_eq!(even.starts, [-0.2, -0.1, 0.0, 0.1, 0.2, 0.3]);
    }

    #[test]
    fn a_log_scale_steps_over_zero() {
        assert_eq!(axis(&[-3.0, -1.5, 0.0, 5.0], "bin(n)").starts, [-3.0, -2.0, -1.5, 0.0, 5.0]);
        assert_eq!(axis(&[-1.0, 1.0], "bin(n)").starts, [-1.0, 1.0]);
    }

    #[test]
    fn a_bin_that_is_too_far_out_is_counted_and_not_moved_closer() {
        let axis = axis(&[0.0, 2.0, 90_000.0], "bin(n, 1)");
        assert_eq!(axis.starts, [0.0, 1.0, 2.0]);
        assert_eq!(axis.left_out, 1);
        assert_eq!(axis.position(&Value::Number(90_000.0)), None);
    }
}
