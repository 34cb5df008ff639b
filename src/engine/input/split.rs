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
        let line = first_line(&content[mark.offset..end]);
        let (format, mut header) =
            dialect.header("", line).unwrap_or_else(|| Dialect::headless(line));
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

/// Shows each record to `each`, and returns the number of line breaks if the text has no marks.
#[inline(always)]
pub fn split(
    text: &Text,
    dialect: &Dialect,
    mut each: impl FnMut(&Found) -> ControlFlow<()>,
) -> Option<u32> {
    let content = &*text.content;
    let bytes = content.as_bytes();
    if let Some(marks) = &text.marks {
        let ends = marks.iter().skip(1).map(|mark| mark.offset).chain([content.len()]);
        let _ = marks
            .iter()
            .zip(ends)
            .try_for_each(|(mark, end)| each(&Found::marked(mark, end, content, dialect)));
        return None;
    }
    let (mut start, mut number, mut previous, mut any) = (0, 0, "", false);
    // Nearly every record says all on its first line. One that does not waits here for its end.
    let mut unfinished: Option<Found> = None;
    while start < bytes.len() {
        let mut end = scan::line_end(bytes, start);
        let line = &content[start..end];
        let starts = match is_blank(line.as_bytes()) {
            true => None,
            false if any => dialect.start(previous, line),
            false => first_start(dialect, previous, line),
        };
        let mut next = end + 1;
        if let Some((format, header)) = starts {
            if let Some(length) = header.followed_at {
                (end, next) = (start + length as usize, start + length as usize);
            }
            if let Some(waiting) = &unfinished {
                each(&waiting.finish(start, content, dialect)).continue_value()?;
                unfinished = None;
            }
            let found =
                Found { start, line: number, format, header, wrapper_stamp: None, labels: 0 };
            if header.unfinished {
                unfinished = Some(found)
            } else {
                each(&found).continue_value()?
            }
            any = true;
        }
        number += u32::from(next > end && end < bytes.len());
        (start, previous) = (next, line);
    }
    if let Some(waiting) = unfinished {
        each(&waiting.finish(content.len(), content, dialect)).continue_value()?;
    }
    Some(number)
}

/// Lines before the first header are a record too.
#[cold]
fn first_start(dialect: &Dialect, previous: &str, line: &str) -> Option<(FormatId, Header)> {
    dialect.start(previous, line).or_else(|| Some(Dialect::headless(line)))
}
