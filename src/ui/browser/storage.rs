//! What the browser keeps between visits. The keys and their JSON are a format: later versions must
//! read them.

use std::cell::RefCell;
use std::collections::BTreeMap;

use js_sys::Object;

use crate::engine::notebook::Storage;

pub const THEME: &str = "logfall.theme";
pub const HISTORY: &str = "logfall.history";
/// The text of a setup.
pub const SETUP: &str = "logfall.setup";

fn local() -> Option<web_sys::Storage> {
    gloo::utils::window().local_storage().ok().flatten()
}

pub fn get(key: &str) -> Option<String> {
    local()?.get_item(key).ok().flatten()
}

/// Returns false if the browser refuses.
pub fn set(key: &str, value: &str) -> bool {
    local().is_some_and(|storage| storage.set_item(key, value).is_ok())
}

fn remove(key: &str) -> bool {
    local().is_some_and(|storage| storage.remove_item(key).is_ok())
}

/// The notebook's storage. What the browser refuses to store is held here, so that it lasts as long
/// as the page and goes into reports.
#[derive(Default)]
pub struct LocalStorage {
    /// `None` is a removal.
    refused: RefCell<BTreeMap<String, Option<String>>>,
}

impl LocalStorage {
    pub fn has_refused(&self) -> bool {
        !self.refused.borrow().is_empty()
    }
}

impl Storage for LocalStorage {
    fn keys(&self) -> Vec<String> {
        let mut keys = Vec::new();
        if let Some(storage) = local() {
            keys.extend(Object::keys(&storage).iter().filter_map(|key| key.as_string()));
        }
        let refused = self.refused.borrow();
        keys.retain(|key| !refused.contains_key(key));
        keys.extend(refused.keys().cloned());
        keys
    }

    fn get(&self, key: &str) -> Option<String> {
        match self.refused.borrow().get(key) {
            Some(value) => value.clone(),
            None => get(key),
        }
    }

    fn set(&self, key: &str, value: Option<&str>) {
        let is_stored = match value {
            Some(value) => set(key, value),
            // What takes a removed entry's place may be among the refused, so the entry must stay.
            None if self.has_refused() => false,
            None => remove(key),
        };
        if is_stored {
            self.refused.borrow_mut().remove(key);
        } else {
            self.refused.borrow_mut().insert(key.to_owned(), value.map(str::to_owned));
        }
    }
}
