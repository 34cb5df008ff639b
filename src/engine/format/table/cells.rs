//! The cells of a row: as `csv_core` reads them, or the words between spaces.

use std::borrow::Cow;
use std::cell::RefCell;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder, Terminator};

use crate::engine::base::escapes::unescape;
use crate::engine::base::scan::{Cursor, clip};
use crate::engine::base::time::Stamp;

/// As a delimiter, it stands for any run of spaces and tabs.
pub const SPACES: u8 = b' ';

/// Bounding the search keeps a line of unclosed brackets from taking quadratic time.
const LONGEST_BRACKETED: usize = 256;

thread_local! {
    /// A reader for each delimiter that was met. Building one costs as much as a hundred rows.
    static READERS: RefCell<Vec<(u8, Reader)>> = const { RefCell::new(Vec::new()) };
}

/// What comes after a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CellEnd {
    Delimiter,
    /// A line break, or the end of the text.
    Row,
    /// The text ended within quotes.
    Unclosed,
}

/// Where in a cell a text starts.
#[derive(Clone, Copy, PartialEq)]
pub enum CellStart {
    Beginning,
    WithinQuotes,
}

/// Reads the cell at the start of `text`, and returns how long it is as written and how it ends.
/// Its content is passed to `content` in pieces.
pub fn read_cell(
    text: &str,
    delimiter: u8,
    start: CellStart,
    mut content: impl FnMut(&[u8]),
) -> (usize, CellEnd) {
    with_reader(delimiter, |reader| {
        let mut piece = [0; 128];
        // A fresh reader is at the start of a row, where it would skip an empty cell's line break.
        let lead = match start {
            CellStart::Beginning => delimiter,
            CellStart::WithinQuotes => b'"',
        };
        reader.reset();
        reader.read_field(&[lead], &mut piece);

        let mut at = 0;
        while at < text.len() {
            let (result, read, written) = reader.read_field(&text.as_bytes()[at..], &mut piece);
            content(&piece[..written]);
            at += read;
            if let ReadFieldResult::Field { record_end } = result {
                let end = if record_end { CellEnd::Row } else { CellEnd::Delimiter };
                return (at - 1, end);
            }
        }
        // Only within quotes does a line break not end the cell.
        match reader.read_field(b"\n", &mut piece) {
            (ReadFieldResult::Field { .. }, ..) => (at, CellEnd::Row),
            _ => (at, CellEnd::Unclosed),
        }
    })
}

fn with_reader<T>(delimiter: u8, read: impl FnOnce(&mut Reader) -> T) -> T {
    READERS.with_borrow_mut(|readers| {
        let known = readers.iter().position(|(known, _)| *known == delimiter);
        let index = known.unwrap_or_else(|| {
            let mut builder = ReaderBuilder::new();
            builder.delimiter(delimiter).terminator(Terminator::Any(b'\n'));
            readers.push((delimiter, builder.build()));
            readers.len() - 1
        });
        read(&mut readers[index].1)
    })
}

/// A cell that is still in its row. Undoing its quoting is put off, since most are passed over.
#[derive(Clone, Copy)]
pub struct RawCell<'a> {
    /// With its quotes, and any spaces after it.
    pub written: &'a str,
    /// Where `written` starts in the row.
    pub offset: usize,
    pub end: CellEnd,
    delimiter: u8,
}

impl<'a> RawCell<'a> {
    /// The cell as it is written, less the quotes around it.
    pub fn inside(&self) -> &'a str {
        let written = self.written.trim_end();
        if self.delimiter == SPACES
            && let Some(inside) = written.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'))
        {
            return inside;
        }
        let inside = written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        inside.unwrap_or(written)
    }

    pub fn text(&self) -> Cow<'a, str> {
        let inside = self.inside();
        if !self.written.starts_with('"') || !inside.contains('"') {
            return inside.into();
        }
        if self.delimiter == SPACES {
            return unescape(inside);
        }
        let mut bytes = Vec::with_capacity(inside.len());
        read_cell(self.written.trim_end(), self.delimiter, CellStart::Beginning, |piece| {
            bytes.extend_from_slice(piece);
        });
        // Only quotes were taken out, so it is still UTF-8.
        String::from_utf8(bytes).unwrap_or_default().into()
    }

    pub fn is_empty(&self) -> bool {
        self.inside().is_empty()
    }
}

