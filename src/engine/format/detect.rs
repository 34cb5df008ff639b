//! Choosing a source's [`Dialect`] from its first lines.

use super::general::General;
use super::json::{self, Json};
use super::logfmt::Logfmt;
use super::table::Table;
use super::{CustomFormat, Dialect, FormatId, names, stack};
use crate::engine::base::units::format_count;
use crate::engine::base::{Error, Guess, Result};

/// Enough lines to tell formats apart, and few enough to do so for thousands of files.
const LINES: usize = 400;

/// What the user has said about a source's format.
#[derive(Clone, Copy)]
pub enum Choice<'a> {
    Detect,
    Named(&'a str),
    Custom(&'a CustomFormat),
}

pub struct Detection {
    pub dialect: Dialect,
    /// The format's name, or that of the program that is known to write it, such as `etcd`.
    pub name: &'static str,
    pub reason: String,
}

/// How many lines each format claims, and how many unclaimed ones stand on their own.
#[derive(Default)]
struct Tally {
    claimed: [usize; FormatId::ALL.len()],
    loose: usize,
}

impl Tally {
    fn add(&mut self, lines: &[&str], dialect: &Dialect) {
        for line in lines {
            match dialect.header("", line) {
                Some((id, _)) => self.claimed[id as usize] += 1,
                None => self.loose += usize::from(!stack::continues(line)),
            }
        }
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
pub fn detect(lines: &[&str], choice: Choice, syslog: bool) -> Result<Detection> {
    let all: Vec<&str> = lines.iter().copied().filter(|line| !line.trim().is_empty()).collect();
    let mut detection = detect_from(&all[..all.len().min(LINES)], choice, syslog)?;
    if !detection.dialect.headed && all.len() > LINES {
        // A long banner or stack dump can hide a log that starts further down.
        detection = detect_from(&all, choice, syslog)?;
    }
    Ok(detection)
}

fn detect_from(lines: &[&str], choice: Choice, syslog: bool) -> Result<Detection> {
    let mut dialect = Dialect { syslog, ..Dialect::default() };
    let chosen = match choice {
        Choice::Custom(custom) => {
            dialect.custom = Some(custom.clone());
            Some(FormatId::Custom)
        }
        Choice::Named(name) => Some(FormatId::from_name(name).ok_or_else(|| {
            Error::new(format!(
                "`{name}` is not a format. Choose one of: {}.",
                names().collect::<Vec<_>>().join(", ")
            ))
        })?),
        Choice::Detect => None,
    };
    dialect.table = Table::detect(lines, chosen == Some(FormatId::Table))
        .filter(|_| chosen.is_none_or(|id| id == FormatId::Table));
    dialect.json = Json::detect(lines);
    dialect.logfmt = Logfmt::detect(lines);
    // Only the lines that no particular format claims are left for the general reader to learn from.
    let (mut tally, mut remaining) = (Tally::default(), Vec::new());
    let exclusive = chosen.or(dialect.table.as_ref().map(|_| FormatId::Table));
    for line in lines {
        match dialect
            .header("", line)
            .filter(|(id, _)| chosen.is_none() && *id != FormatId::General)
        {
            Some((id, _)) => tally.claimed[id as usize] += 1,
            None => remaining.push(*line),
        }
    }
    dialect.general = General::detect(&remaining, remaining.len() * 2 > lines.len());
    if let Some(id) = exclusive {
        (dialect.primary, dialect.exclusive) = (id, true);
        (tally, remaining) = (Tally::default(), lines.to_vec());
    }
    tally.add(&remaining, &dialect);
    let levelled = || lines.iter().filter(|line| Dialect::leading_level(line).is_some()).count();
    if tally.headers() == 0 && !dialect.exclusive && levelled() * 2 > tally.loose {
        dialect.levelled = true;
        tally = Tally::default();
        tally.add(lines, &dialect);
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
        (None, true) => format!(
            "{claimed} of the first {} lines start this way",
            format_count(lines.len() as u64)
        ),
        (None, false) => "few or none of its first lines start with a time or a level".to_owned(),
    };
    dialect.headed &= dialect.primary.runs_on();
    Ok(Detection { dialect, name, reason })
}
