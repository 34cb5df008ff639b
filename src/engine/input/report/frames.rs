//! Unpacking the lists of a report's chunk, and checking them against its text.

use super::format::ReportChunk;
use crate::engine::base::time::Instant;
use crate::engine::input::Frames;

/// JSON's readers hold numbers exactly below this.
const LARGEST_NUMBER: u64 = 1 << 53;

/// `None` unless the chunk's lists agree with each other and with its text.
pub fn frames(chunk: &ReportChunk, text: &str) -> Option<Frames> {
    if !has_lists_of_one_length(chunk) || !paints_fit(chunk, text) || !chunk.clock.is_sane() {
        return None;
    }
    Some(Frames {
        starts: record_starts(chunk, text)?,
        records: record_numbers(chunk)?,
        lines: line_numbers(chunk)?,
        times: times(chunk),
        clock: chunk.clock,
        levels: chunk.levels.clone(),
        labels: chunk.labels.clone(),
        label_sets: chunk.label_sets.clone(),
        paints: chunk.paints.clone(),
    })
}

fn has_lists_of_one_length(chunk: &ReportChunk) -> bool {
    let count = chunk.heights.len();
    let optional = [chunk.times.len(), chunk.levels.len(), chunk.labels.len()];
    chunk.records.len() == count
        && chunk.lines.len() == count
        && optional.iter().all(|length| *length == 0 || *length == count)
}

fn paints_fit(chunk: &ReportChunk, text: &str) -> bool {
    chunk.paints.is_sorted_by_key(|paint| paint.range.start)
        && chunk.paints.iter().all(|paint| text.get(paint.range.clone()).is_some())
}

/// The records must fill the text exactly.
fn record_starts(chunk: &ReportChunk, text: &str) -> Option<Vec<u32>> {
    let mut line_ends = memchr::memchr_iter(b'\n', text.as_bytes());
    let mut starts = Vec::new();
    let mut start = 0;
    for height in &chunk.heights {
        starts.push(u32::try_from(start).ok()?);
        let last_line = height.checked_sub(1)?;
        start = line_ends.nth(last_line as usize)? + 1;
    }
    if start == text.len() { Some(starts) } else { None }
}

fn record_numbers(chunk: &ReportChunk) -> Option<Vec<u64>> {
    let mut numbers = Vec::new();
    let mut number = 0_u64;
    for step in &chunk.records {
        number = number.checked_add(*step)?;
        if *step == 0 || number >= LARGEST_NUMBER {
            return None;
        }
        numbers.push(number);
    }
    Some(numbers)
}

fn line_numbers(chunk: &ReportChunk) -> Option<Vec<u64>> {
    let mut lines = Vec::new();
    let mut line_after = 0_u64;
    for (step, height) in chunk.lines.iter().zip(&chunk.heights) {
        let line = line_after.checked_add_signed(*step)?;
        if line >= LARGEST_NUMBER {
            return None;
        }
        lines.push(line);
        line_after = line + u64::from(*height);
    }
    Some(lines)
}

fn times(chunk: &ReportChunk) -> Vec<Option<Instant>> {
    let mut times = Vec::new();
    let mut nanos = 0_i64;
    for step in &chunk.times {
        nanos = nanos.wrapping_add(step.unwrap_or(0));
        times.push(step.map(|_| Instant::from_nanos(nanos)));
    }
    times
}
