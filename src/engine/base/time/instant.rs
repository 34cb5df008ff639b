//! A point in time.

use std::fmt;
use std::ops::{Add, Sub};

use chrono::{DateTime, SecondsFormat, Utc};
use serde::{Deserialize, Serialize};

use super::{DAY, Duration, SECOND};

/// Nanoseconds since 1970, in UTC. Arithmetic saturates, as [`Duration`]'s does.
///
/// A *wall clock* is a local time, held as the instant at which a clock in UTC would read the same.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct Instant(pub(super) i64);

impl Instant {
    pub const MIN: Self = Self(i64::MIN);
    pub const MAX: Self = Self(i64::MAX);
    pub const EPOCH: Self = Self(0);

    #[inline(always)]
    pub const fn from_nanos(since_1970: i64) -> Self {
        Self(since_1970)
    }

    pub fn from_epoch(seconds: i64, nanos: i64) -> Option<Self> {
        seconds.checked_mul(SECOND.0)?.checked_add(nanos).map(Self)
    }

    /// Midnight on a day that is counted from 1970.
    pub const fn start_of_day(day: i32) -> Self {
        Self(Duration::days(day as i64).0)
    }

    #[inline(always)]
    pub const fn as_nanos(self) -> i64 {
        self.0
    }

    pub fn to_date_time(self) -> DateTime<Utc> {
        DateTime::from_timestamp_nanos(self.0)
    }

    /// The number of the `step`-long bucket that holds this instant, counted from 1970.
    #[inline(always)]
    pub fn bucket(self, step: Duration) -> i64 {
        self.0.div_euclid(step.0)
    }

    /// How far into that bucket it is.
    #[inline(always)]
    pub fn offset_in(self, step: Duration) -> Duration {
        Duration(self.0).rem_euclid(step)
    }

    /// The start of that bucket.
    #[inline(always)]
    pub fn floor(self, step: Duration) -> Self {
        self - self.offset_in(step)
    }

    /// Days since 1970.
    pub fn day(self) -> i32 {
        self.bucket(DAY) as i32
    }

    /// The time since midnight.
    #[inline(always)]
    pub fn time_of_day(self) -> Duration {
        self.offset_in(DAY)
    }

    /// How many nanoseconds apart two instants are. Unlike a [`Duration`], it is exact over any
    /// span.
    #[inline(always)]
    pub fn abs_diff(self, other: Self) -> u64 {
        self.0.abs_diff(other.0)
    }

    pub fn distance(self, other: Self) -> Duration {
        (self - other).abs()
    }

    #[inline(always)]
    pub fn checked_add(self, duration: Duration) -> Option<Self> {
        self.0.checked_add(duration.0).map(Self)
    }
}

/// RFC 3339, in UTC.
impl fmt::Display for Instant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_date_time().to_rfc3339_opts(SecondsFormat::AutoSi, true))
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    #[inline(always)]
    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(duration.0))
    }
}

impl Sub<Duration> for Instant {
    type Output = Self;

    #[inline(always)]
    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(duration.0))
    }
}

impl Sub for Instant {
    type Output = Duration;

    #[inline(always)]
    fn sub(self, earlier: Self) -> Duration {
        Duration(self.0.saturating_sub(earlier.0))
    }
}
