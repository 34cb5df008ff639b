//! Which of the chosen columns the table has room for, and how wide each is.
//!
//! Messages keep most of the width. The usual columns give way to them, since the record's panel
//! has all that they say; a column that the user added never does.

use std::collections::BTreeMap;

use crate::engine::query::{Field, Named};

/// The share of the table that is kept for messages.
const MESSAGE_SHARE: f64 = 0.55;
/// Of the table's font, in pixels.
const CHARACTER_WIDTH: f64 = 7.3;

// Widths in characters. Each has room for its usual text and for padding.
const DATE_AND_TIME: usize = 26;
const TIME_OF_DAY: usize = 15;
const SHORT_VALUE: usize = 8;
const USUAL_VALUE: usize = 16;
const PADDING: usize = 3;
const NARROWEST_SOURCE: usize = 11;
const WIDEST_SOURCE: usize = 34;

/// The widths, in pixels, that the user has given to columns, by their names.
pub type Widths = BTreeMap<String, f64>;

#[derive(Clone, PartialEq)]
pub struct TableLayout {
    pub columns: Vec<Named>,
    pub with_dates: bool,
    /// In characters.
    source_width: usize,
}

impl TableLayout {
    pub fn new(columns: Vec<Named>, with_dates: bool, longest_source: usize) -> Self {
        let source_width = (longest_source + PADDING).clamp(NARROWEST_SOURCE, WIDEST_SOURCE);
        Self { columns, with_dates, source_width }
    }

    /// Gives up one thing after another until messages have their share of `table_width`. Only
    /// columns that are `optional` go.
    pub fn fit(&mut self, table_width: f64, optional: &[Field]) {
        let room = (table_width * (1.0 - MESSAGE_SHARE) / CHARACTER_WIDTH) as usize;
        if self.excess(room) > 0 {
            self.remove(Field::Duration, optional);
        }
        // Half a source's name says more than the date does, which the timeline shows too.
        if self.excess(room) > self.source_width / 2 {
            self.with_dates = false;
        }
        let source_width = self.source_width.saturating_sub(self.excess(room));
        self.source_width = source_width.max(NARROWEST_SOURCE);
        if self.excess(room) > 0 {
            self.remove(Field::Source, optional);
        }
    }

    /// Removes the column of `field`, if it is `optional`.
    pub fn remove(&mut self, field: Field, optional: &[Field]) {
        if optional.contains(&field) {
            self.columns.retain(|column| !column.expr.is(&field));
        }
    }

    /// By how many characters the columns beside the message are wider than `room`.
    fn excess(&self, room: usize) -> usize {
        let widths = self.columns.iter().filter_map(|column| self.characters(column));
        widths.sum::<usize>().saturating_sub(room)
    }

    /// `None` for a column that takes the width that is left.
    fn characters(&self, column: &Named) -> Option<usize> {
        match column.expr.field() {
            Some(Field::Message | Field::Raw | Field::Pattern) => None,
            Some(Field::Time) if self.with_dates => Some(DATE_AND_TIME),
            Some(Field::Time) => Some(TIME_OF_DAY),
            Some(Field::Level | Field::Line | Field::Record) => Some(SHORT_VALUE),
            Some(Field::Source) => Some(self.source_width),
            _ => Some(USUAL_VALUE),
        }
    }

    /// The columns' widths, as the tracks of a CSS grid.
    pub fn grid_tracks(&self, widths: &Widths) -> String {
        let mut tracks = Vec::new();
        for column in &self.columns {
            tracks.push(match (widths.get(&column.name), self.characters(column)) {
                (Some(pixels), _) => format!("{pixels}px"),
                (None, None) => "minmax(190px,1fr)".to_owned(),
                (None, Some(width)) if column.expr.is(&Field::Time) => format!("{width}ch"),
                // Many added columns shrink before any is pushed out of view.
                (None, Some(width)) => format!("minmax({SHORT_VALUE}ch,{width}ch)"),
            });
        }
        tracks.join(" ")
    }
}
