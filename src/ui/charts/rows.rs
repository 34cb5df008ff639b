//! The rows of a grouped result. Of a long one, only those on the screen are drawn.

use std::rc::Rc;

use yew::prelude::*;

use super::ChartData;
use crate::engine::base::value::Value;
use crate::engine::query::Heading;
use crate::ui::hooks::{use_size, use_work};
use crate::ui::records::{End, ROW_HEIGHT, use_scroll};
use crate::ui::state::Action;
use crate::ui::text::or_empty;
use crate::ui::widgets::{ListColumn, failed, list, number};

/// So many rows are drawn all at once, so that the browser can search and print them.
const MOST_LISTED_ROWS: u64 = 300;
/// Rows are fetched in batches of this many, with one to spare on each side.
const BATCH_ROWS: u64 = 200;

pub fn draw(data: ChartData) -> Html {
    if data.table.total() > MOST_LISTED_ROWS {
        return html! { <ScrollingRows {data} /> };
    }
    let mut columns = Vec::new();
    for Heading { name, key, .. } in &data.table.headings {
        columns.push(if key.is_some() { ListColumn::Left(name) } else { ListColumn::Right(name) });
    }
    list(&columns, data.table.rows.iter().map(|row| cells(&data, row)))
}

fn cells(data: &ChartData, row: &[Value]) -> Vec<Html> {
    let onclick = show_records(data, row);
    let mut cells = Vec::new();
    for (heading, cell) in data.table.headings.iter().zip(row) {
        let text = data.labels.cell(heading, cell, data.zone);
        cells.push(match &onclick {
            _ if heading.key.is_none() => number(text),
            Some(onclick) => html! { <button class="link" {onclick}>{ or_empty(&text) }</button> },
            None => html! { <span>{ or_empty(&text) }</span> },
        });
    }
    cells
}

/// `None` if the row is not a group of records.
fn show_records(data: &ChartData, row: &[Value]) -> Option<Callback<MouseEvent>> {
    data.table.counted.as_ref()?;
    let ChartData { app, table, .. } = data.clone();
    let row = row.to_vec();
    Some(Callback::from(move |_| {
        if let Some(search) = table.records_of(&[&row]) {
            app.dispatch(Action::Show(search));
        }
    }))
}

#[derive(Properties, PartialEq)]
struct ScrollingRowsProps {
    data: ChartData,
}

/// Rows that follow each other in a table.
struct Fetched {
    first: u64,
    rows: Vec<Vec<Value>>,
}

#[component]
fn ScrollingRows(ScrollingRowsProps { data }: &ScrollingRowsProps) -> Html {
    let node = use_node_ref();
    let size = use_size(&node);
    let total = data.table.total();
    // The headings take one row.
    let screen_rows = (size.height / ROW_HEIGHT - 1.0).max(1.0);
    let scroll = use_scroll(&node, total as f64 - screen_rows, End::default());
    let top = scroll.position() as u64;
    // A part of a row may show at each edge.
    let drawn = top..total.min(top + screen_rows as u64 + 2);

    let first = (top / BATCH_ROWS).saturating_sub(1) * BATCH_ROWS;
    let session = data.app.session();
    let table = Rc::clone(&data.table);
    // A table that has all its rows at hand needs no fetching.
    let wanted = table.packed.clone().map(|packed| (packed, first));
    let fetching = use_work(wanted, |wanted| async move {
        let count = if wanted.is_some() { 3 * BATCH_ROWS } else { 0 };
        Ok(Fetched { first, rows: session.table_rows(&table, first..first + count).await? })
    });
    let row_at = |number: u64| {
        data.table.rows.get(number as usize).or_else(|| {
            let fetched = fetching.value.as_ref()?;
            fetched.rows.get(number.checked_sub(fetched.first)? as usize)
        })
    };

    let headings = &data.table.headings;
    let class_of = |heading: &Heading| heading.key.is_none().then_some("right");
    let track = |heading: &Heading| match heading.key {
        Some(_) => "minmax(16ch, 3fr) ",
        None => "minmax(12ch, 1fr) ",
    };
    let tracks: String = headings.iter().map(track).collect();
    let hidden_pixels = scroll.position().fract() * ROW_HEIGHT;
    let draw_row = |number: u64| {
        let Some(row) = row_at(number) else {
            return html! { <div class="row waiting" aria-hidden="true" /> };
        };
        // ARIA counts from one, and the headings are its first row.
        html! {
            <div class="row" role="row" aria-rowindex={(number + 2).to_string()}>
                for (heading, cell) in headings.iter().zip(cells(data, row)) {
                    <div role="cell" class={class_of(heading)}>{ cell }</div>
                }
            </div>
        }
    };
    html! {
        <div
            ref={node}
            class="table groups"
            tabindex="0"
            role="region"
            aria-label="Groups"
            aria-busy={fetching.pending.to_string()}
        >
            <div class="screen" style={format!("--columns:{tracks};height:{}px", size.height)}>
                <div role="table" aria-label="Groups" aria-rowcount={(total + 1).to_string()}>
                    <div class="row head" role="row">
                        for heading in headings {
                            <div role="columnheader" class={class_of(heading)}>
                                { &heading.name }
                            </div>
                        }
                    </div>
                    <div role="rowgroup" style={format!("margin-top:{:.0}px", -hidden_pixels)}>
                        for number in drawn { { draw_row(number) } }
                    </div>
                </div>
                if let Some(error) = &fetching.error {
                    { failed("The rows cannot be shown", &error.message) }
                }
            </div>
            <div style={format!("height:{}px", scroll.travel())} />
        </div>
    }
}
