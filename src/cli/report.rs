//! The `report` command, and the post-mortem of a report.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;

use super::args::ReportArgs;
use super::commands::parse_query;
use super::load::load;
use super::out::cause;
use crate::engine::base::{Error, Result};
use crate::engine::notebook::{NoStorage, Notebook, PlacedNote, PostMortem};
use crate::engine::report::{Investigation, Redaction, Viewer};
use crate::engine::session::report::{self, ReportRequest};
use crate::engine::session::{Options, Scope, Session};

#[cfg(feature = "viewer")]
const BUILT_IN_VIEWER: Option<&str> = Some(include_str!("../../dist/logfall.html"));
#[cfg(not(feature = "viewer"))]
const BUILT_IN_VIEWER: Option<&str> = None;

const NO_VIEWER: &str = "This logfall was built without the viewer, which a report needs. \
    Pass one with --viewer logfall.html: the logfall site offers it as a download, \
    and scripts/build writes it to dist/logfall.html.";

pub async fn run(args: ReportArgs, options: Options) -> Result<()> {
    // The flags are checked first, because reading the files may take long.
    let viewer = match &args.viewer {
        Some(path) => read_viewer(path).map_err(|error| {
            Error::new(format!("--viewer {}: {error}. Use the file logfall.html.", path.display()))
        })?,
        None => Viewer::new(BUILT_IN_VIEWER.ok_or_else(|| Error::new(NO_VIEWER))?)?,
    };
    if let Some(query) = &args.query {
        parse_query(query)?;
    }
    redaction(&args, &[])?;
    let (session, scope) = load(&args.files, options).await?;
    let redaction = redaction(&args, &scope.snapshot.setup.redaction_patterns)?;

    // A report that is saved again keeps its notes, its title and its query.
    let notebook = Notebook::new(Rc::new(NoStorage));
    let notes = notebook.notes(&session, &scope.snapshot).await;
    let mut investigation = latest_investigation(&scope);
    let excerpt = args.query.is_some() && !args.all;
    if let Some(query) = args.query {
        investigation.query = query;
    }
    if let Some(title) = args.title {
        investigation.title = title;
    }
    let notes = notes.iter().map(PlacedNote::offer).collect();
    let request = ReportRequest { investigation, notes, scope, excerpt, redaction };
    save(&session, &request, &viewer, &args.output).await
}

pub async fn post_mortem(session: &Rc<Session>, scope: &Scope) -> Result<String> {
    let notes = Notebook::new(Rc::new(NoStorage)).notes(session, &scope.snapshot).await;
    let Investigation { title, summary, zone, .. } = &latest_investigation(scope);
    PostMortem { title, summary, notes: &notes, dismissed: &[], zone: *zone }
        .write(session, scope)
        .await
}

fn read_viewer(path: &Path) -> Result<Viewer> {
    let html = std::fs::read_to_string(path).map_err(|error| Error::new(cause(&error)))?;
    // The site's index.html has a place for a report too, but not the WebAssembly to show it.
    if !html.contains("<script id=\"engine\"") {
        return Err(Error::new("it is not logfall's one-file viewer"));
    }
    Viewer::new(&html)
}

fn redaction(args: &ReportArgs, of_setup: &[String]) -> Result<Option<Redaction>> {
    if !args.redact && args.redact_pattern.is_empty() {
        return Ok(None);
    }
    let patterns = args.redact_pattern.iter().chain(of_setup).map(String::as_str);
    match Redaction::new(random_key(), patterns) {
        Ok(redaction) => Ok(Some(redaction)),
        Err(error) => Err(Error::new(format!("--redact-pattern: {error}"))),
    }
}

/// The standard library offers the system's randomness only as the keys of its hasher.
fn random_key() -> u128 {
    let high = RandomState::new().hash_one(0);
    let low = RandomState::new().hash_one(0);
    u128::from(high) << 64 | u128::from(low)
}

/// That of the most revised report among the files, or an empty one.
fn latest_investigation(scope: &Scope) -> Investigation {
    let saved = scope.snapshot.reports.iter().map(|report| &*report.investigation);
    saved.max_by_key(|investigation| investigation.revision).cloned().unwrap_or_default()
}

/// The report is written beside `path` and then moved, so a failure leaves what was there before.
async fn save(
    session: &Rc<Session>,
    request: &ReportRequest,
    viewer: &Viewer,
    path: &Path,
) -> Result<()> {
    let unwritable = |error: io::Error| {
        let cause = cause(&error);
        // tempfile adds the temporary file's path, which means nothing to the user.
        let cause = cause.split(" at path").next().unwrap_or_default();
        Error::new(format!("{} cannot be written: {cause}.", path.display()))
    };
    let folder = match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    };
    // tempfile's own files are private to their owner, and a report should have the usual mode.
    let mut file = tempfile::Builder::new()
        .prefix(".logfall")
        .make_in(folder, |temporary| File::create_new(temporary))
        .map_err(unwritable)?;
    let mut write = |text: &str| file.write_all(text.as_bytes()).map_err(unwritable);
    report::write(session, request, viewer, &mut write).await?;
    file.persist(path).map_err(|failed| unwritable(failed.error))?;
    Ok(())
}
