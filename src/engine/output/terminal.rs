//! Text for a terminal, which must never obey a log.

use std::borrow::Cow;

use crate::engine::jobs::Row;
use crate::engine::level::Level;
use crate::engine::time::Zone;
use crate::engine::units::format_duration;

/// Whether a terminal could act on `c`, or it could reorder the text around it.
fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn escape_where(text: &str, unsafe_here: impl Fn(char) -> bool, write: impl Fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(&unsafe_here) {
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

pub fn paint(text: &str, level: Option<Level>, colour: bool) -> String {
    let code = match level {
        _ if !colour => return text.to_owned(),
        Some(Level::Fatal) => "1;35",
        Some(Level::Error) => "31",
        Some(Level::Warn) => "33",
        Some(Level::Info) => "34",
        _ => "2",
    };
    format!("\x1b[{code}m{text}\x1b[0m")
}

pub fn record(row: &Row, colour: bool, source_width: usize) -> String {
    let time = row.time.map_or_else(String::new, |time| Zone::UTC.format(time, "%Y-%m-%dT%H:%M:%S%.3fZ"));
    let level = format!("{:5}", row.level.map_or("", Level::name));
    let mut line = format!("{} {} ", paint(&format!("{time:24}"), None, colour), paint(&level, row.level, colour));
    if source_width > 0 {
        line += &paint(&format!("{:source_width$} ", escape(&row.source)), None, colour);
    }
    line += &escape(&row.message);
    let duration = row.duration.map(|nanos| format!(" ({})", format_duration(nanos)));
    let fields = row.extra_fields().map(|(name, value)| format!(" {name}={}", value.to_text()));
    let more = (row.lines > 1).then(|| format!(" [{} lines]", row.lines));
    line + &paint(&escape(&duration.into_iter().chain(fields).chain(more).collect::<String>()), None, colour)
}
