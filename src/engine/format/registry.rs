//! The formats that are written in Rust, and the numbers by which a record names its format.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{
    DefinedFormat, Format, access, catalog, cef, cmtrace, console, dotnet, envoy, haproxy,
    http_error, java_util, klog, mysql_slow, plain, postgres, span, syslog, windows_event,
};
use crate::engine::base::{Error, Result};

/// What reads the records of a format.
#[derive(Clone, Copy)]
pub(super) enum Parser {
    /// The same for every source.
    Shared(&'static dyn Format),
    // These have settings for each source, which its `Dialect` holds.
    Custom,
    Nested,
    Table,
    Json,
    Logfmt,
    General,
    /// The one at this position among the source's defined formats.
    Defined(usize),
}

/// By their public names, in the order in which they are tried on a line: the particular before the
/// general.
const BUILT_IN: &[(&str, Parser)] = &[
    ("custom", Parser::Custom),
    ("nested", Parser::Nested),
    ("csv", Parser::Table),
    ("klog", Parser::Shared(&klog::Klog)),
    ("spans", Parser::Shared(&span::Spans)),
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
    ("windows-event", Parser::Shared(&windows_event::WindowsEvent)),
    ("cef", Parser::Shared(&cef::Cef)),
    ("cmtrace", Parser::Shared(&cmtrace::Cmtrace)),
    ("syslog", Parser::Shared(&syslog::Syslog)),
    ("logfmt", Parser::Logfmt),
    ("text", Parser::General),
    ("plain", Parser::Shared(&plain::Plain)),
];

/// Reports store these formats under other names than their public ones.
const STORED_NAMES: [(FormatId, &str); 3] = [
    (FormatId::TABLE, "table"),
    (FormatId::built_in("zap-console"), "console"),
    (FormatId::GENERAL, "general"),
];

/// A defined format is stored as this and its position.
const DEFINED: &str = "defined-";
/// The first release's reports list no defined formats. They mean these, and name them.
const RELEASED_AS_BUILT_IN: [&str; 2] = ["capnslog", "mysql"];

pub(super) fn formats_of_first_release() -> Vec<DefinedFormat> {
    RELEASED_AS_BUILT_IN.into_iter().filter_map(catalog::named).cloned().collect()
}

/// A format's number within one source: the built-in ones come first, then the defined ones that
/// the source's [`Dialect`](super::Dialect) lists.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FormatId(u16);

impl FormatId {
    pub const CUSTOM: Self = Self::built_in("custom");
    pub const NESTED: Self = Self::built_in("nested");
    pub const TABLE: Self = Self::built_in("csv");
    pub const KLOG: Self = Self::built_in("klog");
    pub const JSON: Self = Self::built_in("json");
    pub const ACCESS: Self = Self::built_in("access");
    pub const MYSQL_SLOW: Self = Self::built_in("mysql-slow");
    pub const JAVA_UTIL: Self = Self::built_in("java-util");
    pub const SYSLOG: Self = Self::built_in("syslog");
    pub const LOGFMT: Self = Self::built_in("logfmt");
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

    /// In the order in which they are tried.
    pub fn all_built_in() -> impl Iterator<Item = Self> {
        (0..BUILT_IN.len()).map(Self::from_number)
    }

    pub(super) fn defined(position: usize) -> Self {
        Self::from_number(BUILT_IN.len() + position)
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
    pub fn built_in_name(self) -> Option<&'static str> {
        BUILT_IN.get(self.number()).map(|(name, _)| *name)
    }

    pub(super) fn of_built_in_name(name: &str) -> Option<Self> {
        Self::all_built_in().find(|id| id.built_in_name() == Some(name))
    }

    /// The others need more than a name.
    fn can_be_chosen(&self) -> bool {
        ![Self::CUSTOM, Self::NESTED].contains(self)
    }

    fn stored_name(self) -> String {
        let renamed = STORED_NAMES.iter().find(|(id, _)| *id == self).map(|(_, name)| *name);
        match renamed.or(self.built_in_name()) {
            Some(name) => name.to_owned(),
            None => format!("{DEFINED}{}", self.number() - BUILT_IN.len()),
        }
    }

    fn of_stored_name(name: &str) -> Option<Self> {
        if let Some(position) = name.strip_prefix(DEFINED) {
            return Some(Self::defined(position.parse::<u16>().ok()?.into()));
        }
        let renamed = STORED_NAMES.iter().find(|(_, stored)| *stored == name).map(|(id, _)| *id);
        let released = RELEASED_AS_BUILT_IN.iter().position(|released| *released == name);
        renamed.or(released.map(Self::defined)).or_else(|| Self::of_built_in_name(name))
    }

    #[inline(always)]
    pub(super) fn parser(self) -> Parser {
        match BUILT_IN.get(self.number()) {
            Some((_, parser)) => *parser,
            None => Parser::Defined(self.number() - BUILT_IN.len()),
        }
    }
}

/// The formats that a user can choose by name: their `own`, and then ours in alphabetical order.
pub fn names(own: &[DefinedFormat]) -> Vec<&str> {
    let built_in = FormatId::all_built_in().filter(FormatId::can_be_chosen);
    let mut ours: Vec<&str> = built_in.filter_map(FormatId::built_in_name).collect();
    ours.extend(catalog::formats().iter().map(DefinedFormat::name));
    ours.sort_unstable();
    let mut names: Vec<&str> = own.iter().map(DefinedFormat::name).collect();
    ours.retain(|name| !names.contains(name));
    names.extend(ours);
    names
}

/// Whether a record can have a format of this name.
pub fn check_name(name: &str) -> Result<()> {
    if FormatId::of_built_in_name(name).is_some() { Ok(()) } else { check_choice(name, &[]) }
}

/// Whether a user can choose a format of this name.
pub fn check_choice(name: &str, own: &[DefinedFormat]) -> Result<()> {
    if names(own).contains(&name) { Ok(()) } else { Err(unknown_name(name, own)) }
}

pub(super) fn unknown_name(name: &str, own: &[DefinedFormat]) -> Error {
    let known = names(own).join(", ");
    Error::new(format!("`{name}` is not a format. Choose one of: {known}."))
}

impl Default for FormatId {
    fn default() -> Self {
        Self::PLAIN
    }
}

impl fmt::Debug for FormatId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.stored_name())
    }
}

impl Serialize for FormatId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.stored_name())
    }
}

impl<'de> Deserialize<'de> for FormatId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::of_stored_name(&name)
            .ok_or_else(|| de::Error::custom(format!("`{name}` is not a format")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::format::Dialect;

    #[test]
    fn released_formats_keep_their_public_and_stored_names() {
        let renamed = [("csv", "table"), ("zap-console", "console"), ("text", "general")];
        let others = "custom klog json access haproxy envoy capnslog postgres mysql mysql-slow \
            http-error java-util dotnet syslog logfmt plain";
        for (public, stored) in others.split(' ').map(|name| (name, name)).chain(renamed) {
            check_name(public).unwrap();
            let dialect: Dialect =
                serde_json::from_str(&format!(r#"{{"primary":"{stored}"}}"#)).unwrap();
            assert_eq!(dialect.name(dialect.primary), public);
        }
    }

    #[test]
    fn every_format_crosses_to_a_worker() {
        for id in FormatId::all_built_in().chain([FormatId::defined(7)]) {
            let bytes = postcard::to_stdvec(&id).unwrap();
            assert_eq!(postcard::from_bytes::<FormatId>(&bytes).unwrap(), id);
        }
    }
}
