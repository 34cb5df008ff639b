//! The page's side: workers that hold blocks, and workers that open files.

use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use std::rc::{Rc, Weak};

use futures::channel::{mpsc, oneshot};
use futures::future::LocalBoxFuture;
use futures::stream::{self, LocalBoxStream};
use futures::{FutureExt, StreamExt};
use gloo::events::EventListener;
use gloo::timers::future::TimeoutFuture;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, ErrorEvent, MessageEvent, Worker};

use super::{CALL, END_MARK, OPEN};
use crate::engine::input::{Event, Order};
use crate::engine::session::{Busy, Host};
use crate::engine::{Error, Result, shard};

const LINGER_MS: u32 = 200;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = logfallBoot)]
    fn spawn() -> Worker;
}

/// A worker, which ends when this is dropped.
struct Thread {
    worker: Worker,
    _listeners: [EventListener; 2],
}

impl Thread {
    /// `receive` gets each message, or why the worker died.
    fn spawn(receive: impl Fn(Result<Vec<u8>, String>) + Clone + 'static) -> Self {
        let (worker, died) = (spawn(), receive.clone());
        let message = EventListener::new(&worker, "message", move |event| {
            let data = event.unchecked_ref::<MessageEvent>().data();
            receive(data.as_string().map_or_else(|| Ok(data.unchecked_into::<Uint8Array>().to_vec()), Err));
        });
        let error = EventListener::new(&worker, "error", move |event| {
            died(Err(event
                .dyn_ref::<ErrorEvent>()
                .map_or_else(|| "it could not start".to_owned(), ErrorEvent::message)))
        });
        Self { worker, _listeners: [message, error] }
    }

