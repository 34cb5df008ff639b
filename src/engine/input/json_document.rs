//! JSON that is not one record to a line: an array, pretty-printed objects, or an export's envelope.
//!
//! Each record is written out on one line, without the space between its tokens.

use super::chunks::Pending;
use crate::engine::base::limits::{NESTING, RECORD_BYTES};
use crate::engine::base::value::Spelling;
use crate::engine::format::Dialect;
use crate::engine::format::json::Members;

/// Keys under which CloudWatch, CloudTrail, Google Cloud and OpenTelemetry list records.
const LISTS: [&str; 8] = [
    "events",
    "logEvents",
    "Records",
    "entries",
    "logs",
    "resourceLogs",
    "scopeLogs",
    "logRecords",
];
/// Members of an envelope that describe the records in it, and are copied into each.
const CONTEXT: [&str; 4] = ["logGroup", "logStream", "resource", "scope"];

#[derive(Default)]
struct Object {
    text: Vec<u8>,
    depth: usize,
    line: u32,
    /// Its records have been written out, so it is not one itself.
    envelope: bool,
}

#[derive(Default)]
pub struct JsonDocument {
    /// The object being read; its depth is zero between objects, when its text is whatever else stands there.
    object: Object,
    /// For each open list, the envelope that it interrupts and the members to copy from it.
    lists: Vec<(Object, String)>,
    in_string: bool,
    escaped: bool,
    lines: u32,
}

fn is_record(object: &[u8]) -> bool {
    Dialect::default().header("", &String::from_utf8_lossy(object)).is_some()
}

impl JsonDocument {
    pub fn detect(sample: &[u8]) -> Option<Self> {
        let text = super::Encoding::UTF_8.decode(&sample[..sample.len().min(64 << 10)]);
        let text = text.trim_start_matches('\u{feff}').trim_start();
        let starts_object = |text: &str| {
            text.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
        };
        let (first, second) = text.split_once('\n').unwrap_or((text, ""));
        let mut members = Members::new(first);
        let lists = members.by_ref().filter(|(key, _)| LISTS.contains(key)).count() > 0;
        let is_document = match members.length() {
            _ if text.starts_with('[') => starts_object(text[1..].trim_start()),
            _ if !starts_object(text) => false,
            Some(length) => {
                (lists && !is_record(first.as_bytes()))
                    || starts_object(first[length..].trim_start_matches([' ', ',']))
            }
            None if second.is_empty() => !is_record(first.as_bytes()),
            None => {
                first.trim_end().ends_with(['{', '[', ',']) && second.starts_with([' ', '\t', '"'])
            }
        };
        is_document.then(Self::default)
    }

    pub fn feed(&mut self, bytes: &[u8], out: &mut Pending) {
        for &byte in bytes {
            if self.object.text.is_empty() {
                self.object.line = self.lines + 1;
            }
            if self.object.depth == 0 {
                self.between(byte, out)
            } else {
                self.inside(byte, out)
            }
            self.lines = self.lines.saturating_add(u32::from(byte == b'\n'));
            if self.object.text.len() > RECORD_BYTES {
                out.push_line(&std::mem::take(&mut self.object.text), self.object.line);
            }
        }
        if bytes.is_empty() {
            self.flush(out);
        }
    }

    fn between(&mut self, byte: u8, out: &mut Pending) {
        let in_text = !matches!(&self.object.text[..], [] | [0xEF, 0xBB, 0xBF]);
        match byte {
            b'\n' => self.flush(out),
            _ if in_text => self.object.text.push(byte),
            b'{' => (self.object.text, self.object.depth) = (vec![byte], 1),
            b'[' if self.lists.is_empty() => self.lists.push(Default::default()),
            b']' => self.object = self.lists.pop().unwrap_or_default().0,
            b',' | ..=b' ' => {}
            _ => self.object.text.push(byte),
        }
    }

    fn inside(&mut self, byte: u8, out: &mut Pending) {
        match byte {
            // No string holds a line break, so the object is damaged. The next one need not be.
            b'\n' if self.in_string => return self.flush(out),
            _ if self.escaped => self.escaped = false,
            b'\\' => self.escaped = self.in_string,
            b'"' => self.in_string = !self.in_string,
            _ if self.in_string => {}
            ..=b' ' => return,
            b'[' if self.starts_list() => return self.open_list(),
            b'{' | b'[' => self.object.depth += 1,
            b'}' | b']' => self.object.depth -= 1,
            _ => {}
        }
        self.object.text.push(byte);
        if self.object.depth == 0 {
            self.flush(out);
        }
    }

    fn starts_list(&self) -> bool {
        let key = self
            .object
            .text
            .strip_suffix(b"\":")
            .and_then(|text| text.rsplit(|byte| *byte == b'"').next());
        let listing = key.is_some_and(|key| LISTS.iter().any(|list| list.as_bytes() == key));
        listing
            && self.object.depth == 1
            && self.lists.len() < NESTING
            && !is_record(&self.object.text)
    }

    fn open_list(&mut self) {
        let mut context = self.lists.last().map(|(_, context)| context.clone()).unwrap_or_default();
        for (key, value) in Members::new(&String::from_utf8_lossy(&self.object.text))
            .filter(|(key, _)| CONTEXT.contains(key))
        {
            let quote = if value.spelling == Spelling::Json { "" } else { "\"" };
            context.extend([",\"", key, "\":", quote, value.text, quote]);
        }
        self.object.text.extend_from_slice(b"[]");
        self.lists.push((Object { envelope: true, ..std::mem::take(&mut self.object) }, context));
    }

    fn flush(&mut self, out: &mut Pending) {
        let Object { mut text, line, envelope, .. } = std::mem::take(&mut self.object);
        (self.in_string, self.escaped) = (false, false);
        if let Some((_, context)) =
            self.lists.last().filter(|_| text.len() > 2 && text.ends_with(b"}"))
        {
            text.splice(text.len() - 1..text.len() - 1, context.bytes());
        }
        if !envelope && !text.is_empty() {
            out.push_line(&text, line);
        }
    }
}
