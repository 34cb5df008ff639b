//! Cutting a stream of text into stored blocks, at the same edges as a file would get.

use std::io::{self, Read};

use memchr::memmem;

use super::edges::{self, Needs};
use super::event_xml::EventXml;
use super::json_document::JsonDocument;
use super::lost_newlines::LostNewlines;
use super::stream::READ_BYTES;
use super::{Layout, Stored};
use crate::engine::base::Guess;

const NO_BREAK_SPACE: [u8; 2] = [0xC2, 0xA0];
/// A wider sample takes lines from so many places.
const STRETCHES: usize = 32;

/// Text that waits to become a block.
#[derive(Default)]
pub struct Pending {
    pub text: Vec<u8>,
    /// The original number of each line, where a [`Reflow`] has moved line breaks.
    pub lines: Vec<u32>,
}

impl Pending {
    pub fn push_line(&mut self, line: &[u8], number: u32) {
        self.text.extend_from_slice(line);
        self.text.push(b'\n');
        self.lines.push(number);
    }
}

/// Puts each record on an ordinary line of its own, where the file does not.
pub enum Reflow {
    Json(JsonDocument),
    EventXml(EventXml),
    LostNewlines(Box<LostNewlines>),
    /// Lines end in a carriage return alone.
    CarriageReturns,
    /// Lines were copied from a web page, which made every space a no-break space.
    NoBreakSpaces,
}

impl Reflow {
    pub fn detect(sample: &[u8]) -> Option<Self> {
        let text = sample.trim_ascii_end();
        if !text.contains(&b'\n') && text.contains(&b'\r') {
            return Some(Self::CarriageReturns);
        }
        if let Some(events) = EventXml::detect(sample) {
            return Some(Self::EventXml(events));
        }
        if let Some(document) = JsonDocument::detect(sample) {
            return Some(Self::Json(document));
        }
        if has_line_of_no_break_spaces(sample) {
            return Some(Self::NoBreakSpaces);
        }
        Some(Self::LostNewlines(Box::new(LostNewlines::detect(sample)?)))
    }

    pub fn guess(&self) -> Guess {
        let (value, reason) = match self {
            Self::Json(_) => ("one for each JSON object", "it is a JSON document, not JSON lines"),
            Self::EventXml(_) => ("one for each event", "it is a Windows event log"),
            Self::LostNewlines(_) => ("restored", "its records run on in one line"),
            Self::NoBreakSpaces => {
                return Guess::new("spaces", "restored", "some lines have only no-break spaces");
            }
            Self::CarriageReturns => ("carriage returns", "it has no line feeds"),
        };
        Guess::new("line breaks", value, reason)
    }

    /// `bytes` is empty at the end of the stream.
    fn feed(&mut self, bytes: &[u8], out: &mut Pending) {
        match self {
            Self::Json(document) => document.feed(bytes, out),
            Self::EventXml(events) => events.feed(bytes, out),
            Self::LostNewlines(lines) => lines.feed(bytes, out),
            Self::NoBreakSpaces => {
                for &byte in bytes {
                    let [first, second] = NO_BREAK_SPACE;
                    match out.text.last_mut() {
                        Some(last) if *last == first && byte == second => *last = b' ',
                        _ => out.text.push(byte),
                    }
                }
            }
            Self::CarriageReturns => {
                out.text.extend(bytes.iter().map(|byte| if *byte == b'\r' { b'\n' } else { *byte }))
            }
        }
    }
}

fn has_line_of_no_break_spaces(sample: &[u8]) -> bool {
    /// One or two may be meant, as between a number and its unit.
    const LEAST: usize = 3;
    if memmem::find(sample, &NO_BREAK_SPACE).is_none() {
        return false;
    }
    sample.split(|byte| *byte == b'\n').any(|line| {
        !line.contains(&b' ')
            && memmem::find_iter(line, &NO_BREAK_SPACE).count() >= LEAST
            && str::from_utf8(line).is_ok()
    })
}

pub struct BlockReader<R> {
    input: R,
    /// `read_to_end` would ask for small pieces, and each costs a decompressor a copy of its
    /// window.
    buffer: Vec<u8>,
    reflow: Option<Reflow>,
    pending: Pending,
    /// Where in the text `pending` starts, and whether that edge was forced.
    offset: u64,
    forced: bool,
    /// The last edge that was planned.
    planned: u64,
    ended: bool,
    /// What ended the stream early. The text before it is kept.
    pub error: Option<io::Error>,
}

