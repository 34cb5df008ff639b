//! Timestamps as they are written.

use super::forms::{
    clock_and_zone, compact, compact_time, east_asian, fraction, name_first, numbers,
    numbers_first, since_midnight, time_first, with_time, year_first, year_then_name,
};
use super::{DAY, Duration, Instant, MICROSECOND, MILLISECOND, SECOND, Span, fixed};
use crate::engine::base::scan::Cursor;
use crate::engine::base::units;

/// A bare number is taken for a time only between 1998 and 2103.
const LIKELY_EPOCHS: Span =
    Span { start: Instant(900_000_000 * SECOND.0), end: Instant(4_200_000_000 * SECOND.0) };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Date {
    /// Days since 1970.
    Day(i32),
    MonthDay(u8, u8),
    /// `03/04/2025`, `17/06/09` or `03-17`: which number is which is for the whole file to say.
    Numbers {
        first: u8,
        second: u8,
        third: Option<u16>,
        dotted: bool,
    },
    Absent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    pub date: Date,
    /// Since midnight.
    pub time: Duration,
    /// Seconds east of UTC, if written.
    pub offset: Option<i32>,
}

impl Date {
    #[inline(always)]
    pub fn ymd(year: i32, month: u32, day: u32) -> Option<Self> {
        days_since_1970(year, month, day).map(Self::Day)
    }

    #[inline]
    pub fn month_day(month: u32, day: u32) -> Option<Self> {
        ((1..=12).contains(&month) && (1..=31).contains(&day))
            .then_some(Self::MonthDay(month as u8, day as u8))
    }
}

/// chrono's way takes three times as long, and this runs for every record.
#[inline(always)]
pub(super) fn days_since_1970(year: i32, month: u32, day: u32) -> Option<i32> {
    const DAYS_BEFORE: [u16; 13] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
    /// Whole cycles of the calendar, added so that no year is negative.
    const EARLIER_YEARS: i32 = 400_000;
    const DAYS_BEFORE_1970: i32 = 719_162 + EARLIER_YEARS / 400 * 146_097;
    let leap_days = |years: u32| years / 4 - years / 100 + years / 400;
    if year.unsigned_abs() >= EARLIER_YEARS as u32 || !(1..=12).contains(&month) {
        return None;
    }
    let year = (year + EARLIER_YEARS) as u32;
    let first_of = |month: u32| {
        u32::from(DAYS_BEFORE[month as usize - 1]) + leap_days(year - u32::from(month <= 2))
    };
    let first = first_of(month);
    let exists = day >= 1 && (day <= 28 || day <= first_of(month + 1) - first);
    if !exists {
        return None;
    }
    Some(((year - 1) * 365 + first + day - 1) as i32 - DAYS_BEFORE_1970)
}

pub(super) fn full_year(two_digits: u32) -> i32 {
    two_digits as i32 + if two_digits < 70 { 2000 } else { 1900 }
}

impl Stamp {
    pub fn from_instant(time: Instant) -> Self {
        Self { date: Date::Day(time.day()), time: time.time_of_day(), offset: Some(0) }
    }

    /// The wall clock as if it were UTC, if the date is whole.
    #[inline]
    pub fn wall_clock(self) -> Option<Instant> {
        let Date::Day(day) = self.date else { return None };
        Instant(i64::from(day).checked_mul(DAY.0)?).checked_add(self.time)
    }

    /// The instant, if the stamp says everything.
    #[inline]
    pub fn instant(self) -> Option<Instant> {
        self.wall_clock()?.checked_add(-Duration::few_seconds(self.offset?))
    }

    /// Reads a date and a time in a form that nothing else is written in.
    #[inline]
    pub fn read(cursor: &mut Cursor) -> Option<Self> {
        if cursor.peek()?.is_ascii_digit() {
            cursor
                .attempt(Self::read_iso)
                .or_else(|| cursor.attempt(numbers_first))
                .or_else(|| cursor.attempt(compact))
                .or_else(|| cursor.attempt(year_then_name))
                .or_else(|| cursor.attempt(east_asian))
        } else {
            cursor.attempt(name_first)
        }
    }

    /// Reads `2025-03-07T09:15:02.004Z` and its near relatives.
    #[inline]
    pub fn read_iso(cursor: &mut Cursor) -> Option<Self> {
        let date = year_first(cursor)?;
        with_time(date, cursor)
    }

