//! One record with its text at hand.

use std::borrow::Cow;

use crate::engine::format::trace::Trace;
use crate::engine::format::{ENOUGH, Flow, Format, MORE, Visit};
use crate::engine::input::colour;
use crate::engine::value::Raw;

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub text: &'a str,
    pub format: &'a dyn Format,
    pub labels: &'a [(String, String)],
    pub is_trace: bool,
}

impl<'a> Record<'a> {
    /// A JSON string can hold colour codes that the line itself does not.
    pub fn message(&self) -> Cow<'a, str> {
        colour::strip(self.format.message(self.text), &mut Vec::new())
    }

    /// The record's own fields, then its wrappers'.
    #[inline]
    pub fn fields(&self, visit: &mut Visit) -> Flow {
        self.format.fields(self.text, visit)?;
        self.labels.iter().try_for_each(|(name, value)| visit(name, Raw::bare(value)))
    }

    /// Passes the field called `name` to `read`, if there is one.
    #[inline]
    pub fn field<T>(&self, name: &str, read: impl FnOnce(Raw) -> T) -> Option<T> {
        let (mut read, mut result) = (Some(read), None);
        let _ = self.fields(&mut |key, value| {
            if key != name {
                return MORE;
            }
            result = read.take().map(|read| read(value));
            ENOUGH
        });
        result
    }

    pub fn field_text(&self, name: &str) -> Option<String> {
        self.field(name, |value| value.to_text().into_owned())
    }

    pub fn trace(&self) -> Option<Trace> {
        self.is_trace.then(|| self.format.trace(self.text))?
    }
}
