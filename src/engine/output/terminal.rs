//! Text for a terminal, which must never obey a log.

use std::borrow::Cow;

use chrono::SecondsFormat;

use crate::engine::base::level::Level;
use crate::engine::base::time::Instant;
use crate::engine::base::value::Value;
use crate::engine::format::MORE;
use crate::engine::index::{Attempt, Block};
use crate::engine::query::jobs::extra_to;

/// Whether a terminal could act on `c`, or it could reorder the text around it.
fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn escape_where(
    text: &str,
    unsafe_here: impl Fn(char) -> bool,
    write: impl Fn(char) -> String,
) -> Cow<'_, str> {
    if text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'))
        || !text.contains(&unsafe_here)
    {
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

/// Written straight from the text: making a [`crate::engine::query::jobs::Row`] first takes twice as long.
pub fn record(
    block: &Block,
    at: usize,
    extracted: &[(String, Value)],
    colour: bool,
    source_width: usize,
) -> Attempt<String> {
    let (record, level) = (block.record(at)?, Level::from_code(block.index.level_code(at)));
    let written = |time: Instant| time.to_date_time().to_rfc3339_opts(SecondsFormat::Millis, true);
    let time = block.index.time(at).map_or_else(|| " ".repeat(24), written);
    let source = if source_width > 0 {
        format!("{:source_width$} ", escape(&block.place.source_name))
    } else {
        String::new()
    };
    let (message, mut details) =
        (record.message(), String::with_capacity(record.text.len().min(400)));
    block
        .index
        .duration(at)
        .iter()
        .for_each(|nanos| details.extend([" (", &nanos.to_string(), ")"]));
    let is_extra = extra_to(&message, record.trace().is_some());
    let mut add = |name: &str, text: &str| {
        if is_extra(name, text) {
            details.extend([" ", name, "=", text]);
        }
        MORE
    };
    extracted.iter().for_each(|(name, value)| _ = add(name, &value.to_text()));
    record.distinct_fields(extracted, &mut |name, value| add(name, &value.to_shown()));
    details.extend(
        Some(record.lines()).filter(|lines| *lines > 1).map(|lines| format!(" [{lines} lines]")),
    );
    let dim = |text| paint(text, None, colour);
    let name = level.map_or("", Level::name);
    Ok([
        &*dim(&time),
        " ",
        &paint(name, level, colour),
        &"      "[name.len()..],
        &dim(&source),
        &escape(&message),
        &dim(&escape(&details)),
    ]
    .concat())
}