    fn post(&self, kind: u8, bytes: &[u8], file: Option<(u32, &Blob)>) {
        let bytes = Uint8Array::from(bytes);
        let message = Array::of2(&kind.into(), &bytes);
        file.into_iter().for_each(|(number, blob)| _ = message.push(&number.into()) + message.push(blob));
        self.worker
            .post_message_with_transfer(&message, &Array::of1(&bytes.buffer()))
            .expect_throw("bytes and blobs can be posted");
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

struct Holder {
    thread: Thread,
    waiting: VecDeque<oneshot::Sender<Vec<u8>>>,
    /// The files that it has been given.
    files: BTreeSet<u32>,
}

struct Opener {
    thread: Thread,
    messages: mpsc::UnboundedReceiver<Result<Vec<u8>, String>>,
}

impl Opener {
    fn spawn() -> Self {
        let (sender, messages) = mpsc::unbounded();
        Self { thread: Thread::spawn(move |message| _ = sender.unbounded_send(message)), messages }
    }
}

type OnDeath = Box<dyn Fn(usize, String)>;

pub struct Pool {
    this: Weak<Self>,
    /// A dead one is replaced only when it is next called, or one that cannot start would be started for ever.
    holders: RefCell<Vec<Option<Holder>>>,
    idle_openers: RefCell<Vec<Opener>>,
    files: RefCell<Vec<Blob>>,
    on_death: RefCell<Option<OnDeath>>,
}

impl Pool {
    /// More than there are cores, because each spends part of its time waiting for the browser to read.
    pub(super) fn size(cores: f64) -> usize {
        (cores as usize + 1).clamp(4, 8)
    }

    pub fn new() -> Rc<Self> {
        let size = Self::size(gloo::utils::window().navigator().hardware_concurrency());
        Rc::new_cyclic(|this: &Weak<Self>| Self {
            this: this.clone(),
            holders: RefCell::new((0..size).map(|worker| Some(Self::holder(this.clone(), worker))).collect()),
            idle_openers: RefCell::new(vec![Opener::spawn()]),
            files: RefCell::default(),
            on_death: RefCell::default(),
        })
    }

    /// `listener` hears which worker died and why.
    pub fn on_death(&self, listener: impl Fn(usize, String) + 'static) {
        self.on_death.replace(Some(Box::new(listener)));
    }

    /// Returns the file's number.
    pub fn register(&self, blob: Blob) -> u32 {
        self.files.borrow_mut().push(blob);
        self.files.borrow().len() as u32 - 1
    }

    /// Gives back the memory of all openers but one, which is kept so that the next drop starts at once.
    pub fn rest(&self) {
        self.idle_openers.borrow_mut().truncate(1);
    }

    /// See [`OPEN`].
    fn joined(&self, orders: &[Order]) -> Blob {
        let files = self.files.borrow();
        let file = |order: &Order| &files[order.file as usize];
        if let [only] = orders {
            return file(only).clone();
        }
        let parts: Array = orders.iter().map(file).collect();
        parts.push(&END_MARK.into());
        Blob::new_with_blob_sequence(&parts).expect_throw("blobs can be joined")
    }

    fn holder(pool: Weak<Self>, worker: usize) -> Holder {
        let receive = move |message: Result<Vec<u8>, String>| {
            let Some(pool) = pool.upgrade() else { return };
            match message {
                Ok(answer) => {
                    let reply =
                        pool.holders.borrow_mut()[worker].as_mut().and_then(|holder| holder.waiting.pop_front());
                    _ = reply.map(|reply| reply.send(answer));
                }
                Err(cause) => pool.bury(worker, cause),
            }
        };
        Holder { thread: Thread::spawn(receive), waiting: VecDeque::new(), files: BTreeSet::new() }
    }

    fn bury(&self, worker: usize, cause: String) {
        let dead = self.holders.borrow_mut()[worker].take();
        self.on_death.borrow().iter().for_each(|listener| listener(worker, cause.clone()));
        // Its listener is still running, and so cannot be dropped yet.
        wasm_bindgen_futures::spawn_local(async move { drop(dead) });
    }
}

impl Host for Pool {
    fn workers(&self) -> usize {
        self.holders.borrow().len()
    }

    fn call(&self, worker: usize, request: Vec<u8>, file: Option<u32>) -> LocalBoxFuture<'static, Result<Vec<u8>>> {
        let ((reply, answer), files) = (oneshot::channel(), self.files.borrow());
        let mut holders = self.holders.borrow_mut();
        let holder = holders[worker].get_or_insert_with(|| Self::holder(self.this.clone(), worker));
        let new_file = file.filter(|file| holder.files.insert(*file));
        holder.thread.post(CALL, &request, new_file.map(|file| (file, &files[file as usize])));
        holder.waiting.push_back(reply);
        answer.map(|answer| answer.map_err(|_| Error::new("a worker crashed while it was reading"))).boxed_local()
    }

    fn linger(&self, busy: Busy) {
        wasm_bindgen_futures::spawn_local(TimeoutFuture::new(LINGER_MS).map(|()| drop(busy)));
    }

    fn open(&self, orders: Vec<Order>) -> LocalBoxStream<'static, Event> {
        // An idle opener that has something to say has died.
        let alive = self
            .idle_openers
            .borrow_mut()
            .pop()
            .and_then(|mut idle| idle.messages.next().now_or_never().is_none().then_some(idle));
        let opener = alive.unwrap_or_else(Opener::spawn);
        opener.thread.post(OPEN, &shard::encode(&orders), Some((0, &self.joined(&orders))));
        // Dropping the stream early drops the opener, which is the only way to stop it.
        let next = |state: Option<(Opener, Vec<Order>, Weak<Self>)>| async move {
            let (mut opener, mut left, pool) = state?;
            let message = opener.messages.next().await?;
            match message.and_then(|bytes| shard::decode::<Vec<Event>>(&bytes).map_err(|error| error.message)) {
                Ok(events) => {
                    left.drain(..events.iter().filter(|event| matches!(event, Event::Done)).count());
                    if !left.is_empty() {
                        return Some((events, Some((opener, left, pool))));
                    }
                    pool.upgrade()?.idle_openers.borrow_mut().push(opener);
                    Some((events, None))
                }
                Err(cause) => {
                    let cause = format!("a worker crashed while it was opening the file ({cause}). Add it again");
                    Some((left.iter().flat_map(|order| order.failure(cause.clone())).collect(), None))
                }
            }
        };
        stream::unfold(Some((opener, orders, self.this.clone())), next).flat_map(stream::iter).boxed_local()
    }
}
