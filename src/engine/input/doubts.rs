//! Signs, in a source's first records, that something in them was not read or was only guessed.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::split::Found;
use crate::engine::base::Guess;
use crate::engine::base::scan::{clip, first_line};
use crate::engine::base::time::Date;
use crate::engine::format::{Dialect, level_scale};

/// A header's time stands within this many bytes of the start of its line.
const HEADER_BYTES: usize = 160;
/// A habit of the logger shows in this many records.
const RECORDS: usize = 50;

/// Capitals after a time that end in a T, and are no zone.
const NO_ZONES: [&str; 8] = ["GET", "PUT", "POST", "CRIT", "HOST", "TEST", "INIT", "BOOT"];

const CLOCK: &str = r"[0-9]{1,2}[:.h][0-9]{2}[:.m][0-9]{2}";

/// Its group is a date in numbers, or a day beside what may be the name of a month.
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let numbers = r"[A-Z]?[0-9]{6}(?:[0-9]{2})?|[0-9]{2,4}[-/.][0-9]{2}[-/.][0-9]{2,4}";
    let named = r"[^ 0-9]{3,}\.? +[0-9]{1,2}|[0-9]{1,2}\.? [^ 0-9]{3,}(?: [0-9]{4})?";
    compile(&format!(r"(?:^|[ \t\[])({numbers}|{named}),?[ T_-]+{CLOCK}"))
});

/// A time of day that is no part of an address, a date with its year, or both as one number.
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    let clock = r"[0-9]{1,2}(?::[0-9]{2}:|h[0-9]{2}m?)[0-9]{2}";
    let date =
        r"20[0-9]{2}[^0-9][01][0-9][^0-9][0-3][0-9]|20[0-9]{2}[01][0-9][0-3][0-9][:_]?[0-9]{6}";
    // In digits of another script, such as the full-width ones of Chinese and Japanese.
    let foreign = r"[\d&&[^0-9]]{1,2}[:：][\d&&[^0-9]]{2}[:：]";
    compile(&format!(r#"(?:^|[^0-9a-f:]|^[0-9]+:)((?:{clock}|{date}|{foreign})[^ \t"]*)"#))
});

/// Its group is an abbreviation or a name that follows a time.
static ZONE: LazyLock<Regex> = LazyLock::new(|| {
    let area = "Africa|America|Asia|Atlantic|Australia|Etc|Europe|Indian|Pacific|US";
    let zone = format!(r"[A-Z]{{2,3}}T|WITA|MSD|(?:{area})/[A-Za-z_/]+");
    compile(&format!(r"[0-9]:[0-9]{{2}}(?:[.,][0-9]+)?(?: [AP]M)? \(?({zone})(?:[^A-Za-z0-9_]|$)"))
});

fn compile(source: &str) -> Regex {
    Regex::new(source).expect("these expressions are fixed, and tested")
}

/// The first records of a source, each with its first line.
pub struct FirstRecords<'a>(Vec<(&'a Found, &'a str)>);

impl<'a> FirstRecords<'a> {
    pub fn new(content: &'a str, records: &'a [Found]) -> Self {
        let with_line = |found: &'a Found| (found, first_line(&content[found.start..]));
        Self(records.iter().take(RECORDS).map(with_line).collect())
    }

    /// What `regex` finds in the header of each record that is `wanted`.
    fn find(&self, regex: &LazyLock<Regex>, wanted: fn(&Found) -> bool) -> Vec<&'a str> {
        let lines = self.0.iter().filter(|(found, _)| wanted(found));
        let groups = lines.filter_map(|(_, line)| regex.captures(clip(line, HEADER_BYTES))?.get(1));
        groups.map(|group| group.as_str()).collect()
    }

    fn is_most(&self, count: usize) -> bool {
        count * 2 > self.0.len()
    }

    /// The word that follows most times, looks like a zone, and was not read as one.
    pub fn unread_zone(&self) -> Option<String> {
        let lacks_zone = |found: &Found| found.stamp().is_some_and(|stamp| stamp.offset.is_none());
        let mut counts = BTreeMap::<&str, usize>::new();
        for name in self.find(&ZONE, lacks_zone) {
            *counts.entry(name).or_default() += 1;
        }
        let (name, count) = counts.into_iter().max_by_key(|(_, count)| *count)?;
        if self.is_most(count) && !NO_ZONES.contains(&name) { Some(name.to_owned()) } else { None }
    }

    /// A warning, if most records seem to have a time or a date that was not read.
    pub fn unread_time(&self) -> Option<String> {
        const ADVICE: &str = "Give it a format of your own, with a time layout.";
        let times = self.find(&TIME, |found| found.stamp().is_none());
        if self.is_most(times.len()) {
            let example = times[0];
            return Some(format!(
                "It seems to have times, such as `{example}`, that were not read. {ADVICE}"
            ));
        }
        let lacks_date =
            |found: &Found| found.stamp().is_some_and(|stamp| stamp.date == Date::Absent);
        let dates = self.find(&DATE, lacks_date);
        if self.is_most(dates.len()) {
            let example = dates[0];
            return Some(format!(
                "It seems to have dates, such as `{example}`, that were not read, so its date is a \
                 guess. {ADVICE}"
            ));
        }
        None
    }

    /// A guess and a warning, if its levels are numbers whose scale nothing tells.
    pub fn guessed_levels(&self, dialect: &Dialect) -> Option<(Guess, String)> {
        let (found, line) = self.0.iter().find(|(found, _)| found.header.level.is_some())?;
        let scale = level_scale::guessed(found.format, dialect.format(found.format), line)?;
        let reason = "its levels are numbers, and nothing shows which logger's scale they follow";
        let warning = format!(
            "Its levels are numbers on an unknown scale, and were read as {scale}. If that is wrong, \
             give it a format of your own, with `levels`."
        );
        Some((Guess::new("levels", scale, reason), warning))
    }
}
