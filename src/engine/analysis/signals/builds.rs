//! What the logs of builds are reduced to. They give no other signals, since errors, pauses and
//! crashes are ordinary in the output of tests.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Pointer;
use crate::engine::base::scan::clip;
use crate::engine::index::{Attempt, Bits, Block};
use crate::engine::input::build::prefix::{DURATION, FAILED, JOB, LINES, OUTCOME, STEP};
use crate::engine::input::build::tools::TELLING_BYTES;

const RED: u8 = 1;
/// A word this long with a digit in it is an id, a hash or a time.
const ID_BYTES: usize = 7;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BuildOutput {
    /// In any order.
    pub failed: Vec<FailedLines>,
    pub passed: Vec<PassedLines>,
}

/// The lines that one block has of one step that failed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FailedLines {
    pub job: String,
    pub step: String,
    /// They start with the step's first line.
    pub is_start: bool,
    /// In milliseconds, if they start the step and it is known.
    pub duration: Option<u64>,
    pub lines: Vec<OutputLine>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OutputLine {
    pub pointer: Pointer,
    pub text: String,
    pub is_red: bool,
}

/// The lines that one block has of the other steps of one job.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PassedLines {
    pub job: String,
    /// Any one of them.
    pub pointer: Pointer,
    /// See [`shape_of`].
    pub shapes: Vec<u64>,
}

impl BuildOutput {
    pub fn of(block: &Block, selected: &Bits) -> Attempt<Self> {
        let mut failed: Vec<FailedLines> = Vec::new();
        let mut passed = BTreeMap::<&str, PassedLines>::new();
        for at in selected.iter() {
            let record = block.record(at)?;
            let label = |name: &str| {
                let found = record.labels.iter().find(|(label, _)| label == name);
                found.map_or("", |(_, value)| value.as_str())
            };
            let (job, step) = (label(JOB), label(STEP));
            let pointer = Pointer::to(block, at);
            let text = clip(record.text, TELLING_BYTES);
            if label(OUTCOME) != FAILED {
                let new = || PassedLines { job: job.to_owned(), pointer, shapes: Vec::new() };
                passed.entry(job).or_insert_with(new).shapes.push(shape_of(text));
                continue;
            }
            let is_red = block.paints(at).iter().any(|paint| paint.style.colour == Some(RED));
            let line = OutputLine { pointer, text: text.to_owned(), is_red };
            let is_start = !label(LINES).is_empty();
            match failed.last_mut() {
                Some(last) if !is_start && last.job == job && last.step == step => {
                    last.lines.push(line)
                }
                _ => failed.push(FailedLines {
                    job: job.to_owned(),
                    step: step.to_owned(),
                    is_start,
                    duration: label(DURATION).parse().ok(),
                    lines: vec![line],
                }),
            }
        }
        Ok(Self { failed, passed: passed.into_values().collect() })
    }

    pub fn merge(&mut self, other: Self) {
        self.failed.extend(other.failed);
        self.passed.extend(other.passed);
    }
}

/// A hash that is the same for a line in two runs of a build. Of a number it takes only whether it
/// is zero, which tells "0 failed" from "3 failed".
pub fn shape_of(line: &str) -> u64 {
    let mut shape = String::with_capacity(line.len());
    for word in line.split(|character: char| !character.is_alphanumeric() && character != '.') {
        let has_digit = word.bytes().any(|byte| byte.is_ascii_digit());
        let is_number = word.starts_with(|character: char| character.is_ascii_digit());
        let is_id = word.len() >= ID_BYTES && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        let varies = word != "0" && has_digit && (is_number || is_id);
        shape.push_str(if varies { "#" } else { word });
    }
    xxh3_64(shape.as_bytes())
}
