//! Opening a report as data. Nothing in it is run.

use std::io::{BufRead, Read};

use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use super::format::{Chunk, END, Part, START, VERSION, read_part};
use crate::engine::base::time::Instant;
use crate::engine::base::{Error, Result};
use crate::engine::input::{Event, Frames, Identity, Layout, Member, Stored};

const LONGEST_LINE: u64 = 256 << 20;

pub fn is_report(start: &[u8]) -> bool {
    let generated = start.trim_ascii_start().starts_with(b"<!")
        && memchr::memmem::find(start, b"name=\"generator\" content=\"logfall\"").is_some();
    generated || start.trim_ascii_start().starts_with(START.as_bytes())
}

fn damaged(what: &str) -> Error {
    Error::new(format!(
        "the report is damaged: {what}. Ask for it again, in a zip if it went by mail"
    ))
}

/// The source that is being read.
struct Reading {
    bytes: u64,
    /// Of its records. A report and the reply to it hold the same, and one copy of those is enough.
    hash: Xxh3,
    warnings: Vec<String>,
}

impl Reading {
    fn end(self) -> Event {
        Event::End { bytes: self.bytes, hash: Some(self.hash.digest()), warnings: self.warnings }
    }
}

/// Tells `emit` of the report's sources, numbered from `first`, and of its investigation.
pub fn open(
    mut input: impl BufRead,
    file: &Member,
    first: u32,
    emit: &mut dyn FnMut(Event),
) -> Result<()> {
    let mut next_line = || {
        let mut line = Vec::new();
        (input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).ok()? > 0)
            .then(|| line.trim_ascii().to_vec())
    };
    let version = std::iter::from_fn(&mut next_line).find_map(|line| {
        str::from_utf8(line.strip_prefix(START.as_bytes())?).ok()?.parse::<u32>().ok()
    });
    match version {
        None => {
            return Err(Error::new(
                "it is logfall's viewer with no records in it, or a report that was cut short",
            ));
        }
        Some(version) if version > VERSION => {
            return Err(Error::new(format!(
                "the report is in format {version}, which is newer than this logfall (format {VERSION}). Open it directly in a browser, or use a newer logfall"
            )));
        }
        Some(_) => {}
    }
    let (mut parts, mut number, mut last_record) = (0_u64, first, 0);
    let mut current: Option<Reading> = None;
    let mut investigation = String::new();
    let outcome = loop {
        let Some(line) = next_line() else { break Err(damaged("it was cut short")) };
        if let Some(count) = line.strip_prefix(END.as_bytes()) {
            break if count == parts.to_string().as_bytes() {
                Ok(())
            } else {
                Err(damaged("a part of it is missing"))
            };
        }
        parts += 1;
        match (read_part(&line), &mut current) {
            (Some((Part::Investigation(json), _)), _) => {
                investigation = json.get().to_owned();
                emit(Event::Report { investigation: investigation.clone(), first });
            }
            (Some((Part::Source(source), _)), _) => {
                let mut hash = Xxh3::new();
                hash.update(source.name.as_bytes());
                if let Some(before) =
                    current.replace(Reading { bytes: 0, hash, warnings: source.warnings })
                {
                    emit(before.end());
                }
                // What is written in one report must not show in another of the same logs.
                let fingerprint = xxh3_64_with_seed(investigation.as_bytes(), source.fingerprint);
                let member = Member {
                    number,
                    path: format!("{}/{}", file.path, source.name),
                    name_start: file.path.len() + 1,
                    modified: file.modified,
                    bundled: false,
                    identity: Identity::fixed(xxh3_64_with_seed(
                        source.name.as_bytes(),
                        fingerprint,
                    )),
                };
                let layout = Box::new(Layout::saved(
                    source.format,
                    source.dialect,
                    source.guesses,
                    fingerprint,
                ));
                emit(Event::Source { member, layout, in_file: None, lines_before: 0 });
                emit(Event::Saved(source.name));
                (number, last_record) = (number + 1, 0);
            }
            (Some((Part::Chunk(chunk), text)), Some(reading)) => {
                let follows_on = |frames: &Frames| {
                    frames.records.first().is_none_or(|first| *first > last_record)
                };
                let Some(frames) = frames(&chunk, &text).filter(follows_on) else {
                    break Err(damaged(&format!(
                        "part {parts} contradicts itself or the one before"
                    )));
                };
                last_record = frames.records.last().copied().unwrap_or(last_record);
                reading.bytes += text.len() as u64;
                reading.hash.update(text.as_bytes());
                reading.hash.update(&last_record.to_le_bytes());
                emit(Event::Block(Stored { frames: Some(frames), ..Stored::of(text.as_bytes()) }));
            }
            _ => break Err(damaged(&format!("part {parts} cannot be read"))),
        }
    };
    if let Some(mut last) = current {
        if outcome.is_err() {
            last.warnings.push("Records may be missing, because the report is damaged.".to_owned());
        }
        emit(last.end());
    }
    outcome
}

/// `None` unless the chunk's lists agree with each other and with its text.
pub fn frames(chunk: &Chunk, text: &str) -> Option<Frames> {
    const LARGEST_NUMBER: u64 = 1 << 53;
    let count = chunk.heights.len();
    let optional = [chunk.times.len(), chunk.levels.len(), chunk.labels.len()]
        .iter()
        .all(|length| *length == 0 || *length == count);
    let painted = chunk.paints.is_sorted_by_key(|paint| paint.range.start)
        && chunk.paints.iter().all(|paint| text.get(paint.range.clone()).is_some());
    (optional
        && painted
        && chunk.records.len() == count
        && chunk.lines.len() == count
        && chunk.clock.is_sane())
    .then_some(())?;
    let Chunk { clock, levels, labels, label_sets, paints, .. } = chunk;
    let mut frames = Frames {
        clock: *clock,
        levels: levels.clone(),
        labels: labels.clone(),
        label_sets: label_sets.clone(),
        paints: paints.clone(),
        ..Frames::default()
    };
    let mut ends = memchr::memchr_iter(b'\n', text.as_bytes());
    let (mut start, mut number, mut line, mut time) = (0, 0_u64, 0_u64, 0_i64);
    for at in 0..count {
        number = number
            .checked_add(chunk.records[at])
            .filter(|next| (number + 1..LARGEST_NUMBER).contains(next))?;
        line = line.checked_add_signed(chunk.lines[at]).filter(|line| *line < LARGEST_NUMBER)?;
        frames.starts.push(start);
        frames.records.push(number);
        frames.lines.push(line);
        line += u64::from(chunk.heights[at]);
        start = u32::try_from(ends.nth((chunk.heights[at] as usize).checked_sub(1)?)? + 1).ok()?;
    }
    frames.times.extend(chunk.times.iter().map(|step| {
        time = time.wrapping_add((*step)?);
        Some(Instant::from_nanos(time))
    }));
    (start as usize == text.len()).then_some(frames)
}
