//! The bytes of the block that a worker is reading.

use std::ops::Range;

use super::{Backing, Files};
use crate::engine::base::{Error, Result};
use crate::engine::input::Layout;
use crate::engine::input::edges::{self, Edge, Needs};

/// Read with each block, so that its end is nearly always found without a second read.
const READ_AHEAD: u64 = 32 << 10;

#[derive(Default)]
pub struct Buffer {
    /// It only grows, so it is not cleared for each read.
    bytes: Vec<u8>,
    /// The part of a file that it holds after finding edges, which reaches into the next block.
    ahead: Option<(u32, Range<u64>)>,
}

impl Buffer {
    pub fn get(&self, range: Range<usize>) -> &[u8] {
        &self.bytes[range]
    }

    /// Moves what it holds from `offset` on to its front, and returns the length. Reads then follow
    /// on without a step back.
    fn keep_from(&mut self, file: u32, offset: u64) -> usize {
        let Some((held_file, held)) = self.ahead.take() else { return 0 };
        if held_file != file || !held.contains(&offset) {
            return 0;
        }
        self.bytes.copy_within((offset - held.start) as usize..(held.end - held.start) as usize, 0);
        (held.end - offset) as usize
    }

    fn part(&mut self, range: Range<usize>) -> &mut [u8] {
        if self.bytes.len() < range.end {
            self.bytes.resize(range.end, 0);
        }
        &mut self.bytes[range]
    }

    /// The block's bytes, or those in `part` of them.
    pub async fn load(
        &mut self,
        backing: &Backing,
        part: Option<Range<usize>>,
        files: &mut impl Files,
    ) -> Result<&[u8]> {
        self.ahead = None;
        let length = match backing {
            Backing::File { file, range, .. } => {
                let part = part.unwrap_or(0..(range.end - range.start) as usize);
                files
                    .read(*file, range.start + part.start as u64, self.part(0..part.len()))
                    .await?;
                part.len()
            }
            Backing::Stored(stored) => {
                let damaged = |error| Error::new(format!("a stored block is damaged: {error}"));
                let (length, packed) =
                    lz4_flex::block::uncompressed_size(&stored.lz4).map_err(damaged)?;
                lz4_flex::decompress_into(packed, self.part(0..length)).map_err(damaged)?
            }
        };
        Ok(&self.bytes[..length])
    }

    /// Reads the planned `range` and on to its true end. Returns both edges, as offsets into the
    /// buffer.
    pub async fn find_edges(
        &mut self,
        file: u32,
        text: &Range<u64>,
        range: &Range<u64>,
        layout: &Layout,
        files: &mut impl Files,
    ) -> Result<(Edge, usize)> {
        let planned = (range.end - range.start) as usize;
        let available = text.end - range.start;
        let mut read = self.keep_from(file, range.start);
        let mut wanted = planned as u64 + READ_AHEAD;
        loop {
            let length = wanted.min(available) as usize;
            if length > read {
                files.read(file, range.start + read as u64, self.part(read..length)).await?;
                read = length;
            }
            let offset = range.start - text.start;
            let is_complete = read as u64 == available;
            match both_edges(&self.bytes[..read], offset, planned, is_complete, layout) {
                Ok(edges) => {
                    self.ahead = Some((file, range.start..range.start + read as u64));
                    return Ok(edges);
                }
                Err(Needs(needed)) => wanted = needed as u64,
            }
        }
    }
}

/// The start and the end of a block that was planned at `offset` of its source, with the length
/// `planned`.
fn both_edges(
    bytes: &[u8],
    offset: u64,
    planned: usize,
    is_complete: bool,
    layout: &Layout,
) -> Result<(Edge, usize), Needs> {
    let start = edges::find(bytes, offset, is_complete, layout)?;
    match edges::find(&bytes[planned..], offset + planned as u64, is_complete, layout) {
        Ok(end) => Ok((start, start.distance.max(planned + end.distance))),
        Err(Needs(more)) => Err(Needs(planned + more)),
    }
}
