//! Percentiles that can be merged: exact for few values, and within 0.8% for many.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Up to so many values are kept as they are, which takes 16 KiB for a group.
const EXACT_VALUES: usize = 2048;
/// A bucket is a float's sign, its exponent and the first seven bits of its fraction. Its values
/// therefore differ by less than one part in 128.
const DROPPED_BITS: u32 = 45;
/// A rank that is whole on paper, as 7% of 100 is, may come out just above that in floats.
const RANK_TOLERANCE: f64 = 1e-9;

/// It holds either exact values or buckets, and never both.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Quantiles {
    exact: Vec<f64>,
    buckets: FxHashMap<u32, Bucket>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Bucket {
    count: u64,
    largest: f64,
}

impl Bucket {
    #[inline(always)]
    fn of(value: f64) -> Self {
        Self { count: 1, largest: value }
    }
}

impl Quantiles {
    #[inline]
    pub fn add(&mut self, value: f64) {
        if self.buckets.is_empty() && self.exact.len() < EXACT_VALUES {
            self.exact.push(value);
        } else {
            self.move_exact_into_buckets();
            self.add_bucket(Bucket::of(value));
        }
    }

    #[inline]
    fn move_exact_into_buckets(&mut self) {
        while let Some(value) = self.exact.pop() {
            self.add_bucket(Bucket::of(value));
        }
    }

    #[inline]
    fn add_bucket(&mut self, more: Bucket) {
        let key = (more.largest.to_bits() >> DROPPED_BITS) as u32;
        let bucket = self.buckets.entry(key).or_insert(Bucket { count: 0, ..more });
        bucket.count += more.count;
        bucket.largest = bucket.largest.max(more.largest);
    }

    pub fn merge(&mut self, other: Self) {
        if !other.buckets.is_empty() {
            self.move_exact_into_buckets();
        }
        for bucket in other.buckets.into_values() {
            self.add_bucket(bucket);
        }
        for value in other.exact {
            self.add(value);
        }
    }

    /// The smallest value that at least `percent` of the values do not exceed.
    pub fn at(&self, percent: f64) -> Option<f64> {
        let mut buckets: Vec<Bucket> = self.exact.iter().copied().map(Bucket::of).collect();
        buckets.extend(self.buckets.values());
        buckets.sort_by(|a, b| a.largest.total_cmp(&b.largest));

        let total: u64 = buckets.iter().map(|bucket| bucket.count).sum();
        let rank = (percent * total as f64 / 100.0 - RANK_TOLERANCE).ceil() as u64;
        let mut seen = 0;
        for bucket in buckets {
            seen += bucket.count;
            if seen >= rank {
                return Some(bucket.largest);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_values_are_exact_and_many_are_near() {
        let of = |count: u32| {
            let mut quantiles = Quantiles::default();
            for value in 1..=count {
                quantiles.add(f64::from(value));
            }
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
