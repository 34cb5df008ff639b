//! The ways in which dates, times of day and zones are written.

use super::stamp::full_year;
use super::zone::{eat_ambiguous_abbreviation, read_named_zone, written_offset};
use super::{Date, Duration, SECOND, Stamp, fixed, names};
use crate::engine::base::scan::Cursor;

/// Four digits in a doubtful place are a year only within this range.
const LIKELY_YEARS: std::ops::Range<u32> = 1970..2200;

#[inline(always)]
pub fn year_first(cursor: &mut Cursor) -> Option<Date> {
    let year = cursor.digits(4, 4)?;
    let separator = cursor.one_of(b"-/.")?;
    let month = cursor.digits(1, 2).or_else(|| names::month(cursor))?;
    cursor.expect(separator)?;
    Date::ymd(year as i32, month, cursor.digits(1, 2)?)
}

/// `07/Mar/2025`, `7 March 2025`, `03/07/2025`, `17/06/09` or `03-17`.
pub fn numbers(cursor: &mut Cursor) -> Option<Date> {
    let first = cursor.digits(1, 2)?;
    let separator = cursor.one_of(b"/-. ")?;
    // German writes `7. März 2025`.
    let is_ordinal = separator == b'.' && cursor.eat(b' ');
    let separator = if is_ordinal { b' ' } else { separator };
    if let Some(month) = names::month(cursor) {
        return match cursor.attempt(|cursor| year_after_name(cursor, separator)) {
            Some(year) => Date::ymd(year, month, first),
            None => Date::month_day(month, first),
        };
    }
    let second = cursor.digits(1, 2).filter(|_| separator != b' ')?;
    let third = if cursor.eat(separator) {
        Some(cursor.digits(4, 4).or_else(|| cursor.digits(2, 2))? as u16)
    } else {
        None
    };
    let possible = second > 0 && second <= 31 && (first <= 12 || second <= 12);
    possible.then_some(Date::Numbers {
        first: first as u8,
        second: second as u8,
        third,
        dotted: separator == b'.',
    })
}

fn year_after_name(cursor: &mut Cursor, separator: u8) -> Option<i32> {
    cursor.expect(separator)?;
    if let Some(year) = cursor.digits(4, 4) {
        return Some(year as i32);
    }
    // After a space, two digits are the hour.
    if separator == b' ' {
        return None;
    }
    cursor.digits(2, 2).map(full_year)
}

pub fn numbers_first(cursor: &mut Cursor) -> Option<Stamp> {
    let date = numbers(cursor)?;
    with_time(date, cursor)
}

/// `2025 Mar  7 09:15:02`
pub fn year_then_name(cursor: &mut Cursor) -> Option<Stamp> {
    let year = cursor.digits(4, 4).filter(|year| LIKELY_YEARS.contains(year))?;
    cursor.expect_spaces()?;
    let month = names::month(cursor)?;
    cursor.expect_spaces()?;
    with_time(Date::ymd(year as i32, month, cursor.digits(1, 2)?)?, cursor)
}

/// `20250307T091502Z` or `20250307-09:15:02`.
pub fn compact(cursor: &mut Cursor) -> Option<Stamp> {
    let year = cursor.digits(4, 4).filter(|year| LIKELY_YEARS.contains(year))?;
    let date = Date::ymd(year as i32, cursor.digits(2, 2)?, cursor.digits(2, 2)?)?;
    cursor.one_of(b"T -_")?;
    if let Some(stamp) = clock_and_zone(date, cursor) {
        return Some(stamp);
    }
    let time = compact_time(cursor)?;
    Some(with_zone(date, time, cursor))
}

/// `Mar  7 09:15:02`, `Mar 7, 2025 9:15:02 AM`, `Fri Mar 07 09:15:02 UTC 2025` or
/// `Fri, 07 Mar 2025 09:15:02 GMT`.
pub fn name_first(cursor: &mut Cursor) -> Option<Stamp> {
    if names::eat_weekday(cursor) {
        return after_weekday(cursor);
    }
    if let Some(stamp) = cursor.attempt(month_first) {
        return Some(stamp);
    }
    if names::eat_foreign_weekday(cursor) { after_weekday(cursor) } else { None }
}

fn after_weekday(cursor: &mut Cursor) -> Option<Stamp> {
    cursor.eat(b',');
    cursor.expect_spaces()?;
    if !cursor.peek()?.is_ascii_digit() {
        return month_first(cursor);
    }
    let stamp = Stamp::read(cursor)?;
    Some(with_trailing_year(stamp, cursor))
}

