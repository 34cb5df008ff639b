//! A chart's plotting area and its axes.

use yew::prelude::*;

use super::svg::{self, Rect};
use crate::engine::base::time::{Span, Zone, ticks};
use crate::engine::base::units::Unit;

const LEFT: f64 = 60.0;

pub struct Frame {
    pub area: Rect,
    least: f64,
    most: f64,
    step: f64,
}

impl Frame {
    /// The values' axis includes zero, and ends on round numbers.
    pub fn new((width, height): (f64, f64), values: impl Iterator<Item = f64>) -> Self {
        let (least, most) = values.fold((0.0, 0.0), |(least, most): (f64, f64), value| {
            (least.min(value), most.max(value))
        });
        let rough = (if most > least { most - least } else { 1.0 }) / (height / 55.0).max(2.0);
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0, 10.0]
            .map(|factor| factor * power)
            .into_iter()
            .find(|step| *step >= rough)
            .unwrap_or(rough);
        let (least, most) =
            ((least / step).floor() * step, (most / step - 1e-9).ceil().max(1.0) * step);
        Self {
            area: Rect { x: LEFT, y: 8.0, width: width - LEFT - 12.0, height: height - 28.0 },
            least,
            most,
            step,
        }
    }

    pub fn x_of(&self, fraction: f64) -> f64 {
        self.area.x + fraction.clamp(0.0, 1.0) * self.area.width
    }

    pub fn y_of(&self, value: f64) -> f64 {
        self.area.y + (1.0 - (value - self.least) / (self.most - self.least)) * self.area.height
    }

    /// A bar between two fractions of the width and two values.
    pub fn bar(&self, (from, to): (f64, f64), (a, b): (f64, f64)) -> Rect {
        Rect {
            x: self.x_of(from),
            y: self.y_of(a.max(b)),
            width: (self.x_of(to) - self.x_of(from) - 1.0).max(1.0),
            height: (self.y_of(a) - self.y_of(b)).abs().max(1.0),
        }
    }

    pub fn left_label(&self, y: f64, text: String) -> Html {
        svg::text("end", self.area.x - 6.0, y + 3.5, text)
    }

    pub fn bottom_label(&self, fraction: f64, text: String) -> Html {
        svg::text(
            if fraction > 0.97 { "end" } else { "middle" },
            self.x_of(fraction),
            self.area.y + self.area.height + 15.0,
            text,
        )
    }

    pub fn value_axis(&self, label: impl Fn(f64) -> String) -> Html {
        let values = (0..=((self.most - self.least) / self.step).round().min(20.0) as u32)
            .map(|at| self.least + f64::from(at) * self.step);
        values
            .flat_map(|value| {
                [
                    svg::line(
                        "grid",
                        (self.x_of(0.0), self.y_of(value)),
                        (self.x_of(1.0), self.y_of(value)),
                    ),
                    self.left_label(self.y_of(value), label(value)),
                ]
            })
            .collect()
    }

    pub fn time_axis(&self, span: Span, zone: Zone) -> Html {
        ticks(span, (self.area.width / 110.0) as i64, zone)
            .into_iter()
            .map(|(time, label)| self.bottom_label(span.fraction_of(time), label))
            .collect()
    }
}

pub fn axis_label(unit: Unit, value: f64) -> String {
    if unit == Unit::Plain { svg::short(value) } else { unit.format(value) }
}
