//! Tables whose columns are lined up with spaces.

/// Names of columns that have a space in them. Any other space parts two columns.
const NAMES_OF_TWO_WORDS: [&str; 10] = [
    "LAST SEEN",
    "FIRST SEEN",
    "NOMINATED NODE",
    "READINESS GATES",
    "NODE SELECTOR",
    "ACCESS MODES",
    "RECLAIM POLICY",
    "LAST SCHEDULE",
    "CONTAINER ID",
    "POD ID",
];

pub struct Heading<'t> {
    /// Each name, and the place of its first character.
    columns: Vec<(&'t str, usize)>,
}

impl<'t> Heading<'t> {
    pub fn parse(line: &'t str) -> Self {
        let mut columns = Vec::new();
        let mut rest = line.trim_start();
        while let Some(word) = rest.split_whitespace().next() {
            let longer = NAMES_OF_TWO_WORDS.iter().find(|name| rest.starts_with(**name));
            let (name, after) = rest.split_at(longer.map_or(word.len(), |name| name.len()));
            columns.push((name, line.len() - rest.len()));
            rest = after.trim_start();
        }
        Self { columns }
    }

    pub fn names(&self) -> impl Iterator<Item = &'t str> {
        self.columns.iter().map(|(name, _)| *name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }

    /// `None` if `line` is no row of this table.
    pub fn row(&self, line: &'t str) -> Option<Row<'_, 't>> {
        let cells = self.aligned_cells(line).or_else(|| self.parted_cells(line))?;
        Some(Row { heading: self, cells })
    }

    /// Only places tell which cells are empty.
    fn aligned_cells(&self, line: &'t str) -> Option<Vec<&'t str>> {
        let mut cells = Vec::new();
        let mut rest = line;
        for (_, start) in self.columns.iter().skip(1).rev() {
            let (before, cell) = rest.split_at_checked((*start).min(rest.len()))?;
            let is_cut_in_two = !cell.is_empty() && !before.ends_with("  ");
            let is_indented = cell.starts_with(' ') && !cell.trim().is_empty();
            if is_cut_in_two || is_indented {
                return None;
            }
            cells.push(cell.trim());
            rest = before;
        }
        cells.push(rest.trim());
        cells.reverse();
        let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
        // Only the last, a message, may have a wide space in it.
        let are_single = cells.iter().rev().skip(1).all(|cell| !cell.contains("  "));
        (filled > 1 && are_single).then_some(cells)
    }

    /// `--watch` and `grep` put rows of other widths under one heading, and a paste may lose spaces.
    fn parted_cells(&self, line: &'t str) -> Option<Vec<&'t str>> {
        let is_lined_up = line.trim().contains("  ") || line.contains('\t');
        let mut cells = Vec::new();
        let mut rest = line.trim();
        while cells.len() + 1 < self.columns.len() {
            let end = if is_lined_up { end_of_wide_cell(rest) } else { end_of_word(rest) }?;
            cells.push(&rest[..end]);
            rest = rest[end..].trim_start();
        }
        cells.push(rest);
        Some(cells)
    }
}

fn end_of_wide_cell(text: &str) -> Option<usize> {
    [text.find("  "), text.find('\t')].into_iter().flatten().min()
}

/// What follows in brackets belongs to the word, as in `5 (2m ago)`.
fn end_of_word(text: &str) -> Option<usize> {
    let end = text.find(' ')?;
    if text[end..].starts_with(" (") { Some(text.find(") ")? + 1) } else { Some(end) }
}

pub struct Row<'h, 't> {
    heading: &'h Heading<'t>,
    cells: Vec<&'t str>,
}

impl<'t> Row<'_, 't> {
    pub fn has(&self, column: &str) -> bool {
        self.heading.has(column)
    }

    /// Empty if there is no such column, or it says `<none>`.
    pub fn get(&self, column: &str) -> &'t str {
        let place = self.heading.names().position(|name| name == column);
        let cell = place.and_then(|place| self.cells.get(place)).copied().unwrap_or_default();
        if matches!(cell, "<none>" | "<unset>") { "" } else { cell }
    }

    pub fn count(&self, column: &str) -> u64 {
        self.get(column).parse().unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cells<'t>(heading: &'t str, line: &'t str) -> Option<Vec<&'t str>> {
        Some(Heading::parse(heading).row(line)?.cells)
    }

    #[test]
    fn a_row_is_read_however_it_is_spaced() {
        let heading = "NAME   RESTARTS     AGE";
        for line in ["oven   5 (2m ago)   9m", "oven-7  5 (2m ago)  9m", "oven 5 (2m ago) 9m"] {
            assert_eq!(cells(heading, line).unwrap()[1..], ["5 (2m ago)", "9m"], "{line}");
        }
        assert_eq!(cells(heading, "oven                9m").unwrap(), ["oven", "", "9m"]);
        assert_eq!(cells(heading, "done"), None);
    }
}
