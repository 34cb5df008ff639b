//! Bins of numbers. Each holds its start and not its end.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

/// Within each power of ten, the bins of the log scale start at these tenths of it.
const BIN_STARTS: [f64; 6] = [10.0, 15.0, 20.0, 30.0, 50.0, 70.0];
/// An edge keeps this many digits after the first of the width, so that three times 0.1 is 0.3.
const EDGE_DIGITS: i32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Bins {
    /// Their edges are round numbers on a log scale. Zero has a bin to itself.
    Logarithmic,
    /// Their edges are the multiples of a width, which is above zero.
    Even { width: f64 },
}

impl Hash for Bins {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let width = match self {
            Self::Logarithmic => None,
            Self::Even { width } => Some(width.to_bits()),
        };
        width.hash(state);
    }
}

impl Bins {
    /// The start of the bin that holds `number`.
    pub fn start(self, number: f64) -> f64 {
        match self {
            Self::Even { width } => {
                let nearest = (number / width).round();
                let edge = even_edge(nearest, width);
                if edge <= number { edge } else { even_edge(nearest - 1.0, width) }
            }
            Self::Logarithmic if number > 0.0 => log_edge(log_index(number)),
            Self::Logarithmic if number < 0.0 => {
                let index = log_index(-number);
                if log_edge(index) == -number { number } else { -log_edge(index + 1) }
            }
            Self::Logarithmic => 0.0,
        }
    }

    /// The end of the bin that starts at `start`.
    pub fn end(self, start: f64) -> f64 {
        match self {
            Self::Even { width } => even_edge((start / width).round() + 1.0, width),
            Self::Logarithmic if start > 0.0 => log_edge(log_index(start) + 1),
            Self::Logarithmic if start < 0.0 => -log_edge(log_index(-start) - 1),
            Self::Logarithmic => 0.0,
        }
    }
}

/// Dividing by a whole power keeps a decimal fraction as it would be typed.
fn times_ten_to(number: f64, power: i32) -> f64 {
    if power < 0 { number / 10_f64.powi(-power) } else { number * 10_f64.powi(power) }
}

/// The edges of the log scale above zero, numbered so that edge 0 is 1.
fn log_edge(index: i32) -> f64 {
    let per_power = BIN_STARTS.len() as i32;
    let tenths = BIN_STARTS[index.rem_euclid(per_power) as usize];
    times_ten_to(tenths, index.div_euclid(per_power) - 1)
}

/// The last edge that is not above `number`, which is positive.
fn log_index(number: f64) -> i32 {
    let per_power = BIN_STARTS.len() as i32;
    let first = number.log10().floor() as i32 * per_power;
    // The logarithm may have been rounded up to the next power, so the search starts before that.
    let mut index = first - 1;
    while index < first + per_power && log_edge(index + 1) <= number {
        index += 1;
    }
    index
}

fn even_edge(index: f64, width: f64) -> f64 {
    let decimals = EDGE_DIGITS - width.log10().floor() as i32;
    if width.fract() == 0.0 || decimals < 0 {
        return index * width;
    }
    let digits = times_ten_to(index * width, decimals).round();
    times_ten_to(digits, -decimals)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const WIDTHS: &[f64] = &[0.1, 0.25, 0.003, 7.0, 2500.0];

    proptest! {
        #[test]
        fn a_number_is_in_its_bin(
            digits in -2000..2000_i32,
            power in -6..6_i32,
            width in prop::option::of(prop::sample::select(WIDTHS)),
        ) {
            let number = times_ten_to(f64::from(digits), power);
            let bins = width.map_or(Bins::Logarithmic, |width| Bins::Even { width });
            let start = bins.start(number);
            prop_assert!(start <= number && (number < bins.end(start) || number == 0.0));
            prop_assert_eq!(bins.start(bins.end(start)), bins.end(start));
        }
    }

    #[test]
    fn edges_are_round() {
        assert_eq!(
            [-15.0, -14.0, 0.3, 999.0].map(|number| Bins::Logarithmic.start(number)),
            [-15.0, -15.0, 0.3, 700.0]
        );
        assert_eq!(Bins::Even { width: 0.1 }.start(0.3), 0.3);
    }
}
