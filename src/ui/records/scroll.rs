//! Scrolling through more rows than a browser lets an element be tall.
//!
//! The position is kept in rows. The scrollbar stands for it in proportion, and where one pixel of
//! the bar is more than one of the rows, the wheel moves the position directly.

use std::cell::Cell;
use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

/// In pixels. The style sheet has the same number.
pub const ROW_HEIGHT: f64 = 24.0;
/// Well below the height at which browsers cut an element off, which is 17.9 million in Firefox.
const LONGEST_TRAVEL: f64 = 6_000_000.0;

/// Where the scrollbar was last put, which tells the page's own scroll events from the user's.
#[derive(Clone, Copy, Default)]
struct Scrollbar {
    scroll_top: i32,
    position: f64,
}

#[derive(Clone)]
pub struct Scroll {
    node: NodeRef,
    position: UseStateHandle<f64>,
    bar: Rc<Cell<Scrollbar>>,
    /// The last position from which a screen is still full.
    last: f64,
    end: End,
}

/// How a table keeps up with rows that are added.
#[derive(Clone, Default, PartialEq)]
pub struct End {
    /// It stays at its end, until the user scrolls away.
    pub sticks: bool,
    /// Hears whether the user has scrolled to the end, or elsewhere.
    pub on_scroll: Callback<bool>,
}

#[hook]
pub fn use_scroll(node: &NodeRef, last: f64, end: End) -> Scroll {
    let scroll = Scroll {
        node: node.clone(),
        position: use_state_eq(|| 0.0),
        bar: use_memo((), |()| Cell::default()),
        last: last.max(0.0),
        end,
    };
    use_effect_with((last, scroll.end.sticks), {
        let scroll = scroll.clone();
        move |_| {
            let listeners = scroll.listen();
            // The same position is another place on a bar of another length.
            scroll.go_to(scroll.position());
            move || drop(listeners)
        }
    });
    scroll
}

impl Scroll {
    /// The first row on the screen, with the fraction of it that is above.
    pub fn position(&self) -> f64 {
        if self.end.sticks { self.last } else { self.position.min(self.last) }
    }

    /// How far the bar can move, in pixels.
    pub fn travel(&self) -> f64 {
        (self.last * ROW_HEIGHT).min(LONGEST_TRAVEL)
    }

    pub fn go_to(&self, position: f64) {
        self.put(if self.end.sticks { self.last } else { position });
    }

    fn put(&self, position: f64) {
        let position = position.clamp(0.0, self.last);
        if let Some(element) = self.node.cast::<Element>() {
            let share = position / self.last.max(1.0);
            element.set_scroll_top((share * self.travel()).round() as i32);
            self.bar.set(Scrollbar { scroll_top: element.scroll_top(), position });
        }
        self.position.set(position);
    }

    fn listen(&self) -> Vec<EventListener> {
        let Some(node) = self.node.get() else { return Vec::new() };
        let options = EventListenerOptions::enable_prevent_default();
        let scroll = self.clone();
        let wheel = EventListener::new_with_options(&node, "wheel", options, move |event| {
            scroll.follow_wheel(event.unchecked_ref());
        });
        let scroll = self.clone();
        let bar = EventListener::new(&node, "scroll", move |_| scroll.follow_bar());
        vec![wheel, bar]
    }

    fn follow_bar(&self) {
        let Some(element) = self.node.cast::<Element>() else { return };
        let scroll_top = element.scroll_top();
        if scroll_top == self.bar.get().scroll_top {
            return;
        }
        // Rounding may keep the bar a pixel short of its end.
        let is_at_end = f64::from(scroll_top) >= self.travel() - 1.0;
        let share = if is_at_end { 1.0 } else { f64::from(scroll_top) / self.travel() };
        let position = share * self.last;
        self.bar.set(Scrollbar { scroll_top, position });
        self.position.set(position);
        self.end.on_scroll.emit(is_at_end);
    }

    fn follow_wheel(&self, wheel: &WheelEvent) {
        let is_scaled = self.travel() == LONGEST_TRAVEL;
        // With Ctrl, the wheel zooms the page.
        if !is_scaled || wheel.delta_y() == 0.0 || wheel.ctrl_key() {
            return;
        }
        wheel.prevent_default();
        let rows = match wheel.delta_mode() {
            WheelEvent::DOM_DELTA_PIXEL => wheel.delta_y() / ROW_HEIGHT,
            _ => wheel.delta_y(),
        };
        let position = self.bar.get().position + rows;
        self.put(position);
        self.end.on_scroll.emit(position >= self.last);
    }
}