fn month_first(cursor: &mut Cursor) -> Option<Stamp> {
    let month = names::month(cursor)?;
    if !cursor.spaces() && cursor.one_of(b"-/").is_none() {
        return None;
    }
    let day = cursor.digits(1, 2)?;
    let whole_date = cursor.attempt(|cursor| Date::ymd(separate_year(cursor)?, month, day));
    let stamp = with_time(whole_date.or(Date::month_day(month, day))?, cursor)?;
    Some(with_trailing_year(stamp, cursor))
}

/// `date` writes the year last.
fn with_trailing_year(mut stamp: Stamp, cursor: &mut Cursor) -> Stamp {
    if let Date::MonthDay(month, day) = stamp.date
        && cursor.peek() == Some(b' ')
        && let Some(date) =
            cursor.attempt(|cursor| Date::ymd(separate_year(cursor)?, month.into(), day.into()))
    {
        stamp.date = date;
    }
    stamp
}

fn separate_year(cursor: &mut Cursor) -> Option<i32> {
    while cursor.spaces() || cursor.one_of(b",-/").is_some() {}
    let year = cursor.digits(4, 4)?;
    let ends = matches!(cursor.peek(), None | Some(b',' | b']' | b':')) || cursor.is_at_space();
    if ends && LIKELY_YEARS.contains(&year) { Some(year as i32) } else { None }
}

/// `2025年3月7日 09:15:02`, or `3月 07 09:15:02` as journalctl writes it in Chinese and Japanese.
pub fn east_asian(cursor: &mut Cursor) -> Option<Stamp> {
    let year = cursor.digits(4, 4);
    if year.is_some() {
        cursor.expect_str("年")?;
    }
    let month = cursor.digits(1, 2)?;
    cursor.expect_str("月")?;
    cursor.spaces();
    let day = cursor.digits(1, 2)?;
    cursor.eat_str("日");
    let date = match year {
        Some(year) => Date::ymd(year as i32, month, day)?,
        None => Date::month_day(month, day)?,
    };
    cursor.spaces();
    clock_and_zone(date, cursor)
}

/// `09:15:02`, alone or with its date after it.
pub fn time_first(cursor: &mut Cursor) -> Option<Stamp> {
    let stamp = clock_and_zone(Date::Absent, cursor)?;
    let date = cursor.attempt(date_after_time).unwrap_or(Date::Absent);
    Some(Stamp { date, ..stamp })
}

fn date_after_time(cursor: &mut Cursor) -> Option<Date> {
    cursor.eat(b',');
    cursor.expect_spaces()?;
    let date = cursor.attempt(year_first).or_else(|| numbers(cursor))?;
    // Anything less could be a version, an address or a fraction.
    let has_year = matches!(date, Date::Day(_) | Date::Numbers { third: Some(1970..), .. });
    if has_year { Some(date) } else { None }
}

#[inline(always)]
pub fn with_time(date: Date, cursor: &mut Cursor) -> Option<Stamp> {
    if cursor.one_of(b"T:_-").is_none() {
        let has_comma = cursor.eat(b',');
        if !cursor.spaces() && !has_comma {
            return None;
        }
        if cursor.peek().is_some_and(|next| !next.is_ascii_digit()) {
            let is_joined = cursor.eat_str("@ ") || cursor.eat_str("- ") || cursor.eat_str("at ");
            if !is_joined {
                return None;
            }
        }
    }
    clock_and_zone(date, cursor)
}

#[inline(always)]
pub fn clock_and_zone(date: Date, cursor: &mut Cursor) -> Option<Stamp> {
    let time = cursor.attempt(|cursor| clock(cursor, date != Date::Absent))?;
    Some(with_zone(date, time, cursor))
}

/// Reads `09:15:02.004` or `9:15:02 PM`, as the time since midnight.
#[inline]
pub fn time_of_day(cursor: &mut Cursor) -> Option<Duration> {
    cursor.attempt(|cursor| clock(cursor, false))
}

/// Reads exactly `09:15:02.004217`, with any number of decimals.
#[inline(always)]
pub fn precise_time(cursor: &mut Cursor) -> Option<Duration> {
    let (hour, minute, second) = fixed::clock(cursor)?;
    since_midnight(hour, minute, second, fraction(cursor)?)
}

#[inline(always)]
fn clock(cursor: &mut Cursor, follows_date: bool) -> Option<Duration> {
    let mut hour = cursor.digits(1, 2)?;
    let separator = cursor.one_of(if follows_date { b":." } else { b":" })?;
    // After a date, numbers between colons are a clock even without padding or seconds.
    let is_surely_clock = follows_date && separator == b':';
    let least_digits = if is_surely_clock { 1 } else { 2 };
    let minute = cursor.digits(least_digits, 2)?;
    let second = cursor.attempt(|cursor| {
        cursor.expect(separator)?;
        cursor.digits(least_digits, 2)
    });
    if second.is_none() && !is_surely_clock {
        return None;
    }
    let nanos = second.and_then(|_| cursor.attempt(fraction)).unwrap_or(0);
    if cursor.peek() != Some(b'Z')
        && let Some(afternoon) = cursor.attempt(half_of_day).filter(|_| hour <= 12)
    {
        hour = hour % 12 + if afternoon { 12 } else { 0 };
    }
    since_midnight(hour, minute, second.unwrap_or(0), nanos)
}

