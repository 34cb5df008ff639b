//! The loop inside a worker.

use futures::StreamExt;
use futures::channel::mpsc::{self, UnboundedReceiver};
use futures::future::{Either, select};
use gloo::timers::future::TimeoutFuture;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, DedicatedWorkerGlobalScope, MessageEvent};

use super::blob::{BlobReader, Blobs};
use super::{OPEN, Pool};
use crate::engine::input::{self, Event, Order};
use crate::engine::limits;
use crate::engine::shard::{self, Shard};

const IDLE_MS: u32 = 1000;
const BATCH_BYTES: usize = 256 << 10;
const BATCH_EVENTS: usize = 64;

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(bytes: &[u8]) -> bool {
    let bytes = Uint8Array::from(bytes);
    scope().post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer())).is_ok()
}

/// Posts the events in batches: a message costs the page as much as a small file costs to index.
fn open(order: &Order, blob: Blob) {
    // The first block counts as a full batch, since the first rows wait for it.
    let (mut batch, mut bytes) = (Vec::new(), BATCH_BYTES - 1);
    input::open(order, &mut BlobReader::new(blob), &mut |event| {
        let awaited = matches!(event, Event::Done | Event::Source { in_file: Some(_), .. });
        bytes += if let Event::Block(block) = &event { block.lz4.len() } else { 0 };
        batch.push(event);
        if awaited || bytes >= BATCH_BYTES || batch.len() >= BATCH_EVENTS {
            bytes = 0;
            return post(&shard::encode(&std::mem::take(&mut batch)));
        }
        true
    });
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
            let file = message.get(2).as_f64().map(|number| number as u32).zip(message.get(3).dyn_into::<Blob>().ok());
            match (message.get(0) == OPEN, file) {
                (true, Some((_, blob))) => shard::decode(&bytes).iter().for_each(|order| open(order, blob.clone())),
                (_, file) => {
                    shard.files.by_number.extend(file);
                    post(&shard.answer(&bytes).await);
                }
            }
        }
    });
}
