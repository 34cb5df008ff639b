//! The steps of a build, as the reader for its service finds them.

use super::screen;
use super::tools::{self, Role};
use crate::engine::base::scan::{Cursor, clip};
use crate::engine::base::time::{Duration, Instant, Stamp};

/// A name is on each of its step's lines, and a command can be a whole script.
const NAME_BYTES: usize = 120;

pub struct Line {
    /// In the file, from one.
    pub number: u32,
    pub time: Option<Instant>,
    /// With its colour codes.
    pub text: String,
}

#[derive(Default)]
pub struct Step {
    pub job: String,
    /// Empty for the output of a terminal that shows no command.
    pub name: String,
    pub start: Option<Instant>,
    pub end: Option<Instant>,
    pub has_failed: bool,
    pub lines: Vec<Line>,
}

impl Step {
    pub fn duration(&self) -> Option<Duration> {
        let (start, end) = self.start.zip(self.end)?;
        (start <= end).then(|| end - start)
    }

    /// Whether the last word of its tools is that something failed.
    pub fn ends_badly(&self) -> bool {
        for line in self.lines.iter().rev() {
            match tools::role_of(&screen::without_colour(&line.text)) {
                Some(Role::Success) => return false,
                Some(Role::Exit | Role::Stop | Role::Cause | Role::Test | Role::Summary) => {
                    return true;
                }
                _ => {}
            }
        }
        false
    }
}

#[derive(Default)]
pub struct Steps {
    pub all: Vec<Step>,
    /// That of the steps to come.
    pub job: String,
    /// The last that was given.
    time: Option<Instant>,
}

impl Steps {
    /// `start` is `None` if the log does not say when that was.
    pub fn begin(&mut self, name: &str, start: Option<Instant>) {
        if let Some(last) = self.all.last_mut()
            && last.job == self.job
            && start.is_some()
        {
            last.end = last.end.max(start);
        }
        self.time = start.or(self.time);
        let job = tidy_name(&self.job);
        self.all.push(Step { job, name: tidy_name(name), start, ..Step::default() });
    }

    pub fn current(&mut self) -> &mut Step {
        if self.all.is_empty() {
            self.begin("", None);
        }
        let last = self.all.len() - 1;
        &mut self.all[last]
    }

    pub fn rename(&mut self, name: &str) {
        self.current().name = tidy_name(name);
    }

    /// Notes that the current step went on until `time`.
    pub fn reach(&mut self, time: Option<Instant>) {
        if time.is_some() {
            self.time = time;
            self.current().end = time;
        }
    }

    /// Adds a line to the current step, unless it shows nothing.
    pub fn push(&mut self, number: u32, time: Option<Instant>, text: String) {
        self.reach(time);
        if screen::without_colour(&text).trim().is_empty() {
            return;
        }
        let line = Line { number, time: self.time, text };
        self.current().lines.push(line);
    }

    pub fn has_failure(&self) -> bool {
        self.all.iter().any(|step| step.has_failed)
    }

    /// For a build that is known to have passed, whatever its steps said.
    pub fn pass(&mut self) {
        for step in &mut self.all {
            step.has_failed = false;
        }
    }

    /// For a log that ends before its service says how the build went.
    pub fn judge_by_tools(&mut self) {
        if !self.has_failure() {
            let last = self.current();
            last.has_failed = last.ends_badly();
        }
    }
}

fn tidy_name(name: &str) -> String {
    clip(name.trim(), NAME_BYTES).replace(char::is_control, " ")
}

/// Each line with its number.
pub fn numbered(text: &str) -> impl Iterator<Item = (u32, &str)> {
    (1..).zip(text.split('\n').map(|line| line.trim_start_matches('\u{feff}')))
}

/// Takes off `2025-03-07T09:15:02.004Z `, which Jenkins puts in brackets.
pub fn split_time(line: &str) -> (Option<Instant>, &str) {
    let mut cursor = Cursor::new(line);
    let is_bracketed = cursor.eat(b'[');
    let time = Stamp::read_iso(&mut cursor).and_then(Stamp::instant);
    let is_closed = !is_bracketed || cursor.eat(b']');
    let is_whole_word = cursor.eat(b' ') || cursor.rest().trim().is_empty();
    if time.is_some() && is_closed && is_whole_word { (time, cursor.rest()) } else { (None, line) }
}

/// A number of seconds or nanoseconds since 1970.
pub fn epoch(text: &str) -> Option<Instant> {
    Stamp::from_epoch(text)?.instant()
}
