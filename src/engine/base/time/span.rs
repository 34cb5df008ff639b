//! A stretch of time.

use serde::{Deserialize, Serialize};

use super::{Duration, Instant, NANOSECOND};

/// The instants from `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub start: Instant,
    pub end: Instant,
}

/// Which moment of its operation a record's time is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TimeIs {
    #[default]
    End,
    Start,
}

impl TimeIs {
    /// When the operation of a record with this `time` and `duration` was under way.
    pub fn operation(self, time: Instant, duration: Duration) -> Span {
        match self {
            Self::End => Span::ending(time, duration),
            Self::Start => Span::new(time, time + duration),
        }
    }
}

impl Span {
    pub fn new(start: Instant, end: Instant) -> Self {
        Self { start, end }
    }

    /// The span of no length at `time`.
    pub fn at(time: Instant) -> Self {
        Self::new(time, time)
    }

    pub fn ending(end: Instant, length: Duration) -> Self {
        Self::new(end - length, end)
    }

    pub fn length(self) -> Duration {
        self.end - self.start
    }

    #[inline(always)]
    pub fn contains(self, time: Instant) -> bool {
        self.start <= time && time < self.end
    }

    /// Whether the spans overlap or meet.
    pub fn touches(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    pub fn encloses(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    /// Its length is negative if the spans are apart.
    /// `spans` in order of time, with those joined that are at most `gap` apart.
    pub fn join_all(mut spans: Vec<Self>, gap: Duration) -> Vec<Self> {
        spans.sort_by_key(|span| span.start);
        let mut joined: Vec<Self> = Vec::new();
        for span in spans {
            match joined.last_mut() {
                Some(last) if span.start <= last.end + gap => *last = last.union(span),
                _ => joined.push(span),
            }
        }
        joined
    }

    pub fn intersection(self, other: Self) -> Self {
        Self::new(self.start.max(other.start), self.end.min(other.end))
    }

    pub fn widened(self, by: Duration) -> Self {
        Self::new(self.start - by, self.end + by)
    }

    /// Where `time` lies, from 0 at the start to 1 at the end.
    pub fn fraction_of(self, time: Instant) -> f64 {
        (time - self.start).ratio(self.length().max(NANOSECOND))
    }

    pub fn time_at(self, fraction: f64) -> Instant {
        let nanos = self.length().as_nanos() as f64 * fraction;
        self.start + Duration::nanos(nanos as i64)
    }
}
