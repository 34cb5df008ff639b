//! What is put before each line of a build, and taken off again when its block is read.

use super::screen;
use super::steps::{Line, Step};
use crate::engine::base::level::Level;
use crate::engine::base::time::Instant;
use crate::engine::input::block_reader::Pending;

// The fields that a build gives to its records.
pub const JOB: &str = "job";
pub const STEP: &str = "step";
pub const OUTCOME: &str = "step_outcome";
/// This and the next are only on the first record of a step.
pub const LINES: &str = "step_lines";
pub const DURATION: &str = "step_duration";

/// The outcome of a step that broke its build.
pub const FAILED: &str = "failed";
const PASSED: &str = "passed";

/// It ends each part. Names have no control characters.
const SEPARATOR: char = '\x1f';

/// How the usual tools start a line of each level.
const LEVELS: [(Level, &[&str]); 2] = [
    (
        Level::Error,
        &["##[error]", "error:", "error[", "Error:", "fatal:", "npm ERR!", "npm error", "FAILED "],
    ),
    (Level::Warn, &["##[warning]", "warning:", "Warning:", "npm WARN", "npm warn"]),
];

pub struct Prefixed<'a> {
    pub time: Option<Instant>,
    pub level: Option<Level>,
    pub labels: [(&'static str, &'a str); 5],
    pub text: &'a str,
}

pub(super) fn write(steps: &[Step]) -> Pending {
    let mut out = Pending::default();
    for step in steps {
        let outcome = if step.has_failed { FAILED } else { PASSED };
        let mut lines = step.lines.len().to_string();
        let millis = step.duration().map(|duration| duration.as_millis_f64().round() as u64);
        let mut duration = millis.map(|millis| millis.to_string()).unwrap_or_default();
        if step.name.is_empty() {
            lines.clear();
        }
        for Line { number, time, text } in &step.lines {
            let time = time.map(|time| time.as_nanos().to_string()).unwrap_or_default();
            let mut line = String::new();
            for part in [&time, &step.job, &step.name, outcome, &lines, &duration] {
                line.push_str(part);
                line.push(SEPARATOR);
            }
            line.push_str(text);
            out.push_line(line.as_bytes(), *number);
            lines.clear();
            duration.clear();
        }
    }
    out
}

pub fn read(line: &str) -> Option<Prefixed<'_>> {
    let mut parts = line.splitn(7, SEPARATOR);
    let time = parts.next()?.parse().ok().map(Instant::from_nanos);
    let labels =
        [JOB, STEP, OUTCOME, LINES, DURATION].map(|name| (name, parts.next().unwrap_or("")));
    let text = parts.next()?;
    Some(Prefixed { time, level: level_of(text), labels, text })
}

fn level_of(text: &str) -> Option<Level> {
    let text = screen::without_colour(text.trim_start());
    if text.contains(": error") || text.contains(": fatal error") {
        return Some(Level::Error);
    }
    if text.contains(": warning") {
        return Some(Level::Warn);
    }
    let found =
        LEVELS.iter().find(|(_, starts)| starts.iter().any(|start| text.starts_with(start)));
    found.map(|(level, _)| *level)
}
