//! GitHub Actions: the raw log of a job, a file of its archive, or what `gh run view --log` prints.

use super::screen;
use super::steps::{Line, Step, Steps, numbered, split_time};
use super::tools::{self, Role};

/// What `gh` calls a step whose name it cannot find.
const UNKNOWN_STEP: &str = "UNKNOWN STEP";
const FIRST_STEP: &str = "Set up job";
const LAST_STEP: &str = "Complete job";

/// The runner ends a script that fails with an error that has one of these.
const ENDINGS: [&str; 7] = [
    "Process completed with exit code",
    "was canceled",
    "has timed out",
    "exceeded the maximum execution time",
    "received a shutdown signal",
    "An error occurred trying to start process",
    "command not found",
];

/// GitHub's own actions say one of these as they clean up, which they do only if the job has passed.
const CACHE_KEPT: [&str; 2] = ["Cache saved with", "Cache hit occurred on the primary key"];

pub fn read(text: &str, path: &str, steps: &mut Steps) {
    let step_of_file = step_of_file(text, path);
    let mut last_given = "";
    let mut lines = numbered(text).peekable();
    while let Some((number, line)) = lines.next() {
        let next_line = lines.peek().map_or("", |(_, next)| next);
        let (job, given, line) = split_names(line);
        let (time, line) = split_time(line);
        let shown = screen::show(line);
        let plain = screen::without_colour(&shown);

        let is_new_job = steps.all.is_empty() || (!job.is_empty() && job != steps.job);
        if is_new_job {
            job.clone_into(&mut steps.job);
        }
        let given = step_of_file.unwrap_or(given);
        if !given.is_empty() && given != UNKNOWN_STEP {
            if is_new_job || given != last_given {
                steps.begin(given, time);
            }
            last_given = given;
        } else if let Some(name) = step_started_by(&plain, next_line) {
            steps.begin(without_commit(name), time);
        } else if is_new_job {
            steps.begin(FIRST_STEP, time);
        }
        steps.push(number, time, shown);
    }
    for job in steps.all.chunk_by_mut(|a, b| a.job == b.job) {
        judge(job);
    }
}

fn judge(job: &mut [Step]) {
    for step in &mut *job {
        step.has_failed = has_error_mark(step);
    }
    // The runner marks the error of a step with `continue-on-error` like any other.
    if let Some(proof) = job.iter().rposition(shows_that_job_passed) {
        for step in &mut job[..proof] {
            step.has_failed = false;
        }
        return;
    }
    if job.iter().any(|step| step.has_failed) {
        return;
    }
    // It marks none if an action crashes, and a log may be cut off before the mark. A file of one
    // step has no start of a job, and no end either.
    let is_cut_off = job[0].name == FIRST_STEP && !job.iter().any(is_cleaning_up);
    let Some(last) = job.iter_mut().rfind(|step| !is_cleaning_up(step)) else { return };
    last.has_failed =
        if is_cut_off { last.ends_badly() } else { is_action(last) && has_crashed(last) };
}

/// An action that passes may list the failures of others, so only its very last line counts.
fn has_crashed(action: &Step) -> bool {
    let Some(last) = action.lines.last() else { return false };
    let text = screen::without_colour(&last.text);
    // Node signs the report of an exception that nothing caught.
    text.starts_with("Node.js v") || tools::role_of(&text) == Some(Role::Exit)
}

fn is_cleaning_up(step: &Step) -> bool {
    step.name.starts_with("Post ") || step.name == LAST_STEP
}

fn is_script(step: &Step) -> bool {
    step.lines.iter().any(|line| line.text.starts_with("shell: "))
}

fn is_action(step: &Step) -> bool {
    let is_run = step.lines.first().is_some_and(|line| line.text.starts_with("##[group]Run "));
    is_run && !is_script(step)
}

fn shows_that_job_passed(step: &Step) -> bool {
    let keeps_cache = |line: &Line| CACHE_KEPT.iter().any(|text| line.text.starts_with(text));
    is_cleaning_up(step) && step.lines.iter().any(keeps_cache)
}

/// The job and the step that `gh` puts before a line, and the rest of it.
pub fn split_names(line: &str) -> (&str, &str, &str) {
    let mut parts = line.splitn(3, '\t');
    if let (Some(job), Some(step), Some(rest)) = (parts.next(), parts.next(), parts.next()) {
        let rest = rest.trim_start_matches('\u{feff}');
        if split_time(rest).0.is_some() && split_time(line).0.is_none() {
            return (job, step, rest);
        }
    }
    ("", "", line)
}

/// An archive has each job whole, and may have its steps too, as `build/4_Run the tests.txt`.
fn step_of_file<'p>(text: &str, path: &'p str) -> Option<&'p str> {
    let (number, name) = path.rsplit('/').next()?.strip_suffix(".txt")?.split_once('_')?;
    let is_whole_job = text.contains("Complete job name: ") && text.contains("##[group]Run ");
    (number.parse::<u32>().is_ok() && !is_whole_job).then_some(name)
}

fn step_started_by<'l>(line: &'l str, next_line: &str) -> Option<&'l str> {
    match line {
        "Post job cleanup." => Some("Post job cleanup"),
        "Cleaning up orphan processes" => Some(LAST_STEP),
        _ => line.strip_prefix("##[group]").filter(|name| is_step(name, next_line)),
    }
}

/// A script may call a group of its own "Run tests". The runner's groups go on with the script, or
/// with its settings.
fn is_step(group: &str, next_line: &str) -> bool {
    const OPENINGS: [&str; 5] = ["[36;1m", "shell: ", "with:", "env:", "##[endgroup]"];
    let Some(command) = group.strip_prefix("Run ") else { return false };
    let (_, next_text) = split_time(split_names(next_line).2);
    next_text.trim() == command.trim() || OPENINGS.iter().any(|text| next_text.contains(text))
}

/// An action may be pinned to a commit, whose hash would fill a title.
fn without_commit(name: &str) -> &str {
    const HASH_DIGITS: usize = 40;
    match name.rsplit_once('@') {
        Some((action, version)) if version.len() == HASH_DIGITS => action,
        _ => name,
    }
}

/// A script that passes may print errors too, which the runner marks as it does its own.
fn has_error_mark(step: &Step) -> bool {
    let is_script = is_script(step);
    let mut errors = step.lines.iter().filter(|line| line.text.contains("##[error]"));
    errors.any(|error| !is_script || ENDINGS.iter().any(|ending| error.text.contains(ending)))
}
