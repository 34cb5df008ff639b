//! Holds the state, and tells each subscriber when the part that it selected has changed.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use super::{Action, State};

pub type Selector<T> = fn(&State) -> T;

/// It is given the states before and after an action.
type Subscriber = dyn Fn(&State, &State);

/// Dropping it ends the subscription.
pub struct Subscription {
    _subscriber: Rc<Subscriber>,
}

pub struct Store {
    state: RefCell<Rc<State>>,
    subscribers: RefCell<Vec<Weak<Subscriber>>>,
}

impl Store {
    pub fn new(state: State) -> Self {
        Self { state: RefCell::new(Rc::new(state)), subscribers: RefCell::default() }
    }

    pub fn state(&self) -> Rc<State> {
        self.state.borrow().clone()
    }

    pub fn dispatch(&self, action: Action) {
        let before = self.state();
        let mut after = (*before).clone();
        after.apply(action);
        let after = Rc::new(after);
        self.state.replace(after.clone());

        self.subscribers.borrow_mut().retain(|subscriber| subscriber.strong_count() > 0);
        // The list is copied, because a subscriber may subscribe or dispatch in its turn.
        let subscribers = self.subscribers.borrow().clone();
        for subscriber in subscribers.iter().filter_map(Weak::upgrade) {
            subscriber(&before, &after);
        }
    }

    pub fn subscribe<T: PartialEq + 'static>(
        &self,
        select: Selector<T>,
        on_change: impl Fn() + 'static,
    ) -> Subscription {
        let subscriber: Rc<Subscriber> = Rc::new(move |before, after| {
            if select(before) != select(after) {
                on_change();
            }
        });
        self.subscribers.borrow_mut().push(Rc::downgrade(&subscriber));
        Subscription { _subscriber: subscriber }
    }
}
