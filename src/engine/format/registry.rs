//! Every format that logfall knows, and the order in which they are tried on a line.
//!
//! The particular comes before the general: first the built-in formats of one program or family,
//! then the catalog's, and last the built-in ones that would claim almost any line.

use std::fmt;
use std::sync::LazyLock;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::catalog::Catalog;
use super::{
    Format, access, console, dotnet, envoy, haproxy, http_error, java_util, klog, mysql_slow,
    plain, postgres, syslog,
};
use crate::engine::base::catalog::CatalogFile;
use crate::engine::base::{Error, Result};

/// What reads the records of a format.
#[derive(Clone, Copy)]
pub(super) enum Parser {
    /// The same for every source.
    Shared(&'static dyn Format),
    // These have settings for each source, which its `Dialect` holds.
    Custom,
    Table,
    Json,
    Logfmt,
    General,
}

/// The formats that are written in Rust, by their public names. The catalog is tried before
/// [`FIRST_GENERAL`].
const BUILT_IN: &[(&str, Parser)] = &[
    ("custom", Parser::Custom),
    ("csv", Parser::Table),
    ("klog", Parser::Shared(&klog::Klog)),
    ("json", Parser::Json),
    ("access", Parser::Shared(&access::Access)),
    ("haproxy", Parser::Shared(&haproxy::Haproxy)),
    ("envoy", Parser::Shared(&envoy::Envoy)),
    ("zap-console", Parser::Shared(&console::Console)),
    ("postgres", Parser::Shared(&postgres::Postgres)),
    ("mysql-slow", Parser::Shared(&mysql_slow::MysqlSlow)),
    ("http-error", Parser::Shared(&http_error::HttpError)),
    ("java-util", Parser::Shared(&java_util::JavaUtil)),
    ("dotnet", Parser::Shared(&dotnet::Dotnet)),
    ("syslog", Parser::Shared(&syslog::Syslog)),
    ("logfmt", Parser::Logfmt),
    ("text", Parser::General),
    ("plain", Parser::Shared(&plain::Plain)),
];

const FIRST_GENERAL: FormatId = FormatId::SYSLOG;

/// Reports store these formats under other names than their public ones.
const STORED_NAMES: [(FormatId, &str); 3] = [
    (FormatId::TABLE, "table"),
    (FormatId::built_in("zap-console"), "console"),
    (FormatId::GENERAL, "general"),
];

/// The catalog is part of the program, so a fault in it is a bug, which any test of formats finds.
static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    Catalog::load(CatalogFile::bundled("formats"), &reserved_names())
        .unwrap_or_else(|error| panic!("{error}"))
});

fn reserved_names() -> Vec<&'static str> {
    let public = BUILT_IN.iter().map(|(name, _)| *name);
    let stored = STORED_NAMES.map(|(_, name)| name);
    public.chain(stored).collect()
}

/// A format's number: the built-in ones come first, then the catalog's. Numbers change as the
/// catalog grows, so a format is stored and sent by its name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FormatId(u16);

impl FormatId {
    pub const CUSTOM: Self = Self::built_in("custom");
    pub const TABLE: Self = Self::built_in("csv");
    pub const KLOG: Self = Self::built_in("klog");
    pub const JSON: Self = Self::built_in("json");
    pub const ACCESS: Self = Self::built_in("access");
    pub const HAPROXY: Self = Self::built_in("haproxy");
    pub const MYSQL_SLOW: Self = Self::built_in("mysql-slow");
    pub const SYSLOG: Self = Self::built_in("syslog");
    pub const GENERAL: Self = Self::built_in("text");
    pub const PLAIN: Self = Self::built_in("plain");

    /// For constants, where a name that is not built in fails the build.
    const fn built_in(name: &str) -> Self {
        let mut number = 0;
        while !BUILT_IN[number].0.eq_ignore_ascii_case(name) {
            number += 1;
        }
        Self(number as u16)
    }