impl<R: Read> BlockReader<R> {
    pub fn new(input: R, reflow: Option<Reflow>) -> Self {
        Self {
            input,
            buffer: vec![0; READ_BYTES],
            reflow,
            pending: Pending::default(),
            offset: 0,
            forced: false,
            planned: 0,
            ended: false,
            error: None,
        }
    }

    fn fill(&mut self, length: usize) {
        while !self.ended && self.pending.text.len() < length {
            let read = match self.input.read(&mut self.buffer) {
                Ok(read) => read,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => {
                    self.error = Some(error);
                    0
                }
            };
            self.ended = read == 0;
            match &mut self.reflow {
                Some(reflow) => reflow.feed(&self.buffer[..read], &mut self.pending),
                None => self.pending.text.extend_from_slice(&self.buffer[..read]),
            }
        }
    }

    /// All of the text, unless it is longer than `limit`.
    pub fn whole(&mut self, limit: usize) -> Option<&[u8]> {
        self.fill(limit + 1);
        self.ended.then_some(&self.pending.text)
    }

    /// Puts `text` in the place of what [`Self::whole`] gave.
    pub fn replace(&mut self, text: Pending) {
        self.pending = text;
    }

    /// Whole lines from the start, up to `length` bytes.
    pub fn sample(&mut self, length: usize) -> &[u8] {
        self.fill(length + 1);
        let text = &self.pending.text;
        if text.len() <= length {
            return text;
        }
        let end = memchr::memrchr(b'\n', &text[..length]).map_or(length, |at| at + 1);
        &text[..end]
    }

    /// [`Self::sample`], followed by short stretches of whole lines from all over the first `reach`
    /// bytes. `None` if there is no more to see.
    pub fn wider_sample(&mut self, length: usize, reach: usize) -> Option<Vec<u8>> {
        let mut sample = self.sample(length).to_vec();
        self.fill(reach);
        let later = &self.pending.text[sample.len()..reach.min(self.pending.text.len())];
        if later.is_empty() || !sample.ends_with(b"\n") {
            return None;
        }
        for part in later.chunks(later.len().div_ceil(STRETCHES).max(length / STRETCHES)) {
            let stretch = &part[part.len().saturating_sub(length / STRETCHES)..];
            let first_break = memchr::memchr(b'\n', stretch);
            if let Some((first, last)) = first_break.zip(memchr::memrchr(b'\n', stretch)) {
                sample.extend_from_slice(&stretch[first + 1..last + 1]);
            }
        }
        Some(sample)
    }

    /// The next block, whose text is also shown to `inspect`.
    pub fn next_block(
        &mut self,
        block_bytes: usize,
        layout: &Layout,
        inspect: impl FnOnce(&[u8]),
    ) -> Option<Stored> {
        let (end, forced) = loop {
            self.planned += edges::planned_length(self.planned, block_bytes as u64);
            // A long record can carry one edge past the next few that were planned.
            if let Some(at @ 1..) = self.planned.checked_sub(self.offset) {
                break self.edge(at as usize, layout);
            }
        };
        if end == 0 {
            return None;
        }
        let text = &self.pending.text[..end];
        inspect(text);
        let mut block = Stored { forced: self.forced, ..Stored::of(text) };
        self.forced = forced;
        if !self.pending.lines.is_empty() {
            let breaks = memchr::memchr_iter(b'\n', text).count();
            block.lines = self.pending.lines.iter().take(breaks + 1).copied().collect();
            self.pending.lines.drain(..breaks.min(self.pending.lines.len()));
        }
        self.pending.text.drain(..end);
        self.offset += end as u64;
        Some(block)
    }

    fn edge(&mut self, at: usize, layout: &Layout) -> (usize, bool) {
        let mut wanted = at + 1;
        loop {
            self.fill(wanted);
            let Some(after) = self.pending.text.get(at..) else {
                return (self.pending.text.len(), false);
            };
            match edges::find(after, self.planned, self.ended, layout) {
                Ok(edge) => return (at + edge.distance, edge.forced),
                Err(Needs(more)) => wanted = at + more,
            }
        }
    }
}
