//! The files that were open last. Only IndexedDB can store their handles.
//!
//! The names here are a format: later versions must read them.

use gloo::utils::window;
use js_sys::{Array, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{FileSystemHandle, IdbDatabase, IdbObjectStore, IdbRequest, IdbTransactionMode};

const DATABASE: &str = "logfall";
const STORE: &str = "recent";
/// Its value is an array of the address fragment, and then the handles.
const KEY: &str = "last";

#[derive(Clone, PartialEq)]
pub struct Recent {
    pub roots: Vec<FileSystemHandle>,
    pub fragment: String,
}

pub async fn read() -> Option<Recent> {
    let request = store().await.ok()?.get(&KEY.into()).ok()?;
    let stored: Array = finished(&request).await.ok()?.dyn_into().ok()?;
    let roots = stored.iter().filter_map(|handle| handle.dyn_into().ok()).collect();
    Some(Recent { roots, fragment: stored.get(0).as_string()? })
}

/// A browser that stores nothing only loses the offer to reopen.
pub async fn write(recent: Recent) {
    let stored = Array::of1(&recent.fragment.into());
    for root in &recent.roots {
        stored.push(root);
    }
    if let Ok(store) = store().await {
        store.put_with_key(&stored, &KEY.into()).ok();
    }
}

async fn store() -> Result<IdbObjectStore, JsValue> {
    let opening = window().indexed_db()?.ok_or(JsValue::NULL)?.open(DATABASE)?;
    let create = Closure::<dyn Fn()>::new({
        let opening = opening.clone();
        move || {
            if let Ok(database) = opening.result() {
                database.unchecked_into::<IdbDatabase>().create_object_store(STORE).ok();
            }
        }
    });
    opening.set_onupgradeneeded(Some(create.as_ref().unchecked_ref()));
    let database: IdbDatabase = finished(&opening).await?.unchecked_into();
    let transaction = database.transaction_with_str_and_mode(STORE, IdbTransactionMode::Readwrite);
    // It closes once the transaction is over.
    database.close();
    transaction?.object_store(STORE)
}

async fn finished(request: &IdbRequest) -> Result<JsValue, JsValue> {
    let promise = Promise::new(&mut |resolve, reject| {
        request.set_onsuccess(Some(&resolve));
        request.set_onerror(Some(&reject));
    });
    JsFuture::from(promise).await?;
    request.result()
}
