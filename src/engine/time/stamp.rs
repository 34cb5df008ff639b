//! Timestamps as they are written.

use super::fixed;
use super::zone::written_offset;
use crate::engine::scan::Cursor;
use crate::engine::units::{self, DAY, MICROSECOND, MILLISECOND, SECOND};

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
    /// Nanoseconds since midnight.
    pub time: i64,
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
        ((1..=12).contains(&month) && (1..=31).contains(&day)).then_some(Self::MonthDay(month as u8, day as u8))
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
    (year.unsigned_abs() < EARLIER_YEARS as u32 && (1..=12).contains(&month)).then_some(())?;
    let year = (year + EARLIER_YEARS) as u32;
    let first_of = |month: u32| u32::from(DAYS_BEFORE[month as usize - 1]) + leap_days(year - u32::from(month <= 2));
    let first = first_of(month);
    (day >= 1 && (day <= 28 || day <= first_of(month + 1) - first))
        .then(|| ((year - 1) * 365 + first + day - 1) as i32 - DAYS_BEFORE_1970)
}

pub(super) fn full_year(two_digits: u32) -> i32 {
    two_digits as i32 + if two_digits < 70 { 2000 } else { 1900 }
}

impl Stamp {
    pub fn from_instant(nanos: i64) -> Self {
        Self { date: Date::Day(nanos.div_euclid(DAY) as i32), time: nanos.rem_euclid(DAY), offset: Some(0) }
    }

    /// The wall clock as if it were UTC, if the date is whole.
    #[inline]
    pub fn wall_clock(self) -> Option<i64> {
        let Date::Day(day) = self.date else { return None };
        i64::from(day).checked_mul(DAY)?.checked_add(self.time)
    }

    /// The instant, if the stamp says everything.
    #[inline]
    pub fn instant(self) -> Option<i64> {
        self.wall_clock()?.checked_sub(i64::from(self.offset?) * SECOND)
    }

    /// Reads a date and a time in a form that nothing else is written in.
    #[inline]
    pub fn read(cursor: &mut Cursor) -> Option<Self> {
        if cursor.peek()?.is_ascii_digit() {
            cursor.attempt(Self::read_iso).or_else(|| cursor.attempt(numbers_first)).or_else(|| cursor.attempt(compact))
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
        let Some(((year, month, day), (hour, minute, second), offset)) = fixed::common_log(cursor) else {
            return Self::read(cursor);
        };
        Some(Self {
            date: Date::ymd(year, month, day)?,
            time: since_midnight(hour, minute, second, 0)?,
            offset: Some(offset),
        })
    }

    /// Reads a form that could be something else: an epoch, `081109 203615`, or a time of day alone.
    pub fn read_doubtful(cursor: &mut Cursor) -> Option<Self> {
        let epoch = |cursor: &mut Cursor| {
            let stamp = Self::from_epoch(cursor.take_while(|byte| byte.is_ascii_digit() || byte == b'.'))?;
            (9e17..4.2e18).contains(&(stamp.instant()? as f64)).then_some(stamp)
        };
        let short = |cursor: &mut Cursor| {
            let date = Date::ymd(full_year(cursor.digits(2, 2)?), cursor.digits(2, 2)?, cursor.digits(2, 2)?)?;
            cursor.spaces().then_some(())?;
            clock_and_zone(date, cursor).or_else(|| Some(Self { date, time: compact_time(cursor)?, offset: None }))
        };
        let dateless = |cursor: &mut Cursor| clock_and_zone(Date::Absent, cursor);
        cursor.attempt(epoch).or_else(|| cursor.attempt(short)).or_else(|| cursor.attempt(dateless))
    }

    /// Reads the whole of a value that is known to hold a time.
    #[inline]
    pub fn from_value(text: &str) -> Option<Self> {
        Self::from_utc(text).or_else(|| Self::from_other_value(text))
    }

    /// The same, once [`Self::from_utc`] has failed.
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
        (cursor.eat(b'Z') && cursor.peek().is_none()).then_some(())?;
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
        Self::from_epoch(text)
            .or_else(|| whole(&|cursor| Some(Self { date: year_first(cursor)?, time: 0, offset: None })))
            .or_else(|| {
                whole(&|cursor| Some(Self { date: numbers(cursor)?, time: 0, offset: None }).filter(|_| text.len() > 7))
            })
            .or_else(|| whole(&Self::read_doubtful))
    }

