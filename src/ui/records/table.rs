//! The table of records. It draws only the rows on the screen.

use std::ops::Range;
use std::rc::Rc;

use yew::prelude::*;

use super::advice::Hints;
use super::anchor::use_scroll_anchor;
use super::columns::{chosen_columns, use_layout};
use super::copy;
use super::cursor::{use_motion, use_selected_rows, use_wrapped_cursor};
use super::end::{NewRecordsButton, use_end};
use super::fetch::{FetchedRows, use_rows};
use super::heading::ColumnHeading;
use super::highlight::use_highlighter;
use super::layout::{TableLayout, Widths};
use super::row::{CellStyle, TableRow};
use super::scroll::{ROW_HEIGHT, use_scroll};
use crate::engine::base::RecordId;
use crate::engine::base::units::plural;
use crate::ui::app::{use_app, use_query, use_selector, use_zone};
use crate::ui::hooks::use_size;
use crate::ui::providers::{use_notes, use_results, use_scope};
use crate::ui::widgets::{Message, failed};

#[component]
pub fn RecordTable() -> Html {
    let scope = use_scope();
    let query = use_query();
    let results = use_results();
    let chosen = use_selector(|state| state.desk.columns.clone());
    let wrap = use_selector(|state| state.wrap);
    let widths = use_state(Widths::new);
    let node = use_node_ref();
    let size = use_size(&node);

    let total = results.total();
    // The headings take one row.
    let screen_rows = (size.height / ROW_HEIGHT - 1.0).max(1.0);
    let end = use_end(&results);
    // Wrapped rows are drawn upwards from the newest.
    let is_anchored_below = wrap && end.sticks && total as f64 > screen_rows;
    // One wrapped row may fill the screen, so each must be able to reach its top.
    let last_position = total as f64 - if wrap && !is_anchored_below { 1.0 } else { screen_rows };
    let sticks = end.sticks;
    let scroll = use_scroll(&node, last_position, end);
    let top = scroll.position() as u64;
    // A part of a row may show at each edge.
    let mut drawn = top..total.min(top + screen_rows as u64 + 2);

    // All are fetched, so that the rows stay while a column comes or goes for want of room.
    let columns = chosen_columns(&query, &chosen);
    let layout = use_layout(&columns, size.width);
    let fetching = use_rows(&results, &columns, top, screen_rows as u64);
    let fetched = fetching.value.filter(|fetched| fetched.columns == columns);
    let on_screen = match &fetched {
        Some(fetched) if results.view.as_ref() == Some(&fetched.view) => {
            fetched.records(drawn.clone())
        }
        _ => Vec::new(),
    };

    // Until the newest rows have been fetched, those that were the newest stay on the screen.
    if let Some(fetched) = fetched.as_ref().filter(|_| sticks) {
        let behind = total.saturating_sub(fetched.view.total);
        drawn = drawn.start.saturating_sub(behind)..drawn.end.saturating_sub(behind);
    }

    use_scroll_anchor(&results, &scroll, on_screen);
    use_motion(&results, &scroll, (size.height > 0.0).then_some(screen_rows));
    use_wrapped_cursor(&scroll, size);
    let selected = use_selected_rows(&results);
    let selected_count = selected.end - selected.start;

    let tracks = layout.grid_tracks(&widths);
    let hidden_pixels = scroll.position().fract() * ROW_HEIGHT;
    let is_empty = total == 0 && results.finished_view().is_some() && scope.snapshot.complete;
    html! {
        <div
            ref={node}
            class={classes!("table", wrap.then_some("wrap"), is_anchored_below.then_some("at-end"))}
            tabindex="0"
            role="region"
            aria-label="Records"
            aria-busy={fetching.pending.to_string()}
        >
            <div class="screen" style={format!("--columns:{tracks};height:{}px", size.height)}>
                <div role="grid" aria-label="Records" aria-rowcount={(total + 1).to_string()}>
                    <div class="row head" role="row">
                        for column in layout.columns.clone() {
                            <ColumnHeading {column} widths={widths.clone()} />
                        }
                    </div>
                    <div role="rowgroup" style={format!("margin-top:{:.0}px", -hidden_pixels)}>
                        <TableBody {drawn} {fetched} {selected} {layout} />
                    </div>
                </div>
                if is_empty { <NoRecords /> }
                if let Some(error) = fetching.error {
                    { failed("The records cannot be shown", &error.message) }
                }
                <NewRecordsButton/>
                if selected_count > 1 { <CopyRowsButton count={selected_count} /> }
            </div>
            <div style={format!("height:{}px", scroll.travel())} />
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct TableBodyProps {
    drawn: Range<u64>,
    fetched: Option<Rc<FetchedRows>>,
    selected: Range<u64>,
    layout: TableLayout,
}

#[component]
fn TableBody(TableBodyProps { drawn, fetched, selected, layout }: &TableBodyProps) -> Html {
    let cursor = use_selector(|state| state.place.cursor.map(|cursor| cursor.at));
    let open_record = use_selector(|state| state.place.selected);
    let style = Rc::new(CellStyle {
        highlighter: use_highlighter(),
        notes: use_notes(),
        zone: use_zone(),
        layout: layout.clone(),
        relative_to: use_selector(|state| state.relative_to),
    });
    let holds = |number: u64, record: Option<RecordId>| {
        let row = fetched.as_ref().and_then(|fetched| fetched.row(number));
        row.zip(record).is_some_and(|(row, record)| row.id.is(record))
    };
    html! {
        <>
            for number in drawn.clone() {
                <TableRow
                    key={number}
                    {number}
                    fetched={fetched.clone()}
                    style={style.clone()}
                    has_cursor={holds(number, cursor)}
                    is_selected={holds(number, open_record) || selected.contains(&number)}
                />
            }
        </>
    }
}

#[derive(Properties, PartialEq)]
struct CopyRowsProps {
    count: u64,
}

#[component]
fn CopyRowsButton(&CopyRowsProps { count }: &CopyRowsProps) -> Html {
    let app = use_app();
    let snapshot = use_scope().snapshot.clone();
    let view = use_results().view;
    let label = if count > copy::MOST_ROWS {
        format!("Copy the first {}", plural(copy::MOST_ROWS, "row"))
    } else {
        format!("Copy {}", plural(count, "row"))
    };
    let onclick = move |_| copy::selection(&app, snapshot.clone(), view.clone());
    html! { <button id="copy-rows" {onclick}>{ label }</button> }
}

#[component]
fn NoRecords() -> Html {
    let app = use_app();
    let scope = use_scope();
    let query = use_query();
    html! {
        if scope.snapshot.records() == 0 {
            <Message
                title="No records are open"
                detail="Add a log, or see the source list for why these are closed."
            />
        } else if query.text().is_empty() && scope.range.is_none() {
            <Message title="Every source is hidden" detail="Tick one in the source list." />
        } else {
            <Message title="No records match" detail="Change the query or the time range.">
                <Hints />
                <button onclick={app.show_on_click("", None)}>
                    { "Clear the query and the range" }
                </button>
            </Message>
        }
    }
}
