//! Reading dropped files inside a worker.

use std::io::{self, Read, Seek, SeekFrom};

use js_sys::{ArrayBuffer, Object, Promise, Reflect, Uint8Array};
use rustc_hash::FxHashMap;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, FileReaderSync, ReadableStreamByobReader, ReadableStreamReadResult};

use super::REFUSED;
use crate::engine::base::limits::{COPIED_FILE_BYTES, MIB};
use crate::engine::base::{Error, Result};
use crate::engine::index::Files;

/// Below this, setting up a stream costs more than it saves.
const LEAST_STREAMED: usize = MIB / 4;

#[wasm_bindgen]
extern "C" {
    /// web-sys lacks the option `min`, with which a read waits until its buffer is full.
    type Reader;

    #[wasm_bindgen(method)]
    fn read(this: &Reader, view: &Uint8Array, options: &Object) -> Promise;
}

pub fn slice(blob: &Blob, offset: u64, length: usize) -> Blob {
    // The browser registers each slice with another process, which for a small file costs as much as reading it.
    if offset == 0 && length as f64 >= blob.size() {
        return blob.clone();
    }
    blob.slice_with_f64_and_f64(offset as f64, (offset + length as u64) as f64)
        .expect_throw("any range can be sliced")
}

pub async fn read_all(blob: &Blob) -> Option<Vec<u8>> {
    let (mut blobs, mut bytes) = (Blobs::default(), vec![0; blob.size() as usize]);
    blobs.by_number.insert(0, blob.clone());
    blobs.fill(0, 0, &mut bytes).await.map(|()| bytes)
}

fn read_at_once(blob: &Blob) -> Result<Uint8Array, JsValue> {
    Ok(Uint8Array::new(&FileReaderSync::new()?.read_as_array_buffer(blob)?.into()))
}

/// A part of a file that the browser is handing over.
struct Stream {
    reader: ReadableStreamByobReader,
    /// The file, and the offset of its next byte.
    next: (u32, u64),
}

impl Stream {
    /// Not every browser has this kind of reader for blobs.
    fn open(part: &Blob, next: (u32, u64)) -> Option<Self> {
        Some(Self { reader: ReadableStreamByobReader::new(&part.stream()).ok()?, next })
    }

    /// Each read borrows `window` and gives it back, which is nearly twice as fast as any other way to read a file.
    async fn fill(
        &mut self,
        mut buffer: &mut [u8],
        window: &mut Option<ArrayBuffer>,
    ) -> Option<()> {
        while !buffer.is_empty() {
            let lent = window.take().unwrap_or_else(|| ArrayBuffer::new(MIB as u32));
            let view =
                Uint8Array::new_with_byte_offset_and_length(&lent, 0, buffer.len().min(MIB) as u32);
            let options = Object::new();
            Reflect::set(&options, &"min".into(), &view.length().into()).ok()?;
            let result =
                JsFuture::from(self.reader.unchecked_ref::<Reader>().read(&view, &options))
                    .await
                    .ok()?;
            let bytes: Uint8Array =
                result.unchecked_into::<ReadableStreamReadResult>().get_value().dyn_into().ok()?;
            let filled = buffer
                .split_off_mut(..bytes.length() as usize)
                .filter(|filled| !filled.is_empty())?;
            bytes.copy_to(filled);
            self.next.1 += filled.len() as u64;
            *window = Some(bytes.buffer());
        }
        Some(())
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // That of a stream which has failed is refused, and a refusal that nobody awaits counts as a crash.
        let cancelled = JsFuture::from(self.reader.cancel());
        wasm_bindgen_futures::spawn_local(async { _ = cancelled.await });
    }
}

#[derive(Default)]
pub struct Blobs {
    pub by_number: FxHashMap<u32, Blob>,
    /// A browser takes as long to start a stream as to read 4 MiB, so one is kept while reads follow each other.
    stream: Option<Stream>,
    /// Where the last large read ended.
    last_end: (u32, u64),
    window: Option<ArrayBuffer>,
}

impl Blobs {
    pub fn has_open_file(&self) -> bool {
        self.stream.is_some()
    }

    pub fn close_file(&mut self) {
        self.stream = None;
    }

    async fn fill(&mut self, file: u32, offset: u64, buffer: &mut [u8]) -> Option<()> {
        let (blob, start, length) = (self.by_number.get(&file)?, (file, offset), buffer.len());
        let stream = match self.stream.take_if(|stream| stream.next == start) {
            None if length < LEAST_STREAMED => None,
            None if start == self.last_end => {
                Stream::open(&blob.slice_with_f64(offset as f64).ok()?, start)
            }
            None => Stream::open(&slice(blob, offset, length), start),
            open => open,
        };
        let Some(mut stream) = stream else {
            let bytes = read_at_once(&slice(blob, offset, length)).ok()?;
            return (bytes.length() as usize == length).then(|| bytes.copy_to(buffer));
        };
        stream.fill(buffer, &mut self.window).await?;
        let goes_on = std::mem::replace(&mut self.last_end, stream.next) == start;
        self.stream = goes_on.then_some(stream);
        Some(())
    }
}

impl Files for Blobs {
    async fn read(&mut self, file: u32, offset: u64, buffer: &mut [u8]) -> Result<()> {
        // A browser refuses to read a file that has changed since it was chosen.
        self.fill(file, offset, buffer).await.ok_or_else(|| Error::file_changed(file))
    }
}

/// A blob as a blocking reader, for decompressors and archives.
pub struct BlobReader {
    /// `None` if all of it has been fetched already.
    blob: Option<Blob>,
    size: u64,
    position: u64,
    /// The bytes last fetched, and where they start. Fetches grow while reading goes straight on.
    fetched: (u64, Uint8Array),
}

impl BlobReader {
    pub fn new(blob: Blob) -> Self {
        Self {
            size: blob.size() as u64,
            blob: Some(blob),
            position: 0,
            fetched: (0, Uint8Array::new_with_length(0)),
        }
    }

    pub fn of_bytes(bytes: Uint8Array) -> Self {
        Self { blob: None, size: bytes.length().into(), position: 0, fetched: (0, bytes) }
    }

    /// Fetches from the present position, unless that has been done.
    fn fetch(&mut self) -> io::Result<()> {
        let (start, length) = (self.fetched.0, u64::from(self.fetched.1.length()));
        let Some(blob) =
            self.blob.as_ref().filter(|_| !(start..start + length).contains(&self.position))
        else {
            return Ok(());
        };
        let wanted = if self.size <= COPIED_FILE_BYTES {
            // A browser refuses a file once it has grown, so a file that is to be copied is taken in one piece.
            COPIED_FILE_BYTES as usize
        } else if self.position == start + length {
            (length as usize * 4).clamp(MIB, 8 * MIB)
        } else {
            MIB
        };
        let bytes = read_at_once(&slice(blob, self.position, wanted));
        self.fetched = (
            self.position,
            bytes.map_err(|_| io::Error::new(io::ErrorKind::PermissionDenied, REFUSED))?,
        );
        Ok(())
    }
}

impl Read for BlobReader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        // A file that has gone has no size either, and only reading it tells so.
        if self.position >= self.size && self.position > 0 {
            return Ok(0);
        }
        self.fetch()?;
        let from = (self.position - self.fetched.0) as u32;
        let part = self.fetched.1.subarray(from, from.saturating_add(out.len() as u32));
        part.copy_to(&mut out[..part.length() as usize]);
        self.position += u64::from(part.length());
        Ok(part.length() as usize)
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
