//! The slow query log of MySQL and MariaDB: a few `#` lines of figures, then the statement.

use std::borrow::Cow;

use super::{Flow, Format, Header, MORE, Visit, visit_present};
use crate::engine::base::time::{SECOND, Stamp};
use crate::engine::base::units::scaled;
use crate::engine::base::value::Raw;

pub struct MysqlSlow;

const TIME: &str = "# Time: ";
const USER: &str = "# User@Host: ";

/// The time is left out when it has not changed. Only then does the user's line start the record.
pub fn follows_time(previous: &str, line: &str) -> bool {
    line.starts_with(USER) && previous.starts_with(TIME)
}

/// The `Name: value` pairs on the `#` lines.
fn figures(record: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = record
        .lines()
        .take_while(|line| line.starts_with('#'))
        .filter(|line| !line.starts_with(TIME) && !line.starts_with(USER));
    lines.flat_map(|line| {
        let words = line.split_whitespace();
        words.clone().zip(words.skip(1)).filter_map(|(name, value)| {
            Some((name.strip_suffix(':').filter(|_| !value.ends_with(':'))?, value))
        })
    })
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
        header.duration = figures(record)
            .find(|(name, _)| *name == "Query_time")
            .and_then(|(_, seconds)| scaled(seconds, SECOND));
        let set = || {
            record.lines().find_map(|line| {
                Stamp::from_epoch(line.strip_prefix("SET timestamp=")?.trim_end_matches(';'))
            })
        };
        header.stamp =
            header.stamp.filter(|stamp| stamp.offset.is_some()).or_else(set).or(header.stamp);
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        let statement = record.lines().filter(|line| {
            !["#", "SET timestamp=", "use "].iter().any(|start| line.starts_with(start))
        });
        statement.map(str::trim).collect::<Vec<_>>().join(" ").into()
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        if let Some((user, host)) =
            record.lines().find_map(|line| line.strip_prefix(USER)?.split_once(" @ "))
        {
            visit_present("user", Raw::text(user.split('[').next().unwrap_or(user)), visit)?;
            let host = host.split([' ', '[', ']']).find(|word| !word.is_empty());
            host.map_or(MORE, |host| visit("host", Raw::text(host)))?;
        }
        figures(record).try_for_each(|(name, value)| visit(name, Raw::bare(value)))
    }

    #[cfg(test)]
    fn samples(&self) -> &'static [super::Sample] {
        use super::Sample;
        &[
            Sample {
                text: "# Time: 2025-03-07T09:15:02.5Z\n# User@Host: ann[ann] @ shelf []  Id: 2\n# Query_time: 1.250000  Rows_sent: 3\nuse shop;\nSET timestamp=1741338901;\nSELECT jam\nFROM pantry;",
                reads_as: "2025-03-07T09:15:02.500Z - 1250 <SELECT jam FROM pantry;> user=ann host=shelf Query_time=1.25 Rows_sent=3",
            },
            Sample {
                text: "# User@Host: ann[ann] @  [10.0.0.1]\n# Query_time: 2\nSET timestamp=1741338902;\nCOMMIT;",
                reads_as: "2025-03-07T09:15:02Z - 2000 <COMMIT;> user=ann host=10.0.0.1 Query_time=2",
            },
        ]
    }
}
