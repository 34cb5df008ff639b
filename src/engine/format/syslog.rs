//! Syslog in the forms of RFC 3164 and RFC 5424, and journalctl's short forms.
//!
//! These are wrappers too: where a line's text has a header of its own, only that text becomes the
//! record.

use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::time::Stamp;

use super::headed::{Headed, HeadedParts, UNUSED};
use super::{Expected, Flow, Visit, free_text, pairs};

pub struct Syslog;

/// A part that the line lacks is empty.
pub struct SyslogLine<'a> {
    pub stamp: Stamp,
    pub level: Option<Level>,
    pub host: &'a str,
    pub unit: &'a str,
    pub pid: &'a str,
    /// RFC 5424's `[id name="value"]` blocks.
    pub data: &'a str,
    pub text: &'a str,
}

pub fn parse(line: &str) -> Option<SyslogLine<'_>> {
    let mut cursor = Cursor::new(line);
    let priority = cursor.attempt(read_priority);
    let has_version = priority.is_some() && cursor.eat_str("1 ");
    let stamp = Stamp::read(&mut cursor)?;
    cursor.expect(b' ')?;
    let level = priority.map(Level::from_syslog);
    let mut line =
        if has_version { rfc5424(cursor, stamp, level)? } else { rfc3164(cursor, stamp, level)? };
    line.text = line.text.trim_start_matches('\u{feff}');
    if line.unit == "systemd" {
        line.unit = service_in(line.text).unwrap_or(line.unit);
    }
    Some(line)
}

/// The service that one of systemd's own lines is about, named as that service's lines name it:
/// `oven.service: Failed …`, `Stopped oven.service - …` or `Failed to start oven.service`.
fn service_in(text: &str) -> Option<&str> {
    const WORDS_BEFORE_NAME: usize = 3;
    let mut words = first_line(text).split(' ').take(WORDS_BEFORE_NAME + 1);
    words.find_map(|word| word.trim_end_matches([':', '.']).strip_suffix(".service"))
}

/// `<28>`
pub(super) fn read_priority(cursor: &mut Cursor) -> Option<u32> {
    cursor.expect(b'<')?;
    let priority = cursor.digits(1, 3)?;
    cursor.expect(b'>')?;
    Some(priority)
}

/// What follows the time: `HOST UNIT PID MESSAGE-ID DATA text`, with `-` for a missing part.
fn rfc5424(mut cursor: Cursor<'_>, stamp: Stamp, level: Option<Level>) -> Option<SyslogLine<'_>> {
    let host = read_part(&mut cursor)?;
    let unit = read_part(&mut cursor)?;
    let pid = read_part(&mut cursor)?;
    let _message_id = read_part(&mut cursor)?;
    let from_data = cursor.rest();
    while cursor.bracketed().is_some() {}
    let data = &from_data[..from_data.len() - cursor.rest().len()];
    if data.is_empty() {
        cursor.eat(b'-');
    }
    cursor.eat(b' ');
    Some(SyslogLine { stamp, level, host, unit, pid, data, text: cursor.rest() })
}

fn read_part<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let word = cursor.until([b' ']);
    cursor.expect(b' ')?;
    Some(if word == "-" { "" } else { word })
}

/// What follows the time: `HOST UNIT[PID]: text`, where the host or the tag may be missing.
fn rfc3164(mut cursor: Cursor<'_>, stamp: Stamp, level: Option<Level>) -> Option<SyslogLine<'_>> {
    // Without a host, only a process id tells a tag from the first word of a sentence.
    let mut ahead = cursor;
    if let Some((unit, pid)) = read_tag(&mut ahead)
        && !pid.is_empty()
    {
        let text = ahead.rest();
        return Some(SyslogLine { stamp, level, host: "", unit, pid, data: "", text });
    }
    let host = cursor.take_while(|byte| byte.is_ascii_alphanumeric() || b"-._:".contains(&byte));
    let is_host = host.starts_with(|c: char| c.is_ascii_alphanumeric())
        && !host.ends_with(':')
        && Level::from_word(host).is_none();
    if !is_host {
        return None;
    }
    cursor.expect(b' ')?;
    let level = cursor.attempt(read_facility_and_level).or(level);
    let (unit, pid) = cursor.attempt(read_tag).unwrap_or_default();
    Some(SyslogLine { stamp, level, host, unit, pid, data: "", text: cursor.rest() })
}

/// Reads `unit[pid]: ` or `unit: `, and returns the unit and the process id.
fn read_tag<'a>(cursor: &mut Cursor<'a>) -> Option<(&'a str, &'a str)> {
    let unit = cursor.until([b'[', b':', b' ', b'\n']);
    if unit.is_empty() {
        return None;
    }
    let pid = cursor.bracketed().unwrap_or_default();
    cursor.expect(b':')?;
    if cursor.peek().is_some() {
        cursor.expect(b' ')?;
    }
    Some((unit, pid))
}

/// BusyBox and some rsyslog templates write `daemon.warn` after the host.
fn read_facility_and_level(cursor: &mut Cursor) -> Option<Level> {
    let (_facility, level) = cursor.until([b' ']).split_once('.')?;
    cursor.expect(b' ')?;
    Level::from_word(level)
}

impl Headed for Syslog {
    fn parts<'a>(&self, record: &'a str) -> Option<HeadedParts<'a>> {
        let SyslogLine { stamp, level, host, unit, pid, text, .. } = parse(record)?;
        let fields = [("host", host), ("unit", unit), ("pid", pid), UNUSED];
        Some(HeadedParts { stamp, level, fields, text })
    }

    /// The level is in the priority, which is seldom written to a file.
    fn expected(&self) -> Expected {
        Expected::Time
    }

    fn more_fields(&self, record: &str, text: &str, visit: &mut Visit) -> Flow {
        if let Some(line) = parse(record) {
            pairs::visit(line.data, visit)?;
        }
        free_text::visit(text, visit)
    }
}
