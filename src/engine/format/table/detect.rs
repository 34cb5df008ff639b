//! Telling a table from other text, and finding its header row.

use std::borrow::Cow;

use super::TableFormat;
use super::cells::{Cells, SPACES};
use super::columns::TableSample;
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::Stamp;
use crate::engine::format::general::General;
use crate::engine::format::keys::{self, Role};
use crate::engine::format::{Format, stack};

/// How many lines of title may stand above the header.
const TITLE_LINES: usize = 12;
/// Enough lines to see what a column mostly holds.
const SAMPLE_LINES: usize = 200;
/// Anything as long is a sentence, not the name of a column.
const TOO_LONG_FOR_A_NAME: usize = 64;
/// Without delimiters or without a header, fewer columns are too easily found in plain text.
const LEAST_DOUBTFUL_COLUMNS: usize = 3;

const DELIMITERS: &[u8] = b",;\t|";
const W3C_FIELDS: &str = "#Fields: ";

type Row<'a> = Vec<Cow<'a, str>>;

impl TableFormat {
    /// Looks for a table that is a log: one with times, or with levels and messages. Its header
    /// is one of the first `lines_above_records`.
    pub fn detect(lines: &[&str], lines_above_records: usize) -> Option<Self> {
        let is_log = |table: &Self| {
            table.time.is_some() || (table.level.is_some() && table.message.is_some())
        };
        candidates(lines, lines_above_records)
            .into_iter()
            .filter(is_log)
            .min_by_key(Self::missing_columns)
    }

    /// Looks for any row of names with rows of the same width below it, or for rows alone.
    pub fn detect_any(lines: &[&str]) -> Option<Self> {
        let with_header =
            candidates(lines, lines.len()).into_iter().min_by_key(Self::missing_columns);
        with_header.or_else(|| Self::detect_without_header(lines, DELIMITERS))
    }

    /// Looks for rows that all have the same width, and a column of times.
    pub fn detect_without_header(lines: &[&str], delimiters: &[u8]) -> Option<Self> {
        delimiters.iter().find_map(|delimiter| table_without_header(lines, *delimiter))
    }

    /// Of a header in two rows, the one that names the columns leaves fewer missing.
    fn missing_columns(&self) -> usize {
        let wanted = [self.time, self.level, self.message, self.duration];
        wanted.iter().filter(|column| column.is_none()).count()
    }
}

fn candidates(lines: &[&str], lines_above_records: usize) -> Vec<TableFormat> {
    let mut tables = Vec::new();
    for (at, line) in lines.iter().enumerate().take(TITLE_LINES.min(lines_above_records)) {
        let below = &lines[at + 1..];
        if let Some(names) = line.strip_prefix(W3C_FIELDS) {
            tables.extend(table_under(names.trim(), SPACES, below));
            continue;
        }
        // Neither a record of a log nor a line of a stack trace is a title.
        let is_record =
            General::default().header(line).is_some_and(|header| header.level.is_some());
        if is_record || stack::opens(line) || stack::surely_continues(line) {
            break;
        }
        let before = tables.len();
        for delimiter in DELIMITERS {
            tables.extend(table_under(line, *delimiter, below));
        }
        if tables.len() == before {
            tables.extend(spaced_table_under(line, below));
        }
    }
    tables
}

fn sample_of(lines: &[&str]) -> String {
    lines[..lines.len().min(SAMPLE_LINES)].join("\n")
}

/// The table that `lines` make, if `header` names its columns.
fn table_under(header: &str, delimiter: u8, lines: &[&str]) -> Option<TableFormat> {
    let columns = column_names(header, delimiter)?;
    if delimiter == b',' && have_comma_in_times(lines) {
        return None;
    }
    let mut table = TableFormat { delimiter, columns, ..TableFormat::default() };
    let text = sample_of(lines);
    let mut rows = rows_of(&text, &table);
    name_unnamed_column(&mut table.columns, &rows);

    let named = table.columns.iter().filter(|name| !name.is_empty()).count();
    let all_rows = rows.len();
    rows.retain(|row| (named..=table.columns.len()).contains(&row.len()));
    if rows.is_empty() || rows.len() * 2 < all_rows {
        return None;
    }
    TableSample::new(&table.columns, rows).assign_roles(&mut table);
    Some(table)
}

/// Event Viewer names no column for the message, which comes last. R names none for the number of
/// the row, which comes first.
fn name_unnamed_column(columns: &mut Vec<String>, rows: &[Row]) {
    let wider: Vec<&Row> = rows.iter().filter(|row| row.len() == columns.len() + 1).collect();
    if columns.len() < LEAST_DOUBTFUL_COLUMNS || wider.len() * 2 <= rows.len() {
        return;
    }
    let role = |name: &String| keys::role_in_any_case(name);
    let Some(time) = columns.iter().position(|name| matches!(role(name), Some(Role::Time(_))))
    else {
        return;
    };
    if wider.iter().all(|row| Stamp::from_value(&row[time]).is_none()) {
        columns.insert(0, "row".to_owned());
    } else if columns.iter().any(|name| matches!(role(name), Some(Role::Message(_)))) {
        columns.push(numbered_name(columns.len()));
    } else {
        columns.push("message".to_owned());
    }
}

