//! The page's side: workers that hold blocks, and workers that open files.

use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use std::rc::{Rc, Weak};

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::LocalBoxFuture;
use futures::stream::LocalBoxStream;
use gloo::timers::future::TimeoutFuture;
use web_sys::Blob;

use super::CALL;
use super::openers::Openers;
use super::thread::Thread;
use crate::engine::base::{Error, Result};
use crate::engine::input::{Event, Order};
use crate::engine::session::{Busy, Host};

const LINGER_MS: u32 = 200;

struct Holder {
    thread: Thread,
    waiting: VecDeque<oneshot::Sender<Vec<u8>>>,
    /// The files that it has been given.
    files: BTreeSet<u32>,
}

type OnDeath = Box<dyn Fn(usize, String)>;

pub struct Pool {
    this: Weak<Self>,
    /// A dead one is replaced only when it is next called, or one that cannot start would be started for ever.
    holders: RefCell<Vec<Option<Holder>>>,
    openers: Rc<Openers>,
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
            holders: RefCell::new(
                (0..size).map(|worker| Some(Self::holder(this.clone(), worker))).collect(),
            ),
            openers: Openers::new(),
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

    /// Gives back the memory that opening took.
    pub fn rest(&self) {
        self.openers.rest();
    }

    fn holder(pool: Weak<Self>, worker: usize) -> Holder {
        let receive = move |message: Result<Vec<u8>, String>| {
            let Some(pool) = pool.upgrade() else { return };
            match message {
                Ok(answer) => {
                    let reply = pool.holders.borrow_mut()[worker]
                        .as_mut()
                        .and_then(|holder| holder.waiting.pop_front());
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

    fn call(
        &self,
        worker: usize,
        request: Vec<u8>,
        file: Option<u32>,
    ) -> LocalBoxFuture<'static, Result<Vec<u8>>> {
        let ((reply, answer), files) = (oneshot::channel(), self.files.borrow());
        let mut holders = self.holders.borrow_mut();
        let holder = holders[worker].get_or_insert_with(|| Self::holder(self.this.clone(), worker));
        match file.filter(|file| holder.files.insert(*file)) {
            Some(new) => holder.thread.post(
                CALL,
                &request,
                &[new.into(), files[new as usize].clone().into()],
            ),
            None => holder.thread.post(CALL, &request, &[]),
        }
        holder.waiting.push_back(reply);
        answer
            .map(|answer| answer.map_err(|_| Error::new("a worker crashed while it was reading")))
            .boxed_local()
    }

    fn linger(&self, busy: Busy) {
        wasm_bindgen_futures::spawn_local(TimeoutFuture::new(LINGER_MS).map(|()| drop(busy)));
    }

    fn open(&self, orders: Vec<Order>) -> LocalBoxStream<'static, Event> {
        let files = self.files.borrow();
        let blobs = orders.iter().map(|order| files[order.file as usize].clone()).collect();
        self.openers.open(orders, blobs)
    }
}
