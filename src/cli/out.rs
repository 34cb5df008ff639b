//! Standard output and standard error.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::time::{Duration, Instant};

use crate::engine::base::units::format_bytes;
use crate::engine::base::{Error, Result};
use crate::engine::output::terminal::escape_lines;
use crate::engine::session::Progress;

/// The usual size of a pipe, so that one write can fill it.
const BUFFER_BYTES: usize = 64 << 10;
/// A load that is over sooner than this shows no progress, which would only flicker.
const PROGRESS_DELAY: Duration = Duration::from_millis(400);
/// Numbers that change faster than this cannot be read.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
const ERASE_TO_END_OF_LINE: &str = "\x1b[K";

/// Standard output.
pub struct Out {
    writer: BufWriter<Stdout>,
    is_terminal: bool,
    closed: bool,
}

impl Out {
    pub fn new() -> Self {
        Self {
            writer: BufWriter::with_capacity(BUFFER_BYTES, io::stdout()),
            is_terminal: io::stdout().is_terminal(),
            closed: false,
        }
    }

    pub fn colour(&self) -> bool {
        self.is_terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
    }

    /// Whether the reader has gone, as `head` does when it has enough.
    pub fn is_closed(&self) -> bool {
        self.closed
    }

    /// For text whose control characters are logfall's own.
    pub fn write(&mut self, text: &str) -> Result<()> {
        let written = self.writer.write_all(text.as_bytes());
        self.check(written)
    }

    /// For an export, which is exact in a file or a pipe, and harmless on a terminal.
    pub fn write_data(&mut self, text: &str) -> Result<()> {
        if self.is_terminal {
            self.write(&escape_lines(&text.replace("\r\n", "\n")))
        } else {
            self.write(text)
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        let flushed = self.writer.flush();
        self.check(flushed)
    }

    fn check(&mut self, result: io::Result<()>) -> Result<()> {
        let Err(error) = result else { return Ok(()) };
        if error.kind() == io::ErrorKind::BrokenPipe {
            self.closed = true;
        }
        Err(Error::new(format!("The output cannot be written: {}.", cause(&error))))
    }
}

/// The system's words for an error, without its number.
pub fn cause(error: &io::Error) -> String {
    let message = error.to_string();
    let words = message.split(" (os error").next().unwrap_or_default();
    words.to_lowercase()
}

pub fn print_error(text: &str) {
    write_to_stderr(&format!("logfall: {}\n", escape_lines(text)));
}

pub fn warn(text: &str) {
    print_error(&format!("warning: {text}"));
}

/// Unlike `eprint!`, this does not panic where standard error is closed.
fn write_to_stderr(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

/// A line on standard error that rewrites itself, and is erased when this is dropped.
pub struct ProgressLine {
    due: Instant,
    shown: bool,
}

impl ProgressLine {
    /// `None` unless standard error is a terminal.
    pub fn on_terminal() -> Option<Self> {
        if !io::stderr().is_terminal() {
            return None;
        }
        Some(Self { due: Instant::now() + PROGRESS_DELAY, shown: false })
    }

    pub fn is_due(&self) -> bool {
        Instant::now() >= self.due
    }

    pub fn show(&mut self, progress: Progress) {
        let read = format_bytes(progress.read);
        let total = format_bytes(progress.total);
        write_to_stderr(&format!("\rreading {read} of {total}{ERASE_TO_END_OF_LINE}"));
        self.due = Instant::now() + PROGRESS_INTERVAL;
        self.shown = true;
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if self.shown {
            write_to_stderr(&format!("\r{ERASE_TO_END_OF_LINE}"));
        }
    }
}
