//! The loop inside a worker.

use std::io::Cursor;

use futures::StreamExt;
use futures::channel::mpsc::{self, UnboundedReceiver};
use futures::future::{Either, select};
use gloo::timers::future::TimeoutFuture;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, DedicatedWorkerGlobalScope, MessageEvent};

use super::blob::{BlobReader, Blobs, read_all, slice};
use super::{END_MARK, OPEN, OPEN_BYTES, PROBE, Pool};
use crate::engine::base::limits;
use crate::engine::input::{self, Event, Order, ReadSeek};
use crate::engine::protocol;
use crate::engine::shard::Shard;

const IDLE_MS: u32 = 1000;
const BATCH_BYTES: usize = 512 << 10;
const BATCH_EVENTS: usize = 64;

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(bytes: &[u8]) -> bool {
    let bytes = Uint8Array::from(bytes);
    scope().post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer())).is_ok()
}

/// Events on their way to the page, in batches: a message costs it as much as a small file costs to index.
struct Outbox {
    events: Vec<Event>,
    bytes: usize,
}

impl Outbox {
    fn new() -> Self {
        // The first block counts as a full batch, since the first rows wait for it.
        Self { events: Vec::new(), bytes: BATCH_BYTES - 1 }
    }

    fn push(&mut self, event: Event) -> bool {
        let awaited = matches!(event, Event::Source { in_file: Some(_), .. });
        self.bytes += if let Event::Block(block) = &event { block.lz4.len() } else { 0 };
        self.events.push(event);
        let waits = !awaited && self.bytes < BATCH_BYTES && self.events.len() < BATCH_EVENTS;
        waits || self.flush()
    }

    fn flush(&mut self) -> bool {
        self.bytes = 0;
        self.events.is_empty() || post(&protocol::encode(&std::mem::take(&mut self.events)))
    }
}

/// See [`OPEN`].
async fn open(orders: &[Order], blob: &Blob) {
    let mut outbox = Outbox::new();
    let mut open =
        |order, file: &mut dyn ReadSeek| input::open(order, file, &mut |event| outbox.push(event));
    if let [only] = orders {
        open(only, &mut BlobReader::new(blob.clone()));
    } else {
        let (all, mut start) =
            (read_all(blob).await.filter(|all| all.ends_with(END_MARK.as_bytes())), 0);
        for order in orders {
            let length = order.size.unwrap_or(0) as usize;
            match all.as_ref().and_then(|all| all.get(start..start + length)) {
                Some(bytes) => open(order, &mut Cursor::new(bytes)),
                // One of them has changed or gone, and that must not cost the others.
                None => open(order, &mut BlobReader::new(slice(blob, start as u64, length))),
            }
            start += length;
        }
    }
    outbox.flush();
}

/// See [`OPEN_BYTES`].
fn open_bytes(orders: &[Order], contents: impl Iterator<Item = JsValue>) {
    let mut outbox = Outbox::new();
    for (order, content) in orders.iter().zip(contents) {
        if let Some(cause) = content.as_string() {
            for event in order.failure(cause) {
                outbox.push(event);
            }
        } else {
            input::open(
                order,
                &mut BlobReader::of_bytes(Uint8Array::new(&content)),
                &mut |event| outbox.push(event),
            );
        }
    }
    outbox.flush();
}

/// The next message. A file is not held open while none comes, since its writer may want to rotate it.
async fn next(messages: &mut UnboundedReceiver<Array>, files: &mut Blobs) -> Option<Array> {
    if files.has_open_file() {
        match select(messages.next(), TimeoutFuture::new(IDLE_MS)).await {
            Either::Left((message, _)) => return message,
            Either::Right(_) => files.close_file(),
        }
    }
    messages.next().await
}

pub fn run() {
    std::panic::set_hook(Box::new(|panic| _ = scope().post_message(&panic.to_string().into())));
    let (sender, mut messages) = mpsc::unbounded::<Array>();
    let receive = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        _ = sender.unbounded_send(event.data().unchecked_into())
    });
    scope().set_onmessage(Some(receive.into_js_value().unchecked_ref()));

    wasm_bindgen_futures::spawn_local(async move {
        let workers = Pool::size(scope().navigator().hardware_concurrency());
        let mut shard = Shard::new(Blobs::default(), limits::CACHE_BYTES / workers);
        while let Some(message) = next(&mut messages, &mut shard.files).await {
            let bytes = message.get(1).unchecked_into::<Uint8Array>().to_vec();
            let orders = || protocol::decode::<Vec<Order>>(&bytes).unwrap_or_default();
            match message.get(0).as_f64().map(|kind| kind as u8) {
                Some(OPEN) => open(&orders(), message.get(2).unchecked_ref()).await,
                Some(OPEN_BYTES) => open_bytes(&orders(), message.iter().skip(2)),
                Some(PROBE) => {
                    post(&read_all(message.get(2).unchecked_ref()).await.unwrap_or_default());
                }
                _ => {
                    if let Some(number) = message.get(2).as_f64() {
                        shard
                            .files
                            .by_number
                            .insert(number as u32, message.get(3).unchecked_into());
                    }
                    post(&shard.answer(&bytes).await);
                }
            }
        }
    });
}