    /// Reads seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by their size.
    pub fn from_epoch(text: &str) -> Option<Self> {
        let nanos = match text.bytes().take_while(u8::is_ascii_digit).count() {
            1 if text.contains(['e', 'E']) => return Self::from_epoch(&text.parse::<f64>().ok()?.to_string()),
            9..=10 => units::scaled(text, SECOND)?,
            12..=13 => units::scaled(text, MILLISECOND)?,
            15..=16 => units::scaled(text, MICROSECOND)?,
            18..=19 => text.split('.').next()?.parse().ok()?,
            _ => return None,
        };
        Some(Self::from_instant(nanos))
    }
}

#[inline(always)]
fn year_first(cursor: &mut Cursor) -> Option<Date> {
    let year = cursor.digits(4, 4)?;
    let separator = cursor.one_of(b"-/.")?;
    let month = cursor.digits(1, 2).or_else(|| month_name(cursor))?;
    cursor.expect(separator)?;
    Date::ymd(year as i32, month, cursor.digits(1, 2)?)
}

/// `07/Mar/2025`, `7 March 2025`, `03/07/2025`, `17/06/09` or `03-17`.
fn numbers(cursor: &mut Cursor) -> Option<Date> {
    let first = cursor.digits(1, 2)?;
    let separator = cursor.one_of(b"/-. ")?;
    if let Some(month) = month_name(cursor) {
        let year = cursor.attempt(|cursor| {
            cursor.expect(separator)?;
            let short = |cursor: &mut Cursor| cursor.digits(2, 2).filter(|_| separator != b' ').map(full_year);
            cursor.digits(4, 4).map(|year| year as i32).or_else(|| short(cursor))
        });
        return year.map_or(Date::month_day(month, first), |year| Date::ymd(year, month, first));
    }
    let second = cursor.digits(1, 2).filter(|_| separator != b' ')?;
    let third =
        if cursor.eat(separator) { Some(cursor.digits(4, 4).or_else(|| cursor.digits(2, 2))? as u16) } else { None };
    let possible = second > 0 && second <= 31 && (first <= 12 || second <= 12);
    possible.then_some(Date::Numbers { first: first as u8, second: second as u8, third, dotted: separator == b'.' })
}

fn numbers_first(cursor: &mut Cursor) -> Option<Stamp> {
    let date = numbers(cursor)?;
    with_time(date, cursor)
}

/// `20250307T091502Z` or `20250307-09:15:02`.
fn compact(cursor: &mut Cursor) -> Option<Stamp> {
    let year = cursor.digits(4, 4).filter(|year| (1970..2200).contains(year))?;
    let date = Date::ymd(year as i32, cursor.digits(2, 2)?, cursor.digits(2, 2)?)?;
    cursor.one_of(b"T -_")?;
    clock_and_zone(date, cursor).or_else(|| Some(Stamp { date, time: compact_time(cursor)?, offset: zone(cursor) }))
}

/// `Mar  7 09:15:02`, `Mar 7, 2025 9:15:02 AM`, `Fri Mar 07 09:15:02 UTC 2025` or `Fri, 07 Mar 2025 09:15:02 GMT`.
fn name_first(cursor: &mut Cursor) -> Option<Stamp> {
    const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
    if cursor.attempt(|cursor| name_among(cursor, &WEEKDAYS)).is_some() {
        cursor.eat(b',');
        cursor.spaces().then_some(())?;
        if cursor.peek()?.is_ascii_digit() {
            return Stamp::read(cursor);
        }
    }
    let month = month_name(cursor)?;
    (cursor.spaces() || cursor.one_of(b"-/").is_some()).then_some(())?;
    let day = cursor.digits(1, 2)?;
    let year = |cursor: &mut Cursor| {
        cursor.take_while(|byte| matches!(byte, b',' | b' ' | b'-' | b'/'));
        let year =
            cursor.digits(4, 4).filter(|_| matches!(cursor.peek(), None | Some(b' ' | b',' | b']' | b':' | b'\t')));
        Date::ymd(year.filter(|year| (1970..2200).contains(year))? as i32, month, day)
    };
    let leading_year = cursor.attempt(year);
    let mut stamp = with_time(leading_year.or(Date::month_day(month, day))?, cursor)?;
    if leading_year.is_none() && cursor.peek() == Some(b' ') {
        stamp.date = cursor.attempt(year).unwrap_or(stamp.date);
    }
    Some(stamp)
}