    /// Reads what stands in the brackets of an access log.
    #[inline(always)]
    pub fn read_bracketed(cursor: &mut Cursor) -> Option<Self> {
        let Some(((year, month, day), (hour, minute, second), offset)) = fixed::common_log(cursor)
        else {
            return Self::read(cursor);
        };
        Some(Self {
            date: Date::ymd(year, month, day)?,
            time: since_midnight(hour, minute, second, 0)?,
            offset: Some(offset),
        })
    }

    /// Reads a form that could be something else: an epoch, `081109 203615`, or a time of day
    /// alone.
    pub fn read_doubtful(cursor: &mut Cursor) -> Option<Self> {
        let epoch = |cursor: &mut Cursor| {
            let stamp =
                Self::from_epoch(cursor.take_while(|byte| byte.is_ascii_digit() || byte == b'.'))?;
            LIKELY_EPOCHS.contains(stamp.instant()?).then_some(stamp)
        };
        let short = |cursor: &mut Cursor| {
            let date = Date::ymd(
                full_year(cursor.digits(2, 2)?),
                cursor.digits(2, 2)?,
                cursor.digits(2, 2)?,
            )?;
            if !cursor.spaces() {
                return None;
            }
            clock_and_zone(date, cursor)
                .or_else(|| Some(Self { date, time: compact_time(cursor)?, offset: None }))
        };

        cursor
            .attempt(epoch)
            .or_else(|| cursor.attempt(short))
            .or_else(|| cursor.attempt(time_first))
    }

    /// Reads the whole of a value that is known to hold a time.
    #[inline]
    pub fn from_value(text: &str) -> Option<Self> {
        Self::from_utc(text).or_else(|| Self::from_other_value(text))
    }

    /// As [`Self::from_value`], where nothing may follow the time.
    pub fn from_whole_value(text: &str) -> Option<Self> {
        let mut cursor = Cursor::new(text);
        match Self::read(&mut cursor) {
            Some(stamp) if cursor.rest().is_empty() => Some(stamp),
            Some(_) => None,
            None => Self::from_rarer_value(text),
        }
    }

    /// As [`Self::from_value`], once [`Self::from_utc`] has failed.
    pub fn from_other_value(text: &str) -> Option<Self> {
        Self::read(&mut Cursor::new(text)).or_else(|| Self::from_rarer_value(text))
    }

    /// Exactly `2025-03-07T09:15:02.004Z`, with any number of decimals.
    #[inline(always)]
    pub fn from_utc(text: &str) -> Option<Self> {
        let mut cursor = Cursor::new(text);
        let (year, month, day) = fixed::iso_date(&mut cursor)?;
        cursor.expect(b'T')?;
        let (hour, minute, second) = fixed::clock(&mut cursor)?;
        let nanos = if cursor.peek()? == b'.' { fraction(&mut cursor)? } else { 0 };
        if !cursor.eat(b'Z') || cursor.peek().is_some() {
            return None;
        }
        Some(Self {
            date: Date::ymd(year, month, day)?,
            time: since_midnight(hour, minute, second, nanos)?,
            offset: Some(0),
        })
    }

    fn from_rarer_value(text: &str) -> Option<Self> {
        let whole = |read: &dyn Fn(&mut Cursor) -> Option<Self>| {
            let mut cursor = Cursor::new(text);
            read(&mut cursor).filter(|_| cursor.rest().is_empty())
        };
        let at_midnight = |date| Self { date, time: Duration::ZERO, offset: None };
        // Anything shorter than `1/2/2025` is more likely a version or a fraction.
        let may_be_numbers = text.len() > 7;
        Self::from_epoch(text)
            .or_else(|| whole(&|cursor| year_first(cursor).map(at_midnight)))
            .or_else(|| {
                whole(&|cursor| numbers(cursor).filter(|_| may_be_numbers).map(at_midnight))
            })
            .or_else(|| whole(&Self::read_doubtful))
    }

