//! The times under the timeline, and the breaks where it is folded.

use std::fmt::Write;

use yew::prelude::*;

use super::axis::Axis;
use crate::engine::base::time::{Duration, ticks};
use crate::engine::query::Stretch;
use crate::ui::charts::svg::{self, Point, Rect, TextAnchor};

pub const HEIGHT: f64 = 19.0;
const BASELINE: f64 = 14.0;
const PIXELS_PER_TICK: f64 = 130.0;
/// The least room between two labels.
const LABEL_GAP: f64 = 8.0;
/// Over a longer span the ticks are dates, and the heading names the year.
const MANY_MONTHS: Duration = Duration::days(300);
/// How far the zigzag of a break goes down with each stroke.
const ZIGZAG_STEP: f64 = 6.0;

/// The grid and the times, for lanes that end at `bottom`.
pub fn draw(axis: &Axis, bottom: f64) -> Html {
    let mut parts = Vec::new();
    for stretch in axis.scale.stretches() {
        parts.extend(draw_stretch(axis, stretch, bottom));
    }
    Html::from_iter(parts)
}

fn draw_stretch(axis: &Axis, stretch: &Stretch, bottom: f64) -> Vec<Html> {
    let left = axis.x_at(stretch.left);
    let right = axis.x_at(stretch.right);
    let y = bottom + BASELINE;
    // Where there are several stretches, each has a scale of its own, so it says how long it is.
    let is_folded = axis.scale.stretches().len() > 1;
    let room = right - left;
    let mut heading =
        if is_folded { full_heading(axis, stretch, room) } else { date_heading(axis) };
    let mut free_from = left + svg::text_width(&heading) + LABEL_GAP;

    let mut parts = Vec::new();
    let mut has_label = false;
    let count = (room / PIXELS_PER_TICK).round() as i64;
    for (time, label) in ticks(stretch.span, count, axis.zone) {
        let x = axis.x_of(time);
        let half_width = svg::text_width(&label) / 2.0;
        if x - half_width > free_from && x + half_width < right {
            parts.push(svg::text(TextAnchor::Middle, Point { x, y }, label));
            free_from = x + half_width + LABEL_GAP;
            has_label = true;
        }
        parts.push(svg::line("grid", Point { x, y: 0.0 }, Point { x, y: bottom + 3.0 }));
    }
    if !has_label {
        heading = full_heading(axis, stretch, room);
    }
    let heading = svg::text(TextAnchor::Start, Point { x: left, y }, heading);
    parts.push(html! { <g class="heading">{ heading }</g> });
    parts
}

/// What the ticks leave out.
fn date_heading(axis: &Axis) -> String {
    let span = axis.span();
    axis.zone.format(span.start, if span.length() > MANY_MONTHS { "%Y" } else { "%b %d" })
}

/// When a stretch starts and how long it is, in as much detail as there is `room` for.
fn full_heading(axis: &Axis, stretch: &Stretch, room: f64) -> String {
    let start = |layout| axis.zone.format(stretch.span.start, layout);
    let year = |time| axis.zone.format(time, "%Y");
    let is_one_year = year(axis.span().start) == year(axis.span().end);
    let date = start(if is_one_year { "%b %d" } else { "%Y-%m-%d" });
    let date_and_time = format!("{date} {}", start("%H:%M"));
    let choices = [format!("{date_and_time} + {}", stretch.span.length()), date_and_time, date];
    choices.into_iter().find(|text| svg::text_width(text) < room).unwrap_or_default()
}

/// A band with a zigzag for each folded gap.
pub fn breaks(axis: &Axis, bottom: f64) -> Html {
    let mut parts = Vec::new();
    for gap in axis.scale.gaps() {
        let band = axis.rect(gap.span, 0.0, 0.0, bottom);
        let tip = format!("{} without records", gap.span.length());
        parts.push(band.html("break", tip, None));
        parts.push(svg::path("zigzag", zigzag(band)));
    }
    Html::from_iter(parts)
}

/// Down the middle third of `band`.
fn zigzag(band: Rect) -> String {
    let mut across = band.width / 3.0;
    let mut commands = format!("M{:.1} 0", band.x + across);
    for _ in 0..(band.height / ZIGZAG_STEP) as usize {
        write!(commands, "l{across:.1} {ZIGZAG_STEP}").ok();
        across = -across;
    }
    commands
}
