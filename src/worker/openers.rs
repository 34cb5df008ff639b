//! The workers that open files, from the page's side.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::channel::mpsc;
use futures::stream::{self, LocalBoxStream};
use futures::{FutureExt, StreamExt};
use js_sys::Array;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

use super::thread::Thread;
use super::{END_MARK, OPEN, OPEN_BYTES, PROBE, REFUSED};
use crate::engine::base::limits;
use crate::engine::base::units::format_bytes;
use crate::engine::input::{Event, Order};
use crate::engine::protocol;

struct Opener {
    thread: Thread,
    messages: mpsc::UnboundedReceiver<Result<Vec<u8>, String>>,
}

impl Opener {
    fn spawn() -> Self {
        let (sender, messages) = mpsc::unbounded();
        Self { thread: Thread::spawn(move |message| _ = sender.unbounded_send(message)), messages }
    }

    /// Its next message, or why it died.
    async fn receive(&mut self) -> Result<Vec<u8>, String> {
        self.messages.next().await.unwrap_or_else(|| Err("it has ended".to_owned()))
    }
}

pub struct Openers {
    idle: RefCell<Vec<Opener>>,
    /// Safari's workers cannot, in a page that was opened from a file. `None` until one has tried.
    can_read_blobs: Cell<Option<bool>>,
}

fn blob_of(parts: &Array) -> JsValue {
    Blob::new_with_blob_sequence(parts).expect_throw("blobs and text can be joined").into()
}

/// See [`OPEN`].
fn joined(blobs: &[Blob]) -> JsValue {
    if let [only] = blobs {
        return only.into();
    }
    let parts: Array = blobs.iter().collect();
    parts.push(&END_MARK.into());
    blob_of(&parts)
}

/// See [`OPEN_BYTES`].
async fn read_for_worker(blob: &Blob) -> JsValue {
    if blob.size() > limits::TRANSFERRED_BYTES as f64 {
        let limit = format_bytes(limits::TRANSFERRED_BYTES);
        let advice = "Use logfall's site, another browser or the command line";
        return format!("from a page on disk, this browser reads files of up to {limit}. {advice}")
            .into();
    }
    JsFuture::from(blob.array_buffer()).await.unwrap_or_else(|_| REFUSED.into())
}

fn crashed(orders: &[Order], cause: &str) -> Vec<Event> {
    let cause = format!("a worker crashed while it was opening the file ({cause}). Add it again");
    orders.iter().flat_map(|order| order.failure(cause.clone())).collect()
}

impl Openers {
    pub fn new() -> Rc<Self> {
        Rc::new(Self { idle: RefCell::new(vec![Opener::spawn()]), can_read_blobs: Cell::new(None) })
    }

    /// Ends all but one, which is kept so that the next drop starts at once.
    pub fn rest(&self) {
        self.idle.borrow_mut().truncate(1);
    }

    fn take(&self) -> Opener {
        let mut idle = self.idle.borrow_mut().pop();
        // An idle opener that has something to say has died.
        idle.take_if(|opener| opener.messages.next().now_or_never().is_none())
            .unwrap_or_else(Opener::spawn)
    }

    /// An opener that is at work on `orders`.
    async fn start(&self, orders: &[Order], blobs: &[Blob]) -> Result<Opener, String> {
        let mut opener = self.take();
        if self.can_read_blobs.get().is_none() {
            opener.thread.post(PROBE, &[], &[blob_of(&Array::of1(&END_MARK.into()))]);
            self.can_read_blobs.set(Some(opener.receive().await? == END_MARK.as_bytes()));
        }
        if self.can_read_blobs.get() == Some(true) {
            opener.thread.post(OPEN, &protocol::encode(&orders), &[joined(blobs)]);
            return Ok(opener);
        }
        let mut contents = Vec::new();
        for blob in blobs {
            contents.push(read_for_worker(blob).await);
        }
        // No worker could read a file again later, so all of its text is kept.
        let copying: Vec<Order> =
            orders.iter().map(|order| Order { copied_bytes: u64::MAX, ..order.clone() }).collect();
        opener.thread.post(OPEN_BYTES, &protocol::encode(&copying), &contents);
        Ok(opener)
    }

    /// Dropping the stream early drops the opener, which is the only way to stop it.
    pub fn open(
        self: &Rc<Self>,
        orders: Vec<Order>,
        blobs: Vec<Blob>,
    ) -> LocalBoxStream<'static, Event> {
        let this = self.clone();
        let starting = async move {
            match this.start(&orders, &blobs).await {
                Ok(opener) => this.events(opener, orders),
                Err(cause) => stream::iter(crashed(&orders, &cause)).boxed_local(),
            }
        };
        starting.flatten_stream().boxed_local()
    }

    fn events(
        self: Rc<Self>,
        opener: Opener,
        orders: Vec<Order>,
    ) -> LocalBoxStream<'static, Event> {
        let next = |state: Option<(Rc<Self>, Opener, Vec<Order>)>| async move {
            let (this, mut opener, mut left) = state?;
            let decode = |bytes: Vec<u8>| {
                protocol::decode::<Vec<Event>>(&bytes).map_err(|error| error.message)
            };
            let events = match opener.receive().await.and_then(decode) {
                Ok(events) => events,
                Err(cause) => return Some((crashed(&left, &cause), None)),
            };
            left.drain(..events.iter().filter(|event| matches!(event, Event::Done)).count());
            if left.is_empty() {
                this.idle.borrow_mut().push(opener);
                return Some((events, None));
            }
            Some((events, Some((this, opener, left))))
        };
        stream::unfold(Some((self, opener, orders)), next).flat_map(stream::iter).boxed_local()
    }
}
