//! The axis that the timeline's lanes share.

use yew::prelude::*;

use crate::engine::base::time::{DAY, Instant, MICROSECOND, MILLISECOND, Span, Zone, ticks};
use crate::ui::charts::svg::{self, Rect};
use crate::ui::widgets::when;

pub const LEFT: f64 = 52.0;
const RIGHT: f64 = 12.0;
pub const LABELS_HEIGHT: f64 = 19.0;

#[derive(Clone, Copy, PartialEq)]
pub struct Axis {
    pub span: Span,
    pub width: f64,
    pub zone: Zone,
}

impl Axis {
    pub fn x_of(&self, time: Instant) -> f64 {
        LEFT + self.span.fraction_of(time).clamp(0.0, 1.0) * (self.width - LEFT - RIGHT)
    }

    pub fn time_at(&self, x: f64) -> Instant {
        self.span.time_at(((x - LEFT) / (self.width - LEFT - RIGHT)).clamp(0.0, 1.0))
    }

    pub fn rect(&self, span: Span, least_width: f64, y: f64, height: f64) -> Rect {
        let x = self.x_of(span.start);
        Rect { x, y, width: (self.x_of(span.end) - x).max(least_width), height }
    }

    /// Rounded outwards, so that the address stays short.
    pub fn span_between(&self, from: f64, to: f64) -> Span {
        let (start, end) = (self.time_at(from), self.time_at(to));
        let grain = if end - start > 100 * MILLISECOND { MILLISECOND } else { MICROSECOND };
        Span::new(start.floor(grain), end.floor(grain) + grain)
    }

    /// A line across all of it, with `label` at its left end.
    pub fn rule(&self, y: f64, label_y: f64, label: String) -> Html {
        Html::from_iter([
            svg::line("grid", (LEFT, y), (self.width - RIGHT, y)),
            svg::text("end", LEFT - 6.0, label_y, label),
        ])
    }

    /// The times, under lanes that end at `bottom`.
    pub fn draw(&self, bottom: f64) -> Html {
        let label_y = bottom + 14.0;
        let grid = ticks(self.span, (self.width / 130.0) as i64, self.zone).into_iter().map(
            |(time, label)| {
                let x = self.x_of(time);
                Html::from_iter([
                    svg::line("grid", (x, 0.0), (x, bottom + 3.0)),
                    when(x > LEFT + 20.0 && x < self.width - 36.0, || {
                        svg::text("middle", x, label_y, label)
                    }),
                ])
            },
        );
        let date = self
            .zone
            .format(self.span.start, if self.span.length() > 300 * DAY { "%Y" } else { "%b %d" });
        grid.chain([svg::text("start", 8.0, label_y, date)]).collect()
    }
}
