//! The TOML files of `src/catalog`, which are compiled in.

use include_dir::{Dir, include_dir};

use super::Error;

static CATALOG: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/catalog");

pub struct CatalogFile<'a> {
    pub path: String,
    pub contents: &'a [u8],
}

impl CatalogFile<'_> {
    /// The files in one folder of the catalog, in the order of their names.
    pub fn bundled(folder: &str) -> Vec<CatalogFile<'static>> {
        let mut files = Vec::new();
        for file in CATALOG.get_dir(folder).into_iter().flat_map(Dir::files) {
            let path = format!("src/catalog/{}", file.path().display());
            if path.ends_with(".toml") {
                files.push(CatalogFile { path, contents: file.contents() });
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files
    }

    /// An error that names this file.
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(format!("{}: {cause}", self.path))
    }
}
