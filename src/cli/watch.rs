//! Threads that read pipes and growing files, and pass on their lines as they come.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::Duration;

use same_file::Handle;

use super::inputs::{FileList, STANDARD_INPUT, modified_or_now};
use super::out::cause;
use crate::engine::base::limits::{MIB, RECORD_BYTES};
use crate::engine::base::time::Instant;

const POLL_INTERVAL: Duration = Duration::from_millis(50);
const READ_BYTES: usize = MIB;
/// Readers wait once so many pieces are unused, which bounds the memory.
const WAITING_PIECES: usize = 16;

pub struct Message {
    pub file: u32,
    pub news: News,
}

pub enum News {
    /// Whole lines, and when they were written.
    Lines(Vec<u8>, Instant),
    /// What follows is another text, for this reason.
    Restarted(&'static str),
    Ended,
    Failed(String),
}

/// The channel closes when every input has ended. A file never does.
pub fn watch(list: &FileList) -> Receiver<Message> {
    let (sender, messages) = mpsc::sync_channel(WAITING_PIECES);
    let mut files = Vec::new();
    for (input, path) in list.inputs.iter().zip(list.paths.iter().cloned()) {
        let lines = Lines { file: input.file, unfinished: Vec::new(), sender: sender.clone() };
        if input.size.is_some() {
            files.push(Watched { path, open: None, position: 0, lines });
        } else {
            thread::spawn(move || read_pipe(&path, lines));
        }
    }
    thread::spawn(move || poll(files));
    messages
}

/// Holds back the end of a line that is still being written.
struct Lines {
    file: u32,
    unfinished: Vec<u8>,
    sender: SyncSender<Message>,
}

impl Lines {
    fn tell(&self, news: News) {
        // The receiver goes only when the process is about to end.
        let _ = self.sender.send(Message { file: self.file, news });
    }

    fn push(&mut self, bytes: &[u8], written: Instant) {
        let earlier = self.unfinished.len();
        self.unfinished.extend_from_slice(bytes);
        let end = match memchr::memrchr(b'\n', bytes) {
            Some(at) => earlier + at + 1,
            None if self.unfinished.len() > RECORD_BYTES => self.unfinished.len(),
            None => return,
        };
        let rest = self.unfinished.split_off(end);
        let whole = std::mem::replace(&mut self.unfinished, rest);
        self.tell(News::Lines(whole, written));
    }

    fn finish(&mut self, news: News) {
        if !self.unfinished.is_empty() {
            self.push(b"\n", modified_or_now(None));
        }
        self.tell(news);
    }
}

fn read_pipe(path: &Path, mut lines: Lines) {
    let mut copy = || -> io::Result<()> {
        let is_standard = path == Path::new(STANDARD_INPUT);
        let mut pipe: Box<dyn Read> =
            if is_standard { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let mut buffer = vec![0; READ_BYTES];
        loop {
            match pipe.read(&mut buffer)? {
                0 => return Ok(()),
                length => lines.push(&buffer[..length], modified_or_now(None)),
            }
        }
    };
    let ending = match copy() {
        Ok(()) => News::Ended,
        Err(error) => News::Failed(cause(&error)),
    };
    lines.finish(ending);
}

fn poll(mut files: Vec<Watched>) {
    let mut buffer = vec![0; READ_BYTES];
    while !files.is_empty() {
        let mut has_read = false;
        files.retain_mut(|file| match file.step(&mut buffer) {
            Ok(length) => {
                has_read |= length > 0;
                true
            }
            Err(error) => {
                file.lines.finish(News::Failed(cause(&error)));
                false
            }
        });
        if !has_read {
            thread::sleep(POLL_INTERVAL);
        }
    }
}

/// Whichever file has this path.
struct Watched {
    path: PathBuf,
    open: Option<Handle>,
    position: u64,
    lines: Lines,
}

impl Watched {
    /// Returns how many bytes it read.
    fn step(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut open = match self.open.take() {
            Some(open) => open,
            None => Handle::from_path(&self.path)?,
        };
        // A writer keeps to the old file until it opens the new one. So once that has any bytes,
        // the end of the old one is its last.
        let successor = Handle::from_path(&self.path).ok().filter(|other| {
            *other != open && other.as_file().metadata().is_ok_and(|file| file.len() > 0)
        });
        let length = open.as_file_mut().read(buffer)?;
        let metadata = open.as_file().metadata()?;
        if length > 0 {
            self.pass_on(&buffer[..length], modified_or_now(Some(&metadata)));
        } else if let Some(successor) = successor {
            open = successor;
            self.restart("was rotated, and the new file is followed");
        } else if metadata.len() < self.position {
            open.as_file_mut().rewind()?;
            self.restart("was truncated, and is followed from its start");
        }
        self.open = Some(open);
        Ok(length)
    }

    fn pass_on(&mut self, bytes: &[u8], written: Instant) {
        self.position += bytes.len() as u64;
        // A writer that keeps its place through a truncation leaves NULs before it.
        let is_at_line_start = self.lines.unfinished.is_empty();
        let nuls = bytes.iter().take_while(|byte| is_at_line_start && **byte == 0).count();
        self.lines.push(&bytes[nuls..], written);
    }

    fn restart(&mut self, reason: &'static str) {
        self.position = 0;
        self.lines.finish(News::Restarted(reason));
    }
}
