//! Events that the whole document listens for: drops, pastes and the pointer.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::document;
use wasm_bindgen::JsCast;
use web_sys::ClipboardEvent;
use yew::prelude::*;

use crate::ui::browser::{listen, within};
use crate::ui::workspace::Workspace;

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
            listen("dragleave", move |event| {
                left.set(event.unchecked_ref::<DragEvent>().related_target().is_some())
            }),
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
                    if name != "pointermove" || event.unchecked_ref::<PointerEvent>().buttons() != 0
                    {
                        session.scheduler.hold_back_background();
                    }
                },
            )
        })
    });
}
