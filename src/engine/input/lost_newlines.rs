//! A log whose line breaks were lost on the way, as happens in a chat window or an unquoted `echo`.

use std::borrow::Cow;

use super::block_reader::Pending;
use super::encoding::BYTE_ORDER_MARK;
use crate::engine::base::limits::RECORD_BYTES;
use crate::engine::format::{Dialect, FormatId, Header};

/// How much text after a position decides whether a record starts there.
const LOOKAHEAD: usize = 512;
/// Lines that are shorter than this on average are taken to be as they were written.
const LONGEST_USUAL_LINE: usize = 2000;
/// What was cut off in mid-record has its first header within this many bytes.
const FIRST_HEADER_WITHIN: usize = 8192;
/// A date and the character after it.
const SHAPE_BYTES: usize = 11;
/// Two times in one sentence are no proof, and nor is a wrapper's time before a record's own.
const LEAST_RECORDS_PER_LINE: usize = 3;

#[derive(Clone)]
pub struct LostNewlines {
    // Further records must be like the first in these three ways.
    format: FormatId,
    has_level: bool,
    /// Its first characters, with all digits made alike, and all letters.
    shape: Vec<u8>,

    dialect: Dialect,
    /// From the start of the current line on. The part before `scanned` holds no other start.
    text: Vec<u8>,
    scanned: usize,
    /// The number of the current line in the file.
    line: u32,
}

impl LostNewlines {
    pub fn detect(sample: &[u8]) -> Option<Self> {
        let sample = sample.strip_prefix(BYTE_ORDER_MARK).unwrap_or(sample).trim_ascii();
        let lines = memchr::memchr_iter(b'\n', sample).count() + 1;
        if lines > 1 && sample.len() / lines <= LONGEST_USUAL_LINE {
            return None;
        }
        let dialect = Dialect::default();
        let (start, format, header) = first_header(sample, &dialect)?;
        let fresh = Self {
            format,
            has_level: header.level.is_some(),
            shape: sample[start..].iter().take(SHAPE_BYTES).map(|byte| shape_of(*byte)).collect(),
            dialect,
            text: Vec::new(),
            scanned: 0,
            line: 1,
        };

        let mut trial = fresh.clone();
        let mut restored = Pending::default();
        trial.feed(sample, &mut restored);
        trial.feed(&[], &mut restored);
        let is_plainly_a_log = lines == 1 && start == 0 && fresh.has_level;
        let least = if is_plainly_a_log { 2 } else { LEAST_RECORDS_PER_LINE * lines };
        // What stands before the first header is no record.
        let records = restored.lines.len().saturating_sub(usize::from(start > 0));
        if records >= least { Some(fresh) } else { None }
    }

    /// `bytes` is empty at the end of the stream.
    pub fn feed(&mut self, bytes: &[u8], out: &mut Pending) {
        let is_last = bytes.is_empty();
        self.text.extend_from_slice(bytes);
        let end = if is_last { self.text.len() } else { self.text.len().saturating_sub(LOOKAHEAD) };
        let mut start = 0;
        for at in self.scanned..end {
            if self.text[at] == b'\n' {
                out.push_line(without_gap(&self.text[start..at]), self.line);
                self.line = self.line.saturating_add(1);
                start = at + 1;
            } else if (at > start && self.starts_line(start, at)) || at - start > RECORD_BYTES {
                out.push_line(without_gap(&self.text[start..at]), self.line);
                start = at;
            }
        }
        if is_last && start < end {
            out.push_line(&self.text[start..], self.line);
            start = end;
        }
        self.text.drain(..start);
        self.scanned = end.max(self.scanned) - start;
    }

    fn starts_line(&self, line_start: usize, at: usize) -> bool {
        let before = &self.text[line_start..at];
        let after = &self.text[at..];
        let follows_gap = without_gap(before).len() < before.len();
        let is_control_plane = matches!(self.format, FormatId::KLOG | FormatId::JSON);
        let header = || self.dialect.header("", &head(after));
        match after {
            // The first marker of a trace belongs to the header before it, which ends in `:LINE] `.
            [b'T', b'r', b'a', b'c', b'e', b'[', b'0'..=b'9', ..] => {
                memchr::memmem::find(before, b"Trace[").is_some()
            }
            [b'I' | b'W' | b'E' | b'F', b'0' | b'1', b'0'..=b'9', _, _, b' ', ..] => {
                self.format != FormatId::GENERAL
                    && header().is_some_and(|(format, _)| format == FormatId::KLOG)
            }
            [b'{', b'"', ..] if follows_gap || before.ends_with(b"}") => {
                is_control_plane
                    && header()
                        .is_some_and(|(_, header)| header.stamp.is_some() && header.level.is_some())
            }
            _ if is_control_plane => false,
            _ if self.format == FormatId::ACCESS => {
                follows_gap && after[0] != b'-' && starts_access(after) && header().is_some()
            }
            _ if !self.has_shape(after) => false,
            _ => header().is_some_and(|(format, header)| {
                let is_sure = header.level.is_some() || (follows_gap && !self.has_level);
                format == self.format && is_sure
            }),
        }
    }

    fn has_shape(&self, text: &[u8]) -> bool {
        text.len() >= self.shape.len()
            && self.shape.iter().zip(text).all(|(shape, byte)| *shape == shape_of(*byte))
    }
}

/// The offset of the first word that starts a record, with that record's format and header.
fn first_header(sample: &[u8], dialect: &Dialect) -> Option<(usize, FormatId, Header)> {
    for at in 0..sample.len().min(FIRST_HEADER_WITHIN) {
        if (at == 0 || sample[at - 1] == b' ')
            && let Some((format, header)) = dialect.header("", &head(&sample[at..]))
        {
            return Some((at, format, header));
        }
    }
    None
}

fn shape_of(byte: u8) -> u8 {
    match byte {
        // This one parts a date from its time.
        b'T' => byte,
        b'0'..=b'9' => b'0',
        b'a'..=b'z' | b'A'..=b'Z' => b'a',
        _ => byte,
    }
}

/// Less the space or the `\n` that stands where its line break was.
fn without_gap(line: &[u8]) -> &[u8] {
    line.strip_suffix(b" ").or(line.strip_suffix(b"\\n")).unwrap_or(line)
}

/// An access log's line has three words before its time.
fn starts_access(text: &[u8]) -> bool {
    text.splitn(4, |byte| *byte == b' ').nth(3).is_some_and(|rest| rest.starts_with(b"["))
}

/// As much of the line at the start of `text` as a header needs.
fn head(text: &[u8]) -> Cow<'_, str> {
    let text = &text[..text.len().min(LOOKAHEAD)];
    let line_end = memchr::memchr(b'\n', text).unwrap_or(text.len());
    String::from_utf8_lossy(&text[..line_end])
}
