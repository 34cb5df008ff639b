//! The formats of one source, and the rule for where its records start.

use serde::{Deserialize, Serialize};

use super::general::General;
use super::json::Json;
use super::logfmt::Logfmt;
use super::table::Table;
use super::{
    CustomFormat, Format, FormatId, Header, access, capnslog, console, dotnet, envoy, haproxy,
    http_error, java_util, klog, mysql, mysql_slow, plain, postgres, syslog,
};
use crate::engine::base::level::Level;
use crate::engine::base::scan::Cursor;

/// Reports store this, so its JSON is a format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Dialect {
    /// The format of most records. Lines of the others are recognised too, unless `exclusive`.
    pub primary: FormatId,
    pub exclusive: bool,
    /// Whether a line without a header continues the record above. If not, only an indented one does.
    pub headed: bool,
    pub syslog: bool,
    /// It has no times, but its records start with a level.
    pub(super) levelled: bool,
    pub(super) json: Json,
    pub(super) logfmt: Logfmt,
    pub(super) general: General,
    pub(super) table: Option<Table>,
    pub(super) custom: Option<CustomFormat>,
}

impl Dialect {
    #[inline(always)]
    pub fn format(&self, id: FormatId) -> &dyn Format {
        match id {
            FormatId::Custom => self.custom.as_ref().map_or(&plain::Plain, |custom| custom),
            FormatId::Table => self.table.as_ref().map_or(&plain::Plain, |table| table),
            FormatId::Klog => &klog::Klog,
            FormatId::Json => &self.json,
            FormatId::Access => &access::Access,
            FormatId::Haproxy => &haproxy::Haproxy,
            FormatId::Envoy => &envoy::Envoy,
            FormatId::Dotnet => &dotnet::Dotnet,
            FormatId::JavaUtil => &java_util::JavaUtil,
            FormatId::Console => &console::Console,
            FormatId::Capnslog => &capnslog::Capnslog,
            FormatId::Postgres => &postgres::Postgres,
            FormatId::Mysql => &mysql::Mysql,
            FormatId::MysqlSlow => &mysql_slow::MysqlSlow,
            FormatId::HttpError => &http_error::HttpError,
            FormatId::Syslog => &syslog::Syslog,
            FormatId::Logfmt => &self.logfmt,
            FormatId::General => &self.general,
            FormatId::Plain => &plain::Plain,
        }
    }

    /// The only text that it takes from the log itself.
    pub fn column_names(&mut self) -> impl Iterator<Item = &mut String> {
        self.table.iter_mut().flat_map(|table| &mut table.columns)
    }

    pub(super) fn tries(&self, id: FormatId) -> bool {
        match id {
            _ if self.exclusive => id == self.primary,
            FormatId::Syslog => self.syslog,
            _ => true,
        }
    }

    /// The format and header of `line`, if it has one. `previous` is the line above it.
    #[inline(always)]
    pub fn header(&self, previous: &str, line: &str) -> Option<(FormatId, Header)> {
        // The general reader would claim the lines of many a particular format, so it never goes first.
        if self.primary != FormatId::General
            && let Some(header) = self.format(self.primary).header(line)
        {
            return (self.primary != FormatId::MysqlSlow
                || !mysql_slow::follows_time(previous, line))
            .then_some((self.primary, header));
        }
        if line.starts_with("Trace[") { None } else { self.other_header(line) }
    }

    fn other_header(&self, line: &str) -> Option<(FormatId, Header)> {
        let indented = line.starts_with([' ', '\t']);
        let candidates = if indented { &[FormatId::General][..] } else { &FormatId::ALL };
        candidates
            .iter()
            .filter(|id| self.tries(**id))
            .find_map(|id| Some((*id, self.format(*id).header(line)?)))
            .or_else(|| {
                let level = if self.levelled { Self::leading_level(line) } else { None };
                level.map(|_| (FormatId::Plain, Header { level, ..Header::default() }))
            })
    }

    /// The format and header of the record that starts on `line`, if one does. `line` is not blank.
    #[inline(always)]
    pub fn start(&self, previous: &str, line: &str) -> Option<(FormatId, Header)> {
        let plain =
            || (!self.headed && !line.starts_with([' ', '\t'])).then(|| Self::headless(line));
        self.header(previous, line).or_else(plain)
    }

    /// Where most lines start with a level, it may also be a label in lower case, as in `warn: cold`.
    pub(super) fn leading_level(line: &str) -> Option<Level> {
        let mut cursor = Cursor::new(line);
        let label = Level::from_word(cursor.take_while(|byte| byte.is_ascii_lowercase()));
        label.filter(|_| cursor.eat_str(": ")).or_else(|| Self::headless(line).1.level)
    }

    /// What a record without a header says: at most a level, in capitals at its very start.
    pub fn headless(line: &str) -> (FormatId, Header) {
        let word = Cursor::new(line.strip_prefix('[').unwrap_or(line))
            .until([b' ', b':', b']', b'\t', b'[']);
        let level = Level::from_word(word).filter(|_| !word.contains(char::is_lowercase));
        (FormatId::Plain, Header { level, ..Header::default() })
    }
}
