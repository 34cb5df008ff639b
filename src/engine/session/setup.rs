//! A setup: the user's own formats, in one TOML file. `docs/formats.md` describes it.

use std::sync::Arc;

use serde::Deserialize;

use crate::engine::base::{Error, Result};
use crate::engine::format::{DefinedFormat, Definition};

/// Users keep setups, so each later version must read this one.
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    pub formats: Arc<[DefinedFormat]>,
}

/// It is read first, since a later version may have keys that this one rejects.
#[derive(Deserialize)]
struct Versioned {
    version: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SetupFile {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    format: Vec<Definition>,
}

impl Setup {
    /// An empty text is an empty setup.
    pub fn parse(text: &str) -> Result<Self> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        match from_toml::<Versioned>(text)?.version {
            Some(VERSION) => {}
            Some(other) => {
                return Err(Error::new(format!(
                    "it is of version {other}, and this logfall reads version {VERSION}. Use a later logfall"
                )));
            }
            None => return Err(Error::new(format!("it must start with `version = {VERSION}`"))),
        }
        let mut formats: Vec<DefinedFormat> = Vec::new();
        for definition in from_toml::<SetupFile>(text)?.format {
            let name = definition.name.clone();
            if formats.iter().any(|other| other.name() == name) {
                return Err(Error::new(format!("two formats are called `{name}`")));
            }
            let in_format = |error| Error::new(format!("in the format `{name}`: {error}"));
            formats.push(DefinedFormat::new(definition).map_err(in_format)?);
        }
        Ok(Self { formats: formats.into() })
    }

    /// The setup `text` with one more `[[format]]`, whose keys are `definition`.
    pub fn with_format(text: &str, definition: &str) -> String {
        let start = if text.trim().is_empty() {
            format!("version = {VERSION}")
        } else {
            text.trim_end().to_owned()
        };
        format!("{start}\n\n[[format]]\n{definition}")
    }

    /// `name`, or that with a number if a format has it already.
    pub fn unused_name(&self, name: &str) -> String {
        let numbered = (2..).map(|number| format!("{name}-{number}"));
        let mut names = std::iter::once(name.to_owned()).chain(numbered);
        names
            .find(|name| self.formats.iter().all(|format| format.name() != name))
            .unwrap_or_default()
    }
}

fn from_toml<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| Error::new(error.to_string().trim_end()))
}
