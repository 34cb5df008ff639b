//! A format as it is written: in a file of the catalog, or in a user's setup.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::line_regex::LineRegex;
use crate::engine::base::level::Level;
use crate::engine::base::time::{Duration, MICROSECOND, MILLISECOND, NANOSECOND, SECOND, TimeIs};
use crate::engine::base::{Error, Result};
use crate::engine::format::time_layout;

/// `docs/formats.md` says what each key means. Setups and reports store this, so its keys may be
/// added to but not changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Definition {
    pub name: String,
    pub about: String,
    pub hints: Vec<String>,

    // Which lines start a record, and how they are taken apart.
    pub regexes: Vec<String>,
    pub columns: Vec<String>,
    pub delimiter: Delimiter,
    pub keys: Vec<String>,
    pub root: Option<String>,
    pub message_regexes: Vec<String>,
    pub one_line: bool,
    pub wraps: bool,

    // What the parts mean.
    pub time_field: Option<String>,
    pub time_layout: Option<String>,
    pub time_is: TimeIs,
    pub utc: bool,
    pub level_field: Option<String>,
    pub levels: BTreeMap<String, Level>,
    pub default_level: Option<Level>,
    pub message_fields: Vec<String>,
    pub duration_fields: Vec<String>,
    pub duration_unit: Option<DurationUnit>,

    pub samples: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Delimiter {
    #[default]
    Space,
    Comma,
    Semicolon,
    Tab,
    Bar,
}

impl Delimiter {
    pub fn byte(self) -> u8 {
        match self {
            Self::Space => b' ',
            Self::Comma => b',',
            Self::Semicolon => b';',
            Self::Tab => b'\t',
            Self::Bar => b'|',
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DurationUnit {
    Ns,
    Us,
    Ms,
    S,
}

impl DurationUnit {
    pub fn length(self) -> Duration {
        match self {
            Self::Ns => NANOSECOND,
            Self::Us => MICROSECOND,
            Self::Ms => MILLISECOND,
            Self::S => SECOND,
        }
    }
}

impl Definition {
    /// Compiles every expression, so the catalog's are checked only by its tests.
    pub fn check(&self) -> Result<()> {
        let fits_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        if self.name.is_empty() || !self.name.chars().all(fits_name) {
            return Err(Error::new("write `name` in small letters, digits and hyphens"));
        }
        if self.regexes.is_empty() == self.keys.is_empty() {
            return Err(Error::new(
                "give either `regexes` or `keys`, to tell which lines are its records",
            ));
        }
        if let Some(layout) = &self.time_layout {
            time_layout::check(layout)?;
        }
        self.check_groups(&self.regexes, !self.columns.is_empty())?;
        self.check_groups(&self.message_regexes, false)?;
        self.check_field_names()
    }

    fn check_groups(&self, sources: &[String], may_have_none: bool) -> Result<()> {
        for source in sources {
            let regex = LineRegex::cached(source)?;
            if !may_have_none && regex.group_names().next().is_none() {
                return Err(Error::new(format!(
                    "`{source}` has no named group, such as (?<time>…)"
                )));
            }
        }
        Ok(())
    }

    fn check_field_names(&self) -> Result<()> {
        let single = self.time_field.iter().chain(&self.level_field);
        let mut names = single.chain(&self.message_fields).chain(&self.duration_fields);
        match names.find(|name| !self.may_have_field(name)) {
            Some(name) => Err(Error::new(format!("no group or column is called `{name}`"))),
            None => Ok(()),
        }
    }

    /// Whether some of its records can have a field of this name.
    pub fn may_have_field(&self, name: &str) -> bool {
        !self.keys.is_empty()
            || self.columns.iter().any(|column| column == name)
            || self.regexes.iter().any(|regex| has_group(regex, name))
    }

    /// Whether each of its records should.
    pub fn always_has_field(&self, name: &str) -> bool {
        if self.columns.is_empty() {
            self.regexes.iter().all(|regex| has_group(regex, name))
        } else {
            self.may_have_field(name)
        }
    }

    pub fn time_field(&self) -> &str {
        self.time_field.as_deref().unwrap_or("time")
    }

    pub fn level_field(&self) -> &str {
        self.level_field.as_deref().unwrap_or("level")
    }
}

/// This spares compiling the expression.
pub fn has_group(regex: &str, name: &str) -> bool {
    regex.contains(&format!("<{name}>"))
}
