//! Formats that are data: one TOML file each in `src/catalog/formats`.
//!
//! `docs/formats.md` describes the syntax.

mod definition;
mod line_regex;
#[cfg(test)]
mod tests;

use include_dir::{Dir, include_dir};
use regex_automata::meta::Regex;
use regex_automata::{Anchored, Input};

use crate::engine::base::{Error, Result};

use self::definition::CatalogFormat;

static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/catalog/formats");

/// A TOML file that defines one format.
pub struct FormatFile<'a> {
    pub path: String,
    pub contents: &'a [u8],
}

pub struct Catalog {
    formats: Vec<CatalogFormat>,
    /// All their expressions in one, so that a foreign line costs one search however many they are.
    any_header: Regex,
}

impl Catalog {
    /// The files that are compiled in, in the order of their names.
    pub fn bundled_files() -> Vec<FormatFile<'static>> {
        let mut files = Vec::new();
        for file in FOLDER.files() {
            let path = format!("src/catalog/formats/{}", file.path().display());
            if path.ends_with(".toml") {
                files.push(FormatFile { path, contents: file.contents() });
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files
    }

    /// No format may have one of the `reserved` names. An error names the file that is at fault.
    pub fn load(files: Vec<FormatFile>, reserved: &[&str]) -> Result<Self> {
        let mut formats: Vec<CatalogFormat> = Vec::new();
        for FormatFile { path, contents } in files {
            let format = CatalogFormat::from_toml(contents)
                .map_err(|error| Error::new(format!("{path}: {error}")))?;
            let name = format.name.as_str();
            if reserved.contains(&name) || formats.iter().any(|other| other.name == name) {
                return Err(Error::new(format!("{path}: another format is called `{name}`")));
            }
            formats.push(format);
        }
        let sources: Vec<&str> = formats.iter().flat_map(CatalogFormat::regex_sources).collect();
        let any_header = Regex::new_many(&sources).map_err(|error| {
            Error::new(format!("the formats' expressions cannot be combined: {error}"))
        })?;
        Ok(Self { formats, any_header })
    }

    pub fn formats(&self) -> &[CatalogFormat] {
        &self.formats
    }

    /// If not, none of the formats need be tried on `line`.
    pub fn may_claim(&self, line: &str) -> bool {
        self.any_header.is_match(Input::new(line).anchored(Anchored::Yes))
    }
}
