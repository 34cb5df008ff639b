//! The last words of each source, which say why a program ended or what it keeps failing at.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::Pointer;
use crate::engine::base::SourceId;
use crate::engine::base::level::Level;
use crate::engine::base::scan::{clip, first_line};
use crate::engine::index::{Attempt, Bits, Block, Record};

/// A program that gives up may print its usage, or shut down in order, after it has said why.
const LAST_RECORDS: usize = 60;
const QUOTE_BYTES: usize = 300;
/// Only the start of a huge record is searched.
const SEARCHED_BYTES: usize = 16 << 10;

/// The line with which a runtime or a command line names what ended it.
static CAUSE: LazyLock<Regex> = LazyLock::new(|| {
    let exception = r"(?:Caused by: )?[A-Za-z0-9_.$]*(?:Error|Exception)";
    compile(&format!(r"(?m)^(?:{exception}|panic|fatal error|error|exec [^:\n]+): .+"))
});
static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
    let failed = "error|fatal|failed|cannot|can't|could not|unable|invalid|missing|unknown";
    compile(&format!(r"(?i-u)\b(?:{failed}|denied|refused|not found|no such|not set|required)\b"))
});

fn compile(source: &str) -> Regex {
    Regex::new(source).expect("these expressions are fixed, and tested")
}

/// How likely a record is to say what went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Weight {
    Ordinary,
    Complaint,
    Error,
    Cause,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Quote {
    pub pointer: Pointer,
    pub text: String,
    pub weight: Weight,
}

impl Quote {
    pub fn is_complaint(&self) -> bool {
        self.weight > Weight::Ordinary
    }

    fn of(block: &Block, at: usize) -> Attempt<Self> {
        let record = block.record(at)?;
        let level = Level::from_code(block.index.level_code(at));
        let is_routine = level.is_some_and(|level| level < Level::Warn);
        let text = clip(record.text, SEARCHED_BYTES);
        // Of a chain of exceptions, Java and Python both print the one that matters last.
        let (weight, text) = match CAUSE.find_iter(text).last() {
            Some(cause) => (Weight::Cause, cause.as_str().to_owned()),
            None if level == Some(Level::Fatal) => (Weight::Cause, message_and_error(&record)),
            None if level == Some(Level::Error) => (Weight::Error, message_and_error(&record)),
            None if !is_routine && COMPLAINT.is_match(first_line(text)) => {
                (Weight::Complaint, message_and_error(&record))
            }
            None => (Weight::Ordinary, record.message().into_owned()),
        };
        let text = clip(first_line(&text), QUOTE_BYTES).to_owned();
        Ok(Self { pointer: Pointer::to(block, at), text, weight })
    }
}

fn message_and_error(record: &Record) -> String {
    let message = record.message();
    match record.field_text("err").or_else(|| record.field_text("error")) {
        Some(error) if !message.contains(&error) => format!("{message}: {error}"),
        _ => message.into_owned(),
    }
}

/// For each source, the last record of each weight among its last ones.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Endings(BTreeMap<(SourceId, Weight), Quote>);

impl Endings {
    pub(super) fn of(block: &Block, selected: &Bits) -> Attempt<Self> {
        let mut endings = Self::default();
        let last = block.len().saturating_sub(LAST_RECORDS)..block.len();
        for at in last.filter(|at| selected.contains(*at)) {
            let quote = Quote::of(block, at)?;
            endings.0.insert((block.place.source, quote.weight), quote);
        }
        Ok(endings)
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (key, quote) in other.0 {
            let record = quote.pointer.id.record;
            if self.0.get(&key).is_none_or(|known| known.pointer.id.record < record) {
                self.0.insert(key, quote);
            }
        }
    }

    /// The most telling of a source's last records.
    pub fn of_source(&self, source: SourceId) -> Option<&Quote> {
        let quotes = self.0.range((source, Weight::Ordinary)..=(source, Weight::Cause));
        let mut quotes = quotes.map(|(_, quote)| quote);
        let last = quotes.clone().map(|quote| quote.pointer.id.record).max()?;
        quotes.rfind(|quote| last - quote.pointer.id.record < LAST_RECORDS as u64)
    }
}
