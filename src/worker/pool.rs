//! The page's side: workers that hold blocks, and workers that open files.

use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use std::rc::{Rc, Weak};

use futures::channel::oneshot;
use futures::future::LocalBoxFuture;
use futures::stream::LocalBoxStream;
use futures::{FutureExt, StreamExt};
use gloo::timers::future::TimeoutFuture;
use web_sys::{Blob, FileSystemFileHandle};

use super::busy::steady_blob;
use super::message::{Message, NumberedBlob};
use super::openers::Openers;
use super::thread::Thread;
use crate::engine::base::limits::{COPIED_BUSY_FILE_BYTES, COPIED_FILE_BYTES};
use crate::engine::base::{Error, Result};
use crate::engine::input::{Event, OpenRequest};
use crate::engine::protocol::{Request, encode};
use crate::engine::session::{Busy, Host};

/// How long background work waits after an answer, for the question that often follows it.
const LINGER_MS: u32 = 200;
/// Workers wait for the browser as much as they work, so even two cores gain from four of them.
const FEWEST_WORKERS: usize = 4;
/// Each worker has a memory of its own, and all of them read through one process of the browser.
const MOST_WORKERS: usize = 8;

/// The page and its workers both work this out, to share the cache between them.
pub fn worker_count(cores: f64) -> usize {
    (cores as usize + 1).clamp(FEWEST_WORKERS, MOST_WORKERS)
}

/// A worker that holds a shard of the blocks.
struct ShardWorker {
    thread: Thread,
    /// Where the answers to its calls go, oldest first.
    waiting: VecDeque<oneshot::Sender<Vec<u8>>>,
    /// The files that it has been given.
    files: BTreeSet<u32>,
}

impl ShardWorker {
    fn spawn(pool: Weak<Pool>, number: usize) -> Self {
        let thread = Thread::spawn(move |posted| {
            let Some(pool) = pool.upgrade() else { return };
            match posted {
                Ok(answer) => pool.deliver(number, answer),
                Err(cause) => pool.remove_dead(number, cause),
            }
        });
        Self { thread, waiting: VecDeque::new(), files: BTreeSet::new() }
    }
}

#[derive(Clone)]
pub struct PoolFile {
    pub blob: Blob,
    pub handle: Option<FileSystemFileHandle>,
    /// It was written a moment before it was chosen.
    pub is_busy: bool,
}

impl PoolFile {
    /// What an opener is to read for `request`, which is changed to suit.
    async fn for_opener(self, request: &mut OpenRequest) -> Blob {
        let size = request.size.unwrap_or(0);
        let may_be_refused = match self.handle {
            Some(_) => self.is_busy || request.only.is_some(),
            // An opener takes a small file at once, and nothing can be done for a huge one.
            None => self.is_busy && (COPIED_FILE_BYTES..=COPIED_BUSY_FILE_BYTES).contains(&size),
        };
        if may_be_refused
            && let Some(steady) = steady_blob(&self.blob, self.handle.as_ref(), size).await
        {
            request.copied_bytes = COPIED_BUSY_FILE_BYTES;
            return steady;
        }
        self.blob
    }
}

type DeathListener = Box<dyn Fn(usize, String)>;

pub struct Pool {
    this: Weak<Self>,
    /// A dead worker is replaced only when it is next called. Otherwise one that cannot start would
    /// be started for ever. The last is the spare one, which starts when it is first called.
    workers: RefCell<Vec<Option<ShardWorker>>>,
    openers: Rc<Openers>,
    /// A file's number is its place here.
    files: RefCell<Vec<PoolFile>>,
    death_listener: RefCell<Option<DeathListener>>,
}

impl Pool {
    pub fn new() -> Rc<Self> {
        let count = worker_count(gloo::utils::window().navigator().hardware_concurrency());
        Rc::new_cyclic(|this: &Weak<Self>| {
            let workers = (0..count).map(|number| Some(ShardWorker::spawn(this.clone(), number)));
            Self {
                this: this.clone(),
                workers: RefCell::new(workers.chain([None]).collect()),
                openers: Openers::new(),
                files: RefCell::default(),
                death_listener: RefCell::default(),
            }
        })
    }

