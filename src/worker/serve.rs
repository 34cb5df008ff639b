//! The loop inside a worker.

use std::io::Cursor;

use futures::StreamExt;
use futures::channel::mpsc::{self, UnboundedReceiver};
use futures::future::{Either, select};
use gloo::timers::future::TimeoutFuture;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, DedicatedWorkerGlobalScope, MessageEvent};

use super::blob_reader::BlobReader;
use super::blobs::{Blobs, read_all, slice};
use super::message::{END_MARK, Message};
use super::pool::worker_count;
use crate::engine::base::limits;
use crate::engine::input::{self, Event, OpenRequest, ReadSeek};
use crate::engine::protocol;
use crate::engine::shard::Shard;

/// A file is closed after this long without a call, since its writer may want to rotate it.
const IDLE_MS: u32 = 1000;
/// A message costs the page as much as a small file costs to index, so events go in batches. These
/// limits keep a batch small enough for indexing to go on beside opening.
const BATCH_BYTES: usize = 512 << 10;
const BATCH_EVENTS: usize = 64;

pub fn run() {
    std::panic::set_hook(Box::new(|panic| {
        // If even this fails, the page still gets the error event of the abort that follows.
        let _ = scope().post_message(&panic.to_string().into());
    }));
    let (sender, inbox) = mpsc::unbounded();
    let receive = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        // The inbox lives as long as the worker.
        let _ = sender.unbounded_send(event.data().unchecked_into());
    });
    scope().set_onmessage(Some(receive.into_js_value().unchecked_ref()));
    wasm_bindgen_futures::spawn_local(serve(inbox));
}

async fn serve(mut inbox: UnboundedReceiver<Array>) {
    let workers = worker_count(scope().navigator().hardware_concurrency());
    let mut shard = Shard::new(Blobs::default(), limits::CACHE_BYTES / workers);
    while let Some(array) = next_message(&mut inbox, &mut shard.files).await {
        match Message::from_array(&array) {
            Message::Call { request, new_file } => {
                if let Some(file) = new_file {
                    shard.files.insert(file);
                }
                post(&shard.answer(&request).await);
            }
            Message::Open { requests, blob } => open(&requests, blob).await,
            Message::OpenBytes { requests, contents } => open_bytes(&requests, &contents),
            Message::Probe(blob) => {
                post(&read_all(&blob).await.unwrap_or_default());
            }
        }
    }
}

async fn next_message(inbox: &mut UnboundedReceiver<Array>, files: &mut Blobs) -> Option<Array> {
    if files.has_open_file() {
        match select(inbox.next(), TimeoutFuture::new(IDLE_MS)).await {
            Either::Left((message, _)) => return message,
            Either::Right(_) => files.close_file(),
        }
    }
    inbox.next().await
}

/// Answers [`Message::Open`].
async fn open(requests: &[OpenRequest], blob: Blob) {
    let mut outbox = Outbox::new();
    match requests {
        [only] => outbox.open(only, &mut BlobReader::new(blob)),
        _ => open_joined(requests, &blob, &mut outbox).await,
    }
    outbox.flush();
}

async fn open_joined(requests: &[OpenRequest], blob: &Blob, outbox: &mut Outbox) {
    let joined = read_all(blob).await.ok();
    let intact = joined.as_deref().filter(|joined| joined.ends_with(END_MARK.as_bytes()));
    let mut start = 0;
    for request in requests {
        let length = request.size.unwrap_or(0) as usize;
        match intact.and_then(|joined| joined.get(start..start + length)) {
            Some(bytes) => outbox.open(request, &mut Cursor::new(bytes)),
            // One of the files has changed or gone, and that must not cost the others.
            None => outbox.open(request, &mut BlobReader::new(slice(blob, start as u64, length))),
        }
        start += length;
    }
}

/// Answers [`Message::OpenBytes`].
fn open_bytes(requests: &[OpenRequest], contents: &[JsValue]) {
    let mut outbox = Outbox::new();
    for (request, content) in requests.iter().zip(contents) {
        if let Some(cause) = content.as_string() {
            for event in request.failure(cause) {
                outbox.push(event);
            }
        } else {
            outbox.open(request, &mut BlobReader::of_bytes(Uint8Array::new(content)));
        }
    }
    outbox.flush();
}

/// Events on their way to the page.
struct Outbox {
    events: Vec<Event>,
    block_bytes: usize,
}

impl Outbox {
    fn new() -> Self {
        // The first block fills its batch however small it is, since the first rows wait for it.
        Self { events: Vec::new(), block_bytes: BATCH_BYTES - 1 }
    }

    fn open(&mut self, request: &OpenRequest, file: &mut dyn ReadSeek) {
        input::open(request, file, &mut |event| self.push(event));
    }

    /// Returns false if the page can no longer be reached.
    fn push(&mut self, event: Event) -> bool {
        // A source that stays in its file has no blocks to wait for, and can be indexed at once.
        let is_urgent = matches!(event, Event::Source { in_file: Some(_), .. });
        if let Event::Block(block) = &event {
            self.block_bytes += block.lz4.len();
        }
        self.events.push(event);
        if is_urgent || self.block_bytes >= BATCH_BYTES || self.events.len() >= BATCH_EVENTS {
            return self.flush();
        }
        true
    }

    /// Returns false if the page can no longer be reached.
    fn flush(&mut self) -> bool {
        self.block_bytes = 0;
        if self.events.is_empty() {
            return true;
        }
        let batch = std::mem::take(&mut self.events);
        post(&protocol::encode(&batch))
    }
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

/// Returns whether the bytes were sent.
fn post(bytes: &[u8]) -> bool {
    let bytes = Uint8Array::from(bytes);
    scope().post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer())).is_ok()
}
