//! java.util.logging, which takes two lines: the time, the class and the method; then
//! `LEVEL: text`.

use std::borrow::Cow;

use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::time::Stamp;
use crate::engine::base::value::Raw;

use super::{Flow, Format, Header, MORE, Visit, pairs, visit_present};

pub struct JavaUtil;

/// `Mar 07, 2025 9:15:02 AM com.example.Oven light`
struct JavaHeading<'a> {
    stamp: Stamp,
    class: &'a str,
    method: &'a str,
}

fn heading(record: &str) -> Option<JavaHeading<'_>> {
    let mut cursor = Cursor::new(record);
    if cursor.peek_at("Mar 07".len())? != b',' {
        return None;
    }
    let stamp = Stamp::read(&mut cursor)?;
    let has_am_or_pm = record[..cursor.position()].ends_with('M');
    if !has_am_or_pm {
        return None;
    }
    cursor.expect_spaces()?;
    let origin = first_line(cursor.rest()).trim_end();
    let (class, method) = origin.split_once(char::is_whitespace).unwrap_or((origin, ""));
    if !class.contains('.') || !is_java_name(class) || !is_java_name(method) {
        return None;
    }
    Some(JavaHeading { stamp, class, method })
}

/// Whether the line after `line` has its level and message, and so starts no record.
pub fn is_heading(line: &str) -> bool {
    heading(line).is_some()
}

fn is_java_name(name: &str) -> bool {
    name.chars().all(|c| c.is_alphanumeric() || "._$<>".contains(c))
}

/// The level's name, and the text from the message on.
fn body(record: &str) -> Option<(&str, &str)> {
    let (_, body) = record.split_once('\n')?;
    body.split_once(':').filter(|(level, _)| level.chars().all(char::is_uppercase))
}

impl Format for JavaUtil {
    fn header(&self, line: &str) -> Option<Header> {
        let stamp = heading(line)?.stamp;
        Some(Header { unfinished: true, ..Header::new(stamp, None) })
    }

    fn finish(&self, record: &str, header: &mut Header) {
        let Some((level, text)) = body(record) else { return };
        header.level = if level == "CONFIG" { Some(Level::Debug) } else { Level::from_word(level) };
        header.duration = pairs::duration(first_line(text));
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        let text = body(record).map_or(record, |(_, text)| text);
        first_line(text).trim().into()
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some(JavaHeading { class, method, .. }) = heading(record) else { return MORE };
        visit("logger", Raw::text(class))?;
        visit_present("method", Raw::text(method), visit)?;
        let Some((_, text)) = body(record) else { return MORE };
        pairs::visit(text, visit)
    }
}
