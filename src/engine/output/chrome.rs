//! Timed records as Trace Event JSON, for Perfetto.

use serde_json::{Map, Value, json};

use crate::engine::base::time::{Duration, Instant, MICROSECOND, MILLISECOND};
use crate::engine::base::{RecordId, limits};
use crate::engine::format::trace::Trace;
use crate::engine::query::jobs::Row;

/// A source is drawn as a process. Each record is a thread of its own, since requests overlap.
struct Track {
    process: u64,
    thread: u64,
    /// When the record's operation began.
    start: Instant,
}

impl Track {
    fn new(id: RecordId, start: Instant) -> Self {
        let first_of_file = u64::from(id.source.file) * limits::ARCHIVE_MEMBERS as u64 + 1;
        Self { process: first_of_file + u64::from(id.source.member), thread: id.record, start }
    }

    fn name_process(&self, name: &str) -> Value {
        json!({ "name": "process_name", "ph": "M", "pid": self.process, "args": { "name": name } })
    }

    /// `from` and `to` are counted from the start of the operation.
    fn slice(&self, name: &str, from: Duration, to: Duration, args: Value) -> Value {
        json!({
            "name": name,
            "cat": "log",
            "ph": "X",
            "ts": (self.start + from - Instant::EPOCH) / MICROSECOND,
            "dur": (to - from) / MICROSECOND,
            "pid": self.process,
            "tid": self.thread,
            "args": args,
        })
    }
}

/// The events of one record, joined by commas.
pub fn events(row: &Row) -> String {
    let Some(interval) = row.interval() else { return String::new() };
    let start = row.trace.as_ref().map_or(interval.start, |trace| trace.start(interval.end));
    let track = Track::new(row.id, start);
    let name = row.trace.as_ref().map_or(&row.message, |trace| &trace.name);
    let fields: Map<_, _> =
        row.extra_fields().map(|(name, value)| (name.clone(), value.to_text().into())).collect();

    let whole = track.slice(name, Duration::ZERO, interval.length(), fields.into());
    let mut events = vec![track.name_process(&row.label), whole];
    if let Some(trace) = &row.trace {
        events.extend(steps(&track, trace, interval.length()));
    }
    let texts: Vec<String> = events.iter().map(ToString::to_string).collect();
    texts.join(",\n")
}

/// Slices on one track must nest, and clocks that were cut to milliseconds do not quite. So each
/// step is fitted into what is left of its parent.
fn steps(track: &Track, trace: &Trace, total: Duration) -> Vec<Value> {
    let mut slices = Vec::new();
    let mut room_in_parents = vec![Duration::ZERO..total];
    for (at, step) in trace.steps.iter().enumerate() {
        room_in_parents.truncate(step.depth + 1);
        let Some(room) = room_in_parents.last_mut() else { continue };
        let end =
            if step.nested { trace.earliest_end(at).unwrap_or(step.end()) } else { step.end() };
        let from = step.offset.clamp(room.start, room.end);
        let to = end.clamp(from, room.end);
        room.start = to;
        room_in_parents.push(from..to);

        let args = json!({ "detail": step.detail, "logged_ms": step.duration / MILLISECOND });
        slices.push(track.slice(&step.name, from, to, args));
    }
    slices
}
