//! What the browser keeps between visits. The keys and their JSON are a format: later versions must read them.

use std::cell::RefCell;
use std::collections::BTreeMap;

use js_sys::Object;

use crate::engine::notebook::Storage;

pub const THEME: &str = "logfall.theme";
pub const HISTORY: &str = "logfall.history";

fn local() -> Option<web_sys::Storage> {
    gloo::utils::window().local_storage().ok()?
}

pub fn get(key: &str) -> Option<String> {
    local()?.get_item(key).ok()?
}

/// `None` removes the key. False if the browser refuses.
pub fn set(key: &str, value: Option<&str>) -> bool {
    local().is_some_and(|storage| {
        value.map_or_else(|| storage.remove_item(key), |value| storage.set_item(key, value)).is_ok()
    })
}

/// What the browser refuses to store is held here, so that it lasts as long as the page and goes into reports.
#[derive(Default)]
pub struct LocalStorage {
    refused: RefCell<BTreeMap<String, Option<String>>>,
}

impl LocalStorage {
    pub fn has_refused(&self) -> bool {
        !self.refused.borrow().is_empty()
    }
}

impl Storage for LocalStorage {
    fn keys(&self) -> Vec<String> {
        let stored = local().map(|storage| Object::keys(&storage).to_vec()).unwrap_or_default();
        let refused = self.refused.borrow();
        let stored = stored
            .into_iter()
            .filter_map(|key| key.as_string())
            .filter(|key| !refused.contains_key(key));
        stored.chain(refused.keys().cloned()).collect()
    }

    fn get(&self, key: &str) -> Option<String> {
        self.refused.borrow().get(key).cloned().unwrap_or_else(|| get(key))
    }

    fn set(&self, key: &str, value: Option<&str>) {
        // What takes the place of a removed entry may be among the refused, so the stored one must not go.
        let is_stored = (value.is_some() || !self.has_refused()) && set(key, value);
        if is_stored {
            self.refused.borrow_mut().remove(key);
        } else {
            self.refused.borrow_mut().insert(key.to_owned(), value.map(str::to_owned));
        }
    }
}