fn month_name(cursor: &mut Cursor) -> Option<u32> {
    const MONTHS: [&str; 12] = [
        "january",
        "february",
        "march",
        "april",
        "may",
        "june",
        "july",
        "august",
        "september",
        "october",
        "november",
        "december",
    ];
    cursor.attempt(|cursor| name_among(cursor, &MONTHS)).map(|index| index as u32 + 1)
}

/// Reads one of `names`, whole or cut to three letters or more.
#[inline]
fn name_among(cursor: &mut Cursor, names: &[&str]) -> Option<usize> {
    let word = cursor.take_while(|byte| byte.is_ascii_alphabetic()).as_bytes();
    let start = word.first_chunk::<3>()?.map(|letter| letter | 0x20);
    let index = names.iter().position(|name| name.as_bytes().first_chunk() == Some(&start))?;
    names[index].as_bytes().get(..word.len())?.eq_ignore_ascii_case(word).then_some(index)
}

#[inline(always)]
fn with_time(date: Date, cursor: &mut Cursor) -> Option<Stamp> {
    if cursor.one_of(b"T:_-").is_none() {
        (cursor.eat(b',') | cursor.spaces()).then_some(())?;
        if cursor.peek().is_some_and(|next| !next.is_ascii_digit()) {
            (cursor.eat_str("@ ") || cursor.eat_str("- ") || cursor.eat_str("at ")).then_some(())?;
        }
    }
    clock_and_zone(date, cursor)
}

#[inline(always)]
fn clock_and_zone(date: Date, cursor: &mut Cursor) -> Option<Stamp> {
    let time = cursor.attempt(|cursor| clock(cursor, date != Date::Absent))?;
    Some(Stamp { date, time, offset: zone(cursor) })
}

/// Reads `09:15:02.004` or `9:15:02 PM`, as nanoseconds since midnight.
#[inline]
pub fn time_of_day(cursor: &mut Cursor) -> Option<i64> {
    cursor.attempt(|cursor| clock(cursor, false))
}

/// Reads exactly `09:15:02.004217`, with any number of decimals.
#[inline(always)]
pub fn precise_time(cursor: &mut Cursor) -> Option<i64> {
    let (hour, minute, second) = fixed::clock(cursor)?;
    since_midnight(hour, minute, second, fraction(cursor)?)
}

#[inline(always)]
fn clock(cursor: &mut Cursor, seconds_optional: bool) -> Option<i64> {
    let mut hour = cursor.digits(1, 2)?;
    let separator = cursor.one_of(if seconds_optional { b":." } else { b":" })?;
    let minute = cursor.digits(2, 2)?;
    let second = cursor.attempt(|cursor| cursor.expect(separator).and_then(|()| cursor.digits(2, 2)));
    (second.is_some() || (seconds_optional && separator == b':')).then_some(())?;
    let nanos = second.and_then(|_| cursor.attempt(fraction)).unwrap_or(0);
    if cursor.peek() != Some(b'Z')
        && let Some(afternoon) = cursor.attempt(half_of_day).filter(|_| hour <= 12)
    {
        hour = hour % 12 + if afternoon { 12 } else { 0 };
    }
    since_midnight(hour, minute, second.unwrap_or(0), nanos)
}

fn compact_time(cursor: &mut Cursor) -> Option<i64> {
    let (hour, minute, second) = (cursor.digits(2, 2)?, cursor.digits(2, 2)?, cursor.digits(2, 2)?);
    let nanos = cursor.attempt(fraction).unwrap_or(0);
    since_midnight(hour, minute, second, nanos).filter(|_| !cursor.peek().is_some_and(|next| next.is_ascii_digit()))
}

#[inline(always)]
fn since_midnight(hour: u32, minute: u32, second: u32, nanos: u32) -> Option<i64> {
    (hour < 24 && minute < 60 && second <= 60)
        .then(|| i64::from(hour * 3600 + minute * 60 + second) * SECOND + i64::from(nanos))
}

