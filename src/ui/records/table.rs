//! The virtual table. It holds only the rows around those on the screen.

use std::collections::BTreeMap;

use yew::prelude::*;

use super::cells::{cell, use_marker};
use super::heading::heading;
use super::scroll::{ROW_HEIGHT, use_scroll};
use super::{copy, cursor};
use crate::engine::jobs::{Row, Rows};
use crate::engine::query::{Field, Named};
use crate::engine::units::DAY;
use crate::ui::app::App;
use crate::ui::hooks::{use_app, use_size, use_work};
use crate::ui::state::{Action, Motion};
use crate::ui::widgets::{button, level_class, message, when};

/// Rows are fetched in steps of this many, with one step to spare on each side.
const STEP: u64 = 30;

/// A narrower table leaves out the usual columns that the record's panel has too, so that messages can be read.
const ROOMY_WIDTH: f64 = 680.0;

fn columns(app: &App, width: f64) -> Vec<Named> {
    let query = &app.query.0;
    let field = |name: &str| {
        query
            .extracted
            .iter()
            .find(|known| known.name == name)
            .map_or_else(|| Field::named(name), |known| known.field.clone())
    };
    let mut chosen: Vec<Named> =
        app.state.columns().into_iter().map(|name| Named { field: field(&name), name }).collect();
    if app.state.investigation.columns.is_empty() {
        let is_narrow = width > 0.0 && width < ROOMY_WIDTH;
        chosen.retain(|column| match column.field {
            Field::Source => !is_narrow,
            Field::Duration => !is_narrow && app.scope.snapshot.has_durations(),
            _ => true,
        });
    }
    chosen.extend(query.extracted.iter().filter(|known| !chosen.contains(known)).cloned().collect::<Vec<_>>());
    query.columns.clone().unwrap_or(chosen)
}

