//! Charts without time: single figures, ranked bars and histograms.

use yew::prelude::*;

use super::bins::BinAxis;
use super::frame::{Frame, axis_label};
use super::{ChartData, key_count, svg};
use crate::ui::hooks::Size;
use crate::ui::widgets::{RestOfList, meter, number};

const PIXELS_PER_BAR: f64 = 22.0;
const PIXELS_PER_BIN_LABEL: f64 = 58.0;

pub fn figures(data: &ChartData) -> Html {
    html! {
        <div class="figures">
            for (column, heading) in data.table.headings.iter().enumerate() {
                <div>
                    <strong class="number">{ data.cell_text(0, column) }</strong>
                    <span class="dim">{ &heading.name }</span>
                </div>
            }
        </div>
    }
}

pub fn bars(data: &ChartData, size: Size) -> Html {
    let table = &data.table;
    let measure = key_count(table);
    let value_of = |row: usize| table.rows[row][measure].to_number().unwrap_or(0.0);
    let largest = (0..table.rows.len()).map(value_of).fold(f64::MIN_POSITIVE, f64::max);
    let shown = table.rows.len().min((size.height / PIXELS_PER_BAR) as usize);

    let bar = |row: usize| {
        let keys: Vec<String> = (0..measure).map(|key| data.cell_text(row, key)).collect();
        let label = keys.join(" · ");
        let value = data.cell_text(row, measure);
        let tip = format!("{label}\n{}: {value}", table.headings[measure].name);
        html! {
            <button class="bar" data-tip={tip} onclick={data.drill(vec![row])}>
                <span class="name">{ label }</span>
                { meter(value_of(row) / largest) }
                { number(value) }
            </button>
        }
    };
    html! {
        <>
            <div class="bars">for row in 0..shown { { bar(row) } }</div>
            <RestOfList all={table.total() as usize} {shown} noun="row" />
        </>
    }
}

pub fn histogram(data: &ChartData, size: Size) -> Html {
    let table = &data.table;
    let [key, measure, ..] = &table.headings[..] else { return Html::default() };
    let axis = BinAxis::of(table, 0);
    let fraction_of = |bin: usize| bin as f64 / axis.starts.len() as f64;

    let drawn_rows = table.rows.iter().filter(|row| axis.position(&row[0]).is_some());
    let heights: Vec<f64> = drawn_rows.filter_map(|row| row[1].to_number()).collect();
    let frame = Frame::new(size, &heights);
    let mut parts = vec![frame.value_axis(|number| axis_label(measure.unit, number))];
    for (row, cells) in table.rows.iter().enumerate() {
        let (Some(bin), Some(height)) = (axis.position(&cells[0]), cells[1].to_number()) else {
            continue;
        };
        let tip =
            format!("{}\n{}: {}", data.cell_text(row, 0), measure.name, data.cell_text(row, 1));
        let bar = frame.bar(fraction_of(bin)..fraction_of(bin + 1), 0.0, height);
        parts.push(bar.html("mark s0", tip, data.drill(vec![row])));
    }

    let most_labels = frame.area.width / PIXELS_PER_BIN_LABEL;
    let bins_per_label = (axis.starts.len() as f64 / most_labels).ceil().max(1.0) as usize;
    for (bin, start) in axis.starts.iter().enumerate().step_by(bins_per_label) {
        parts.push(frame.bottom_label(fraction_of(bin), axis_label(key.unit, *start)));
    }
    html! {
        <>
            { svg::picture(format!("Distribution of {}", key.name), size, Html::from_iter(parts)) }
            { bins_left_out(&axis) }
        </>
    }
}

pub fn bins_left_out(axis: &BinAxis) -> Html {
    html! {
        <RestOfList all={axis.left_out} shown=0 noun="bin" advice=", not drawn; use wider ones" />
    }
}
