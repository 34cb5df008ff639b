//! Records as they are shown and exported.

use serde::{Deserialize, Serialize};

use super::Select;
use crate::engine::base::RecordId;
use crate::engine::base::colour::{self, Paint};
use crate::engine::base::level::Level;
use crate::engine::base::scan::{after, clip};
use crate::engine::base::time::{Duration, Instant, Span, TimeIs};
use crate::engine::base::value::Value;
use crate::engine::format::trace::Trace;
use crate::engine::format::{self, ENOUGH, MORE};
use crate::engine::index::{Attempt, Block, BlockId, Job, USUAL_FIELDS};
use crate::engine::query::{Named, Selection};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub id: RecordId,
    pub source: String,
    /// That of its source.
    pub label: String,
    pub line: u64,
    pub time: Option<Instant>,
    pub level: Option<Level>,
    pub message: String,
    pub message_paints: Vec<Paint>,
    pub duration: Option<Duration>,
    pub time_is: TimeIs,
    pub trace: Option<Trace>,
    pub fields: Vec<(String, Value)>,
    pub raw: String,
    pub raw_paints: Vec<Paint>,
    /// The size of the record, before any of it was left out.
    pub bytes: usize,
    pub lines: usize,
    /// The values of the columns that were asked for.
    pub cells: Vec<Value>,
    /// It is no match, and is only shown because it is near one.
    pub is_context: bool,
}

impl Row {
    /// From the start of its operation to the end.
    pub fn interval(&self) -> Option<Span> {
        Some(self.time_is.operation(self.time?, self.duration?))
    }

    /// Whether its time was worked out from an age, such as `5m`.
    pub fn has_estimated_time(&self) -> bool {
        self.fields.iter().any(|(name, value)| name == "estimated" && value.to_text() == "true")
    }

    /// The fields that say something which the time, level and message do not.
    pub fn extra_fields(&self) -> impl Iterator<Item = &(String, Value)> {
        let is_extra = extra_to(&self.message, self.trace.is_some());
        self.fields.iter().filter(move |(name, value)| is_extra(name, &value.to_text()))
    }
}

/// A shorter value may stand in the message by chance.
const SHORTEST_QUOTED_VALUE: usize = 4;

/// Tells from a field's name and text whether it says something which the time, the level and
/// `message` do not.
pub fn extra_to(message: &str, is_trace: bool) -> impl Fn(&str, &str) -> bool {
    let has_pairs = message.contains('=');
    move |name, text| {
        let shown_elsewhere = text.is_empty()
            || format::is_header_key(name)
            || (is_trace && TRACE_DETAILS.contains(&name))
            || (text.len() >= SHORTEST_QUOTED_VALUE && after(message, text).is_some())
            || (has_pairs && message.contains(&format!("{name}=")));
        !shown_elsewhere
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
    /// If there is one, the records outside it are context.
    pub matches: Option<Selection>,
}

impl Rows {
    pub fn clipped_to(bytes: usize) -> Self {
        Self { most_bytes: Some(bytes), ..Self::default() }
    }

    /// The same job, for the records of `select`.
    pub fn within(&self, select: &Select) -> Self {
        Self {
            columns: select.bound(&self.columns),
            extracted: select.bound(&self.extracted),
            most_bytes: self.most_bytes,
            matches: select.before_context.clone(),
        }
    }

    pub fn is_context(&self, block: &Block, at: usize) -> Attempt<bool> {
        match &self.matches {
            Some(matches) => Ok(!matches.of(block)?.contains(at)),
            None => Ok(false),
        }
    }

    fn cut(&self, value: Value) -> Value {
        match (value, self.most_bytes) {
            (Value::Text(text) | Value::Json(text), Some(most)) if text.len() > most => {
                Value::from(clip(&text, most))
            }
            (value, _) => value,
        }
    }

    /// The fields that the query took or computed from the record's text.
    pub fn extracted(&self, block: &Block, at: usize) -> Attempt<Vec<(String, Value)>> {
        let mut fields = Vec::new();
        for Named { name, expr } in &self.extracted {
            let value = expr.of_record(block, at)?;
            if !value.is_null() {
                fields.push((name.clone(), self.cut(value)));
            }
        }
        Ok(fields)
    }

    pub fn row(&self, block: &Block, at: usize) -> Attempt<Row> {
        let record = block.record(at)?;
        let most = self.most_bytes.unwrap_or(usize::MAX);
        let mut cells = Vec::new();
        for column in &self.columns {
            cells.push(self.cut(column.expr.of_record(block, at)?));
        }

        let extracted = self.extracted(block, at)?;
        let mut bytes = 0;
        let mut fields = extracted.clone();
        fields.reserve(USUAL_FIELDS);
        record.distinct_fields(&extracted, &mut |name, value| {
            fields.push((name.to_owned(), self.cut(value.to_value())));
            bytes += name.len() + value.text.len();
            if bytes < most { MORE } else { ENOUGH }
        });

        let raw_paints = block.paints(at);
        let mut message_paints = Vec::new();
        let message = colour::strip(record.format.message(record.text), &mut message_paints);
        if !raw_paints.is_empty()
            && let Some(start) = record.text.find(&*message)
        {
            message_paints.extend(colour::within(&raw_paints, start..start + message.len(), 0));
        }
        Ok(Row {
            id: block.id(at),
            source: block.place.source_name.to_string(),
            label: block.place.source_label.to_string(),
            line: block.line(at),
            time: block.index.time(at),
            level: Level::from_code(block.index.level_code(at)),
            message: clip(&message, most).to_owned(),
            message_paints,
            duration: block.index.duration(at),
            time_is: block.index.time_is(at),
            trace: record.trace(),
            fields,
            raw: clip(record.text, most).to_owned(),
            raw_paints,
            bytes: record.text.len(),
            lines: record.lines(),
            cells,
            is_context: self.is_context(block, at)?,
        })
    }
}

impl Job for Rows {
    type Output = Vec<Row>;
    const READS_POSITIONS: bool = true;

    fn run(&self, block: &Block, positions: &[u32]) -> Attempt<Vec<Row>> {
        positions.iter().map(|at| self.row(block, *at as usize)).collect()
    }

    fn merge(&self, into: &mut Vec<Row>, part: Vec<Row>) {
        into.extend(part);
    }
}

/// Finds the position of the record with this number in its source.
#[derive(Clone, Serialize, Deserialize)]
pub struct Locate(pub u64);

impl Job for Locate {
    type Output = Option<(BlockId, u32)>;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<Self::Output> {
        let position = (0..block.len()).find(|at| block.number(*at) == self.0);
        Ok(position.map(|at| (block.place.block, at as u32)))
    }

    fn merge(&self, into: &mut Self::Output, part: Self::Output) {
        *into = into.or(part);
    }
}
