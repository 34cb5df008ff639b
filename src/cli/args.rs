//! Commands and flags. They are public: add to them, and change none.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand, ValueEnum};

use super::out::cause;
use crate::engine::analysis::findings::Severity;
use crate::engine::base::time::{DateOrder, Duration, Zone};
use crate::engine::base::{Error, Result};
use crate::engine::format::{self, CustomFormat};
use crate::engine::input::Encoding;
use crate::engine::input::settings::{Settings, parse_shift, parse_year};
use crate::engine::session::{Options, Setup};

const EXAMPLES: &str = "\
Examples:
  logfall sources bundle.tar.gz
  logfall query 'level>=warn -healthz' etcd.log kube-apiserver.log
  kubectl logs etcd-n1 | logfall query '| stats count(), p99(duration) by pattern' -
  kubectl logs -f web | logfall query 'level>=warn' --follow -
  logfall findings logs/ --fail-on error
  logfall compare --base good.log --with bad.log
  logfall report logs/ -o incident.html --redact

FILE is a file, a folder or an archive, or - for standard input.";

/// Search, count and diagnose logs, with no configuration.
#[derive(Parser)]
#[command(name = "logfall", version, after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
    /// Write JSON
    #[arg(long, global = true)]
    pub json: bool,
    #[command(flatten)]
    pub reading: ReadingArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the sources in the files: their format, size, records and times
    Sources(SourcesArgs),
    /// Show the records that match a query, or its statistics
    Query(QueryArgs),
    /// Say what went wrong, when and why
    Findings(FindingsArgs),
    /// Show what differs between a baseline and another run
    Compare(CompareArgs),
    /// Write one HTML file that holds the viewer and the records, and works offline
    Report(ReportArgs),
}

#[derive(clap::Args)]
pub struct SourcesArgs {
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Add what each source's program is and did; this reads the files twice
    #[arg(long)]
    pub summary: bool,
}

#[derive(clap::Args)]
pub struct QueryArgs {
    /// A filter, then any stages, such as 'duration>1s | top verb'
    #[arg(allow_hyphen_values = true)]
    pub query: String,
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Write at most this many rows
    #[arg(long, value_name = "N")]
    pub limit: Option<u64>,
    /// Also show this many records before and after each match
    #[arg(short = 'C', long, value_name = "N")]
    pub context: Option<u64>,
    /// Keep reading, and write matches as they arrive, through rotations of a file
    #[arg(short, long)]
    pub follow: bool,
    /// Write the rows in another form
    #[arg(long, value_name = "FORM", conflicts_with = "json")]
    pub export: Option<ExportForm>,
}

#[derive(clap::Args)]
pub struct FindingsArgs {
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Exit with status 1 if a finding is at least this severe
    #[arg(long, value_name = "SEVERITY", value_parser = severity_parser())]
    pub fail_on: Option<Severity>,
    /// Write Markdown, for a ticket
    #[arg(long, conflicts_with = "json")]
    pub markdown: bool,
    /// Write Markdown for a post-mortem: a report's title, summary and notes, with the findings in
    /// order of time
    #[arg(long, conflicts_with_all = ["json", "markdown"])]
    pub post_mortem: bool,
}

