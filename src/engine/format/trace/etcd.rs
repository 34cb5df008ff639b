//! etcd's traces: a zap record whose message is `trace[N] OPERATION`, with `detail` and `steps`.
//! From 3.7 the message is `trace`, and the number and the operation are fields.

use crate::engine::base::scan::Cursor;
use crate::engine::base::time::{Duration, Stamp};
use crate::engine::base::units::parse_elapsed;
use crate::engine::base::value::Raw;
use crate::engine::format::json::{Elements, Members};
use crate::engine::format::{Flow, MORE, Visit};

use super::{Trace, TraceStep, Writer};

const BARE_MESSAGE: &str = "trace";

/// `object` is the JSON object that holds the record's fields.
#[inline]
pub fn is_trace(message: &str, object: &str) -> bool {
    after_marker(message).is_some() || (message == BARE_MESSAGE && operation_in(object).is_some())
}

/// The operation of a trace from 3.7 on. Other programs log an `operation` too, but no `steps`.
#[inline(never)]
fn operation_in(object: &str) -> Option<&str> {
    Members::new(object).get("steps")?;
    Some(Members::new(object).get("operation")?.text)
}

/// What follows `trace[N] `.
#[inline]
fn after_marker(message: &str) -> Option<&str> {
    let mut cursor = Cursor::new(message.strip_prefix("trace[")?);
    cursor.take_digits();
    cursor.rest().strip_prefix("] ")
}

/// Visits the fields of `{range_begin:/a; response_count:1; }`. Any other text has none.
pub fn detail(text: &str, visit: &mut Visit) -> Flow {
    let inside = text.strip_prefix('{').and_then(|text| text.strip_suffix("; }"));
    for pair in inside.unwrap_or_default().split("; ") {
        if let Some((key, value)) = pair.split_once(':') {
            visit(key, Raw::bare(value))?;
        }
    }
    MORE
}

/// `object` is the JSON object that holds the record's fields.
pub fn parse(message: &str, object: &str) -> Option<Trace> {
    let name = if message == BARE_MESSAGE { operation_in(object) } else { after_marker(message) };
    let mut trace = Trace {
        name: name?.to_owned(),
        writer: Writer::Etcd,
        total: Duration::ZERO,
        start_clock: None,
        steps: Vec::new(),
    };
    for (key, value) in Members::new(object) {
        match key {
            "duration" => trace.total = parse_elapsed(&value.to_text()).unwrap_or_default(),
            "start" => trace.start_clock = Stamp::from_value(value.text).map(|stamp| stamp.time),
            "steps" => {
                for text in Elements::new(value.text) {
                    // Steps have no clocks, so each is taken to follow the one before.
                    let offset = trace.steps.last().map_or(Duration::ZERO, TraceStep::end);
                    trace.steps.extend(step(&text.to_text(), offset));
                }
            }
            _ => {}
        }
    }
    Some(trace)
}

/// `trace[N] 'MESSAGE' FIELDS (duration: 1ms)`, from 3.7 without its first word.
fn step(text: &str, offset: Duration) -> Option<TraceStep> {
    let text = after_marker(text).unwrap_or(text);
    let (name, rest) = text.strip_prefix('\'')?.split_once('\'')?;
    let (detail, ending) = rest.rsplit_once('(')?;
    let duration = ending.strip_prefix("duration: ")?.strip_suffix(')')?;
    Some(TraceStep {
        name: name.to_owned(),
        detail: detail.trim().to_owned(),
        depth: 0,
        offset,
        duration: parse_elapsed(duration)?,
        nested: false,
    })
}
