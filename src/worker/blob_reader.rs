//! A dropped file as a blocking reader, for decompressors and archives.

use std::io::{self, Read, Seek, SeekFrom};

use js_sys::Uint8Array;
use web_sys::Blob;

use super::REFUSED;
use super::blobs::{read_blocking, slice};
use crate::engine::base::limits::{COPIED_FILE_BYTES, MIB};

/// Each fetch is a round trip to another process, so fetches grow while reading goes straight on.
/// They start small because a plain file is opened from its first lines alone.
const LEAST_FETCH_BYTES: usize = MIB;
const MOST_FETCH_BYTES: usize = 8 * MIB;
const FETCH_GROWTH: usize = 4;

pub struct BlobReader {
    /// `None` if all of it has been fetched already.
    blob: Option<Blob>,
    size: u64,
    position: u64,
    /// The bytes that were fetched last, and their offset in the file.
    fetched: Uint8Array,
    fetched_start: u64,
}

impl BlobReader {
    pub fn new(blob: Blob) -> Self {
        Self {
            size: blob.size() as u64,
            blob: Some(blob),
            position: 0,
            fetched: Uint8Array::new_with_length(0),
            fetched_start: 0,
        }
    }

    pub fn of_bytes(bytes: Uint8Array) -> Self {
        let size = u64::from(bytes.length());
        Self { blob: None, size, position: 0, fetched: bytes, fetched_start: 0 }
    }

    /// Fetches from the present position, unless that has been done.
    fn fetch(&mut self) -> io::Result<()> {
        let Some(blob) = &self.blob else { return Ok(()) };
        let fetched_end = self.fetched_start + u64::from(self.fetched.length());
        if (self.fetched_start..fetched_end).contains(&self.position) {
            return Ok(());
        }
        let wanted = if self.size <= COPIED_FILE_BYTES {
            // A browser refuses a file once it has grown, so one that is copied is taken whole.
            COPIED_FILE_BYTES as usize
        } else if self.position == fetched_end {
            let grown = self.fetched.length() as usize * FETCH_GROWTH;
            grown.clamp(LEAST_FETCH_BYTES, MOST_FETCH_BYTES)
        } else {
            LEAST_FETCH_BYTES
        };
        self.fetched = read_blocking(&slice(blob, self.position, wanted))
            .map_err(|_| io::Error::new(io::ErrorKind::PermissionDenied, REFUSED))?;
        self.fetched_start = self.position;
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
        let from = (self.position - self.fetched_start) as u32;
        let part = self.fetched.subarray(from, from.saturating_add(out.len() as u32));
        let length = part.length() as usize;
        part.copy_to(&mut out[..length]);
        self.position += length as u64;
        Ok(length)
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
