//! Events that the whole document listens for: drops, pastes and the pointer.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::{document, document_element};
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, Element};
use yew::prelude::*;

use crate::ui::browser;
use crate::ui::workspace::Workspace;

pub fn listen(name: &'static str, handle: impl FnMut(&Event) + 'static) -> EventListener {
    EventListener::new_with_options(&document(), name, EventListenerOptions::enable_prevent_default(), handle)
}

pub fn within(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

pub fn is_editing(event: &Event) -> bool {
    within(event, "input:not([type=checkbox]), textarea, select, dialog").is_some()
}

/// Returns whether files are being dragged over the page.
#[hook]
pub fn use_drops(workspace: &Workspace) -> bool {
    let dragging = use_state_eq(|| false);
    use_memo(workspace.clone(), |workspace| {
        let (over, left, dropped) = (dragging.setter(), dragging.setter(), dragging.setter());
        let (dropping, pasting) = (workspace.clone(), workspace.clone());
        let has_files = |event: &Event| {
            event
                .unchecked_ref::<DragEvent>()
                .data_transfer()
                .filter(|transfer| transfer.types().includes(&"Files".into(), 0))
        };
        [
            listen("dragover", move |event| {
                if has_files(event).is_some() {
                    event.prevent_default();
                    over.set(true);
                }
            }),
            listen("dragleave", move |event| left.set(event.unchecked_ref::<DragEvent>().related_target().is_some())),
            listen("drop", move |event| {
                dropped.set(false);
                if let Some(transfer) = has_files(event) {
                    event.prevent_default();
                    dropping.add_transfer(&transfer);
                }
            }),
            listen("paste", move |event| {
                event
                    .unchecked_ref::<ClipboardEvent>()
                    .clipboard_data()
                    .filter(|_| !is_editing(event))
                    .iter()
                    .for_each(|transfer| pasting.add_transfer(transfer))
            }),
        ]
    });
    *dragging
}

/// Busy workers take the processor from the page's thread, so they rest while the user scrolls, drags or types.
#[hook]
pub fn use_right_of_way(workspace: &Workspace) {
    use_memo(workspace.clone(), |workspace| {
        ["wheel", "scroll", "keydown", "pointermove"].map(|name| {
            let session = workspace.session.clone();
            EventListener::new_with_options(
                &document(),
                name,
                EventListenerOptions::run_in_capture_phase(),
                move |event| {
                    if name != "pointermove" || event.unchecked_ref::<PointerEvent>().buttons() != 0 {
                        session.hold_back_background();
                    }
                },
            )
        })
    });
}

/// One tooltip serves every element with a `data-tip`, and follows the pointer without a render.
#[hook]
pub fn use_tooltips() {
    let show = |event: &Event| {
        let (tooltip, pointer) = (browser::element("#tooltip")?, event.unchecked_ref::<MouseEvent>());
        let text = within(event, "[data-tip]")
            .and_then(|element| element.get_attribute("data-tip"))
            .filter(|text| !text.is_empty() && event.type_() == "mousemove");
        tooltip.set_hidden(text.is_none());
        tooltip.set_text_content(Some(&text?));
        let page = document_element();
        let left = (pointer.client_x() + 12).min(page.client_width() - tooltip.offset_width() - 8);
        let below = pointer.client_y() + 18;
        let top = if below + tooltip.offset_height() > page.client_height() {
            pointer.client_y() - tooltip.offset_height() - 8
        } else {
            below
        };
        tooltip.set_attribute("style", &format!("left:{left}px;top:{top}px")).ok()
    };
    use_memo((), |()| ["mousemove", "click"].map(|name| listen(name, move |event| _ = show(event))));
}
