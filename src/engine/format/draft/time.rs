//! Finding the time in a sample line, also in a form that logfall does not know.

use std::ops::Range;

use crate::engine::base::scan::Cursor;
use crate::engine::base::time::Stamp;
use crate::engine::format::time_layout;

/// The widths of a date's and a time's numbers, and what each is in strftime's notation.
const ORDERS: [([usize; 6], [&str; 6]); 3] = [
    ([4, 2, 2, 2, 2, 2], ["%Y", "%m", "%d", "%H", "%M", "%S"]),
    ([2, 2, 4, 2, 2, 2], ["%d", "%m", "%Y", "%H", "%M", "%S"]),
    ([2, 2, 2, 2, 2, 2], ["%y", "%m", "%d", "%H", "%M", "%S"]),
];
/// At most so many bytes stand between two numbers of one time.
const LONGEST_GAP: usize = 4;

pub struct FoundTime {
    pub range: Range<usize>,
    /// None is needed for a usual form.
    pub layout: Option<String>,
}

/// The first whole time in `line` or, failing that, the first epoch or time of day.
pub fn find(line: &str) -> Option<FoundTime> {
    let is_start = |at: &usize| {
        line.is_char_boundary(*at) && !line[..*at].ends_with(|c: char| c.is_alphanumeric())
    };
    let starts = || (0..line.len()).filter(is_start);
    let known = |start: usize, read: fn(&mut Cursor) -> Option<Stamp>| {
        let mut cursor = Cursor::new(&line[start..]);
        read(&mut cursor)?;
        Some(FoundTime { range: start..start + cursor.position(), layout: None })
    };
    let whole =
        starts().find_map(|start| known(start, Stamp::read).or_else(|| six_numbers(line, start)));
    whole.or_else(|| starts().find_map(|start| known(start, Stamp::read_doubtful)))
}

/// Such as `2025|03|07 09h15m02`.
fn six_numbers(line: &str, start: usize) -> Option<FoundTime> {
    ORDERS.into_iter().find_map(|(widths, parts)| {
        let mut cursor = Cursor::new(&line[start..]);
        let mut layout = String::new();
        for (width, part) in widths.into_iter().zip(parts) {
            if !layout.is_empty() {
                let gap = cursor.take_while(|byte| !byte.is_ascii_digit());
                if gap.len() > LONGEST_GAP {
                    return None;
                }
                layout += &gap.replace('%', "%%");
            }
            cursor.digits(width, width)?;
            layout += part;
        }
        if cursor.peek_at(1).is_some_and(|next| next.is_ascii_digit()) && cursor.eat(b'.') {
            cursor.take_digits();
            layout += "%.f";
        }
        let range = start..start + cursor.position();
        time_layout::read(&line[range.clone()], Some(&layout))?.wall_clock()?;
        Some(FoundTime { range, layout: Some(layout) })
    })
}

/// A pattern for times that are written like `example`.
pub fn pattern_of_example(example: &str) -> String {
    let mut pattern = String::new();
    for character in example.chars() {
        let part = match character {
            '0'..='9' => r"\d+".to_owned(),
            ' ' => " +".to_owned(),
            '+' | '-' if pattern.contains(':') => "[-+]".to_owned(),
            _ if character.is_alphabetic() => r"[^\W\d]+".to_owned(),
            _ => regex::escape(&character.to_string()).replace(r"\-", "-"),
        };
        if !part.ends_with('+') || !pattern.ends_with(&part) {
            pattern += &part;
        }
    }
    if example.is_ascii() {
        pattern.replace(r"[^\W\d]", "[A-Za-z]")
    } else {
        format!("(?u:{pattern})")
    }
}

/// A pattern for times in strftime's `layout`. It need only find their end.
pub fn pattern_of_layout(layout: &str) -> String {
    let words: Vec<&str> = layout.split_whitespace().map(|_| r#"[^\s\]"]+"#).collect();
    words.join(" +")
}
