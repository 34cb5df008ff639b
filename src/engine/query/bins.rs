//! Buckets of time and bins of numbers.

#[inline(always)]
pub fn bucket(time: i64, step: i64) -> i64 {
    time.saturating_sub(time.rem_euclid(step.max(1)))
}

/// Within each power of ten, the bins start at these tenths of it.
const BIN_STARTS: [f64; 7] = [10.0, 15.0, 20.0, 30.0, 50.0, 70.0, 100.0];

/// The bin of a positive number, as its two ends.
fn log_bin(number: f64) -> (f64, f64) {
    let power = number.log10().floor() as i32 - 1;
    let scaled = |start: f64| if power < 0 { start / 10_f64.powi(-power) } else { start * 10_f64.powi(power) };
    let at = BIN_STARTS[..6].iter().rposition(|start| scaled(*start) <= number).unwrap_or(0);
    (scaled(BIN_STARTS[at]), scaled(BIN_STARTS[at + 1]))
}

pub fn bin(number: f64, width: Option<u64>) -> f64 {
    match width.map(f64::from_bits) {
        Some(width) => (number / width).floor() * width,
        None if number > 0.0 => log_bin(number).0,
        None if number < 0.0 => -log_bin(-number).1,
        None => 0.0,
    }
}

/// Where the bin that starts at `start` ends.
pub fn bin_end(start: f64, width: Option<u64>) -> f64 {
    match width.map(f64::from_bits) {
        Some(width) => start + width,
        None if start > 0.0 => log_bin(start).1,
        None if start < 0.0 => -log_bin(-start * 0.99).0,
        None => 0.0,
    }
}
