//! Numbers as spreadsheets write them: `1,500.25`, `1.500,25` or `1 500,25`.

use std::borrow::Cow;

const OTHER_THOUSANDS_MARKS: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\''];
/// An IPv4 address looks like a number with one more group.
const MOST_GROUPS_WITHOUT_FRACTION: usize = 3;

/// The decimal mark that `cell` must have, if it is a number that can be read in only one way.
pub fn evident_decimal_mark(cell: &str) -> Option<char> {
    match (plain(cell, ','), plain(cell, '.')) {
        (Some(_), None) => Some(','),
        (None, Some(_)) => Some('.'),
        _ => None,
    }
}

/// `cell` with a decimal point and no thousands marks, if it is a number with this decimal mark.
pub fn plain(cell: &str, decimal_mark: char) -> Option<Cow<'_, str>> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let thousands_mark = if decimal_mark == ',' { '.' } else { ',' };
    let is_thousands_mark = |c: char| c == thousands_mark || OTHER_THOUSANDS_MARKS.contains(&c);

    let unsigned = cell.strip_prefix('-').unwrap_or(cell);
    let (whole, fraction) = match unsigned.split_once(decimal_mark) {
        Some((whole, fraction)) => (whole, Some(fraction)),
        None => (unsigned, None),
    };
    let mut groups = whole.split(is_thousands_mark);
    let first = groups.next()?;
    let count = 1 + groups.clone().count();
    let is_number = is_digits(first)
        && groups.all(|group| group.len() == 3 && is_digits(group))
        && (count == 1 || (first.len() <= 3 && !first.starts_with('0')))
        && fraction.map_or(count <= MOST_GROUPS_WITHOUT_FRACTION, is_digits);
    if !is_number {
        return None;
    }
    if count == 1 && !cell.contains(',') {
        return Some(cell.into());
    }
    Some(cell.replace(is_thousands_mark, "").replace(',', ".").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_numbers_are_rewritten() {
        for (cell, wanted) in [
            ("12,5", "12.5"),
            ("-1.500,25", "-1500.25"),
            ("1.500", "1500"),
            ("7", "7"),
            ("1 500,0", "1500.0"),
        ] {
            assert_eq!(plain(cell, ',').as_deref(), Some(wanted));
        }
        for cell in ["192.168.100.200", "1.5", "0.125", "1,2,3", "a,b", "", "07.03.2025"] {
            assert_eq!(plain(cell, ','), None, "{cell}");
        }
        assert_eq!(
            ["12,5", "12.5", "1,500", "3"].map(evident_decimal_mark),
            [Some(','), Some('.'), None, None]
        );
    }
}