    /// Every format, in the order in which they are tried.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::particular().chain(Self::from_catalog()).chain(Self::general())
    }

    fn particular() -> impl Iterator<Item = Self> {
        (0..FIRST_GENERAL.0).map(Self)
    }

    fn from_catalog() -> impl Iterator<Item = Self> {
        (BUILT_IN.len()..BUILT_IN.len() + CATALOG.formats().len()).map(Self::from_number)
    }

    fn general() -> impl Iterator<Item = Self> {
        (FIRST_GENERAL.0..BUILT_IN.len() as u16).map(Self)
    }

    /// The first answer that `read` gives for a format that may claim `line`.
    pub(super) fn find_for_line<T>(line: &str, read: impl Fn(Self) -> Option<T>) -> Option<T> {
        if let Some(found) = Self::particular().find_map(&read) {
            return Some(found);
        }
        if CATALOG.may_claim(line)
            && let Some(found) = Self::from_catalog().find_map(&read)
        {
            return Some(found);
        }
        Self::general().find_map(&read)
    }

    #[inline(always)]
    pub fn number(self) -> usize {
        usize::from(self.0)
    }

    /// `number` is one that [`Self::number`] gave.
    #[inline(always)]
    pub fn from_number(number: usize) -> Self {
        Self(number as u16)
    }

    /// The public name, as `--format` takes it.
    pub fn name(self) -> &'static str {
        match BUILT_IN.get(self.number()) {
            Some((name, _)) => name,
            None => &CATALOG.formats()[self.number() - BUILT_IN.len()].name,
        }
    }

    pub fn from_name(name: &str) -> Result<Self> {
        Self::all().find(|id| id.name() == name).ok_or_else(|| {
            let known = names().collect::<Vec<_>>().join(", ");
            Error::new(format!("`{name}` is not a format. Choose one of: {known}."))
        })
    }

    fn stored_name(self) -> &'static str {
        match STORED_NAMES.iter().find(|(id, _)| *id == self) {
            Some((_, name)) => name,
            None => self.name(),
        }
    }

    #[inline(always)]
    pub(super) fn parser(self) -> Parser {
        match BUILT_IN.get(self.number()) {
            Some((_, parser)) => *parser,
            None => self.catalog_parser(),
        }
    }

    #[inline(never)]
    fn catalog_parser(self) -> Parser {
        Parser::Shared(&CATALOG.formats()[self.number() - BUILT_IN.len()])
    }

    /// Whether a line without a header is the rest of a record. HAProxy's are notices of their own.
    pub fn runs_on(self) -> bool {
        self != Self::HAPROXY
    }

    #[cfg(test)]
    pub(super) fn catalog_samples(self) -> Option<&'static [String]> {
        let index = self.number().checked_sub(BUILT_IN.len())?;
        Some(&CATALOG.formats()[index].samples)
    }
}

/// The formats that a user can choose by name.
pub fn names() -> impl Iterator<Item = &'static str> {
    FormatId::all().filter(|id| *id != FormatId::CUSTOM).map(FormatId::name)
}

impl Default for FormatId {
    fn default() -> Self {
        Self::PLAIN
    }
}

impl fmt::Debug for FormatId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for FormatId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.stored_name())
    }
}

impl<'de> Deserialize<'de> for FormatId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        // The catalog comes last here, so that a worker that needs none of it does not load it.
        let mut built_in = Self::particular().chain(Self::general());
        let has_name = |id: &Self| id.stored_name() == name;
        let found = built_in.find(has_name).or_else(|| Self::from_catalog().find(has_name));
        found.ok_or_else(|| de::Error::custom(format!("`{name}` is not a format")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn released_formats_keep_their_public_and_stored_names() {
        let renamed = [("csv", "table"), ("zap-console", "console"), ("text", "general")];
        let others = "custom klog json access haproxy envoy capnslog postgres mysql mysql-slow \
            http-error java-util dotnet syslog logfmt plain";
        for (public, stored) in others.split(' ').map(|name| (name, name)).chain(renamed) {
            let id = FormatId::from_name(public).expect(public);
            let json = format!("\"{stored}\"");
            assert_eq!(serde_json::to_string(&id).unwrap(), json);
            assert_eq!(serde_json::from_str::<FormatId>(&json).unwrap(), id);
        }
    }

    #[test]
    fn every_format_crosses_to_a_worker() {
        for id in FormatId::all() {
            let bytes = postcard::to_stdvec(&id).unwrap();
            assert_eq!(postcard::from_bytes::<FormatId>(&bytes).unwrap(), id);
        }
    }
}
