//! PostgreSQL: a time, the site's `log_line_prefix`, then `LOG:  text`.

use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, after, clip, first_line};
use crate::engine::base::time::{Duration, MILLISECOND, Stamp};
use crate::engine::base::units::scaled;

use super::headed::{Headed, HeadedParts};

/// The two spaces after the severity are PostgreSQL's own mark.
const AFTER_SEVERITY: &str = ":  ";
/// No prefix is longer, and the bound spares a search of every foreign line to its end.
const LONGEST_PREFIX: usize = 200;

pub struct Postgres;

fn level(severity: &str) -> Option<Level> {
    match severity {
        "LOG" | "STATEMENT" | "DETAIL" | "HINT" | "CONTEXT" | "QUERY" | "LOCATION" => {
            Some(Level::Info)
        }
        "INFO" | "NOTICE" | "WARNING" | "ERROR" | "FATAL" | "PANIC" | "DEBUG" => {
            Level::from_word(severity)
        }
        _ => None,
    }
}

impl Headed for Postgres {
    fn parts<'a>(&self, record: &'a str) -> Option<HeadedParts<'a>> {
        // This rules out nearly every foreign line, for less than reading its time costs.
        after(clip(record, 2 * LONGEST_PREFIX), AFTER_SEVERITY)?;
        let mut cursor = Cursor::new(record);
        let stamp = Stamp::read_iso(&mut cursor)?;
        let rest = cursor.rest();
        let (header, _) = clip(first_line(rest), LONGEST_PREFIX).split_once(AFTER_SEVERITY)?;
        let (prefix, severity) = header.rsplit_once([' ', ':'])?;
        let level = level(severity)?;

        let pid = match prefix.split_once('[') {
            Some((_, after_bracket)) => Cursor::new(after_bracket).take_digits(),
            None => "",
        };
        let account = prefix.split([' ', ':']).find_map(|word| word.split_once('@'));
        let (user, database) = account.unwrap_or_default();
        let fields = [("severity", severity), ("pid", pid), ("user", user), ("database", database)];
        let text = &rest[header.len() + AFTER_SEVERITY.len()..];
        Some(HeadedParts { stamp, level: Some(level), fields, text })
    }

    fn duration(&self, text: &str) -> Option<Duration> {
        let (millis, _) = text.strip_prefix("duration: ")?.split_once(" ms")?;
        scaled(millis, MILLISECOND)
    }
}
