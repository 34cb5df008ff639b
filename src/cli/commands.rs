//! What each command does.

use std::cell::RefCell;
use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::rc::Rc;

use super::args::{Args, Command, Export, Report};
use super::host::Threads;
use super::inputs::{Inputs, cause};
use super::out::{Meter, Out, warn};
use super::tables;
use crate::engine::base::{Error, Result};
use crate::engine::index::Status;
use crate::engine::notebook::{NoStorage, Notebook};
use crate::engine::output::{Shape, json, markdown};
use crate::engine::query::Query;
use crate::engine::report::{Investigation, Redaction, Viewer};
use crate::engine::session::compare::{self, Side};
use crate::engine::session::report::{self, Order};
use crate::engine::session::{Options, Priority, Scope, Session, analysis, census, export};

#[cfg(feature = "viewer")]
const VIEWER: Option<&str> = Some(include_str!("../../dist/logfall.html"));
#[cfg(not(feature = "viewer"))]
const VIEWER: Option<&str> = None;

pub async fn run(Args { command, json, reading }: Args, out: &mut Out) -> Result<ExitCode> {
    let options = reading.options()?;
    match command {
        Command::Sources { files, summary } => {
            let (session, scopes) = open(&[&files], options).await?;
            let snapshot = &scopes[0].snapshot;
            let diagnosis = if summary {
                Some(analysis::diagnosis(&session, snapshot, Priority::Urgent).await?)
            } else {
                None
            };
            let write = if json { json::sources } else { tables::sources };
            out.write_data(&write(&snapshot.sources, diagnosis.as_deref()))?;
        }
        Command::Query { query, files, limit, export } => {
            let query = parse(&query)?;
            let (session, scopes) = open(&[&files], options).await?;
            let shape = export.map(|export| match export {
                Export::Raw => Shape::Raw,
                Export::Ndjson => Shape::Ndjson,
                Export::Csv => Shape::Csv,
                Export::Trace => Shape::ChromeTrace,
            });
            let warnings = match shape.or(json.then_some(Shape::Json)) {
                Some(shape) => {
                    export::write(&session, &scopes[0], &query, shape, limit, &mut |text| {
                        out.write_data(text)
                    })
                    .await?
                }
                None => show(&session, &scopes[0], &query, limit, out).await?,
            };
            out.flush()?;
            warnings.iter().for_each(|warning| warn(warning));
        }
        Command::Findings { files, fail_on, markdown } => {
            let (session, scopes) = open(&[&files], options).await?;
            let diagnosis =
                analysis::diagnosis(&session, &scopes[0].snapshot, Priority::Urgent).await?;
            let written = match (json, markdown) {
                (true, _) => out.write_data(&json::findings(&diagnosis.findings)),
                (_, true) => out.write_data(&markdown::findings(&diagnosis.findings)),
                _ => out.write(&tables::findings(&diagnosis, out.colour())),
            };
            if fail_on.is_some_and(|least| {
                diagnosis.findings.iter().any(|finding| finding.severity >= least)
            }) {
                return Ok(ExitCode::FAILURE);
            }
            written?;
        }
        Command::Compare { base, with } => {
            let options = Options { allows_repeats: true, ..options };
            let (session, scopes) = open(&[&base, &with], options).await?;
            let [base, with] = [0, 1].map(|side| Side::whole(scopes[side].clone()));
            let comparison = compare::compare(&session, &base, &with).await?;
            out.write_data(&if json {
                json::comparison(&comparison)
            } else {
                tables::comparison(&comparison)
            })?;
        }
        Command::Report(args) => report(args, options).await?,
    }
    Ok(ExitCode::SUCCESS)
}

/// An error shows the query with its place marked.
fn parse(text: &str) -> Result<Query> {
    Query::parse(text).map_err(|Error { message, span, .. }| {
        let (span, width) = (span.unwrap_or_default(), |text: &str| text.chars().count());
        Error::new(format!(
            "{message}\n  {}\n  {}{}",
            text.replace('\n', " "),
            " ".repeat(width(&text[..span.start])),
            "^".repeat(width(&text[span]).max(1))
        ))
    })
}

