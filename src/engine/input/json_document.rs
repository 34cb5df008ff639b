//! JSON that is not one record to a line: an array, pretty-printed objects, or an export's
//! envelope.
//!
//! Each record is written out on one line, without the space between its tokens.

use super::Encoding;
use super::block_reader::Pending;
use super::encoding::BYTE_ORDER_MARK;
use super::json_exports::{self, Export};
use crate::engine::base::limits::{NESTING, RECORD_BYTES};
use crate::engine::base::scan::{after_brackets, first_line};
use crate::engine::format::Dialect;
use crate::engine::format::json::Members;

/// Keys under which CloudWatch, CloudTrail, Google Cloud and OpenTelemetry list records.
const LISTS: [&str; 12] = [
    "events",
    "logEvents",
    "Records",
    "entries",
    "logs",
    "resourceLogs",
    "scopeLogs",
    "logRecords",
    "resourceSpans",
    "batches",
    "scopeSpans",
    "instrumentationLibrarySpans",
];
/// Loggers have a key of this name too, so it lists records only within another list.
const SPANS: &[u8] = b"spans";
/// Members of an envelope that describe the records in it, and are copied into each.
const CONTEXT: [&str; 5] = ["logGroup", "logStream", "resource", "scope", "labels"];

/// A document shows what it is in its first object or two.
const DETECTION_BYTES: usize = 64 << 10;

/// An object that is being read.
#[derive(Default)]
struct Object {
    text: Vec<u8>,
    /// Zero between objects, when `text` is whatever else stands there.
    depth: usize,
    /// The line of the file on which it starts.
    line: u32,
    /// Its records have been written out, so it is not one itself.
    is_envelope: bool,
}

/// A list of records that has been opened and not yet closed.
#[derive(Default)]
struct OpenList {
    /// The object that the list is a member of, which is taken up again after it.
    envelope: Object,
    /// The members to add to each record, each with a comma before it.
    context: String,
    /// The names of the values, where each record is a list of them.
    columns: Vec<String>,
    /// Its elements are spans, whose `events` are part of them.
    has_spans: bool,
}

#[derive(Default)]
pub struct JsonDocument {
    export: Option<&'static Export>,
    object: Object,
    lists: Vec<OpenList>,
    in_string: bool,
    is_escaped: bool,
    line_breaks: u32,
}

fn is_record(object: &[u8]) -> bool {
    Dialect::default().header("", &String::from_utf8_lossy(object)).is_some()
}

fn starts_object(text: &str) -> bool {
    text.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
}

/// As opposed to JSON lines, or to no JSON at all.
fn is_document(text: &str) -> bool {
    if let Some(elements) = text.strip_prefix('[') {
        return starts_object(elements.trim_start());
    }
    if !starts_object(text) {
        return false;
    }
    let (first_line, rest) = text.split_once('\n').unwrap_or((text, ""));
    let mut members = Members::new(first_line);
    let lists = members.by_ref().filter(|(key, _)| LISTS.contains(key)).count();
    match members.length() {
        // The first line holds a whole object: an envelope, or the first of several.
        Some(length) => {
            let after = first_line[length..].trim_start_matches([' ', ',']);
            (lists > 0 && !is_record(first_line.as_bytes())) || starts_object(after)
        }
        // One line that is longer than the sample.
        None if rest.is_empty() => !is_record(first_line.as_bytes()),
        // An object that is printed over several lines.
        None => {
            first_line.trim_end().ends_with(['{', '[', ',']) && rest.starts_with([' ', '\t', '"'])
        }
    }
}

/// Whether `text` is the start of one object or list of lists that is no record, as opposed to lines
/// of them.
fn is_one_value(text: &str) -> bool {
    let is_list_of_lists =
        text.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('['));
    if !starts_object(text) && !is_list_of_lists {
        return false;
    }
    let is_followed =
        after_brackets(text.as_bytes(), 0).is_some_and(|end| !text[end..].trim().is_empty());
    !is_followed && !is_record(first_line(text).as_bytes())
}

impl JsonDocument {
    pub fn detect(sample: &[u8]) -> Option<Self> {
        let text = Encoding::UTF_8.decode(&sample[..sample.len().min(DETECTION_BYTES)]);
        let text = text.trim_start_matches('\u{feff}').trim_start();
        let export = if is_one_value(text) { json_exports::detect(text) } else { None };
        if export.is_some() || is_document(text) {
            Some(Self { export, ..Self::default() })
        } else {
            None
        }
    }

