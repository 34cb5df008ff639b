//! Percentiles that can be merged: exact for few values, and within 0.8% for many.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

const EXACT_VALUES: usize = 2048;
/// A bucket is a float's sign, its exponent and the first seven bits of its fraction.
const DROPPED_BITS: u32 = 45;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Quantiles {
    exact: Vec<f64>,
    /// Each bucket's count and its largest value.
    buckets: FxHashMap<u32, (u64, f64)>,
}

impl Quantiles {
    #[inline]
    pub fn add(&mut self, value: f64) {
        if self.buckets.is_empty() && self.exact.len() < EXACT_VALUES {
            self.exact.push(value);
        } else {
            self.spill();
            self.count_in((value.to_bits() >> DROPPED_BITS) as u32, 1, value);
        }
    }

    #[inline]
    fn spill(&mut self) {
        while let Some(value) = self.exact.pop() {
            self.count_in((value.to_bits() >> DROPPED_BITS) as u32, 1, value);
        }
    }

    #[inline]
    fn count_in(&mut self, bucket: u32, count: u64, largest: f64) {
        let entry = self.buckets.entry(bucket).or_insert((0, largest));
        *entry = (entry.0 + count, entry.1.max(largest));
    }

    pub fn merge(&mut self, other: Self) {
        if !other.buckets.is_empty() {
            self.spill();
        }
        other
            .buckets
            .into_iter()
            .for_each(|(bucket, (count, largest))| self.count_in(bucket, count, largest));
        other.exact.into_iter().for_each(|value| self.add(value));
    }

    /// The smallest value that at least `percent` of the values do not exceed.
    pub fn at(&self, percent: f64) -> Option<f64> {
        let mut counts: Vec<(u64, f64)> = self
            .exact
            .iter()
            .map(|value| (1, *value))
            .chain(self.buckets.values().copied())
            .collect();
        counts.sort_by(|a, b| a.1.total_cmp(&b.1));
        let total: u64 = counts.iter().map(|(count, _)| count).sum();
        let rank = (percent * total as f64 / 100.0 - 1e-9).ceil() as u64;
        let mut seen = 0;
        counts.into_iter().find_map(|(count, value)| {
            seen += count;
            (seen >= rank).then_some(value)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_values_are_exact_and_many_are_near() {
        let of = |count: u32| {
            let mut quantiles = Quantiles::default();
            (1..=count).for_each(|value| quantiles.add(f64::from(value)));
            quantiles
        };
        assert_eq!(
            [50.0, 99.0, 100.0].map(|percent| of(200).at(percent)),
            [Some(100.0), Some(198.0), Some(200.0)]
        );
        assert!((of(100_000).at(90.0).unwrap() / 90_000.0 - 1.0).abs() < 0.008);
        assert_eq!(of(0).at(50.0), None);
    }
}
