//! One record with its text at hand.

use std::borrow::Cow;

use rustc_hash::{FxBuildHasher, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use crate::engine::base::colour;
use crate::engine::base::limits;
use crate::engine::base::value::{Raw, Value};
use crate::engine::format::trace::Trace;
use crate::engine::format::{ENOUGH, Flow, Format, MORE, Visit};

/// Room for so many is made at once.
pub const USUAL_FIELDS: usize = 14;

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

    /// The first field of each name, but for those that `hiding` has too.
    pub fn distinct_fields(&self, hiding: &[(String, Value)], visit: &mut Visit) {
        let mut seen = FxHashSet::with_capacity_and_hasher(USUAL_FIELDS, FxBuildHasher);
        seen.extend(hiding.iter().map(|(name, _)| xxh3_64(name.as_bytes())));
        let _ = self.fields(&mut |name, value| {
            if seen.insert(xxh3_64(name.as_bytes())) {
                visit(name, value)?;
            }
            if seen.len() < limits::RECORD_FIELDS { MORE } else { ENOUGH }
        });
    }

    pub fn lines(&self) -> usize {
        memchr::memchr_iter(b'\n', self.text.as_bytes()).count() + 1
    }

    /// Passes the field called `name` to `read`, if there is one.
    #[inline]
    pub fn field<T>(&self, name: &str, read: impl FnOnce(Raw) -> T) -> Option<T> {
        if let Some(value) = self.format.field_at_once(self.text, name) {
            return Some(read(value));
        }
        let mut read = Some(read);
        let mut result = None;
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
        if self.is_trace { self.format.trace(self.text) } else { None }
    }
}
