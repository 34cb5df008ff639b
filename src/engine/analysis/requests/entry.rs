//! What is kept of one record of a request.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::words;
use crate::engine::analysis::signals::{Pointer, is_long_by_nature};
use crate::engine::base::level::Level;
use crate::engine::base::scan::{clip, first_line};
use crate::engine::base::time::{Duration, Instant, SECOND, Span, TimeIs};
use crate::engine::format::span::{self, SpanField};
use crate::engine::format::{MORE, request_id, stack};
use crate::engine::index::{Attempt, Block, Record};

/// About a line of a waterfall.
const LONGEST_TEXT: usize = 200;

/// A text, known by its hash. That is the same in every block, so samples merge without renumbering.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Name(pub u64);

impl Name {
    pub const NONE: Self = Self(0);

    pub fn of(text: &str) -> Self {
        if text.is_empty() { Self::NONE } else { Self(xxh3_64(text.as_bytes())) }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Names(pub FxHashMap<Name, String>);

impl Names {
    pub fn add(&mut self, text: &str) -> Name {
        let name = Name::of(text);
        self.0.entry(name).or_insert_with(|| text.to_owned());
        name
    }

    pub fn text(&self, name: Name) -> &str {
        self.0.get(&name).map_or("", String::as_str)
    }
}

/// How much text is kept of a record.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// What it has in common with its like in other requests. Findings need no more.
    Common,
    /// That, and the id of its request.
    WithId,
    Whole,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub request: Name,
    pub pointer: Pointer,
    pub component: Name,
    pub instance: Name,
    /// A span's operation, a request's method and route, or a message.
    pub text: Name,
    /// The message of an error, with its values.
    pub quote: Name,
    /// The line of code that logged it, where the log says so. It has no text.
    pub location: Name,
    /// The span that it is, or was logged in. These two have no text.
    pub span: Name,
    pub parent: Name,
    /// What a span called, by its own account.
    pub peer: Name,
    pub duration: Option<Duration>,
    pub time_is: TimeIs,
    /// Its time is cut to a whole second, as in an access log, so it may be up to a second early.
    pub is_coarse: bool,
    pub is_span: bool,
    pub is_error: bool,
    /// It passes the filter of the query that asked for it.
    pub is_match: bool,
}

/// The fields that matter here. Those that a record lacks are empty.
#[derive(Default)]
struct Fields {
    span: Name,
    parent: Name,
    location: Option<Name>,
    peer: String,
    method: String,
    path: String,
    has_failed: bool,
}

impl Fields {
    fn of(record: &Record) -> Self {
        let mut fields = Self::default();
        let _ = record.fields(&mut |name, value| {
            let id =
                || if request_id::is_no_id(value.text) { Name::NONE } else { Name::of(value.text) };
            match (name, SpanField::named(name)) {
                ("method", _) => value.text.clone_into(&mut fields.method),
                ("path", _) => value.text.clone_into(&mut fields.path),
                ("caller", _) => fields.location = Some(Name::of(value.text)),
                ("status", _) => fields.has_failed |= span::is_failure(value.text),
                (_, Some(SpanField::Id)) if fields.span == Name::NONE => fields.span = id(),
                (_, Some(SpanField::Parent)) if fields.parent == Name::NONE => fields.parent = id(),
                (_, Some(SpanField::Peer)) => value.text.clone_into(&mut fields.peer),
                _ => {}
            }
            MORE
        });
        fields
    }
}

impl Entry {
    pub fn read(
        block: &Block,
        at: usize,
        request: Name,
        detail: Detail,
        names: &mut Names,
    ) -> Attempt<Self> {
        let record = block.record(at)?;
        let writer = block.names(at)?;
        let fields = Fields::of(&record);
        let is_span = record.format.has_spans();
        let duration = block.index.duration(at).filter(|_| is_span || !is_long_by_nature(&record));
        let message = record.message();
        let is_error = fields.has_failed || block.index.level_code(at) >= Level::Error as u8;
        // The message above a stack trace is often the same for every exception.
        let exception = if is_error { stack::exception(record.text) } else { None };
        let telling = exception.unwrap_or(&message);
        let is_http = duration.is_some() && !is_span && !fields.method.is_empty();
        let whole = clip(words::without_preamble(first_line(telling)), LONGEST_TEXT);
        let text = match detail {
            _ if is_http => format!("{} {}", fields.method, words::route(&fields.path)),
            Detail::Whole => whole.to_owned(),
            _ if is_span => words::route(&message),
            _ => words::statement(telling),
        };
        let is_whole_second = block.sort_time(at).offset_in(SECOND) == Duration::ZERO;
        Ok(Self {
            request,
            pointer: Pointer::to(block, at),
            component: names.add(&writer.component),
            instance: names.add(&writer.instance),
            text: names.add(&text),
            quote: names.add(if is_error { whole } else { "" }),
            location: fields.location.unwrap_or_else(|| Name::of(words::location(&message))),
            span: fields.span,
            parent: fields.parent,
            peer: names.add(if is_span { clip(&fields.peer, LONGEST_TEXT) } else { "" }),
            duration,
            time_is: block.index.time_is(at),
            is_coarse: is_whole_second && !is_span && !block.layout.dialect.has_fractions,
            is_span,
            is_error,
            is_match: true,
        })
    }

    pub fn time(&self) -> Instant {
        self.pointer.id.time
    }

    /// When its operation was under way.
    pub fn during(&self) -> Span {
        self.time_is.operation(self.time(), self.duration.unwrap_or_default())
    }
}
