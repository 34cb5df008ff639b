//! Tables with a header row: CSV and TSV exports, and the W3C extended format of IIS.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::durations::DurationKey;
use super::keys::{self, Role};
use super::{Flow, Format, Header, MORE, Visit, visit_present};
use crate::engine::base::level::Level;
use crate::engine::base::scan::{self, Cursor, first_line};
use crate::engine::base::time::{Date, MILLISECOND, Stamp, time_of_day};
use crate::engine::base::value::Raw;

/// How many lines of title may stand above the header.
const TITLE_LINES: usize = 12;
const W3C_FIELDS: &str = "#Fields: ";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Table {
    delimiter: u8,
    pub columns: Vec<String>,
    time: Option<usize>,
    /// The column of the date, where the time's column holds only a time of day.
    date: Option<usize>,
    level: Option<usize>,
    status: Option<usize>,
    message: Option<usize>,
    duration: Option<usize>,
    /// Numbers are written as `1.500,25`.
    decimal_comma: bool,
}

/// The cells of a row. A quoted cell may hold delimiters, doubled quotes and line breaks.
struct Cells<'a> {
    rest: Option<&'a str>,
    delimiter: u8,
    /// A quote was still open where the text ended.
    open: bool,
}

impl<'a> Iterator for Cells<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let text =
            if self.delimiter == b' ' { self.rest? } else { self.rest?.trim_start_matches(' ') };
        let bytes = text.as_bytes();
        let mut closed = 0;
        while bytes.get(closed) == Some(&b'"') {
            closed = scan::find_any(bytes, closed + 1, [b'"']) + 1;
        }
        self.open = closed > bytes.len();
        let end = scan::find_any(bytes, closed, [self.delimiter, b'\n']);
        self.rest = (bytes.get(end) == Some(&self.delimiter)).then(|| &text[end + 1..]);
        Some(if closed == 0 { text[..end].trim_end() } else { &text[1..closed - 1] })
    }
}

fn cells(row: &str, delimiter: u8) -> Cells<'_> {
    Cells { rest: Some(row), delimiter, open: false }
}

fn unquoted(cell: &str) -> Cow<'_, str> {
    if cell.contains("\"\"") { cell.replace("\"\"", "\"").into() } else { cell.into() }
}

impl Table {
    /// Looks for a row of names with rows of the same width below it. Unless `insist`, one column must hold times.
    pub fn detect(lines: &[&str], insist: bool) -> Option<Self> {
        let candidates = lines.iter().enumerate().take(TITLE_LINES).flat_map(|(at, line)| {
            let (names, delimiters) = line
                .strip_prefix(W3C_FIELDS)
                .map_or((*line, &b",;\t|"[..]), |names| (names.trim(), b" "));
            delimiters
                .iter()
                .filter_map(move |delimiter| Self::under(names, *delimiter, &lines[at + 1..]))
        });
        let candidates = candidates.filter(|table| {
            insist || table.time.is_some() || (table.level.is_some() && table.message.is_some())
        });
        // Of a header in two rows, the one that names the columns says more.
        candidates.min_by_key(|table| {
            [table.time, table.level, table.message, table.duration]
                .iter()
                .filter(|column| column.is_none())
                .count()
        })
    }

