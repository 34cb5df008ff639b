//! Jenkins. The steps are a pipeline's stages, or the commands that another kind of job runs.

use super::screen;
use super::steps::{Step, Steps, numbered, split_time};

const AFTER_BUILD: &str = "Post-build actions";
const END_OF_PIPELINE: &str = "End of pipeline";
/// A note for Jenkins' own page, which a terminal hides.
const NOTE_START: &str = "\x1b[8mha:";
const NOTE_END: &str = "\x1b[0m";

pub fn read(text: &str, steps: &mut Steps) {
    let is_pipeline = text.contains("[Pipeline] ");
    let mut result = None;
    let mut has_failed = false;
    steps.begin("Prepare", None);
    for (number, line) in numbered(text) {
        let (time, line) = split_time(line);
        let shown = screen::show(&without_notes(line));
        let plain = screen::without_colour(&shown);
        let plain = without_clock(&plain);

        if let Some(stage) = plain.strip_prefix("[Pipeline] { (") {
            steps.begin(stage.strip_suffix(')').unwrap_or(stage), time);
        } else if plain == "[Pipeline] End of Pipeline" {
            steps.begin(END_OF_PIPELINE, time);
        } else if let Some(command) = command_of(plain).filter(|_| !is_pipeline) {
            steps.begin(command, time);
        } else if let Some(verdict) = plain.strip_prefix("Finished: ") {
            result = Some(verdict.to_owned());
        }
        // A pipeline's own lines have no time, so a stage starts with its first output.
        let step = steps.current();
        step.start = step.start.or(time);

        let failed_builder = failed_builder(plain).map(str::to_owned);
        steps.push(number, time, shown);
        if let Some(name) = failed_builder.filter(|_| !has_failed) {
            has_failed = true;
            steps.rename(&name);
            steps.current().has_failed = true;
            steps.begin(AFTER_BUILD, time);
        }
    }
    match result.as_deref() {
        Some("SUCCESS" | "NOT_BUILT") => steps.pass(),
        Some("FAILURE" | "UNSTABLE" | "ABORTED") if !has_failed => blame(&mut steps.all),
        _ => steps.judge_by_tools(),
    }
}

/// Jenkins does not say which stage failed. It is the last whose tools say so, or else the last
/// that ran.
fn blame(steps: &mut [Step]) {
    let has_run = |step: &Step| {
        let is_skipped = step.lines.iter().any(|line| line.text.contains("\" skipped due to "));
        !is_skipped && step.name != END_OF_PIPELINE && step.name != "Declarative: Post Actions"
    };
    let accused = steps.iter().rposition(|step| has_run(step) && step.ends_badly());
    if let Some(place) = accused.or_else(|| steps.iter().rposition(has_run)) {
        steps[place].has_failed = true;
    }
    // An exception of the pipeline itself is printed after its end.
    if let Some(last) = steps.last_mut().filter(|last| last.name == END_OF_PIPELINE) {
        let is_own = |text: &str| text.contains("Exception") || text.contains("ERROR: ");
        let mut lines = last.lines.iter().map(|line| &line.text);
        last.has_failed = lines.any(|text| is_own(text) && !text.contains("returned exit code"));
    }
}

/// `[workspace] $ /bin/sh -xe /tmp/jenkins1.sh`
fn command_of(line: &str) -> Option<&str> {
    if line.starts_with("Executing Maven: ") {
        return Some("Maven");
    }
    let (_, command) = line.strip_prefix('[')?.split_once("] $ ")?;
    Some(command)
}

/// `Build step 'Execute shell' marked build as failure`
fn failed_builder(line: &str) -> Option<&str> {
    line.strip_prefix("Build step '")?.strip_suffix("' marked build as failure")
}

/// Text that is copied from Jenkins' page may start with `09:15:02 `.
fn without_clock(line: &str) -> &str {
    match line.as_bytes() {
        [b'0'..=b'2', _, b':', _, _, b':', _, _, b' ', ..] => line[9..].trim_start(),
        _ => line,
    }
}

fn without_notes(line: &str) -> String {
    let mut pieces = line.split(NOTE_START);
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        text.push_str(piece.split_once(NOTE_END).map_or(piece, |(_, after)| after));
    }
    text
}
