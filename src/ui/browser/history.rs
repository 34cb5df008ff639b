//! The browser's history: an entry for each search, which remembers where the user was in it.

use std::collections::BTreeMap;

use gloo::events::EventListener;
use gloo::utils::window;
use yew::prelude::*;

use super::address;
use crate::engine::query::Search;
use crate::ui::app::{use_app, use_selector};
use crate::ui::links;
use crate::ui::state::{Action, Place, Scrolled};

/// Where the user was on leaving an entry.
#[derive(Clone)]
struct Visit {
    place: Place,
    scrolled: Scrolled,
}

/// Places name records of the open files, which a reload closes. So they stay here, and an entry of
/// the browser's holds only a key.
#[derive(Default)]
struct Entries {
    visits: BTreeMap<String, Visit>,
    /// The present entry's key, its step, and the latest place in it.
    key: String,
    step: u32,
    place: Place,
}

impl Entries {
    fn new() -> Self {
        let entries = Self { key: new_key(), ..Self::default() };
        entries.replace(None);
        entries
    }

    fn leave_for(&mut self, key: String, scrolled: &Scrolled) {
        let left = std::mem::replace(&mut self.key, key);
        self.visits.insert(left, Visit { place: self.place.clone(), scrolled: scrolled.clone() });
    }

    /// Follows the browser to another entry, and returns the last visit to it.
    fn follow_browser(&mut self, scrolled: &Scrolled) -> Option<Visit> {
        let stored = window().history().and_then(|history| history.state()).unwrap_or_default();
        // An address that the user has edited has no key yet.
        self.leave_for(stored.as_string().unwrap_or_else(new_key), scrolled);
        self.replace(None);
        self.visits.get(&self.key).cloned()
    }

    // A browser refuses to push or replace very often. The page works without it.

    fn push(&self, address: &str) {
        if let Ok(history) = window().history() {
            history.push_state_with_url(&self.key.as_str().into(), "", Some(address)).ok();
        }
    }

    fn replace(&self, address: Option<&str>) {
        if let Ok(history) = window().history() {
            history.replace_state_with_url(&self.key.as_str().into(), "", address).ok();
        }
    }
}

fn new_key() -> String {
    super::random().to_string()
}

/// Keeps the address and the state in step. It draws nothing.
#[component]
pub fn HistorySync() -> Html {
    let app = use_app();
    let entries = use_mut_ref(Entries::new);
    use_memo((), |()| {
        let app = app.clone();
        let entries = entries.clone();
        EventListener::new(&window(), "popstate", move |_| {
            let visit = entries.borrow_mut().follow_browser(&app.scrolled.borrow());
            let (place, scrolled) = match visit {
                Some(Visit { place, scrolled }) => (Some(place), scrolled),
                None => (None, Scrolled::default()),
            };
            app.scrolled.replace(scrolled);
            app.dispatch(Action::Navigate(address::read(), place));
            links::follow_address(&app);
        })
    });

    // The address holds the query whose result is shown, so Forward never leads to a bad one.
    let search =
        use_selector(|state| Search { query: state.query.text().to_owned(), range: state.range });
    let step = use_selector(|state| state.history_step);
    let place = use_selector(|state| state.place.clone());
    let is_valid = use_selector(|state| state.syntax_error.is_none());
    use_effect_with((search, step, place, is_valid), move |(search, step, place, is_valid)| {
        let mut entries = entries.borrow_mut();
        if *step != entries.step {
            entries.leave_for(new_key(), &app.scrolled.borrow());
            entries.push(&address::fragment(search));
        } else if *is_valid && *search != address::read() {
            entries.replace(Some(&address::fragment(search)));
        }
        entries.step = *step;
        entries.place = place.clone();
    });
    Html::default()
}