    /// `listener` hears which worker died and why.
    pub fn on_death(&self, listener: impl Fn(usize, String) + 'static) {
        self.death_listener.replace(Some(Box::new(listener)));
    }

    /// Returns the file's number.
    pub fn register(&self, file: PoolFile) -> u32 {
        let mut files = self.files.borrow_mut();
        files.push(file);
        files.len() as u32 - 1
    }

    /// The file of this number is now found elsewhere.
    pub fn replace(&self, number: u32, file: PoolFile) {
        self.files.borrow_mut()[number as usize] = file;
        for at in 0..self.workers() {
            let had_it =
                self.workers.borrow_mut()[at].as_mut().is_some_and(|it| it.files.remove(&number));
            if had_it {
                // A file travels with a request, and this one does nothing.
                drop(self.call(at, encode(&Request::Remove(Vec::new())), Some(number)));
            }
        }
    }

    /// Gives back the memory that opening took.
    pub fn rest(&self) {
        self.openers.end_spare_workers();
    }

    fn file(&self, file: u32) -> PoolFile {
        self.files.borrow()[file as usize].clone()
    }

    fn deliver(&self, number: usize, answer: Vec<u8>) {
        let caller = match &mut self.workers.borrow_mut()[number] {
            Some(worker) => worker.waiting.pop_front(),
            None => None,
        };
        if let Some(caller) = caller {
            // A caller that was cancelled no longer wants its answer.
            let _ = caller.send(answer);
        }
    }

    fn remove_dead(&self, number: usize, cause: String) {
        let dead = self.workers.borrow_mut()[number].take();
        if let Some(listener) = &*self.death_listener.borrow() {
            listener(number, cause);
        }
        // This runs inside the worker's own event listener, which cannot be dropped until it ends.
        wasm_bindgen_futures::spawn_local(async move { drop(dead) });
    }
}

impl Host for Pool {
    fn workers(&self) -> usize {
        self.workers.borrow().len() - 1
    }

    fn spare_worker(&self) -> usize {
        self.workers()
    }

    // The memory of WebAssembly never shrinks, so only the worker's end frees it.
    fn end_spare_worker(&self) {
        let spare = self.spare_worker();
        self.workers.borrow_mut()[spare].take_if(|worker| worker.waiting.is_empty());
    }

    fn call(
        &self,
        number: usize,
        request: Vec<u8>,
        file: Option<u32>,
    ) -> LocalBoxFuture<'static, Result<Vec<u8>>> {
        let mut workers = self.workers.borrow_mut();
        let worker =
            workers[number].get_or_insert_with(|| ShardWorker::spawn(self.this.clone(), number));
        let mut new_file = None;
        if let Some(file) = file
            && worker.files.insert(file)
        {
            let PoolFile { blob, handle, .. } = self.file(file);
            new_file = Some(NumberedBlob { number: file, blob, handle });
        }
        worker.thread.post(Message::Call { request, new_file });

        let (caller, answer) = oneshot::channel();
        worker.waiting.push_back(caller);
        async { answer.await.map_err(|_| Error::new("a worker crashed while it was reading")) }
            .boxed_local()
    }

    fn linger(&self, busy: Busy) {
        let pause = TimeoutFuture::new(LINGER_MS);
        wasm_bindgen_futures::spawn_local(async move {
            pause.await;
            drop(busy);
        });
    }

    fn open(&self, mut requests: Vec<OpenRequest>) -> LocalBoxStream<'static, Event> {
        let files: Vec<PoolFile> = requests.iter().map(|request| self.file(request.file)).collect();
        let openers = self.openers.clone();
        let starting = async move {
            let mut blobs = Vec::new();
            for (file, request) in files.into_iter().zip(&mut requests) {
                blobs.push(file.for_opener(request).await);
            }
            openers.open(requests, blobs)
        };
        starting.flatten_stream().boxed_local()
    }
}
