//! Finding the records in a block's text.

use std::ops::ControlFlow;

use super::{Mark, Text};
use crate::engine::base::scan::{self, first_line, is_blank};
use crate::engine::base::time::{Date, Stamp};
use crate::engine::format::{Dialect, FormatId, Header};

/// A record. It runs up to the next one, so it may end in blank lines.
#[derive(Clone, Copy)]
pub struct Found {
    pub start: usize,
    /// Counted from zero within the text.
    pub line: u32,
    pub format: FormatId,
    pub header: Header,
    pub wrapper_stamp: Option<Stamp>,
    pub labels: u32,
}

impl Found {
    /// The record's own time is preferred to its wrapper's, unless it lacks a date.
    #[inline(always)]
    pub fn stamp(&self) -> Option<Stamp> {
        match self.wrapper_stamp {
            None => self.header.stamp,
            wrapper => self.header.stamp.filter(|stamp| stamp.date != Date::Absent).or(wrapper),
        }
    }

    #[inline(always)]
    fn finish(mut self, end: usize, content: &str, dialect: &Dialect) -> Self {
        if self.header.unfinished {
            dialect
                .format(self.format)
                .finish(trim_record(&content[self.start..end]), &mut self.header);
        }
        self
    }

    pub fn marked(mark: &Mark, end: usize, content: &str, dialect: &Dialect) -> Self {
        let (format, mut header) = mark.header.unwrap_or_else(|| {
            let line = first_line(&content[mark.offset..end]);
            dialect.header("", line).unwrap_or_else(|| Dialect::headless(line))
        });
        header.level = header.level.or(mark.level);
        let found = Self {
            start: mark.offset,
            line: mark.first_line,
            format,
            header,
            wrapper_stamp: mark.stamp,
            labels: mark.labels,
        };
        found.finish(end, content, dialect)
    }
}

/// A record without the line break and blank lines after it.
#[inline]
pub fn trim_record(text: &str) -> &str {
    let end = text.trim_ascii_end().len();
    &text[..scan::find_any(text.as_bytes(), end, [b'\n'])]
}

/// Shows each record to `each` until that breaks off. Returns the number of line breaks, if they
/// were all counted on the way.
#[inline(always)]
pub fn split(
    text: &Text,
    dialect: &Dialect,
    each: impl FnMut(&Found) -> ControlFlow<()>,
) -> Option<u32> {
    match &text.marks {
        Some(marks) => {
            split_at_marks(&text.content, marks, dialect, each);
            None
        }
        None => split_at_headers(&text.content, dialect, each).continue_value(),
    }
}

#[inline(always)]
fn split_at_marks(
    content: &str,
    marks: &[Mark],
    dialect: &Dialect,
    mut each: impl FnMut(&Found) -> ControlFlow<()>,
) {
    let ends = marks.iter().skip(1).map(|mark| mark.offset).chain([content.len()]);
    for (mark, end) in marks.iter().zip(ends) {
        if each(&Found::marked(mark, end, content, dialect)).is_break() {
            return;
        }
    }
}

#[inline(always)]
fn split_at_headers(
    content: &str,
    dialect: &Dialect,
    mut each: impl FnMut(&Found) -> ControlFlow<()>,
) -> ControlFlow<(), u32> {
    let bytes = content.as_bytes();
    let rows = dialect.row_finder();
    let mut start = 0;
    let mut line_breaks = 0;
    let mut previous = "";
    let mut has_record = false;
    // In a table, the lines before this offset are within a row that has begun.
    let mut next_row = 0;
    // Nearly every record says all on its first line. One that does not waits here for its end.
    let mut unfinished: Option<Found> = None;

    while start < bytes.len() {
        let end = scan::line_end(bytes, start);
        let line = &content[start..end];
        let is_blank = is_blank(line.as_bytes());
        let record_start = if start < next_row || is_blank {
            None
        } else if has_record {
            dialect.start(previous, line)
        } else {
            Some(first_start(dialect, previous, line))
        };
        if let Some(rows) = rows
            && start >= next_row
            && line.contains('"')
        {
            next_row = rows.next_row(content, start, true).unwrap_or(content.len());
        }
        if !is_blank {
            previous = line;
        }

        if let Some((format, header)) = record_start {
            if let Some(waiting) = &unfinished {
                each(&waiting.finish(start, content, dialect))?;
                unfinished = None;
            }
            let found =
                Found { start, line: line_breaks, format, header, wrapper_stamp: None, labels: 0 };
            if header.unfinished {
                unfinished = Some(found);
            } else {
                each(&found)?;
            }
            has_record = true;
            if let Some(length) = header.followed_at {
                start += length as usize;
                continue;
            }
        }
        line_breaks += u32::from(end < bytes.len());
        start = end + 1;
    }
    if let Some(waiting) = unfinished {
        each(&waiting.finish(content.len(), content, dialect))?;
    }
    ControlFlow::Continue(line_breaks)
}

/// Lines before the first header are a record too.
#[cold]
fn first_start(dialect: &Dialect, previous: &str, line: &str) -> (FormatId, Header) {
    dialect.start(previous, line).unwrap_or_else(|| Dialect::headless(line))
}
