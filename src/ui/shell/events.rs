//! Events that the whole document listens for: drops, pastes and the pointer.

use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DataTransfer};
use yew::prelude::*;

use crate::ui::app::use_app;
use crate::ui::browser::{capture, closest, listen};

/// Whether the event belongs to a control that takes text, or to a dialog.
pub fn is_editing(event: &Event) -> bool {
    closest(event, "input:not([type=checkbox]), textarea, select, dialog").is_some()
}

fn dragged_files(event: &Event) -> Option<DataTransfer> {
    let transfer = event.unchecked_ref::<DragEvent>().data_transfer();
    transfer.filter(|transfer| transfer.types().includes(&"Files".into(), 0))
}

/// Opens what is dropped or pasted on the page. It is seen while files are dragged over it.
#[component]
pub fn DropTarget() -> Html {
    let app = use_app();
    let is_dragging = use_state_eq(|| false);
    use_memo((), |()| {
        let is_dragging = is_dragging.setter();
        listen("dragover", move |event| {
            if dragged_files(event).is_some() {
                event.prevent_default();
                is_dragging.set(true);
            }
        })
    });
    use_memo((), |()| {
        let is_dragging = is_dragging.setter();
        listen("dragleave", move |event| {
            let entered = event.unchecked_ref::<DragEvent>().related_target();
            if entered.is_none() {
                is_dragging.set(false);
            }
        })
    });
    use_memo((), |()| {
        let is_dragging = is_dragging.setter();
        let app = app.clone();
        listen("drop", move |event| {
            is_dragging.set(false);
            if let Some(transfer) = dragged_files(event) {
                event.prevent_default();
                app.open_transfer(&transfer);
            }
        })
    });
    use_memo((), |()| {
        let app = app.clone();
        listen("paste", move |event| {
            if !is_editing(event)
                && let Some(transfer) = event.unchecked_ref::<ClipboardEvent>().clipboard_data()
            {
                app.open_transfer(&transfer);
            }
        })
    });
    html! {
        if *is_dragging { <div class="drop-target"><span>{ "Drop to add these logs" }</span></div> }
    }
}

/// Busy workers take the processor from the page's thread, so they rest while the user scrolls,
/// drags or types.
#[hook]
pub fn use_input_priority() {
    let app = use_app();
    use_memo((), |()| {
        ["wheel", "scroll", "keydown", "pointermove"].map(|name| {
            let session = app.session();
            capture(name, move |event| {
                let is_hovering =
                    name == "pointermove" && event.unchecked_ref::<PointerEvent>().buttons() == 0;
                if !is_hovering {
                    session.scheduler.hold_back_background();
                }
            })
        })
    });
}
