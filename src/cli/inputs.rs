//! From the paths on the command line to the session's inputs.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::out::cause;
use crate::engine::base::time::Instant;
use crate::engine::base::{Error, Result};
use crate::engine::session::{Input, SETUP_BYTES, Setup};

pub const STANDARD_INPUT: &str = "-";

/// A file's number is its place in both lists.
#[derive(Default)]
pub struct FileList {
    pub paths: Vec<PathBuf>,
    pub inputs: Vec<Input>,
    /// Those that were among the files.
    pub setups: Vec<PathBuf>,
}

impl FileList {
    pub fn next_number(&self) -> u32 {
        self.paths.len() as u32
    }

    /// Adds a file, every file in a folder, or standard input.
    pub fn add(&mut self, path: &Path) -> Result<()> {
        if path == Path::new(STANDARD_INPUT) {
            self.push(path, "stdin".to_owned(), None);
            return Ok(());
        }
        let metadata = path.metadata().map_err(|error| {
            let cause = cause(&error);
            Error::new(format!("{} cannot be opened: {cause}. Check the path.", path.display()))
        })?;
        if metadata.is_dir() {
            self.add_folder(path);
        } else if is_setup(path) {
            self.setups.push(path.to_owned());
        } else {
            let input = self.push(path, with_slashes(path), Some(&metadata));
            input.name_start = input.path.rfind('/').map_or(0, |slash| slash + 1);
        }
        Ok(())
    }

    fn add_folder(&mut self, folder: &Path) {
        let prefix = format!("{}/", with_slashes(folder).trim_end_matches('/'));
        // A folder is known by the number of its first file.
        let folder_number = self.next_number();
        for entry in walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            let (path, metadata) = match &entry {
                Ok(entry) if !entry.file_type().is_file() => continue,
                Ok(entry) if is_setup(entry.path()) => {
                    self.setups.push(entry.path().to_owned());
                    continue;
                }
                Ok(entry) => (entry.path(), entry.metadata().ok()),
                Err(error) if error.loop_ancestor().is_some() => continue,
                // What cannot be listed is still added, so that it is reported with its cause.
                Err(error) => (error.path().unwrap_or(folder), None),
            };
            let name = with_slashes(path.strip_prefix(folder).unwrap_or(path));
            let input = self.push(path, format!("{prefix}{name}"), metadata.as_ref());
            input.name_start = prefix.len();
            input.folder = Some(folder_number);
        }
    }

    /// Adds an input that is in no folder and is named by all of `shown_path`.
    fn push(&mut self, path: &Path, shown_path: String, metadata: Option<&Metadata>) -> &mut Input {
        let number = self.next_number();
        self.paths.push(path.to_owned());
        self.inputs.push(Input {
            file: number,
            path: shown_path,
            name_start: 0,
            size: metadata.filter(|metadata| metadata.is_file()).map(Metadata::len),
            modified: modified_or_now(metadata),
            folder: None,
        });
        &mut self.inputs[number as usize]
    }
}

fn is_setup(path: &Path) -> bool {
    let name = with_slashes(path);
    let is_small =
        || path.metadata().is_ok_and(|file| file.is_file() && file.len() <= SETUP_BYTES as u64);
    Setup::may_be_called(&name)
        && is_small()
        && std::fs::read_to_string(path).is_ok_and(|text| Setup::is_meant(&name, &text))
}

pub fn modified_or_now(metadata: Option<&Metadata>) -> Instant {
    let modified = metadata.and_then(|metadata| metadata.modified().ok());
    let time = modified.unwrap_or_else(SystemTime::now);
    let since_1970 = time.duration_since(UNIX_EPOCH).unwrap_or_default();
    i64::try_from(since_1970.as_nanos()).map_or(Instant::EPOCH, Instant::from_nanos)
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
