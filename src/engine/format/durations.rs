//! Which fields say how long an operation took. Thresholds, timeouts and intervals never do.

use crate::engine::units::{self, MICROSECOND, MILLISECOND, SECOND};

/// A field that holds a duration, and the unit of a bare number in it, if its name gives one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DurationKey {
    pub unit: Option<i64>,
}

impl DurationKey {
    #[inline]
    pub fn of(name: &str) -> Option<Self> {
        let unit = match name.as_bytes() {
            b"took" | b"duration" | b"latency" | b"elapsed" | b"time spent" | b"dur" => None,
            b"duration_ms" | b"responseTime" => Some(MILLISECOND),
            b"request_time" | b"rt" | b"Query_time" => Some(SECOND),
            [b'd' | b'e' | b'l' | b'r' | b't' | b'D' | b'E' | b'L' | b'R' | b'T', _, _, _, _, _, ..] => {
                return Self::spelled_out(name);
            }
            _ => return None,
        };
        Some(Self { unit })
    }

    /// `durationMillis`, `elapsed-time-us`, `ResponseTimeMs` and the like.
    fn spelled_out(name: &str) -> Option<Self> {
        const STEMS: [&str; 9] = [
            "duration",
            "latency",
            "elapsed",
            "took",
            "response_time",
            "request_time",
            "request_duration",
            "time_taken",
            "execution_time",
        ];
        let second = name.as_bytes()[1] | 0x20;
        let unit = STEMS.iter().filter(|stem| stem.as_bytes()[1] == second).find_map(|stem| after_words(name, stem))?;
        let unit = after_words(unit, "time").unwrap_or(unit);
        let is = |names: &[&str]| names.iter().any(|name| after_words(unit, name) == Some(""));
        let unit = match () {
            () if unit.is_empty() => None,
            () if is(&["ms", "millis", "milliseconds", "msec"]) => Some(MILLISECOND),
            () if is(&["s", "sec", "secs", "seconds"]) => Some(SECOND),
            () if is(&["us", "micros", "microseconds", "usec"]) => Some(MICROSECOND),
            () if is(&["ns", "nanos", "nanoseconds"]) => Some(1),
            () => return None,
        };
        Some(Self { unit })
    }

    /// Nanoseconds. `usual` is the unit that this logger gives bare numbers; with none, a bare number is not guessed at.
    #[inline]
    pub fn read(self, value: &str, usual: Option<i64>) -> Option<i64> {
        let bare = value.as_bytes().last()?.is_ascii_digit();
        let nanos = if bare { units::scaled(value, self.unit.or(usual)?) } else { units::parse_duration(value) };
        nanos.filter(|nanos| *nanos >= 0)
    }
}

/// What follows `words` at the start of `name`, whatever the letter case and the separators.
fn after_words<'a>(name: &'a str, words: &str) -> Option<&'a str> {
    words.split('_').try_fold(name, |rest, word| {
        let rest = rest.trim_start_matches(['_', '-', ' ', '.']);
        rest.get(..word.len())?.eq_ignore_ascii_case(word).then(|| &rest[word.len()..])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_gives_the_unit_and_thresholds_are_left_alone() {
        let read = |name, value| DurationKey::of(name).and_then(|key| key.read(value, None));
        assert_eq!(read("durationMillis", "120"), Some(120 * MILLISECOND));
        assert_eq!(read("elapsed-time-us", "7"), Some(7000));
        assert_eq!(read("latency", "1.5s"), Some(1500 * MILLISECOND));
        assert_eq!(read("duration", "12"), None);
        for name in ["expected-duration", "exceeded-duration", "timeout", "duration_limit", "response_revision"] {
            assert_eq!(read(name, "1s"), None, "{name}");
        }
    }
}
