//! Reading dropped files inside a worker.

use std::io::{self, Read, Seek, SeekFrom};

use js_sys::{ArrayBuffer, Uint8Array};
use rustc_hash::FxHashMap;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, FileReaderSync, ReadableStreamByobReader, ReadableStreamReadResult};

use crate::engine::index::{FILE_CHANGED, Files};
use crate::engine::limits::MIB;
use crate::engine::{Error, Result};

/// Below this, setting up a stream costs more than it saves.
const LEAST_STREAMED: usize = MIB / 4;

fn slice(blob: &Blob, offset: u64, length: usize) -> Result<Blob, JsValue> {
    blob.slice_with_f64_and_f64(offset as f64, (offset + length as u64) as f64)
}

fn read_at_once(blob: &Blob) -> Result<Uint8Array, JsValue> {
    Ok(Uint8Array::new(&FileReaderSync::new()?.read_as_array_buffer(blob)?.into()))
}

#[derive(Default)]
pub struct Blobs {
    pub by_number: FxHashMap<u32, Blob>,
    /// Lent to each read. Reusing one buffer is nearly twice as fast as any other way to read a file.
    window: Option<ArrayBuffer>,
}

impl Blobs {
    /// Returns how many bytes there were.
    async fn fill(&mut self, part: &Blob, buffer: &mut [u8]) -> Result<usize, JsValue> {
        // Not every browser has this kind of reader for blobs.
        let Some(reader) =
            (buffer.len() >= LEAST_STREAMED).then(|| ReadableStreamByobReader::new(&part.stream()).ok()).flatten()
        else {
            let bytes = read_at_once(part)?;
            bytes.copy_to(&mut buffer[..bytes.length() as usize]);
            return Ok(bytes.length() as usize);
        };
        let mut filled = 0;
        while filled < buffer.len() {
            let window = self.window.take().unwrap_or_else(|| ArrayBuffer::new(MIB as u32));
            let result: ReadableStreamReadResult =
                JsFuture::from(reader.read_with_array_buffer_view(&Uint8Array::new(&window))).await?.unchecked_into();
            let Some(bytes) = result.get_value().dyn_into::<Uint8Array>().ok().filter(|bytes| bytes.length() > 0)
            else {
                break;
            };
            bytes.copy_to(&mut buffer[filled..][..bytes.length() as usize]);
            filled += bytes.length() as usize;
            self.window = Some(bytes.buffer());
        }
        Ok(filled)
    }
}

impl Files for Blobs {
    async fn read(&mut self, file: u32, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let part = self.by_number.get(&file).and_then(|blob| slice(blob, offset, buffer.len()).ok());
        // A browser refuses to read a file that has changed since it was chosen.
        match part {
            Some(part) if self.fill(&part, buffer).await == Ok(buffer.len()) => Ok(()),
            _ => Err(Error::new(FILE_CHANGED)),
        }
    }
}

/// A blob as a blocking reader, for decompressors and archives.
pub struct BlobReader {
    blob: Blob,
    position: u64,
    /// The bytes last fetched, and where they start. Fetches grow while reading goes straight on.
    fetched: (u64, Uint8Array),
}

impl BlobReader {
    pub fn new(blob: Blob) -> Self {
        Self { blob, position: 0, fetched: (0, Uint8Array::new_with_length(0)) }
    }
}

impl Read for BlobReader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let (start, length) = (self.fetched.0, u64::from(self.fetched.1.length()));
        let at_end = self.position >= self.blob.size() as u64;
        if at_end && self.position > 0 {
            return Ok(0);
        }
        if !(start..start + length).contains(&self.position) {
            let wanted = if self.position == start + length { (length as usize * 4).clamp(MIB, 8 * MIB) } else { MIB };
            let refused = |_| {
                io::Error::new(
                    io::ErrorKind::PermissionDenied,
                    "the browser refused to read it. It may have changed or moved since it was chosen, or be a folder. Add it again",
                )
            };
            self.fetched = (
                self.position,
                slice(&self.blob, self.position, wanted).and_then(|part| read_at_once(&part)).map_err(refused)?,
            );
        }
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
            SeekFrom::End(offset) => (self.blob.size() as u64).checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
