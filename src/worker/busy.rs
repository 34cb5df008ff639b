//! Reading a file that is still being written.
//!
//! A browser refuses to read a `File` once it has changed on disk. Only a handle gives a new one,
//! and that too may be out of date before it is read.

use std::ops::Range;

use js_sys::{Array, Date, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File, FileSystemFileHandle};

use crate::engine::base::limits::{COPIED_BUSY_FILE_BYTES, WIDER_SAMPLE_BYTES};
use crate::engine::input::Ending;

/// Each takes a millisecond or two, and fails if the file is written within that.
pub(super) const ATTEMPTS: usize = 200;
/// A file that was written so lately is taken to be still in use.
const BUSY_MS: f64 = 10_000.0;
/// More than an opener reads of a file that it leaves on disk.
const OPENED_BYTES: u64 = 2 * WIDER_SAMPLE_BYTES as u64;

pub fn was_just_written(modified_ms: f64) -> bool {
    (Date::now() - modified_ms).abs() < BUSY_MS
}

/// `None` if it is gone, or may no longer be read.
pub async fn current_file(handle: &FileSystemFileHandle) -> Option<File> {
    Some(JsFuture::from(handle.get_file()).await.ok()?.unchecked_into())
}

/// `range` of the file as it is now, starting with `latest`. `None` if the file is shorter.
pub async fn read_range(
    latest: &Blob,
    handle: Option<&FileSystemFileHandle>,
    range: Range<u64>,
) -> Option<Uint8Array> {
    let mut blob = latest.clone();
    for _ in 0..ATTEMPTS {
        let part = blob.slice_with_f64_and_f64(range.start as f64, range.end as f64).ok()?;
        if let Ok(buffer) = JsFuture::from(part.array_buffer()).await {
            let bytes = Uint8Array::new(&buffer);
            if u64::from(bytes.length()) == range.end - range.start {
                return Some(bytes);
            }
        }
        blob = current_file(handle?).await?.into();
        if blob.size() < range.end as f64 {
            return None;
        }
    }
    None
}

/// The first `size` bytes of a file, as a blob that an opener can read however the file changes:
/// all that it needs of them is in memory.
pub(super) async fn steady_blob(
    blob: &Blob,
    handle: Option<&FileSystemFileHandle>,
    size: u64,
) -> Option<Blob> {
    let parts = Array::new();
    if size <= COPIED_BUSY_FILE_BYTES {
        parts.push(&read_range(blob, handle, 0..size).await?.into());
    } else {
        let ending = size - Ending::BYTES;
        parts.push(&read_range(blob, handle, 0..OPENED_BYTES).await?.into());
        let latest = current_file(handle?).await?;
        parts.push(&latest.slice_with_f64_and_f64(OPENED_BYTES as f64, ending as f64).ok()?.into());
        parts.push(&read_range(&latest, handle, ending..size).await?.into());
    }
    Blob::new_with_blob_sequence(&parts).ok()
}
