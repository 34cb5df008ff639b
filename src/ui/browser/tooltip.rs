//! One tooltip serves every element with a `data-tip`, and follows the pointer without a render.

use gloo::utils::document_element;
use wasm_bindgen::JsCast;
use yew::prelude::*;

use super::{element, listen, within};

#[hook]
pub fn use_tooltips() {
    use_memo((), |()| ["mousemove", "click"].map(|name| listen(name, |event| _ = follow(event))));
}

/// For a tip that changes under a pointer at rest.
pub fn reword(text: &str) {
    element("#tooltip").iter().for_each(|tooltip| tooltip.set_text_content(Some(text)));
}

fn follow(event: &Event) -> Option<()> {
    let (tooltip, pointer) = (element("#tooltip")?, event.unchecked_ref::<MouseEvent>());
    let text = within(event, "[data-tip]")
        .and_then(|holder| holder.get_attribute("data-tip"))
        .filter(|text| !text.is_empty() && event.type_() == "mousemove");
    tooltip.set_hidden(text.is_none());
    tooltip.set_text_content(Some(&text?));
    let (below, height) = (pointer.client_y() + 18, tooltip.offset_height());
    let top = if below + height > document_element().client_height() {
        pointer.client_y() - height - 8
    } else {
        below
    };
    tooltip.set_attribute("style", &format!("--x:{}px;top:{top}px", pointer.client_x() + 12)).ok()
}
