//! Results as text: JSON, NDJSON, CSV, raw lines, Chrome traces, Markdown and lines for a terminal.

mod chrome;
pub mod json;
pub mod markdown;
pub mod terminal;

use serde::{Deserialize, Serialize};

use crate::engine::base::level::Level;
use crate::engine::base::time::Duration;
use crate::engine::base::value::Value;
use crate::engine::base::{RecordId, to_json};
use crate::engine::index::{Attempt, Block, Job};
use crate::engine::query::jobs::{Row, Rows};

/// How the rows of a result are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    /// One object with `total` and `rows`.
    Json,
    Ndjson,
    Csv,
    Raw,
    /// Trace Event JSON, which Perfetto opens.
    ChromeTrace,
    /// Aligned lines. Source names are padded to `source_width`.
    Terminal {
        colour: bool,
        source_width: usize,
    },
}

const CSV_COLUMNS: [&str; 10] =
    ["source", "record", "line", "time", "level", "message", "duration", "trace", "fields", "raw"];

impl Shape {
    /// What comes before the rows. `names` is empty where rows are whole records.
    pub fn opening(self, total: u64, names: &[&str]) -> String {
        match self {
            Self::Json => format!("{{\"total\":{total},\"rows\":[\n"),
            Self::ChromeTrace => "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n".to_owned(),
            Self::Csv => {
                csv_line(
                    (if names.is_empty() { &CSV_COLUMNS } else { names })
                        .iter()
                        .map(|name| Value::from(*name)),
                ) + "\r\n"
            }
            Self::Terminal { .. } if !names.is_empty() => {
                terminal::escape(&names.join("  ")).into_owned() + "\n"
            }
            _ => String::new(),
        }
    }

    /// What stands before every row but the first, and after every row.
    pub fn separators(self) -> (&'static str, &'static str) {
        match self {
            Self::Json | Self::ChromeTrace => (",\n", ""),
            Self::Csv => ("", "\r\n"),
            _ => ("", "\n"),
        }
    }

    pub fn closing(self, warnings: &[String]) -> String {
        match self {
            Self::Json => format!("\n],\"warnings\":{}}}\n", to_json(&warnings)),
            Self::ChromeTrace => "\n]}\n".to_owned(),
            _ => String::new(),
        }
    }

    /// Empty for a record that has no place in this shape.
    pub fn record(self, rows: &Rows, block: &Block, at: usize) -> Attempt<String> {
        let row = || rows.row(block, at);
        Ok(match self {
            Self::ChromeTrace => chrome::events(&row()?),
            _ if !rows.columns.is_empty() => self.cells(
                &rows.columns.iter().map(|column| &*column.name).collect::<Vec<_>>(),
                &row()?.cells,
            ),
            Self::Json | Self::Ndjson => json::record(&row()?),
            Self::Csv => csv_record(&row()?),
            Self::Raw => block.record(at)?.text.to_owned(),
            Self::Terminal { colour, source_width } => {
                terminal::record(block, at, &rows.extracted(block, at)?, colour, source_width)?
            }
        })
    }

    pub fn cells(self, names: &[&str], cells: &[Value]) -> String {
        let texts = || cells.iter().map(Value::to_text);
        match self {
            Self::Json | Self::Ndjson => json::object(names.iter().copied().zip(cells)),
            Self::Csv => csv_line(cells.iter().cloned()),
            Self::Raw => texts().collect::<Vec<_>>().join("\t"),
            Self::Terminal { .. } => {
                terminal::escape(&texts().collect::<Vec<_>>().join("  ")).into_owned()
            }
            Self::ChromeTrace => String::new(),
        }
    }
}

fn csv_record(row: &Row) -> String {
    csv_line([
        Value::from(&*row.source),
        row.id.record.into(),
        row.line.into(),
        row.time.map_or(Value::Null, Value::Time),
        row.level.map(Level::name).map_or(Value::Null, Value::from),
        Value::from(&*row.message),
        row.duration.map(Duration::as_millis_f64).map_or(Value::Null, Value::Number),
        row.trace.as_ref().map_or(Value::Null, |trace| Value::from(&*trace.name)),
        Value::Json(json::object(row.fields.iter().map(|(name, value)| (&**name, value)))),
        Value::from(&*row.raw),
    ])
}

fn csv_line(cells: impl IntoIterator<Item = Value>) -> String {
    let cell = |value: Value| {
        let text = value.to_text();
        // A spreadsheet would run text that starts like a formula.
        let guard = !matches!(value, Value::Number(_))
            && (text.starts_with(['\t', '\r'])
                || text.trim_start().starts_with(['=', '+', '-', '@']));
        let text = if guard { format!("'{text}") } else { text.into_owned() };
        if text.contains(['"', ',', ';', '\t', '\n', '\r']) {
            format!("\"{}\"", text.replace('"', "\"\""))
        } else {
            text
        }
    };
    cells.into_iter().map(cell).collect::<Vec<_>>().join(",")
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

    fn run(&self, block: &Block, positions: &[u32]) -> Attempt<Self::Output> {
        let write = |at: usize| Ok((block.id(at), self.shape.record(&self.rows, block, at)?));
        positions.iter().map(|at| write(*at as usize)).collect()
    }

    fn merge(&self, into: &mut Self::Output, part: Self::Output) {
        into.extend(part);
    }
}