#[derive(clap::Args)]
pub struct CompareArgs {
    /// The baseline
    #[arg(long, required = true, num_args = 1.., value_name = "FILE")]
    pub base: Vec<PathBuf>,
    /// The run in question
    #[arg(long, required = true, num_args = 1.., value_name = "FILE")]
    pub with: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct ReportArgs {
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Where to write it
    #[arg(short, long, value_name = "OUT.html")]
    pub output: PathBuf,
    /// Keep only the records that match, and open on this query
    #[arg(long, allow_hyphen_values = true)]
    pub query: Option<String>,
    /// With --query, keep every record all the same
    #[arg(long, requires = "query")]
    pub all: bool,
    /// Replace IP and e-mail addresses, tokens, passwords and keys with pseudonyms
    #[arg(long)]
    pub redact: bool,
    /// Replace whatever matches this too; may be repeated, and implies --redact
    #[arg(long, value_name = "REGEX")]
    pub redact_pattern: Vec<String>,
    /// The report's title
    #[arg(long)]
    pub title: Option<String>,
    /// The one-file viewer (logfall.html), if not the one that is built in
    #[arg(long, value_name = "FILE")]
    pub viewer: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ExportForm {
    /// The records' text
    Raw,
    /// One JSON object to a line
    Ndjson,
    Csv,
    /// Chrome trace JSON, for Perfetto
    Trace,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadingArgs {
    /// The year of the last record of sources that state none
    #[arg(long, global = true, value_name = "N", value_parser = parse_year)]
    year: Option<i32>,
    /// The zone of times that state none, such as Europe/Berlin or +05:30
    #[arg(long, global = true, value_name = "NAME", allow_hyphen_values = true)]
    zone: Option<Zone>,
    /// How to read a date such as 03/04/25
    #[arg(long, global = true, value_name = "ORDER", value_parser = date_order_parser())]
    date_order: Option<DateOrder>,
    /// Add this to every time, such as 1.5s or -2m
    #[arg(long, global = true, value_name = "DURATION", value_parser = parse_shift)]
    #[arg(allow_hyphen_values = true)]
    shift: Option<Duration>,
    /// Read the files in this encoding, such as utf-16le, windows-1251 or shift_jis
    #[arg(long, global = true, value_name = "NAME")]
    encoding: Option<Encoding>,
    /// Read the files in this format, such as json, csv or redis; a wrong name lists them all
    #[arg(long, global = true, value_name = "NAME")]
    format: Option<String>,
    /// A TOML file with your own formats, rules and redaction patterns
    #[arg(long, global = true, value_name = "FILE")]
    setup: Option<PathBuf>,
    /// Your own format: a regular expression with groups named time, level, message, duration or
    /// any field
    #[arg(long, global = true, value_name = "REGEX", conflicts_with = "format")]
    regex: Option<String>,
    /// The layout of its time group, such as '%d.%m.%Y %H:%M:%S'
    #[arg(long, global = true, value_name = "LAYOUT", requires = "regex")]
    time_layout: Option<String>,
}

fn severity_parser() -> impl TypedValueParser<Value = Severity> {
    one_of([("info", Severity::Info), ("warn", Severity::Warn), ("error", Severity::Error)])
}

fn date_order_parser() -> impl TypedValueParser<Value = DateOrder> {
    one_of(DateOrder::ALL.map(|order| (order.code(), order)))
}

/// A parser of names that clap lists in the help, for a type of the engine, which knows no clap.
fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.map(|(name, _)| name)).map(move |given| {
        let choice = choices.iter().find(|(name, _)| *name == given);
        let (_, value) = choice.expect("clap passes only the names that it was given");
        *value
    })
}

impl ReadingArgs {
    pub fn options(self) -> Result<Options> {
        let custom = match &self.regex {
            Some(regex) => Some(
                CustomFormat::new(regex, self.time_layout.as_deref())
                    .map_err(|error| Error::new(format!("--regex: {error}.")))?,
            ),
            None => None,
        };
        let setup = self.setup.as_deref().map(read_setup).transpose()?.unwrap_or_default();
        if let Some(name) = &self.format {
            format::check_choice(name, &setup.formats)?;
        }
        let settings = Settings {
            format: self.format,
            custom,
            encoding: self.encoding,
            date_order: self.date_order,
            shift: self.shift.unwrap_or_default(),
            ..Settings::default()
        };
        Ok(Options { settings, setup, year: self.year, zone: self.zone, ..Options::default() })
    }
}

pub fn read_setup(path: &Path) -> Result<Setup> {
    let text = std::fs::read_to_string(path).map_err(|error| Error::new(cause(&error)));
    text.and_then(|text| Setup::parse(&text)).map_err(|error| {
        Error::new(format!("The setup {} cannot be used: {error}.", path.display()))
    })
}
