//! Charts without time: single figures, ranked bars and histograms.

use std::rc::Rc;

use yew::prelude::*;

use super::frame::{Frame, axis_label};
use super::{drill, svg};
use crate::engine::query::{Field, Table, bin_end};
use crate::ui::app::App;
use crate::ui::widgets::{group, meter, rest_of_list, span, tag};

/// Empty bins are drawn too, up to this many in all.
const MOST_BINS: usize = 400;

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
            <button class="bar" data-tip={format!("{label}\n{}: {value}", table.headings[first].name)} onclick={drill(app, table, at)}>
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
    let width = if let Some(Field::Bin(_, width)) = key.key { width } else { None };
    let mut rows: Vec<_> = table
        .rows
        .iter()
        .enumerate()
        .filter_map(|(at, row)| Some((row[0].to_number()?, row[1].to_number()?, at)))
        .take(MOST_BINS)
        .collect();
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut starts, mut slots) = (Vec::<f64>::new(), Vec::new());
    for (start, ..) in &rows {
        while let Some(next) = starts.last().map(|last| bin_end(*last, width)).filter(|next| {
            Some(next) > starts.last()
                && *next < start - start.abs() * 1e-9
                && starts.len() < MOST_BINS
        }) {
            starts.push(next);
        }
        slots.push(starts.len());
        starts.push(*start);
    }
    let (frame, place) =
        (Frame::new(size, rows.iter().map(|(_, value, _)| *value)), |slot: usize| {
            slot as f64 / starts.len() as f64
        });
    let bars = rows.iter().zip(slots).map(|((_, height, at), slot)| {
        let row = &table.rows[*at];
        let tip = format!(
            "{}\n{}: {}",
            key.format(&row[0], app.zone()),
            value.name,
            value.format(&row[1], app.zone())
        );
        frame.bar((place(slot), place(slot + 1)), (0.0, *height)).html(
            "mark s0",
            tip,
            drill(app, table, *at),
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
    Html::from_iter([
        picture,
        rest_of_list(table.rows.len(), MOST_BINS, "bin", ", not drawn; use wider ones"),
    ])
}
