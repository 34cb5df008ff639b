//! What a name in a query refers to, and how its value is read from a record.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::bins::{bin, bucket};
use crate::engine::base::expression::Expression;
use crate::engine::base::time::{Duration, MILLISECOND};
use crate::engine::base::units::Unit;
use crate::engine::base::value::{Raw, Value};
use crate::engine::format::durations::DurationKey;
use crate::engine::format::mask;
use crate::engine::index::{Attempt, Block, Column, ColumnBuilder};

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
    Own(String),
    /// One of [`Self::DERIVED`], which a layer above this one works out.
    Derived(String),
    /// The message with numbers and ids masked, from which patterns are made.
    Shape,
    Extracted {
        from: Box<Field>,
        regex: Expression,
        group: String,
    },
    /// The start of a time bucket of so many nanoseconds; zero until the session has chosen a length.
    Bucket(Box<Field>, Duration),
    /// The lower end of a number's bin: round numbers on a log scale, or multiples of a width (as `f64` bits).
    Bin(Box<Field>, Option<u64>),
    /// A column of the table that an earlier stage made, and the field that it was made from.
    Column(usize, Box<Field>),
}

/// A field under the name that it has in the result.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Named {
    pub name: String,
    pub field: Field,
}

impl Field {
    pub const BUILT_IN: [(&str, Self); 10] = [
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
        if matches!(Self::named(name), Self::Own(_)) {
            name.to_owned()
        } else {
            format!("fields.{name}")
        }
    }

    /// The name that reaches this field, or the one that it was made from, in a filter.
    pub fn name(&self) -> Option<&str> {
        match self.origin() {
            Self::Own(name) | Self::Extracted { group: name, .. } => Some(name),
            Self::Derived(name) => Some(name),
            other => {
                Self::BUILT_IN.into_iter().find(|(_, field)| field == other).map(|(name, _)| name)
            }
        }
    }

    /// The field whose kind of values this one has.
    pub fn origin(&self) -> &Self {
        match self {
            Self::Column(_, inner) | Self::Bucket(inner, _) | Self::Bin(inner, _) => inner.origin(),
            other => other,
        }
    }

    /// Whether it is read from the table that an earlier stage made, and not from records.
    pub fn is_from_table(&self) -> bool {
        match self {
            Self::Column(..) => true,
            Self::Extracted { from: inner, .. } | Self::Bucket(inner, _) | Self::Bin(inner, _) => {
                inner.is_from_table()
            }
            _ => false,
        }
    }

    pub fn unit(&self) -> Unit {
        match self.origin() {
            Self::Duration => Unit::Milliseconds,
            Self::Own(name) => match DurationKey::of(name) {
                Some(DurationKey { unit: None | Some(MILLISECOND) }) => Unit::Milliseconds,
                _ if name.to_ascii_lowercase().ends_with("bytes") => Unit::Bytes,
                _ => Unit::Plain,
            },
            _ => Unit::Plain,
        }
    }

    /// What `self` makes of its inner field's value.
    fn derive(&self, inner: &Value) -> Value {
        match (self, inner) {
            (_, Value::Null) => Value::Null,
            (Self::Extracted { regex, group, .. }, value) => {
                let text = value.to_text();
                extract(regex, group, &text).map_or(Value::Null, Raw::to_value)
            }
            (Self::Bucket(_, step), Value::Time(time)) => Value::Time(bucket(*time, *step)),
            (Self::Bin(_, width), value) => {
                value.to_number().map_or(Value::Null, |number| Value::Number(bin(number, *width)))
            }
            _ => Value::Null,
        }
    }

    pub fn of_row(&self, row: &[Value]) -> Value {
        match self {
            Self::Column(at, _) => row[*at].clone(),
            Self::Extracted { from: inner, .. } | Self::Bucket(inner, _) | Self::Bin(inner, _) => {
                self.derive(&inner.of_row(row))
            }
            _ => Value::Null,
        }
    }

    pub fn of_record(&self, block: &Block, at: usize) -> Attempt<Value> {
        if let Some(values) = self.indexed(block) {
            return Ok(values.value(values.code(at)));
        }
        let mut value = Value::Null;
        match self {
            Self::Bucket(inner, _) | Self::Bin(inner, _) => {
                value = self.derive(&inner.of_record(block, at)?)
            }
            _ => self.read(block, at, &mut String::new(), &mut |raw| value = raw.to_value())?,
        }
        Ok(value)
    }

    /// Passes a value that is read from the record's text to `found`.
    #[inline]
    fn read(
        &self,
        block: &Block,
        at: usize,
        scratch: &mut String,
        found: &mut dyn FnMut(Raw),
    ) -> Attempt<()> {
        match self {
            Self::Own(name) => {
                let record = block.record(at)?;
                if record.field(name, &mut *found).is_none() {
                    name.strip_prefix("fields.").and_then(|hidden| record.field(hidden, found));
                }
            }
            Self::Raw => found(Raw::text(block.record(at)?.text)),
            Self::Message => found(Raw::text(&block.record(at)?.message())),
            Self::Shape | Self::Pattern => {
                mask(&block.record(at)?.message(), scratch);
                found(Raw::text(if *self == Self::Pattern {
                    block.context.templates.pattern_of(scratch)
                } else {
                    scratch
                }));
            }
            Self::Trace | Self::Derived(_) if !block.index.is_trace(at) => {}
            Self::Trace => {
                block.record(at)?.trace().iter().for_each(|trace| found(Raw::text(&trace.name)))
            }
            Self::Derived(name) => {
                if let Some(text) = (block.context.derive)(name, &block.record(at)?) {
                    found(Raw::text(&text));
                }
            }
            Self::Extracted { from, regex, group } if **from == Self::Raw => {
                extract(regex, group, block.record(at)?.text).into_iter().for_each(found)
            }
            Self::Extracted { from, regex, group } => {
                let value = from.of_record(block, at)?;
                extract(regex, group, &value.to_text())
                    .filter(|_| !value.is_null())
                    .into_iter()
                    .for_each(found);
            }
            _ => {}
        }
        Ok(())
    }

    pub fn column(&self, block: &Block) -> Attempt<Rc<Column>> {
        let lasting = !matches!(self, Self::Pattern | Self::Extracted { .. });
        block.cached(self, lasting, || {
            let mut builder = ColumnBuilder::new(block.len());
            if *self == Self::Pattern {
                let shapes = Self::Shape.column(block)?;
                let pattern = |code| {
                    shapes.raw(code).map_or(0, |shape| {
                        builder.intern(Raw::text(block.context.templates.pattern_of(shape.text)))
                    })
                };
                let codes: Vec<u32> = (0..shapes.codes()).map(pattern).collect();
                (0..block.len()).for_each(|at| builder.set_code(at, codes[shapes.code(at)]));
            } else {
                let mut scratch = String::new();
                (0..block.len()).try_for_each(|at| {
                    self.read(block, at, &mut scratch, &mut |raw| builder.set(at, raw))
                })?;
            }
            Ok(builder.finish())
        })
    }
}

fn extract<'t>(regex: &Expression, group: &str, text: &'t str) -> Option<Raw<'t>> {
    Some(Raw::bare(regex.regex()?.captures(text)?.name(group)?.as_str()))
}
