//! Workers as threads, and files as files.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::thread;

use futures::channel::oneshot;
use futures::executor::block_on;
use futures::future::LocalBoxFuture;
use futures::stream::LocalBoxStream;
use futures::{FutureExt, StreamExt};

use super::inputs::STANDARD_INPUT;
use super::out::cause;
use crate::engine::base::{Error, Result, limits};
use crate::engine::index::Files;
use crate::engine::input::{self, Event, OpenRequest, ReadSeek};
use crate::engine::session::Host;
use crate::engine::shard::Shard;

/// How many files each worker holds open. A folder may have more than a process is allowed.
const MOST_OPEN_FILES: usize = 8;

struct PendingCall {
    request: Vec<u8>,
    caller: oneshot::Sender<Vec<u8>>,
}

pub struct Threads {
    /// A file's number is its place here.
    paths: Arc<[PathBuf]>,
    workers: Vec<mpsc::Sender<PendingCall>>,
}

impl Threads {
    pub fn new(paths: Vec<PathBuf>) -> Self {
        let paths: Arc<[PathBuf]> = paths.into();
        let count = thread::available_parallelism().map_or(1, usize::from);
        let cache_bytes = limits::CACHE_BYTES / count;
        let workers = (0..count).map(|_| spawn_worker(paths.clone(), cache_bytes)).collect();
        Self { paths, workers }
    }
}

fn spawn_worker(paths: Arc<[PathBuf]>, cache_bytes: usize) -> mpsc::Sender<PendingCall> {
    let (sender, calls) = mpsc::channel::<PendingCall>();
    thread::spawn(move || {
        let mut shard = Shard::new(Disk { paths, open: Vec::new() }, cache_bytes);
        for call in calls {
            let answer = block_on(shard.answer(&call.request));
            // A caller that was cancelled no longer wants its answer.
            let _ = call.caller.send(answer);
        }
    });
    sender
}

impl Host for Threads {
    fn workers(&self) -> usize {
        self.workers.len()
    }

    fn call(
        &self,
        worker: usize,
        request: Vec<u8>,
        _file: Option<u32>,
    ) -> LocalBoxFuture<'static, Result<Vec<u8>>> {
        const STOPPED: &str = "a worker stopped unexpectedly, which is a fault in logfall";
        let (caller, answer) = oneshot::channel();
        // If the thread is gone, `caller` is dropped with the error, and the answer says so.
        let _ = self.workers[worker].send(PendingCall { request, caller });
        async { answer.await.map_err(|_| Error::new(STOPPED)) }.boxed_local()
    }

    fn open(&self, requests: Vec<OpenRequest>) -> LocalBoxStream<'static, Event> {
        let paths = self.paths.clone();
        let (sender, events) = futures::channel::mpsc::unbounded();
        let mut emit = move |event| sender.unbounded_send(event).is_ok();
        thread::spawn(move || {
            for request in requests {
                match reader(&paths[request.file as usize]) {
                    Ok(mut file) => input::open(&request, &mut *file, &mut emit),
                    Err(error) => {
                        for event in request.failure(cause(&error)) {
                            emit(event);
                        }
                    }
                }
            }
        });
        events.boxed_local()
    }
}

fn reader(path: &Path) -> io::Result<Box<dyn ReadSeek>> {
    if path == Path::new(STANDARD_INPUT) {
        return Ok(Box::new(Pipe(io::stdin())));
    }
    Ok(Box::new(File::open(path)?))
}

/// Standard input. The engine seeks only in files whose size it knows, so never in this.
struct Pipe(io::Stdin);

impl Read for Pipe {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.0.read(out)
    }
}

impl Seek for Pipe {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::NotSeekable.into())
    }
}

struct OpenFile {
    number: u32,
    file: File,
}

struct Disk {
    paths: Arc<[PathBuf]>,
    /// The files last read, latest first. Holding them open lets a log be rotated meanwhile.
    open: Vec<OpenFile>,
}

impl Disk {
    fn read_exact(&mut self, number: u32, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let mut file = match self.open.iter().position(|open| open.number == number) {
            Some(at) => self.open.remove(at).file,
            None => File::open(&self.paths[number as usize])?,
        };
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(buffer)?;
        self.open.insert(0, OpenFile { number, file });
        self.open.truncate(MOST_OPEN_FILES);
        Ok(())
    }
}

impl Files for Disk {
    async fn read(&mut self, file: u32, offset: u64, buffer: &mut [u8]) -> Result<()> {
        self.read_exact(file, offset, buffer).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof | io::ErrorKind::NotFound => Error::file_changed(file),
            _ => Error::new(cause(&error)),
        })
    }
}
