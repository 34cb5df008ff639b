//! The markup of one row of the table.

use std::rc::Rc;

use yew::prelude::*;

use super::fetch::FetchedRows;
use super::highlight::Highlighter;
use super::layout::TableLayout;
use super::steps;
use crate::engine::base::scan::clip;
use crate::engine::base::time::{Duration, Instant, SECOND, Zone};
use crate::engine::base::value::Value;
use crate::engine::format::stack;
use crate::engine::notebook::PlacedNote;
use crate::engine::query::jobs::Row;
use crate::engine::query::{Expr, Field};
use crate::ui::app::use_app;
use crate::ui::state::Action;
use crate::ui::text::TIME_OF_DAY;
use crate::ui::widgets::{self, Icon, estimated_time, level, level_class, meter};

// A row has room for about this much. The record's panel shows the rest.
const SHOWN_FIELDS: usize = 12;
const FIELD_BYTES: usize = 160;
const NOTE_BYTES: usize = 40;
const EXCEPTION_BYTES: usize = 200;
/// A duration's bar runs over this many powers of ten, from a millisecond to a hundred seconds.
const BAR_DECADES: f64 = 5.0;

/// What all the rows are drawn with.
#[derive(Clone, PartialEq)]
pub struct CellStyle {
    pub highlighter: Rc<Highlighter>,
    pub notes: Rc<Vec<PlacedNote>>,
    pub zone: Zone,
    pub layout: TableLayout,
    pub relative_to: Option<Instant>,
}

#[derive(Properties, PartialEq)]
pub struct TableRowProps {
    pub number: u64,
    pub fetched: Option<Rc<FetchedRows>>,
    pub style: Rc<CellStyle>,
    pub has_cursor: bool,
    pub is_selected: bool,
}

/// It is a component so that a move of the cursor redraws only the rows that it leaves and enters.
#[component]
pub fn TableRow(props: &TableRowProps) -> Html {
    let app = use_app();
    let waiting = html! { <div class="row waiting" aria-hidden="true" /> };
    let Some(fetched) = &props.fetched else { return waiting };
    let Some(row) = fetched.row(props.number) else { return waiting };

    let id = row.id;
    let onclick = app.callback(move |click: MouseEvent| {
        if click.shift_key() { Action::ExtendSelection(id) } else { Action::Select(id) }
    });
    let previous = props.number.checked_sub(1).and_then(|number| fetched.row(number));
    let is_after_gap = fetched.view.select.before_context.is_some()
        && previous.is_some_and(|previous| !previous.id.adjoins(id));
    let class = classes!(
        "row",
        level_class(row.level),
        props.has_cursor.then_some("cursor"),
        row.is_context.then_some("context"),
        is_after_gap.then_some("after-gap"),
    );
    // ARIA counts from one, and the headings are its first row.
    let aria_index = props.number + 2;
    let cells = fetched.columns.iter().zip(&row.cells);
    let cells = cells.filter(|(column, _)| props.style.layout.columns.contains(column));
    html! {
        <div
            role="row"
            {class}
            aria-rowindex={aria_index.to_string()}
            aria-selected={props.is_selected.to_string()}
            {onclick}
        >
            for (column, value) in cells {
                <div
                    role="gridcell"
                    class={column.expr.is(&Field::Duration).then_some("duration")}
                >
                    { cell(row, &column.expr, value, &props.style) }
                </div>
            }
        </div>
    }
}

fn cell(row: &Row, expr: &Expr, value: &Value, style: &CellStyle) -> Html {
    match (expr.field(), value) {
        (None, Value::Time(instant)) => time(*instant, style),
        (None, Value::Number(amount)) if matches!(expr, Expr::Defined(..)) => {
            widgets::number(expr.format_computed(*amount))
        }
        (Some(Field::Message), _) => message(row, style),
        (Some(Field::Level), _) => level(row.level),
        (Some(Field::Time), Value::Time(instant)) if row.has_estimated_time() => {
            rough_time(*instant, style)
        }
        (Some(Field::Time), Value::Time(instant)) => time(*instant, style),
        (Some(Field::Duration), _) => row.duration.map(duration).unwrap_or_default(),
        (Some(Field::Source), _) => html! {
            <span class="dim" data-tip={row.source.clone()}>{ &row.label }</span>
        },
        _ => style.highlighter.html(&value.to_text(), &[]),
    }
}

fn time(time: Instant, style: &CellStyle) -> Html {
    let text = match style.relative_to {
        Some(origin) => format!("{:+.6} s", (time - origin).ratio(SECOND)),
        None if style.layout.with_dates => style.zone.format(time, "%Y-%m-%d %H:%M:%S%.3f"),
        None => style.zone.format(time, TIME_OF_DAY),
    };
    html! { <span class="dim number">{ text }</span> }
}

/// Fractions of a second would claim more than is known.
fn rough_time(time: Instant, style: &CellStyle) -> Html {
    let text = match style.relative_to {
        Some(origin) => format!("{:+.0} s", (time - origin).ratio(SECOND)),
        None if style.layout.with_dates => style.zone.format(time, "%Y-%m-%d %H:%M:%S"),
        None => style.zone.format(time, "%H:%M:%S"),
    };
    html! { <span class="dim">{ estimated_time(&text) }</span> }
}

fn duration(duration: Duration) -> Html {
    let share = duration.as_millis_f64().max(1.0).log10() / BAR_DECADES;
    html! { <>{ meter(share) }{ widgets::duration(Some(duration)) }</> }
}

fn message(row: &Row, CellStyle { highlighter, notes, .. }: &CellStyle) -> Html {
    let mut fields = String::new();
    // A build's fields are in the headings of its steps, and its lines keep their indentation.
    let is_of_build = steps::is_of_build(row);
    let (text, paints) =
        if is_of_build { (&row.raw, &row.raw_paints) } else { (&row.message, &row.message_paints) };
    for (name, value) in row.extra_fields().take(SHOWN_FIELDS).filter(|_| !is_of_build) {
        fields += &format!("  {name}={}", clip(&value.to_text(), FIELD_BYTES));
    }
    let notes = notes.iter().filter(|placed| placed.is_on(row.id)).map(|placed| &placed.note);
    html! {
        <>
            for note in notes {
                <span class="noted" data-tip={note.text.clone()}>
                    { Icon::Note.html() }
                    { clip(&note.text, NOTE_BYTES) }
                </span>
            }
            if row.lines > 1 { <span class="fold">{ format!("+{}", row.lines - 1) }</span> }
            { steps::heading(row) }
            { highlighter.html(text, paints) }
            if let Some(line) = stack::exception(&row.raw) {
                <span class="exception">
                    { highlighter.html(clip(line, EXCEPTION_BYTES), &[]) }
                </span>
            }
            <span
                class="dim"
            >
                { highlighter.html(&fields, &[]) }
            </span>
        </>
    }
}
