//! What the columns of a table hold, judged by their names and their first cells.

use std::borrow::Cow;

use super::TableFormat;
use super::numbers::{self, evident_decimal_mark};
use crate::engine::base::time::{Date, Stamp};
use crate::engine::format::keys::{self, Role};

/// A column that only its cells give away ranks below any with a telling name.
const RANK_BY_CONTENT: u8 = 20;
/// A column of dates without times of day is the last resort for the time. So is one of numbers
/// for the level, since their scale is a guess.
const LAST_RESORT: u8 = 30;

/// The first rows of a table, and what the name of each column suggests.
pub struct TableSample<'a> {
    roles: Vec<Option<Role>>,
    rows: Vec<Vec<Cow<'a, str>>>,
}

impl<'a> TableSample<'a> {
    pub fn new(columns: &[String], rows: Vec<Vec<Cow<'a, str>>>) -> Self {
        Self { roles: columns.iter().map(|name| keys::role_in_any_case(name)).collect(), rows }
    }

    /// Tells `table` which of its columns hold what.
    pub fn assign_roles(&self, table: &mut TableFormat) {
        table.time = self.time_column();
        if let Some(time) = table.time {
            table.date = self.date_column(time);
            table.time_is = keys::time_is(&table.columns[time]);
        }
        table.level = self.level_column();
        table.status = self.first_column(|role| role == Role::Status);
        table.message = self.message_column();
        table.duration = self.first_column(|role| matches!(role, Role::Duration(_)));
        table.decimal_comma = self.has_decimal_commas(table);
        super::spans::detect(self, table);
    }

    /// The column with the most words in it, if its cells are sentences.
    pub fn wordiest_column(&self, except: [Option<usize>; 2]) -> Option<usize> {
        let spaces = |column: &usize| {
            self.cells(*column).map(|cell| cell.matches(' ').count()).sum::<usize>()
        };
        let columns = (0..self.roles.len()).filter(|column| !except.contains(&Some(*column)));
        columns.max_by_key(spaces).filter(|column| spaces(column) > 0)
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().filter_map(move |row| row.get(column)).map(|cell| cell.as_ref())
    }

    /// Whether `test` holds for the cell in more than half of the rows.
    pub fn mostly(&self, column: usize, test: fn(&str) -> bool) -> bool {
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
            Some(if has_time_of_day { rank } else { LAST_RESORT })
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
            let is_audit = cell.starts_with("Audit ");
            keys::level(b"level", cell).is_some_and(|level| {
                is_audit || cell.to_ascii_lowercase().starts_with(level.name())
            })
        }
        // CloudFront calls a 404 an `Error`, so a status goes before any column that is not named so.
        let has_status = self
            .first_column(|role| role == Role::Status)
            .is_some_and(|column| self.mostly(column, is_number));
        self.best_column(|column| match self.roles[column] {
            Some(Role::Level(_)) if self.mostly(column, is_number) => Some(LAST_RESORT),
            Some(Role::Level(rank)) => Some(rank),
            _ if !has_status && self.mostly(column, is_plainly_level) => Some(RANK_BY_CONTENT),
            _ => None,
        })
    }

    fn message_column(&self) -> Option<usize> {
        self.best_column(|column| match self.roles[column] {
            Some(Role::Message(rank)) if !self.mostly(column, is_number) => Some(rank),
            _ => None,
        })
    }

    /// Spreadsheets part cells by semicolons where the decimal mark is a comma. Elsewhere `1,2` may
    /// be a list, so only the durations can show that.
    fn has_decimal_commas(&self, table: &TableFormat) -> bool {
        let has_semicolons = table.delimiter == b';';
        let mut with_comma = false;
        let mut marks = Vec::new();
        for column in 0..self.roles.len() {
            if table.delimiter != b',' || table.duration == Some(column) {
                for cell in self.cells(column) {
                    let amount = cell.trim_end_matches(|c: char| c.is_alphabetic() || c == ' ');
                    with_comma |= amount.contains(',') && numbers::plain(amount, ',').is_some();
                    marks.extend(evident_decimal_mark(amount));
                }
            }
        }
        let commas = marks.iter().filter(|mark| **mark == ',').count();
        if marks.is_empty() { has_semicolons && with_comma } else { commas * 2 > marks.len() }
    }
}

fn is_number(cell: &str) -> bool {
    cell.parse::<i64>().is_ok()
}
