//! A log that is read once, as its lines arrive, and is not kept.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::compression::Compression;
use super::open::choose_encoding;
use super::split::split;
use super::{Layout, OpenRequest, Producer, Stored, Text, archive};
use crate::engine::base::limits::{RECORD_BYTES, SAMPLE_BYTES};
use crate::engine::base::{Error, Result};

pub struct Feed {
    request: OpenRequest,
    /// The first lines. The layout is detected again and again, until they fill a sample.
    sample: Vec<u8>,
    pub layout: Arc<Layout>,
    /// Lines that are in no block yet.
    pending: Vec<u8>,
}

impl Feed {
    pub fn new(request: OpenRequest) -> Self {
        Self { request, sample: Vec::new(), layout: Arc::default(), pending: Vec::new() }
    }

    /// `lines` are whole. An error says why the input cannot be read in this way.
    pub fn push(&mut self, lines: &[u8]) -> Result<()> {
        if self.sample.len() < SAMPLE_BYTES {
            let room = SAMPLE_BYTES - self.sample.len();
            let past_room = lines.get(room..).and_then(|rest| memchr::memchr(b'\n', rest));
            let end = past_room.map_or(lines.len(), |at| room + at + 1);
            self.sample.extend_from_slice(&lines[..end]);
            self.layout = Arc::new(self.detect()?);
        }
        self.pending.extend_from_slice(lines);
        Ok(())
    }

    fn detect(&self) -> Result<Layout> {
        let OpenRequest { path, name_start, settings, formats, .. } = &self.request;
        let sample = &self.sample[..];
        if Compression::detect(sample).is_some()
            || archive::is_zip(sample)
            || archive::is_tar(sample)
        {
            return Err(Error::new("it is packed. Unpack it into a pipe, and follow that"));
        }
        let (encoding, _) = choose_encoding(sample, settings.encoding).map_err(Error::new)?;
        if !encoding.is_ascii_compatible() {
            return Err(Error::new(format!(
                "it is in {encoding}. Convert it to UTF-8 in a pipe, and follow that"
            )));
        }
        Layout::detect(sample, encoding, settings, formats, Producer::of_path(path, *name_start))
    }

    /// The records before the last, which may still get more lines.
    pub fn take_finished(&mut self) -> Option<Stored> {
        let start = self.start_of_last_record();
        let is_overlong = self.pending.len() - start > RECORD_BYTES;
        if is_overlong { self.take_all() } else { self.take(start) }
    }

    /// Whatever line comes next starts a record.
    pub fn take_all(&mut self) -> Option<Stored> {
        self.take(self.pending.len())
    }

    fn take(&mut self, length: usize) -> Option<Stored> {
        let block = (length > 0).then(|| Stored::of(&self.pending[..length]));
        self.pending.drain(..length);
        block
    }

    fn start_of_last_record(&self) -> usize {
        let text = Text::decode(&self.pending, &self.layout);
        let mut last_line = 0;
        split(&text, &self.layout.dialect, |found| {
            last_line = text.true_line(found.line);
            ControlFlow::Continue(())
        });
        let line_starts = memchr::memchr_iter(b'\n', &self.pending).map(|at| at + 1);
        line_starts.take(last_line).last().unwrap_or(0)
    }
}
