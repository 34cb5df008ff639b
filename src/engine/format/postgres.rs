//! PostgreSQL: a time, the site's `log_line_prefix`, then `LOG:  text`.

use super::headed::{Headed, Parts};
use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, clip, first_line};
use crate::engine::base::time::{Duration, MILLISECOND, Stamp};
use crate::engine::base::units::scaled;

pub struct Postgres;

impl Headed for Postgres {
    fn parts<'a>(&self, record: &'a str) -> Option<Parts<'a>> {
        let mut cursor = Cursor::new(record);
        let stamp = Stamp::read_iso(&mut cursor)?;
        let rest = cursor.rest();
        // The two spaces after the severity are PostgreSQL's own mark.
        let (before, _) = clip(first_line(rest), 200).split_once(":  ")?;
        let (prefix, severity) = before.rsplit_once([' ', ':'])?;
        let level = match severity {
            "LOG" | "STATEMENT" | "DETAIL" | "HINT" | "CONTEXT" | "QUERY" | "LOCATION" => {
                Level::Info
            }
            "INFO" | "NOTICE" | "WARNING" | "ERROR" | "FATAL" | "PANIC" | "DEBUG" => {
                Level::from_word(severity)?
            }
            _ => return None,
        };
        let pid = prefix
            .split_once('[')
            .map_or("", |(_, pid)| Cursor::new(pid).take_while(|byte| byte.is_ascii_digit()));
        let (user, database) =
            prefix.split([' ', ':']).find_map(|word| word.split_once('@')).unwrap_or_default();
        let fields = [("severity", severity), ("pid", pid), ("user", user), ("database", database)];
        Some(Parts { stamp, level: Some(level), fields, text: &rest[before.len() + 3..] })
    }

    fn duration(&self, text: &str) -> Option<Duration> {
        scaled(text.strip_prefix("duration: ")?.split_once(" ms")?.0, MILLISECOND)
    }

    #[cfg(test)]
    const SAMPLES: &'static [super::Sample] = &[super::Sample {
        text: "2025-03-07 01:15:02.123 PST [812] ann@shop LOG:  duration: 1500.25 ms  statement: SELECT jam\n\tFROM pantry",
        reads_as: "2025-03-07T09:15:02.123Z info 1500.25 <duration: 1500.25 ms  statement: SELECT jam> severity=LOG pid=812 user=ann database=shop",
    }];
}
