//! Events that the whole document listens for: drops, pastes, keys and the pointer.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::{document, document_element};
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, Element};
use yew::prelude::*;

use crate::engine::time::Span;
use crate::ui::app::App;
use crate::ui::browser;
use crate::ui::state::{Action, Dialog, Motion, Tab};
use crate::ui::workspace::Workspace;

pub const KEYS: [(&str, &str); 15] = [
    ("/", "Search"),
    ("j k", "Next and previous row"),
    ("e E", "Next and previous error"),
    ("g G", "First and last row"),
    ("J K", "Select more rows, as Shift and a click does"),
    ("c", "Copy the selected rows"),
    ("b", "Write a note on the record, or else on the time range"),
    ("w", "Wrap long lines"),
    ("+ -", "Zoom in and out"),
    ("[ ]", "Move the time range"),
    ("0", "See everything again"),
    ("← →", "On a column's name: make it narrower or wider"),
    ("1 … 6", "Switch tabs"),
    ("Esc", "Close the record, or leave the search box"),
    ("?", "This help"),
];

fn listen(name: &'static str, handle: impl FnMut(&Event) + 'static) -> EventListener {
    EventListener::new_with_options(&document(), name, EventListenerOptions::enable_prevent_default(), handle)
}

fn within(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

fn is_editing(event: &Event) -> bool {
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

#[hook]
pub fn use_keys(app: &App) {
    let latest = use_mut_ref(|| app.clone());
    latest.replace(app.clone());
    use_memo((), |()| {
        listen("keydown", move |event| {
            let Some(key) = event
                .dyn_ref::<KeyboardEvent>()
                .filter(|key| !key.ctrl_key() && !key.meta_key() && !key.alt_key() && !is_editing(event))
            else {
                return;
            };
            let app = latest.borrow().clone();
            let scrolls_here =
                app.state.tab() == Tab::Records && within(event, "aside, .result, [role=tablist]").is_none();
            if press(&app, &key.key(), scrolls_here).is_some() {
                event.prevent_default();
            }
        })
    });
}

/// `None` if the key does nothing.
fn press(app: &App, key: &str, arrows: bool) -> Option<()> {
    let by = |rows| Action::Move(Motion::By(rows));
    let range = |from: f64, to: f64| {
        app.scope.span().map(|span| {
            Action::Range(Some(Span::new(span.time_at(from), span.time_at(to).max(span.time_at(from) + 1000))))
        })
    };
    let action = match key {
        "/" => return browser::element("#query").map(|_| browser::focus("#query")),
        "c" => return browser::element("#copy-rows").map(|copy| copy.click()),
        "b" => {
            return browser::element("#note-record")
                .or_else(|| browser::element("#note-range"))
                .map(|note| note.click());
        }
        "?" => Action::Dialog(Some(Dialog::Help)),
        "j" => by(1),
        "k" => by(-1),
        "J" | "K" => Action::Move(Motion::Extend(if key == "J" { 1 } else { -1 })),
        "g" => by(i64::MIN),
        "G" => by(i64::MAX),
        "ArrowDown" | "ArrowUp" if arrows => by(if key == "ArrowUp" { -1 } else { 1 }),
        "PageDown" | "PageUp" if arrows => by(if key == "PageUp" { -20 } else { 20 }),
        "Home" | "End" if arrows => by(if key == "Home" { i64::MIN } else { i64::MAX }),
        "e" | "E" => Action::Move(Motion::Error { forward: key == "e" }),
        "w" => Action::ToggleWrap,
        "0" => Action::Range(None),
        "+" | "=" => range(0.25, 0.75)?,
        "-" => range(-0.5, 1.5).filter(|_| app.scope.range.is_some())?,
        "[" => range(-0.25, 0.75)?,
        "]" => range(0.25, 1.25)?,
        "Escape" => Action::Select(None),
        digit => Action::Tab(*Tab::ALL.get(digit.parse::<usize>().ok()?.checked_sub(1)?)?),
    };
    app.state.dispatch(action);
    Some(())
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
