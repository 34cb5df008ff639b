//! Keeping a note on a time range with its records when their clock is corrected: by a shift, a
//! zone or a year.

use serde::{Deserialize, Serialize};

use crate::engine::base::SourceId;
use crate::engine::base::time::{Duration, Instant, Span};
use crate::engine::index::{SourceInfo, UNTIMED};
use crate::engine::input::LogId;
use crate::engine::session::Snapshot;

use super::logs::Logs;

/// The time that a log's first record had when a range was chosen. The browser stores this, so its
/// JSON is a format.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogStart {
    log: LogId,
    time: Instant,
}

/// The starts of the open logs that have records around `range`.
pub fn starts_now(snapshot: &Snapshot, range: Span) -> Vec<LogStart> {
    let mut starts = Vec::new();
    for source in snapshot.open_sources() {
        if source.span.is_some_and(|span| span.touches(range)) {
            starts.extend(start_of(snapshot, source));
        }
    }
    starts
}

/// The same for the sources of a report, as they were before its reader shifted any.
pub fn starts_as_saved(snapshot: &Snapshot, sources: &[&SourceInfo], range: Span) -> Vec<LogStart> {
    let mut starts = Vec::new();
    for source in sources {
        let shift = source.settings.shift;
        if source.span.is_some_and(|span| span.touches(moved(range, shift)))
            && let Some(LogStart { log, time }) = start_of(snapshot, source)
        {
            starts.push(LogStart { log, time: time - shift });
        }
    }
    starts
}

/// Moves `range` and `starts` as far as those logs have moved. If the open ones have not all moved
/// alike, no range fits them all, and it stays.
pub fn follow(snapshot: &Snapshot, logs: &Logs, range: &mut Span, starts: &mut [LogStart]) {
    let mut offsets = Vec::new();
    for start in starts.iter() {
        let now = logs.find(start.log).iter().find_map(|source| first_time(snapshot, source.id));
        offsets.extend(now.map(|now| now - start.time));
    }
    offsets.dedup();
    let [offset] = offsets[..] else { return };
    *range = moved(*range, offset);
    for start in starts {
        start.time = start.time + offset;
    }
}

fn start_of(snapshot: &Snapshot, source: &SourceInfo) -> Option<LogStart> {
    Some(LogStart { log: source.identity.current()?, time: first_time(snapshot, source.id)? })
}

/// The first time in the file. Unlike the earliest, it stays the same as the log grows.
fn first_time(snapshot: &Snapshot, source: SourceId) -> Option<Instant> {
    let places = snapshot.blocks.iter().map(|block| &block.place);
    let first = places.filter(|place| place.source == source).min_by_key(|place| place.block)?;
    if first.leading_time == UNTIMED { None } else { Some(first.leading_time) }
}

/// An open end stays open.
fn moved(range: Span, offset: Duration) -> Span {
    let start = if range.start == Instant::MIN { range.start } else { range.start + offset };
    let end = if range.end >= UNTIMED { range.end } else { range.end + offset };
    Span::new(start, end)
}
