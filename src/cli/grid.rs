//! Laying out cells in columns for a terminal.

use unicode_width::UnicodeWidthStr;

use crate::engine::output::terminal::escape;

/// A longer cell sticks out of its column, so that it does not push every other row apart.
const WIDEST_COLUMN: usize = 100;

pub struct GridColumn<'a> {
    name: &'a str,
    aligns_right: bool,
}

impl<'a> GridColumn<'a> {
    pub fn text(name: &'a str) -> Self {
        Self { name, aligns_right: false }
    }

    pub fn numbers(name: &'a str) -> Self {
        Self { name, aligns_right: true }
    }
}

/// A line of headings and a line for each row, with control characters escaped.
pub fn grid(columns: &[GridColumn], rows: impl Iterator<Item = Vec<String>>) -> String {
    let headings = columns.iter().map(|column| escape(column.name).into_owned()).collect();
    let mut lines: Vec<Vec<String>> = vec![headings];
    for row in rows {
        lines.push(row.iter().map(|cell| escape(cell).into_owned()).collect());
    }

    let mut widths = vec![0; columns.len()];
    for cells in &lines {
        for (width, cell) in widths.iter_mut().zip(cells) {
            *width = cell.width().min(WIDEST_COLUMN).max(*width);
        }
    }

    let mut text = String::new();
    for cells in &lines {
        let mut padded = Vec::new();
        for (at, cell) in cells.iter().enumerate() {
            let padding = " ".repeat(widths[at].saturating_sub(cell.width()));
            if columns[at].aligns_right {
                padded.push(format!("{padding}{cell}"));
            } else {
                padded.push(format!("{cell}{padding}"));
            }
        }
        text.push_str(padded.join("  ").trim_end());
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_align_right_and_wide_characters_take_two_places() {
        let columns = [GridColumn::text("city"), GridColumn::numbers("count")];
        let rows = [["東京都", "7"], ["Ulm", "12"]].map(|row| row.map(str::to_owned).to_vec());
        assert_eq!(
            grid(&columns, rows.into_iter()),
            "city    count\n東京都      7\nUlm        12\n"
        );
    }
}
