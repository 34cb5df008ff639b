//! etcd's traces: a zap record whose message is `trace[N] OPERATION`, with `detail` and `steps`.

use crate::engine::base::scan::Cursor;
use crate::engine::base::time::{Duration, Stamp};
use crate::engine::base::units::parse_elapsed;
use crate::engine::base::value::Raw;
use crate::engine::format::json::{Elements, Members};
use crate::engine::format::{Flow, MORE, Visit};

use super::{Trace, TraceStep, Writer};

/// What follows `trace[N] `.
#[inline]
pub fn operation(message: &str) -> Option<&str> {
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
    let mut trace = Trace {
        name: operation(message)?.to_owned(),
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

/// `trace[N] 'MESSAGE' FIELDS (duration: 1ms)`.
fn step(text: &str, offset: Duration) -> Option<TraceStep> {
    let (name, rest) = operation(text)?.strip_prefix('\'')?.split_once('\'')?;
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
