//! The keyboard: what each key does, and where the focus goes.

use gloo::timers::callback::Timeout;
use wasm_bindgen::JsCast;
use yew::prelude::*;

use super::events::is_editing;
use crate::engine::base::time::{MICROSECOND, NANOSECOND, Span};
use crate::ui::app::App;
use crate::ui::browser::{self, listen, within};
use crate::ui::records::copy;
use crate::ui::state::{Action, Dialog, Motion, Tab};

pub const KEYS: [(&str, &str); 17] = [
    ("/", "Search"),
    ("j k", "Next and previous row or finding"),
    ("e E", "Next and previous error"),
    ("g G", "First and last row"),
    ("J K", "Select more rows, as Shift and a click does"),
    ("c", "Copy the selected rows"),
    ("b", "Write a note on the record, or else on the time range"),
    ("w", "Wrap long lines"),
    ("+ -", "Zoom in and out"),
    ("[ ]", "Move the time range"),
    ("0", "Zoom out to the whole time"),
    ("← →", "On a column's name: make it narrower or wider"),
    ("s", "Go to the sources and fields"),
    ("1 … 6", "Switch tabs"),
    ("Ctrl Enter", "Confirm a dialog"),
    ("Esc", "Close what is open, or leave the search box"),
    ("?", "This help"),
];

#[hook]
pub fn use_keys(app: &App) {
    let latest = use_mut_ref(|| app.clone());
    latest.replace(app.clone());
    use_memo((), |()| {
        listen("keydown", move |event| {
            let Some(key) = event.dyn_ref::<KeyboardEvent>().filter(|key| {
                !key.ctrl_key() && !key.meta_key() && !key.alt_key() && !is_editing(event)
            }) else {
                return;
            };
            let app = latest.borrow().clone();
            let scrolls_here = app.state.place.tab == Some(Tab::Records)
                && within(event, "aside, .result, .introduction").is_none();
            if app.state.dialog.is_none() && press(&app, &key.key(), scrolls_here).is_some() {
                event.prevent_default();
            }
        })
    });
}

fn zoomed_in(span: Span) -> Span {
    if span.length() > MICROSECOND { span.widened(-span.length() / 4) } else { span }
}

/// It undoes [`zoomed_in`] without rounding a record away, and is no range once it holds `all`.
fn zoomed_out(span: Span, all: Span) -> Option<Span> {
    Some(span.widened(span.length() / 2 + NANOSECOND)).filter(|wider| wider.union(all) != *wider)
}

/// `None` if the key does nothing.
fn press(app: &App, key: &str, arrows: bool) -> Option<()> {
    let by = |rows| Action::Move(Motion::By(rows));
    let shown = app.scope.span();
    let shift = |by: f64| {
        shown.map(|span| Action::Range(Some(Span::new(span.time_at(by), span.time_at(by + 1.0)))))
    };
    let action = match key {
        "/" => return browser::element("#query").map(|_| browser::focus("#query")),
        "s" => {
            app.state.dispatch(Action::OpenSidebar(true));
            Timeout::new(0, || browser::focus(".sidebar button")).forget();
            return Some(());
        }
        "j" | "k" if app.state.place.tab == Some(Tab::Findings) => {
            return focus_finding(key == "j");
        }
        "c" => {
            copy::copy_selection(app);
            return Some(());
        }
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
        "+" | "=" => Action::Range(Some(zoomed_in(shown?))),
        "-" => Action::Range(zoomed_out(shown?, app.scope.whole_span()?)),
        "[" => shift(-0.25)?,
        "]" => shift(0.25)?,
        "Escape" => {
            app.state.dispatch(Action::OpenSidebar(false));
            Action::Select(None)
        }
        digit => {
            let tab = *Tab::ALL.get(digit.parse::<usize>().ok()?.checked_sub(1)?)?;
            browser::focus(&format!("#tab-{}", tab.name()));
            Action::Tab(tab)
        }
    };
    app.state.dispatch(action);
    Some(())
}

fn focus_finding(next: bool) -> Option<()> {
    let neighbour = if next {
        ".finding:focus-within + .finding"
    } else {
        ".finding:has(+ .finding:focus-within)"
    };
    let finding =
        if browser::element(".finding:focus-within").is_some() { neighbour } else { ".finding" };
    browser::element(&format!("{finding} > summary"))?.focus().ok()
}

/// When a key takes away the control that had the focus, the open tab gets it.
#[hook]
pub fn use_kept_focus(app: &App) {
    let by_key = use_mut_ref(|| false);
    use_memo((), |()| {
        ["keydown", "pointerdown"].map(|name| {
            let by_key = by_key.clone();
            listen(name, move |_| _ = by_key.replace(name == "keydown"))
        })
    });
    use_effect_with(
        (app.state.place.tab, app.state.place.selected.is_some(), app.state.dialog.is_some()),
        move |_| {
            let keep = move || {
                if *by_key.borrow() && browser::element(":focus").is_none() {
                    browser::focus(".table, [role=tabpanel][tabindex]");
                }
            };
            // The panels are drawn after this runs.
            let timer = Timeout::new(0, keep);
            move || drop(timer)
        },
    );
}
