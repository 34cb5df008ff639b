//! Which fields say how long an operation took. Thresholds, timeouts and intervals never do.

use crate::engine::base::time::{Duration, MICROSECOND, MILLISECOND, NANOSECOND, SECOND};
use crate::engine::base::units;

/// What the name of a duration starts with, in small letters and without separators.
const STEMS: [&[u8]; 9] = [
    b"duration",
    b"latency",
    b"elapsed",
    b"took",
    b"responsetime",
    b"requesttime",
    b"requestduration",
    b"timetaken",
    b"executiontime",
];

/// Room for the longest stem, `time` and the longest unit.
const MOST_LETTERS: usize = 32;

/// A field that holds a duration, and the unit of a bare number in it, if its name gives one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DurationKey {
    pub unit: Option<Duration>,
}

impl DurationKey {
    pub fn of(name: &str) -> Option<Self> {
        Self::of_bytes(name.as_bytes())
    }

    #[inline(always)]
    pub(super) fn of_bytes(name: &[u8]) -> Option<Self> {
        let unit = match name {
            b"took" | b"duration" | b"latency" | b"elapsed" | b"time spent" | b"dur" => None,
            b"duration_ms" | b"responseTime" => Some(MILLISECOND),
            b"request_time" | b"rt" | b"Query_time" => Some(SECOND),
            _ if may_have_stem(name) => return Self::spelled_out(name),
            _ => return None,
        };
        Some(Self { unit })
    }

    /// `durationMillis`, `elapsed-time-us`, `ResponseTimeMs` and the like.
    fn spelled_out(name: &[u8]) -> Option<Self> {
        let mut letters = [0; MOST_LETTERS];
        let mut length = 0;
        for letter in name
            .iter()
            .filter(|byte| !matches!(byte, b'_' | b'-' | b' ' | b'.' | b'(' | b')' | b'[' | b']'))
        {
            *letters.get_mut(length)? = letter.to_ascii_lowercase();
            length += 1;
        }
        // One letter rules out most stems more quickly than comparing them whole.
        let mut likely_stems = STEMS.iter().filter(|stem| stem[3] == letters[3]);
        let ending = likely_stems.find_map(|stem| letters[..length].strip_prefix(*stem))?;
        let unit = match ending.strip_prefix(b"time").unwrap_or(ending) {
            b"" => None,
            b"ms" | b"millis" | b"milliseconds" | b"msec" => Some(MILLISECOND),
            b"s" | b"sec" | b"secs" | b"seconds" => Some(SECOND),
            b"us" | b"micros" | b"microseconds" | b"usec" => Some(MICROSECOND),
            b"ns" | b"nanos" | b"nanoseconds" => Some(NANOSECOND),
            _ => return None,
        };
        Some(Self { unit })
    }

    /// Whether it or `value` says what the unit is.
    #[inline(always)]
    pub fn gives_unit(self, value: &str) -> bool {
        self.unit.is_some() || !is_bare(value)
    }

    /// `usual` is the unit that this logger gives bare numbers. With none, a bare number is not
    /// guessed at.
    #[inline]
    pub fn read(self, value: &str, usual: Option<Duration>) -> Option<Duration> {
        let duration = if is_bare(value) {
            units::scaled(value, self.unit.or(usual)?)
        } else {
            units::parse_duration(value)
        };
        duration.filter(|duration| *duration >= Duration::ZERO)
    }
}

/// Every key of every record comes here, so most are turned away by their start and length.
#[inline(always)]
fn may_have_stem(name: &[u8]) -> bool {
    const LOWER_CASE_BIT: u8 = 0x20;
    let Some(start) = name.first_chunk::<4>() else { return false };
    match &start.map(|letter| letter | LOWER_CASE_BIT) {
        b"dura" | b"late" | b"elap" | b"took" | b"time" | b"exec" => name.len() >= "tookms".len(),
        b"resp" | b"requ" => name.len() >= "requesttime".len(),
        _ => false,
    }
}

#[inline(always)]
fn is_bare(value: &str) -> bool {
    value.as_bytes().last().is_some_and(u8::is_ascii_digit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_gives_the_unit_and_thresholds_are_left_alone() {
        let read = |name: &str, value| DurationKey::of(name).and_then(|key| key.read(value, None));
        assert_eq!(read("durationMillis", "120"), Some(120 * MILLISECOND));
        assert_eq!(read("elapsed-time-us", "7"), Some(7 * MICROSECOND));
        assert_eq!(read("latency", "1.5s"), Some(1500 * MILLISECOND));
        assert_eq!(read("duration", "12"), None);
        for name in [
            "expected-duration",
            "exceeded-duration",
            "timeout",
            "duration_limit",
            "response_revision",
        ] {
            assert_eq!(read(name, "1s"), None, "{name}");
        }
    }
}
