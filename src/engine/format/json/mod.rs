//! JSON lines, from any logger.

mod core_fields;
mod flatten;
mod recent;
mod scan;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::http_names::visit_with_usual_names;
use crate::engine::base::scan::{after, first_line};
use crate::engine::base::time::Date;
use crate::engine::base::value::{Raw, Spelling};

use self::core_fields::CoreFields;
use self::flatten::may_have_members;
pub use self::flatten::{flatten, is_escaped_object, visit_text};
pub use self::scan::{Elements, Members};
use super::trace::{Trace, audit, etcd, kube};
use super::{Flow, Format, Header, MORE, Visit, keys};

/// A program shows in nearly all its records, so a few lines tell which one wrote a log.
const WRITER_LINES: usize = 50;

/// The member of an etcd trace that holds further fields.
const ETCD_DETAIL: &str = "detail";

const ETCD_FOLDERS: [&str; 10] = [
    "etcdserver/",
    "etcdmain/",
    "embed/",
    "mvcc/",
    "wal/",
    "raft",
    "traceutil/",
    "v3rpc/",
    "membership/",
    "txn/",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Json {
    /// The source is mostly JSON, so any object is a record. Elsewhere one without a time or a
    /// level is more likely a payload that the line above printed.
    any_object: bool,
}

impl Json {
    pub const ANY_OBJECT: Self = Self { any_object: true };

    pub fn detect(lines: &[&str]) -> Self {
        let is_object = |line: &str| line.starts_with('{') && line.trim_end().ends_with('}');
        let objects = lines.iter().filter(|line| is_object(line)).count();
        Self { any_object: keys::is_most_of_source(objects, lines.len()) }
    }

    #[inline(always)]
    fn is_record(&self, core: &CoreFields, has_level: bool) -> bool {
        let has_time = core.stamp.value.is_some();
        let has_message = core.message.value.is_some();
        if self.any_object {
            let is_closed = core.length.is_some();
            is_closed || has_time || has_level || has_message
        } else {
            keys::looks_like_record(has_time, has_level, has_message)
        }
    }
}

/// The name of the format: that of the program, where more than a third of the lines show it.
pub fn writer(lines: &[&str]) -> &'static str {
    let lines = &lines[..lines.len().min(WRITER_LINES)];
    let is_common = |test: fn(&str) -> bool| {
        let shown = lines.iter().filter(|line| test(line)).count();
        shown * 3 > lines.len()
    };
    if is_common(is_from_etcd) {
        "etcd"
    } else if is_common(|line| Members::new(line).get("auditID").is_some()) {
        "audit"
    } else if is_common(|line| Members::new(line).get("__REALTIME_TIMESTAMP").is_some()) {
        "journald"
    } else {
        "json"
    }
}

fn is_from_etcd(line: &str) -> bool {
    let Some(caller) = Members::new(line).get("caller") else { return false };
    ETCD_FOLDERS.iter().any(|folder| caller.text.starts_with(folder))
}

