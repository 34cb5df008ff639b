//! Which columns the table has, and how wide they are.

use crate::engine::query::{Field, Named};
use crate::ui::app::App;

/// A narrower table leaves out the usual columns that the record's panel has too, so that messages can be read.
const ROOMY_WIDTH: f64 = 680.0;

/// Those that the query or the user chose, and the extracted fields.
pub fn chosen_columns(app: &App) -> Vec<Named> {
    if let Some(columns) = &app.query.columns {
        return columns.clone();
    }
    let extracted = &app.query.extracted;
    let named = |name: String| {
        let known = extracted.iter().find(|known| known.name == name);
        known.cloned().unwrap_or_else(|| Named::field(name))
    };
    let mut columns: Vec<Named> = app.state.columns().into_iter().map(named).collect();
    for field in extracted {
        if !columns.contains(field) {
            columns.push(field.clone());
        }
    }
    columns
}

pub fn shown_columns(app: &App, width: f64) -> Vec<Named> {
    let mut columns = chosen_columns(app);
    if app.query.columns.is_none() && app.state.desk.columns.is_empty() {
        let is_narrow = width > 0.0 && width < ROOMY_WIDTH;
        columns.retain(|column| match column.expr.field() {
            Some(Field::Source) => !is_narrow,
            Some(Field::Duration) => !is_narrow && app.scope.snapshot.has_durations(),
            _ => true,
        });
    }
    columns
}

/// As a track of a CSS grid.
pub fn usual_width(app: &App, field: Option<&Field>, with_dates: bool) -> String {
    let characters = match field {
        Some(Field::Message | Field::Raw | Field::Pattern) => {
            return "minmax(190px,1fr)".to_owned();
        }
        Some(Field::Time) if with_dates => 26,
        Some(Field::Time) => 15,
        Some(Field::Level | Field::Line | Field::Record) => 9,
        Some(Field::Source) => {
            let names = app
                .scope
                .snapshot
                .open_sources()
                .filter_map(|source| source.name.rsplit('/').next());
            (names.map(str::len).max().unwrap_or(0) + 3).clamp(11, 24)
        }
        _ => 16,
    };
    format!("{characters}ch")
}
