//! Whether a text is the log of a build, and what ran that.

use memchr::memmem;

use super::tools::{self, Role};
use super::{Runner, github, screen, steps};

/// A service announces itself within so many lines.
const OPENING_LINES: usize = 40;
/// An ordinary log is given up after so many bytes, so that it costs next to nothing.
const OPENING_BYTES: usize = 8 << 10;
/// The time of a record stands within so many bytes of the start of its line.
const HEADER_BYTES: usize = 64;
/// Build tools write no times. If one line in so many has one, a service is speaking.
const LINES_PER_TIME: usize = 4;

/// So many lines with a time are the log of a program that the build ran.
const LOG_LINES: usize = 50;
/// A tool says how a build ended within so many lines of the end.
const CLOSING_LINES: usize = 100;

const GITHUB_OPENINGS: [&str; 9] = [
    "##[group]",
    "##[error]",
    "Current runner version: ",
    "Requested labels: ",
    "Waiting for a runner to pick up this job",
    "Post job cleanup.",
    "Cleaning up orphan processes",
    "Complete job name: ",
    "[command]/",
];
const JENKINS_OPENINGS: [&str; 6] = [
    "[Pipeline] ",
    "Building in workspace ",
    "Building remotely on ",
    "Building on master in workspace ",
    "Building on the built-in node ",
    "Running as SYSTEM",
];
const JENKINS_CAUSES: [&str; 6] =
    ["user ", "timer", "an SCM change", "upstream project ", "GitHub push", "remote host "];

impl Runner {
    /// `sample` is the start of a text.
    pub fn detect(sample: &[u8]) -> Option<Self> {
        let opening = String::from_utf8_lossy(&sample[..sample.len().min(OPENING_BYTES)]);
        let lines: Vec<&str> = opening.lines().take(OPENING_LINES).collect();
        if let Some(runner) = lines.iter().find_map(|line| announced_by(line)) {
            // Both services write `##[group]`, and only one starts its steps like this.
            let is_azure = memmem::find(sample, b"##[section]Starting: ").is_some()
                && !opening.contains("Current runner version: ");
            return Some(if runner == Self::Github && is_azure { Self::Azure } else { runner });
        }
        if !is_mostly_untimed(&lines) {
            return None;
        }
        in_untimed_text(&String::from_utf8_lossy(sample))
    }
}

/// Whether a program wrote its log into a terminal's `text`.
pub fn holds_a_log(text: &str) -> bool {
    text.lines().filter(|line| has_clock(line)).nth(LOG_LINES).is_some()
}

/// Whether a tool says near the end of a terminal's `text` that the build passed or failed.
pub fn has_outcome(text: &str) -> bool {
    text.lines().rev().take(CLOSING_LINES).any(|line| {
        let role = tools::role_of(&screen::without_colour(line));
        matches!(role, Some(Role::Success | Role::Exit | Role::Stop | Role::Test | Role::Summary))
    })
}

fn announced_by(line: &str) -> Option<Runner> {
    let line = line.trim_start_matches('\u{feff}');
    if line.contains("travis_fold:start:") || line.contains("travis_time:start:") {
        return Some(Runner::Travis);
    }
    let (_, _, line) = github::split_names(line);
    let (time, text) = steps::split_time(line);
    let shown = screen::without_colour(text);
    let starts_with_any = |starts: &[&str]| starts.iter().any(|start| shown.starts_with(start));
    let cause = shown.strip_prefix("Started by ").unwrap_or_default();

    if shown.starts_with("##[section]Starting: ") {
        Some(Runner::Azure)
    } else if (time.is_some() && starts_with_any(&GITHUB_OPENINGS))
        || starts_with_any(&["##[group]Run ", "Current runner version: "])
    {
        Some(Runner::Github)
    } else if shown.contains("Running with gitlab-") || shown.starts_with("section_start:") {
        Some(Runner::Gitlab)
    } else if starts_with_any(&JENKINS_OPENINGS)
        || JENKINS_CAUSES.iter().any(|known| cause.starts_with(known))
    {
        Some(Runner::Jenkins)
    } else if shown.starts_with("Using worker: ") || shown == "Build system information" {
        Some(Runner::Travis)
    } else {
        None
    }
}

/// For a text whose start was cut off, or that no service wrote.
fn in_untimed_text(sample: &str) -> Option<Runner> {
    let text = screen::without_colour(sample);
    let lines: Vec<&str> = text.lines().collect();
    if lines.iter().any(|line| line.starts_with("Done. Your build exited with ")) {
        return Some(Runner::Travis);
    }
    let is_build =
        tools::shows_test_run(&lines) || (is_mostly_untimed(&lines) && tools::shows_build(&lines));
    is_build.then_some(Runner::Terminal)
}

fn is_mostly_untimed(lines: &[&str]) -> bool {
    let timed = lines.iter().filter(|line| line.starts_with('{') || has_clock(line)).count();
    timed * LINES_PER_TIME < lines.len()
}

/// Whether it has something like `09:15:02` near its start.
fn has_clock(line: &str) -> bool {
    let start = &line.as_bytes()[..line.len().min(HEADER_BYTES)];
    start.windows("9:15:02".len()).any(|text| {
        matches!(
            text,
            [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']
        )
    })
}
