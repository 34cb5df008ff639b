//! Formats that are data: one TOML file each in `src/catalog/formats`.
//!
//! `docs/formats.md` describes the syntax.

mod definition;
mod line_regex;
#[cfg(test)]
mod tests;

use regex_automata::meta::Regex;
use regex_automata::{Anchored, Input};

use crate::engine::base::catalog::CatalogFile;
use crate::engine::base::{Error, Result};

use self::definition::CatalogFormat;

pub struct Catalog {
    formats: Vec<CatalogFormat>,
    /// All their expressions in one, so that a foreign line costs one search however many they are.
    any_header: Regex,
}

impl Catalog {
    /// No format may have one of the `reserved` names. An error names the file that is at fault.
    pub fn load(files: Vec<CatalogFile>, reserved: &[&str]) -> Result<Self> {
        let mut formats: Vec<CatalogFormat> = Vec::new();
        for file in files {
            let format =
                CatalogFormat::from_toml(file.contents).map_err(|error| file.error(error))?;
            let name = format.name.as_str();
            if reserved.contains(&name) || formats.iter().any(|other| other.name == name) {
                return Err(file.error(format!("another format is called `{name}`")));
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