pub fn compact_time(cursor: &mut Cursor) -> Option<Duration> {
    let hour = cursor.digits(2, 2)?;
    let minute = cursor.digits(2, 2)?;
    let second = cursor.digits(2, 2)?;
    let nanos = cursor.attempt(fraction).unwrap_or(0);
    if cursor.peek().is_some_and(|next| next.is_ascii_digit()) {
        return None;
    }
    since_midnight(hour, minute, second, nanos)
}

#[inline(always)]
pub fn since_midnight(hour: u32, minute: u32, second: u32, nanos: u32) -> Option<Duration> {
    // The sixtieth second is a leap second.
    if hour >= 24 || minute >= 60 || second > 60 {
        return None;
    }
    let whole = Duration::few_seconds((hour * 3600 + minute * 60 + second) as i32);
    Some(whole + Duration::nanos(i64::from(nanos)))
}

#[inline(always)]
pub fn fraction(cursor: &mut Cursor) -> Option<u32> {
    if cursor.one_of(b".,:")? == b':' {
        return part_of_second(cursor);
    }
    let (mut nanos, count) = fixed::decimals(cursor)?;
    if count == 8 {
        nanos += cursor.digits(0, 1)?;
        cursor.take_while(|byte| byte.is_ascii_digit());
    }
    Some(nanos)
}

/// After a colon stands a count of milliseconds, with or without padding, or one of microseconds.
#[cold]
fn part_of_second(cursor: &mut Cursor) -> Option<u32> {
    let digits = cursor.take_digits();
    let nanos_in_unit = match digits.len() {
        1..=3 => 1_000_000,
        6 => 1_000,
        _ => return None,
    };
    Some(digits.parse::<u32>().ok()? * nanos_in_unit)
}

#[inline]
fn half_of_day(cursor: &mut Cursor) -> Option<bool> {
    // Recent locale data puts a narrow no-break space before AM and PM.
    if !cursor.eat(b' ') && !cursor.eat_str("\u{202f}") {
        cursor.eat_str("\u{a0}");
    }
    let letter = cursor.one_of(b"APap")?;
    cursor.one_of(b"Mm")?;
    if cursor.peek().is_some_and(|next| next.is_ascii_alphanumeric()) {
        return None;
    }
    Some(letter.eq_ignore_ascii_case(&b'p'))
}

/// Reads the zone that follows a time, if one does.
#[inline(always)]
fn with_zone(date: Date, time: Duration, cursor: &mut Cursor) -> Stamp {
    let mut stamp = Stamp { date, time, offset: None };
    if cursor.peek() == Some(b'Z')
        && !cursor.peek_at(1).is_some_and(|next| next.is_ascii_alphanumeric())
    {
        cursor.advance(1);
        stamp.offset = Some(0);
    } else if cursor.peek().is_some() {
        stamp.offset = cursor.attempt(spelled_zone).or_else(|| offset_of_name(stamp, cursor));
    }
    stamp
}

/// Steps over a zone's name even where it gives no offset, so that the rest of the header is read.
fn offset_of_name(stamp: Stamp, cursor: &mut Cursor) -> Option<i32> {
    let mut ahead = *cursor;
    ahead.expect(b' ')?;
    if eat_ambiguous_abbreviation(&mut ahead) {
        *cursor = ahead;
        return None;
    }
    let zone = read_named_zone(&mut ahead)?;
    *cursor = ahead;
    Some((zone.offset_of_local(stamp.wall_clock()?) / SECOND) as i32)
}

fn spelled_zone(cursor: &mut Cursor) -> Option<i32> {
    let spaced = cursor.eat(b' ');
    let start = *cursor;
    let offset = written_offset(cursor)?;
    let numeric = matches!(start.peek(), Some(b'+' | b'-'));
    // After a space, `-1` is more likely the start of a message, and `Z` a word.
    let length = cursor.position() - start.position();
    let is_short_negative =
        start.peek() == Some(b'-') && length < 5 && start.peek_at(1) != Some(b'0');
    if spaced && (length == 1 || is_short_negative) {
        return None;
    }
    // Go writes the abbreviation after the offset.
    let mut ahead = *cursor;
    if numeric && spaced && ahead.eat(b' ') && written_offset(&mut ahead) == Some(offset) {
        *cursor = ahead;
    }
    Some(offset)
}
