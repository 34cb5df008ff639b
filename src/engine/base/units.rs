//! Durations, sizes and counts: reading them from text, and writing them for people.

use serde::{Deserialize, Serialize};

use super::limits;
use super::time::{DAY, Duration, HOUR, MICROSECOND, MILLISECOND, MINUTE, NANOSECOND, SECOND};

/// What a column's numbers measure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Unit {
    #[default]
    Plain,
    Milliseconds,
    Bytes,
    /// From 0 to 1.
    Share,
}

impl Unit {
    pub fn format(self, number: f64) -> String {
        match self {
            Self::Milliseconds => Duration::from_millis_f64(number).to_string(),
            Self::Bytes if number >= 0.0 => format_bytes(number as u64),
            Self::Share => format!("{}%", three_digits(number * 100.0)),
            _ if number.fract() == 0.0 && (0.0..1e15).contains(&number) => {
                format_count(number as u64)
            }
            _ if number.abs() < 0.01 => number.to_string(),
            _ => trim_zeros(format!("{number:.3}")),
        }
    }
}

/// The number `digits / scale`, which keeps every decimal that a float would round.
#[derive(Clone, Copy)]
struct Decimal {
    digits: i64,
    scale: i64,
}

impl Decimal {
    /// So many digits always fit into an `i64`.
    const MOST_DIGITS: usize = 18;
    /// Nine decimals are the nanoseconds of a second.
    const FINEST_SCALE: i64 = 1_000_000_000;

    /// Reads a number from the start of `bytes`, and returns it with its length.
    #[inline]
    fn read(bytes: &[u8]) -> Option<(Self, usize)> {
        let mut number = Self { digits: 0, scale: 1 };
        let mut at = 0;
        while let Some(digit @ b'0'..=b'9') = bytes.get(at) {
            if at == Self::MOST_DIGITS {
                return None;
            }
            number.digits = number.digits * 10 + i64::from(digit - b'0');
            at += 1;
        }
        if at == 0 {
            return None;
        }
        if bytes.get(at) == Some(&b'.') {
            at += 1;
            while let Some(digit @ b'0'..=b'9') = bytes.get(at) {
                if number.scale < Self::FINEST_SCALE && at <= Self::MOST_DIGITS {
                    number.digits = number.digits * 10 + i64::from(digit - b'0');
                    number.scale *= 10;
                }
                at += 1;
            }
        }
        Some((number, at))
    }

    /// This many `unit`s, in nanoseconds.
    #[inline]
    fn times(self, unit: Duration) -> Option<i64> {
        let unit = unit.as_nanos();
        match unit / self.scale {
            0 => Some(self.digits / (self.scale / unit)),
            // WebAssembly checks a product by way of 128 bits, which is slow and seldom needed.
            factor if (self.digits | factor) >> 31 == 0 => Some(self.digits * factor),
            factor => self.digits.checked_mul(factor),
        }
    }
}

/// A number of `unit`s. A plain decimal does not pass through a float.
#[inline]
pub fn scaled(text: &str, unit: Duration) -> Option<Duration> {
    let (number, length) = Decimal::read(text.as_bytes())?;
    if length == text.len() {
        return number.times(unit).map(Duration::nanos);
    }
    let nanos = text.parse::<f64>().ok()? * unit.as_nanos() as f64;
    (nanos < i64::MAX as f64).then_some(Duration::nanos(nanos as i64))
}

/// How long something took: a duration that is within [`limits::DURATION`]. A clock that was set
/// back gives zero.
#[inline]
pub fn parse_elapsed(text: &str) -> Option<Duration> {
    let duration = parse_duration(text)?;
    (duration <= limits::DURATION).then_some(duration.max(Duration::ZERO))
}

