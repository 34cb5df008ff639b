//! Scrolling through more rows than a browser lets an element be tall.
//!
//! The position is kept in rows. The scrollbar stands for it in proportion, and where one pixel of the bar is more
//! than one of the rows, the wheel moves the position directly.

use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

pub const ROW_HEIGHT: f64 = 24.0;
const TALLEST: f64 = 6_000_000.0;

#[derive(Clone)]
pub struct Scroll {
    node: NodeRef,
    position: UseStateHandle<f64>,
    /// Where the bar was last put, which tells our own scroll events from the user's.
    placed: std::rc::Rc<std::cell::RefCell<(i32, f64)>>,
    /// The last position from which a screen is still full.
    last: f64,
}

impl Scroll {
    /// The first row on the screen, with the fraction of it that is above.
    pub fn position(&self) -> f64 {
        self.position.min(self.last)
    }

    /// How far the bar can move, in pixels.
    pub fn travel(&self) -> f64 {
        (self.last * ROW_HEIGHT).min(TALLEST)
    }

    pub fn go_to(&self, position: f64) {
        let position = position.clamp(0.0, self.last);
        if let Some(element) = self.node.cast::<Element>() {
            element.set_scroll_top((position / self.last.max(1.0) * self.travel()).round() as i32);
            self.placed.replace((element.scroll_top(), position));
        }
        self.position.set(position);
    }

    fn follow_bar(&self) {
        if let Some(top) = self
            .node
            .cast::<Element>()
            .map(|element| element.scroll_top())
            .filter(|top| *top != self.placed.borrow().0)
        {
            let position = if f64::from(top) >= self.travel() - 1.0 {
                self.last
            } else {
                f64::from(top) / self.travel() * self.last
            };
            self.placed.replace((top, position));
            self.position.set(position);
        }
    }
}

#[hook]
pub fn use_scroll(node: &NodeRef, last: f64) -> Scroll {
    let scroll = Scroll {
        node: node.clone(),
        position: use_state_eq(|| 0.0),
        placed: use_mut_ref(|| (0, 0.0)),
        last: last.max(0.0),
    };
    let current = scroll.clone();
    use_effect_with(last, move |_| {
        let listeners = current.node.get().map(|node| {
            let (following, wheeling) = (current.clone(), current.clone());
            let wheel = EventListener::new_with_options(
                &node,
                "wheel",
                EventListenerOptions::enable_prevent_default(),
                move |event| {
                    let wheel = event.unchecked_ref::<WheelEvent>();
                    if wheeling.travel() == TALLEST && wheel.delta_y() != 0.0 && !wheel.ctrl_key() {
                        event.prevent_default();
                        let from = wheeling.placed.borrow().1;
                        wheeling.go_to(
                            from + wheel.delta_y()
                                / if wheel.delta_mode() == WheelEvent::DOM_DELTA_PIXEL {
                                    ROW_HEIGHT
                                } else {
                                    1.0
                                },
                        );
                    }
                },
            );
            (wheel, EventListener::new(&node, "scroll", move |_| following.follow_bar()))
        });
        current.go_to(current.position());
        move || drop(listeners)
    });
    scroll
}
