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

use super::inputs::{STANDARD_INPUT, cause};
use crate::engine::base::{Error, Result, limits};
use crate::engine::index::Files;
use crate::engine::input::{self, Event, Order, ReadSeek};
use crate::engine::session::Host;
use crate::engine::shard::Shard;

type Call = (Vec<u8>, oneshot::Sender<Vec<u8>>);

pub struct Threads {
    paths: Arc<[PathBuf]>,
    workers: Vec<mpsc::Sender<Call>>,
}

impl Threads {
    pub fn new(paths: Vec<PathBuf>) -> Self {
        let (paths, count): (Arc<[PathBuf]>, _) =
            (paths.into(), thread::available_parallelism().map_or(1, usize::from));
        let spawn = |_| {
            let ((sender, calls), disk) =
                (mpsc::channel::<Call>(), Disk { paths: paths.clone(), open: Vec::new() });
            thread::spawn(move || {
                let mut shard = Shard::new(disk, limits::CACHE_BYTES / count);
                calls
                    .into_iter()
                    .for_each(|(request, reply)| _ = reply.send(block_on(shard.answer(&request))));
            });
            sender
        };
        Self { workers: (0..count).map(spawn).collect(), paths }
    }
}

impl Host for Threads {
    fn workers(&self) -> usize {
        self.workers.len()
    }

    fn call(
        &self,
        worker: usize,
        request: Vec<u8>,
        _: Option<u32>,
    ) -> LocalBoxFuture<'static, Result<Vec<u8>>> {
        let (reply, answer) = oneshot::channel();
        // If the thread is gone, `reply` is dropped with the error, and the answer says so.
        let _ = self.workers[worker].send((request, reply));
        answer
            .map(|answer| {
                answer.map_err(|_| {
                    Error::new("a worker stopped unexpectedly, which is a fault in logfall")
                })
            })
            .boxed_local()
    }

    fn open(&self, orders: Vec<Order>) -> LocalBoxStream<'static, Event> {
        let ((sender, events), paths) = (futures::channel::mpsc::unbounded(), self.paths.clone());
        let mut emit = move |event| sender.unbounded_send(event).is_ok();
        thread::spawn(move || {
            for order in orders {
                match reader(&paths[order.file as usize]) {
                    Ok(mut file) => input::open(&order, &mut *file, &mut emit),
                    Err(error) => _ = order.failure(cause(&error)).map(&mut emit),
                }
            }
        });
        events.boxed_local()
    }
}

fn reader(path: &Path) -> io::Result<Box<dyn ReadSeek>> {
    Ok(if path == Path::new(STANDARD_INPUT) {
        Box::new(Pipe(io::stdin()))
    } else {
        Box::new(File::open(path)?)
    })
}

/// The engine seeks only in files whose size it knows.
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

struct Disk {
    paths: Arc<[PathBuf]>,
    /// The files last read. Holding them open lets a log be rotated meanwhile.
    open: Vec<(u32, File)>,
}

impl Disk {
    const MOST_OPEN: usize = 8;

    fn read_exact(&mut self, number: u32, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let mut file = match self.open.iter().position(|(open, _)| *open == number) {
            Some(at) => self.open.remove(at).1,
            None => File::open(&self.paths[number as usize])?,
        };
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(buffer)?;
        self.open.truncate(Self::MOST_OPEN - 1);
        self.open.insert(0, (number, file));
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