#[inline(always)]
fn fraction(cursor: &mut Cursor) -> Option<u32> {
    let separator = cursor.one_of(b".,:")?;
    let (mut nanos, count) = fixed::decimals(cursor)?;
    if count == 8 {
        nanos += cursor.digits(0, 1)?;
        cursor.take_while(|byte| byte.is_ascii_digit());
    }
    (separator != b':' || count == 3).then_some(nanos)
}

#[inline]
fn half_of_day(cursor: &mut Cursor) -> Option<bool> {
    // Recent locale data puts a narrow no-break space before AM and PM.
    let _ = cursor.eat(b' ') || cursor.eat_str("\u{202f}");
    let letter = cursor.one_of(b"APap")?;
    cursor.one_of(b"Mm")?;
    (!cursor.peek().is_some_and(|next| next.is_ascii_alphanumeric())).then_some(letter | 0x20 == b'p')
}

#[inline(always)]
fn zone(cursor: &mut Cursor) -> Option<i32> {
    if cursor.peek()? == b'Z' && !cursor.peek_at(1).is_some_and(|next| next.is_ascii_alphanumeric()) {
        cursor.advance(1);
        return Some(0);
    }
    cursor.attempt(spelled_zone)
}

fn spelled_zone(cursor: &mut Cursor) -> Option<i32> {
    let spaced = cursor.eat(b' ');
    let start = *cursor;
    let offset = written_offset(cursor)?;
    let numeric = matches!(start.peek(), Some(b'+' | b'-'));
    // After a space, `-1` is more likely the start of a message, and `Z` a word.
    let length = cursor.position() - start.position();
    if spaced
        && (length == 1 || (numeric && length < 5 && start.peek_at(1) != Some(b'0') && start.peek() != Some(b'+')))
    {
        return None;
    }
    // Go writes the abbreviation after the offset.
    cursor.attempt(|cursor| (numeric && spaced && cursor.eat(b' ') && written_offset(cursor)? == offset).then_some(()));
    Some(offset)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::time::{Zone, parse_instant, rfc3339};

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
            "March 7, 2025 @ 21:15:02.000",
            "Fri Mar 07 21:15:02 2025",
            "Fri Mar  7 21:15:02 UTC 2025",
            "Fri, 07 Mar 2025 21:15:02 GMT",
            "20250307T211502Z",
            "250307 211502",
            "1741382102",
            "1741382102000.0",
            "1741382102000000",
            "1741382102000000000",
            "1741382102000000000.0",
            "1.741382102e9",
        ];
        for form in forms {
            assert_eq!(parse_instant(form, Zone::UTC).map(rfc3339).as_deref(), Some("2025-03-07T21:15:02Z"), "{form}");
        }
    }

    #[test]
    fn days_are_counted_as_chrono_counts_them() {
        let years = [-401, 0, 1, 1600, 1900, 1969, 1970, 2000, 2024, 2025, 2100, 9999];
        for (year, month, day) in
            years.into_iter().flat_map(|year| (0..14 * 33).map(move |at| (year, at / 33, at % 33)))
        {
            let wanted = chrono::NaiveDate::from_ymd_opt(year, month, day).map(|date| date.to_epoch_days());
            assert_eq!(days_since_1970(year, month, day), wanted, "{year}-{month}-{day}");
        }
    }

    #[test]
    fn epochs_keep_every_digit() {
        assert_eq!(Stamp::from_epoch("1741382102123456789").and_then(Stamp::instant), Some(1_741_382_102_123_456_789));
        assert_eq!(Stamp::from_epoch("1741338902004.217").and_then(Stamp::instant), Some(1_741_338_902_004_217_000));
    }

    #[test]
    fn impossible_times_are_refused() {
        for text in ["2025-02-30 10:00:00", "2025-03-07 24:00:00", "0001-01-01T00:00:00Z", "9999-12-31T00:00:00Z", "42"]
        {
            assert_eq!(parse_instant(text, Zone::UTC), None, "{text}");
        }
    }

    #[test]
    fn a_named_zone_follows_summer_time() {
        let berlin = "Europe/Berlin".parse().unwrap();
        let read = |text| rfc3339(parse_instant(text, berlin).unwrap());
        assert_eq!(read("2025-03-30 01:30:00"), "2025-03-30T00:30:00Z");
        assert_eq!(read("2025-03-30 03:30:00"), "2025-03-30T01:30:00Z");
    }
}
