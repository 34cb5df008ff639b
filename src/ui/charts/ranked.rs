//! Charts without time: single figures, ranked bars and histograms.

use std::rc::Rc;

use yew::prelude::*;

use super::bins::BinAxis;
use super::frame::{Frame, axis_label};
use super::{drill, svg};
use crate::engine::query::Table;
use crate::ui::app::App;
use crate::ui::widgets::{group, meter, rest_of_list, span, tag};

pub fn figures(app: &App, table: &Table) -> Html {
    let figures = table.headings.iter().zip(&table.rows[0]).map(|(heading, cell)| {
        group(
            "div",
            "",
            [
                tag("strong", "number", heading.format(cell, app.zone())),
                span("dim", heading.name.clone()),
            ],
        )
    });
    tag("div", "figures", figures.collect::<Html>())
}

pub fn bars(app: &App, table: &Rc<Table>, most: usize) -> Html {
    let first = table.headings.iter().take_while(|heading| heading.key.is_some()).count();
    let largest = table
        .rows
        .iter()
        .filter_map(|row| row[first].to_number())
        .fold(f64::MIN_POSITIVE, f64::max);
    let bars = table.rows.iter().take(most).enumerate().map(|(at, row)| {
        let label: Vec<String> = (0..first).map(|key| table.headings[key].format(&row[key], app.zone())).collect();
        let (label, value) = (label.join(" · "), table.headings[first].format(&row[first], app.zone()));
        html! {
            <button class="bar" data-tip={format!("{label}\n{}: {value}", table.headings[first].name)} onclick={drill(app, table, vec![at])}>
                {span("name", label)}{meter(row[first].to_number().unwrap_or(0.0) / largest)}{span("number", value)}
            </button>
        }
    });
    Html::from_iter([
        tag("div", "bars", bars.collect::<Html>()),
        rest_of_list(table.rows.len(), most, "row", ""),
    ])
}

pub fn histogram(app: &App, table: &Rc<Table>, size: (f64, f64)) -> Html {
    let [key, value, ..] = &table.headings[..] else { return Html::default() };
    let axis = BinAxis::of(table, 0);
    let BinAxis { starts, left_out } = &axis;
    let rows: Vec<_> = table
        .rows
        .iter()
        .enumerate()
        .filter_map(|(at, row)| Some((axis.position(&row[0])?, row[1].to_number()?, at)))
        .collect();
    let (frame, place) =
        (Frame::new(size, rows.iter().map(|(_, value, _)| *value)), |slot: usize| {
            slot as f64 / starts.len() as f64
        });
    let bars = rows.iter().map(|(slot, height, at)| {
        let row = &table.rows[*at];
        let tip = format!(
            "{}\n{}: {}",
            key.format(&row[0], app.zone()),
            value.name,
            value.format(&row[1], app.zone())
        );
        frame.bar((place(*slot), place(slot + 1)), (0.0, *height)).html(
            "mark s0",
            tip,
            drill(app, table, vec![*at]),
        )
    });
    let every = (starts.len() as f64 * 58.0 / frame.area.width).ceil().max(1.0) as usize;
    let labels = starts
        .iter()
        .enumerate()
        .step_by(every)
        .map(|(slot, start)| frame.bottom_label(place(slot), axis_label(key.unit, *start)));
    let picture = svg::picture(
        format!("Distribution of {}", key.name),
        size.0,
        size.1,
        [frame.value_axis(|number| axis_label(value.unit, number))]
            .into_iter()
            .chain(bars)
            .chain(labels)
            .collect(),
    );
    Html::from_iter([picture, rest_of_list(*left_out, 0, "bin", ", not drawn; use wider ones")])
}
