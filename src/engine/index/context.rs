//! What a worker knows beside its blocks. The layers above the index supply it.

use std::any::{Any, TypeId};

use rustc_hash::FxHashMap;

use super::{Record, Templates};

/// Works out the field of this name, which is not written in the record, such as `trace.phase`.
pub type Derive = fn(name: &str, record: &Record) -> Option<String>;

pub struct Context {
    pub templates: Templates,
    pub derive: Derive,
    /// What is too large to send with each request of a job, by its type.
    attachments: FxHashMap<TypeId, Box<dyn Any>>,
}

impl Context {
    pub fn new(derive: Derive) -> Self {
        Self { templates: Templates::default(), derive, attachments: FxHashMap::default() }
    }

    /// Takes the place of the last value of its type.
    pub fn attach<T: Any>(&mut self, value: T) {
        self.attachments.insert(TypeId::of::<T>(), Box::new(value));
    }

    /// The value of this type, which starts as its default.
    pub fn attachment_mut<T: Any + Default>(&mut self) -> &mut T {
        let value =
            self.attachments.entry(TypeId::of::<T>()).or_insert_with(|| Box::<T>::default());
        value.downcast_mut().expect("each value is filed under its own type")
    }

    pub fn attachment<T: Any>(&self) -> Option<&T> {
        self.attachments.get(&TypeId::of::<T>())?.downcast_ref()
    }
}
