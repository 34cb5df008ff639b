//! The console logger of .NET: `fail: CATEGORY[EVENT]`, perhaps after a time, with the message
//! below or beside it.

use std::borrow::Cow;

use crate::engine::base::level::Level;
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::Stamp;
use crate::engine::base::value::Raw;

use super::{Flow, Format, Header, MORE, Visit, pairs, sentence};

/// Every level is cut to this many letters: `dbug`, `info`, `fail`.
const LEVEL_LETTERS: usize = 4;

pub struct Dotnet;

struct DotnetRecord<'a> {
    stamp: Option<Stamp>,
    level: Level,
    logger: &'a str,
    event: &'a str,
    rest: &'a str,
}

impl<'a> DotnetRecord<'a> {
    fn parse(record: &'a str) -> Option<Self> {
        let mut cursor = Cursor::new(record);
        let stamp = cursor.attempt(Stamp::read);
        if stamp.is_some() {
            cursor.spaces();
        }
        let label = cursor.take_while(|byte| byte.is_ascii_lowercase());
        if label.len() != LEVEL_LETTERS {
            return None;
        }
        cursor.expect_str(": ")?;
        let logger = cursor.until([b'[', b' ', b'\n']);
        let event = cursor.bracketed()?;
        // A program's name and process id look the same, but have no capital and end in a colon.
        let is_program = !logger.starts_with(char::is_uppercase) || cursor.peek() == Some(b':');
        if is_program || event.parse::<i32>().is_err() {
            return None;
        }
        Some(Self { stamp, level: Level::from_word(label)?, logger, event, rest: cursor.rest() })
    }

    /// Lines that start with an arrow list the scopes.
    fn message(&self) -> &'a str {
        let mut lines = self.rest.lines().map(str::trim);
        lines.find(|line| !line.is_empty() && !line.starts_with("=> ")).unwrap_or(self.rest.trim())
    }
}

impl Format for Dotnet {
    fn header(&self, line: &str) -> Option<Header> {
        let DotnetRecord { stamp, level, .. } = DotnetRecord::parse(line)?;
        Some(Header { stamp, level: Some(level), unfinished: true, ..Header::default() })
    }

    fn finish(&self, record: &str, header: &mut Header) {
        if let Some(parsed) = DotnetRecord::parse(record) {
            header.duration = sentence::duration(parsed.message());
        }
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        DotnetRecord::parse(record).map_or(record, |parsed| parsed.message()).into()
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some(parsed) = DotnetRecord::parse(record) else { return MORE };
        visit("logger", Raw::text(parsed.logger))?;
        visit("event", Raw::bare(parsed.event))?;
        pairs::visit(parsed.message(), visit)
    }
}
