//! The fields of a record, and how each is read from its text.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::expr::Type;
use crate::engine::base::value::Raw;
use crate::engine::format::{mask, request_id};
use crate::engine::index::{Attempt, Block, Column, ColumnBuilder};

/// In front of a name, this reaches a record's own field that a built-in one hides.
const OWN_PREFIX: &str = "fields.";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Field {
    Source,
    Record,
    Line,
    Time,
    Level,
    Message,
    Duration,
    Trace,
    Pattern,
    Raw,
    Component,
    Instance,
    Request,
    /// One that the record itself or its wrapper names.
    Own(String),
    /// One of [`Self::DERIVED`], which a layer above this one works out.
    Derived(String),
    /// The message with numbers and ids masked, from which patterns are made. It has no name.
    Shape,
}

impl Field {
    pub const BUILT_IN: [(&str, Self); 13] = [
        ("source", Self::Source),
        ("record", Self::Record),
        ("line", Self::Line),
        ("time", Self::Time),
        ("level", Self::Level),
        ("message", Self::Message),
        ("duration", Self::Duration),
        ("trace", Self::Trace),
        ("pattern", Self::Pattern),
        ("raw", Self::Raw),
        ("@component", Self::Component),
        ("@instance", Self::Instance),
        (request_id::FIELD, Self::Request),
    ];

    const DERIVED: [&str; 6] =
        ["trace.layer", "trace.phase", "trace.verb", "trace.resource", "trace.client", "trace.key"];

    pub fn named(name: &str) -> Self {
        match Self::BUILT_IN.into_iter().find(|(known, _)| *known == name) {
            Some((_, field)) => field,
            None if Self::DERIVED.contains(&name) => Self::Derived(name.to_owned()),
            None => Self::Own(name.to_owned()),
        }
    }

    /// The name by which a query reaches a record's own field.
    pub fn own_name(name: &str) -> String {
        match Self::named(name) {
            Self::Own(name) => name,
            // A record's own field of these names is their value.
            Self::Component | Self::Instance | Self::Request => name.to_owned(),
            _ => format!("{OWN_PREFIX}{name}"),
        }
    }

    pub fn name(&self) -> Option<&str> {
        if let Self::Own(name) | Self::Derived(name) = self {
            return Some(name);
        }
        let (name, _) = Self::BUILT_IN.into_iter().find(|(_, field)| field == self)?;
        Some(name)
    }

    pub(super) fn value_type(&self) -> Type {
        match self {
            Self::Level => Type::Level,
            Self::Time => Type::Time,
            Self::Duration => Type::Duration,
            Self::Record | Self::Line => Type::Number,
            Self::Own(name) => Type::Own(name.clone()),
            _ => Type::Unknown,
        }
    }

    /// Whether the block's index has its values, so that they need no text.
    pub(super) fn is_indexed(&self) -> bool {
        matches!(
            self,
            Self::Source | Self::Record | Self::Line | Self::Time | Self::Level | Self::Duration
        )
    }

    /// For a field that is not indexed: passes the value of record `at` to `found`, if it has one.
    /// `scratch` is room to work in, which can be kept from one record to the next.
    #[inline]
    pub(super) fn read(
        &self,
        block: &Block,
        at: usize,
        scratch: &mut String,
        found: &mut dyn FnMut(Raw),
    ) -> Attempt<()> {
        match self {
            Self::Own(name) => {
                let record = block.record(at)?;
                let is_found = record.field(name, &mut *found).is_some();
                if !is_found && let Some(hidden) = name.strip_prefix(OWN_PREFIX) {
                    record.field(hidden, found);
                }
            }
            Self::Component => found(Raw::text(&block.names(at)?.component)),
            Self::Instance => found(Raw::text(&block.names(at)?.instance)),
            Self::Request => {
                let record = block.record(at)?;
                request_id::read(&block.layout.dialect, record.format, record.text, scratch);
                if !scratch.is_empty() {
                    found(Raw::text(scratch));
                }
            }
            Self::Raw => found(Raw::text(block.record(at)?.text)),
            Self::Message => found(Raw::text(&block.record(at)?.message())),
            Self::Shape => {
                mask(&block.record(at)?.message(), scratch);
                found(Raw::text(scratch));
            }
            Self::Pattern => {
                mask(&block.record(at)?.message(), scratch);
                found(Raw::text(block.context.templates.pattern_of(scratch)));
            }
            // Only traces have these, so a block without any is never read for them.
            Self::Trace | Self::Derived(_) if !block.index.is_trace(at) => {}
            Self::Trace => {
                if let Some(trace) = block.record(at)?.trace() {
                    found(Raw::text(&trace.name));
                }
            }
            Self::Derived(name) => {
                if let Some(text) = (block.context.derive)(name, &block.record(at)?) {
                    found(Raw::text(&text));
                }
            }
            Self::Source
            | Self::Record
            | Self::Line
            | Self::Time
            | Self::Level
            | Self::Duration => {}
        }
        Ok(())
    }

    /// For a field that is not indexed: its values in the whole block, which are cached.
    pub fn column(&self, block: &Block) -> Attempt<Rc<Column>> {
        if *self == Self::Pattern {
            return block.cached(self, false, || pattern_column(block));
        }
        block.cached(self, true, || {
            let mut builder = ColumnBuilder::new(block.len());
            let mut scratch = String::new();
            for at in 0..block.len() {
                self.read(block, at, &mut scratch, &mut |raw| builder.set(at, raw))?;
            }
            Ok(builder.finish())
        })
    }
}

/// Made from the column of shapes, so that new templates need no text, and each shape is looked up
/// once.
fn pattern_column(block: &Block) -> Attempt<Column> {
    let shapes = Field::Shape.column(block)?;
    let mut builder = ColumnBuilder::new(block.len());
    let mut pattern_codes = vec![0; shapes.codes()];
    for (shape_code, pattern_code) in pattern_codes.iter_mut().enumerate() {
        if let Some(shape) = shapes.raw(shape_code) {
            let pattern = block.context.templates.pattern_of(shape.text);
            *pattern_code = builder.intern(Raw::text(pattern));
        }
    }
    for at in 0..block.len() {
        builder.set_code(at, pattern_codes[shapes.code(at)]);
    }
    Ok(builder.finish())
}
