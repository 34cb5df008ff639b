//! Charts whose first column is time: stacked bars, lines and heatmaps.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::rc::Rc;

use yew::prelude::*;

use super::bins::BinAxis;
use super::drill;
use super::frame::{Frame, axis_label};
use super::series::{self, MOST_POINTS, Point, Series, time_of};
use super::svg::{self, Rect};
use crate::engine::base::time::{Duration, Instant, NANOSECOND, Span};
use crate::engine::query::Table;
use crate::ui::app::App;
use crate::ui::widgets::{group, percent, rest_of_list, set_to, span, tag, toggle, when};

fn span_of(table: &Table, step: Duration) -> Span {
    table
        .rows
        .iter()
        .filter_map(|row| time_of(row))
        .map(|time| Span::new(time, time + step))
        .reduce(Span::union)
        .unwrap_or(Span::ending(Instant::EPOCH, NANOSECOND))
}

fn too_dense() -> Html {
    span("dim", "There are too many buckets to draw. Use longer ones, or a shorter time range.")
}

pub fn series(
    app: &App,
    table: &Rc<Table>,
    step: Duration,
    size: (f64, f64),
    shares: &UseStateHandle<bool>,
) -> Html {
    let first = table.headings.iter().take_while(|heading| heading.key.is_some()).count();
    let (heading, span) = (&table.headings[first], span_of(table, step));
    let stacked = heading.additive && first + 1 == table.headings.len();
    let series::Drawn { all, legend, remarks } = series::of(table, app.zone(), stacked);
    if all.iter().map(|series| series.points.len()).sum::<usize>() > MOST_POINTS {
        return too_dense();
    }
    let mut totals = BTreeMap::<Instant, f64>::new();
    all.iter()
        .flat_map(|series| &series.points)
        .for_each(|point| *totals.entry(point.time).or_default() += point.value);
    let as_shares = **shares && stacked;
    let heights: Vec<f64> = match (as_shares, stacked) {
        (true, _) => vec![1.0],
        (_, true) => totals.values().copied().collect(),
        _ => all.iter().flat_map(|series| &series.points).map(|point| point.value).collect(),
    };
    let frame = Frame::new(size, heights.into_iter());
    let (mut reached, mut marks) = (BTreeMap::<Instant, f64>::new(), Vec::new());
    for Series { name, class, points } in &all {
        let mut line = String::new();
        for (at, Point { time, value, rows }) in points.iter().enumerate() {
            let across = (span.fraction_of(*time), span.fraction_of(*time + step));
            let share = if stacked && all.len() > 1 {
                format!(" ({})", percent(value / totals[time]))
            } else {
                String::new()
            };
            let tip = format!(
                "{}\n{name}: {}{share}",
                app.zone().format(*time, "%Y-%m-%d %H:%M:%S%.f"),
                heading.unit.format(*value)
            );
            let rect = if stacked {
                let base = reached.entry(*time).or_default();
                let top = *base
                    + if as_shares { value / totals[time].max(f64::MIN_POSITIVE) } else { *value };
                frame.bar(across, (std::mem::replace(base, top), top))
            } else {
                let (x, y) = (frame.x_of(across.0.midpoint(across.1)), frame.y_of(*value));
                // A bucket without records breaks the line.
                let _ = write!(
                    line,
                    "{}{x:.1} {y:.1}",
                    if at > 0 && *time - points[at - 1].time <= step { 'L' } else { 'M' }
                );
                Rect { x: x - 2.0, y: y - 2.0, width: 4.0, height: 4.0 }
            };
            marks.push(rect.html(classes!("mark", *class), tip, drill(app, table, rows.clone())));
        }
        marks.push(svg::path(classes!("line", *class), line));
    }
    let axes = [
        frame.value_axis(
            |value| if as_shares { percent(value) } else { axis_label(heading.unit, value) },
        ),
        frame.time_axis(span, app.zone()),
    ];
    let keys = legend
        .iter()
        .map(|(class, name)| html! { <span class="key"><i class={*class}/>{name}</span> });
    let remarks = remarks.into_iter().map(|remark| tag("span", "key", remark));
    Html::from_iter([
        svg::picture(
            format!("{} over time", heading.name),
            size.0,
            size.1,
            axes.into_iter().chain(marks).collect(),
        ),
        group(
            "div",
            "legend",
            [
                keys.chain(remarks).collect(),
                when(stacked && all.len() > 1, || {
                    toggle("As shares", as_shares, set_to(shares, !as_shares))
                }),
            ],
        ),
    ])
}

pub fn heatmap(app: &App, table: &Rc<Table>, step: Duration, size: (f64, f64)) -> Html {
    if table.rows.len() > MOST_POINTS {
        return too_dense();
    }
    let bins = BinAxis::of(table, 1);
    let (frame, span) = (Frame::new(size, std::iter::empty()), span_of(table, step));
    let most = table.rows.iter().filter_map(|row| row[2].to_number()).fold(1.0, f64::max);
    let height = frame.area.height / bins.starts.len() as f64;
    let y_of = |bin: usize| frame.area.y + frame.area.height - (bin + 1) as f64 * height;
    let cells = table.rows.iter().enumerate().filter_map(|(at, row)| {
        let (time, value) = (time_of(row)?, row[2].to_number()?);
        let column = frame.bar((span.fraction_of(time), span.fraction_of(time + step)), (0.0, 0.0));
        let shade = ["h0", "h1", "h2", "h3", "h4"]
            [((value.max(0.0).ln_1p() / most.ln_1p()) * 4.99) as usize];
        let tip: Vec<String> = table
            .headings
            .iter()
            .zip(row)
            .map(|(heading, cell)| {
                format!("{}: {}", heading.name, heading.format(cell, app.zone()))
            })
            .collect();
        let rect =
            Rect { y: y_of(bins.position(&row[1])?), height: (height - 0.5).max(0.5), ..column };
        Some(rect.html(classes!("mark", shade), tip.join("\n"), drill(app, table, vec![at])))
    });
    let labels =
        bins.starts.iter().enumerate().step_by((16.0 / height).ceil() as usize).map(|(at, bin)| {
            frame.left_label(y_of(at) + height, axis_label(table.headings[1].unit, *bin))
        });
    let shades = ["h0", "h1", "h2", "h3", "h4"].map(|class| html! { <i {class}/> });
    Html::from_iter([
        svg::picture(
            format!("{} over time", table.headings[1].name),
            size.0,
            size.1,
            cells.chain(labels).chain([frame.time_axis(span, app.zone())]).collect(),
        ),
        group(
            "div",
            "legend",
            [group(
                "span",
                "key",
                [
                    "few".into(),
                    Html::from_iter(shades),
                    format!("{} {}", table.headings[2].name, svg::short(most)).into(),
                ],
            )],
        ),
        rest_of_list(bins.left_out, 0, "bin", ", not drawn; use wider ones"),
    ])
}
