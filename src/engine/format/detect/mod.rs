//! Choosing a source's [`Dialect`] from a sample of its lines.

mod claims;
mod inner;

use self::claims::Claims;
use super::general::General;
use super::json::{self, Json};
use super::logfmt::Logfmt;
use super::nested::Nested;
use super::table::TableFormat;
use super::{CLUSTER_STATE, CustomFormat, DefinedFormat, Dialect, FormatId, catalog, registry};
use crate::engine::base::units::format_count;
use crate::engine::base::{Guess, Result};

/// A sample is so many lines from the start, and a few runs of lines from further on. That is enough
/// to tell formats apart, and little enough to do so for thousands of files.
const FIRST_LINES: usize = 220;
const LATER_RUNS: usize = 9;
const RUN_LINES: usize = 20;

/// Beside other headers, fewer lines that start with a level may be quotations.
const LEAST_LEVELLED_LINES: usize = 3;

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
    pub name: String,
    pub guesses: Vec<Guess>,
    pub warning: Option<String>,
}

/// `lines` are free of wrappers; `has_syslog` says that some kept their syslog header. `own` are
/// the user's formats.
pub fn detect(
    lines: &[&str],
    choice: Choice,
    own: &[DefinedFormat],
    has_syslog: bool,
) -> Result<Detection> {
    let chosen = chosen_dialect(choice, own)?;
    let detector = Detector { own, chosen: chosen.as_ref(), has_syslog, depth: 0 };
    let lines: Vec<&str> = lines.iter().copied().filter(|line| !line.trim().is_empty()).collect();
    let sample = spread(&lines);
    let detection = detector.detect_in_sample(&sample);
    let is_unread = detection.dialect.primary == FormatId::PLAIN || detection.warning.is_some();
    if is_unread && sample.len() < lines.len() {
        // A banner, a stack dump or the output of a build can hide a log.
        return Ok(detector.detect_in_sample(&lines));
    }
    Ok(detection)
}

/// A dialect that reads nothing but the user's choice, if they made one.
fn chosen_dialect(choice: Choice, own: &[DefinedFormat]) -> Result<Option<Dialect>> {
    let only = |primary| Dialect { primary, exclusive: true, ..Dialect::default() };
    let name = match choice {
        Choice::Detect => return Ok(None),
        Choice::Custom(custom) => {
            return Ok(Some(Dialect { custom: Some(custom.clone()), ..only(FormatId::CUSTOM) }));
        }
        Choice::Named(name) => name,
    };
    let defined = own.iter().find(|format| format.name() == name).or_else(|| catalog::named(name));
    match (defined, FormatId::of_built_in_name(name)) {
        (Some(format), _) => {
            Ok(Some(Dialect { defined: vec![format.clone()], ..only(FormatId::defined(0)) }))
        }
        (None, Some(id)) => Ok(Some(only(id))),
        (None, None) => Err(registry::unknown_name(name, own)),
    }
}

fn spread<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    if lines.len() <= FIRST_LINES + LATER_RUNS * RUN_LINES {
        return lines.to_vec();
    }
    let (first, later) = lines.split_at(FIRST_LINES);
    let stretches = later.rchunks_exact(later.len() / LATER_RUNS).take(LATER_RUNS).rev();
    let runs = stretches.flat_map(|stretch| &stretch[stretch.len() - RUN_LINES..]);
    first.iter().chain(runs).copied().collect()
}

#[derive(Clone, Copy)]
struct Detector<'a> {
    own: &'a [DefinedFormat],
    chosen: Option<&'a Dialect>,
    has_syslog: bool,
    /// Inside how many other logs the lines are.
    depth: usize,
}

