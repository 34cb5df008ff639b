//! Finding a log inside the messages of another.

use std::borrow::Cow;

use super::{Detection, Detector};
use crate::engine::base::scan::first_line;
use crate::engine::format::dialect::leading_level;
use crate::engine::format::nested::inner_line;
use crate::engine::format::{Dialect, FormatId, Header, logfmt, syslog};

/// A table's cell may hold Docker's JSON, which holds a shipper's, which holds a line.
const MOST_DEPTH: usize = 3;
/// Taking a message out of its record costs a copy, so only so many are looked at.
const MESSAGES: usize = 100;
/// A shipper mixes many programs, and it is worth looking inside if one line in this many has a
/// header.
const MOST_MESSAGES_PER_HEADER: usize = 5;
/// A time starts within this many bytes of the start of a header.
const BYTES_BEFORE_TIME: usize = 24;

impl Detector<'_> {
    /// What the messages of `outer` are written in, if they are lines of a log themselves.
    pub(super) fn detect_inner(&self, lines: &[&str], outer: &Dialect) -> Option<Detection> {
        let format = outer.format(outer.primary);
        if self.depth == MOST_DEPTH || !format.may_wrap() {
            return None;
        }
        let mut messages: Vec<Cow<str>> = Vec::new();
        let mut with_level = 0;
        for line in lines.iter().step_by(lines.len().div_ceil(MESSAGES).max(1)) {
            let Some(header) = format.header(line) else { continue };
            let message = inner_line(format, line);
            if message != *line {
                with_level += usize::from(header.level.is_some());
                messages.push(message);
            }
        }
        let lacks_levels = with_level * 2 < messages.len();
        let texts: Vec<&str> = messages.iter().map(|message| first_line(message)).collect();
        if !texts.iter().any(|text| may_have_header(text)) {
            return None;
        }

        let is_syslog = |text: &&&str| syslog::parse(text).is_some_and(|line| !line.pid.is_empty());
        let has_syslog =
            texts.iter().filter(is_syslog).count() * MOST_MESSAGES_PER_HEADER >= texts.len();
        let detector = Detector { has_syslog, depth: self.depth + 1, chosen: None, ..*self };
        let inner = detector.detect_in_sample(&texts);

        let headers: Vec<(FormatId, Header)> =
            texts.iter().filter_map(|text| inner.dialect.header("", text)).collect();
        let says_more = |(id, header): &&(FormatId, Header)| {
            header.stamp.is_some() || *id != FormatId::PLAIN || lacks_levels
        };
        let is_whole_object =
            |(id, header): &(FormatId, Header)| *id == FormatId::JSON && header.level.is_some();
        let is_common =
            headers.iter().filter(says_more).count() * MOST_MESSAGES_PER_HEADER >= texts.len();
        if is_common || headers.iter().any(is_whole_object) { Some(inner) } else { None }
    }
}

/// Most messages are sentences, and this spares their source a second detection.
fn may_have_header(text: &str) -> bool {
    text.starts_with(['{', '[', '<'])
        || leading_level(text).is_some()
        || text.bytes().take(BYTES_BEFORE_TIME).filter(u8::is_ascii_digit).count() >= "091502".len()
        || logfmt::starts_with_pair(text)
}