    fn under(names: &str, delimiter: u8, lines: &[&str]) -> Option<Self> {
        let columns: Vec<String> =
            cells(names, delimiter).map(|name| unquoted(name).trim().to_owned()).collect();
        let is_name = |name: &&String| {
            name.len() < 64
                && name.starts_with(|c: char| c.is_alphabetic() || "@_#".contains(c))
                && !name.contains(['=', '{'])
        };
        let named = columns.iter().filter(is_name).count();
        let blank = columns.iter().filter(|name| name.is_empty()).count();
        (named >= 2
            && named + blank == columns.len()
            && columns.iter().all(|name| Stamp::from_value(name).is_none()))
        .then_some(())?;

        let text = lines[..lines.len().min(200)].join("\n");
        let rows = rows_of(&text, delimiter);
        let full: Vec<&Vec<&str>> =
            rows.iter().filter(|row| (named..=columns.len()).contains(&row.len())).collect();
        (!full.is_empty() && full.len() * 2 >= rows.len()).then_some(())?;
        let mostly = |column: usize, test: &dyn Fn(&str) -> bool| {
            full.iter().filter(|row| row.get(column).is_some_and(|cell| test(cell))).count() * 2
                > full.len()
        };
        let role = |column: usize| {
            keys::role(&columns[column].to_lowercase())
                .or_else(|| keys::role(&columns[column]))
                .or_else(|| keys::likely_role(&columns[column]))
        };
        let best = |rank: &dyn Fn(usize, Option<Role>) -> Option<u8>| {
            (0..columns.len())
                .filter_map(|column| Some((rank(column, role(column))?, column)))
                .min()
                .map(|(_, column)| column)
        };

        let time = best(&|column, role| {
            let rank = match role {
                Some(Role::Time(rank)) => rank,
                _ => mostly(column, &|cell| cell.contains(':')).then_some(20)?,
            };
            let of_day =
                mostly(column, &|cell| cell.contains(':') || Stamp::from_epoch(cell).is_some());
            mostly(column, &|cell| Stamp::from_value(cell).is_some()).then_some(if of_day {
                rank
            } else {
                30
            })
        });
        let dateless = time.is_some_and(|time| {
            mostly(time, &|cell| {
                Stamp::from_value(cell).is_some_and(|stamp| stamp.date == Date::Absent)
            })
        });
        let date = best(&|column, _| {
            (dateless
                && mostly(column, &|cell| {
                    cell.contains(['-', '/', '.'])
                        && Stamp::from_value(cell).is_some_and(|stamp| stamp.date != Date::Absent)
                }))
            .then_some(0)
        });
        let level = best(&|column, role| match role {
            Some(Role::Level(rank)) => Some(rank),
            _ => mostly(column, &|cell| {
                Level::from_word(cell)
                    .is_some_and(|level| cell.to_ascii_lowercase().starts_with(level.name()))
            })
            .then_some(20),
        });
        let message =
            best(&|_, role| if let Some(Role::Message(rank)) = role { Some(rank) } else { None });
        let status = best(&|_, role| (role == Some(Role::Status)).then_some(0));
        let duration = best(&|_, role| matches!(role, Some(Role::Duration(_))).then_some(0));
        // Three digits after a comma could be thousands; any other count cannot.
        let has_decimal_comma = |cell: &&str| {
            cell.rsplit_once(',')
                .is_some_and(|(_, decimals)| decimals.len() != 3 && !decimals.contains('.'))
        };
        let decimal_comma = full.iter().filter_map(|row| row.get(duration?)).any(has_decimal_comma);
        Some(Self {
            delimiter,
            columns,
            time,
            date,
            level,
            status,
            message,
            duration,
            decimal_comma,
        })
    }

    pub fn name(&self) -> &'static str {
        match self.delimiter {
            b' ' => "w3c",
            b'\t' => "tsv",
            _ => "csv",
        }
    }

    /// A number as a spreadsheet wrote it, without its thousands marks and with a decimal point.
    fn plain_number<'a>(&self, cell: &'a str) -> Cow<'a, str> {
        let marks = [if self.decimal_comma { '.' } else { ',' }, ' ', '\u{a0}', '\u{202f}', '\''];
        if cell.contains(marks) || cell.contains(',') {
            cell.replace(marks, "").replace(',', ".").into()
        } else {
            cell.into()
        }
    }

    fn read(&self, row: &str) -> (Header, usize, bool) {
        let mut header = Header::default();
        let (mut row, mut count, mut date, mut status) =
            (cells(row, self.delimiter), 0, None, None);
        for cell in &mut row {
            let column = Some(count);
            if column == self.time {
                header.stamp = Stamp::from_value(cell).or_else(|| clock_only(cell));
            } else if column == self.date {
                date = Stamp::from_value(cell);
            } else if column == self.level {
                header.level = keys::level(b"level", cell);
            } else if column == self.status {
                status = keys::status_level(cell);
            } else if column == self.duration {
                let usual = (self.delimiter == b' ').then_some(MILLISECOND);
                header.duration = self
                    .columns
                    .get(count)
                    .and_then(|name| DurationKey::of(name)?.read(&self.plain_number(cell), usual));
            }
            count += 1;
        }
        header.stamp = header
            .stamp
            .map(|stamp| Stamp { date: date.map_or(stamp.date, |date| date.date), ..stamp });
        header.level = header.level.or(status);
        (header, count, row.open)
    }
}

