//! The files of a drop or of a file input.

use js_sys::{Array, Promise, Reflect, Uint8Array};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, DataTransfer, File, FileList, FileSystemDirectoryEntry, FileSystemEntry,
    FileSystemFileEntry, FileSystemFileHandle, FileSystemHandle,
};

use super::handles;
use crate::worker::PoolFile;
use crate::worker::busy::was_just_written;

/// What the user dropped or chose.
#[derive(Default)]
pub struct Choice {
    pub files: Vec<ChosenFile>,
    /// The handles to the files and folders themselves, where the browser gave them.
    pub roots: Vec<FileSystemHandle>,
}

impl From<Vec<ChosenFile>> for Choice {
    fn from(files: Vec<ChosenFile>) -> Self {
        Self { files, roots: Vec::new() }
    }
}

#[derive(Clone)]
pub struct ChosenFile {
    /// With its folders, if it came in one.
    pub path: String,
    pub blob: Blob,
    /// Since 1970.
    pub modified_ms: f64,
    /// It is on a disk, and was written a moment ago.
    pub is_busy: bool,
    pub handle: Option<FileSystemFileHandle>,
    /// That of the file itself, or of the folder that it came in.
    pub root: Option<FileSystemHandle>,
}

impl ChosenFile {
    pub fn of_blob(name: &str, blob: Blob) -> Self {
        Self {
            path: name.to_owned(),
            blob,
            modified_ms: js_sys::Date::now(),
            is_busy: false,
            handle: None,
            root: None,
        }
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
        let modified_ms = file.last_modified();
        let is_busy = was_just_written(modified_ms);
        Self { path, blob: file.into(), modified_ms, is_busy, handle: None, root: None }
    }

    pub fn of_handle(
        path: String,
        file: File,
        handle: FileSystemFileHandle,
        root: FileSystemHandle,
    ) -> Self {
        Self { handle: Some(handle), root: Some(root), ..Self::of_file(path, file) }
    }

    pub fn for_workers(&self) -> PoolFile {
        PoolFile { blob: self.blob.clone(), handle: self.handle.clone(), is_busy: self.is_busy }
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
pub fn of_transfer(transfer: &DataTransfer) -> impl Future<Output = Choice> + use<> {
    let items = transfer.items();
    let mut dropped = Vec::new();
    for item in (0..items.length()).filter_map(|index| items.get(index)) {
        let folder = item.webkit_get_as_entry().ok().flatten().filter(|it| it.is_directory());
        dropped.push((handles::of_item(&item), folder, item.get_as_file().ok().flatten()));
    }
    async move {
        let mut roots = Vec::new();
        let mut without_handles = Vec::new();
        for (handle, folder, file) in dropped {
            if let Some(handle) = handle.await {
                roots.push(handle);
            } else if let Some(folder) = folder {
                without_handles.extend(files_under(vec![folder]).await);
            } else if let Some(file) = file {
                without_handles.push(ChosenFile::of_file(file.name(), file));
            }
        }
        let mut choice = handles::choice_of(roots).await;
        choice.files.extend(without_handles);
        choice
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