/// A duration as Go writes it (`49.6µs`, `1m3.5s`). One space may precede a unit.
pub fn parse_duration(text: &str) -> Option<Duration> {
    let is_negative = text.starts_with('-');
    let mut rest = &text.as_bytes()[usize::from(is_negative)..];
    let mut nanos = 0_i64;
    loop {
        let (number, length) = Decimal::read(rest)?;
        rest = &rest[length..];
        rest = rest.strip_prefix(b" ").unwrap_or(rest);
        let name_length = rest.iter().take_while(|byte| !byte.is_ascii_digit()).count();
        let unit = match &rest[..name_length] {
            b"ms" | b"msecs" | b"millis" | b"milliseconds" => MILLISECOND,
            b"s" | b"sec" | b"secs" | b"seconds" => SECOND,
            b"micros" => MICROSECOND,
            // With the micro sign, or with the Greek letter that looks the same.
            b"us" | b"\xc2\xb5s" | b"\xce\xbcs" => MICROSECOND,
            b"ns" => NANOSECOND,
            b"m" | b"min" => MINUTE,
            b"h" => HOUR,
            _ => return None,
        };
        nanos = nanos.checked_add(number.times(unit)?)?;
        rest = &rest[name_length..];
        if rest.is_empty() {
            return Some(Duration::nanos(if is_negative { -nanos } else { nanos }));
        }
    }
}

/// A duration that a user typed, where days are allowed too.
pub fn parse_span(text: &str) -> Option<Duration> {
    parse_duration(text).or_else(|| scaled(text.strip_suffix('d')?, DAY))
}

/// A size such as `10kB` or `1.5 MiB`, in bytes.
pub fn parse_size(text: &str) -> Option<f64> {
    let (number, length) = Decimal::read(text.as_bytes())?;
    let factor = match &*text[length..].trim_start().to_ascii_lowercase() {
        "b" => 1.0,
        "kb" => 1e3,
        "mb" => 1e6,
        "gb" => 1e9,
        "tb" => 1e12,
        "ki" | "kib" => 1024.0,
        "mi" | "mib" => 1024_f64.powi(2),
        "gi" | "gib" => 1024_f64.powi(3),
        "ti" | "tib" => 1024_f64.powi(4),
        _ => return None,
    };
    Some(number.digits as f64 / number.scale as f64 * factor)
}

fn trim_zeros(mut number: String) -> String {
    if number.contains('.') {
        number.truncate(number.trim_end_matches('0').trim_end_matches('.').len());
    }
    number
}

/// Three significant digits, or all of those before the point.
pub(super) fn three_digits(number: f64) -> String {
    let decimals = match number {
        ..9.995 => 2,
        9.995..99.95 => 1,
        _ => 0,
    };
    trim_zeros(format!("{number:.decimals$}"))
}

pub fn format_bytes(bytes: u64) -> String {
    let mut amount = bytes as f64;
    for name in ["B", "KiB", "MiB", "GiB"] {
        if amount < 1024.0 {
            return format!("{} {name}", three_digits(amount));
        }
        amount /= 1024.0;
    }
    format!("{} TiB", three_digits(amount))
}

pub fn format_count(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", format_count(count / 1000), count % 1000),
    }
}

/// `3 requests`, `1 request`.
pub fn plural(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", format_count(count), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn go_durations_are_exact() {
        let cases = [
            ("0s", 0),
            ("870ns", 870),
            ("49.6µs", 49_600),
            ("1m3.5s", 63_500_000_000),
            ("-1.07s", -1_070_000_000),
        ];
        for (text, nanos) in cases {
            assert_eq!(parse_duration(text), Some(Duration::nanos(nanos)), "{text}");
        }
        assert_eq!(parse_duration("2.979850218s").map(Duration::as_millis_f64), Some(2979.850218));
        for text in ["", "12", "15d", "s", "1.5x", "99999999999999999999h"] {
            assert_eq!(parse_duration(text), None, "{text}");
        }
    }

    #[test]
    fn sizes_tell_decimal_from_binary() {
        assert_eq!(
            ["2kB", "1.5 MiB", "3Gi", "7B", "5m"].map(parse_size),
            [Some(2000.0), Some(1_572_864.0), Some(3_221_225_472.0), Some(7.0), None]
        );
    }

    #[test]
    fn amounts_read_well() {
        assert_eq!(format_bytes(108_031_347), "103 MiB");
        assert_eq!(format_count(1_000_068), "1,000,068");
    }
}
