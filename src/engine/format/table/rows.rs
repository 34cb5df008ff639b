//! Where the rows of a table end, when a quoted cell may hold line breaks.
//!
//! A cell spans lines only if its quotes are closed properly and soon enough. Otherwise the row was
//! probably cut short, and it ends with its line, so that it does not swallow the rows below.

use crate::engine::base::limits::MULTILINE_CELL_BYTES;
use crate::engine::base::scan::line_end;

use super::cells::{CellEnd, CellStart, Cells, read_cell};

/// Texts given to this consist of whole lines. Unless one is `complete`, more of the table may
/// follow it, and an answer that depends on what follows is `None`.
#[derive(Clone, Copy)]
pub struct RowFinder {
    pub(super) delimiter: u8,
}

/// What becomes of a quote that is open at the end of a line.
enum OpenQuote {
    Closed,
    Stray,
    /// The text ends too soon to tell.
    Undecided,
}

impl OpenQuote {
    /// `rest` is the cell from within its quotes to its end.
    fn judge(rest: &str, end: CellEnd, complete: bool) -> Self {
        if rest.len() > MULTILINE_CELL_BYTES {
            return Self::Stray;
        }
        if end == CellEnd::Unclosed {
            return if complete { Self::Stray } else { Self::Undecided };
        }
        // All quotes but the closing one come in pairs.
        let quotes = memchr::memchr_iter(b'"', rest.as_bytes()).count();
        if quotes % 2 == 1 && rest.trim_end().ends_with('"') { Self::Closed } else { Self::Stray }
    }
}

impl RowFinder {
    /// Where the next row starts, given that a row or one of its cells starts at `start`.
    pub fn next_row(self, text: &str, start: usize, complete: bool) -> Option<usize> {
        let mut on_last_line = start;
        for cell in Cells::new(&text[start..], self.delimiter) {
            let cell_start = start + cell.offset;
            if cell.end == CellEnd::Unclosed || cell.written.contains('\n') {
                match OpenQuote::judge(&cell.written[1..], cell.end, complete) {
                    OpenQuote::Closed => {}
                    OpenQuote::Stray => return Some(next_line(text, cell_start)),
                    OpenQuote::Undecided => return None,
                }
            }
            on_last_line = cell_start + cell.written.len();
        }
        Some(next_line(text, on_last_line))
    }

    /// The first place in `text` where a row starts whatever came before `text`.
    ///
    /// Its first line either starts a row or is within quotes. Both readings are followed from row
    /// to row until they meet.
    pub fn first_sure_row(self, text: &str, complete: bool) -> Option<usize> {
        let mut if_outside = 0;
        let mut if_inside = self.first_row_if_within_quotes(text, complete)?;
        while if_outside != if_inside {
            if if_outside < if_inside {
                if_outside = self.next_row(text, if_outside, complete)?;
            } else {
                if_inside = self.next_row(text, if_inside, complete)?;
            }
        }
        Some(if_outside)
    }

    /// Where the first row starts if `text` starts within quotes; zero if it cannot start so.
    fn first_row_if_within_quotes(self, text: &str, complete: bool) -> Option<usize> {
        // Most tables have few quotes, and nothing before the first can end the cell.
        let first_quote = memchr::memchr(b'"', text.as_bytes()).unwrap_or(text.len());
        let (length, end) =
            read_cell(&text[first_quote..], self.delimiter, CellStart::WithinQuotes, |_| {});
        let cell_end = first_quote + length;
        match OpenQuote::judge(&text[..cell_end], end, complete) {
            OpenQuote::Stray => Some(0),
            OpenQuote::Undecided => None,
            OpenQuote::Closed if end == CellEnd::Row => Some(next_line(text, cell_end)),
            OpenQuote::Closed => self.next_row(text, cell_end + 1, complete),
        }
    }
}

fn next_line(text: &str, from: usize) -> usize {
    (line_end(text.as_bytes(), from) + 1).min(text.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const COMMAS: RowFinder = RowFinder { delimiter: b',' };

    /// Where each row starts, and at last where the text ends.
    fn row_starts(text: &str) -> Vec<usize> {
        let mut starts = vec![0];
        let mut start = 0;
        while start < text.len() {
            start = COMMAS.next_row(text, start, true).unwrap();
            starts.push(start);
        }
        starts
    }

    fn rows(text: &str) -> Vec<&str> {
        row_starts(text).windows(2).map(|ends| &text[ends[0]..ends[1]]).collect()
    }

    #[test]
    fn a_row_runs_on_through_its_quoted_cells() {
        let wanted = ["a,\"b\nc,d\n\",\"\n\"\"e\"\"\"\n", "\n", "f,g"];
        assert_eq!(rows(&wanted.concat()), wanted);
    }

    #[test]
    fn a_stray_quote_swallows_no_rows() {
        let wanted =
            ["a,\"cut sh\n", "b,\"whole\"\n", "c,\"cut\n", "d,\"e, f\"\n", "g,\"\n", "h\n"];
        assert_eq!(rows(&wanted.concat()), wanted);

        let far_apart = format!("a,\"b\n{}c\"\n", "x".repeat(MULTILINE_CELL_BYTES));
        assert_eq!(rows(&far_apart).len(), 2);
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(2000))]

        #[test]
        fn blocks_that_end_at_sure_rows_have_the_rows_of_the_whole(text in "[a ,,\"\"\n]{0,40}") {
            let starts = row_starts(&text);
            let lines: Vec<usize> = text.match_indices('\n').map(|(at, _)| at + 1).collect();
            let mut earlier_edge = 0;
            for &line in &lines {
                let sure = COMMAS.first_sure_row(&text[line..], true).unwrap();
                let edge = line + sure;
                prop_assert!(starts.contains(&edge) && edge >= earlier_edge);
                prop_assert!(starts.starts_with(&row_starts(&text[..edge])));
                earlier_edge = edge;

                // Seeing less of the text gives the same answer or none.
                for &end in lines.iter().filter(|end| **end >= line) {
                    let early = COMMAS.first_sure_row(&text[line..end], false);
                    prop_assert!(early.is_none_or(|early| early == sure));
                }
            }
        }
    }
}
