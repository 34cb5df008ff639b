//! Following the pointer over the timeline, through a click or a drag.

use std::ops::Range;

use web_sys::Element;
use yew::prelude::*;

use crate::ui::charts::svg::Point;

/// A shorter drag is a click.
const LEAST_DRAG: f64 = 4.0;
const MAIN_BUTTON: u16 = 1;

#[derive(Clone, Copy, PartialEq)]
pub struct PointerState {
    /// From the top left of the plot.
    pub at: Point,
    /// How far across it was when its button went down, while that is held.
    pub pressed_at: Option<f64>,
}

impl PointerState {
    pub fn after(event: &PointerEvent, plot: &Element, before: Option<Self>) -> Self {
        let bounds = plot.get_bounding_client_rect();
        let at = Point {
            x: f64::from(event.client_x()) - bounds.left(),
            y: f64::from(event.client_y()) - bounds.top(),
        };
        let pressed_at = if event.buttons() != MAIN_BUTTON {
            None
        } else if event.type_() == "pointerdown" {
            Some(at.x)
        } else {
            before.and_then(|before| before.pressed_at)
        };
        Self { at, pressed_at }
    }

    /// From left to right, whichever way it went.
    pub fn dragged(self) -> Option<Range<f64>> {
        let from = self.pressed_at?;
        let stretch = from.min(self.at.x)..from.max(self.at.x);
        if stretch.end - stretch.start > LEAST_DRAG { Some(stretch) } else { None }
    }
}
