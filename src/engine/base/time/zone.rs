//! Time zones: by name, by offset and by abbreviation.

use std::fmt;
use std::str::FromStr;
use std::sync::{LazyLock, OnceLock};

use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{DAY, Duration, HOUR, Instant, SECOND};
use crate::engine::base::Error;
use crate::engine::base::scan::Cursor;

/// No zone is further from UTC.
pub(super) const MOST_OFFSET_HOURS: u32 = 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Zone {
    /// Seconds east of UTC.
    Fixed(i32),
    /// A position in [`NAMED`], which keeps a zone `Copy`.
    Named(u16),
}

struct NamedZone {
    name: String,
    rules: OnceLock<TimeZone>,
}

/// The zones of the tz database, each with its rules once they have been needed.
static NAMED: LazyLock<Vec<NamedZone>> = LazyLock::new(|| {
    let names = jiff::tz::db().available();
    names.map(|name| NamedZone { name: name.to_string(), rules: OnceLock::new() }).collect()
});

fn rules(position: u16) -> &'static TimeZone {
    let zone = &NAMED[usize::from(position)];
    zone.rules.get_or_init(|| TimeZone::get(&zone.name).unwrap_or(TimeZone::UTC))
}

fn timestamp(time: Instant) -> jiff::Timestamp {
    jiff::Timestamp::from_second(time.bucket(SECOND)).expect("jiff's range is wider than ours")
}

impl Zone {
    pub const UTC: Self = Self::Fixed(0);

    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMED.iter().map(|zone| &*zone.name)
    }

    /// What to add to `time` to get the wall clock.
    pub fn offset_at(self, time: Instant) -> Duration {
        Duration::few_seconds(match self {
            Self::Fixed(seconds) => seconds,
            Self::Named(position) => rules(position).to_offset(timestamp(time)).seconds(),
        })
    }

    /// The offset in force when the clocks read `wall_clock`. An hour that occurs twice is read as
    /// the first, and one that was skipped as if the clocks had already changed.
    pub fn offset_of_local(self, wall_clock: Instant) -> Duration {
        let position = match self {
            Self::Fixed(seconds) => return Duration::few_seconds(seconds),
            Self::Named(position) => position,
        };
        let civil = Offset::UTC.to_datetime(timestamp(wall_clock));
        let offset = match rules(position).to_ambiguous_timestamp(civil).offset() {
            AmbiguousOffset::Unambiguous { offset } => offset,
            AmbiguousOffset::Fold { before, .. } => before,
            AmbiguousOffset::Gap { after, .. } => after,
        };
        Duration::few_seconds(offset.seconds())
    }

    /// The wall clock at `time`, in one of chrono's layouts.
    pub fn format(self, time: Instant, layout: &str) -> String {
        let wall_clock = time + self.offset_at(time);
        wall_clock.to_date_time().naive_utc().format(layout).to_string()
    }
}

impl Default for Zone {
    fn default() -> Self {
        Self::UTC
    }
}

impl FromStr for Zone {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let name = name.trim();
        if name.eq_ignore_ascii_case("utc") {
            return Ok(Self::UTC);
        }
        if let Some(position) = Self::names().position(|known| known.eq_ignore_ascii_case(name)) {
            return Ok(Self::Named(position as u16));
        }
        let mut cursor = Cursor::new(name);
        match written_offset(&mut cursor) {
            Some(seconds) if cursor.rest().is_empty() => Ok(Self::Fixed(seconds)),
            _ => Err(Error::new(format!(
                "`{name}` is not a time zone. Use a name such as Europe/Berlin, or an offset such \
                 as +05:30."
            ))),
        }
    }
}

impl fmt::Display for Zone {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Named(zone) => f.write_str(&NAMED[usize::from(zone)].name),
            Self::Fixed(0) => f.write_str("UTC"),
            Self::Fixed(seconds) => {
                let sign = if seconds < 0 { '-' } else { '+' };
                let minutes = seconds.abs() / 60;
                write!(f, "{sign}{:02}:{:02}", minutes / 60, minutes % 60)
            }
        }
    }
}

impl TryFrom<String> for Zone {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        name.parse()
    }
}

impl From<Zone> for String {
    fn from(zone: Zone) -> Self {
        zone.to_string()
    }
}

/// Reads `Z`, `+08:00`, `-0500`, `PDT` or `GMT+2`, as seconds east of UTC.
#[inline]
pub(super) fn written_offset(cursor: &mut Cursor) -> Option<i32> {
    cursor.attempt(numeric_offset).or_else(|| cursor.attempt(abbreviated_offset))
}

#[inline]
fn abbreviated_offset(cursor: &mut Cursor) -> Option<i32> {
    let name = cursor.take_while(|byte| byte.is_ascii_alphanumeric());
    match abbreviation(name)? {
        0 => Some(cursor.attempt(numeric_offset).unwrap_or(0)),
        minutes => Some(minutes * 60),
    }
}

