//! Tables: CSV and TSV exports, columns between spaces, and the W3C format of IIS and CloudFront.

pub mod cells;
mod columns;
mod detect;
mod numbers;
mod rows;
mod spans;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::http_names::visit_with_usual_names;
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::time::{Date, Duration, MILLISECOND, SECOND, Stamp, TimeIs, time_of_day};
use crate::engine::base::value::Raw;

use self::cells::{CellEnd, Cells, RawCell, SPACES, WideColumns};
pub use self::rows::RowFinder;
use self::spans::SpanColumns;
use super::durations::DurationKey;
use super::{Flow, Format, Header, MORE, Visit, json, keys, visit_present};

/// A table's columns, and which of them hold what a header says.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TableFormat {
    delimiter: u8,
    /// Spaces part its cells, but it is not in the W3C format.
    is_spaced: bool,
    pub columns: Vec<String>,
    time: Option<usize>,
    time_is: TimeIs,
    /// The column of the date, where the time's column holds only a time of day.
    date: Option<usize>,
    level: Option<usize>,
    status: Option<usize>,
    message: Option<usize>,
    duration: Option<usize>,
    /// Numbers are written as `1.500,25`.
    decimal_comma: bool,
    /// Its rows are spans.
    spans: Option<SpanColumns>,
}

/// What one pass over a row finds.
struct RowReading {
    /// It is unfinished if the text ended within quotes.
    header: Header,
    cells: usize,
}

impl TableFormat {
    pub fn name(&self) -> &'static str {
        match self.delimiter {
            SPACES if self.is_spaced => "columns",
            SPACES => "w3c",
            b'\t' => "tsv",
            _ => "csv",
        }
    }

    /// A row between spaces is always one line.
    pub fn row_finder(&self) -> Option<RowFinder> {
        if self.delimiter == SPACES { None } else { Some(RowFinder { delimiter: self.delimiter }) }
    }

    fn is_w3c(&self) -> bool {
        self.delimiter == SPACES && !self.is_spaced
    }

    fn is_directive(&self, line: &str) -> bool {
        self.is_w3c() && line.starts_with('#')
    }

    fn cells<'a>(&self, row: &'a str) -> Cells<'a> {
        let cells = Cells::new(row, self.delimiter);
        if !self.is_spaced {
            return cells;
        }
        let time = if self.date.is_none() { self.time } else { None };
        cells.with_wide_columns(WideColumns { time, last: self.columns.len().checked_sub(1) })
    }

    fn named_cells<'a>(&self, record: &'a str) -> impl Iterator<Item = (&String, RawCell<'a>)> {
        let row = if self.is_directive(record) { "" } else { record };
        self.columns.iter().zip(self.cells(row)).filter(|(name, _)| !name.is_empty())
    }

    fn read(&self, row: &str) -> RowReading {
        let mut header = Header { time_is: self.time_is, ..Header::default() };
        let mut date = None;
        let mut level_of_status = None;
        let mut cells = 0;
        for cell in self.cells(row) {
            let column = Some(cells);
            if column == self.time {
                header.stamp = read_time(cell.inside());
            } else if column == self.date {
                date = Stamp::from_value(cell.inside()).map(|stamp| stamp.date);
            } else if column == self.level {
                header.level = keys::level(b"level", cell.inside());
            } else if column == self.status {
                level_of_status = keys::status_level(cell.inside());
            } else if column == self.duration {
                header.duration = self.read_duration(cells, cell.inside());
            }
            header.unfinished = cell.end == CellEnd::Unclosed;
            cells += 1;
        }
        if let (Some(stamp), Some(date)) = (&mut header.stamp, date) {
            stamp.date = date;
        }
        // The W3C format is always in UTC.
        if self.is_w3c()
            && let Some(stamp) = &mut header.stamp
        {
            stamp.offset = stamp.offset.or(Some(0));
        }
        header.level = header.level.or(level_of_status);
        if let Some(spans) = &self.spans {
            spans.complete(self, row, &mut header);
        }
        RowReading { header, cells }
    }

    fn read_duration(&self, column: usize, cell: &str) -> Option<Duration> {
        let key = DurationKey::of(self.columns.get(column)?)?;
        // `time-taken` is in seconds with a fraction, except that IIS writes whole milliseconds.
        let usual_unit = match (self.is_w3c(), cell.contains('.')) {
            (true, true) => Some(SECOND),
            (true, false) => Some(MILLISECOND),
            (false, _) => None,
        };
        let decimal_mark = if self.decimal_comma { ',' } else { '.' };
        let amount = cell.trim_end_matches(|c: char| !c.is_ascii_digit());
        match numbers::plain(amount, decimal_mark) {
            Some(Cow::Owned(number)) => key.read(&(number + &cell[amount.len()..]), usual_unit),
            _ => key.read(cell, usual_unit),
        }
    }

    fn visit_cells(&self, record: &str, visit: &mut Visit) -> Flow {
        for (name, cell) in self.named_cells(record) {
            let text = cell.text();
            let number = if self.decimal_comma { numbers::plain(&text, ',') } else { None };
            json::visit_text(name, number.as_deref().unwrap_or(&text), visit)?;
        }
        MORE
    }

    fn is_header_row(&self, line: &str) -> bool {
        let names = self.columns.iter().map(String::as_str);
        self.cells(line).map(|cell| cell.inside()).eq(names)
    }

    /// A spreadsheet pads its title and blank rows with delimiters.
    fn is_padding(&self, line: &str) -> bool {
        self.cells(line).filter(|cell| !cell.is_empty()).nth(1).is_none()
    }
}

fn read_time(cell: &str) -> Option<Stamp> {
    Stamp::from_value(cell).or_else(|| {
        let time = time_of_day(&mut Cursor::new(cell))?;
        Some(Stamp { date: Date::Absent, time, offset: None })
    })
}

impl Format for TableFormat {
    fn header(&self, line: &str) -> Option<Header> {
        if self.is_directive(line) {
            // This directive dates the rows below it, where they have no date of their own.
            let date = line.strip_prefix("#Date: ").filter(|_| self.date.is_none())?;
            let stamp = Stamp::from_value(date)?;
            return Some(Header::new(stamp, None));
        }
        let RowReading { header, cells } = self.read(line);
        let starts_row = header.unfinished
            || (header.stamp.is_some() && cells > 1)
            || (cells == self.columns.len() && !self.is_header_row(line) && !self.is_padding(line));
        if starts_row { Some(header) } else { None }
    }

    fn finish(&self, record: &str, header: &mut Header) {
        *header = self.read(record).header;
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        if let Some(column) = self.message
            && let Some(cell) = self.cells(record).nth(column)
        {
            return cell.text();
        }
        if record.starts_with('#') {
            return first_line(record).into();
        }
        let shown_apart = [self.time, self.date, self.level];
        let mut others = Vec::new();
        for (column, cell) in self.cells(record).enumerate() {
            if !shown_apart.contains(&Some(column)) {
                others.push(cell.text());
            }
        }
        others.join(" ").into()
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        visit_with_usual_names(visit, |visit| self.visit_cells(record, visit))
    }

    fn written_fields(&self, record: &str, visit: &mut Visit) -> Flow {
        for (name, cell) in self.named_cells(record) {
            visit_present(name, Raw::bare(cell.inside()), visit)?;
        }
        MORE
    }

    fn may_wrap(&self) -> bool {
        self.message.is_some() && self.spans.is_none()
    }

    fn has_spans(&self) -> bool {
        self.spans.is_some()
    }

    fn has_cells(&self) -> bool {
        true
    }
}