    /// Reads seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by their
    /// size.
    pub fn from_epoch(text: &str) -> Option<Self> {
        let since_1970 = match text.bytes().take_while(u8::is_ascii_digit).count() {
            1 if text.contains(['e', 'E']) => {
                return Self::from_epoch(&text.parse::<f64>().ok()?.to_string());
            }
            9..=10 => units::scaled(text, SECOND)?,
            12..=13 => units::scaled(text, MILLISECOND)?,
            15..=16 => units::scaled(text, MICROSECOND)?,
            18..=19 => Duration::nanos(text.split('.').next()?.parse().ok()?),
            _ => return None,
        };
        Some(Self::from_instant(Instant::EPOCH + since_1970))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::base::time::{Zone, parse_instant};

    #[test]
    fn common_forms_give_the_same_instant() {
        let forms = [
            "2025-03-07T21:15:02Z",
            "2025-03-07 21:15:02",
            "2025/03/07 21:15:02,000",
            "2025-03-08T05:15:02+0800",
            "2025-03-07 13:15:02 PST",
            "2025-03-07 21:15:02 +0000 UTC",
            "07/Mar/2025:22:15:02 +0100",
            "07-Mar-2025 21:15:02.000",
            "Mar 7, 2025 9:15:02 PM",
            "Mar\u{a0}7,\u{a0}2025\u{a0}9:15:02\u{a0}PM",
            "March 7, 2025 @ 21:15:02.000",
            "Fri Mar 07 21:15:02 2025",
            "Fri Mar  7 21:15:02 UTC 2025",
            "Fri, 07 Mar 2025 21:15:02 GMT",
            "20250307T211502Z",
            "20250307-21:15:2:0",
            "2025-3-7 21:15:2",
            "2025 Mar  7 21:15:02",
            "21:15:02 2025-03-07",
            "2025-03-07 22:15:02 Europe/Berlin",
            "2025-03-07 18:15:02 America/Argentina/Buenos_Aires",
            "7. März 2025 22:15:02 MEZ",
            "Fr 7. Mär 23:15:02 MESZ 2025",
            "ven. 07 mars 2025 22:15:02 CET",
            "07-mrt-2025 21:15:02",
            "7 марта 2025 21:15:02",
            "mar. 7, 2025 21:15:02",
            "2025年3月7日 21:15:02",
            "250307 211502",
            "1741382102",
            "1741382102000.0",
            "1741382102000000",
            "1741382102000000000",
            "1741382102000000000.0",
            "1.741382102e9",
        ];
        for form in forms {
            assert_eq!(
                parse_instant(form, Zone::UTC).map(|time| time.to_string()).as_deref(),
                Some("2025-03-07T21:15:02Z"),
                "{form}"
            );
        }
    }

    #[test]
    fn a_month_is_read_only_where_its_name_leaves_no_doubt() {
        let date = |name| Stamp::from_value(&format!("{name} 07 09:15:02")).map(|stamp| stamp.date);
        for (name, month) in [
            ("juil.", 7),
            ("août", 8),
            ("Okt", 10),
            ("dic", 12),
            ("paź", 10),
            ("mai", 5),
            ("3月", 3),
        ] {
            assert_eq!(date(name), Some(Date::MonthDay(month, 7)), "{name}");
        }
        for name in ["jui", "oven", "ma", "Marché"] {
            assert_eq!(date(name), None, "{name}");
        }
    }

    #[test]
    fn days_are_counted_as_chrono_counts_them() {
        let years = [-401, 0, 1, 1600, 1900, 1969, 1970, 2000, 2024, 2025, 2100, 9999];
        for (year, month, day) in
            years.into_iter().flat_map(|year| (0..14 * 33).map(move |at| (year, at / 33, at % 33)))
        {
            let wanted =
                chrono::NaiveDate::from_ymd_opt(year, month, day).map(|date| date.to_epoch_days());
            assert_eq!(days_since_1970(year, month, day), wanted, "{year}-{month}-{day}");
        }
    }

    #[test]
    fn epochs_keep_every_digit() {
        assert_eq!(
            Stamp::from_epoch("1741382102123456789").and_then(Stamp::instant),
            Some(Instant(1_741_382_102_123_456_789))
        );
        assert_eq!(
            Stamp::from_epoch("1741338902004.217").and_then(Stamp::instant),
            Some(Instant(1_741_338_902_004_217_000))
        );
    }

    #[test]
    fn impossible_times_are_refused() {
        for text in [
            "2025-02-30 10:00:00",
            "2025-03-07 24:00:00",
            "0001-01-01T00:00:00Z",
            "9999-12-31T00:00:00Z",
            "42",
        ] {
            assert_eq!(parse_instant(text, Zone::UTC), None, "{text}");
        }
    }

    #[test]
    fn a_named_zone_follows_summer_time() {
        let berlin = "Europe/Berlin".parse().unwrap();
        let read = |text| parse_instant(text, berlin).unwrap().to_string();
        assert_eq!(read("2025-03-30 01:30:00"), "2025-03-30T00:30:00Z");
        assert_eq!(read("2025-03-30 03:30:00"), "2025-03-30T01:30:00Z");
    }
}
