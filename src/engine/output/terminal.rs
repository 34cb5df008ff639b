//! Text for a terminal, which must never obey a log.

use std::borrow::Cow;

use chrono::SecondsFormat;

use crate::engine::base::level::Level;
use crate::engine::base::time::Duration;
use crate::engine::base::value::Value;
use crate::engine::format::MORE;
use crate::engine::index::{Attempt, Block, Record};
use crate::engine::query::jobs::extra_to;

const TIME_WIDTH: usize = "2025-03-07T09:15:02.004Z".len();
/// As wide as the longest level and a space.
const LEVEL_PADDING: &str = "      ";
/// Room for so much is made at once.
const USUAL_DETAIL_BYTES: usize = 400;

/// Whether a terminal could act on `c`, or it could reorder the text around it.
fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn escape_where(
    text: &str,
    unsafe_here: impl Fn(char) -> bool,
    write: impl Fn(char) -> String,
) -> Cow<'_, str> {
    // Looking at every byte, without stopping early, lets the compiler check many at once.
    let is_plain_ascii = text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
    if is_plain_ascii || !text.contains(&unsafe_here) {
        return text.into();
    }
    text.chars().map(|c| if unsafe_here(c) { write(c) } else { c.to_string() }).collect()
}

/// One line, with control characters written out.
pub fn escape(text: &str) -> Cow<'_, str> {
    escape_where(text, is_unsafe, |c| c.escape_default().to_string())
}

/// The same for several lines. What is escaped is written as JSON would write it, so JSON stays
/// valid.
pub fn escape_lines(text: &str) -> Cow<'_, str> {
    escape_where(
        text,
        |c| is_unsafe(c) && c != '\n' && c != '\t',
        |c| format!("\\u{:04x}", u32::from(c)),
    )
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

/// Written straight from the text: making a [`crate::engine::query::jobs::Row`] first takes twice
/// as long.
pub fn record(
    block: &Block,
    at: usize,
    extracted: &[(String, Value)],
    colour: bool,
    source_width: usize,
) -> Attempt<String> {
    let record = block.record(at)?;
    let message = record.message();
    let time = match block.index.time(at) {
        Some(time) => time.to_date_time().to_rfc3339_opts(SecondsFormat::Millis, true),
        None => " ".repeat(TIME_WIDTH),
    };
    let level = Level::from_code(block.index.level_code(at));
    let level_name = level.map_or("", Level::name);
    let source = match source_width {
        0 => String::new(),
        _ => format!("{:source_width$} ", escape(&block.place.source_label)),
    };
    let details = details(&record, &message, block.index.duration(at), extracted);
    let details = escape(&details);

    let dim = |text| paint(text, None, colour);
    let parts = [
        &*dim(&time),
        " ",
        &paint(level_name, level, colour),
        &LEVEL_PADDING[level_name.len()..],
        &dim(&source),
        &escape(&message),
        &dim(&details),
    ];
    Ok(parts.concat())
}

/// What follows the message: the duration, the fields that add something, and the number of lines.
fn details(
    record: &Record,
    message: &str,
    duration: Option<Duration>,
    extracted: &[(String, Value)],
) -> String {
    let mut details = String::with_capacity(record.text.len().min(USUAL_DETAIL_BYTES));
    if let Some(duration) = duration {
        details += &format!(" ({duration})");
    }
    let is_extra = extra_to(message, record.trace().is_some());
    let mut add = |name: &str, text: &str| {
        if is_extra(name, text) {
            details.extend([" ", name, "=", text]);
        }
    };
    for (name, value) in extracted {
        add(name, &value.to_text());
    }
    record.distinct_fields(extracted, &mut |name, value| {
        add(name, &value.to_shown());
        MORE
    });
    let lines = record.lines();
    if lines > 1 {
        details += &format!(" [{lines} lines]");
    }
    details
}
