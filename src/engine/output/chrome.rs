//! Timed records as Trace Event JSON, for Perfetto.

use serde_json::json;

use crate::engine::base::time::{Duration, Instant, MICROSECOND, MILLISECOND};
use crate::engine::query::jobs::Row;

/// The events of one record, joined by commas. Each record gets a track of its own, since requests overlap.
pub fn events(row: &Row) -> String {
    let Some((time, duration)) = row.time.zip(row.duration) else { return String::new() };
    let start = row.trace.as_ref().map_or(time - duration, |trace| trace.start(time));
    let (process, thread) = (
        u64::from(row.id.source.file) * 100_000 + u64::from(row.id.source.member) + 1,
        row.id.record,
    );
    let slice = |name: &str, offset: Duration, length: Duration, args: serde_json::Value| {
        let since_1970 = start + offset - Instant::EPOCH;
        json!({ "name": name, "cat": "log", "ph": "X", "ts": since_1970 / MICROSECOND, "dur": length / MICROSECOND, "pid": process, "tid": thread, "args": args })
    };
    let fields: serde_json::Map<_, _> =
        row.extra_fields().map(|(name, value)| (name.clone(), value.to_text().into())).collect();
    let name = row.trace.as_ref().map_or(&row.message, |trace| &trace.name);
    let mut events = vec![
        json!({ "name": "process_name", "ph": "M", "pid": process, "args": { "name": row.source } }),
        slice(name, Duration::ZERO, duration, fields.into()),
    ];
    if let Some(trace) = &row.trace {
        // Slices on one track must nest, and clocks that were cut to milliseconds do not quite.
        let mut open = vec![(Duration::ZERO, duration)];
        for (at, step) in trace.steps.iter().enumerate() {
            open.truncate(step.depth + 1);
            let Some((reached, limit)) = open.last_mut() else { continue };
            let end =
                if step.nested { trace.earliest_end(at).unwrap_or(step.end()) } else { step.end() };
            let from = step.offset.clamp(*reached, *limit);
            let to = end.clamp(from, *limit);
            *reached = to;
            events.push(slice(
                &step.name,
                from,
                to - from,
                json!({ "detail": step.detail, "logged_ms": step.duration / MILLISECOND }),
            ));
            open.push((from, to));
        }
    }
    events.iter().map(ToString::to_string).collect::<Vec<_>>().join(",\n")
}
