//! The placeholders of a rule that are filled from a record.

use crate::engine::base::scan::first_line;
use crate::engine::base::{Error, Result};
use crate::engine::format::mask;
use crate::engine::index::{Attempt, Block, Record};
use crate::engine::input::producer::names::workload_of_pod;
use crate::engine::query::{Expr, Filter};

pub(super) struct RecordText {
    /// The first that the record has counts.
    pub alternatives: Vec<TextSource>,
    pub modifier: Option<Modifier>,
}

pub(super) enum TextSource {
    /// A field, or what an `extract` captured.
    Value(Expr),
    /// The part of the record that holds the rule's phrase.
    Quote,
    /// The text of the first filter that passes.
    Choice(Vec<(Filter, String)>),
}

#[derive(Clone, Copy)]
pub(super) enum Modifier {
    /// Numbers and ids are masked.
    Pattern,
    /// The name of a pod becomes that of its workload.
    Workload,
}

impl Modifier {
    pub fn parse(name: &str) -> Result<Self> {
        match name {
            "pattern" => Ok(Self::Pattern),
            "workload" => Ok(Self::Workload),
            _ => Err(Error::new(format!("`:{name}` is unknown; write `:pattern` or `:workload`"))),
        }
    }

    fn apply(self, text: &str) -> String {
        match self {
            Self::Pattern => {
                let mut pattern = String::new();
                mask(text, &mut pattern);
                pattern
            }
            Self::Workload => workload_of_pod(text, "").to_owned(),
        }
    }
}

impl RecordText {
    /// Empty if the record has none of the alternatives.
    pub fn read(&self, block: &Block, at: usize, offset: usize) -> Attempt<String> {
        for source in &self.alternatives {
            let Some(text) = source.read(block, at, offset)? else { continue };
            return Ok(match self.modifier {
                Some(modifier) => modifier.apply(&text),
                None => text,
            });
        }
        Ok(String::new())
    }
}

impl TextSource {
    fn read(&self, block: &Block, at: usize, offset: usize) -> Attempt<Option<String>> {
        match self {
            Self::Value(expr) => expr.text_of_record(block, at),
            Self::Quote => Ok(Some(quote(&block.record(at)?, offset))),
            Self::Choice(options) => {
                for (filter, text) in options {
                    if filter.passes_record(block, at)? {
                        return Ok(Some(text.clone()));
                    }
                }
                Ok(None)
            }
        }
    }
}

/// The line of `record` that `offset` is in. Of its first line, only the error or else the message.
fn quote(record: &Record, offset: usize) -> String {
    match record.text[..offset].rfind('\n') {
        Some(line_break) => first_line(&record.text[line_break + 1..]).to_owned(),
        None => record.field_text("err").unwrap_or_else(|| record.message().into_owned()),
    }
}
