//! Buckets of time and bins of numbers. Each holds its start and not its end.

use crate::engine::base::time::{Duration, Instant, NANOSECOND};

#[inline(always)]
pub fn bucket(time: Instant, step: Duration) -> Instant {
    time.floor(step.max(NANOSECOND))
}

/// Within each power of ten, the bins start at these tenths of it.
const BIN_STARTS: [f64; 6] = [10.0, 15.0, 20.0, 30.0, 50.0, 70.0];
/// An edge keeps this many digits after the first of the width, so that three times 0.1 is 0.3.
const EDGE_DIGITS: i32 = 6;

/// Dividing by a whole power keeps a decimal fraction as it would be typed.
fn times_ten_to(number: f64, power: i32) -> f64 {
    if power < 0 { number / 10_f64.powi(-power) } else { number * 10_f64.powi(power) }
}

/// The edges of the log scale above zero, numbered so that edge 0 is 1.
fn log_edge(index: i32) -> f64 {
    let per_power = BIN_STARTS.len() as i32;
    times_ten_to(BIN_STARTS[index.rem_euclid(per_power) as usize], index.div_euclid(per_power) - 1)
}

/// The last edge that is not above `number`, which is positive.
fn log_index(number: f64) -> i32 {
    let per_power = BIN_STARTS.len() as i32;
    // The logarithm may be rounded up to the next power, so the search includes the edge before that.
    let first = number.log10().floor() as i32 * per_power;
    (first..=first + per_power)
        .take_while(|index| log_edge(*index) <= number)
        .last()
        .unwrap_or(first - 1)
}

fn even_edge(index: f64, width: f64) -> f64 {
    let decimals = EDGE_DIGITS - width.log10().floor() as i32;
    if width.fract() == 0.0 || decimals < 0 {
        return index * width;
    }
    times_ten_to(times_ten_to(index * width, decimals).round(), -decimals)
}

/// The start of the bin that holds `number`. `width` is the bits of a float, and `None` on a log scale.
pub fn bin(number: f64, width: Option<u64>) -> f64 {
    match width.map(f64::from_bits) {
        Some(width) => {
            let nearest = (number / width).round();
            let edge = even_edge(nearest, width);
            if edge <= number { edge } else { even_edge(nearest - 1.0, width) }
        }
        None if number > 0.0 => log_edge(log_index(number)),
        None if number < 0.0 => {
            let index = log_index(-number);
            if log_edge(index) == -number { number } else { -log_edge(index + 1) }
        }
        None => 0.0,
    }
}

/// Where the bin that starts at `start` ends.
pub fn bin_end(start: f64, width: Option<u64>) -> f64 {
    match width.map(f64::from_bits) {
        Some(width) => even_edge((start / width).round() + 1.0, width),
        None if start > 0.0 => log_edge(log_index(start) + 1),
        None if start < 0.0 => -log_edge(log_index(-start) - 1),
        None => 0.0,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_number_is_in_its_bin(
            digits in -2000..2000_i32,
            power in -6..6_i32,
            width in prop::option::of(prop::sample::select(&[0.1, 0.25, 0.003, 7.0, 2500.0][..])),
        ) {
            let number = times_ten_to(f64::from(digits), power);
            let width = width.map(f64::to_bits);
            let start = bin(number, width);
            prop_assert!(start <= number && (number < bin_end(start, width) || number == 0.0));
            prop_assert_eq!(bin(bin_end(start, width), width), bin_end(start, width));
        }
    }

    #[test]
    fn edges_are_round() {
        assert_eq!(
            [-15.0, -14.0, 0.3, 999.0].map(|number| bin(number, None)),
            [-15.0, -15.0, 0.3, 700.0]
        );
        assert_eq!(bin(0.3, Some(0.1_f64.to_bits())), 0.3);
    }
}
