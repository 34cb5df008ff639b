//! The keyboard: what each key does, and where the focus goes.

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use wasm_bindgen::JsCast;
use yew::prelude::*;

use super::events::is_editing;
use crate::engine::base::time::{MICROSECOND, NANOSECOND, Span};
use crate::engine::query::FoldedTime;
use crate::engine::session::Scope;
use crate::ui::app::{App, use_app, use_selector};
use crate::ui::browser::{self, closest, listen};
use crate::ui::providers::{Results, use_results, use_scope, use_time_scale};
use crate::ui::records::copy;
use crate::ui::state::{Action, Dialog, Motion, Tab};
use crate::ui::tabs::switch_to_tab;

pub const KEYS: [(&str, &str); 19] = [
    ("/", "Search"),
    ("j k", "Next and previous row or finding"),
    ("e E", "Next and previous error"),
    ("g G", "First and last row"),
    ("J K", "Select more rows, as Shift and a click does"),
    ("c", "Copy the selected rows"),
    ("b", "Write a note on the record, or else on the time range"),
    ("f", "Go to the newest records, and stay with them"),
    ("p", "Pause following, or go on"),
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

/// About a screenful on a laptop.
const PAGE_ROWS: i64 = 20;
/// The range moves by this share of its length, so that most of what was seen stays in view.
const PAN_SHARE: f64 = 0.25;

/// The entry before the innermost one that has the focus.
const PREVIOUS_FINDING: &str = ".entry:has(+ .entry > :is(.finding, .actions):focus-within, \
    + .entry > .folded > summary:focus)";

/// What a key does. Most keys change the state; the others need the focus or the clipboard.
#[derive(PartialEq)]
enum Shortcut {
    Dispatch(Action),
    SwitchTab(Tab),
    FocusQuery,
    FocusSidebar,
    FocusNextFinding,
    FocusPreviousFinding,
    Copy,
}

/// What the meaning of a key depends on.
#[derive(Default)]
struct KeyContext {
    tab: Option<Tab>,
    /// The focus is in a panel that the arrows should scroll, as they usually do.
    is_in_scrolling_panel: bool,
    /// The times that the timeline shows, and those of all the records.
    shown: Option<Rc<FoldedTime>>,
    whole: Option<Span>,
}

/// Listens for the page's shortcuts. It draws nothing.
#[component]
pub fn Keyboard() -> Html {
    let app = use_app();
    let scope = use_scope();
    let results = use_results();
    let scale = use_time_scale();
    use_memo((scope, results, scale), |inputs| {
        let (scope, results, scale) = inputs.clone();
        listen("keydown", move |event| on_key(&app, &scope, &results, scale.clone(), event))
    });
    use_kept_focus();
    Html::default()
}

fn on_key(
    app: &App,
    scope: &Scope,
    results: &Results,
    shown: Option<Rc<FoldedTime>>,
    event: &Event,
) {
    let Some(key) = event.dyn_ref::<KeyboardEvent>() else { return };
    let state = app.current_state();
    let has_modifier = key.ctrl_key() || key.meta_key() || key.alt_key();
    if has_modifier || is_editing(event) || state.dialog.is_some() {
        return;
    }
    let context = KeyContext {
        tab: state.place.tab,
        is_in_scrolling_panel: closest(event, "aside, .result, .introduction").is_some(),
        shown,
        whole: scope.whole_span(),
    };
    let Some(shortcut) = shortcut(&key.key(), &context) else { return };
    event.prevent_default();
    match shortcut {
        Shortcut::Dispatch(action) => app.dispatch(action),
        Shortcut::SwitchTab(tab) => switch_to_tab(app, tab),
        Shortcut::FocusQuery => browser::focus("#query"),
        Shortcut::FocusSidebar => {
            app.dispatch(Action::OpenSidebar(true));
            // It can take the focus only once it is drawn.
            Timeout::new(0, || browser::focus(".sidebar button")).forget();
        }
        Shortcut::FocusNextFinding => focus_finding(".entry:focus-within + .entry"),
        Shortcut::FocusPreviousFinding => focus_finding(PREVIOUS_FINDING),
        Shortcut::Copy => copy::selection(app, scope.snapshot.clone(), results.view.clone()),
    }
}

fn shortcut(key: &str, context: &KeyContext) -> Option<Shortcut> {
    if let Ok(number) = key.parse::<usize>()
        && number > 0
    {
        return Tab::ALL.get(number - 1).copied().map(Shortcut::SwitchTab);
    }
    let is_on_findings = context.tab == Some(Tab::Findings);
    match key {
        "/" => Some(Shortcut::FocusQuery),
        "s" => Some(Shortcut::FocusSidebar),
        "c" => Some(Shortcut::Copy),
        "j" if is_on_findings => Some(Shortcut::FocusNextFinding),
        "k" if is_on_findings => Some(Shortcut::FocusPreviousFinding),
        _ => action(key, context).map(Shortcut::Dispatch),
    }
}

fn action(key: &str, context: &KeyContext) -> Option<Action> {
    let shown = context.shown.as_deref();
    let action = match key {
        "?" => Action::OpenDialog(Dialog::Help),
        "b" => Action::WriteNote,
        "f" => Action::ReturnToEnd,
        "p" => Action::TogglePause,
        "w" => Action::ToggleWrap,
        "0" => Action::SetRange(None),
        "+" | "=" => Action::SetRange(Some(zoomed_in(shown?))),
        "-" => Action::SetRange(zoomed_out(shown?.span(), context.whole?)),
        "[" => Action::SetRange(Some(panned(shown?.span(), -PAN_SHARE))),
        "]" => Action::SetRange(Some(panned(shown?.span(), PAN_SHARE))),
        "Escape" => Action::ClosePanels,
        _ => Action::Move(motion(key, context)?),
    };
    Some(action)
}

fn motion(key: &str, context: &KeyContext) -> Option<Motion> {
    let arrows_move_cursor = context.tab == Some(Tab::Records) && !context.is_in_scrolling_panel;
    let motion = match key {
        "j" => Motion::By(1),
        "k" => Motion::By(-1),
        "J" => Motion::Extend(1),
        "K" => Motion::Extend(-1),
        "g" => Motion::By(i64::MIN),
        "G" => Motion::By(i64::MAX),
        "e" => Motion::NextError,
        "E" => Motion::PreviousError,
        _ if !arrows_move_cursor => return None,
        "ArrowDown" => Motion::By(1),
        "ArrowUp" => Motion::By(-1),
        "PageDown" => Motion::By(PAGE_ROWS),
        "PageUp" => Motion::By(-PAGE_ROWS),
        "Home" => Motion::By(i64::MIN),
        "End" => Motion::By(i64::MAX),
        _ => return None,
    };
    Some(motion)
}

/// The middle half of what is drawn. On a folded timeline, that of its time may well be empty.
fn zoomed_in(shown: &FoldedTime) -> Span {
    if shown.stretches().len() > 1 {
        return Span::new(shown.time_at(0.25), shown.time_at(0.75));
    }
    let span = shown.span();
    if span.length() > MICROSECOND { span.widened(-span.length() / 4) } else { span }
}

/// Undoes [`zoomed_in`] without rounding a record away. A range that holds `whole` is no range.
fn zoomed_out(span: Span, whole: Span) -> Option<Span> {
    let wider = span.widened(span.length() / 2 + NANOSECOND);
    if wider.encloses(whole) { None } else { Some(wider) }
}

fn panned(span: Span, share: f64) -> Span {
    Span::new(span.time_at(share), span.time_at(share + 1.0))
}

/// Focuses the `neighbour` of the finding that has the focus, or else the first finding.
fn focus_finding(neighbour: &str) {
    let has_focus = browser::element(".entry:focus-within").is_some();
    let finding = if has_focus { neighbour } else { ".entry" };
    browser::focus(&format!("{finding} > .finding > summary"));
}

/// When a key takes away the control that had the focus, the open tab gets it.
#[hook]
fn use_kept_focus() {
    let uses_keys = use_mut_ref(|| false);
    use_memo((), |()| {
        ["keydown", "pointerdown"].map(|name| {
            let uses_keys = uses_keys.clone();
            listen(name, move |_| *uses_keys.borrow_mut() = name == "keydown")
        })
    });
    let tab = use_selector(|state| state.place.tab);
    let has_record = use_selector(|state| state.place.selected.is_some());
    let has_dialog = use_selector(|state| state.dialog.is_some());
    use_effect_with((tab, has_record, has_dialog), move |_| {
        // The timer lets the panels be drawn first.
        let timer = Timeout::new(0, move || {
            if *uses_keys.borrow() && browser::element(":focus").is_none() {
                browser::focus(".table, [role=tabpanel][tabindex]");
            }
        });
        move || drop(timer)
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::base::time::Instant;

    #[test]
    fn a_keys_meaning_follows_the_tab_and_the_focus() {
        let down = Some(Shortcut::Dispatch(Action::Move(Motion::By(1))));
        let on = |tab| KeyContext { tab: Some(tab), ..KeyContext::default() };
        assert!(shortcut("j", &on(Tab::Findings)) == Some(Shortcut::FocusNextFinding));
        assert!(shortcut("j", &on(Tab::Patterns)) == down);
        assert!(shortcut("ArrowDown", &on(Tab::Records)) == down);
        assert!(shortcut("ArrowDown", &on(Tab::Patterns)).is_none());
        let in_panel = KeyContext { is_in_scrolling_panel: true, ..on(Tab::Records) };
        assert!(shortcut("ArrowDown", &in_panel).is_none());
        assert!(shortcut("6", &in_panel) == Some(Shortcut::SwitchTab(Tab::Notes)));
        assert!(shortcut("7", &in_panel).is_none());
        assert!(shortcut("+", &in_panel).is_none(), "there are no times to zoom into");
    }

    #[test]
    fn zooming_out_undoes_zooming_in_whatever_the_rounding() {
        for nanos in 1_000_000..1_000_008 {
            let whole = Span::new(Instant::EPOCH, Instant::from_nanos(nanos));
            let middle = zoomed_in(&FoldedTime::unfolded(whole));
            assert_eq!(zoomed_out(middle, whole), None, "{nanos}");
        }
    }
}
