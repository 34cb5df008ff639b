//! The browser's services, behind plain functions.

pub mod address;
pub mod boot;
pub mod download;
pub mod files;
pub mod history;
pub mod scripting;
pub mod storage;
pub mod tooltip;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::{body, document, document_element, window};
use js_sys::{Array, Intl, Object, Reflect};
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, HtmlElement};

use crate::engine::base::time::Zone;

/// After a panic Yew cannot draw, so this writes to the document itself.
pub fn report_fault(cause: &str) {
    if let Ok(message) = document().create_element("p") {
        message.set_class_name("startup");
        message.set_text_content(Some(&format!(
            "logfall has a fault, and must be reloaded. Your notes are kept. ({cause})"
        )));
        let _ = body().prepend_with_node_1(&message);
    }
}

pub fn local_zone() -> Option<Zone> {
    let options = Intl::DateTimeFormat::new(&Array::new(), &Object::new()).resolved_options();
    Reflect::get(&options, &"timeZone".into()).ok()?.as_string()?.parse().ok()
}

pub fn element(selector: &str) -> Option<HtmlElement> {
    document().query_selector(selector).ok()??.dyn_into().ok()
}

pub fn listen(name: &'static str, handle: impl FnMut(&Event) + 'static) -> EventListener {
    EventListener::new_with_options(
        &document(),
        name,
        EventListenerOptions::enable_prevent_default(),
        handle,
    )
}

pub fn within(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

pub fn focus(selector: &str) {
    element(selector).into_iter().for_each(|element| _ = element.focus());
}

pub fn click(selector: &str) {
    element(selector).iter().for_each(HtmlElement::click);
}

/// False where the page is not allowed to.
pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined()
        && wasm_bindgen_futures::JsFuture::from(clipboard.write_text(text)).await.is_ok()
}

pub fn random() -> u128 {
    let mut bytes = [0; 16];
    let filled =
        window().crypto().and_then(|crypto| crypto.get_random_values_with_u8_array(&mut bytes));
    wasm_bindgen::UnwrapThrowExt::expect_throw(filled, "every browser has random numbers");
    u128::from_le_bytes(bytes)
}

/// Applies the theme that was last chosen. With `switch`, that is now the other one.
pub fn apply_theme(switch: bool) {
    let scheme = window()
        .get_computed_style(&document_element())
        .ok()
        .flatten()
        .and_then(|style| style.get_property_value("--scheme").ok());
    let other = if scheme.is_some_and(|scheme| scheme.trim() == "dark") { "light" } else { "dark" };
    if let Some(theme) = if switch { Some(other.to_owned()) } else { storage::get(storage::THEME) }
    {
        let _ = document_element().set_attribute("data-theme", &theme);
        storage::set(storage::THEME, Some(&theme));
    }
}
