//! Travis CI. Each command is a step, and so is each fold between commands.

use super::screen;
use super::steps::{Steps, epoch, numbered};
use crate::engine::base::scan::Cursor;

/// How the lines start with which Travis ends a build in the middle of a command.
const INTERRUPTIONS: [&str; 7] = [
    "No output has been received in the last",
    "The job exceeded the maximum",
    "The log length has exceeded",
    "Your test run exceeded",
    "Your build has been stopped",
    "Script failed with status",
    "failed to deploy",
];

pub fn read(text: &str, steps: &mut Steps) {
    // The id of the timer around the command that runs. What looks like a command within it was
    // echoed by a tool.
    let mut timer = None;
    // A timer that has started, and whose command has not been shown yet.
    let mut new_timer = None;
    let mut exit_code = None;
    steps.begin("Prepare", None);
    for (number, line) in numbered(text) {
        let (markers, line) = take_markers(line);
        let shown = screen::show(&line);
        let plain = screen::without_colour(&shown);

        for marker in markers {
            if let Some(id) = marker.strip_prefix("time:start:") {
                new_timer = Some(id);
            } else if let Some(end) = marker.strip_prefix("time:end:") {
                if timer.take_if(|id| end.split(':').next() == Some(*id)).is_some() {
                    note_times(end, steps);
                }
            } else if let Some(fold) = marker.strip_prefix("fold:start:")
                && timer.is_none()
            {
                steps.begin(fold, None);
            }
        }
        if let Some(command) = plain.strip_prefix("$ ")
            && (timer.is_none() || new_timer.is_some())
        {
            steps.begin(command, None);
            timer = new_timer;
        } else if let Some(code) = plain.strip_prefix("Done. Your build exited with ") {
            exit_code = Some(code.trim_end().trim_end_matches('.').to_owned());
        } else if is_failure(plain.trim_end()) {
            steps.current().has_failed = true;
        }
        if !plain.trim().is_empty() {
            new_timer = None;
        }
        steps.push(number, None, shown);
    }
    match exit_code.as_deref() {
        Some("0") => steps.pass(),
        Some(_) if !steps.has_failure() => blame_last(steps),
        _ => steps.judge_by_tools(),
    }
}

fn is_failure(line: &str) -> bool {
    // A command of several lines is quoted whole, so only the end of the sentence is sure.
    if let Some((_, code)) = line.rsplit_once("\" exited with ") {
        return code
            .strip_suffix('.')
            .is_some_and(|code| code.parse::<u8>().is_ok_and(|code| code > 0));
    }
    let is_interruption = INTERRUPTIONS.iter().any(|start| line.starts_with(start));
    line.contains("\" failed and exited with ") || is_interruption
}

/// For a build that failed with no word on which command did.
fn blame_last(steps: &mut Steps) {
    let last = steps.all.len() - 1;
    let accused = steps.all.iter().rposition(|step| step.ends_badly());
    steps.all[accused.unwrap_or(last)].has_failed = true;
}

/// `end` is like `0a1b:start=1741338902000000000,finish=1741338903000000000,duration=1000000000`.
fn note_times(end: &str, steps: &mut Steps) {
    let time = |key: &str| epoch(end.split([':', ',']).find_map(|part| part.strip_prefix(key))?);
    let Some(start) = time("start=") else { return };
    let step = steps.current();
    step.start = Some(start);
    for line in &mut step.lines {
        line.time = Some(start);
    }
    steps.reach(time("finish="));
}

/// Takes each `travis_fold:…` and `travis_time:…` out of `line`, and gives them without `travis_`.
fn take_markers(line: &str) -> (Vec<&str>, String) {
    let mut markers = Vec::new();
    let mut pieces = line.split("travis_");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let mut cursor = Cursor::new(piece);
        if piece.starts_with("fold:") || piece.starts_with("time:") {
            markers.push(cursor.until([b'\r', 0x1b, b'$', b' ']));
            cursor.eat(b'\r');
        } else if let Some(last) = markers.last()
            && last.ends_with('=')
        {
            // The name of an event, as in `event=travis_setup_env`.
            cursor.until([b'\r', 0x1b]);
            cursor.eat(b'\r');
        } else {
            text.push_str("travis_");
        }
        text.push_str(cursor.rest());
    }
    (markers, text)
}