/// Reads each group of files into one session, and gives a scope for each.
async fn open(groups: &[&[PathBuf]], options: Options) -> Result<(Rc<Session>, Vec<Scope>)> {
    let (mut inputs, mut numbers) = (Inputs::default(), Vec::new());
    for group in groups {
        let first = inputs.paths.len() as u32;
        group.iter().try_for_each(|path| inputs.add(path))?;
        numbers.push(first..inputs.paths.len() as u32);
    }
    let session = Session::new(Rc::new(Threads::new(inputs.paths)), options);
    if let Some(meter) = Meter::new().map(RefCell::new) {
        let watched = Rc::downgrade(&session);
        session
            .loader
            .on_change(move || meter.borrow_mut().show(|| watched.upgrade()?.loader.progress()));
    }
    session.loader.add(inputs.inputs).await;
    session.loader.on_change(|| ());

    let snapshot = session.snapshot();
    let failures = snapshot.sources.iter().filter_map(|source| {
        if let Status::Failed(message) = &source.status {
            Some((source.id.file, message))
        } else {
            None
        }
    });
    if let Some((files, group)) = numbers
        .iter()
        .zip(groups)
        .find(|(files, _)| !snapshot.open_sources().any(|source| files.contains(&source.id.file)))
    {
        let causes: Vec<&str> = failures
            .filter(|(file, _)| files.contains(file))
            .map(|(_, message)| message.as_str())
            .collect();
        let names: Vec<_> = group.iter().map(|path| path.to_string_lossy()).collect();
        return Err(Error::new(if causes.is_empty() {
            format!(
                "There is no log in {}. To open a file in it all the same, name that file.",
                names.join(", ")
            )
        } else {
            causes.join("\nlogfall: ")
        }));
    }
    failures.for_each(|(_, message)| warn(message));
    snapshot.sources.iter().for_each(|source| {
        source.warnings.iter().for_each(|warning| warn(&format!("{}: {warning}", source.name)))
    });
    let scope = |files: std::ops::Range<u32>| Scope {
        hidden: snapshot
            .sources
            .iter()
            .map(|source| source.id)
            .filter(|id| !files.contains(&id.file))
            .collect(),
        ..Scope::all(snapshot.clone())
    };
    Ok((session, numbers.into_iter().map(scope).collect()))
}

/// Prints a result for a person, and returns its warnings.
async fn show(
    session: &Session,
    scope: &Scope,
    query: &Query,
    limit: Option<u64>,
    out: &mut Out,
) -> Result<Vec<String>> {
    if query.is_grouped() {
        let table = session.table(scope, query).await?;
        out.write(&tables::result(
            &table,
            limit.and_then(|limit| usize::try_from(limit).ok()).unwrap_or(usize::MAX),
        ))?;
        return Ok(census::unknown_fields(session, &scope.snapshot, query)
            .await?
            .into_iter()
            .map(|warning| warning.message)
            .chain(table.notes)
            .collect());
    }
    let names = scope.snapshot.open_sources().map(|source| source.name.chars().count());
    let source_width = if names.clone().count() > 1 { names.max().unwrap_or(0).min(40) } else { 0 };
    export::write(
        session,
        scope,
        query,
        Shape::Terminal { colour: out.colour(), source_width },
        limit,
        &mut |text| out.write(text),
    )
    .await
}

fn viewer(path: Option<&Path>) -> Result<Viewer> {
    let Some(path) = path else {
        const MISSING: &str = "This logfall was built without the viewer, which a report needs. Pass one with --viewer logfall.html: \
            the logfall site offers it as a download, and scripts/build writes it to dist/logfall.html.";
        return Viewer::new(VIEWER.ok_or_else(|| Error::new(MISSING))?);
    };
    let html = std::fs::read_to_string(path).map_err(|error| Error::new(cause(&error)));
    let whole = html.and_then(|html| {
        if html.contains("<script id=\"engine\"") { Viewer::new(&html) } else { Viewer::new("") }
    });
    whole.map_err(|error| {
        Error::new(format!("--viewer {}: {error}. Use the file logfall.html.", path.display()))
    })
}

async fn report(args: Report, options: Options) -> Result<()> {
    let viewer = viewer(args.viewer.as_deref())?;
    args.query.as_deref().map(parse).transpose()?;
    let random = || u128::from(RandomState::new().hash_one(0));
    let redaction =
        Redaction::new(random() << 64 | random(), args.redact_pattern.iter().map(String::as_str))
            .map_err(|error| Error::new(format!("--redact-pattern: {error}")))?;
    let redaction = (args.redact || !args.redact_pattern.is_empty()).then_some(redaction);
    let (session, mut scopes) = open(&[&args.files], options).await?;

    // A report that is saved again keeps its notes.
    let scope = scopes.remove(0);
    let notebook = Notebook::new(Rc::new(NoStorage));
    let notes = notebook.notes(&session, &scope.snapshot).await;
    let reports = scope.snapshot.reports.iter().map(|report| &*report.investigation);
    let mut investigation: Investigation =
        reports.max_by_key(|saved| saved.revision).cloned().unwrap_or_default();
    let excerpt = args.query.is_some() && !args.all;
    investigation.query = args.query.unwrap_or(investigation.query);
    investigation.title = args.title.unwrap_or(investigation.title);
    let order = Order { investigation, notes, scope, excerpt, redaction };

    // It is written beside its place and moved there, so that a failure leaves what was there before.
    let unwritable = |error: std::io::Error| {
        Error::new(format!(
            "{} cannot be written: {}.",
            args.output.display(),
            cause(&error).split(" at path").next().unwrap_or_default()
        ))
    };
    let folder = args
        .output
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new()
        .prefix(".logfall")
        .make_in(folder, |path| std::fs::File::create_new(path))
        .map_err(unwritable)?;
    report::write(&session, &order, &viewer, &mut |text| {
        file.write_all(text.as_bytes()).map_err(unwritable)
    })
    .await?;
    file.persist(&args.output).map(drop).map_err(|error| unwritable(error.error))
}
