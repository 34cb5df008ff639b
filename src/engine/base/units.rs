//! Durations, sizes and counts: reading them from text, and writing them for people.

use serde::{Deserialize, Serialize};

use super::limits;

pub const MICROSECOND: i64 = 1_000;
pub const MILLISECOND: i64 = 1_000_000;
pub const SECOND: i64 = 1_000_000_000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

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
            Self::Milliseconds => format_duration(nanos_from_millis(number)),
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

pub fn millis(nanos: i64) -> f64 {
    nanos as f64 / MILLISECOND as f64
}

pub fn nanos_from_millis(millis: f64) -> i64 {
    (millis * MILLISECOND as f64).round() as i64
}

/// Reads a decimal number from the start of `bytes` as (digits, ten to the number of decimals, length).
#[inline]
fn decimal(bytes: &[u8]) -> Option<(i64, i64, usize)> {
    let (mut digits, mut scale, mut at) = (0_i64, 1, 0);
    while let Some(digit @ b'0'..=b'9') = bytes.get(at) {
        digits = (at < 18).then(|| digits * 10 + i64::from(digit - b'0'))?;
        at += 1;
    }
    let whole = at;
    if whole > 0 && bytes.get(at) == Some(&b'.') {
        at += 1;
        while let Some(digit @ b'0'..=b'9') = bytes.get(at) {
            if scale < SECOND && at < 19 {
                (digits, scale) = (digits * 10 + i64::from(digit - b'0'), scale * 10);
            }
            at += 1;
        }
    }
    (whole > 0).then_some((digits, scale, at))
}

#[inline]
fn times_unit(digits: i64, scale: i64, unit: i64) -> Option<i64> {
    // WebAssembly checks a product by way of 128 bits, which is slow and seldom needed.
    match unit / scale {
        0 => Some(digits / (scale / unit)),
        factor if (digits | factor) >> 31 == 0 => Some(digits * factor),
        factor => digits.checked_mul(factor),
    }
}

/// A plain decimal number of `unit`s, in nanoseconds. It does not pass through a float.
#[inline]
pub fn scaled(text: &str, unit: i64) -> Option<i64> {
    match decimal(text.as_bytes())? {
        (digits, scale, length) if length == text.len() => times_unit(digits, scale, unit),
        _ => text
            .parse::<f64>()
            .ok()
            .map(|number| number * unit as f64)
            .filter(|n| *n < 9e18)
            .map(|n| n as i64),
    }
}

/// How long something took: a duration that is within [`limits::DURATION_NANOS`]. A clock that was set back gives zero.
#[inline]
pub fn parse_elapsed(text: &str) -> Option<i64> {
    parse_duration(text).filter(|nanos| *nanos <= limits::DURATION_NANOS).map(|nanos| nanos.max(0))
}

/// A duration as Go writes it (`49.6µs`, `1m3.5s`), in nanoseconds. One space may precede a unit.
pub fn parse_duration(text: &str) -> Option<i64> {
    let (sign, mut rest) =
        text.strip_prefix('-').map_or((1, text.as_bytes()), |rest| (-1, rest.as_bytes()));
    let mut total = 0_i64;
    loop {
        let (digits, scale, length) = decimal(rest)?;
        rest = rest[length..].strip_prefix(b" ").unwrap_or(&rest[length..]);
        let name = rest.iter().take_while(|byte| !byte.is_ascii_digit()).count();
        let unit = match &rest[..name] {
            b"ms" | b"millis" | b"milliseconds" => MILLISECOND,
            b"s" | b"sec" | b"secs" | b"seconds" => SECOND,
            b"us" | b"\xc2\xb5s" | b"\xce\xbcs" => MICROSECOND,
            b"ns" => 1,
            b"m" | b"min" => MINUTE,
            b"h" => HOUR,
            _ => return None,
        };
        total = total.checked_add(times_unit(digits, scale, unit)?)?;
        rest = &rest[name..];
        if rest.is_empty() {
            return Some(sign * total);
        }
    }
}

/// A duration that a user typed, where days are allowed too.
pub fn parse_span(text: &str) -> Option<i64> {
    parse_duration(text).or_else(|| scaled(text.strip_suffix('d')?, DAY))
}

/// A size such as `10kB` or `1.5 MiB`, in bytes.
pub fn parse_size(text: &str) -> Option<f64> {
    let (digits, scale, length) = decimal(text.as_bytes())?;
    let unit = text[length..].trim_start().to_ascii_lowercase();
    let power = |letter: &str| {
        ["k", "m", "g", "t"].iter().position(|known| *known == letter).map(|at| at as i32 + 1)
    };
    let factor = match (unit.strip_suffix("ib").or(unit.strip_suffix('i')), unit.strip_suffix('b'))
    {
        (Some(letter), _) => 1024_f64.powi(power(letter)?),
        (None, Some("")) => 1.0,
        (None, letter) => 1000_f64.powi(power(letter?)?),
    };
    Some(digits as f64 / scale as f64 * factor)
}

fn trim_zeros(mut number: String) -> String {
    if number.contains('.') {
        number.truncate(number.trim_end_matches('0').trim_end_matches('.').len());
    }
    number
}

fn three_digits(number: f64) -> String {
    let decimals = usize::from(number < 99.95) + usize::from(number < 9.995);
    trim_zeros(format!("{number:.decimals$}"))
}

pub fn format_duration(nanos: i64) -> String {
    let sign = if nanos < 0 { "-" } else { "" };
    let nanos = nanos.saturating_abs();
    let pair =
        |large: i64, large_name: &str, small: i64, small_name: &str| match nanos % large / small {
            0 => format!("{sign}{} {large_name}", nanos / large),
            rest => format!("{sign}{} {large_name} {rest} {small_name}", nanos / large),
        };
    let single = |unit: i64, name: &str| {
        format!("{sign}{} {name}", three_digits(nanos as f64 / unit as f64))
    };
    match nanos {
        0 => "0".to_owned(),
        DAY.. => pair(DAY, "d", HOUR, "h"),
        HOUR.. => pair(HOUR, "h", MINUTE, "min"),
        MINUTE.. => pair(MINUTE, "min", SECOND, "s"),
        SECOND.. => single(SECOND, "s"),
        MILLISECOND.. => single(MILLISECOND, "ms"),
        MICROSECOND.. => single(MICROSECOND, "µs"),
        _ => single(1, "ns"),
    }
}

pub fn format_bytes(bytes: u64) -> String {
    let power = (bytes.max(1).ilog2() / 10).min(4);
    let name = ["B", "KiB", "MiB", "GiB", "TiB"][power as usize];
    format!("{} {name}", three_digits(bytes as f64 / 1024_f64.powi(power as i32)))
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
            assert_eq!(parse_duration(text), Some(nanos), "{text}");
        }
        assert_eq!(parse_duration("2.979850218s").map(millis), Some(2979.850218));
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
        assert_eq!(
            [1_301_165_198, 749_631_597, 61 * SECOND].map(format_duration),
            ["1.3 s", "750 ms", "1 min 1 s"]
        );
        assert_eq!(format_bytes(108_031_347), "103 MiB");
        assert_eq!(format_count(1_000_068), "1,000,068");
    }
}
