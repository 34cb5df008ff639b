//! Windows events as XML, which an export indents over many lines or writes all on one.
//!
//! Each event is written out on one line, without the space between its tags.

use memchr::memmem;

use super::block_reader::Pending;
use super::encoding::BYTE_ORDER_MARK;
use crate::engine::base::limits::RECORD_BYTES;

const START: &[u8] = b"<Event ";
const END: &[u8] = b"</Event>";
const NAMESPACE: &[u8] = b"schemas.microsoft.com/win/2004/08/events/event";
/// The first event starts within this many bytes.
const DETECTION_BYTES: usize = 512;

#[derive(Default)]
pub struct EventXml {
    /// What has come since the end of the last event.
    text: Vec<u8>,
    line_breaks: u32,
}

impl EventXml {
    pub fn detect(sample: &[u8]) -> Option<Self> {
        let start = &sample[..sample.len().min(DETECTION_BYTES)];
        let is_xml = without_mark(start).trim_ascii_start().starts_with(b"<");
        if is_xml && memmem::find(start, NAMESPACE).is_some() {
            Some(Self::default())
        } else {
            None
        }
    }

    /// `bytes` is empty at the end of the stream.
    pub fn feed(&mut self, bytes: &[u8], out: &mut Pending) {
        let mut text = std::mem::take(&mut self.text);
        text.extend_from_slice(bytes);
        let mut start = 0;
        for found in memmem::find_iter(&text, END) {
            self.write(&text[start..found + END.len()], out);
            start = found + END.len();
        }
        if bytes.is_empty() || text.len() - start > RECORD_BYTES {
            self.write(&text[start..], out);
        } else {
            self.text = text.split_off(start);
        }
    }

    /// `text` is an event, and whatever stands before it.
    fn write(&mut self, text: &[u8], out: &mut Pending) {
        let (before, event) = text.split_at(memmem::find(text, START).unwrap_or(text.len()));
        for line in before.split_inclusive(|byte| *byte == b'\n') {
            let content = without_mark(line).trim_ascii();
            if !content.is_empty() && !is_envelope(content) {
                out.push_line(content, self.line_breaks.saturating_add(1));
            }
            self.count_lines(line);
        }
        if !event.is_empty() {
            out.push_line(&on_one_line(event), self.line_breaks.saturating_add(1));
            self.count_lines(event);
        }
    }

    fn count_lines(&mut self, text: &[u8]) {
        self.line_breaks =
            self.line_breaks.saturating_add(memchr::memchr_iter(b'\n', text).count() as u32);
    }
}

fn without_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
}

/// The declaration, or the tags of the element around the events.
fn is_envelope(line: &[u8]) -> bool {
    let has_only_tags =
        line.split_inclusive(|byte| *byte == b'>').all(|tag| tag.trim_ascii().starts_with(b"<"));
    has_only_tags && line.ends_with(b">")
}

fn on_one_line(event: &[u8]) -> Vec<u8> {
    let mut joined = Vec::with_capacity(event.len());
    let mut last_bracket = None;
    for line in event.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii) {
        let is_between_tags = joined.ends_with(b">") && (line.is_empty() || line.starts_with(b"<"));
        if last_bracket == Some(&b'<') {
            joined.push(b' ');
        } else if !joined.is_empty() && !is_between_tags {
            joined.extend_from_slice(b"&#10;");
        }
        joined.extend_from_slice(line);
        last_bracket = line.iter().rfind(|byte| matches!(byte, b'<' | b'>')).or(last_bracket);
    }
    joined
}
