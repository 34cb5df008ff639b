//! What typing and keys do in the query box.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::completions;
use crate::engine::query::Query;
use crate::engine::query::complete::Completion;
use crate::engine::query::jobs::Census;
use crate::ui::app::{App, use_app, use_selector};
use crate::ui::providers::use_census;
use crate::ui::state::Action;

/// A query runs once typing has paused for this long.
const PAUSE_MS: u32 = 250;
/// A query that has run and been left alone for this long is a search, even without Enter.
const FINISHED_MS: f64 = 2000.0;

/// The text stays here until typing pauses, so that a keystroke redraws nothing but the box.
#[derive(Clone)]
pub struct Editor {
    pub input: NodeRef,
    pub draft: UseStateHandle<String>,
    pub completions: UseStateHandle<Vec<Completion>>,
    /// The completion that the arrows have reached.
    pub highlighted: UseStateHandle<Option<usize>>,
    app: App,
    census: Option<Rc<Census>>,
    /// Runs the draft, unless it is dropped first.
    pause: Rc<RefCell<Option<Timeout>>>,
    /// When text was last added at the end, unless the draft has been edited otherwise since.
    extended_at: Rc<RefCell<Option<f64>>>,
}

#[hook]
pub fn use_editor() -> Editor {
    let editor = Editor {
        input: use_node_ref(),
        draft: use_state(String::new),
        completions: use_state(Vec::new),
        highlighted: use_state(|| None),
        app: use_app(),
        census: use_census(),
        pause: use_mut_ref(|| None),
        extended_at: use_mut_ref(|| None),
    };
    let typed = use_selector(|state| state.typed.clone());
    use_effect_with(typed, {
        let editor = editor.clone();
        move |typed: &String| {
            // Something else has changed the query, so what was being typed is void.
            if !editor.app.current_state().is_typing {
                editor.pause.take();
                editor.draft.set(typed.clone());
            }
        }
    });
    editor
}

impl Editor {
    /// A callback that is given the editor and the input element, as well as its event.
    pub fn callback<E: 'static>(
        &self,
        handle: impl Fn(&Self, &HtmlInputElement, E) + 'static,
    ) -> Callback<E> {
        let editor = self.clone();
        Callback::from(move |event| {
            if let Some(input) = editor.input.cast() {
                handle(&editor, &input, event);
            }
        })
    }

    pub fn edited(&self, input: &HtmlInputElement) {
        let text = input.value();
        let now = js_sys::Date::now();
        if self.starts_another_search(&text, now) {
            self.app.dispatch(Action::EndTyping);
        }
        let is_extended = text.starts_with(&*self.draft);
        self.extended_at.replace(is_extended.then_some(now));

        let app = self.app.clone();
        let query = text.clone();
        self.pause.replace(Some(Timeout::new(PAUSE_MS, move || app.dispatch(Action::Type(query)))));
        self.draft.set(text);
        self.completions.set(completions::at_caret(input, self.census.as_deref()));
        self.highlighted.set(None);
    }

    /// Whether changing the draft to `text` leaves a finished search behind, which Back should
    /// find.
    fn starts_another_search(&self, text: &str, now: f64) -> bool {
        let Some(extended_at) = *self.extended_at.borrow() else { return false };
        let has_run = *self.draft == self.app.current_state().typed;
        if !has_run || text.starts_with(&*self.draft) {
            return false;
        }
        let starts_over =
            text.chars().count() <= 1 || text.chars().next() != self.draft.chars().next();
        starts_over || now - extended_at > FINISHED_MS
    }

    pub fn accept(&self, input: &HtmlInputElement, index: usize) {
        if let Some(completion) = self.completions.get(index) {
            completions::insert(input, completion);
            self.edited(input);
        }
    }

    /// Runs `text` at once.
    pub fn submit(&self, text: String) {
        self.pause.take();
        self.completions.set(Vec::new());
        self.draft.set(text.clone());
        self.app.dispatch(Action::Submit(text));
    }

    pub fn clear(&self) {
        self.app.dispatch(Action::EndTyping);
        self.submit(String::new());
    }

    pub fn key_down(&self, input: &HtmlInputElement, event: KeyboardEvent) {
        let text = input.value();
        let count = self.completions.len();
        let is_open = count > 0;
        match (event.key().as_str(), *self.highlighted) {
            ("Enter" | "Tab", Some(index)) if is_open => self.accept(input, index),
            ("Tab", None) if is_open && !event.shift_key() && !text.is_empty() => {
                self.accept(input, 0);
            }
            ("Enter", _) => {
                if Query::parse(&text).is_ok() {
                    completions::remember(text.trim());
                }
                self.submit(text);
            }
            ("ArrowDown" | "ArrowUp", _) if !is_open => {
                self.completions.set(completions::recent(input));
            }
            ("ArrowDown", None) => self.highlighted.set(Some(0)),
            ("ArrowDown", Some(index)) => self.highlighted.set(Some((index + 1) % count)),
            ("ArrowUp", None | Some(0)) => self.highlighted.set(Some(count - 1)),
            ("ArrowUp", Some(index)) => self.highlighted.set(Some((index - 1) % count)),
            ("Escape", _) if is_open => self.completions.set(Vec::new()),
            ("Escape", _) => {
                input.blur().ok();
            }
            _ => return,
        }
        event.prevent_default();
    }
}
