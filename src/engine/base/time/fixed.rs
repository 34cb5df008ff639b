//! The parts of the commonest timestamps, read eight bytes at a time.
//!
//! Every record has one, so reading them digit by digit was the largest cost of opening a log. Each
//! function here takes one exact layout, and leaves any other to the readers in [`super::stamp`].

use super::zone::MOST_OFFSET_HOURS;
use crate::engine::base::scan::Cursor;

/// Year, month and day; hour, minute and second. Neither has been checked.
type Date = (i32, u32, u32);
type Clock = (u32, u32, u32);

const HIGH_BITS: u64 = u64::from_le_bytes([0x80; 8]);

/// The value of each byte that `layout` has a `0` for, and the high bit of each byte that does not
/// fit it.
#[inline(always)]
fn compare(word: u64, layout: &[u8; 8]) -> (u64, u64) {
    let layout = u64::from_le_bytes(*layout);
    // The high bit of each byte at which the layout has no digit.
    let separators = ((layout ^ u64::from_le_bytes([b'0'; 8])) + !HIGH_BITS) & HIGH_BITS;
    // A byte that fits is now 0 to 9 at a digit, and 0 at a separator.
    let values = word ^ layout;
    // Adding this carries into the high bit of any byte that is larger.
    let headroom = u64::from_le_bytes([0x7F - 9; 8]) + (separators >> 7) * 9;
    let misfits = (values | ((values & !HIGH_BITS) + headroom)) & HIGH_BITS;
    (values, misfits)
}

/// If the next bytes fit `layout`, the two-digit number that starts at each of them.
#[inline(always)]
fn pairs(word: u64, layout: &[u8; 8]) -> Option<impl Fn(u32) -> u32> {
    let (values, misfits) = compare(word, layout);
    let pairs = values.wrapping_mul(10).wrapping_add(values >> 8);
    if misfits != 0 {
        return None;
    }
    Some(move |at: u32| u32::from((pairs >> (8 * at)) as u8))
}

/// `09:15:02`
#[inline(always)]
pub fn clock(cursor: &mut Cursor) -> Option<Clock> {
    let number = pairs(cursor.word(0), b"00:00:00")?;
    cursor.advance(8);
    Some((number(0), number(3), number(6)))
}

/// `2025-03-07`
#[inline(always)]
pub fn iso_date(cursor: &mut Cursor) -> Option<Date> {
    let front = pairs(cursor.word(0), b"0000-00-")?;
    let back = pairs(cursor.word(2), b"00-00-00")?;
    cursor.advance(10);
    Some(((front(0) * 100 + front(2)) as i32, front(5), back(6)))
}

/// One to eight digits after a decimal point, as nanoseconds, and how many they are. More may
/// follow eight.
#[inline(always)]
pub fn decimals(cursor: &mut Cursor) -> Option<(u32, usize)> {
    let (values, misfits) = compare(cursor.word(0), b"00000000");
    let count = misfits.trailing_zeros() / 8;
    let digits = values & u64::MAX.checked_shr(64 - 8 * count)?;
    // Neighbours are joined into numbers of two digits, then of four, then of eight.
    let twos = (digits * 10 + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_FFFF_0000_FFFF;
    cursor.advance(count as usize);
    Some(((fours as u32 * 10_000 + (fours >> 32) as u32) * 10, count as usize))
}

/// `07/Mar/2025:09:15:02 +0100]`, up to the bracket: the date, the clock, and seconds east of UTC.
#[inline(always)]
pub fn common_log(cursor: &mut Cursor) -> Option<(Date, Clock, i32)> {
    let [d1, d2, b'/', m1, m2, m3, b'/', _] = cursor.word(0).to_le_bytes() else { return None };
    let month = match &[m1, m2, m3] {
        b"Jan" => 1,
        b"Feb" => 2,
        b"Mar" => 3,
        b"Apr" => 4,
        b"May" => 5,
        b"Jun" => 6,
        b"Jul" => 7,
        b"Aug" => 8,
        b"Sep" => 9,
        b"Oct" => 10,
        b"Nov" => 11,
        b"Dec" => 12,
        _ => return None,
    };
    let day = char::from(d1).to_digit(10)? * 10 + char::from(d2).to_digit(10)?;
    let year = pairs(cursor.word(7), b"0000:00:")?;
    let clock = pairs(cursor.word(12), b"00:00:00")?;
    let zone = cursor.word(19);
    let (sign, zone) = match pairs(zone, b"0 +0000]") {
        Some(east) => (1, east),
        None => (-1, pairs(zone, b"0 -0000]")?),
    };
    let hours = zone(3);
    let minutes = zone(5);
    if hours > MOST_OFFSET_HOURS || minutes >= 60 {
        return None;
    }
    cursor.advance(26);
    let date = ((year(0) * 100 + year(2)) as i32, month, day);
    Some((date, (clock(0), clock(3), clock(6)), sign * (hours * 3600 + minutes * 60) as i32))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn decimals_are_those_of_a_plain_reading(text in "[0-9]{0,10}[/:Zé0-9]{0,3}") {
            let digits = &text[..text.bytes().take_while(u8::is_ascii_digit).count().min(8)];
            let wanted = (!digits.is_empty()).then(|| (format!("{digits:0<9}").parse().unwrap(), digits.len()));
            prop_assert_eq!(decimals(&mut Cursor::new(&text)), wanted);
        }

        #[test]
        fn a_clock_is_exactly_its_layout(text in "[0-9/:]{2}[:;0][0-9]{2}[:;9][0-9é]{1,2}") {
            let number = |at: usize| text.get(at..at + 2)?.parse().ok();
            let wanted = || (text.get(2..3)? == ":" && text.get(5..6)? == ":").then_some((number(0)?, number(3)?, number(6)?));
            prop_assert_eq!(clock(&mut Cursor::new(&text)), wanted());
        }
    }
}
