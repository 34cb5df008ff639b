//! The axis that the timeline's lanes share.

use std::rc::Rc;

use yew::prelude::*;

use crate::engine::base::time::{Duration, Instant, MICROSECOND, MILLISECOND, Span, Zone};
use crate::engine::query::FoldedTime;
use crate::ui::charts::svg::{self, Point, Rect, TextAnchor};

// The margins, in pixels.
pub const LEAST_LEFT: f64 = 52.0;
const RIGHT: f64 = 12.0;

/// A longer range is rounded to milliseconds, and a shorter one to microseconds.
const SHORTEST_COARSE_RANGE: Duration = Duration::millis(100);

#[derive(Clone, PartialEq)]
pub struct Axis {
    pub scale: Rc<FoldedTime>,
    /// The margin that holds the lanes' labels.
    pub left: f64,
    pub width: f64,
    pub zone: Zone,
}

impl Axis {
    pub fn span(&self) -> Span {
        self.scale.span()
    }

    pub fn right(&self) -> f64 {
        self.width - RIGHT
    }

    pub fn x_at(&self, fraction: f64) -> f64 {
        self.left + fraction * (self.right() - self.left)
    }

    pub fn x_of(&self, time: Instant) -> f64 {
        self.x_at(self.scale.fraction_of(time))
    }

    pub fn time_at(&self, x: f64) -> Instant {
        self.scale.time_at((x - self.left) / (self.right() - self.left))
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

    /// Whether `x` is on a folded gap.
    pub fn is_on_break(&self, x: f64) -> bool {
        self.scale.gaps().any(|gap| self.x_at(gap.left) < x && x < self.x_at(gap.right))
    }

    /// A line across all of it, with `label` at its left end.
    pub fn rule(&self, y: f64, label_y: f64, label: String) -> Html {
        html! {
            <>
                { svg::line("grid", Point { x: self.left, y }, Point { x: self.right(), y }) }
                { svg::text(TextAnchor::End, Point { x: self.left - 6.0, y: label_y }, label) }
            </>
        }
    }
}
