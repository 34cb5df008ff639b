//! JSON lines, from any logger.

mod recent;
#[cfg(test)]
mod samples;
mod scan;
mod summary;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

pub use self::scan::{Elements, Members, flatten};
use self::summary::Summary;
use super::trace::{Trace, etcd, kube};
use super::{Flow, Format, Header, MORE, Visit};
use crate::engine::base::scan::{after, first_line};
use crate::engine::base::value::{Raw, Spelling};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Json {
    /// The source is mostly JSON, so any object is a record. Elsewhere one without a time or a level is more likely
    /// a payload that the line above printed.
    any_object: bool,
}

impl Json {
    pub fn detect(lines: &[&str]) -> Self {
        let objects = lines
            .iter()
            .filter(|line| line.starts_with('{') && line.trim_end().ends_with('}'))
            .count();
        Self { any_object: objects * 3 > lines.len() * 2 }
    }
}

/// The name of the format: that of the program, where its records show it.
pub fn writer(lines: &[&str]) -> &'static str {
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
    let share = |test: &dyn Fn(&str) -> bool| {
        lines.iter().take(50).filter(|line| test(line)).count() * 3 > lines.len().min(50)
    };
    let has = |line: &str, key| Members::new(line).get(key).is_some();
    let from_etcd = |line: &str| {
        Members::new(line)
            .get("caller")
            .is_some_and(|caller| ETCD_FOLDERS.iter().any(|folder| caller.text.starts_with(folder)))
    };
    match () {
        () if share(&from_etcd) => "etcd",
        () if share(&|line| has(line, "auditID")) => "audit",
        () if share(&|line| has(line, "__REALTIME_TIMESTAMP")) => "journald",
        () => "json",
    }
}

/// A message's text. journald writes one that is not printable as an array of bytes.
pub fn text_of(value: Raw<'_>) -> Cow<'_, str> {
    if value.spelling == Spelling::Json && value.text.starts_with('[') {
        let bytes: Vec<u8> =
            Elements::new(value.text).filter_map(|byte| byte.text.parse().ok()).collect();
        return String::from_utf8_lossy(&bytes).into_owned().into();
    }
    value.to_text()
}

/// Visits the members of a zap record, with the `detail` of an etcd trace taken apart.
pub fn visit_members(object: &str, visit: &mut Visit) -> Flow {
    for (key, value) in Members::new(object) {
        flatten(key, value, visit)?;
        if key == "detail" {
            etcd::detail(&value.to_text(), visit)?;
        }
    }
    MORE
}

/// What to show for a request that was logged without a message.
fn request_line(object: &str) -> Option<String> {
    let find = |names: &[&str]| {
        Members::new(object).find(|(key, _)| names.contains(key)).map(|(_, value)| value.to_text())
    };
    let method = find(&["verb", "method", "request_method", "ClientRequestMethod"])?;
    Some(format!(
        "{method} {}",
        find(&["requestURI", "path", "url", "uri", "request_uri", "ClientRequestURI"])?
    ))
}

impl Format for Json {
    fn header(&self, line: &str) -> Option<Header> {
        (line.as_bytes().first() == Some(&b'{')).then_some(())?;
        let summary = Summary::of(line);
        let (stamp, level, message) = (
            summary.stamp.value,
            summary.level(),
            summary.message.value.map(|message| message.text),
        );
        let signs = usize::from(stamp.is_some())
            + usize::from(level.is_some() || summary.is_audit())
            + usize::from(message.is_some());
        (signs >= 2 || (self.any_object && (summary.length.is_some() || signs > 0)))
            .then_some(())?;
        let message = message.unwrap_or_default();
        let unfinished = message.starts_with("Trace[");
        // Files that were joined without a last newline leave two objects on one line.
        let followed_at = summary
            .length
            .filter(|length| line.as_bytes()[*length..].starts_with(b"{\""))
            .map(|length| length as u32);
        Some(Header {
            stamp,
            level,
            duration: summary.duration(),
            is_trace: etcd::operation(message).is_some(),
            unfinished,
            followed_at,
        })
    }

    fn finish(&self, record: &str, header: &mut Header) {
        if let Some(trace) = self.trace(record) {
            (header.is_trace, header.duration) = (true, Some(trace.total));
        }
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        let Some(message) = Summary::message_of(record).map(text_of) else {
            return request_line(record).map_or(first_line(record).into(), Cow::Owned);
        };
        match (kube::summary(&message), message) {
            (Some(summary), _) => summary.into(),
            (None, Cow::Owned(message)) => message.trim_end().to_owned().into(),
            (None, message) => message,
        }
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        visit_members(record, visit)?;
        let traced =
            || Summary::message_of(record).filter(|message| message.text.starts_with("Trace["));
        after(record, "Trace[")
            .and_then(|_| traced())
            .map_or(MORE, |message| kube::fields(&message.to_text(), visit))
    }

    fn trace(&self, record: &str) -> Option<Trace> {
        let message =
            Members::new(record).get("msg").or_else(|| Summary::message_of(record))?.to_text();
        etcd::parse(&message, record).or_else(|| kube::parse(&message))
    }

    #[cfg(test)]
    fn samples(&self) -> &'static [super::Sample] {
        samples::SAMPLES
    }
}
