//! From the paths on the command line to the session's inputs.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use crate::engine::base::time::Instant;
use crate::engine::base::{Error, Result};
use crate::engine::session::Input;

pub const STANDARD_INPUT: &str = "-";

/// A file's number is its place in `paths`.
#[derive(Default)]
pub struct Inputs {
    pub paths: Vec<PathBuf>,
    pub inputs: Vec<Input>,
}

impl Inputs {
    pub fn add(&mut self, path: &Path) -> Result<()> {
        if path == Path::new(STANDARD_INPUT) {
            self.push(path, "stdin".to_owned(), 0, None, None);
            return Ok(());
        }
        let metadata = path.metadata().map_err(|error| {
            Error::new(format!(
                "{} cannot be opened: {}. Check the path.",
                path.display(),
                cause(&error)
            ))
        })?;
        let shown = shown(path);
        if !metadata.is_dir() {
            let name_start = shown.rfind('/').map_or(0, |slash| slash + 1);
            self.push(path, shown, name_start, Some(&metadata), None);
            return Ok(());
        }
        let (folder, first) = (shown.trim_end_matches('/'), self.paths.len() as u32);
        for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name() {
            // What cannot be listed is still added, so that it is reported with its cause.
            let (file, metadata) = match &entry {
                Ok(entry) if !entry.file_type().is_file() => continue,
                Ok(entry) => (entry.path(), entry.metadata().ok()),
                Err(error) if error.loop_ancestor().is_some() => continue,
                Err(error) => (error.path().unwrap_or(path), None),
            };
            let within = self::shown(file.strip_prefix(path).unwrap_or(file));
            self.push(
                file,
                format!("{folder}/{within}"),
                folder.len() + 1,
                metadata.as_ref(),
                Some(first),
            );
        }
        Ok(())
    }

    fn push(
        &mut self,
        file: &Path,
        path: String,
        name_start: usize,
        metadata: Option<&Metadata>,
        folder: Option<u32>,
    ) {
        let modified =
            metadata.and_then(|metadata| metadata.modified().ok()).unwrap_or_else(SystemTime::now);
        let modified = modified
            .duration_since(UNIX_EPOCH)
            .map_or(0, |since| i64::try_from(since.as_nanos()).unwrap_or(0));
        let modified = Instant::from_nanos(modified);
        let size = metadata.filter(|metadata| metadata.is_file()).map(Metadata::len);
        self.inputs.push(Input {
            file: self.paths.len() as u32,
            path,
            name_start,
            size,
            modified,
            folder,
        });
        self.paths.push(file.to_owned());
    }
}

fn shown(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

/// The system's words, without their error number.
pub fn cause(error: &std::io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().to_lowercase()
}