#[function_component]
pub fn Table() -> Html {
    let (app, node) = (use_app(), use_node_ref());
    let (marker, (width, height)) = (use_marker(&app), use_size(&node));
    let columns = columns(&app, width);
    let (total, on_screen) = (app.view.as_ref().map_or(0, |view| view.total), (height / ROW_HEIGHT - 1.0).max(1.0));
    let scroll = use_scroll(&node, total as f64 - if app.state.wrap { 1.0 } else { on_screen });
    let top = scroll.position() as u64;
    // The cursor's row, and the other end of the selected rows.
    let cursor = use_state_eq(|| None::<(u64, u64)>);
    let widths = use_state(BTreeMap::<String, f64>::new);

    let job = Rows { columns: columns.clone(), extracted: app.query.0.extracted.clone(), most_bytes: Some(2000) };
    let start = (top / STEP).saturating_sub(1) * STEP;
    let (session, scope) = (app.session(), app.scope.clone());
    let loaded =
        use_work((app.view.clone(), start..start + 3 * STEP + on_screen as u64, job), |(view, rows, job)| async move {
            let Some(view) = view else { return futures::future::pending().await };
            if job.columns.iter().any(|column| column.field == Field::Pattern) {
                session.prepare_patterns(&scope).await?;
            }
            Ok((rows.start, job.columns.clone(), view.rows(&session, rows, job).await?))
        });

    let reset = (scroll.clone(), cursor.clone());
    use_effect_with(app.view.as_ref().map(|view| view.select.clone()), move |_| {
        reset.0.go_to(0.0);
        reset.1.set(None);
    });
    let moving = (app.clone(), scroll.clone(), cursor.clone());
    use_work((app.state.motion, app.view.clone().filter(|_| app.searching.is_none())), |(motion, view)| async move {
        let (app, scroll, cursor) = moving;
        let Some(((motion, _), view)) = motion.zip(view) else {
            return Ok(());
        };
        let target =
            cursor::resolve(&app.session(), &app.scope, &view, motion, cursor.map(|(row, _)| row), top).await?;
        app.state.dispatch(Action::Select(target.map(|(_, id)| id).or(app.state.selected)));
        if let Some((row, _)) = target {
            let fits = if app.state.wrap { on_screen / 3.0 } else { on_screen - 1.0 };
            let nearest = scroll.position().clamp(row as f64 - fits, row as f64);
            scroll.go_to(if (nearest - scroll.position()).abs() > 2.0 {
                row as f64 - (fits / 2.0).floor()
            } else {
                nearest
            });
            cursor.set(Some((
                row,
                cursor.filter(|_| matches!(motion, Motion::Extend(_))).map_or(row, |(_, anchor)| anchor),
            )));
        }
        Ok(())
    });

    let marked = cursor.map_or(0..0, |(a, b)| a.min(b)..a.max(b) + 1);
    let several_days = app.scope.span().is_some_and(|span| span.length() > DAY);
    let layout = if several_days { "%Y-%m-%d %H:%M:%S%.3f" } else { "%H:%M:%S%.3f" };
    let row = |number: u64| {
        let found = loaded
            .value
            .as_deref()
            .filter(|(_, shown, _)| *shown == columns)
            .and_then(|(start, _, rows)| rows.get(number.checked_sub(*start)? as usize));
        let Some(row): Option<&Row> = found else {
            return html! { <div key={number} class="row waiting" aria-hidden="true"/> };
        };
        let (cursor, select) = (cursor.clone(), app.act(Action::Select(Some(row.id))));
        let onclick = move |event: MouseEvent| {
            cursor.set(Some((number, cursor.filter(|_| event.shift_key()).map_or(number, |(_, anchor)| anchor))));
            select.emit(());
        };
        let selected =
            app.state.selected == Some(row.id) || (marked.contains(&number) && marked.end - marked.start > 1);
        let cells = columns.iter().zip(&row.cells).map(|(column, value)| html! { <div role="gridcell" class={(column.field == Field::Duration).then_some("duration")}>{cell(&app, &marker, row, column, value, layout)}</div> });
        html! { <div key={number} role="row" class={classes!("row", level_class(row.level), marked.contains(&number).then_some("marked"))} aria-rowindex={(number + 2).to_string()} aria-selected={selected.to_string()} {onclick}>{for cells}</div> }
    };
    let width = |column: &Named| match (widths.get(&column.name), &column.field) {
        (Some(width), _) => format!("{width}px"),
        (_, Field::Message | Field::Raw | Field::Pattern) => "minmax(190px,1fr)".to_owned(),
        (_, Field::Time) => format!("{}ch", if several_days { 26 } else { 15 }),
        (_, Field::Level | Field::Line | Field::Record) => "9ch".to_owned(),
        (_, Field::Source) => format!(
            "{}ch",
            app.scope
                .snapshot
                .open_sources()
                .map(|source| source.name.rsplit('/').next().map_or(0, str::len) + 3)
                .max()
                .unwrap_or(0)
                .clamp(11, 24)
        ),
        _ => "16ch".to_owned(),
    };
    let style = format!("--columns:{};height:{height}px", columns.iter().map(width).collect::<Vec<_>>().join(" "));
    let empty = app.view.is_some() && total == 0 && app.searching.is_none() && app.scope.snapshot.complete;
    html! {
        <div class={classes!("table", app.state.wrap.then_some("wrap"))} ref={node} tabindex="0" role="region" aria-label="Records" aria-busy={loaded.pending.to_string()}>
            <div class="screen" {style}>
                <div role="grid" aria-label="Records" aria-rowcount={(total + 1).to_string()}>
                    <div class="row head" role="row">{for columns.iter().map(|column| heading(&app, column, &widths))}</div>
                    <div role="rowgroup" style={format!("margin-top:{:.0}px", -scroll.position().fract() * ROW_HEIGHT)}>{for (top..total.min(top + on_screen as u64 + 2)).map(row)}</div>
                </div>
                {when(empty, || nothing(&app))}
                {loaded.error.as_ref().map(|error| message("The records cannot be shown", error.message.clone(), Html::default()))}
                {when(!marked.is_empty(), || copy::rows_button(&app, marked.clone()))}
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
        _ if app.query.1.is_empty() && app.scope.range.is_none() => {
            message("Every source is hidden", "Tick one in the source list.", Html::default())
        }
        _ => message(
            "No records match",
            "Change the query or the time range.",
            button("", "Clear the query and the range", app.act(Action::Show(String::new(), None))),
        ),
    }
}
