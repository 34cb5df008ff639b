//! The browser's history: an entry for each search, which remembers where the user was in it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use gloo::events::EventListener;
use gloo::utils::window;
use web_sys::History;
use yew::prelude::*;

use super::address;
use crate::engine::query::Search;
use crate::ui::state::{Action, Place, Scrolled, State};

/// Places name records of the open files, which a reload closes. So they stay here, and an entry holds only a key.
#[derive(Default)]
struct Entries {
    left: BTreeMap<String, (Place, Scrolled)>,
    /// The present entry's key, its step, and the latest place in it.
    key: String,
    step: u32,
    place: Place,
}

impl Entries {
    fn leave_for(&mut self, key: String, scrolled: &Scrolled) {
        let old = std::mem::replace(&mut self.key, key);
        self.left.insert(old, (self.place.clone(), scrolled.clone()));
    }

    fn write(&self, is_new_entry: bool, address: Option<&str>) {
        let write = if is_new_entry {
            History::push_state_with_url
        } else {
            History::replace_state_with_url
        };
        // A browser refuses when this is done very often. The page works without it.
        let _ = window()
            .history()
            .and_then(|history| write(&history, &self.key.as_str().into(), "", address));
    }
}

fn new_key() -> String {
    super::random().to_string()
}

#[hook]
pub fn use_history(state: &UseReducerHandle<State>, scrolled: &Rc<RefCell<Scrolled>>) {
    let entries = use_mut_ref(|| {
        let entries = Entries { key: new_key(), ..Entries::default() };
        entries.write(false, None);
        entries
    });
    use_memo((), |()| {
        let (entries, scrolled, dispatcher) =
            (entries.clone(), scrolled.clone(), state.dispatcher());
        EventListener::new(&window(), "popstate", move |_| {
            let key = window()
                .history()
                .and_then(|history| history.state())
                .ok()
                .and_then(|key| key.as_string());
            let known = {
                let mut entries = entries.borrow_mut();
                entries.leave_for(key.unwrap_or_else(new_key), &scrolled.borrow());
                entries.write(false, None);
                entries.left.get(&entries.key).cloned()
            };
            let (place, scrolling) = known.unzip();
            scrolled.replace(scrolling.unwrap_or_default());
            dispatcher.dispatch(Action::Go(address::read(), place));
        })
    });

    // The address holds the query whose result is shown, so Forward never leads to one that makes no sense.
    let search = Search { query: state.query.text().to_owned(), range: state.range };
    let inputs = (search, state.step, state.place.clone(), state.syntax_error.is_none());
    let scrolled = scrolled.clone();
    use_effect_with(inputs, move |(search, step, place, makes_sense)| {
        let mut entries = entries.borrow_mut();
        if *step != entries.step {
            entries.leave_for(new_key(), &scrolled.borrow());
            entries.write(true, Some(&address::fragment(search)));
        } else if *makes_sense && *search != address::read() {
            entries.write(false, Some(&address::fragment(search)));
        }
        entries.step = *step;
        entries.place = place.clone();
    });
}
