//! Rows as CSV that is safe to open in a spreadsheet.

use csv::{QuoteStyle, Terminator, WriterBuilder};

use super::json;
use crate::engine::base::level::Level;
use crate::engine::base::time::Duration;
use crate::engine::base::value::Value;
use crate::engine::query::jobs::Row;

pub const RECORD_COLUMNS: [&str; 10] =
    ["source", "record", "line", "time", "level", "message", "duration", "trace", "fields", "raw"];

/// The writer's own buffer. It is made for each row, so it is small.
const BUFFER_BYTES: usize = 512;

pub fn record(record: &Row) -> String {
    let fields = record.fields.iter().map(|(name, value)| (name.as_str(), value));
    row(&[
        Value::from(&*record.source),
        record.id.record.into(),
        record.line.into(),
        record.time.map_or(Value::Null, Value::Time),
        record.level.map(Level::name).map_or(Value::Null, Value::from),
        Value::from(&*record.message),
        record.duration.map(Duration::as_millis_f64).map_or(Value::Null, Value::Number),
        record.trace.as_ref().map_or(Value::Null, |trace| Value::from(&*trace.name)),
        Value::Json(json::object(fields)),
        Value::from(&*record.raw),
    ])
}

/// One row, with its line end.
pub fn row(cells: &[Value]) -> String {
    let texts: Vec<String> = cells.iter().map(without_formula).collect();
    // Some spreadsheets split at these too, and could then find a formula in mid-cell.
    let has_other_delimiter = texts.iter().any(|text| text.contains([';', '\t']));
    let mut writer = WriterBuilder::new()
        .quote_style(if has_other_delimiter { QuoteStyle::Always } else { QuoteStyle::Necessary })
        .terminator(Terminator::CRLF)
        .buffer_capacity(BUFFER_BYTES)
        .from_writer(Vec::new());
    writer.write_record(&texts).expect("a vector takes any row");
    let bytes = writer.into_inner().expect("a vector takes any row");
    String::from_utf8(bytes).expect("quoting keeps text whole")
}

/// A spreadsheet would run text that starts like a formula, so that gets an apostrophe in front.
fn without_formula(value: &Value) -> String {
    let text = value.to_text();
    let looks_like_formula =
        text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if looks_like_formula && !matches!(value, Value::Number(_)) {
        format!("'{text}")
    } else {
        text.into_owned()
    }
}
