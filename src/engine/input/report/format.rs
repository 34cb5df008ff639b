//! A report's data: a version line, one line of base64 for each gzipped part, and an end line.

use std::io::{Read, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use crate::engine::base::colour::Paint;
use crate::engine::base::level::Level;
use crate::engine::base::limits::RECORD_BYTES;
use crate::engine::base::time::Clock;
use crate::engine::base::{Guess, to_json};
use crate::engine::format::Dialect;
use crate::engine::input::Labels;
use crate::engine::input::Producer;

pub const VERSION: u32 = 1;
pub const START: &str = "logfall-report ";
pub const END: &str = "end ";
/// No block comes near this, so a part that does is refused before it can fill the memory.
const LARGEST_PART: u64 = 16 * RECORD_BYTES as u64;

/// Higher levels take far longer, for little gain.
const COMPRESSION: Compression = Compression::new(7);

/// The first line of a part. The records of a chunk follow it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Investigation(Box<serde_json::value::RawValue>),
    Source(Box<Source>),
    /// Records of the source before it.
    Chunk(Box<ReportChunk>),
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    pub name: String,
    pub format: String,
    pub dialect: Dialect,
    pub guesses: Vec<Guess>,
    pub warnings: Vec<String>,
    pub fingerprint: u64,
    /// Without one, it is worked out from the name.
    #[serde(default)]
    pub producer: Option<Producer>,
}

/// Each list has one entry for each record. Nearly all entries repeat, so they cost almost nothing
/// once compressed.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReportChunk {
    /// How many lines of the text the record takes.
    pub heights: Vec<u32>,
    /// Its number less that of the record before, which for the first is zero.
    pub records: Vec<u64>,
    /// Its line less the line after the end of the record before, which for the first is zero.
    pub lines: Vec<i64>,
    /// Reads the times in the text, unless `times` lists them: each less the last one listed.
    pub clock: Clock,
    pub times: Vec<Option<i64>>,
    /// These are empty unless wrappers supplied something.
    pub levels: Vec<Option<Level>>,
    pub labels: Vec<u32>,
    pub label_sets: Vec<Labels>,
    /// Colours, by their place in the text.
    pub paints: Vec<Paint>,
}

/// Gzips `pieces` as one, and writes that as base64.
pub fn pack(pieces: &[&[u8]]) -> String {
    let mut encoder = GzEncoder::new(Vec::new(), COMPRESSION);
    for piece in pieces {
        encoder.write_all(piece).expect("writing to memory cannot fail");
    }
    STANDARD.encode(encoder.finish().expect("writing to memory cannot fail"))
}

pub fn write_part(part: &Part, text: &str) -> String {
    pack(&[to_json(part).as_bytes(), b"\n", text.as_bytes()]) + "\n"
}

pub fn read_part(line: &[u8]) -> Option<(Part, String)> {
    let packed = STANDARD.decode(line).ok()?;
    let mut text = String::new();
    GzDecoder::new(&packed[..]).take(LARGEST_PART).read_to_string(&mut text).ok()?;
    if text.len() as u64 >= LARGEST_PART {
        return None;
    }
    let (first, records) = text.split_once('\n')?;
    Some((serde_json::from_str(first).ok()?, records.to_owned()))
}
