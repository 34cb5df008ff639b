//! Terminal escape sequences: taken out of the text, and remembered where they set a colour.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::engine::base::scan::Cursor;

const ESCAPE: u8 = 0x1B;
const BELL: u8 = 0x07;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Style {
    /// One of the terminal's eight: black, red, green, yellow, blue, magenta, cyan, white.
    pub colour: Option<u8>,
    pub bold: bool,
}

/// A styled stretch of text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Paint {
    pub range: Range<usize>,
    pub style: Style,
}

/// The paints that fall within `range`, counted from its start and then moved on by `shift`.
pub fn within(paints: &[Paint], range: Range<usize>, shift: usize) -> impl Iterator<Item = Paint> {
    let first = paints.partition_point(|paint| paint.range.end <= range.start);
    let Range { start, end } = range;
    let moved = move |offset: usize| offset.clamp(start, end) - start + shift;
    let overlapping = paints[first..].iter().take_while(move |paint| paint.range.start < end);
    overlapping.map(move |Paint { range, style }| Paint {
        range: moved(range.start)..moved(range.end),
        style: *style,
    })
}

/// Removes escape sequences, and adds what they painted to `paints`. A style ends with its line.
pub fn strip<'a>(text: Cow<'a, str>, paints: &mut Vec<Paint>) -> Cow<'a, str> {
    if memchr::memchr(ESCAPE, text.as_bytes()).is_none() {
        return text;
    }
    let mut cursor = Cursor::new(&text);
    let mut style = Style::default();
    let mut plain = String::with_capacity(text.len());
    while cursor.peek().is_some() {
        let start = plain.len();
        plain.push_str(cursor.until([ESCAPE, b'\n']));
        if style != Style::default() && plain.len() > start {
            paints.push(Paint { range: start..plain.len(), style });
        }
        if cursor.eat(b'\n') {
            plain.push('\n');
            style = Style::default();
        } else if cursor.eat(ESCAPE) {
            skip_sequence(&mut cursor, &mut style);
        }
    }
    plain.into()
}

/// `cursor` is after an escape character. The sequences are those of ECMA-48.
fn skip_sequence(cursor: &mut Cursor, style: &mut Style) {
    if cursor.eat(b'[') {
        // A control sequence: parameters, and a letter that says what they are for.
        let parameters = cursor.take_while(|byte| matches!(byte, b' '..=b'?'));
        if cursor.eat(b'm') {
            apply(parameters, style);
        } else if matches!(cursor.peek(), Some(b'@'..=b'~')) {
            cursor.advance(1);
        }
    } else if cursor.eat(b']') {
        // A command to the terminal, such as a title or a link.
        cursor.until([BELL, ESCAPE, b'\n']);
        if !cursor.eat(BELL) {
            cursor.eat_str("\x1B\\");
        }
    } else if cursor.one_of(b"()").is_some() {
        // A choice of character set.
        cursor.one_of(b"AB0");
    }
}

fn apply(parameters: &str, style: &mut Style) {
    let mut codes = parameters.split([';', ':']).map(|code| code.parse::<u8>().unwrap_or(0));
    while let Some(code) = codes.next() {
        match code {
            0 => *style = Style::default(),
            1 => style.bold = true,
            22 => style.bold = false,
            30..=37 | 90..=97 => style.colour = Some(code % 10),
            38 => style.colour = extended(&mut codes),
            39 => style.colour = None,
            // A background is not shown, but its numbers must not be taken for codes.
            48 => {
                extended(&mut codes);
            }
            _ => {}
        }
    }
}

/// The nearest of the eight colours to one given as `5;INDEX` or `2;R;G;B`.
fn extended(codes: &mut impl Iterator<Item = u8>) -> Option<u8> {
    match (codes.next()?, codes.next()?) {
        (5, index @ ..16) => Some(index % 8),
        // These indexes form a cube with six steps of each of red, green and blue.
        (5, index @ ..232) => {
            let cube = index - 16;
            Some(mix([cube / 36, cube / 6 % 6, cube % 6].map(|step| step > 2)))
        }
        (2, red) => Some(mix([red, codes.next()?, codes.next()?].map(|part| part > 127))),
        _ => None,
    }
}

fn mix([red, green, blue]: [bool; 3]) -> u8 {
    u8::from(red) + 2 * u8::from(green) + 4 * u8::from(blue)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_leave_the_text_and_become_paints() {
        let mut paints = Vec::new();
        assert_eq!(
            strip("\x1b[2Ka \x1b[1;31mred\x1b[0m \x1b]0;title\x07b\x1b".into(), &mut paints),
            "a red b"
        );
        assert_eq!(paints, [Paint { range: 2..5, style: Style { colour: Some(1), bold: true } }]);
    }
}
