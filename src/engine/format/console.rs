//! zap's console encoding, which etcd 3.6 offers: time, level, logger, caller, message and a JSON object, between tabs.

use std::borrow::Cow;

use super::durations::DurationKey;
use super::json::{self, Members};
use super::trace::{Trace, etcd};
use super::{Flow, Format, Header, MORE, Visit, visit_present};
use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::time::{SECOND, Stamp};
use crate::engine::base::value::Raw;

pub struct Console;

struct Line<'a> {
    header: Header,
    logger: &'a str,
    caller: &'a str,
    message: &'a str,
    object: &'a str,
}

fn parse(record: &str) -> Option<Line<'_>> {
    let mut cursor = Cursor::new(record);
    let stamp = Stamp::read_iso(&mut cursor).or_else(|| {
        Stamp::from_epoch(cursor.take_while(|byte| byte.is_ascii_digit() || b".e+".contains(&byte)))
    })?;
    cursor.expect(b'\t')?;
    let level = Level::from_word(cursor.until([b'\t', b'\n']))?;
    cursor.expect(b'\t')?;
    let rest = first_line(cursor.rest());
    let (mut message, object) = rest
        .rsplit_once("\t{")
        .map_or((rest, ""), |(before, _)| (before, &rest[before.len() + 1..]));
    let (mut logger, mut caller) = ("", "");
    while let Some((word, after)) =
        message.split_once('\t').filter(|(word, _)| caller.is_empty() && !word.contains(' '))
    {
        *(if word.contains(':') || !logger.is_empty() { &mut caller } else { &mut logger }) = word;
        message = after;
    }
    Some(Line { header: Header::new(stamp, Some(level)), logger, caller, message, object })
}

impl Format for Console {
    fn header(&self, line: &str) -> Option<Header> {
        let Line { header, message, object, .. } = parse(line)?;
        let duration = Members::new(object)
            .find_map(|(key, value)| DurationKey::of(key)?.read(value.text, Some(SECOND)));
        Some(Header { duration, is_trace: etcd::operation(message).is_some(), ..header })
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        parse(record).map_or(record, |line| line.message).into()
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some(line) = parse(record) else { return MORE };
        json::visit_members(line.object, visit)?;
        visit_present("logger", Raw::text(line.logger), visit)?;
        visit_present("caller", Raw::text(line.caller), visit)
    }

    fn trace(&self, record: &str) -> Option<Trace> {
        parse(record).and_then(|line| etcd::parse(line.message, line.object))
    }

    #[cfg(test)]
    fn samples(&self) -> &'static [super::Sample] {
        &[super::Sample {
            text: "2025-03-07T09:15:07.250000Z\twarn\tstore\twal/wal.go:805\tslow sync\t{\"took\": \"1.4s\"}",
            reads_as: "2025-03-07T09:15:07.250Z warn 1400 <slow sync> took=1.4s logger=store caller=wal/wal.go:805",
        }]
    }
}
