//! The slow query log of MySQL and MariaDB: a few `#` lines of figures, then the statement.

use std::borrow::Cow;

use crate::engine::base::time::{SECOND, Stamp};
use crate::engine::base::units::scaled;
use crate::engine::base::value::Raw;

use super::{Expected, Flow, Format, Header, MORE, Visit, visit_present};

pub struct MysqlSlow;

const TIME: &str = "# Time: ";
const USER: &str = "# User@Host: ";
const SET_TIMESTAMP: &str = "SET timestamp=";

/// The time is left out when it has not changed. Only then does the user's line start the record.
pub fn follows_time(previous: &str, line: &str) -> bool {
    line.starts_with(USER) && previous.starts_with(TIME)
}

/// The `Name: value` pairs on the `#` lines.
fn figures(record: &str) -> impl Iterator<Item = (&str, &str)> {
    let comments = record.lines().take_while(|line| line.starts_with('#'));
    comments.filter(|line| !line.starts_with(TIME) && !line.starts_with(USER)).flat_map(figures_on)
}

fn figures_on(line: &str) -> impl Iterator<Item = (&str, &str)> {
    let neighbours = line.split_whitespace().zip(line.split_whitespace().skip(1));
    neighbours.filter_map(|(word, next)| {
        let name = word.strip_suffix(':')?;
        // A name without a value is followed by the next name.
        if next.ends_with(':') { None } else { Some((name, next)) }
    })
}

fn set_timestamp(line: &str) -> Option<Stamp> {
    Stamp::from_epoch(line.strip_prefix(SET_TIMESTAMP)?.trim_end_matches(';'))
}

fn is_part_of_statement(line: &str) -> bool {
    !["#", SET_TIMESTAMP, "use "].iter().any(|start| line.starts_with(start))
}

impl Format for MysqlSlow {
    fn header(&self, line: &str) -> Option<Header> {
        let stamp = if line.starts_with(USER) {
            None
        } else {
            Some(Stamp::from_value(line.strip_prefix(TIME)?.trim())?)
        };
        Some(Header { stamp, unfinished: true, ..Header::default() })
    }

    fn finish(&self, record: &str, header: &mut Header) {
        let query_time = figures(record).find(|(name, _)| *name == "Query_time");
        header.duration = query_time.and_then(|(_, seconds)| scaled(seconds, SECOND));
        // Older servers write a local time, and then the epoch is surer.
        let has_zone = header.stamp.is_some_and(|stamp| stamp.offset.is_some());
        if !has_zone && let Some(stamp) = record.lines().find_map(set_timestamp) {
            header.stamp = Some(stamp);
        }
    }

    fn expected(&self) -> Expected {
        Expected::Time
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        let statement = record.lines().filter(|line| is_part_of_statement(line));
        statement.map(str::trim).collect::<Vec<_>>().join(" ").into()
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        // `ann[ann] @ shelf [10.0.0.1]`, where the host's name or its address may be missing.
        let account = record.lines().find_map(|line| line.strip_prefix(USER)?.split_once(" @ "));
        if let Some((user, host)) = account {
            let user = user.split('[').next().unwrap_or(user);
            visit_present("user", Raw::text(user), visit)?;
            if let Some(host) = host.split([' ', '[', ']']).find(|word| !word.is_empty()) {
                visit("host", Raw::text(host))?;
            }
        }
        for (name, value) in figures(record) {
            visit(name, Raw::bare(value))?;
        }
        MORE
    }
}
