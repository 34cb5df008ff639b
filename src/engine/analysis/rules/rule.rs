//! One rule, ready to run.

use super::template::Template;
use crate::engine::analysis::findings::{Kind, Severity};
use crate::engine::analysis::signals::{Signal, SignalName};
use crate::engine::base::scan::first_line;
use crate::engine::base::time::Duration;
use crate::engine::base::units::parse_elapsed;
use crate::engine::base::{Error, Result};
use crate::engine::format::mask;
use crate::engine::index::{Attempt, Block, Record};
use crate::engine::query::{Expr, Filter};

pub struct Rule {
    pub signal: SignalName,
    pub(super) filter: Filter,
    /// The formats of the records that it applies to, if not all.
    pub(super) formats: Option<Vec<String>>,
    pub(super) except_formats: Vec<String>,
    /// Filters of which one shows each of its records, for the query of a finding.
    pub(super) shown_by: Vec<String>,
    pub gap: Duration,
    pub(super) subject: Template<RecordText>,
    pub(super) detail: Template<RecordText>,
    pub(super) key: Template<RecordText>,
    pub(super) duration: Template<RecordText>,
    pub(super) lag: Template<RecordText>,
    pub finding: Option<FindingRule>,
    #[cfg(test)]
    pub must_match: Vec<String>,
    #[cfg(test)]
    pub must_not_match: Vec<String>,
}

/// A placeholder that is filled from a record.
pub(super) struct RecordText {
    /// The first that the record has counts.
    pub alternatives: Vec<TextSource>,
    /// Its numbers and ids are masked.
    pub is_pattern: bool,
}

pub(super) enum TextSource {
    /// A field, or what an `extract` captured.
    Value(Expr),
    /// The part of the record that holds the rule's phrase.
    Quote,
    /// The text of the first filter that passes.
    Choice(Vec<(Filter, String)>),
}

/// What finding a run of a rule's signals makes.
pub struct FindingRule {
    pub kind: Kind,
    pub severity: Severity,
    pub title: Template<RunValue>,
    pub explanation: Template<RunValue>,
    pub advice: Template<RunValue>,
    /// Runs in related sources make one finding together.
    pub across_sources: bool,
    /// With fewer records than this, it is only `info`.
    pub routine_below: u64,
    /// So it is if it ends within this time of its program's start.
    pub routine_at_start_up: Option<Duration>,
    pub rank_by_count: bool,
    pub may_cause: Vec<Kind>,
}

/// A placeholder that is filled from a run.
pub enum RunValue {
    Subject,
    Detail,
    Source,
    /// The number of records, with this noun.
    Count(String),
}

impl Rule {
    /// Rules that give the same signal share its runs, so they must agree about those.
    pub(super) fn check_against(&self, earlier: &[Self]) -> Result<()> {
        let name = self.signal.as_str();
        for other in earlier.iter().filter(|other| other.signal == self.signal) {
            if other.gap != self.gap {
                return Err(Error::new(format!("the rules for `{name}` must have the same `gap`")));
            }
            if other.finding.is_some() && self.finding.is_some() {
                return Err(Error::new(format!("only one rule for `{name}` may have a `finding`")));
            }
        }
        Ok(())
    }

    pub(super) fn matches(&self, block: &Block, at: usize) -> Attempt<bool> {
        let format = block.layout.dialect.name(block.index.format(at));
        let is_among = |names: &Vec<String>| names.iter().any(|name| name == format);
        let applies = self.formats.as_ref().is_none_or(is_among) && !is_among(&self.except_formats);
        Ok(applies && self.filter.passes_record(block, at)?)
    }

    /// The signal of a record that matches, and has the rule's phrase at `offset`.
    pub(super) fn signal_of(&self, block: &Block, at: usize, offset: usize) -> Attempt<Signal<'_>> {
        let fill = |template: &Template<RecordText>| {
            template.try_fill(|placeholder| placeholder.read(block, at, offset))
        };
        Ok(Signal {
            subject: fill(&self.subject)?.into(),
            detail: fill(&self.detail)?.into(),
            key: fill(&self.key)?.into(),
            duration: parse_elapsed(&fill(&self.duration)?),
            lag: parse_elapsed(&fill(&self.lag)?).unwrap_or_default(),
            ..Signal::new(&self.signal, self.gap)
        })
    }
}

impl RecordText {
    /// Empty if the record has none of the alternatives.
    fn read(&self, block: &Block, at: usize, offset: usize) -> Attempt<String> {
        for source in &self.alternatives {
            let Some(text) = source.read(block, at, offset)? else { continue };
            if !self.is_pattern {
                return Ok(text);
            }
            let mut pattern = String::new();
            mask(&text, &mut pattern);
            return Ok(pattern);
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
