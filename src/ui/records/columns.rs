//! Which columns the table has.

use yew::prelude::*;

use super::layout::TableLayout;
use crate::engine::base::time::DAY;
use crate::engine::query::jobs::Census;
use crate::engine::query::{Field, Named, Query, Sort};
use crate::engine::session::Scope;
use crate::ui::app::{use_query, use_selector};
use crate::ui::providers::{use_census, use_results, use_scope};
use crate::ui::state::columns_or_usual;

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

/// The `columns`, less the usual ones that would be empty or have no room.
#[hook]
pub fn use_layout(columns: &[Named], table_width: f64) -> TableLayout {
    let scope = use_scope();
    let query = use_query();
    let census = use_census();
    let sort = use_results().view.map(|view| view.select.sort.clone()).unwrap_or_default();
    let chosen = use_selector(|state| state.desk.columns.clone());

    let with_dates = scope.span().is_some_and(|span| span.length() > DAY);
    let sources = scope.snapshot.open_sources();
    let longest_source = sources.map(|source| source.label.len()).max().unwrap_or(0);
    let mut layout = TableLayout::new(columns.to_vec(), with_dates, longest_source);
    if query.columns.is_some() {
        return layout;
    }
    let optional = optional_fields(&chosen, &sort);
    for field in empty_fields(&scope, census.as_deref()) {
        layout.remove(field, &optional);
    }
    // It is zero until it has been measured.
    if table_width > 0.0 {
        layout.fit(table_width, &optional);
    }
    layout
}

/// The fields of the columns that the user has not asked for, by adding them or by sorting.
fn optional_fields(chosen: &[String], sort: &Sort) -> Vec<Field> {
    // A column that is added goes to the end, so it is out of the usual order.
    let mut usual = columns_or_usual(&[]).into_iter();
    let mut optional = Vec::new();
    for name in columns_or_usual(chosen) {
        if !usual.any(|usual| usual == name) {
            break;
        }
        optional.push(Field::named(&name));
    }
    optional.retain(|field| !sort.0.iter().any(|by| by.expr.is(field)));
    optional
}

/// The usual fields that no record has. `census` is of the records that match.
fn empty_fields(scope: &Scope, census: Option<&Census>) -> Vec<Field> {
    // A sample may have missed the few records that have a field.
    let census = census.filter(|census| !census.sampled && census.records > 0);
    let is_missing = |name| census.is_some_and(|census| !census.fields.contains_key(name));
    let mut empty = Vec::new();
    if is_missing("duration") || scope.blocks().all(|block| block.durations == 0) {
        empty.push(Field::Duration);
    }
    if is_missing("level") {
        empty.push(Field::Level);
    }
    if scope.snapshot.complete && scope.whole_span().is_none() {
        empty.push(Field::Time);
    }
    empty
}