/// The cells of the row at the start of a text. A quoted cell may hold delimiters, doubled quotes
/// and line breaks.
pub struct Cells<'a> {
    text: &'a str,
    delimiter: u8,
    /// Where the next cell starts, if the row has one.
    next: Option<usize>,
    /// How many cells have been read.
    column: usize,
    wide: WideColumns,
}

/// The columns whose cells may hold spaces without quotes, where spaces part the cells.
#[derive(Clone, Copy, Default)]
pub struct WideColumns {
    pub time: Option<usize>,
    /// It takes the rest of the line.
    pub last: Option<usize>,
}

impl<'a> Cells<'a> {
    pub fn new(text: &'a str, delimiter: u8) -> Self {
        Self { text, delimiter, next: Some(0), column: 0, wide: WideColumns::default() }
    }

    pub fn with_wide_columns(self, wide: WideColumns) -> Self {
        Self { wide, ..self }
    }

    /// A word, or several in quotes or brackets.
    #[inline]
    fn next_word(&mut self) -> Option<RawCell<'a>> {
        let mut cursor = Cursor::new(self.text);
        cursor.advance(self.next?);
        cursor.spaces();
        let offset = cursor.position();
        let column = Some(self.column);
        if column == self.wide.last {
            cursor.until([b'\n']);
        } else {
            let read_a_time = column == self.wide.time && Stamp::read(&mut cursor).is_some();
            if !read_a_time && cursor.quoted().is_none() {
                let mut near = Cursor::new(clip(cursor.rest(), LONGEST_BRACKETED));
                near.bracketed();
                cursor.advance(near.position());
            }
        }
        cursor.until([b' ', b'\t', b'\n']);
        let written = &self.text[offset..cursor.position()];

        cursor.spaces();
        let has_more = cursor.peek().is_some_and(|next| next != b'\n');
        self.next = if has_more { Some(cursor.position()) } else { None };
        self.column += 1;
        let end = if has_more { CellEnd::Delimiter } else { CellEnd::Row };
        Some(RawCell { written, offset, end, delimiter: SPACES })
    }
}

impl<'a> Iterator for Cells<'a> {
    type Item = RawCell<'a>;

    fn next(&mut self) -> Option<RawCell<'a>> {
        if self.delimiter == SPACES {
            return self.next_word();
        }
        // Loggers write `a, "b, c"`, which a strict reader would take for three cells.
        let rest = self.text.get(self.next?..)?.trim_start_matches(' ');
        let offset = self.text.len() - rest.len();
        let (length, end) = read_cell(rest, self.delimiter, CellStart::Beginning, |_| {});
        self.next = if end == CellEnd::Delimiter { Some(offset + length + 1) } else { None };
        Some(RawCell { written: rest.get(..length)?, offset, end, delimiter: self.delimiter })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(row: &str) -> Vec<Cow<'_, str>> {
        Cells::new(row, b',').map(|cell| cell.text()).collect()
    }

    #[test]
    fn quoting_is_undone() {
        assert_eq!(texts("a,\"b,\n\"\"c\"\"\",\"\",\nnext"), ["a", "b,\n\"c\"", "", ""]);
        assert_eq!(texts("a , \"b, c\" ,5\" disk"), ["a", "b, c", "5\" disk"]);
        assert_eq!(texts("a,\"cut sh"), ["a", "cut sh"]);
        let long = "é\"".repeat(500);
        assert_eq!(texts(&format!("\"{}\",b", long.replace('"', "\"\""))), [&long, "b"]);
    }

    #[test]
    fn text_after_a_closing_quote_is_kept() {
        assert_eq!(texts("\"GET\" /path,200"), ["GET /path", "200"]);
    }
}
