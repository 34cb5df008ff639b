//! GitLab CI. Each of the runner's sections is a step, and so is each command of a script.

use super::screen;
use super::steps::{Steps, epoch, numbered, split_time};
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::Instant;

/// The runner echoes a command in this colour, which tells it from one that a tool echoes.
const COMMAND: &str = "\x1b[32;1m$ ";
/// How the runner's sections start that follow the script, even one that failed.
const AFTERWARDS: [&str; 7] = [
    "after_script",
    "upload_artifacts",
    "archive_cache",
    "cleanup_",
    "Running after_script",
    "Uploading artifacts for ",
    "Cleaning up ",
];

struct Marker<'a> {
    is_start: bool,
    time: Option<Instant>,
    section: &'a str,
}

pub fn read(text: &str, steps: &mut Steps) {
    let has_colours = text.contains(COMMAND);
    let mut has_verdict = false;
    // The last step before the runner began to tidy up.
    let mut last_of_script = None;
    steps.begin("Prepare", None);
    for (number, line) in numbered(text) {
        let (time, line) = split_time(line);
        let line = if time.is_some() { without_stream(line) } else { line };
        let (markers, line) = take_markers(line);
        let shown = screen::show(&line);
        let plain = screen::without_colour(&shown);

        let is_afterwards = |name: &str| AFTERWARDS.iter().any(|start| name.starts_with(start));
        let current = steps.all.len() - 1;
        if is_afterwards(&plain) && markers.is_empty() && last_of_script.is_none() {
            last_of_script = Some(current);
            steps.begin(&plain, time);
        }
        for marker in markers {
            if !marker.is_start {
                steps.reach(time.or(marker.time));
                continue;
            }
            if is_afterwards(marker.section) {
                last_of_script.get_or_insert(current);
            }
            steps.begin(marker.section, time.or(marker.time));
        }
        if let Some(command) = plain.strip_prefix("$ ")
            && (!has_colours || line.contains(COMMAND))
        {
            steps.begin(command, time);
        } else if plain.starts_with("ERROR: Job failed") {
            has_verdict = true;
            steps.all[last_of_script.unwrap_or(current)].has_failed = true;
            // Only a script's exit code leaves the reason to its output.
            if !plain.contains("exit code") && !plain.contains("exit status") {
                steps.begin("End of job", time);
                steps.current().has_failed = true;
            }
        } else if plain == "Job succeeded" {
            has_verdict = true;
        }
        steps.push(number, time, shown);
    }
    if !has_verdict {
        steps.judge_by_tools();
    }
}

/// After a time comes the number of a stream, as in `01O `, or `01O+` within a line.
fn without_stream(line: &str) -> &str {
    match line.as_bytes() {
        [b'0'..=b'9', b'0'..=b'9', b'O' | b'E', b' ' | b'+', ..] => &line[4..],
        _ => line,
    }
}

/// Takes each `section_start:1741338902:name[options]` and `section_end:…` out of `line`.
fn take_markers(line: &str) -> (Vec<Marker<'_>>, String) {
    let mut markers = Vec::new();
    let mut pieces = line.split("section_");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let mut cursor = Cursor::new(piece);
        let is_start = cursor.eat_str("start:");
        let is_marker = is_start || cursor.eat_str("end:");
        let time = epoch(cursor.take_while(|byte| byte.is_ascii_digit()));
        if !is_marker || !cursor.eat(b':') {
            text.push_str("section_");
            text.push_str(piece);
            continue;
        }
        let section = cursor.until([b'[', b'\r', 0x1b]);
        cursor.until([b'\r', 0x1b]);
        cursor.eat(b'\r');
        markers.push(Marker { is_start, time, section });
        text.push_str(cursor.rest());
    }
    (markers, text)
}
