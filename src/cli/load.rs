//! Reading the files of a command into a session.

use std::cell::RefCell;
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use super::args::read_setup;
use super::host::Threads;
use super::inputs::FileList;
use super::out::{ProgressLine, warn};
use crate::engine::base::units::plural;
use crate::engine::base::{Error, Result};
use crate::engine::index::{SourceInfo, Status};
use crate::engine::session::{Options, Scope, Session};

/// A bundle may have hundreds of sources without times or levels.
const MOST_NAMED_SHORTFALLS: u64 = 3;

/// A session with `paths` read into it, and the scope of all of them.
pub async fn load(paths: &[PathBuf], options: Options) -> Result<(Rc<Session>, Scope)> {
    let (session, [scope]) = load_groups([paths], options).await?;
    Ok((session, scope))
}

/// Reads each group of paths into one session, and gives a scope for each group.
pub async fn load_groups<const N: usize>(
    groups: [&[PathBuf]; N],
    mut options: Options,
) -> Result<(Rc<Session>, [Scope; N])> {
    let mut list = FileList::default();
    let mut files_of_groups: [Range<u32>; N] = std::array::from_fn(|_| 0..0);
    for (paths, files) in groups.iter().zip(&mut files_of_groups) {
        let first = list.next_number();
        for path in *paths {
            list.add(path)?;
        }
        *files = first..list.next_number();
    }
    add_setups(&list, &mut options)?;
    let session = read(list, options).await;

    let snapshot = session.snapshot();
    for (paths, files) in groups.iter().zip(&files_of_groups) {
        if !snapshot.open_sources().any(|source| files.contains(&source.id.file)) {
            return Err(nothing_opened(paths, files, &snapshot.sources));
        }
    }
    print_warnings(&snapshot.sources);
    let scopes = files_of_groups.map(|files| {
        let ids = snapshot.sources.iter().map(|source| source.id);
        let hidden = ids.filter(|id| !files.contains(&id.file)).collect();
        Scope { hidden, ..Scope::all(snapshot.clone()) }
    });
    Ok((session, scopes))
}

/// Takes up the setups that were among the files.
pub fn add_setups(list: &FileList, options: &mut Options) -> Result<()> {
    for path in &list.setups {
        // The one that the flag names has the last word.
        options.setup = read_setup(path)?.with(options.setup.entries.clone())?;
    }
    Ok(())
}

async fn read(list: FileList, options: Options) -> Rc<Session> {
    let session = Session::new(Rc::new(Threads::new(list.paths)), options);
    if let Some(line) = ProgressLine::on_terminal() {
        let line = RefCell::new(line);
        let watched = Rc::downgrade(&session);
        session.loader.on_change(move || {
            let mut line = line.borrow_mut();
            if line.is_due()
                && let Some(session) = watched.upgrade()
                && let Some(progress) = session.loader.progress()
            {
                line.show(progress);
            }
        });
    }
    session.loader.add(list.inputs).await;
    // Replacing the listener drops the line of progress, which erases it.
    session.loader.on_change(|| ());
    session
}

fn failure(source: &SourceInfo) -> Option<&str> {
    match &source.status {
        Status::Failed(message) => Some(message),
        _ => None,
    }
}

/// The error for a group of paths, with these numbers of files, in which no source could be opened.
fn nothing_opened(paths: &[PathBuf], files: &Range<u32>, sources: &[SourceInfo]) -> Error {
    let in_group = sources.iter().filter(|source| files.contains(&source.id.file));
    let failures: Vec<&str> = in_group.filter_map(failure).collect();
    if !failures.is_empty() {
        return Error::new(failures.join("\nlogfall: "));
    }
    let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
    let names = names.join(", ");
    Error::new(format!(
        "There is no log in {names}. To open a file in it all the same, name that file."
    ))
}

fn print_warnings(sources: &[SourceInfo]) {
    for message in sources.iter().filter_map(failure) {
        warn(message);
    }
    let mut little_understood = 0;
    for source in sources {
        let shortfall = source.understood.warning();
        for warning in &source.warnings {
            if Some(warning) == shortfall.as_ref() {
                little_understood += 1;
                if little_understood > MOST_NAMED_SHORTFALLS {
                    continue;
                }
            }
            warn(&format!("{}: {warning}", source.name));
        }
    }
    if little_understood > MOST_NAMED_SHORTFALLS {
        let others = plural(little_understood - MOST_NAMED_SHORTFALLS, "more source");
        warn(&format!("In {others}, most records lack a time or a level. See `logfall sources`."));
    }
}
