//! A grouped result, drawn as what it is and also as a table; and the charts that are pinned.

mod bins;
mod frame;
mod over_time;
mod ranked;
mod series;
pub mod svg;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use yew::prelude::*;

use super::app::App;
use super::hooks::{Outcome, use_app, use_size, use_work};
use super::state::Action;
use super::widgets::{self, Icon, button, group, message, outcome, span, tag, when};
use crate::engine::base::units::{Unit, format_count, plural};
use crate::engine::base::value::Value;
use crate::engine::query::{Expr, Heading, Query, Table, edit};

const MOST_TABLE_ROWS: usize = 300;

/// What a click on a row's mark does: it shows the row's records, if the row is a group of them.
fn drill(app: &App, table: &Rc<Table>, rows: Vec<usize>) -> Option<Callback<MouseEvent>> {
    table.counted.as_ref()?;
    let (table, state) = (table.clone(), app.state.dispatcher());
    Some(Callback::from(move |_| {
        let rows: Vec<&[Value]> = rows.iter().map(|row| &table.rows[*row][..]).collect();
        if let Some(search) = table.records_of_all(&rows) {
            state.dispatch(Action::Show(search));
        }
    }))
}

#[derive(Properties, PartialEq)]
pub struct ChartProps {
    pub table: Rc<Table>,
    pub height: f64,
}

#[function_component]
pub fn Chart(ChartProps { table, height }: &ChartProps) -> Html {
    let (app, node, shares) = (use_app(), use_node_ref(), use_state(|| false));
    let size = (use_size(&node).0.max(160.0), *height);
    let keys: Vec<&Expr> =
        table.headings.iter().map_while(|heading| heading.key.as_ref()).collect();
    let chart = match keys[..] {
        _ if table.rows.is_empty() => span("dim", "No records match."),
        _ if keys.len() == table.headings.len() => Html::default(),
        [] => ranked::figures(&app, table),
        [Expr::Bucket(_, step), Expr::Bin(..)] => over_time::heatmap(&app, table, *step, size),
        [Expr::Bucket(_, step), ..] => over_time::series(&app, table, *step, size, &shares),
        [Expr::Bin(..)] => ranked::histogram(&app, table, size),
        _ => ranked::bars(&app, table, (height / 22.0) as usize),
    };
    html! { <div class="chart" ref={node}>{chart}</div> }
}

/// The table of `query` within the app's scope.
#[hook]
pub fn use_table(app: &App, query: String) -> Outcome<Rc<Table>> {
    let session = app.session();
    use_work((app.scope.clone(), query), |(scope, query)| async move {
        Ok(Rc::new(session.table(&scope, &Query::parse(&query)?).await?))
    })
}

/// The result of the query in the box.
#[function_component]
pub fn Result() -> Html {
    let app = use_app();
    let stages = app.query.shaping_part();
    let content = outcome(&use_table(&app, app.query.text().to_owned()), "Counting…", |table| {
        if table.rows.is_empty() {
            return message(
                "Nothing to count",
                if table.notes.is_empty() {
                    "No records match.".to_owned()
                } else {
                    table.notes.join(" ")
                },
                Html::default(),
            );
        }
        let pinned = app.state.desk.pinned.contains(&stages);
        let more = if table.rows.len() > MOST_TABLE_ROWS {
            format!(
                " The first {} are listed; export them to get all.",
                format_count(MOST_TABLE_ROWS as u64)
            )
        } else {
            String::new()
        };
        let about =
            format!("{}.{more} {}", plural(table.rows.len() as u64, "row"), table.notes.join(" "));
        Html::from_iter([
            group(
                "div",
                "toolbar",
                [
                    span("dim", about),
                    span("spacer", ""),
                    refinements(&app, table),
                    widgets::toggle(
                        if pinned { "Pinned" } else { "Pin chart" },
                        pinned,
                        app.act(Action::TogglePin(stages)),
                    ),
                ],
            ),
            html! { <Chart table={table.clone()} height={230.0}/> },
            rows(&app, table),
        ])
    });
    html! { <div class="result scrolls" tabindex="0" role="region" aria-label="Result">{content}</div> }
}

