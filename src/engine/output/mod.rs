//! Results as text: JSON, NDJSON, CSV, raw lines, Chrome traces, Markdown and lines for a terminal.

mod chrome;
mod csv;
pub mod json;
pub mod markdown;
pub mod terminal;

use serde::{Deserialize, Serialize};

use crate::engine::base::value::Value;
use crate::engine::base::{RecordId, to_json};
use crate::engine::index::{Attempt, Block, Job};
use crate::engine::query::jobs::Rows;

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

impl Shape {
    /// What comes before the rows. `names` is empty where rows are whole records.
    pub fn opening(self, total: u64, names: &[&str]) -> String {
        match self {
            Self::Json => format!("{{\"total\":{total},\"rows\":[\n"),
            Self::ChromeTrace => "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n".to_owned(),
            Self::Csv => {
                let names = if names.is_empty() { &csv::RECORD_COLUMNS } else { names };
                let cells: Vec<Value> = names.iter().map(|name| Value::from(*name)).collect();
                csv::row(&cells)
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
            // Its rows bring their own line ends.
            Self::Csv => ("", ""),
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
            Self::Csv => csv::record(&row()?),
            Self::Raw => block.record(at)?.text.to_owned(),
            Self::Terminal { colour, source_width } => {
                let extracted = rows.extracted(block, at)?;
                let is_context = rows.is_context(block, at)?;
                let has_colours = colour && !is_context;
                let line = terminal::record(block, at, &extracted, has_colours, source_width)?;
                if is_context { terminal::paint(&line, None, colour).into_owned() } else { line }
            }
        })
    }

    pub fn cells(self, names: &[&str], cells: &[Value]) -> String {
        let texts = || cells.iter().map(Value::to_text);
        match self {
            Self::Json | Self::Ndjson => json::object(names.iter().copied().zip(cells)),
            Self::Csv => csv::row(cells),
            Self::Raw => texts().collect::<Vec<_>>().join("\t"),
            Self::Terminal { .. } => {
                terminal::escape(&texts().collect::<Vec<_>>().join("  ")).into_owned()
            }
            Self::ChromeTrace => String::new(),
        }
    }
}

/// Writes rows in the workers, since that is most of the cost of an export.
#[derive(Clone, Serialize, Deserialize)]
pub struct Export {
    pub rows: Rows,
    pub shape: Shape,
}

impl Export {
    /// Whether a rule is to stand between the groups of a context.
    pub fn has_rules(&self) -> bool {
        self.rows.matches.is_some() && matches!(self.shape, Shape::Terminal { .. })
    }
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