    /// `bytes` is empty at the end of the stream.
    pub fn feed(&mut self, bytes: &[u8], out: &mut Pending) {
        for &byte in bytes {
            if self.object.text.is_empty() {
                self.object.line = self.line_breaks.saturating_add(1);
            }
            if self.object.depth == 0 {
                self.between_objects(byte, out);
            } else if self.in_string {
                self.within_string(byte, out);
            } else {
                self.within_object(byte, out);
            }
            if byte == b'\n' {
                self.line_breaks = self.line_breaks.saturating_add(1);
            }
            if self.object.text.len() > RECORD_BYTES {
                out.push_line(&std::mem::take(&mut self.object.text), self.object.line);
            }
        }
        if bytes.is_empty() {
            self.flush(out);
        }
    }

    fn between_objects(&mut self, byte: u8, out: &mut Pending) {
        let in_other_text = !self.object.text.is_empty() && self.object.text != BYTE_ORDER_MARK;
        match byte {
            b'\n' => self.flush(out),
            _ if in_other_text => self.object.text.push(byte),
            b'{' => {
                self.object.text = vec![byte];
                self.object.depth = 1;
            }
            b'[' if self.lists.is_empty() => self.lists.push(OpenList::default()),
            b'[' if self.export.is_some() => {
                self.object.text = vec![byte];
                self.object.depth = 1;
            }
            b']' => self.object = self.lists.pop().unwrap_or_default().envelope,
            b',' | ..=b' ' => {}
            _ => self.object.text.push(byte),
        }
    }

    fn within_string(&mut self, byte: u8, out: &mut Pending) {
        match byte {
            // No string holds a line break, so the object is damaged. The next one need not be.
            b'\n' => return self.flush(out),
            _ if self.is_escaped => self.is_escaped = false,
            b'\\' => self.is_escaped = true,
            b'"' => self.in_string = false,
            _ => {}
        }
        self.object.text.push(byte);
    }

    fn within_object(&mut self, byte: u8, out: &mut Pending) {
        match byte {
            ..=b' ' => return,
            b'[' if self.is_at_list_of_records() => return self.open_list(),
            b'"' => self.in_string = true,
            b'{' | b'[' => self.object.depth += 1,
            b'}' | b']' => self.object.depth -= 1,
            _ => {}
        }
        self.object.text.push(byte);
        if self.object.depth == 0 {
            self.flush(out);
        }
    }

    fn is_at_list_of_records(&self) -> bool {
        let Some(up_to_key) = self.object.text.strip_suffix(b"\":") else { return false };
        let key = up_to_key.rsplit(|byte| *byte == b'"').next().unwrap_or_default();
        if let Some(export) = self.export {
            return export.lists.get(self.lists.len()).is_some_and(|list| list.as_bytes() == key);
        }
        let is_list = match self.lists.last() {
            Some(list) if list.has_spans => false,
            Some(list) if list.envelope.is_envelope && key == SPANS => true,
            _ => LISTS.iter().any(|list| list.as_bytes() == key),
        };
        is_list
            && self.object.depth == 1
            && self.lists.len() < NESTING
            && !is_record(&self.object.text)
    }

    fn open_list(&mut self) {
        let mut envelope = std::mem::take(&mut self.object);
        let mut context = self.lists.last().map(|list| list.context.clone()).unwrap_or_default();
        let text = String::from_utf8_lossy(&envelope.text);
        for (key, value) in Members::new(&text) {
            // Loki's own tools call the labels of a stream that.
            let key = if key == "stream" && value.is_object() { "labels" } else { key };
            if CONTEXT.contains(&key) {
                context += &format!(",{}", json_exports::member(key, value));
            }
        }
        let columns = json_exports::columns(&text);
        let has_spans = text.ends_with("\"spans\":");
        envelope.text.extend_from_slice(b"[]");
        envelope.is_envelope = true;
        self.lists.push(OpenList { envelope, context, columns, has_spans });
    }

    fn flush(&mut self, out: &mut Pending) {
        let Object { mut text, line, is_envelope, .. } = std::mem::take(&mut self.object);
        self.in_string = false;
        self.is_escaped = false;
        if is_envelope || text.is_empty() {
            return;
        }
        if let Some(split) = self.export.and_then(|export| export.split) {
            let records = split(&String::from_utf8_lossy(&text));
            for record in &records {
                out.push_line(record.as_bytes(), line);
            }
            if !records.is_empty() {
                return;
            }
        }
        if text.starts_with(b"[")
            && let Some(list) = self.lists.last()
            && let Some(object) =
                json_exports::row_as_object(&String::from_utf8_lossy(&text), &list.columns)
        {
            text = object.into_bytes();
        }
        let has_members = text.len() > "{}".len() && text.ends_with(b"}");
        if has_members && let Some(list) = self.lists.last() {
            text.pop();
            text.extend_from_slice(list.context.as_bytes());
            text.push(b'}');
        }
        out.push_line(&text, line);
    }
}