/// Controls that add the stages `sort`, `where` and `head`.
fn refinements(app: &App, table: &Table) -> Html {
    let add = |stage: String| {
        let query = app.query.text().to_owned();
        app.act_on(Action::Query).reform(move |value: String| format!("{query} | {stage}{value}"))
    };
    let orders = table.headings.iter().flat_map(|heading| {
        [("-", "↓"), ("", "↑")].map(|(sign, arrow)| {
            (format!("{sign}{}", edit::name(&heading.name)), format!("{} {arrow}", heading.name))
        })
    });
    let at_least = |heading: &Heading| {
        let filter = add(format!("where {}>=", edit::name(&heading.name)));
        if heading.unit != Unit::Share {
            return widgets::prompt("At least", filter);
        }
        // A share is shown as a percentage, so it is asked for as one.
        widgets::prompt(
            "At least %",
            filter.reform(|least: String| format!("{}%", least.trim_end_matches(['%', ' ']))),
        )
    };
    let measure = table.headings.iter().find(|heading| heading.key.is_none());
    Html::from_iter([
        widgets::select(
            "Sort the rows",
            std::iter::once((String::new(), "sort…".to_owned())).chain(orders),
            "",
            add("sort ".to_owned()),
        ),
        measure.map(at_least).unwrap_or_default(),
        widgets::prompt("First rows", add("head ".to_owned())),
    ])
}

fn rows(app: &App, table: &Rc<Table>) -> Html {
    let names: Vec<String> = table
        .headings
        .iter()
        .map(|heading| format!("{}{}", if heading.key.is_none() { ">" } else { "" }, heading.name))
        .collect();
    let row = |(at, row): (usize, &Vec<Value>)| {
        let cell = |(heading, cell): (&Heading, &Value)| {
            let text = heading.format(cell, app.zone());
            if heading.key.is_none() {
                return span("number", text);
            }
            let text = if text.is_empty() { "(empty)".to_owned() } else { text };
            match drill(app, table, vec![at]) {
                Some(show) => button("link", text, show),
                None => span("", text),
            }
        };
        table.headings.iter().zip(row).map(cell).collect()
    };
    widgets::table(
        &names.iter().map(String::as_str).collect::<Vec<_>>(),
        table.rows.iter().take(MOST_TABLE_ROWS).enumerate().map(row),
    )
}

#[function_component]
pub fn Pinned() -> Html {
    let app = use_app();
    let pinned = &app.state.desk.pinned;
    when(
        !pinned.is_empty(),
        || html! { <section class="pinned" aria-label="Pinned charts">{for pinned.iter().map(|stages| html! { <PinnedChart key={&**stages} stages={stages.clone()}/> })}</section> },
    )
}

#[derive(Properties, PartialEq)]
struct PinnedProps {
    stages: String,
}

#[function_component]
fn PinnedChart(PinnedProps { stages }: &PinnedProps) -> Html {
    let app = use_app();
    let table = use_table(&app, app.query.reshape(stages));
    let caption = [
        button(
            "link code",
            stages.trim_start_matches(['|', ' ']).to_owned(),
            app.act(Action::Chart(stages.clone())),
        ),
        Icon::Close.button("Unpin", app.act(Action::TogglePin(stages.clone()))),
    ];
    group(
        "figure",
        "",
        [
            group("figcaption", "", caption),
            tag(
                "div",
                "",
                outcome(&table, "Counting…", |table| {
                    let notes = table.notes.iter().map(|note| tag("p", "dim rest", note.clone()));
                    html! { <><Chart table={table.clone()} height={110.0}/>{for notes}</> }
                }),
            ),
        ],
    )
}
