//! Standard output and standard error.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::time::{Duration, Instant};

use crate::engine::base::units::format_bytes;
use crate::engine::base::{Error, Result};
use crate::engine::output::terminal::escape_lines;
use crate::engine::session::Progress;

pub struct Out {
    writer: BufWriter<Stdout>,
    is_terminal: bool,
    closed: bool,
}

impl Out {
    pub fn new() -> Self {
        Self {
            writer: BufWriter::with_capacity(64 << 10, io::stdout()),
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
        self.closed |=
            result.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::BrokenPipe);
        result.map_err(|error| {
            Error::new(format!("The output cannot be written: {}.", super::inputs::cause(&error)))
        })
    }
}

/// Unlike `eprintln!`, this does not panic where standard error is closed.
pub fn tell(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub fn warn(text: &str) {
    tell(&format!("logfall: warning: {}", escape_lines(text)));
}

/// A line of progress that rewrites itself, on a terminal only, once a load has proved slow.
pub struct Meter {
    next: Instant,
    shown: bool,
}

impl Meter {
    pub fn new() -> Option<Self> {
        io::stderr()
            .is_terminal()
            .then(|| Self { next: Instant::now() + Duration::from_millis(400), shown: false })
    }

    pub fn show(&mut self, progress: impl FnOnce() -> Option<Progress>) {
        if let Some(Progress { read, total }) =
            (Instant::now() >= self.next).then(progress).flatten()
        {
            let _ = write!(
                io::stderr(),
                "\rreading {} of {}\x1b[K",
                format_bytes(read),
                format_bytes(total)
            );
            (self.next, self.shown) = (Instant::now() + Duration::from_millis(100), true);
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        if self.shown {
            let _ = write!(io::stderr(), "\r\x1b[K");
        }
    }
}
