//! Opening a report as data. Nothing in it is run.

use std::io::{BufRead, Read};

use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use super::format::{END, Part, ReportChunk, START, Source, VERSION, read_part};
use super::frames;
use crate::engine::base::{Error, Result};
use crate::engine::input::Producer;
use crate::engine::input::{Event, Identity, Layout, Member, Stored};

/// No part comes near this, so a longer line is cut before it can fill the memory.
const LONGEST_LINE: u64 = 256 << 20;

pub fn is_report(start: &[u8]) -> bool {
    let start = start.trim_ascii_start();
    let is_our_page = start.starts_with(b"<!")
        && memchr::memmem::find(start, b"name=\"generator\" content=\"logfall\"").is_some();
    is_our_page || start.starts_with(START.as_bytes())
}

/// Tells `emit` of the report's sources, numbered from `first`, and of its investigation.
pub fn open(
    mut input: impl BufRead,
    file: &Member,
    first: u32,
    emit: &mut dyn FnMut(Event),
) -> Result<()> {
    skip_to_data(&mut input)?;
    let mut reader = ReportReader {
        file,
        emit,
        first_member: first,
        next_member: first,
        investigation: String::new(),
        source: None,
    };
    let outcome = reader.read_parts(&mut input);
    if outcome.is_err()
        && let Some(source) = &mut reader.source
    {
        source.warnings.push("Records may be missing, because the report is damaged.".to_owned());
    }
    reader.end_source();
    outcome
}

fn next_line(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    match input.take(LONGEST_LINE).read_until(b'\n', &mut line) {
        Ok(1..) => Some(line.trim_ascii().to_vec()),
        _ => None,
    }
}

/// Reads on through the line that states the format's version.
fn skip_to_data(input: &mut impl BufRead) -> Result<()> {
    while let Some(line) = next_line(input) {
        match version_in(&line) {
            None => {}
            Some(..=VERSION) => return Ok(()),
            Some(newer) => {
                return Err(Error::new(format!(
                    "the report is in format {newer}, which is newer than this logfall \
                     (format {VERSION}). Open it directly in a browser, or use a newer logfall"
                )));
            }
        }
    }
    Err(Error::new("it is logfall's viewer with no records in it, or a report that was cut short"))
}

fn version_in(line: &[u8]) -> Option<u32> {
    let number = line.strip_prefix(START.as_bytes())?;
    str::from_utf8(number).ok()?.parse().ok()
}

fn damaged(what: &str) -> Error {
    Error::new(format!(
        "the report is damaged: {what}. Ask for it again, in a zip if it went by mail"
    ))
}

struct ReportReader<'a> {
    file: &'a Member,
    emit: &'a mut dyn FnMut(Event),
    first_member: u32,
    next_member: u32,
    /// As JSON.
    investigation: String,
    source: Option<OpenSource>,
}

/// The source that is being read.
struct OpenSource {
    bytes: u64,
    last_record: u64,
    /// Of its records. A report and the reply to it hold the same, and one copy of those is enough.
    hash: Xxh3,
    warnings: Vec<String>,
}

impl ReportReader<'_> {
    fn read_parts(&mut self, input: &mut impl BufRead) -> Result<()> {
        let mut parts = 0_u64;
        while let Some(line) = next_line(input) {
            if let Some(count) = line.strip_prefix(END.as_bytes()) {
                let is_whole = count == parts.to_string().as_bytes();
                return if is_whole { Ok(()) } else { Err(damaged("a part of it is missing")) };
            }
            parts += 1;
            match (read_part(&line), &mut self.source) {
                (Some((Part::Investigation(json), _)), _) => self.set_investigation(json.get()),
                (Some((Part::Source(source), _)), _) => self.begin_source(*source),
                (Some((Part::Chunk(chunk), text)), Some(source)) => {
                    let Some(block) = source.add(&chunk, &text) else {
                        return Err(damaged(&format!(
                            "part {parts} contradicts itself or the one before"
                        )));
                    };
                    (self.emit)(Event::Block(block));
                }
                _ => return Err(damaged(&format!("part {parts} cannot be read"))),
            }
        }
        Err(damaged("it was cut short"))
    }

    fn set_investigation(&mut self, json: &str) {
        json.clone_into(&mut self.investigation);
        (self.emit)(Event::Report { investigation: json.to_owned(), first: self.first_member });
    }

    fn begin_source(&mut self, source: Source) {
        self.end_source();
        let mut hash = Xxh3::new();
        hash.update(source.name.as_bytes());
        self.source =
            Some(OpenSource { bytes: 0, last_record: 0, hash, warnings: source.warnings });

        // What is written in one report must not show in another of the same logs.
        let fingerprint = xxh3_64_with_seed(self.investigation.as_bytes(), source.fingerprint);
        let member = Member {
            number: self.next_member,
            path: format!("{}/{}", self.file.path, source.name),
            name_start: self.file.path.len() + 1,
            modified: self.file.modified,
            bundled: false,
            identity: Identity::fixed(xxh3_64_with_seed(source.name.as_bytes(), fingerprint)),
        };
        self.next_member += 1;
        let mut layout = Layout::saved(source.format, source.dialect, source.guesses, fingerprint);
        layout.producer = source.producer.unwrap_or_else(|| Producer::of_path(&source.name, 0));
        let layout = Box::new(layout);
        (self.emit)(Event::Source { member, layout, in_file: None, lines_before: 0 });
        (self.emit)(Event::Saved(source.name));
    }

    fn end_source(&mut self) {
        if let Some(OpenSource { bytes, hash, warnings, .. }) = self.source.take() {
            (self.emit)(Event::End { bytes, hash: Some(hash.digest()), warnings });
        }
    }
}

impl OpenSource {
    /// `None` if the chunk is faulty, or does not follow the one before.
    fn add(&mut self, chunk: &ReportChunk, text: &str) -> Option<Stored> {
        let frames = frames(chunk, text)?;
        if frames.records.first().is_some_and(|first| *first <= self.last_record) {
            return None;
        }
        self.last_record = frames.records.last().copied().unwrap_or(self.last_record);
        self.bytes += text.len() as u64;
        self.hash.update(text.as_bytes());
        self.hash.update(&self.last_record.to_le_bytes());
        Some(Stored { frames: Some(frames), ..Stored::of(text.as_bytes()) })
    }
}
