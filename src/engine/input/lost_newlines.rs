//! A log whose line breaks were lost on the way, as happens in a chat window or an unquoted `echo`.

use super::chunks::Pending;
use crate::engine::base::limits::RECORD_BYTES;
use crate::engine::format::{Dialect, FormatId};

/// How much text after a position decides whether a record starts there.
const LOOKAHEAD: usize = 512;

#[derive(Clone)]
pub struct LostNewlines {
    /// The format of the first record, whether it has a level, and the shape of its first characters.
    format: FormatId,
    has_level: bool,
    shape: Vec<u8>,
    dialect: Dialect,
    /// From the start of the current line on; the part before `scanned` holds no other start.
    text: Vec<u8>,
    scanned: usize,
    line: u32,
}

fn shape_of(byte: u8) -> u8 {
    match byte {
        b'0'..=b'9' => b'0',
        b'a'..=b'z' | b'A'..=b'Z' if byte != b'T' => b'a',
        _ => byte,
    }
}

impl LostNewlines {
    pub fn detect(sample: &[u8]) -> Option<Self> {
        let sample = sample.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(sample).trim_ascii();
        let lines = memchr::memchr_iter(b'\n', sample).count() + 1;
        (lines == 1 || sample.len() / lines > 2000).then_some(())?;
        let dialect = Dialect::default();
        let words = sample
            .iter()
            .enumerate()
            .take(8192)
            .filter(|(at, _)| *at == 0 || sample[at - 1] == b' ')
            .map(|(at, _)| at);
        let (at, (format, header)) =
            words.filter_map(|at| Some((at, dialect.header("", &head(&sample[at..]))?))).next()?;
        let shape = sample[at..].iter().take(11).map(|byte| shape_of(*byte)).collect();
        let fresh = Self {
            format,
            has_level: header.level.is_some(),
            shape,
            dialect,
            text: Vec::new(),
            scanned: 0,
            line: 1,
        };
        let (mut trial, mut out) = (fresh.clone(), Pending::default());
        trial.feed(sample, &mut out);
        trial.feed(&[], &mut out);
        // Two times in one sentence are no proof, and nor is a wrapper's time before a record's own.
        let least = if lines == 1 && at == 0 && fresh.has_level { 2 } else { 3 * lines };
        (out.lines.len() >= least).then_some(fresh)
    }

    pub fn feed(&mut self, bytes: &[u8], out: &mut Pending) {
        self.text.extend_from_slice(bytes);
        let end = if bytes.is_empty() {
            self.text.len()
        } else {
            self.text.len().saturating_sub(LOOKAHEAD)
        };
        let mut start = 0;
        for at in self.scanned..end {
            let is_break = self.text[at] == b'\n';
            if is_break || (at > start && self.starts_line(start, at)) || at - start > RECORD_BYTES
            {
                let line = &self.text[start..at];
                out.push_line(
                    line.strip_suffix(b" ").or(line.strip_suffix(b"\\n")).unwrap_or(line),
                    self.line,
                );
                self.line = self.line.saturating_add(u32::from(is_break));
                start = at + usize::from(is_break);
            }
        }
        if bytes.is_empty() && start < end {
            out.push_line(&self.text[start..], self.line);
            start = end;
        }
        self.text.drain(..start);
        self.scanned = end.max(self.scanned) - start;
    }

    fn starts_line(&self, line_start: usize, at: usize) -> bool {
        let (before, after) = (&self.text[line_start..at], &self.text[at..]);
        let spaced = before.ends_with(b" ") || before.ends_with(b"\\n");
        let header = || self.dialect.header("", &head(after));
        match after {
            // The first marker of a trace belongs to the header before it, which ends in `:LINE] `.
            [b'T', b'r', b'a', b'c', b'e', b'[', b'0'..=b'9', ..] => {
                memchr::memmem::find(before, b"Trace[").is_some()
            }
            [b'I' | b'W' | b'E' | b'F', b'0' | b'1', b'0'..=b'9', _, _, b' ', ..] => {
                self.format != FormatId::GENERAL
                    && header().is_some_and(|(id, _)| id == FormatId::KLOG)
            }
            [b'{', b'"', ..] if spaced || before.ends_with(b"}") => {
                matches!(self.format, FormatId::KLOG | FormatId::JSON)
                    && header()
                        .is_some_and(|(_, header)| header.stamp.is_some() && header.level.is_some())
            }
            _ if matches!(self.format, FormatId::KLOG | FormatId::JSON) => false,
            _ if self.format == FormatId::ACCESS => {
                spaced && after[0] != b'-' && starts_access(after) && header().is_some()
            }
            _ => {
                let alike = after.len() >= self.shape.len()
                    && self.shape.iter().zip(after).all(|(shape, byte)| *shape == shape_of(*byte));
                alike
                    && header().is_some_and(|(id, header)| {
                        id == self.format && (header.level.is_some() || (spaced && !self.has_level))
                    })
            }
        }
    }
}

/// An access log's line has three words before its time.
fn starts_access(text: &[u8]) -> bool {
    text.splitn(4, |byte| *byte == b' ').nth(3).is_some_and(|rest| rest.starts_with(b"["))
}

fn head(text: &[u8]) -> std::borrow::Cow<'_, str> {
    let text = &text[..text.len().min(LOOKAHEAD)];
    String::from_utf8_lossy(&text[..memchr::memchr(b'\n', text).unwrap_or(text.len())])
}
