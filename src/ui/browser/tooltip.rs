//! One tooltip serves every element with a `data-tip`, and follows the pointer without a render.

use gloo::utils::document_element;
use wasm_bindgen::JsCast;
use yew::prelude::*;

use super::{closest, element, listen};

/// The tooltip's distances from the pointer, in pixels. Below, it has to clear the arrow.
const GAP_RIGHT: i32 = 12;
const GAP_BELOW: i32 = 18;
const GAP_ABOVE: i32 = 8;

#[component]
pub fn Tooltip() -> Html {
    use_memo((), |()| [listen("mousemove", follow), listen("click", |_| hide())]);
    html! { <div id="tooltip" aria-hidden="true" hidden=true /> }
}

/// For a tip that changes under a pointer at rest.
pub fn set_text(text: &str) {
    if let Some(tooltip) = element("#tooltip") {
        tooltip.set_text_content(Some(text));
    }
}

fn hide() {
    if let Some(tooltip) = element("#tooltip") {
        tooltip.set_hidden(true);
    }
}

fn follow(event: &Event) {
    let Some(tooltip) = element("#tooltip") else { return };
    let holder = closest(event, "[data-tip]");
    let text = holder.and_then(|holder| holder.get_attribute("data-tip")).unwrap_or_default();
    tooltip.set_hidden(text.is_empty());
    if text.is_empty() {
        return;
    }
    tooltip.set_text_content(Some(&text));

    let pointer: &MouseEvent = event.unchecked_ref();
    let height = tooltip.offset_height();
    let below = pointer.client_y() + GAP_BELOW;
    let fits_below = below + height <= document_element().client_height();
    let top = if fits_below { below } else { pointer.client_y() - GAP_ABOVE - height };
    let left = pointer.client_x() + GAP_RIGHT;
    tooltip.set_attribute("style", &format!("--x:{left}px;top:{top}px")).ok();
}
