//! A time as these tools give it: exactly, or as an age.

use crate::engine::base::time::{DAY, Duration, HOUR, Instant, MINUTE, SECOND, Stamp};

const YEAR: Duration = Duration::days(365);
/// No cluster is older, and within this the sums cannot overflow.
const GREATEST_AGE: Duration = Duration::days(100 * 365);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum When {
    #[default]
    Unknown,
    At(Instant),
    Ago(Duration),
}

impl When {
    /// A time with its zone, kubectl's `2d5h`, or Docker's `About a minute ago`.
    pub fn parse(text: &str) -> Self {
        if let Some(age) = compact_age(text).or_else(|| spoken_age(text)) {
            return Self::Ago(age);
        }
        let time = Stamp::from_value(text).and_then(Stamp::instant);
        // Go writes the year 1 for a time that is not set, and some runtimes write 1970.
        time.filter(|time| *time > Instant::EPOCH + DAY).map_or(Self::Unknown, Self::At)
    }

    pub fn or(self, other: Self) -> Self {
        if self == Self::Unknown { other } else { self }
    }

    pub fn exact(self) -> Option<Instant> {
        if let Self::At(time) = self { Some(time) } else { None }
    }

    pub fn age(self) -> Option<Duration> {
        if let Self::Ago(age) = self { Some(age) } else { None }
    }

    /// How long before `later` it is, if both are given in the same way.
    pub fn until(self, later: Self) -> Option<Duration> {
        match (self, later) {
            (Self::At(first), Self::At(second)) => Some(second - first),
            (Self::Ago(first), Self::Ago(second)) => Some(first - second),
            _ => None,
        }
    }
}

fn compact_age(text: &str) -> Option<Duration> {
    let mut age = None;
    for part in text.split_inclusive(char::is_alphabetic) {
        let (number, unit) = part.split_at_checked(part.len() - 1)?;
        let unit = match unit {
            "s" => SECOND,
            "m" => MINUTE,
            "h" => HOUR,
            "d" => DAY,
            "y" => YEAR,
            _ => return None,
        };
        age = Some(age.unwrap_or(Duration::ZERO) + times(number.parse().ok()?, unit)?);
    }
    age
}

fn spoken_age(text: &str) -> Option<Duration> {
    let (amount, unit) = text.strip_suffix(" ago")?.rsplit_once(' ')?;
    let count = match amount {
        "Less than a" => 0,
        "About a" | "About an" => 1,
        number => number.parse().ok()?,
    };
    let unit = match unit.trim_end_matches('s') {
        "second" => SECOND,
        "minute" => MINUTE,
        "hour" => HOUR,
        "day" => DAY,
        "week" => 7 * DAY,
        "month" => 30 * DAY,
        "year" => YEAR,
        _ => return None,
    };
    times(count, unit)
}

fn times(count: u32, unit: Duration) -> Option<Duration> {
    let count = i64::from(count);
    (count <= GREATEST_AGE / unit).then(|| unit * count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ages_are_read_as_each_tool_writes_them() {
        let seconds = |text| When::parse(text).age().map(|age| age / SECOND);
        assert_eq!(seconds("3m20s"), Some(200));
        assert_eq!(seconds("2d1h"), Some(49 * 3600));
        assert_eq!(seconds("About a minute ago"), Some(60));
        assert_eq!(seconds("12 seconds ago"), Some(12));
        for text in ["", "<unknown>", "5", "5é", "4000000000y", "0001-01-01T00:00:00Z"] {
            assert_eq!(When::parse(text), When::Unknown, "{text}");
        }
    }

    #[test]
    fn exact_times_keep_their_zone() {
        let time = When::parse("Fri, 07 Mar 2025 10:15:02 +0100").exact().unwrap();
        assert_eq!(time.to_string(), "2025-03-07T09:15:02Z");
    }
}
