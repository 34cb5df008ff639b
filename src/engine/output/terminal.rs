//! Text for a terminal, which must never obey a log.

use std::borrow::Cow;

use chrono::{DateTime, SecondsFormat};

use crate::engine::jobs::Row;
use crate::engine::level::Level;
use crate::engine::units::format_duration;

/// Whether a terminal could act on `c`, or it could reorder the text around it.
fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn escape_where(text: &str, unsafe_here: impl Fn(char) -> bool, write: impl Fn(char) -> String) -> Cow<'_, str> {
    if text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~')) || !text.contains(&unsafe_here) {
        return text.into();
    }
    text.chars().map(|c| if unsafe_here(c) { write(c) } else { c.to_string() }).collect()
}

/// One line, with control characters written out.
pub fn escape(text: &str) -> Cow<'_, str> {
    escape_where(text, is_unsafe, |c| c.escape_default().to_string())
}

/// The same for several lines. What is escaped is written as JSON would write it, so JSON stays valid.
pub fn escape_lines(text: &str) -> Cow<'_, str> {
    escape_where(text, |c| is_unsafe(c) && c != '\n' && c != '\t', |c| format!("\\u{:04x}", u32::from(c)))
}

pub fn paint(text: &str, level: Option<Level>, colour: bool) -> Cow<'_, str> {
    let code = match level {
        _ if !colour => return text.into(),
        Some(Level::Fatal) => "1;35",
        Some(Level::Error) => "31",
        Some(Level::Warn) => "33",
        Some(Level::Info) => "34",
        _ => "2",
    };
    format!("\x1b[{code}m{text}\x1b[0m").into()
}

pub fn record(row: &Row, colour: bool, source_width: usize) -> String {
    let written = |time| DateTime::from_timestamp_nanos(time).to_rfc3339_opts(SecondsFormat::Millis, true);
    let time = row.time.map_or_else(|| " ".repeat(24), written);
    let level = format!("{:5}", row.level.map_or("", Level::name));
    let source = if source_width > 0 { format!("{:source_width$} ", escape(&row.source)) } else { String::new() };
    let mut details = String::with_capacity(row.raw.len().min(400));
    row.duration.iter().for_each(|nanos| details.extend([" (", &format_duration(*nanos), ")"]));
    row.extra_fields().for_each(|(name, value)| details.extend([" ", name, "=", &value.to_text()]));
    details.extend((row.lines > 1).then(|| format!(" [{} lines]", row.lines)));
    let dim = |text| paint(text, None, colour);
    [
        &*dim(&time),
        " ",
        &paint(&level, row.level, colour),
        " ",
        &dim(&source),
        &escape(&row.message),
        &dim(&escape(&details)),
    ]
    .concat()
}
