//! Choosing a source's [`Dialect`] from its first lines.

use super::general::General;
use super::json::{self, Json};
use super::logfmt::Logfmt;
use super::table::Table;
use super::{Dialect, FormatId, names, stack};
use crate::engine::settings::{Guess, Settings};
use crate::engine::units::format_count;
use crate::engine::{Error, Result};

/// Enough lines to tell formats apart, and few enough to do so for thousands of files.
const LINES: usize = 400;

pub struct Detection {
    pub dialect: Dialect,
    /// The format's name, or that of the program that is known to write it, such as `etcd`.
    pub name: &'static str,
    pub reason: String,
}

/// How many lines each format claims, and how many unclaimed ones stand on their own.
struct Tally {
    claimed: [usize; FormatId::ALL.len()],
    loose: usize,
}

impl Tally {
    fn of(lines: &[&str], dialect: &Dialect) -> Self {
        let mut tally = Self { claimed: [0; FormatId::ALL.len()], loose: 0 };
        for line in lines {
            match dialect.header("", line) {
                Some((id, _)) => tally.claimed[id as usize] += 1,
                None => tally.loose += usize::from(!stack::continues(line)),
            }
        }
        tally
    }

    fn headers(&self) -> usize {
        self.claimed.iter().sum()
    }

    fn commonest(&self) -> FormatId {
        FormatId::ALL
            .into_iter()
            .max_by_key(|id| (self.claimed[*id as usize], *id == FormatId::Plain))
            .unwrap_or_default()
    }
}

/// `lines` are free of wrappers; `syslog` says that some kept their syslog header.
pub fn detect(lines: &[&str], settings: &Settings, syslog: bool) -> Result<Detection> {
    let all: Vec<&str> = lines.iter().copied().filter(|line| !line.trim().is_empty()).collect();
    let mut detection = detect_from(&all[..all.len().min(LINES)], settings, syslog)?;
    if !detection.dialect.headed && all.len() > LINES {
        // A long banner or stack dump can hide a log that starts further down.
        detection = detect_from(&all, settings, syslog)?;
    }
    Ok(detection)
}

fn detect_from(lines: &[&str], settings: &Settings, syslog: bool) -> Result<Detection> {
    let mut dialect = Dialect { syslog, ..Dialect::default() };
    let chosen = match (&settings.custom, &settings.format) {
        (Some(_), _) => Some(FormatId::Custom),
        (None, Some(name)) => Some(FormatId::from_name(name).ok_or_else(|| {
            Error::new(format!("`{name}` is not a format. Choose one of: {}.", names().collect::<Vec<_>>().join(", ")))
        })?),
        (None, None) => None,
    };
    dialect.custom.clone_from(&settings.custom);
    dialect.table =
        Table::detect(lines, chosen == Some(FormatId::Table)).filter(|_| chosen.is_none_or(|id| id == FormatId::Table));
    dialect.json = Json::detect(lines);
    dialect.logfmt = Logfmt::detect(lines);
    let unclaimed_or_general = |line: &&str| dialect.header("", line).is_none_or(|(id, _)| id == FormatId::General);
    let remaining: Vec<&str> =
        lines.iter().copied().filter(|line| chosen.is_some() || unclaimed_or_general(line)).collect();
    dialect.general = General::detect(&remaining, remaining.len() * 2 > lines.len());
    if let Some(id) = chosen.or(dialect.table.as_ref().map(|_| FormatId::Table)) {
        (dialect.primary, dialect.exclusive) = (id, true);
    }

    let mut tally = Tally::of(lines, &dialect);
    let levelled = lines.iter().filter(|line| Dialect::headless(line).1.level.is_some()).count();
    if tally.headers() == 0 && !dialect.exclusive && levelled * 2 > tally.loose {
        dialect.levelled = true;
        tally = Tally::of(lines, &dialect);
    }
    dialect.headed = tally.headers() > 0 && tally.headers() * 50 >= tally.loose;
    if !dialect.exclusive && dialect.headed {
        dialect.primary = tally.commonest();
    }
    let name = match (dialect.primary, &dialect.table) {
        (FormatId::Json, _) => json::writer(lines),
        (FormatId::Table, Some(table)) => table.name(),
        (primary, _) => primary.name(),
    };
    let claimed = format_count(tally.claimed[dialect.primary as usize] as u64);
    let reason = match (chosen, dialect.headed) {
        (Some(_), _) => Guess::CHOSEN.to_owned(),
        (None, true) => format!("{claimed} of the first {} lines start this way", format_count(lines.len() as u64)),
        (None, false) => "few or none of its first lines start with a time or a level".to_owned(),
    };
    Ok(Detection { dialect, name, reason })
}
