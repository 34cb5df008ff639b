//! The axis that the timeline's lanes share.

use yew::prelude::*;

use crate::engine::base::time::{Duration, Instant, MICROSECOND, MILLISECOND, Span, Zone, ticks};
use crate::ui::charts::svg::{self, Point, Rect, TextAnchor};

// The margins, in pixels.
pub const LEFT: f64 = 52.0;
const RIGHT: f64 = 12.0;
pub const LABELS_HEIGHT: f64 = 19.0;

const PIXELS_PER_LABEL: f64 = 130.0;
// A label is left out where it would run into the date on the left, or off the edge on the right.
const CLEAR_OF_DATE: f64 = LEFT + 20.0;
const CLEAR_OF_EDGE: f64 = 36.0;
/// Over a longer span the labels are dates, and the corner names the year.
const MANY_MONTHS: Duration = Duration::days(300);
/// A longer range is rounded to milliseconds, and a shorter one to microseconds.
const SHORTEST_COARSE_RANGE: Duration = Duration::millis(100);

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
        let exact = Span::new(self.time_at(from), self.time_at(to));
        let grain = if exact.length() > SHORTEST_COARSE_RANGE { MILLISECOND } else { MICROSECOND };
        Span::new(exact.start.floor(grain), exact.end.floor(grain) + grain)
    }

    /// A line across all of it, with `label` at its left end.
    pub fn rule(&self, y: f64, label_y: f64, label: String) -> Html {
        html! {
            <>
                { svg::line("grid", Point { x: LEFT, y }, Point { x: self.width - RIGHT, y }) }
                { svg::text(TextAnchor::End, Point { x: LEFT - 6.0, y: label_y }, label) }
            </>
        }
    }

    /// The times, under lanes that end at `bottom`.
    pub fn draw(&self, bottom: f64) -> Html {
        let y = bottom + 14.0;
        let mut parts = Vec::new();
        for (time, label) in ticks(self.span, (self.width / PIXELS_PER_LABEL) as i64, self.zone) {
            let x = self.x_of(time);
            parts.push(svg::line("grid", Point { x, y: 0.0 }, Point { x, y: bottom + 3.0 }));
            if x > CLEAR_OF_DATE && x < self.width - CLEAR_OF_EDGE {
                parts.push(svg::text(TextAnchor::Middle, Point { x, y }, label));
            }
        }
        let layout = if self.span.length() > MANY_MONTHS { "%Y" } else { "%b %d" };
        let date = self.zone.format(self.span.start, layout);
        parts.push(svg::text(TextAnchor::Start, Point { x: 8.0, y }, date));
        Html::from_iter(parts)
    }
}
