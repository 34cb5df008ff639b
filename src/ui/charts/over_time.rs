//! Series over time: stacked bars where their values add up, and lines where they do not.

use std::collections::BTreeMap;
use std::ops::Range;

use yew::prelude::*;

use super::frame::{Frame, axis_label};
use super::series::{self, MOST_POINTS, Sample, Series, time_of};
use super::svg::{self, Rect};
use super::{ChartData, key_count};
use crate::engine::base::time::{Duration, Instant, Span};
use crate::engine::base::units::Unit;
use crate::engine::query::Table;
use crate::ui::hooks::Size;
use crate::ui::text::{FULL_TIME, percent};
use crate::ui::widgets::{Toggle, set_on};

const DOT_SIZE: f64 = 4.0;

/// Where a table's buckets of time lie across a chart.
pub struct TimeScale {
    pub span: Span,
    step: Duration,
}

impl TimeScale {
    pub fn of(table: &Table, step: Duration) -> Self {
        let times = table.rows.iter().filter_map(|row| time_of(row));
        let span = times.map(|time| Span::new(time, time + step)).reduce(Span::union);
        Self { span: span.unwrap_or(Span::at(Instant::EPOCH)), step }
    }

    /// The fractions of the width that the bucket at `time` covers.
    pub fn bucket(&self, time: Instant) -> Range<f64> {
        self.span.fraction_of(time)..self.span.fraction_of(time + self.step)
    }
}

pub fn too_dense() -> Html {
    let text = "There are too many buckets to draw. Use longer ones, or a shorter time range.";
    html! { <span class="dim">{ text }</span> }
}

#[derive(Properties, PartialEq)]
pub(super) struct OverTimeProps {
    pub data: ChartData,
    pub step: Duration,
    pub size: Size,
}

#[component]
pub(super) fn OverTime(OverTimeProps { data, step, size }: &OverTimeProps) -> Html {
    let wants_shares = use_state(|| false);
    let table = &data.table;
    let measure = &table.headings[key_count(table)];
    let is_stacked = measure.additive && key_count(table) + 1 == table.headings.len();
    let drawn = series::of(table, data.zone, &data.labels, is_stacked);
    if series::count_samples(&drawn.all) > MOST_POINTS {
        return too_dense();
    }

    let plot = Plot { data, size: *size, times: TimeScale::of(table, *step), unit: measure.unit };
    let as_shares = *wants_shares && is_stacked;
    let content =
        if is_stacked { plot.stacks(&drawn.all, as_shares) } else { plot.lines(&drawn.all) };
    html! {
        <>
            { svg::picture(format!("{} over time", measure.name), *size, content) }
            <div class="legend">
                for (class, name) in &drawn.legend {
                    <span class="key"><i class={*class} />{ name }</span>
                }
                for remark in &drawn.remarks { <span class="key">{ remark }</span> }
                if is_stacked && drawn.all.len() > 1 {
                    <Toggle
                        label="As shares"
                        pressed={as_shares}
                        onclick={set_on(&wants_shares, !as_shares)}
                    />
                }
            </div>
        </>
    }
}

struct Plot<'a> {
    data: &'a ChartData,
    size: Size,
    times: TimeScale,
    unit: Unit,
}

impl Plot<'_> {
    fn stacks(&self, all: &[Series], as_shares: bool) -> Html {
        let mut totals = BTreeMap::<Instant, f64>::new();
        for sample in all.iter().flat_map(|series| &series.samples) {
            *totals.entry(sample.time).or_default() += sample.value;
        }
        let heights = if as_shares { vec![1.0] } else { totals.values().copied().collect() };
        let frame = Frame::new(self.size, &heights);
        let mut parts = vec![self.axes(&frame, as_shares)];

        let mut tops = BTreeMap::<Instant, f64>::new();
        for series in all {
            for sample in &series.samples {
                let total = totals[&sample.time];
                let share = if total == 0.0 { 0.0 } else { sample.value / total };
                let top = tops.entry(sample.time).or_default();
                let base = *top;
                *top += if as_shares { share } else { sample.value };
                let bar = frame.bar(self.times.bucket(sample.time), base, *top);

                let mut tip = self.tip(series, sample);
                if all.len() > 1 {
                    tip += &format!(" ({})", percent(share));
                }
                parts.push(self.mark(bar, series, sample, tip));
            }
        }
        Html::from_iter(parts)
    }

    fn lines(&self, all: &[Series]) -> Html {
        let samples = all.iter().flat_map(|series| &series.samples);
        let heights: Vec<f64> = samples.map(|sample| sample.value).collect();
        let frame = Frame::new(self.size, &heights);
        let mut parts = vec![self.axes(&frame, false)];

        for series in all {
            let mut line = String::new();
            let mut previous_time = None;
            for sample in &series.samples {
                let bucket = self.times.bucket(sample.time);
                let x = frame.x_of(bucket.start.midpoint(bucket.end));
                let y = frame.y_of(sample.value);
                // A bucket without records breaks the line.
                let continues =
                    previous_time.is_some_and(|time| sample.time - time <= self.times.step);
                line += &format!("{}{x:.1} {y:.1}", if continues { 'L' } else { 'M' });
                previous_time = Some(sample.time);

                let half = DOT_SIZE / 2.0;
                let dot = Rect { x: x - half, y: y - half, width: DOT_SIZE, height: DOT_SIZE };
                parts.push(self.mark(dot, series, sample, self.tip(series, sample)));
            }
            parts.push(svg::path(classes!("line", series.class), line));
        }
        Html::from_iter(parts)
    }

    fn axes(&self, frame: &Frame, as_shares: bool) -> Html {
        let label = |value| if as_shares { percent(value) } else { axis_label(self.unit, value) };
        html! {
            <>{ frame.value_axis(label) }{ frame.time_axis(self.times.span, self.data.zone) }</>
        }
    }

    fn tip(&self, series: &Series, sample: &Sample) -> String {
        let time = self.data.zone.format(sample.time, FULL_TIME);
        format!("{time}\n{}: {}", series.name, self.unit.format(sample.value))
    }

    fn mark(&self, rect: Rect, series: &Series, sample: &Sample, tip: String) -> Html {
        rect.html(classes!("mark", series.class), tip, self.data.drill(sample.rows.clone()))
    }
}
