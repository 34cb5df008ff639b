//! Reading the blocks of dropped files inside a worker.

use js_sys::{ArrayBuffer, Object, Promise, Reflect, Uint8Array};
use rustc_hash::FxHashMap;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, FileReaderSync, ReadableStreamByobReader, ReadableStreamReadResult};

use super::busy::{ATTEMPTS, current_file};
use super::message::NumberedBlob;
use crate::engine::base::limits::MIB;
use crate::engine::base::{Error, Result};
use crate::engine::index::Files;

/// Below this, setting up a stream costs more than it saves.
const LEAST_STREAMED_BYTES: usize = MIB / 4;
/// The size of the buffer that is lent to a stream for each read.
const WINDOW_BYTES: usize = MIB;

#[wasm_bindgen]
extern "C" {
    /// web-sys lacks the option `min`, with which a read waits until its buffer is full.
    type ReaderWithOptions;

    #[wasm_bindgen(method)]
    fn read(this: &ReaderWithOptions, view: &Uint8Array, options: &Object) -> Promise;
}

/// The browser refused a read, or gave fewer bytes than were asked for.
pub struct Refused;

impl From<JsValue> for Refused {
    fn from(_exception: JsValue) -> Self {
        Self
    }
}

pub fn slice(blob: &Blob, offset: u64, length: usize) -> Blob {
    // The browser registers each slice with another process, which for a small file costs as much
    // as reading it.
    if offset == 0 && length as f64 >= blob.size() {
        return blob.clone();
    }
    blob.slice_with_f64_and_f64(offset as f64, (offset + length as u64) as f64)
        .expect_throw("any range can be sliced")
}

pub async fn read_all(blob: &Blob) -> Result<Vec<u8>, Refused> {
    let mut blobs = Blobs::default();
    blobs.insert(NumberedBlob { number: 0, blob: blob.clone(), handle: None });
    let mut bytes = vec![0; blob.size() as usize];
    blobs.fill(FilePosition { file: 0, offset: 0 }, &mut bytes).await?;
    Ok(bytes)
}

pub fn read_blocking(blob: &Blob) -> Result<Uint8Array, Refused> {
    let buffer = FileReaderSync::new()?.read_as_array_buffer(blob)?;
    Ok(Uint8Array::new(&buffer.into()))
}

#[derive(Clone, Copy, Default, PartialEq)]
struct FilePosition {
    file: u32,
    offset: u64,
}

/// A part of a file that the browser is handing over.
struct BlobStream {
    reader: ReadableStreamByobReader,
    next_byte: FilePosition,
}

impl BlobStream {
    /// Not every browser has this kind of reader for blobs.
    fn open(part: &Blob, start: FilePosition) -> Option<Self> {
        let reader = ReadableStreamByobReader::new(&part.stream()).ok()?;
        Some(Self { reader, next_byte: start })
    }

    /// Each read borrows `window` and gives it back, which is nearly twice as fast as any other way
    /// to read a file.
    async fn fill(
        &mut self,
        buffer: &mut [u8],
        window: &mut Option<ArrayBuffer>,
    ) -> Result<(), Refused> {
        let mut filled = 0;
        while filled < buffer.len() {
            let wanted = (buffer.len() - filled).min(WINDOW_BYTES);
            let lent = window.take().unwrap_or_else(|| ArrayBuffer::new(WINDOW_BYTES as u32));
            let bytes = self.read_into(&lent, wanted as u32).await?;
            let length = bytes.length() as usize;
            if length == 0 || length > wanted {
                return Err(Refused);
            }
            bytes.copy_to(&mut buffer[filled..filled + length]);
            filled += length;
            self.next_byte.offset += length as u64;
            *window = Some(bytes.buffer());
        }
        Ok(())
    }

    async fn read_into(&self, window: &ArrayBuffer, length: u32) -> Result<Uint8Array, Refused> {
        let view = Uint8Array::new_with_byte_offset_and_length(window, 0, length);
        let options = Object::new();
        Reflect::set(&options, &"min".into(), &length.into())?;
        let reading = self.reader.unchecked_ref::<ReaderWithOptions>().read(&view, &options);
        let result: ReadableStreamReadResult = JsFuture::from(reading).await?.unchecked_into();
        Ok(result.get_value().dyn_into()?)
    }
}

impl Drop for BlobStream {
    fn drop(&mut self) {
        // Cancelling a failed stream is rejected, and a rejection that nobody awaits is a crash.
        let cancelling = JsFuture::from(self.reader.cancel());
        wasm_bindgen_futures::spawn_local(async {
            let _ = cancelling.await;
        });
    }
}

/// The files that a worker has been given.
#[derive(Default)]
pub struct Blobs {
    by_number: FxHashMap<u32, NumberedBlob>,
    /// A browser takes as long to start a stream as to read 4 MiB, so one is kept while reads
    /// follow each other.
    stream: Option<BlobStream>,
    /// Where the last streamed read ended.
    last_end: FilePosition,
    window: Option<ArrayBuffer>,
}

impl Blobs {
    pub fn insert(&mut self, file: NumberedBlob) {
        self.by_number.insert(file.number, file);
    }

    /// Takes the file anew from its handle. One that has shrunk is another file.
    async fn refresh(&mut self, number: u32) -> Option<()> {
        let file = self.by_number.get_mut(&number)?;
        let current = current_file(file.handle.as_ref()?).await?;
        if current.size() < file.blob.size() {
            return None;
        }
        file.blob = current.into();
        Some(())
    }

    pub fn has_open_file(&self) -> bool {
        self.stream.is_some()
    }

    pub fn close_file(&mut self) {
        self.stream = None;
    }

    async fn fill(&mut self, start: FilePosition, buffer: &mut [u8]) -> Result<(), Refused> {
        let blob = &self.by_number.get(&start.file).ok_or(Refused)?.blob;
        let follows_last_read = start == self.last_end;
        let stream = if self.stream.as_ref().is_some_and(|open| open.next_byte == start) {
            self.stream.take()
        } else if buffer.len() < LEAST_STREAMED_BYTES {
            None
        } else if follows_last_read {
            // More reads are likely to follow, so this stream runs to the end of the file.
            BlobStream::open(&blob.slice_with_f64(start.offset as f64)?, start)
        } else {
            BlobStream::open(&slice(blob, start.offset, buffer.len()), start)
        };

        let Some(mut stream) = stream else {
            let bytes = read_blocking(&slice(blob, start.offset, buffer.len()))?;
            if bytes.length() as usize != buffer.len() {
                return Err(Refused);
            }
            bytes.copy_to(buffer);
            return Ok(());
        };
        stream.fill(buffer, &mut self.window).await?;
        self.last_end = stream.next_byte;
        self.stream = if follows_last_read { Some(stream) } else { None };
        Ok(())
    }
}

impl Files for Blobs {
    async fn read(&mut self, file: u32, offset: u64, buffer: &mut [u8]) -> Result<()> {
        for _ in 0..ATTEMPTS {
            if self.fill(FilePosition { file, offset }, buffer).await.is_ok() {
                return Ok(());
            }
            // A browser refuses to read a file that has changed since it was taken.
            if self.refresh(file).await.is_none() {
                break;
            }
        }
        Err(Error::file_changed(file))
    }
}
