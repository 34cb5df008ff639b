//! A count of things under way, which can be waited on to reach zero.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::channel::oneshot;

#[derive(Default)]
struct Shared {
    count: Cell<usize>,
    waiting: RefCell<Vec<oneshot::Sender<()>>>,
}

#[derive(Default)]
pub struct InFlight(Rc<Shared>);

/// One thing under way, until it is dropped.
pub struct Busy(Rc<Shared>);

impl InFlight {
    pub fn begin(&self) -> Busy {
        self.0.count.set(self.0.count.get() + 1);
        Busy(self.0.clone())
    }

    pub fn is_idle(&self) -> bool {
        self.0.count.get() == 0
    }

    pub async fn idle(&self) {
        while !self.is_idle() {
            let (sender, receiver) = oneshot::channel();
            self.0.waiting.borrow_mut().push(sender);
            // Dropping the sender is the signal.
            let _ = receiver.await;
        }
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.count.set(self.0.count.get() - 1);
        if self.0.count.get() == 0 {
            self.0.waiting.take();
        }
    }
}