/// Columns between spaces. Any sentence could pass for their header, so it must name the time, and
/// either name another part of a record or have exactly as many words as the rows.
fn spaced_table_under(header: &str, lines: &[&str]) -> Option<TableFormat> {
    let columns = column_names(header.trim_start_matches(['#', ' ']), SPACES)?;
    let roles: Vec<Option<Role>> =
        columns.iter().map(|name| keys::role_in_any_case(name)).collect();
    let is_time = |role: &Option<Role>| matches!(role, Some(Role::Time(_)));
    let time = roles.iter().position(is_time)?;
    if columns.len() < LEAST_DOUBTFUL_COLUMNS
        || columns.iter().any(|name| name.ends_with([':', ',', '.']))
    {
        return None;
    }
    let mut table = TableFormat {
        delimiter: SPACES,
        is_spaced: true,
        columns,
        time: Some(time),
        ..TableFormat::default()
    };
    if roles.get(time + 1).is_some_and(is_time) {
        table.date = Some(time);
    }

    let text = sample_of(lines);
    let mut rows = rows_of(&text, &table);
    let all_rows = rows.len();
    rows.retain(|row| row.len() == table.columns.len());
    let ends_in_one_word = |row: &Row| row.last().is_some_and(|cell| !cell.contains(' '));
    let names_more = roles.iter().any(|role| role.is_some() && !is_time(role));
    if rows.len() * 2 <= all_rows || !(names_more || rows.iter().all(ends_in_one_word)) {
        return None;
    }
    table.date = None;
    TableSample::new(&table.columns, rows).assign_roles(&mut table);
    if is_time(&roles[table.time?]) { Some(table) } else { None }
}

fn table_without_header(lines: &[&str], delimiter: u8) -> Option<TableFormat> {
    let width = Cells::new(lines.first()?, delimiter).count();
    if width < LEAST_DOUBTFUL_COLUMNS || (delimiter == b',' && have_comma_in_times(lines)) {
        return None;
    }
    let columns = (0..width).map(numbered_name).collect();
    let mut table = TableFormat { delimiter, columns, ..TableFormat::default() };
    let text = sample_of(lines);
    let mut rows = rows_of(&text, &table);
    // The sample may end within a row.
    rows.pop_if(|row| row.len() < width);
    if rows.len() < 2 || rows.iter().any(|row| row.len() != width) {
        return None;
    }
    // Only in the first column is a bare number surely a time.
    if Stamp::from_epoch(&rows[0][0]).is_some()
        && Stamp::read_doubtful(&mut Cursor::new(&rows[0][0])).is_some()
    {
        table.columns[0] = "time".to_owned();
    }
    let sample = TableSample::new(&table.columns, rows);
    sample.assign_roles(&mut table);
    if !sample.mostly(table.time?, |cell| Stamp::from_whole_value(cell).is_some()) {
        return None;
    }
    table.message = sample.wordiest_column([table.time, table.date]);
    let found = [
        (table.time, "time"),
        (table.date, "date"),
        (table.level, "level"),
        (table.message, "message"),
    ];
    for (column, name) in found {
        if let Some(column) = column {
            table.columns[column] = name.to_owned();
        }
    }
    Some(table)
}

fn numbered_name(column: usize) -> String {
    format!("column{}", column + 1)
}

/// Whether most lines start like `2025-03-07 09:15:02,004 INFO`, whose comma parts no cells.
fn have_comma_in_times(lines: &[&str]) -> bool {
    let has_comma_in_time = |line: &&&str| {
        let mut cursor = Cursor::new(line);
        cursor.eat(b'[');
        Stamp::read(&mut cursor).is_some()
            && line[..cursor.position()].contains(',')
            && matches!(cursor.peek(), Some(b' ' | b']' | b':'))
    };
    let first_lines = &lines[..lines.len().min(TITLE_LINES)];
    first_lines.iter().filter(has_comma_in_time).count() * 2 > first_lines.len()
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
        && text.contains('(') == text.contains(')')
        && Stamp::from_value(text).is_none()
}

/// The cells of each row that is neither a comment nor empty.
fn rows_of<'a>(mut text: &'a str, table: &TableFormat) -> Vec<Row<'a>> {
    let mut rows = Vec::new();
    while !text.is_empty() {
        let mut row = Vec::new();
        let mut length = 0;
        for cell in table.cells(text) {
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
