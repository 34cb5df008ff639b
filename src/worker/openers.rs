//! The workers that open files, from the page's side. Opening blocks, so it has workers of its own.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::channel::mpsc;
use futures::stream::{self, LocalBoxStream};
use futures::{FutureExt, StreamExt};
use js_sys::Array;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

use super::REFUSED;
use super::message::{END_MARK, Message};
use super::thread::{Posted, Thread};
use crate::engine::base::limits;
use crate::engine::base::units::format_bytes;
use crate::engine::input::{Event, OpenRequest};
use crate::engine::protocol;

struct OpenWorker {
    thread: Thread,
    inbox: mpsc::UnboundedReceiver<Posted>,
}

impl OpenWorker {
    fn spawn() -> Self {
        let (sender, inbox) = mpsc::unbounded();
        let thread = Thread::spawn(move |posted| {
            // The inbox is dropped only together with the worker.
            let _ = sender.unbounded_send(posted);
        });
        Self { thread, inbox }
    }

    async fn receive(&mut self) -> Posted {
        self.inbox.next().await.unwrap_or_else(|| Err("it has ended".to_owned()))
    }

    async fn receive_events(&mut self) -> Result<Vec<Event>, String> {
        let bytes = self.receive().await?;
        protocol::decode(&bytes).map_err(|error| error.message)
    }

    /// An idle worker has nothing to say unless it has died.
    fn died_while_idle(&mut self) -> bool {
        self.inbox.next().now_or_never().is_some()
    }

    async fn can_read_blobs(&mut self) -> Result<bool, String> {
        self.thread.post(Message::Probe(with_end_mark(&[])));
        Ok(self.receive().await? == END_MARK.as_bytes())
    }
}

pub struct Openers {
    idle: RefCell<Vec<OpenWorker>>,
    /// Safari's workers cannot, in a page that was opened from a file. `None` until one has tried.
    can_read_blobs: Cell<Option<bool>>,
}

impl Openers {
    pub fn new() -> Rc<Self> {
        let idle = RefCell::new(vec![OpenWorker::spawn()]);
        Rc::new(Self { idle, can_read_blobs: Cell::new(None) })
    }

    /// Ends all idle workers but one, which is kept so that the next drop starts at once.
    pub fn end_spare_workers(&self) {
        self.idle.borrow_mut().truncate(1);
    }

    /// Dropping the stream early drops the worker, which is the only way to stop it.
    pub fn open(
        self: &Rc<Self>,
        requests: Vec<OpenRequest>,
        blobs: Vec<Blob>,
    ) -> LocalBoxStream<'static, Event> {
        let openers = self.clone();
        let starting = async move {
            match openers.start(&requests, &blobs).await {
                Ok(worker) => {
                    Opening { openers, worker: Some(worker), unfinished: requests }.events()
                }
                Err(cause) => stream::iter(crash_events(&requests, &cause)).boxed_local(),
            }
        };
        starting.flatten_stream().boxed_local()
    }

    fn take_worker(&self) -> OpenWorker {
        if let Some(mut worker) = self.idle.borrow_mut().pop()
            && !worker.died_while_idle()
        {
            return worker;
        }
        OpenWorker::spawn()
    }

    /// A worker that is at work on `requests`.
    async fn start(&self, requests: &[OpenRequest], blobs: &[Blob]) -> Result<OpenWorker, String> {
        let mut worker = self.take_worker();
        let can_read_blobs = match self.can_read_blobs.get() {
            Some(known) => known,
            None => worker.can_read_blobs().await?,
        };
        self.can_read_blobs.set(Some(can_read_blobs));

        let mut requests = requests.to_vec();
        if can_read_blobs {
            let blob = if let [only] = blobs { only.clone() } else { with_end_mark(blobs) };
            worker.thread.post(Message::Open { requests, blob });
            return Ok(worker);
        }
        let mut contents = Vec::new();
        for blob in blobs {
            contents.push(read_for_worker(blob).await);
        }
        // No worker could read a file again later, so all of its text is kept.
        for request in &mut requests {
            request.copied_bytes = u64::MAX;
        }
        worker.thread.post(Message::OpenBytes { requests, contents });
        Ok(worker)
    }
}

/// Orders that a worker has been given.
struct Opening {
    openers: Rc<Openers>,
    /// `None` once it has finished or died.
    worker: Option<OpenWorker>,
    unfinished: Vec<OpenRequest>,
}

impl Opening {
    fn events(self) -> LocalBoxStream<'static, Event> {
        let batches = stream::unfold(self, |mut opening| async move {
            let batch = opening.next_batch().await?;
            Some((batch, opening))
        });
        batches.flat_map(stream::iter).boxed_local()
    }

    async fn next_batch(&mut self) -> Option<Vec<Event>> {
        let mut worker = self.worker.take()?;
        let events = match worker.receive_events().await {
            Ok(events) => events,
            Err(cause) => return Some(crash_events(&self.unfinished, &cause)),
        };
        let finished = events.iter().filter(|event| matches!(event, Event::Done)).count();
        self.unfinished.drain(..finished);
        if self.unfinished.is_empty() {
            self.openers.idle.borrow_mut().push(worker);
        } else {
            self.worker = Some(worker);
        }
        Some(events)
    }
}

/// One blob of all of `blobs`, and then [`END_MARK`].
fn with_end_mark(blobs: &[Blob]) -> Blob {
    let parts: Array = blobs.iter().collect();
    parts.push(&END_MARK.into());
    Blob::new_with_blob_sequence(&parts).expect_throw("blobs and text can be joined")
}

/// The content of `blob` for [`Message::OpenBytes`].
async fn read_for_worker(blob: &Blob) -> JsValue {
    if blob.size() > limits::TRANSFERRED_BYTES as f64 {
        let limit = format_bytes(limits::TRANSFERRED_BYTES);
        let cause = format!(
            "from a page on disk, this browser reads files of up to {limit}. \
             Use logfall's site, another browser or the command line"
        );
        return cause.into();
    }
    JsFuture::from(blob.array_buffer()).await.unwrap_or_else(|_| REFUSED.into())
}

fn crash_events(requests: &[OpenRequest], cause: &str) -> Vec<Event> {
    let cause = format!("a worker crashed while it was opening the file ({cause}). Add it again");
    requests.iter().flat_map(|request| request.failure(cause.clone())).collect()
}
