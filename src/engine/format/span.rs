//! The spans of distributed traces, one JSON object each: OTLP, Jaeger, Zipkin, and what
//! OpenTelemetry's console exporter prints.

use std::borrow::Cow;

use super::ids::ends_with_label;
use super::json::{Elements, Members, flatten};
use super::{Flow, Format, Header, MORE, Visit};
use crate::engine::base::level::Level;
use crate::engine::base::scan::after;
use crate::engine::base::time::{Duration, MICROSECOND, Stamp, TimeIs};
use crate::engine::base::units;
use crate::engine::base::value::Raw;

/// How the key of a trace's id starts.
const TRACE_KEY: &str = "\"trace";

pub struct Spans;

/// What a field says about a span, by its name in any of the usual spellings.
#[derive(Clone, Copy, PartialEq)]
pub enum SpanField {
    Id,
    Parent,
    Operation,
    Start,
    End,
    Status,
    /// What the span called, where that may write no spans itself.
    Peer,
}

impl SpanField {
    pub fn named(name: &str) -> Option<Self> {
        // The first that fits counts, since a parent's id ends like a span's.
        const LABELS: [(&str, SpanField); 20] = [
            ("parentspanid", SpanField::Parent),
            ("parentid", SpanField::Parent),
            ("parentspan", SpanField::Parent),
            ("spanid", SpanField::Id),
            ("operationname", SpanField::Operation),
            ("operation", SpanField::Operation),
            ("spanname", SpanField::Operation),
            ("starttime", SpanField::Start),
            ("starttimeunixnano", SpanField::Start),
            ("endtime", SpanField::End),
            ("endtimeunixnano", SpanField::End),
            ("statuscode", SpanField::Status),
            ("status", SpanField::Status),
            ("tagserror", SpanField::Status),
            ("peerservice", SpanField::Peer),
            ("dbsystem", SpanField::Peer),
            ("dbsystemname", SpanField::Peer),
            ("remoteendpointservicename", SpanField::Peer),
            ("start", SpanField::Start),
            ("end", SpanField::End),
        ];
        let fits = |label: &str| match label {
            "start" | "end" => name.eq_ignore_ascii_case(label),
            _ => ends_with_label(name, label),
        };
        LABELS.into_iter().find(|(label, _)| fits(label)).map(|(_, field)| field)
    }
}

/// Whether the status of a span, in words or as that of HTTP, says that it failed.
pub fn is_failure(status: &str) -> bool {
    let is_server_error = status.parse().is_ok_and(|code: u16| (500..600).contains(&code));
    is_server_error || ends_with_label(status, "error")
}

/// How long it is from `start` to `end`, which is a time as it is written.
pub fn time_until(start: Stamp, end: &str) -> Option<Duration> {
    let duration = Stamp::from_value(end)?.wall_clock()? - start.wall_clock()?;
    if duration < Duration::ZERO { None } else { Some(duration) }
}

/// The members that make an object a span.
#[derive(Default)]
struct Parts<'a> {
    has_id: bool,
    name: Option<Raw<'a>>,
    start: &'a str,
    end: &'a str,
    micros: &'a str,
    /// A log record may carry all of the above too.
    is_log: bool,
}

impl<'a> Parts<'a> {
    fn of(object: &'a str) -> Self {
        let mut parts = Self::default();
        for (key, value) in Members::new(object) {
            match key {
                "spanId" | "spanID" | "span_id" | "id" | "context" => parts.has_id = true,
                "name" | "operationName" => parts.name = Some(value),
                "startTimeUnixNano" | "startTime" | "start_time" | "timestamp" => {
                    parts.start = value.text;
                }
                "endTimeUnixNano" | "end_time" => parts.end = value.text,
                "duration" => parts.micros = value.text,
                "level" | "severity" | "msg" | "message" => parts.is_log = true,
                _ => {}
            }
        }
        parts
    }
}

fn has_failed(object: &str) -> bool {
    let search = Spans.fields(object, &mut |name, value| {
        let is_failed = match name {
            // OTLP numbers its statuses.
            "status.code" if value.text == "2" => true,
            "tags.error" => value.text != "false",
            _ => SpanField::named(name) == Some(SpanField::Status) && is_failure(value.text),
        };
        if is_failed { super::ENOUGH } else { MORE }
    });
    search.is_break()
}

/// Jaeger lists tags as `{"key": "a", "type": "string", "value": "b"}`.
fn visit_tags(prefix: &str, tags: Raw, visit: &mut Visit) -> Flow {
    for tag in Elements::new(tags.text) {
        let part = |key| Members::new(tag.text).get(key);
        if let (Some(key), Some(value)) = (part("key"), part("value")) {
            visit(&format!("{prefix}.{}", key.to_text()), value)?;
        }
    }
    MORE
}

/// Jaeger names a span's parent in the first of its references.
fn parent_among(references: Raw<'_>) -> Option<Raw<'_>> {
    Members::new(Elements::new(references.text).next()?.text).get("spanID")
}

impl Format for Spans {
    fn header(&self, line: &str) -> Option<Header> {
        if !line.starts_with('{') || after(line, TRACE_KEY).is_none() {
            return None;
        }
        let parts = Parts::of(line);
        if parts.is_log || !parts.has_id || parts.name.is_none() {
            return None;
        }
        let start = Stamp::from_value(parts.start)?;
        let duration = match parts.end {
            "" => units::scaled(parts.micros, MICROSECOND),
            end => time_until(start, end),
        };
        if duration.is_none() && parts.end.is_empty() {
            return None;
        }
        let level = if has_failed(line) { Level::Error } else { Level::Info };
        Some(Header { duration, time_is: TimeIs::Start, ..Header::new(start, Some(level)) })
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        Parts::of(record).name.map(Raw::to_text).unwrap_or_default()
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        for (key, value) in Members::new(record) {
            match key {
                "tags" if value.is_array() => visit_tags(key, value, visit)?,
                "process" => {
                    for (key, value) in Members::new(value.text) {
                        match key {
                            "tags" => visit_tags("process", value, visit)?,
                            _ => visit(&format!("process.{key}"), value)?,
                        }
                    }
                }
                _ => flatten(key, value, visit)?,
            }
            match (key, parent_among(value)) {
                ("id", _) => visit("span_id", value)?,
                ("references", Some(parent)) => visit("parent_span_id", parent)?,
                _ => {}
            }
        }
        MORE
    }

    fn runs_on(&self) -> bool {
        false
    }

    fn has_spans(&self) -> bool {
        true
    }
}
