//! Finding a table's header row, and what its columns hold.

use std::borrow::Cow;

use crate::engine::base::level::Level;
use crate::engine::base::time::{Date, Stamp};
use crate::engine::format::keys::{self, Role};

use super::cells::Cells;
use super::{TableFormat, W3C_DELIMITER};

/// How many lines of title may stand above the header.
const TITLE_LINES: usize = 12;
/// Enough lines to see what a column mostly holds.
const SAMPLE_LINES: usize = 200;
/// Anything as long is a sentence, not the name of a column.
const TOO_LONG_FOR_A_NAME: usize = 64;

const DELIMITERS: &[u8] = b",;\t|";
const W3C_FIELDS: &str = "#Fields: ";

/// A column that only its cells give away ranks below any with a telling name.
const RANK_BY_CONTENT: u8 = 20;
/// A column of dates without times of day is the last resort for the time.
const RANK_OF_DATES: u8 = 30;

impl TableFormat {
    /// Looks for a table that is a log: one with times, or with levels and messages.
    pub fn detect(lines: &[&str]) -> Option<Self> {
        let is_log = |table: &Self| {
            table.time.is_some() || (table.level.is_some() && table.message.is_some())
        };
        candidates(lines).into_iter().filter(is_log).min_by_key(Self::missing_columns)
    }

    /// Looks for any row of names with rows of the same width below it.
    pub fn detect_any(lines: &[&str]) -> Option<Self> {
        candidates(lines).into_iter().min_by_key(Self::missing_columns)
    }

    /// Of a header in two rows, the one that names the columns leaves fewer missing.
    fn missing_columns(&self) -> usize {
        let wanted = [self.time, self.level, self.message, self.duration];
        wanted.iter().filter(|column| column.is_none()).count()
    }
}

fn candidates(lines: &[&str]) -> Vec<TableFormat> {
    let mut tables = Vec::new();
    for (at, line) in lines.iter().enumerate().take(TITLE_LINES) {
        let below = &lines[at + 1..];
        if let Some(names) = line.strip_prefix(W3C_FIELDS) {
            tables.extend(table_under(names.trim(), W3C_DELIMITER, below));
        } else {
            for delimiter in DELIMITERS {
                tables.extend(table_under(line, *delimiter, below));
            }
        }
    }
    tables
}

/// The table that `lines` make, if `header` names its columns.
fn table_under(header: &str, delimiter: u8, lines: &[&str]) -> Option<TableFormat> {
    let columns = column_names(header, delimiter)?;
    let named = columns.iter().filter(|name| !name.is_empty()).count();

    let text = lines[..lines.len().min(SAMPLE_LINES)].join("\n");
    let mut rows = rows_of(&text, delimiter);
    let all_rows = rows.len();
    rows.retain(|row| (named..=columns.len()).contains(&row.len()));
    if rows.is_empty() || rows.len() * 2 < all_rows {
        return None;
    }

    let sample = TableSample { roles: columns.iter().map(|name| role_of(name)).collect(), rows };
    let time = sample.time_column();
    let duration = sample.first_column(|role| matches!(role, Role::Duration(_)));
    Some(TableFormat {
        delimiter,
        columns,
        time,
        date: time.and_then(|time| sample.date_column(time)),
        level: sample.level_column(),
        status: sample.first_column(|role| role == Role::Status),
        message: sample.message_column(),
        duration,
        decimal_comma: duration.is_some_and(|column| sample.has_decimal_comma(column)),
    })
}

/// The cells of `header`, if at least two are names and the others are blank.
fn column_names(header: &str, delimiter: u8) -> Option<Vec<String>> {
    let mut names = Vec::new();
    for cell in Cells::new(header, delimiter) {
        let name = cell.text().trim().to_owned();
        if !name.is_empty() && !is_name(&name) {
            return None;
        }
        names.push(name);
    }
    let named = names.iter().filter(|name| !name.is_empty()).count();
    if named < 2 { None } else { Some(names) }
}

fn is_name(text: &str) -> bool {
    text.len() < TOO_LONG_FOR_A_NAME
        && text.starts_with(|c: char| c.is_alphabetic() || "@_#".contains(c))
        && !text.contains(['=', '{'])
        && Stamp::from_value(text).is_none()
}