fn clock_only(cell: &str) -> Option<Stamp> {
    Some(Stamp { date: Date::Absent, time: time_of_day(&mut Cursor::new(cell))?, offset: None })
}

fn rows_of(mut text: &str, delimiter: u8) -> Vec<Vec<&str>> {
    let mut rows = Vec::new();
    while !text.is_empty() {
        let row: Vec<&str> = cells(text, delimiter).collect();
        let last =
            row.last().map_or(0, |cell| cell.as_ptr().addr() - text.as_ptr().addr() + cell.len());
        let comment = text.starts_with('#');
        text = text.get(last + first_line(&text[last..]).len() + 1..).unwrap_or_default();
        rows.extend((!comment && row.iter().any(|cell| !cell.is_empty())).then_some(row));
    }
    rows
}

impl Format for Table {
    fn header(&self, line: &str) -> Option<Header> {
        if self.delimiter == b' ' && line.starts_with('#') {
            // This directive dates the rows below it.
            return Stamp::from_value(line.strip_prefix("#Date: ")?)
                .map(|stamp| Header::new(stamp, None));
        }
        let (header, count, open) = self.read(line);
        let before_time =
            open && self.time.is_none_or(|time| count <= time) && !line.ends_with('"');
        let is_names = || cells(line, self.delimiter).eq(self.columns.iter().map(String::as_str));
        let is_empty = || cells(line, self.delimiter).filter(|cell| !cell.is_empty()).count() < 2;
        let starts = (header.stamp.is_some() && count > 1)
            || before_time
            || (count == self.columns.len() && !is_names() && !is_empty());
        starts.then_some(Header { unfinished: open, ..header })
    }

    fn has_cells(&self) -> bool {
        true
    }

    fn finish(&self, record: &str, header: &mut Header) {
        *header = self.read(record).0;
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        if let Some(cell) =
            self.message.and_then(|column| cells(record, self.delimiter).nth(column))
        {
            return unquoted(cell);
        }
        let others = cells(record, self.delimiter)
            .enumerate()
            .filter(|(column, _)| ![self.time, self.date, self.level].contains(&Some(*column)));
        if record.starts_with('#') {
            first_line(record).into()
        } else {
            others.map(|(_, cell)| unquoted(cell)).collect::<Vec<_>>().join(" ").into()
        }
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        if self.delimiter == b' ' && record.starts_with('#') {
            return MORE;
        }
        let mut named = self
            .columns
            .iter()
            .zip(cells(record, self.delimiter))
            .filter(|(name, _)| !name.is_empty());
        named.try_for_each(|(name, cell)| visit_present(name, Raw::bare(&unquoted(cell)), visit))
    }

    #[cfg(test)]
    fn samples(&self) -> &'static [super::Sample] {
        SAMPLES
    }
}

#[cfg(test)]
const SAMPLES: &[super::Sample] = &[
    super::Sample {
        text: "Group;Details;\ntime;message;duration_ms\n2025-03-07 09:15:01;a;12,5\n2025-03-07 09:15:02;b;1.500",
        reads_as: "2025-03-07T09:15:02Z - 1500 <b>…",
    },
    super::Sample {
        text: "Export of the oven's log\nWhen;Severity;Message;duration_ms\n2025-03-07 09:15:02;Error;\"burnt; \"\"badly\"\"\nagain\";12",
        reads_as: "2025-03-07T09:15:02Z error 12 <burnt; \"badly\"\nagain> When=2025-03-07 09:15:02 Severity=Error…",
    },
    super::Sample {
        text: "id\tdate\ttime\tnote\n7\t2025-03-07\t09:15:02\tfine",
        reads_as: "2025-03-07T09:15:02Z - - <7 fine> id=7…",
    },
    super::Sample {
        text: "#Version: 1.0\n#Fields: date time cs-uri-stem sc-status time-taken\n2025-03-07 09:15:02 /jam 500 31",
        reads_as: "2025-03-07T09:15:02Z error 31 </jam 500 31> date=2025-03-07…",
    },
];
