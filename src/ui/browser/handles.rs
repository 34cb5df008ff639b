//! Handles to files and folders, through which the page sees them change. Only some browsers give
//! them.

use futures::future::join_all;
use gloo::utils::window;
use js_sys::{IteratorNext, Object, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    DataTransferItem, FileSystemDirectoryHandle, FileSystemFileHandle, FileSystemHandle,
    FileSystemHandleKind,
};

use super::files::{Choice, ChosenFile};
use crate::worker::busy::current_file;

// web-sys has these only among its unstable features.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_name = showOpenFilePicker)]
    async fn show_file_picker(options: &Object) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(catch, js_name = showDirectoryPicker)]
    async fn show_folder_picker() -> Result<JsValue, JsValue>;

    type DroppedItem;

    #[wasm_bindgen(method, catch, js_name = getAsFileSystemHandle)]
    fn handle(this: &DroppedItem) -> Result<Promise, JsValue>;

    type StoredHandle;

    #[wasm_bindgen(method, catch, js_name = requestPermission)]
    async fn request_permission(this: &StoredHandle) -> Result<JsValue, JsValue>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Files,
    Folder,
}

/// Pages in a frame of another origin may not use the pickers.
pub fn are_supported() -> bool {
    let is_framed = window().top().ok().flatten().is_some_and(|top| top != window());
    !is_framed && Reflect::has(&window(), &"showOpenFilePicker".into()).unwrap_or(false)
}

/// Asks the user. There are none if they decline.
pub async fn pick(wanted: Wanted) -> Vec<FileSystemHandle> {
    let picked = match wanted {
        Wanted::Files => {
            let options = Object::new();
            Reflect::set(&options, &"multiple".into(), &true.into()).ok();
            show_file_picker(&options).await.map(|list| js_sys::Array::from(&list).to_vec())
        }
        Wanted::Folder => show_folder_picker().await.map(|folder| vec![folder]),
    };
    picked.unwrap_or_default().into_iter().map(JsCast::unchecked_into).collect()
}

/// It must be asked for during the drop, so that is done before the future is returned.
pub fn of_item(item: &DataTransferItem) -> impl Future<Output = Option<FileSystemHandle>> + use<> {
    let promise = item.unchecked_ref::<DroppedItem>().handle();
    async move { JsFuture::from(promise.ok()?).await.ok()?.dyn_into().ok() }
}

/// A handle from an earlier visit needs the user's leave again.
pub async fn is_allowed(handle: &FileSystemHandle) -> bool {
    let answer = handle.unchecked_ref::<StoredHandle>().request_permission().await;
    answer.is_ok_and(|state| state == "granted")
}

pub fn is_folder(handle: &FileSystemHandle) -> bool {
    handle.kind() == FileSystemHandleKind::Directory
}

/// The files of `root`, with the paths by which they are shown.
pub async fn list(root: &FileSystemHandle) -> Vec<(String, FileSystemFileHandle)> {
    let mut files = Vec::new();
    let mut unlisted = vec![(root.name(), root.clone())];
    while let Some((path, handle)) = unlisted.pop() {
        if !is_folder(&handle) {
            files.push((path, handle.unchecked_into()));
            continue;
        }
        for child in children(handle.unchecked_ref()).await {
            unlisted.push((format!("{path}/{}", child.name()), child));
        }
    }
    files
}

async fn children(folder: &FileSystemDirectoryHandle) -> Vec<FileSystemHandle> {
    let entries = folder.values();
    let mut children = Vec::new();
    while let Ok(promise) = entries.next()
        && let Ok(next) = JsFuture::from(promise).await
    {
        let next: IteratorNext = next.unchecked_into();
        if next.done() {
            break;
        }
        children.push(next.value().unchecked_into());
    }
    children
}

/// The files of `roots` as they are now.
pub async fn choice_of(roots: Vec<FileSystemHandle>) -> Choice {
    let mut files = Vec::new();
    for root in &roots {
        let take = async |(path, handle): (String, FileSystemFileHandle)| {
            let file = current_file(&handle).await?;
            Some(ChosenFile::of_handle(path, file, handle, root.clone()))
        };
        let taken = join_all(list(root).await.into_iter().map(take)).await;
        files.extend(taken.into_iter().flatten());
    }
    Choice { files, roots }
}