#[inline]
fn numeric_offset(cursor: &mut Cursor) -> Option<i32> {
    let sign = if cursor.one_of(b"+-")? == b'-' { -1 } else { 1 };
    let hours = cursor.digits(1, 2)?;
    let minutes = cursor.attempt(|cursor| {
        cursor.eat(b':');
        cursor.digits(2, 2)
    });
    let minutes = minutes.unwrap_or(0);
    let goes_on = cursor.peek().is_some_and(|next| next.is_ascii_alphanumeric());
    if hours > MOST_OFFSET_HOURS || minutes >= 60 || goes_on {
        return None;
    }
    Some(sign * (hours * 3600 + minutes * 60) as i32)
}

/// Each of these names several zones, so a time that carries one counts as having none.
pub(super) fn eat_ambiguous_abbreviation(cursor: &mut Cursor) -> bool {
    if cursor.peek_at(1) != Some(b'S') {
        return false;
    }
    let mut ahead = *cursor;
    let name = ahead.take_while(|byte| byte.is_ascii_alphanumeric());
    let is_ambiguous = matches!(name, "CST" | "IST" | "AST" | "GST");
    if is_ambiguous {
        *cursor = ahead;
    }
    is_ambiguous
}

/// Reads a name such as `Europe/Berlin`.
pub(super) fn read_named_zone(cursor: &mut Cursor) -> Option<Zone> {
    static POSITIONS: LazyLock<FxHashMap<&str, u16>> =
        LazyLock::new(|| Zone::names().zip(0..).collect());

    // Mostly a level follows the time, and is turned away here.
    let may_be_area = cursor.peek_at(1)?.is_ascii_lowercase() || cursor.rest().starts_with("US/");
    if !cursor.peek()?.is_ascii_uppercase() || !may_be_area {
        return None;
    }
    let name = cursor.take_while(|byte| byte.is_ascii_alphanumeric() || b"/_-+".contains(&byte));
    if !name.contains('/') {
        return None;
    }
    POSITIONS.get(name).copied().map(Zone::Named)
}

/// Minutes east of UTC.
fn abbreviation(name: &str) -> Option<i32> {
    Some(match name {
        "Z" | "UTC" | "GMT" | "WET" | "WEZ" => 0,
        "BST" | "CET" | "MET" | "MEZ" | "WEST" | "WESZ" | "WAT" => 60,
        "CEST" | "MEST" | "MESZ" | "EET" | "OEZ" | "SAST" => 120,
        "EEST" | "OESZ" | "MSK" | "TRT" | "IDT" => 180,
        "PKT" => 300,
        "ICT" | "WIB" => 420,
        "SGT" | "HKT" | "AWST" => 480,
        "JST" | "KST" => 540,
        "ACST" => 570,
        "AEST" => 600,
        "ACDT" => 630,
        "AEDT" => 660,
        "NZST" => 720,
        "NZDT" => 780,
        "BRT" | "ADT" => -180,
        "EDT" => -240,
        "EST" | "CDT" => -300,
        "MDT" => -360,
        "MST" | "PDT" => -420,
        "PST" | "AKDT" => -480,
        "AKST" => -540,
        "HST" => -600,
        _ => return None,
    })
}

/// Every zone's offset is a multiple of this.
pub const OFFSET_STEP: Duration = Duration::minutes(15);

/// The zone offset that makes a wall clock agree with `time` to within `slack`, if one does.
pub fn offset_between(time_of_day: Duration, time: Instant, slack: Duration) -> Option<Duration> {
    // A time of day gives the offset only up to a whole day. Few people live west of -10:00.
    let westmost = -10 * HOUR - OFFSET_STEP / 2;
    let ahead = (time_of_day - time.time_of_day()).wrapped(westmost, DAY);
    let error = ahead.wrapped(-OFFSET_STEP / 2, OFFSET_STEP);
    (error.abs() <= slack).then_some(ahead - error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_named_zone_has_rules_for_every_year() {
        assert!(Zone::names().count() > 400);
        for name in Zone::names() {
            assert!(TimeZone::get(name).is_ok(), "{name}");
            let zone: Zone = name.parse().unwrap();
            for time in [Instant::MIN, Instant::EPOCH, Instant::MAX] {
                assert!(zone.offset_at(time).abs() < DAY, "{name}");
                assert!(zone.offset_of_local(time).abs() < DAY, "{name}");
            }
        }
    }

    #[test]
    fn a_repeated_hour_is_the_first_and_a_skipped_one_has_changed() {
        let berlin: Zone = "europe/berlin".parse().unwrap();
        for text in ["2025-10-26 02:30", "2025-03-30 02:30"] {
            let wall_clock = super::super::parse_instant(text, Zone::UTC).unwrap();
            assert_eq!(berlin.offset_of_local(wall_clock), 2 * HOUR, "{text}");
        }
    }
}
