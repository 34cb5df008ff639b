//! A binary Windows event log, read as the XML of its events.

use std::io::{self, Cursor, Read};
use std::sync::Arc;

use evtx::{EvtxChunkData, ParserSettings};

use super::stream::Gaps;
use crate::engine::base::units::plural;

const FILE_SIGNATURE: &[u8] = b"ElfFile\0";
const FILE_HEADER_BYTES: u64 = 4 << 10;
/// Each chunk holds all that its events refer to, so the file can be read as a stream.
const CHUNK_BYTES: u64 = 64 << 10;

pub fn is_evtx(start: &[u8]) -> bool {
    start.starts_with(FILE_SIGNATURE)
}

pub struct EvtxReader<R> {
    input: R,
    is_past_header: bool,
    /// The events of the last chunk.
    xml: Cursor<Vec<u8>>,
    damaged_places: u64,
}

impl<R: Read> EvtxReader<R> {
    pub fn new(input: R) -> Self {
        Self { input, is_past_header: false, xml: Cursor::default(), damaged_places: 0 }
    }

    fn next_bytes(&mut self, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.input.by_ref().take(length).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The XML of each event that can be read.
    fn render(&mut self, bytes: Vec<u8>) -> Option<Vec<u8>> {
        // A log that is copied while it is in use has stale checksums.
        let mut data = EvtxChunkData::new(bytes, false).ok()?;
        let mut chunk = data.parse(Arc::new(ParserSettings::new().indent(false))).ok()?;
        let mut xml = Vec::new();
        for record in chunk.iter() {
            match record.and_then(|record| record.into_xml_bytes()) {
                Ok(record) => xml.extend(record.data.into_iter().chain([b'\n'])),
                Err(_) => self.damaged_places += 1,
            }
        }
        Some(xml)
    }
}

impl<R: Read> Read for EvtxReader<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if !self.is_past_header {
            self.next_bytes(FILE_HEADER_BYTES)?;
            self.is_past_header = true;
        }
        while self.xml.position() == self.xml.get_ref().len() as u64 {
            let chunk = self.next_bytes(CHUNK_BYTES)?;
            if chunk.is_empty() {
                return self.end();
            }
            // Windows sets room aside for later events, and fills it with zeros.
            if chunk.iter().all(|byte| *byte == 0) {
                continue;
            }
            match self.render(chunk) {
                Some(xml) => self.xml = Cursor::new(xml),
                None => self.damaged_places += 1,
            }
        }
        self.xml.read(out)
    }
}

impl<R> EvtxReader<R> {
    fn end(&mut self) -> io::Result<usize> {
        match std::mem::take(&mut self.damaged_places) {
            0 => Ok(0),
            places => Err(io::Error::other(Gaps(format!(
                "It is damaged in {}, and the events there were left out. Export it again from Event Viewer.",
                plural(places, "place")
            )))),
        }
    }
}
