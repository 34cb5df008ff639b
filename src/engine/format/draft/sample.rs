//! A definition from one line. Its header becomes groups, and the rest is the message.

use std::ops::Range;

use super::{Draft, time, value_before};
use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, closing_quote};
use crate::engine::base::units::parse_duration;
use crate::engine::base::{Error, Result};
use crate::engine::format::http_names::is_address_list;
use crate::engine::format::keys;
use crate::engine::format::request::is_method;

const DELIMITERS: &[u8] = b"|;\t~";
/// What stands between the values of a header.
const MARKS: &[u8] = b" |;\t~,=[](){}<>\"";
/// A level that comes later than this is a word of the message.
const MOST_VALUES_BEFORE_LEVEL: usize = 7;

/// A value in the line.
struct Token<'a> {
    range: Range<usize>,
    text: &'a str,
    is_time: bool,
    /// It is in brackets or quotes, or a delimiter follows it.
    is_set_off: bool,
}

pub fn draft(line: &str) -> Result<Draft> {
    let time = time::find(line);
    let tokens = tokens(line, time.as_ref().map(|time| &time.range));
    let level = tokens
        .iter()
        .take(MOST_VALUES_BEFORE_LEVEL)
        .position(|token| Level::from_word(token.text).is_some());

    // Such a format would claim the lines of every log.
    if time.is_none() && level.is_none() {
        return Err(Error::new(
            "No time and no level were found in this line. Try another, or write the format by hand.",
        ));
    }

    // The header goes on after the time and the level for as long as its values are no words.
    let known_end =
        tokens.iter().position(|token| token.is_time).max(level).map_or(0, |last| last + 1);
    let is_of_header = |token: &&Token| {
        token.is_set_off
            || line[..token.range.start].ends_with('=')
            || !is_word(token.text)
            || line[token.range.end..].starts_with('=')
    };
    let header_length = known_end + tokens[known_end..].iter().take_while(is_of_header).count();

    let mut draft = Draft::named("my-format");
    let mut end = 0;
    let mut key = None;
    for (at, token) in tokens[..header_length].iter().enumerate() {
        push_gap(&mut draft, &line[end..token.range.start]);
        end = token.range.end;
        let next = line[end..].chars().next();
        if token.is_time {
            draft.push_group("time", &time::pattern_of_example(token.text));
        } else if Some(at) == level {
            draft.push_group("level", "[A-Za-z]+");
        } else if next == Some('=') {
            draft.push_literal(token.text);
            key = Some(token.text);
            continue;
        } else if !token.text.contains(char::is_alphanumeric) && !token.is_set_off {
            draft.push_literal(token.text);
        } else {
            let name = key
                .or(name_of(token.text, &draft))
                .map_or(format!("field{}", at + 1), str::to_owned);
            let closing = line[end..].trim_start_matches(' ').chars().next();
            draft.push_group(&name, &value_before(if token.is_set_off { closing } else { next }));
        }
        key = None;
    }
    let message_start = tokens.get(header_length).map_or(line.len(), |token| token.range.start);
    push_gap(&mut draft, &line[end..message_start]);
    if message_start < line.len() {
        draft.push_group("message", ".*");
    }
    if let Some(layout) = time.and_then(|time| time.layout) {
        draft.set("time_layout", &layout);
    }
    draft.set("samples", &[line]);
    Ok(draft)
}

fn is_word(text: &str) -> bool {
    let word = text.trim_end_matches(['.', '!', '?']);
    word.starts_with(char::is_alphabetic)
        && word.chars().all(|c| c.is_alphabetic() || "'-".contains(c))
}

/// Loggers pad values to one width, so any number of spaces may stand beside a mark.
fn push_gap(draft: &mut Draft, gap: &str) {
    let mut cursor = Cursor::new(gap);
    while cursor.peek().is_some() {
        draft.push_literal(cursor.until([b' ']));
        if !cursor.take_while(|byte| byte == b' ').is_empty() {
            draft.regex += if gap.trim().is_empty() { " +" } else { " *" };
        }
    }
}

/// The name that a value's looks give it.
fn name_of(text: &str, draft: &Draft) -> Option<&'static str> {
    let follows_request = draft.has_group("request") || draft.has_group("url");
    match text.split_once(' ') {
        Some((method, _)) if is_method(method) => Some("request"),
        _ if is_method(text) => Some("method"),
        _ if text.starts_with('/') && draft.has_group("method") => Some("url"),
        _ if follows_request
            && !draft.has_group("status")
            && keys::status_level(text).is_some() =>
        {
            Some("status")
        }
        _ if is_address_list(text) => Some("client"),
        _ if parse_duration(text).is_some() => Some("duration"),
        _ => None,
    }
}

fn tokens<'a>(line: &'a str, time: Option<&Range<usize>>) -> Vec<Token<'a>> {
    let mut tokens = Vec::new();
    let mut cursor = Cursor::new(line);
    loop {
        let gap = cursor.take_while(|byte| MARKS.contains(&byte));
        let start = cursor.position();
        if start == line.len() {
            return tokens;
        }
        if let Some(time) = time.filter(|time| time.start == start) {
            cursor.advance(time.len());
            tokens.push(Token {
                range: time.clone(),
                text: &line[time.clone()],
                is_time: true,
                is_set_off: true,
            });
            continue;
        }
        // No value reaches into the time.
        let limit = time.map(|time| time.start).filter(|time| *time > start).unwrap_or(line.len());
        let (length, is_set_off) = value_at(&line[start..limit], gap);
        let text = line[start..start + length].trim_end();
        let text = text.strip_suffix(':').filter(|name| !name.is_empty()).unwrap_or(text);
        tokens.push(Token { range: start..start + text.len(), text, is_time: false, is_set_off });
        cursor.advance(length);
        // It closes the value, and must not be taken to open the next.
        if gap.ends_with('"') {
            cursor.eat(b'"');
        }
    }
}

/// The length of the value at the start of `text`, and whether it is set off. `gap` comes before it.
fn value_at(text: &str, gap: &str) -> (usize, bool) {
    let is_quoted = gap.ends_with('"') && gap.matches('"').count() % 2 == 1;
    if is_quoted && let Some(length) = closing_quote(text.as_bytes(), 0) {
        return (length, true);
    }
    let opening = gap.trim_end_matches(' ').bytes().last();
    let closing = match opening {
        Some(b'[') => Some(b']'),
        Some(b'(') => Some(b')'),
        Some(b'{') => Some(b'}'),
        Some(b'<') => Some(b'>'),
        Some(delimiter) if DELIMITERS.contains(&delimiter) => Some(delimiter),
        _ => None,
    };
    if let Some(length) = closing.and_then(|closing| text.find(char::from(closing))) {
        return (length, true);
    }
    let length = text.bytes().take_while(|byte| !MARKS.contains(byte)).count();
    let is_delimited = text.as_bytes().get(length).is_some_and(|next| DELIMITERS.contains(next));
    (length, is_delimited || text[..length].ends_with(':'))
}