fn role_of(name: &str) -> Option<Role> {
    keys::role(&name.to_lowercase())
        .or_else(|| keys::role(name))
        .or_else(|| keys::likely_role(name))
}

/// The cells of each row that is neither a comment nor empty.
fn rows_of(mut text: &str, delimiter: u8) -> Vec<Vec<Cow<'_, str>>> {
    let mut rows = Vec::new();
    while !text.is_empty() {
        let mut row = Vec::new();
        let mut length = 0;
        for cell in Cells::new(text, delimiter) {
            row.push(cell.text());
            length = cell.offset + cell.written.len();
        }
        if !text.starts_with('#') && row.iter().any(|cell| !cell.is_empty()) {
            rows.push(row);
        }
        text = text.get(length + 1..).unwrap_or_default();
    }
    rows
}

/// The first rows of a table, and what the name of each column suggests.
struct TableSample<'a> {
    roles: Vec<Option<Role>>,
    rows: Vec<Vec<Cow<'a, str>>>,
}

impl TableSample<'_> {
    fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().filter_map(move |row| row.get(column)).map(|cell| cell.as_ref())
    }

    /// Whether `test` holds for the cell in more than half of the rows.
    fn mostly(&self, column: usize, test: fn(&str) -> bool) -> bool {
        self.cells(column).filter(|cell| test(cell)).count() * 2 > self.rows.len()
    }

    /// The column with the lowest rank, and of equals the first.
    fn best_column(&self, rank: impl Fn(usize) -> Option<u8>) -> Option<usize> {
        let ranked = (0..self.roles.len()).filter_map(|column| Some((rank(column)?, column)));
        ranked.min().map(|(_, column)| column)
    }

    fn first_column(&self, wanted: fn(Role) -> bool) -> Option<usize> {
        self.roles.iter().position(|role| role.is_some_and(wanted))
    }

    fn time_column(&self) -> Option<usize> {
        self.best_column(|column| {
            let rank = match self.roles[column] {
                Some(Role::Time(rank)) => rank,
                _ if self.mostly(column, |cell| cell.contains(':')) => RANK_BY_CONTENT,
                _ => return None,
            };
            if !self.mostly(column, |cell| Stamp::from_value(cell).is_some()) {
                return None;
            }
            let has_time_of_day =
                self.mostly(column, |cell| cell.contains(':') || Stamp::from_epoch(cell).is_some());
            Some(if has_time_of_day { rank } else { RANK_OF_DATES })
        })
    }

    /// The column of the date, if that of the time lacks it.
    fn date_column(&self, time_column: usize) -> Option<usize> {
        fn lacks_date(cell: &str) -> bool {
            Stamp::from_value(cell).is_some_and(|stamp| stamp.date == Date::Absent)
        }
        fn is_date(cell: &str) -> bool {
            cell.contains(['-', '/', '.'])
                && Stamp::from_value(cell).is_some_and(|stamp| stamp.date != Date::Absent)
        }
        if !self.mostly(time_column, lacks_date) {
            return None;
        }
        (0..self.roles.len()).find(|column| self.mostly(*column, is_date))
    }

    fn level_column(&self) -> Option<usize> {
        // Words such as `success` and `note` are levels only in a column that is named so.
        fn is_plainly_level(cell: &str) -> bool {
            Level::from_word(cell)
                .is_some_and(|level| cell.to_ascii_lowercase().starts_with(level.name()))
        }
        self.best_column(|column| match self.roles[column] {
            Some(Role::Level(rank)) => Some(rank),
            _ if self.mostly(column, is_plainly_level) => Some(RANK_BY_CONTENT),
            _ => None,
        })
    }

    fn message_column(&self) -> Option<usize> {
        self.best_column(|column| match self.roles[column] {
            Some(Role::Message(rank)) => Some(rank),
            _ => None,
        })
    }

    /// Three digits after a comma could be thousands; any other count cannot.
    fn has_decimal_comma(&self, column: usize) -> bool {
        let mut endings = self.cells(column).filter_map(|cell| cell.rsplit_once(','));
        endings.any(|(_, decimals)| decimals.len() != 3 && !decimals.contains('.'))
    }
}
