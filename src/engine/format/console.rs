//! zap's console encoding, which etcd 3.6 offers: time, level, logger, caller, message and a JSON
//! object, between tabs.

use std::borrow::Cow;

use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::time::{SECOND, Stamp};
use crate::engine::base::value::Raw;

use super::durations::DurationKey;
use super::json::{self, Members};
use super::trace::{Trace, etcd};
use super::{Flow, Format, Header, MORE, Visit, visit_present};

pub struct Console;

struct ConsoleLine<'a> {
    header: Header,
    logger: &'a str,
    caller: &'a str,
    message: &'a str,
    object: &'a str,
}

fn parse(record: &str) -> Option<ConsoleLine<'_>> {
    let mut cursor = Cursor::new(record);
    let stamp = Stamp::read_iso(&mut cursor).or_else(|| {
        let epoch = cursor.take_while(|byte| byte.is_ascii_digit() || b".e+".contains(&byte));
        Stamp::from_epoch(epoch)
    })?;
    cursor.expect(b'\t')?;
    let level = Level::from_word(cursor.until([b'\t', b'\n']))?;
    cursor.expect(b'\t')?;

    let rest = first_line(cursor.rest());
    let (mut message, object) = match rest.rfind("\t{") {
        Some(tab) => (&rest[..tab], &rest[tab + 1..]),
        None => (rest, ""),
    };
    // The logger and the caller are both optional, and only a caller has a line number.
    let mut logger = "";
    let mut caller = "";
    while caller.is_empty()
        && let Some((word, after)) = message.split_once('\t')
        && !word.contains(' ')
    {
        if word.contains(':') || !logger.is_empty() {
            caller = word;
        } else {
            logger = word;
        }
        message = after;
    }
    Some(ConsoleLine { header: Header::new(stamp, Some(level)), logger, caller, message, object })
}

impl Format for Console {
    fn header(&self, line: &str) -> Option<Header> {
        let ConsoleLine { header, message, object, .. } = parse(line)?;
        let duration = Members::new(object)
            .find_map(|(key, value)| DurationKey::of(key)?.read(value.text, Some(SECOND)));
        Some(Header { duration, is_trace: etcd::is_trace(message, object), ..header })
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
        let line = parse(record)?;
        etcd::parse(line.message, line.object)
    }
}