/// A message's text. journald writes one that is not printable as an array of bytes, and one that
/// was given several times as an array of them all.
pub fn text_of(value: Raw<'_>) -> Cow<'_, str> {
    if !value.is_array() {
        return value.to_text();
    }
    if let Some(text) = text_of_bytes(value) {
        return text.into();
    }
    let text_of_part = |part| text_of_bytes(part).map_or_else(|| part.to_text(), Cow::Owned);
    let lines: Vec<Cow<str>> = Elements::new(value.text).map(text_of_part).collect();
    lines.join("\n").into()
}

fn text_of_bytes(array: Raw) -> Option<String> {
    if !array.is_array() {
        return None;
    }
    let byte =
        |element: Raw| element.text.parse().ok().filter(|_| element.spelling == Spelling::Json);
    let bytes: Vec<u8> = Elements::new(array.text).map(byte).collect::<Option<_>>()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Visits the members of a zap record, with the `detail` of an etcd trace taken apart.
pub fn visit_members(object: &str, visit: &mut Visit) -> Flow {
    for (key, value) in Members::new(object) {
        flatten(key, value, visit)?;
        if key == ETCD_DETAIL {
            etcd::detail(&value.to_text(), visit)?;
        }
    }
    MORE
}

/// What to show for a request that was logged without a message.
fn request_line(object: &str) -> Option<String> {
    let find = |names: &[&str]| {
        let (_, value) = Members::new(object).find(|(key, _)| names.contains(key))?;
        Some(value.to_text())
    };
    if let Some(request) = find(&["request"]).filter(|request| request.contains(" HTTP/")) {
        return Some(request.into_owned());
    }
    let method = find(&["verb", "method", "request_method", "ClientRequestMethod"])?;
    let target = find(&["requestURI", "path", "url", "uri", "request_uri", "ClientRequestURI"])?;
    Some(format!("{method} {target}"))
}

impl Format for Json {
    fn header(&self, line: &str) -> Option<Header> {
        if line.as_bytes().first() != Some(&b'{') {
            return None;
        }
        let core = CoreFields::of(line);
        let level = core.level();
        if !self.is_record(&core, level.is_some()) {
            return None;
        }
        let mut stamp = core.stamp.value;
        if let Some(dateless) = stamp.filter(|stamp| stamp.date == Date::Absent) {
            stamp = Some(keys::with_separate_date(dateless, |key| {
                Some(Members::new(line).get(key)?.text)
            }));
        }
        let message = core.message.value.map_or("", |message| message.text);
        // Files that were joined without a last newline leave two objects on one line.
        let followed_at = match core.length {
            Some(length) if line.as_bytes()[length..].starts_with(b"{\"") => Some(length as u32),
            _ => None,
        };
        let duration = core.duration();
        let is_trace = if core.is_audit_event() {
            audit::is_trace(line, duration)
        } else {
            etcd::is_trace(message, line)
        };
        Some(Header {
            stamp,
            level,
            duration,
            time_is: core.time_is,
            is_trace,
            unfinished: message.starts_with("Trace["),
            followed_at,
        })
    }

    fn finish(&self, record: &str, header: &mut Header) {
        if let Some(trace) = self.trace(record) {
            header.is_trace = true;
            header.duration = Some(trace.total);
        }
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        let Some(message) = CoreFields::message_of(record) else {
            return request_line(record).map_or(first_line(record).into(), Cow::Owned);
        };
        let message = text_of(message);
        if let Some(summary) = kube::summary(&message) {
            return summary.into();
        }
        match message {
            // Only a message with escapes can end in a line break.
            Cow::Owned(message) => message.trim_end().to_owned().into(),
            borrowed => borrowed,
        }
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        visit_with_usual_names(visit, |visit| visit_members(record, visit))?;
        // Searching the text is quicker than finding the message, and few records are traces.
        if after(record, "Trace[").is_some()
            && let Some(message) = CoreFields::message_of(record)
            && message.text.starts_with("Trace[")
        {
            kube::fields(&message.to_text(), visit)?;
        }
        MORE
    }

    fn field_at_once<'a>(&self, record: &'a str, name: &str) -> Option<Raw<'a>> {
        // A dotted name may come out of any object, and any name out of etcd's details.
        if name.bytes().any(|byte| matches!(byte, b'.' | b'\\')) {
            return None;
        }
        let value = Members::new(record).get_before(name, ETCD_DETAIL)?;
        if may_have_members(name, value) { None } else { Some(value) }
    }

    fn may_wrap(&self) -> bool {
        true
    }

    fn trace(&self, record: &str) -> Option<Trace> {
        let message = Members::new(record).get("msg").or_else(|| CoreFields::message_of(record));
        let Some(message) = message else { return audit::parse(record) };
        let message = message.to_text();
        etcd::parse(&message, record).or_else(|| kube::parse(&message))
    }
}
