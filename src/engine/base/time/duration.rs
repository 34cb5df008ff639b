//! A length of time.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Rem, Sub, SubAssign};

use serde::{Deserialize, Serialize};

use crate::engine::base::units::three_digits;

/// Signed nanoseconds. Arithmetic saturates, because the numbers come from logs and must not panic.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct Duration(pub(super) i64);

pub const NANOSECOND: Duration = Duration(1);
pub const MICROSECOND: Duration = Duration(1_000);
pub const MILLISECOND: Duration = Duration(1_000_000);
pub const SECOND: Duration = Duration(1_000_000_000);
pub const MINUTE: Duration = Duration::seconds(60);
pub const HOUR: Duration = Duration::minutes(60);
pub const DAY: Duration = Duration::hours(24);

impl Duration {
    pub const ZERO: Self = Self(0);
    pub const MAX: Self = Self(i64::MAX);

    #[inline(always)]
    pub const fn nanos(count: i64) -> Self {
        Self(count)
    }

    pub const fn millis(count: i64) -> Self {
        Self(MILLISECOND.0.saturating_mul(count))
    }

    pub const fn seconds(count: i64) -> Self {
        Self(SECOND.0.saturating_mul(count))
    }

    pub const fn minutes(count: i64) -> Self {
        Self(MINUTE.0.saturating_mul(count))
    }

    pub const fn hours(count: i64) -> Self {
        Self(HOUR.0.saturating_mul(count))
    }

    pub const fn days(count: i64) -> Self {
        Self(DAY.0.saturating_mul(count))
    }

    /// For code that runs on every record: a count this small cannot overflow, and checking a
    /// product is slow in WebAssembly.
    #[inline(always)]
    pub const fn few_seconds(count: i32) -> Self {
        Self(SECOND.0 * count as i64)
    }

    pub fn from_millis_f64(millis: f64) -> Self {
        Self((millis * MILLISECOND.0 as f64).round() as i64)
    }

    #[inline(always)]
    pub const fn as_nanos(self) -> i64 {
        self.0
    }

    /// Milliseconds are the unit of durations in queries and in JSON.
    #[inline(always)]
    pub fn as_millis_f64(self) -> f64 {
        self.ratio(MILLISECOND)
    }

    /// How many times `other` fits into this, with the fraction.
    #[inline(always)]
    pub fn ratio(self, other: Self) -> f64 {
        self.0 as f64 / other.0 as f64
    }

    #[inline(always)]
    pub fn is_positive(self) -> bool {
        self.0 > 0
    }

    pub fn abs(self) -> Self {
        Self(self.0.saturating_abs())
    }

    /// What is left after taking away whole `period`s. It is never negative.
    #[inline(always)]
    pub fn rem_euclid(self, period: Self) -> Self {
        Self(self.0.rem_euclid(period.0))
    }

    /// The equivalent duration from `least` up to `least + period`, as on the face of a clock.
    pub fn wrapped(self, least: Self, period: Self) -> Self {
        least + (self - least).rem_euclid(period)
    }
}

/// For people: `750 ms`, `1.3 s`, `1 min 1 s`.
impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let length = self.abs();
        let one_unit = |unit, name| format!("{} {name}", three_digits(length.ratio(unit)));
        let two_units = |large: Self, large_name, small: Self, small_name| {
            let whole = length / large;
            match length % large / small {
                0 => format!("{whole} {large_name}"),
                rest => format!("{whole} {large_name} {rest} {small_name}"),
            }
        };
        let text = match length {
            Self::ZERO => "0".to_owned(),
            _ if length >= DAY => two_units(DAY, "d", HOUR, "h"),
            _ if length >= HOUR => two_units(HOUR, "h", MINUTE, "min"),
            _ if length >= MINUTE => two_units(MINUTE, "min", SECOND, "s"),
            _ if length >= SECOND => one_unit(SECOND, "s"),
            _ if length >= MILLISECOND => one_unit(MILLISECOND, "ms"),
            _ if length >= MICROSECOND => one_unit(MICROSECOND, "µs"),
            _ => one_unit(NANOSECOND, "ns"),
        };
        let sign = if self.0 < 0 { "-" } else { "" };
        write!(f, "{sign}{text}")
    }
}

impl Add for Duration {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Duration {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl AddAssign for Duration {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Duration {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Neg for Duration {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0.saturating_neg())
    }
}

impl Mul<i64> for Duration {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: i64) -> Self {
        Self(self.0.saturating_mul(factor))
    }
}

impl Mul<Duration> for i64 {
    type Output = Duration;

    #[inline(always)]
    fn mul(self, unit: Duration) -> Duration {
        unit * self
    }
}

impl Div<i64> for Duration {
    type Output = Self;

    #[inline(always)]
    fn div(self, divisor: i64) -> Self {
        Self(self.0 / divisor)
    }
}

/// How many whole times one fits into the other.
impl Div for Duration {
    type Output = i64;

    #[inline(always)]
    fn div(self, unit: Self) -> i64 {
        self.0 / unit.0
    }
}

impl Rem for Duration {
    type Output = Self;

    #[inline(always)]
    fn rem(self, unit: Self) -> Self {
        Self(self.0 % unit.0)
    }
}

impl Sum for Duration {
    fn sum<I: Iterator<Item = Self>>(durations: I) -> Self {
        durations.fold(Self::ZERO, Add::add)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_read_well() {
        let durations = [Duration(1_301_165_198), Duration(749_631_597), 61 * SECOND, -DAY];
        let texts = durations.map(|duration| duration.to_string());
        assert_eq!(texts, ["1.3 s", "750 ms", "1 min 1 s", "-1 d"]);
    }

    #[test]
    fn arithmetic_saturates() {
        assert_eq!(Duration::MAX + SECOND, Duration::MAX);
        assert_eq!(DAY * i64::MAX, Duration::MAX);
        assert_eq!((-Duration::MAX - DAY).abs(), Duration::MAX);
    }
}
