//! Bins over time, each cell shaded by its value.

use yew::prelude::*;

use super::ChartData;
use super::bins::BinAxis;
use super::frame::{Frame, axis_label};
use super::over_time::{TimeScale, too_dense};
use super::ranked::bins_left_out;
use super::series::{MOST_POINTS, time_of};
use super::svg::{self, Rect};
use crate::engine::base::time::Duration;
use crate::ui::hooks::Size;

// The table's columns. The first is the time.
const BIN: usize = 1;
const MEASURE: usize = 2;

/// From light to dark.
const SHADES: [&str; 5] = ["h0", "h1", "h2", "h3", "h4"];
const PIXELS_PER_LABEL: f64 = 16.0;

pub fn draw(data: &ChartData, step: Duration, size: Size) -> Html {
    let table = &data.table;
    if table.rows.len() > MOST_POINTS {
        return too_dense();
    }
    let bins = BinAxis::of(table, BIN);
    let times = TimeScale::of(table, step);
    let frame = Frame::new(size, &[]);
    let most = table.rows.iter().filter_map(|row| row[MEASURE].to_number()).fold(1.0, f64::max);
    let bin_height = frame.area.height / bins.starts.len() as f64;
    let bottom_of = |bin: usize| frame.area.bottom() - bin as f64 * bin_height;

    let mut parts = Vec::new();
    for (row, cells) in table.rows.iter().enumerate() {
        if let Some(time) = time_of(cells)
            && let Some(bin) = bins.position(&cells[BIN])
            && let Some(value) = cells[MEASURE].to_number()
        {
            let column = frame.bar(times.bucket(time), 0.0, 0.0);
            let cell =
                Rect { y: bottom_of(bin + 1), height: (bin_height - 0.5).max(0.5), ..column };
            let class = classes!("mark", shade(value, most));
            parts.push(cell.html(class, tip(data, row), data.drill(vec![row])));
        }
    }
    let bins_per_label = (PIXELS_PER_LABEL / bin_height).ceil().max(1.0) as usize;
    for (bin, start) in bins.starts.iter().enumerate().step_by(bins_per_label) {
        parts.push(frame.left_label(bottom_of(bin), axis_label(table.headings[BIN].unit, *start)));
    }
    parts.push(frame.time_axis(times.span, data.zone));

    let label = format!("{} over time", table.headings[BIN].name);
    html! {
        <>
            { svg::picture(label, size, Html::from_iter(parts)) }
            <div class="legend">
                <span class="key">
                    { "few" }
                    for class in SHADES { <i {class} /> }
                    { format!("{} {}", table.headings[MEASURE].name, svg::short(most)) }
                </span>
            </div>
            { bins_left_out(&bins) }
        </>
    }
}

/// On a log scale, so that the rare cells can be told from the empty ones.
fn shade(value: f64, most: f64) -> &'static str {
    let darkness = value.max(0.0).ln_1p() / most.ln_1p();
    let position = (darkness * SHADES.len() as f64) as usize;
    SHADES[position.min(SHADES.len() - 1)]
}

fn tip(data: &ChartData, row: usize) -> String {
    let mut lines = Vec::new();
    for (column, heading) in data.table.headings.iter().enumerate() {
        lines.push(format!("{}: {}", heading.name, data.cell_text(row, column)));
    }
    lines.join("\n")
}
