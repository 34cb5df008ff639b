//! What each command does.

use std::process::ExitCode;

use super::args::{Args, Command, CompareArgs, ExportForm, FindingsArgs, QueryArgs, SourcesArgs};
use super::load::{load, load_groups};
use super::out::{Out, warn};
use super::overview::overview;
use super::{follow, report, tables};
use crate::engine::base::{Error, Result, limits};
use crate::engine::output::{Shape, json, markdown};
use crate::engine::query::Query;
use crate::engine::session::compare::{self, Side};
use crate::engine::session::{Options, Priority, Scope, Session, analysis, census, export};

/// One source with a long name must not push every message off the screen.
const WIDEST_SOURCE_COLUMN: usize = 40;

pub async fn run(args: Args, out: &mut Out) -> Result<ExitCode> {
    let options = args.reading.options()?;
    let as_json = args.json;
    match args.command {
        Command::Sources(args) => sources(args, options, as_json, out).await?,
        Command::Query(args) => query(args, options, as_json, out).await?,
        Command::Findings(args) => return findings(args, options, as_json, out).await,
        Command::Compare(args) => compare(args, options, as_json, out).await?,
        Command::Report(args) => report::run(args, options).await?,
    }
    Ok(ExitCode::SUCCESS)
}

async fn sources(args: SourcesArgs, options: Options, as_json: bool, out: &mut Out) -> Result<()> {
    let (session, scope) = load(&args.files, options).await?;
    let mut diagnosis = None;
    if args.summary {
        diagnosis = Some(analysis::diagnosis(&session, &scope.snapshot, Priority::Urgent).await?);
    }
    let sources = &scope.snapshot.sources;
    if as_json {
        out.write_data(&json::sources(sources, diagnosis.as_deref()))
    } else {
        out.write_data(&tables::sources(sources, diagnosis.as_deref()))
    }
}

async fn query(args: QueryArgs, options: Options, as_json: bool, out: &mut Out) -> Result<()> {
    let mut query = parse_query(&args.query)?;
    if let Some(records) = args.context {
        query = parse_query(&query.with_context(records))?;
    }
    let shape = match args.export {
        Some(ExportForm::Raw) => Some(Shape::Raw),
        Some(ExportForm::Ndjson) => Some(Shape::Ndjson),
        Some(ExportForm::Csv) => Some(Shape::Csv),
        Some(ExportForm::Trace) => Some(Shape::ChromeTrace),
        None if as_json => Some(Shape::Json),
        None => None,
    };
    if args.follow {
        return follow::run(&args, query, shape, options, out).await;
    }
    let (session, scope) = load(&args.files, options).await?;
    let warnings = if let Some(shape) = shape {
        let mut write = |text: &str| out.write_data(text);
        export::write(&session, &scope, &query, shape, args.limit, &mut write).await?
    } else if query.is_grouped() {
        print_table(&session, &scope, &query, args.limit, out).await?
    } else {
        print_records(&session, &scope, &query, args.limit, out).await?
    };
    // Warnings come last, where the rows do not scroll them away.
    out.flush()?;
    for warning in &warnings {
        warn(warning);
    }
    Ok(())
}

/// An error shows the query with its place marked.
pub fn parse_query(text: &str) -> Result<Query> {
    Query::parse(text).map_err(|error| {
        let span = error.span.unwrap_or_default();
        let one_line = text.replace('\n', " ");
        let indent = " ".repeat(text[..span.start].chars().count());
        let carets = "^".repeat(text[span].chars().count().max(1));
        Error::new(format!("{}\n  {one_line}\n  {indent}{carets}", error.message))
    })
}

/// Prints the groups of a query for a person, and returns its warnings.
async fn print_table(
    session: &Session,
    scope: &Scope,
    query: &Query,
    limit: Option<u64>,
    out: &mut Out,
) -> Result<Vec<String>> {
    let table = session.table_of_any_size(scope, query).await?;
    let end = table.total().min(limit.unwrap_or(u64::MAX));
    // Each batch is aligned by itself, under headings of its own.
    for start in (0..end.max(1)).step_by(limits::UNPACKED_ROWS as usize) {
        let rows =
            session.table_rows(&table, start..end.min(start + limits::UNPACKED_ROWS)).await?;
        out.write(&tables::result(&table.headings, &rows))?;
    }
    let unknown = census::unknown_fields(session, &scope.snapshot, query).await?;
    let mut warnings: Vec<String> = unknown.into_iter().map(|warning| warning.message).collect();
    warnings.extend(table.notes);
    Ok(warnings)
}

/// Prints the records of a query for a person, and returns its warnings.
async fn print_records(
    session: &Session,
    scope: &Scope,
    query: &Query,
    limit: Option<u64>,
    out: &mut Out,
) -> Result<Vec<String>> {
    let shape = Shape::Terminal { colour: out.colour(), source_width: source_column_width(scope) };
    export::write(session, scope, query, shape, limit, &mut |text| out.write(text)).await
}

/// A single source needs no column.
pub fn source_column_width(scope: &Scope) -> usize {
    if scope.snapshot.open_sources().count() <= 1 {
        return 0;
    }
    let widths = scope.snapshot.open_sources().map(|source| source.label.chars().count());
    widths.max().unwrap_or(0).min(WIDEST_SOURCE_COLUMN)
}

async fn findings(
    args: FindingsArgs,
    options: Options,
    as_json: bool,
    out: &mut Out,
) -> Result<ExitCode> {
    let (session, scope) = load(&args.files, options).await?;
    let diagnosis = analysis::diagnosis(&session, &scope.snapshot, Priority::Urgent).await?;
    let written = if as_json {
        out.write_data(&json::findings(&diagnosis))
    } else if args.post_mortem {
        out.write_data(&report::post_mortem(&session, &scope).await?)
    } else if args.markdown {
        out.write_data(&markdown::findings(&diagnosis.findings))
    } else {
        out.write(&overview(&diagnosis, out.colour()))
    };
    // The verdict stands even if the reader of the output has gone.
    if let Some(least) = args.fail_on
        && diagnosis.findings.iter().any(|finding| finding.severity >= least)
    {
        return Ok(ExitCode::FAILURE);
    }
    written?;
    Ok(ExitCode::SUCCESS)
}

async fn compare(args: CompareArgs, options: Options, as_json: bool, out: &mut Out) -> Result<()> {
    // The same log may stand on both sides.
    let options = Options { allows_repeats: true, ..options };
    let (session, [base, with]) = load_groups([&args.base, &args.with], options).await?;
    let comparison = compare::compare(&session, &Side::whole(base), &Side::whole(with)).await?;
    if as_json {
        out.write_data(&json::comparison(&comparison))
    } else {
        out.write_data(&tables::comparison(&comparison))
    }
}
