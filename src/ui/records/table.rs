//! The virtual table. It holds only the rows around those on the screen.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use yew::prelude::*;

use super::cells::{cell, use_marker};
use super::columns::{shown_columns, usual_width};
use super::heading::heading;
use super::scroll::{ROW_HEIGHT, use_scroll};
use super::{copy, position};
use crate::engine::base::time::DAY;
use crate::engine::query::jobs::{Row, Rows};
use crate::engine::query::{Field, Named};
use crate::engine::session::{View, analysis};
use crate::ui::app::App;
use crate::ui::hooks::{Outcome, use_app, use_size, use_work};
use crate::ui::state::{Action, Cursor};
use crate::ui::widgets::{button, level_class, message, when};

/// Rows are fetched in steps of this many, with one step to spare on each side.
const STEP: u64 = 30;
/// No cell shows more of its text.
const CELL_BYTES: usize = 2000;

struct Fetched {
    view: Rc<View>,
    columns: Vec<Named>,
    first: u64,
    rows: Vec<Row>,
}

impl Fetched {
    fn row(&self, number: u64) -> Option<&Row> {
        self.rows.get(number.checked_sub(self.first)? as usize)
    }
}

#[hook]
fn use_rows(app: &App, columns: &[Named], shown: Range<u64>) -> Outcome<Fetched> {
    let job = Rows {
        columns: columns.to_vec(),
        extracted: app.query.extracted.clone(),
        most_bytes: Some(CELL_BYTES),
    };
    let first = (shown.start / STEP).saturating_sub(1) * STEP;
    let wanted = first..first + 3 * STEP + (shown.end - shown.start);
    let (session, scope) = (app.session(), app.scope.clone());
    use_work((app.view.clone(), wanted, job), |(view, wanted, job)| async move {
        let Some(view) = view else { return futures::future::pending().await };
        if job.columns.iter().any(|column| column.expr.is(&Field::Pattern)) {
            analysis::prepare_patterns(&session, &scope).await?;
        }
        let columns = job.columns.clone();
        let rows = view.rows(&session, wanted, job).await?;
        Ok(Fetched { view, columns, first, rows })
    })
}

/// The selected rows, where there are several.
#[hook]
fn use_marked(app: &App) -> Range<u64> {
    let session = app.session();
    let several = app.state.place.cursor.filter(|cursor| cursor.at != cursor.from);
    let marked = use_work(several.zip(app.view.clone()), |inputs| async move {
        let Some((cursor, view)) = inputs else { return Ok(0..0) };
        copy::marked_rows(&session, &view, cursor).await
    });
    marked.value.as_deref().filter(|_| several.is_some()).cloned().unwrap_or_default()
}

#[function_component]
pub fn Table() -> Html {
    let app = use_app();
    let node = use_node_ref();
    let marker = use_marker(&app);
    let widths = use_state(BTreeMap::<String, f64>::new);
    let (width, height) = use_size(&node);
    let columns = shown_columns(&app, width);
    let total = app.view.as_ref().map_or(0, |view| view.total);
    // The headings take one row.
    let fitting = (height / ROW_HEIGHT - 1.0).max(1.0);
    let scroll = use_scroll(&node, total as f64 - if app.state.wrap { 1.0 } else { fitting });
    let top = scroll.position() as u64;
    let fetching = use_rows(&app, &columns, top..top + fitting as u64);
    let fetched = fetching.value.as_deref().filter(|fetched| fetched.columns == columns);
    let drawn = top..total.min(top + fitting as u64 + 2);

    let current = fetched.filter(|fetched| app.view.as_ref() == Some(&fetched.view));
    let records = current.and_then(|fetched| {
        drawn.clone().map(|number| Some((number, fetched.row(number)?.id))).collect()
    });
    position::use_landmark(&app, &scroll, records);
    position::use_motion(&app, &scroll, (height > 0.0).then_some(fitting));
    position::use_wrapped_cursor(&app, &scroll, (width, height));
    let marked = use_marked(&app);

    let several_days = app.scope.span().is_some_and(|span| span.length() > DAY);
    let layout = if several_days { "%Y-%m-%d %H:%M:%S%.3f" } else { "%H:%M:%S%.3f" };
    let place = &app.state.place;
    let row = |number: u64| {
        let Some(row) = fetched.and_then(|fetched| fetched.row(number)) else {
            return html! { <div key={number} class="row waiting" aria-hidden="true"/> };
        };
        let (record, old) = (row.id, place.cursor);
        let onclick = app.act_on(Action::Point).reform(move |click: MouseEvent| {
            Some(Cursor {
                at: record,
                from: old.filter(|_| click.shift_key()).map_or(record, |old| old.from),
            })
        });
        let has_cursor = place.cursor.is_some_and(|cursor| cursor.at.is(record));
        let selected =
            place.selected.is_some_and(|selected| selected.is(record)) || marked.contains(&number);
        let cells = columns.iter().zip(&row.cells).map(|(column, value)| html! { <div role="gridcell" class={column.expr.is(&Field::Duration).then_some("duration")}>{cell(&app, &marker, row, column, value, layout)}</div> });
        html! { <div key={number} role="row" class={classes!("row", level_class(row.level), has_cursor.then_some("cursor"))} aria-rowindex={(number + 2).to_string()} aria-selected={selected.to_string()} {onclick}>{for cells}</div> }
    };
    let track = |column: &Named| match widths.get(&column.name) {
        Some(width) => format!("{width}px"),
        None => usual_width(&app, column.expr.field(), several_days),
    };
    let style = format!(
        "--columns:{};height:{height}px",
        columns.iter().map(track).collect::<Vec<_>>().join(" ")
    );
    let empty =
        app.view.is_some() && total == 0 && app.searching.is_none() && app.scope.snapshot.complete;
    let marked_count = marked.end - marked.start;
    html! {
        <div class={classes!("table", app.state.wrap.then_some("wrap"))} ref={node} tabindex="0" role="region" aria-label="Records" aria-busy={fetching.pending.to_string()}>
            <div class="screen" {style}>
                <div role="grid" aria-label="Records" aria-rowcount={(total + 1).to_string()}>
                    <div class="row head" role="row">{for columns.iter().map(|column| heading(&app, column, &widths))}</div>
                    <div role="rowgroup" style={format!("margin-top:{:.0}px", -scroll.position().fract() * ROW_HEIGHT)}>{for drawn.map(row)}</div>
                </div>
                {when(empty, || nothing(&app))}
                {fetching.error.as_ref().map(|error| message("The records cannot be shown", error.message.clone(), Html::default()))}
                {when(marked_count > 1, || copy::rows_button(&app, marked_count))}
            </div>
            <div style={format!("height:{}px", scroll.travel())}/>
        </div>
    }
}

fn nothing(app: &App) -> Html {
    match app.scope.snapshot.records() {
        0 => message(
            "No records are open",
            "Add a log, or see the source list for why these are closed.",
            Html::default(),
        ),
        _ if app.query.text().is_empty() && app.scope.range.is_none() => {
            message("Every source is hidden", "Tick one in the source list.", Html::default())
        }
        _ => message(
            "No records match",
            "Change the query or the time range.",
            button("", "Clear the query and the range", app.show("", None)),
        ),
    }
}
