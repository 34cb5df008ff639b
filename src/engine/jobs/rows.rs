//! Records as they are shown and exported.

use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::Job;
use crate::engine::format::trace::Trace;
use crate::engine::format::{self, ENOUGH, MORE};
use crate::engine::index::{Block, BlockId, Step};
use crate::engine::input::colour::{self, Paint};
use crate::engine::level::Level;
use crate::engine::output::Shape;
use crate::engine::query::Named;
use crate::engine::scan::clip;
use crate::engine::time::Span;
use crate::engine::value::Value;
use crate::engine::{RecordId, limits};

const USUAL_FIELDS: usize = 14;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub id: RecordId,
    pub source: String,
    pub line: u64,
    pub time: Option<i64>,
    pub level: Option<Level>,
    pub message: String,
    pub message_paints: Vec<Paint>,
    pub duration: Option<i64>,
    pub trace: Option<Trace>,
    pub fields: Vec<(String, Value)>,
    pub raw: String,
    pub raw_paints: Vec<Paint>,
    /// The size of the record, before any of it was left out.
    pub bytes: usize,
    pub lines: usize,
    /// The values of the columns that were asked for.
    pub cells: Vec<Value>,
}

impl Row {
    /// From the start of its operation to the end, when it was logged.
    pub fn interval(&self) -> Option<Span> {
        Some(Span::ending(self.time?, self.duration?))
    }

    /// The fields that say something which the time, level and message do not.
    pub fn extra_fields(&self) -> impl Iterator<Item = &(String, Value)> {
        let has_pairs = self.message.contains('=');
        let in_message = move |name: &str, value: &Value| {
            // Writing a number out costs more than the rest, and most messages have no digit.
            let may_hold = !matches!(value, Value::Number(_)) || self.message.contains(|c: char| c.is_ascii_digit());
            let text = may_hold.then(|| value.to_text());
            text.is_some_and(|text| text.is_empty() || (text.len() > 3 && self.message.contains(&*text)))
                || (has_pairs && self.message.contains(&format!("{name}=")))
        };
        self.fields.iter().filter(move |(name, value)| {
            !format::is_header_key(name)
                && (self.trace.is_none() || !TRACE_DETAILS.contains(&name.as_str()))
                && !in_message(name, value)
        })
    }
}

/// Fields of traces that are shown better elsewhere, or are the same on all of them.
const TRACE_DETAILS: [&str; 14] = [
    "accept",
    "protocol",
    "audit-id",
    "scope",
    "api-group",
    "api-version",
    "type",
    "detail",
    "steps",
    "step_count",
    "start",
    "end",
    "duration",
    "UID",
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    pub columns: Vec<Named>,
    pub extracted: Vec<Named>,
    /// Cut each text to this many bytes, and leave out fields beyond it.
    pub most_bytes: Option<usize>,
}

impl Rows {
    pub fn clipped_to(bytes: usize) -> Self {
        Self { most_bytes: Some(bytes), ..Self::default() }
    }

    pub fn row(&self, block: &Block, at: usize) -> Step<Row> {
        let (record, most) = (block.record(at)?, self.most_bytes.unwrap_or(usize::MAX));
        let cut = |value| match value {
            Value::Text(text) | Value::Json(text) if text.len() > most => Value::from(clip(&text, most)),
            value => value,
        };
        let mut fields = Vec::with_capacity(USUAL_FIELDS);
        for Named { name, field } in &self.extracted {
            fields.extend(Some((name.clone(), cut(field.of_record(block, at)?))).filter(|(_, value)| !value.is_null()));
        }
        let (mut seen, mut bytes) = (FxHashSet::with_capacity_and_hasher(USUAL_FIELDS, FxBuildHasher), 0);
        seen.extend(fields.iter().map(|(name, _)| xxh3_64(name.as_bytes())));
        let _ = record.fields(&mut |name, value| {
            if seen.insert(xxh3_64(name.as_bytes())) {
                fields.push((name.to_owned(), cut(value.to_value())));
                bytes += name.len() + value.text.len();
            }
            if fields.len() < limits::RECORD_FIELDS && bytes < most { MORE } else { ENOUGH }
        });
        let (raw_paints, mut message_paints) = (block.paints(at), Vec::new());
        let message = colour::strip(record.format.message(record.text), &mut message_paints);
        if !raw_paints.is_empty()
            && let Some(start) = record.text.find(&*message)
        {
            message_paints.extend(colour::within(&raw_paints, start..start + message.len(), 0));
        }
        Ok(Row {
            id: block.id(at),
            source: block.place.source_name.to_string(),
            line: block.line(at),
            time: block.index.time(at),
            level: Level::from_code(block.index.level_code(at)),
            message: clip(&message, most).to_owned(),
            message_paints,
            duration: block.index.duration(at),
            trace: record.trace(),
            fields,
            raw: clip(record.text, most).to_owned(),
            raw_paints,
            bytes: record.text.len(),
            lines: memchr::memchr_iter(b'\n', record.text.as_bytes()).count() + 1,
            cells: self.columns.iter().map(|column| column.field.of_record(block, at).map(cut)).collect::<Step<_>>()?,
        })
    }
}

impl Job for Rows {
    type Output = Vec<Row>;
    const READS_POSITIONS: bool = true;

    fn run(&self, block: &Block, positions: &[u32]) -> Step<Vec<Row>> {
        positions.iter().map(|at| self.row(block, *at as usize)).collect()
    }

    fn merge(&self, into: &mut Vec<Row>, part: Vec<Row>) {
        into.extend(part);
    }
}

/// Writes rows in the workers, since that is most of the cost of an export.
#[derive(Clone, Serialize, Deserialize)]
pub struct Export {
    pub rows: Rows,
    pub shape: Shape,
}

impl Job for Export {
    type Output = Vec<(RecordId, String)>;
    const READS_POSITIONS: bool = true;

    fn run(&self, block: &Block, positions: &[u32]) -> Step<Self::Output> {
        let write = |at: usize| match self.shape {
            Shape::Raw if self.rows.columns.is_empty() => Ok(block.record(at)?.text.to_owned()),
            shape => Ok(shape.record(&self.rows.row(block, at)?, &self.rows.columns)),
        };
        positions.iter().map(|at| Ok((block.id(*at as usize), write(*at as usize)?))).collect()
    }

    fn merge(&self, into: &mut Self::Output, part: Self::Output) {
        into.extend(part);
    }
}

/// Finds the position of the record with this number in its source.
#[derive(Clone, Serialize, Deserialize)]
pub struct Locate(pub u64);

impl Job for Locate {
    type Output = Option<(BlockId, u32)>;

    fn run(&self, block: &Block, _: &[u32]) -> Step<Self::Output> {
        Ok((0..block.len()).find(|at| block.number(*at) == self.0).map(|at| (block.place.block, at as u32)))
    }

    fn merge(&self, into: &mut Self::Output, part: Self::Output) {
        *into = into.or(part);
    }
}
