//! The files of a drop or of a file input.

use js_sys::{Array, Promise, Reflect, Uint8Array};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, DataTransfer, File, FileList, FileSystemDirectoryEntry, FileSystemEntry,
    FileSystemFileEntry,
};

pub struct ChosenFile {
    /// With its folders, if it came in one.
    pub path: String,
    pub blob: Blob,
    /// Since 1970.
    pub modified_ms: f64,
}

impl ChosenFile {
    pub fn of_blob(name: &str, blob: Blob) -> Self {
        Self { path: name.to_owned(), blob, modified_ms: js_sys::Date::now() }
    }

    pub fn of_text(name: &str, text: &str) -> Option<Self> {
        let blob = Blob::new_with_str_sequence(&Array::of1(&text.into())).ok()?;
        Some(Self::of_blob(name, blob))
    }

    pub fn of_bytes(name: &str, bytes: &[u8]) -> Option<Self> {
        let parts = Array::of1(&Uint8Array::from(bytes));
        Some(Self::of_blob(name, Blob::new_with_u8_array_sequence(&parts).ok()?))
    }

    fn of_file(path: String, file: File) -> Self {
        Self { path, modified_ms: file.last_modified(), blob: file.into() }
    }

    /// The outermost folder that it came in.
    pub fn folder(&self) -> Option<&str> {
        self.path.split_once('/').map(|(folder, _)| folder)
    }
}

pub fn of_list(list: &FileList) -> Vec<ChosenFile> {
    let mut chosen = Vec::new();
    for file in (0..list.length()).filter_map(|index| list.get(index)) {
        let in_folder = Reflect::get(&file, &"webkitRelativePath".into()).unwrap_or_default();
        let path = match in_folder.as_string() {
            Some(path) if !path.is_empty() => path,
            _ => file.name(),
        };
        chosen.push(ChosenFile::of_file(path, file));
    }
    chosen
}

/// A transfer can be read only during its event, so that is done before the future is returned.
pub fn of_transfer(transfer: &DataTransfer) -> impl Future<Output = Vec<ChosenFile>> + use<> {
    let items = transfer.items();
    let mut chosen = Vec::new();
    let mut folders = Vec::new();
    for item in (0..items.length()).filter_map(|index| items.get(index)) {
        if let Ok(Some(entry)) = item.webkit_get_as_entry()
            && entry.is_directory()
        {
            folders.push(entry);
        } else if let Ok(Some(file)) = item.get_as_file() {
            chosen.push(ChosenFile::of_file(file.name(), file));
        }
    }
    async move {
        chosen.extend(files_under(folders).await);
        chosen
    }
}

async fn files_under(mut entries: Vec<FileSystemEntry>) -> Vec<ChosenFile> {
    let mut chosen = Vec::new();
    while let Some(entry) = entries.pop() {
        if entry.is_directory() {
            entries.extend(children(entry.unchecked_ref()).await);
        } else if let Some(file) = file_of(entry.unchecked_ref()).await {
            let path = entry.full_path().trim_start_matches('/').to_owned();
            chosen.push(ChosenFile::of_file(path, file));
        }
    }
    chosen
}

async fn file_of(entry: &FileSystemFileEntry) -> Option<File> {
    let promise = Promise::new(&mut |resolve, reject| {
        entry.file_with_callback_and_callback(&resolve, &reject);
    });
    let file = JsFuture::from(promise).await.ok()?;
    Some(file.unchecked_into())
}

async fn children(folder: &FileSystemDirectoryEntry) -> Vec<FileSystemEntry> {
    let reader = folder.create_reader();
    let mut children = Vec::new();
    // Entries come in batches, until an empty one.
    loop {
        let promise = Promise::new(&mut |resolve, reject| {
            reader.read_entries_with_callback_and_callback(&resolve, &reject).ok();
        });
        let Ok(batch) = JsFuture::from(promise).await else { return children };
        let batch: Array = batch.unchecked_into();
        if batch.length() == 0 {
            return children;
        }
        children.extend(batch.iter().map(JsCast::unchecked_into));
    }
}
