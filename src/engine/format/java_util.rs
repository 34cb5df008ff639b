//! java.util.logging, which takes two lines: the time, the class and the method; then `LEVEL: text`.

use std::borrow::Cow;

use super::{Flow, Format, Header, MORE, Visit, pairs, visit_present};
use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::time::Stamp;
use crate::engine::base::value::Raw;

pub struct JavaUtil;

/// `Mar 07, 2025 9:15:02 AM com.example.Oven light`
fn heading(record: &str) -> Option<(Stamp, &str, &str)> {
    let mut cursor = Cursor::new(record);
    (cursor.peek_at(6)? == b',').then_some(())?;
    let stamp = Stamp::read(&mut cursor)
        .filter(|_| record[..cursor.position()].ends_with('M') && cursor.spaces())?;
    let origin = first_line(cursor.rest()).trim_end();
    let (class, method) = origin.split_once(char::is_whitespace).unwrap_or((origin, ""));
    let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "._$<>".contains(c));
    (class.contains('.') && is_name(class) && is_name(method)).then_some((stamp, class, method))
}

/// The level's name, and the text from the message on.
fn body(record: &str) -> Option<(&str, &str)> {
    let (_, body) = record.split_once('\n')?;
    body.split_once(':').filter(|(level, _)| level.chars().all(char::is_uppercase))
}

impl Format for JavaUtil {
    fn header(&self, line: &str) -> Option<Header> {
        Some(Header { unfinished: true, ..Header::new(heading(line)?.0, None) })
    }

    fn finish(&self, record: &str, header: &mut Header) {
        if let Some((level, text)) = body(record) {
            header.level = Level::from_word(level).or((level == "CONFIG").then_some(Level::Debug));
            header.duration = pairs::duration(first_line(text));
        }
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        first_line(body(record).map_or(record, |(_, text)| text)).trim().into()
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some((_, class, method)) = heading(record) else { return MORE };
        visit("logger", Raw::text(class))?;
        visit_present("method", Raw::text(method), visit)?;
        body(record).map_or(MORE, |(_, text)| pairs::visit(text, visit))
    }

    #[cfg(test)]
    fn samples(&self) -> &'static [super::Sample] {
        &[super::Sample {
            text: "Mar 07, 2025 9:15:02 PM com.example.Oven$Door <init>\nSEVERE: it is stuck: tries=3\n\tat com.example.Oven.open(Oven.java:8)",
            reads_as: "2025-03-07T21:15:02Z error - <it is stuck: tries=3> logger=com.example.Oven$Door method=<init> tries=3",
        }]
    }
}
