//! The ways in which dates, times of day and zones are written.

use super::stamp::full_year;
use super::zone::written_offset;
use super::{Date, Duration, Stamp, fixed};
use crate::engine::base::scan::Cursor;

/// Four digits in a doubtful place are a year only within this range.
const LIKELY_YEARS: std::ops::Range<u32> = 1970..2200;

#[inline(always)]
pub fn year_first(cursor: &mut Cursor) -> Option<Date> {
    let year = cursor.digits(4, 4)?;
    let separator = cursor.one_of(b"-/.")?;
    let month = cursor.digits(1, 2).or_else(|| month_name(cursor))?;
    cursor.expect(separator)?;
    Date::ymd(year as i32, month, cursor.digits(1, 2)?)
}

/// `07/Mar/2025`, `7 March 2025`, `03/07/2025`, `17/06/09` or `03-17`.
pub fn numbers(cursor: &mut Cursor) -> Option<Date> {
    let first = cursor.digits(1, 2)?;
    let separator = cursor.one_of(b"/-. ")?;
    if let Some(month) = month_name(cursor) {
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

/// `20250307T091502Z` or `20250307-09:15:02`.
pub fn compact(cursor: &mut Cursor) -> Option<Stamp> {
    let year = cursor.digits(4, 4).filter(|year| LIKELY_YEARS.contains(year))?;
    let date = Date::ymd(year as i32, cursor.digits(2, 2)?, cursor.digits(2, 2)?)?;
    cursor.one_of(b"T -_")?;
    clock_and_zone(date, cursor)
        .or_else(|| Some(Stamp { date, time: compact_time(cursor)?, offset: zone(cursor) }))
}

/// `Mar  7 09:15:02`, `Mar 7, 2025 9:15:02 AM`, `Fri Mar 07 09:15:02 UTC 2025` or
/// `Fri, 07 Mar 2025 09:15:02 GMT`.
pub fn name_first(cursor: &mut Cursor) -> Option<Stamp> {
    const WEEKDAYS: [&str; 7] =
        ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
    if cursor.attempt(|cursor| name_among(cursor, &WEEKDAYS)).is_some() {
        cursor.eat(b',');
        if !cursor.spaces() {
            return None;
        }
        if cursor.peek()?.is_ascii_digit() {
            return Stamp::read(cursor);
        }
    }
    let month = month_name(cursor)?;
    if !cursor.spaces() && cursor.one_of(b"-/").is_none() {
        return None;
    }
    let day = cursor.digits(1, 2)?;
    let year = |cursor: &mut Cursor| {
        while cursor.spaces() || cursor.one_of(b",-/").is_some() {}
        let year = cursor.digits(4, 4)?;
        let mut ahead = *cursor;
        let ends = matches!(ahead.peek(), None | Some(b',' | b']' | b':')) || ahead.spaces();
        if !ends || !LIKELY_YEARS.contains(&year) {
            return None;
        }
        Date::ymd(year as i32, month, day)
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
    Some(Stamp { date, time, offset: zone(cursor) })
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
fn clock(cursor: &mut Cursor, seconds_optional: bool) -> Option<Duration> {
    let mut hour = cursor.digits(1, 2)?;
    let separator = cursor.one_of(if seconds_optional { b":." } else { b":" })?;
    let minute = cursor.digits(2, 2)?;
    let second = cursor.attempt(|cursor| {
        cursor.expect(separator)?;
        cursor.digits(2, 2)
    });
    let may_lack_seconds = seconds_optional && separator == b':';
    if second.is_none() && !may_lack_seconds {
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

#[inline(always)]
fn zone(cursor: &mut Cursor) -> Option<i32> {
    if cursor.peek()? == b'Z' && !cursor.peek_at(1).is_some_and(|next| next.is_ascii_alphanumeric())
    {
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
