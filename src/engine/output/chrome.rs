//! Timed records as Trace Event JSON, for Perfetto.

use serde_json::json;

use crate::engine::query::jobs::Row;

/// The events of one record, joined by commas. Each record gets a track of its own, since requests overlap.
pub fn events(row: &Row) -> String {
    let Some((time, duration)) = row.time.zip(row.duration) else { return String::new() };
    let start = row.trace.as_ref().map_or(time.saturating_sub(duration), |trace| trace.start(time));
    let (process, thread) = (
        u64::from(row.id.source.file) * 100_000 + u64::from(row.id.source.member) + 1,
        row.id.record,
    );
    let slice = |name: &str, offset: i64, length: i64, args: serde_json::Value| {
        let micros = |nanos: i64| nanos / 1000;
        json!({ "name": name, "cat": "log", "ph": "X", "ts": micros(start.saturating_add(offset)), "dur": micros(length), "pid": process, "tid": thread, "args": args })
    };
    let fields: serde_json::Map<_, _> =
        row.extra_fields().map(|(name, value)| (name.clone(), value.to_text().into())).collect();
    let name = row.trace.as_ref().map_or(&row.message, |trace| &trace.name);
    let mut events = vec![
        json!({ "name": "process_name", "ph": "M", "pid": process, "args": { "name": row.source } }),
        slice(name, 0, duration, fields.into()),
    ];
    if let Some(trace) = &row.trace {
        // Slices on one track must nest, and clocks that were cut to milliseconds do not quite.
        let mut open = vec![(0, duration)];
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
                json!({ "detail": step.detail, "logged_ms": step.duration / 1_000_000 }),
            ));
            open.push((from, to));
        }
    }
    events.iter().map(ToString::to_string).collect::<Vec<_>>().join(",\n")
}
