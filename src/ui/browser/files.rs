//! The files of a drop or of a file input.

use js_sys::{Array, Function, Promise, Reflect};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, DataTransfer, File, FileList, FileSystemDirectoryEntry, FileSystemEntry,
    FileSystemFileEntry,
};

pub struct Chosen {
    /// With its folders, if it came in one.
    pub path: String,
    pub blob: Blob,
    /// Milliseconds since 1970.
    pub modified: f64,
}

impl Chosen {
    pub fn made_now(name: &str, blob: Blob) -> Self {
        Self { path: name.to_owned(), blob, modified: js_sys::Date::now() }
    }

    fn of(file: File, path: Option<String>) -> Self {
        Self {
            path: path.filter(|path| !path.is_empty()).unwrap_or_else(|| file.name()),
            modified: file.last_modified(),
            blob: file.into(),
        }
    }
}

pub fn of_list(list: &FileList) -> Vec<Chosen> {
    let path = |file: &File| Reflect::get(file, &"webkitRelativePath".into()).ok()?.as_string();
    (0..list.length())
        .filter_map(|at| list.get(at))
        .map(|file| Chosen::of(file.clone(), path(&file)))
        .collect()
}

/// A transfer can be read only during its event, so that part is done before the future is returned.
pub fn of_transfer(transfer: &DataTransfer) -> impl Future<Output = Vec<Chosen>> + use<> {
    let (items, mut chosen, mut entries) = (transfer.items(), Vec::new(), Vec::new());
    for item in (0..items.length()).filter_map(|at| items.get(at)) {
        match item.webkit_get_as_entry().ok().flatten().filter(FileSystemEntry::is_directory) {
            Some(folder) => entries.push(folder),
            None => {
                chosen.extend(item.get_as_file().ok().flatten().map(|file| Chosen::of(file, None)))
            }
        }
    }
    async move {
        while let Some(entry) = entries.pop() {
            let path = entry.full_path().trim_start_matches('/').to_owned();
            if entry.is_directory() {
                entries.extend(children(entry.unchecked_into()).await);
            } else {
                let file = call(&mut |done, failed| {
                    entry
                        .unchecked_ref::<FileSystemFileEntry>()
                        .file_with_callback_and_callback(done, failed)
                })
                .await;
                chosen.extend(file.map(|file| Chosen::of(file.unchecked_into(), Some(path))));
            }
        }
        chosen
    }
}

/// Waits for a function that takes one callback for success and one for failure.
async fn call(start: &mut dyn FnMut(&Function, &Function)) -> Option<JsValue> {
    JsFuture::from(Promise::new(&mut |done, failed| start(&done, &failed))).await.ok()
}

async fn children(folder: FileSystemDirectoryEntry) -> Vec<FileSystemEntry> {
    let (reader, mut children) = (folder.create_reader(), Vec::new());
    // Entries come in batches, until an empty one.
    while let Some(batch) =
        call(&mut |done, failed| _ = reader.read_entries_with_callback_and_callback(done, failed))
            .await
            .map(Array::unchecked_from_js)
            .filter(|batch: &Array| batch.length() > 0)
    {
        children.extend(batch.iter().map(JsCast::unchecked_into));
    }
    children
}