impl Detector<'_> {
    fn detect_in_sample(&self, lines: &[&str]) -> Detection {
        let mut dialect = match self.chosen {
            Some(chosen) => chosen.clone(),
            None => Dialect::for_any_of(lines, self.own),
        };
        dialect.syslog = self.has_syslog;
        dialect.json = Json::detect(lines);
        dialect.logfmt = Logfmt::detect(lines);
        let claims = match self.chosen {
            Some(_) => read_as_chosen(lines, &mut dialect),
            None => self.read_as_detected(lines, &mut dialect),
        };
        if claims.has_enough_headers() && !dialect.exclusive {
            dialect.primary = claims.commonest();
        }
        let has_whole_records = claims.has_whole_records(dialect.levelled)
            || (dialect.exclusive && claims.has_enough_headers());
        dialect.headed = has_whole_records && dialect.format(dialect.primary).runs_on();

        let mut detection = self.describe(dialect, &claims, lines);
        // Events quote logs, and are none.
        let may_nest = !detection.dialect.has_defined(CLUSTER_STATE);
        if may_nest && let Some(inner) = self.detect_inner(lines, &detection.dialect) {
            nest(&mut detection, inner);
        }
        detection
    }

    fn read_as_detected(&self, lines: &[&str], dialect: &mut Dialect) -> Claims {
        // A table has a line for its header, so it cannot be inside messages.
        let may_be_table = self.depth == 0;
        let has_defined_header = |line: &&&str| dialect.defined_header(line).is_some();
        let is_mostly_defined = lines.iter().filter(has_defined_header).count() * 2 >= lines.len();
        let lines_above_records = lines.iter().take_while(|line| !has_defined_header(line)).count();
        if may_be_table
            && !is_mostly_defined
            && let Some(table) = TableFormat::detect(lines, lines_above_records)
        {
            return read_as_table(table, lines, dialect);
        }
        let claims = read_as_any(lines, dialect);
        // The general reader does well on `time | level | message`, whose message may hold a bar.
        let delimiters: &[u8] = match claims.commonest() {
            FormatId::PLAIN => b",;\t|",
            FormatId::GENERAL => b",;\t",
            _ => b"",
        };
        if may_be_table && let Some(table) = TableFormat::detect_without_header(lines, delimiters) {
            return read_as_table(table, lines, dialect);
        }
        claims
    }

    fn describe(&self, dialect: Dialect, claims: &Claims, lines: &[&str]) -> Detection {
        let name = match (dialect.primary, &dialect.table) {
            (FormatId::JSON, _) => json::writer(lines),
            (FormatId::TABLE, Some(table)) => table.name(),
            (primary, _) => dialect.name(primary),
        };
        let seen = format_count(lines.len() as u64);
        let reason = if self.chosen.is_some() {
            Guess::CHOSEN.to_owned()
        } else if claims.has_enough_headers() {
            let claimed = format_count(claims.count(dialect.primary) as u64);
            format!("{claimed} of {seen} sampled lines start this way")
        } else {
            "few or none of the sampled lines start with a time or a level".to_owned()
        };
        let mut warning = None;
        if self.chosen.is_some() && dialect.primary != FormatId::PLAIN && claims.headers() == 0 {
            warning = Some(format!(
                "The format `{name}` matches none of {seen} sampled lines, so they are read as plain \
                 text. Correct it, or have the format detected."
            ));
        }
        Detection {
            name: name.to_owned(),
            guesses: vec![Guess::new("format", name, reason)],
            warning,
            dialect,
        }
    }
}

/// Has the records of `outer` read together with the log that is in their messages.
fn nest(outer: &mut Detection, inner: Detection) {
    let mut names = vec![inner.name];
    names.extend(inner.guesses.into_iter().skip(1).map(|guess| guess.value));
    let reason = "its messages are lines of a log themselves";
    outer.guesses.push(Guess::new("inner format", names.join(", then "), reason));
    let nested = Nested { outer: outer.dialect.clone(), inner: inner.dialect };
    outer.dialect.nested = Some(Box::new(nested));
    outer.dialect.primary = FormatId::NESTED;
}

fn read_as_chosen(lines: &[&str], dialect: &mut Dialect) -> Claims {
    match dialect.primary {
        FormatId::TABLE => dialect.table = TableFormat::detect_any(lines),
        FormatId::GENERAL => dialect.general = General::detect(lines, true),
        _ => {}
    }
    Claims::of(lines, dialect)
}

fn read_as_table(table: TableFormat, lines: &[&str], dialect: &mut Dialect) -> Claims {
    *dialect = Dialect {
        primary: FormatId::TABLE,
        exclusive: true,
        table: Some(table),
        ..Dialect::default()
    };
    Claims::of(lines, dialect)
}

/// Sets `dialect` up for a source in which each line may be of any format.
fn read_as_any(lines: &[&str], dialect: &mut Dialect) -> Claims {
    // The general reader learns only from the lines that no particular format claims.
    let format_of = |dialect: &Dialect, line: &str| dialect.header("", line).map(|(id, _)| id);
    let particular: Vec<Option<FormatId>> = lines
        .iter()
        .map(|line| format_of(dialect, line).filter(|id| *id != FormatId::GENERAL))
        .collect();
    let unclaimed = lines.iter().zip(&particular).filter(|(_, format)| format.is_none());
    let remaining: Vec<&str> = unclaimed.map(|(line, _)| *line).collect();
    dialect.general = General::detect(&remaining, remaining.len() * 2 > lines.len());

    let formats = lines
        .iter()
        .zip(particular)
        .map(|(line, format)| format.or_else(|| format_of(dialect, line)));
    let claims = Claims::from_formats(lines, formats);
    let has_enough_levels =
        claims.headers() == 0 || claims.loose_with_level >= LEAST_LEVELLED_LINES;
    // The second line of each of its records starts with a level.
    let is_java_util = claims.commonest() == FormatId::JAVA_UTIL;
    if claims.loose_with_level * 2 > claims.loose && has_enough_levels && !is_java_util {
        dialect.levelled = true;
        return Claims::of(lines, dialect);
    }
    claims
}
