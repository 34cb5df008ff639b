//! The text of one block as searches and formats see it: decoded, unwrapped and without colour
//! codes.

use std::borrow::Cow;

use super::{Encoding, Layout, wrapper};
use crate::engine::base::colour::{self, Paint};
use crate::engine::base::level::Level;
use crate::engine::base::scan::{self, STRIDE};
use crate::engine::base::time::Stamp;
use crate::engine::format::{FormatId, Header};

/// What a line's wrappers knew: pod, container, host, unit, stream.
pub type Labels = Vec<(String, String)>;

/// The start of a record that was put together from wrapped lines.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    pub offset: usize,
    /// The first and last of the block's lines that it was made from, counted from zero.
    pub first_line: u32,
    pub last_line: u32,
    /// That of its first line, if that has been read already.
    pub header: Option<(FormatId, Header)>,
    pub stamp: Option<Stamp>,
    pub level: Option<Level>,
    /// An index into [`Text::labels`].
    pub labels: u32,
}

#[derive(Debug, Default)]
pub struct Text<'a> {
    pub content: Cow<'a, str>,
    /// Where records start, if the source has wrappers. Otherwise its formats say.
    pub marks: Option<Vec<Mark>>,
    pub labels: Vec<Labels>,
    pub paints: Vec<Paint>,
    /// Lines that begin where a run of NUL ended, not after a line break. They do not count as
    /// lines.
    pub false_lines: Vec<u32>,
    /// It had wrappers, and each of its lines came from the line of the same number alone.
    pub is_line_by_line: bool,
}

impl<'a> Text<'a> {
    /// Ordinary UTF-8 is borrowed, not copied.
    pub fn decode(bytes: &'a [u8], layout: &Layout) -> Self {
        let text = Self::clean(bytes, layout.encoding);
        if layout.is_wrapped() { wrapper::unwrap(&text, layout) } else { text }
    }

    /// Bytes that are known to need no decoding.
    pub fn verbatim(bytes: &'a [u8]) -> Self {
        Self { content: Encoding::UTF_8.decode(bytes), ..Self::default() }
    }

    /// Everything but taking off wrappers.
    pub(super) fn clean(bytes: &'a [u8], encoding: Encoding) -> Self {
        let mut text = Self { content: encoding.decode(bytes), ..Self::default() };
        if needs_cleaning(text.content.as_bytes()) {
            let tidy = tidy(&text.content, &mut text.false_lines);
            let clean = colour::strip(tidy.into(), &mut text.paints);
            if clean != text.content {
                text.content = clean;
            }
        }
        text
    }

    /// The number in the file's own text of the line that has this number here.
    #[inline(always)]
    pub fn true_line(&self, line: u32) -> usize {
        line as usize - self.false_lines.partition_point(|false_line| *false_line <= line)
    }

    pub fn is_verbatim(&self) -> bool {
        matches!(self.content, Cow::Borrowed(_))
    }

    pub fn into_owned(self) -> Text<'static> {
        let Self { content, marks, labels, paints, false_lines, is_line_by_line } = self;
        let content = content.into_owned().into();
        Text { content, marks, labels, paints, false_lines, is_line_by_line }
    }
}

/// Whether there is a NUL, a carriage return, an escape, or the first byte of a byte order mark.
fn needs_cleaning(bytes: &[u8]) -> bool {
    const SIGNS: [u8; 4] = [0, b'\r', 0x1B, 0xEF];
    let (strides, rest) = bytes.as_chunks();
    let has_sign = |stride: &[u8; STRIDE]| {
        scan::hits_in_stride(
            #[inline(always)]
            |lane| scan::any_of(scan::lane(stride, lane), SIGNS),
        ) != 0
    };
    strides.iter().any(has_sign) || rest.iter().any(|byte| SIGNS.contains(byte))
}

/// Drops byte order marks, the carriage returns of CRLF, and NULs. A run of NULs within a line ends
/// it, because what follows was written after a truncation.
fn tidy(text: &str, false_lines: &mut Vec<u32>) -> String {
    let mut tidy = String::with_capacity(text.len());
    let mut cursor = scan::Cursor::new(text);
    let mut line = 0;
    while cursor.peek().is_some() {
        let piece = cursor.until([b'\n', 0]).trim_start_matches('\u{feff}').trim_end_matches('\r');
        tidy.push_str(piece);
        let nuls = cursor.take_while(|byte| byte == 0).len();
        let broken =
            nuls > 1 && !piece.is_empty() && !matches!(cursor.peek(), None | Some(b'\n' | b'\r'));
        if broken || cursor.eat(b'\n') {
            tidy.push('\n');
            line += 1;
            if broken {
                false_lines.push(line);
            }
        }
    }
    tidy
}
