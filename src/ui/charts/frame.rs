//! A chart's plotting area and its axes.

use std::ops::Range;

use yew::prelude::*;

use super::svg::{self, Point, Rect, TextAnchor};
use crate::engine::base::time::{Span, Zone, ticks};
use crate::engine::base::units::Unit;
use crate::ui::hooks::Size;

// The margins around the plotting area, in pixels. The labels stand in those on the left and below.
const LEFT: f64 = 60.0;
const RIGHT: f64 = 12.0;
const TOP: f64 = 8.0;
const BOTTOM: f64 = 20.0;

// The room that one label needs along each axis.
const PIXELS_PER_VALUE: f64 = 55.0;
const PIXELS_PER_TIME: f64 = 110.0;
/// Values that are nearly equal and very large could otherwise get any number of lines.
const MOST_GRID_LINES: f64 = 20.0;
/// A label that is centred further right than this would be cut off.
const LAST_CENTRED_FRACTION: f64 = 0.97;

pub struct Frame {
    pub area: Rect,
    least: f64,
    most: f64,
    step: f64,
}

impl Frame {
    /// The values' axis includes zero, and ends on round numbers.
    pub fn new(size: Size, values: &[f64]) -> Self {
        let least = values.iter().copied().fold(0.0, f64::min);
        let most = values.iter().copied().fold(0.0, f64::max);
        let range = if most > least { most - least } else { 1.0 };
        let steps = (size.height / PIXELS_PER_VALUE).max(2.0);
        let step = round_up(range / steps);
        // A sum that misses a round number by a rounding error gets no further step.
        let steps_above_zero = (most / step - 1e-9).ceil().max(1.0);
        let width = size.width - LEFT - RIGHT;
        let height = size.height - TOP - BOTTOM;
        Self {
            area: Rect { x: LEFT, y: TOP, width, height },
            least: (least / step).floor() * step,
            most: steps_above_zero * step,
            step,
        }
    }

    pub fn x_of(&self, fraction: f64) -> f64 {
        self.area.x + fraction.clamp(0.0, 1.0) * self.area.width
    }

    pub fn y_of(&self, value: f64) -> f64 {
        self.area.bottom() - (value - self.least) / (self.most - self.least) * self.area.height
    }

    /// A bar across some `fractions` of the width, from one value to another.
    pub fn bar(&self, fractions: Range<f64>, from: f64, to: f64) -> Rect {
        let left = self.x_of(fractions.start);
        Rect {
            x: left,
            y: self.y_of(from.max(to)),
            width: (self.x_of(fractions.end) - left - 1.0).max(1.0),
            height: (self.y_of(from) - self.y_of(to)).abs().max(1.0),
        }
    }

    pub fn left_label(&self, y: f64, text: String) -> Html {
        svg::text(TextAnchor::End, Point { x: self.area.x - 6.0, y: y + 3.5 }, text)
    }

    pub fn bottom_label(&self, fraction: f64, text: String) -> Html {
        let anchor =
            if fraction > LAST_CENTRED_FRACTION { TextAnchor::End } else { TextAnchor::Middle };
        svg::text(anchor, Point { x: self.x_of(fraction), y: self.area.bottom() + 15.0 }, text)
    }

    pub fn value_axis(&self, label: impl Fn(f64) -> String) -> Html {
        let steps = ((self.most - self.least) / self.step).round().min(MOST_GRID_LINES) as u32;
        let mut parts = Vec::new();
        for step in 0..=steps {
            let value = self.least + f64::from(step) * self.step;
            let y = self.y_of(value);
            parts.push(svg::line(
                "grid",
                Point { x: self.area.x, y },
                Point { x: self.area.right(), y },
            ));
            parts.push(self.left_label(y, label(value)));
        }
        Html::from_iter(parts)
    }

    pub fn time_axis(&self, span: Span, zone: Zone) -> Html {
        let ticks = ticks(span, (self.area.width / PIXELS_PER_TIME) as i64, zone);
        html! { for (time, label) in ticks { { self.bottom_label(span.fraction_of(time), label) } } }
    }
}

/// To the next of 1, 2, 5, 10, 20 and so on.
fn round_up(number: f64) -> f64 {
    let power = 10_f64.powf(number.log10().floor());
    let round_numbers = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * power);
    round_numbers.into_iter().find(|round| *round >= number).unwrap_or(number)
}

pub fn axis_label(unit: Unit, value: f64) -> String {
    if unit == Unit::Plain { svg::short(value) } else { unit.format(value) }
}
