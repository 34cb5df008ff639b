//! Which columns the table has, and how wide they are.

use std::collections::BTreeMap;

use crate::engine::query::{Field, Named, Query};
use crate::engine::session::Snapshot;
use crate::ui::state::columns_or_usual;
use crate::ui::text::file_name;

/// A narrower table leaves out the usual columns that the record's panel has too, so that messages
/// can be read.
const ROOMY_WIDTH: f64 = 680.0;

/// The widths, in pixels, that the user has given to columns, by their names.
pub type Widths = BTreeMap<String, f64>;

/// The columns that the query names, or else the user's `chosen` ones and the extracted fields.
pub fn chosen_columns(query: &Query, chosen: &[String]) -> Vec<Named> {
    if let Some(columns) = &query.columns {
        return columns.clone();
    }
    let mut columns = Vec::new();
    for name in columns_or_usual(chosen) {
        match query.extracted.iter().find(|extracted| extracted.name == name) {
            Some(extracted) => columns.push(extracted.clone()),
            None => columns.push(Named::field(name)),
        }
    }
    for extracted in &query.extracted {
        if !columns.contains(extracted) {
            columns.push(extracted.clone());
        }
    }
    columns
}

/// The chosen columns, less the usual ones that would be empty or have no room.
pub fn shown_columns(
    query: &Query,
    chosen: &[String],
    snapshot: &Snapshot,
    table_width: f64,
) -> Vec<Named> {
    let mut columns = chosen_columns(query, chosen);
    if query.columns.is_none() && chosen.is_empty() {
        let is_narrow = table_width > 0.0 && table_width < ROOMY_WIDTH;
        columns.retain(|column| match column.expr.field() {
            Some(Field::Source) => !is_narrow,
            Some(Field::Duration) => !is_narrow && snapshot.has_durations(),
            _ => true,
        });
    }
    columns
}

/// The columns' widths, as the tracks of a CSS grid.
pub fn grid_tracks(
    columns: &[Named],
    widths: &Widths,
    snapshot: &Snapshot,
    with_dates: bool,
) -> String {
    let track = |column: &Named| match widths.get(&column.name) {
        Some(width) => format!("{width}px"),
        None => usual_width(column.expr.field(), snapshot, with_dates),
    };
    columns.iter().map(track).collect::<Vec<_>>().join(" ")
}

fn usual_width(field: Option<&Field>, snapshot: &Snapshot, with_dates: bool) -> String {
    // Each has room for its usual text and three characters of padding.
    let characters = match field {
        Some(Field::Message | Field::Raw | Field::Pattern) => {
            return "minmax(190px,1fr)".to_owned();
        }
        Some(Field::Time) if with_dates => 26,
        Some(Field::Time) => 15,
        Some(Field::Level | Field::Line | Field::Record) => 9,
        Some(Field::Source) => {
            let lengths = snapshot.open_sources().map(|source| file_name(&source.name).len());
            (lengths.max().unwrap_or(0) + 3).clamp(11, 24)
        }
        _ => 16,
    };
    format!("{characters}ch")
}
