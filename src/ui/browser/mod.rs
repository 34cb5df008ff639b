//! The browser's services, behind plain functions.

pub mod address;
pub mod boot;
pub mod download;
pub mod fetch;
pub mod files;
pub mod handles;
pub mod history;
pub mod recent;
pub mod scripting;
pub mod storage;
pub mod theme;
pub mod tooltip;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::{body, document, window};
use js_sys::{Array, Intl, Object, Reflect};
use wasm_bindgen::{JsCast, UnwrapThrowExt};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Element, Event, HtmlElement};

use crate::engine::base::time::{Duration, Instant, Zone};

/// After a panic Yew cannot draw, so this writes to the document itself.
pub fn report_fault(cause: &str) {
    let Ok(message) = document().create_element("p") else { return };
    let text = format!("logfall has a fault, and must be reloaded. Your notes are kept. ({cause})");
    message.set_class_name("startup");
    message.set_text_content(Some(&text));
    body().prepend_with_node_1(&message).ok();
}

pub fn local_zone() -> Option<Zone> {
    let options = Intl::DateTimeFormat::new(&Array::new(), &Object::new()).resolved_options();
    let name = Reflect::get(&options, &"timeZone".into()).ok()?;
    name.as_string()?.parse().ok()
}

/// The first element that `selector` matches.
pub fn element(selector: &str) -> Option<HtmlElement> {
    let Ok(Some(element)) = document().query_selector(selector) else { return None };
    element.dyn_into().ok()
}

pub fn focus(selector: &str) {
    if let Some(element) = element(selector) {
        element.focus().ok();
    }
}

/// Listens on the whole document. The handler may prevent what the event usually does.
pub fn listen(name: &'static str, handle: impl FnMut(&Event) + 'static) -> EventListener {
    let options = EventListenerOptions::enable_prevent_default();
    EventListener::new_with_options(&document(), name, options, handle)
}

/// Listens before the event's target does, which also catches events that do not bubble.
pub fn capture(name: &'static str, handle: impl FnMut(&Event) + 'static) -> EventListener {
    let options = EventListenerOptions::run_in_capture_phase();
    EventListener::new_with_options(&document(), name, options, handle)
}

/// The event's target, or the nearest element around it, that `selector` matches.
pub fn closest(event: &Event, selector: &str) -> Option<Element> {
    let target: Element = event.target()?.dyn_into().ok()?;
    target.closest(selector).ok().flatten()
}

/// Returns false where the page is not allowed to copy.
pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    if clipboard.is_undefined() {
        return false;
    }
    JsFuture::from(clipboard.write_text(text)).await.is_ok()
}

pub fn random() -> u128 {
    let mut bytes = [0; 16];
    let filled =
        window().crypto().and_then(|crypto| crypto.get_random_values_with_u8_array(&mut bytes));
    filled.expect_throw("every browser has random numbers");
    u128::from_le_bytes(bytes)
}

pub fn now() -> Instant {
    instant(js_sys::Date::now())
}

/// A time as a browser gives it.
pub fn instant(ms_since_1970: f64) -> Instant {
    Instant::EPOCH + Duration::millis(ms_since_1970 as i64)
}
