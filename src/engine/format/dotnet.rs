//! The console logger of .NET: `fail: CATEGORY[EVENT]`, perhaps after a time, with the message below or beside it.

use std::borrow::Cow;

use super::{Flow, Format, Header, MORE, Visit, pairs, sentence};
use crate::engine::base::level::Level;
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::Stamp;
use crate::engine::base::value::Raw;

pub struct Dotnet;

struct Entry<'a> {
    stamp: Option<Stamp>,
    level: Level,
    logger: &'a str,
    event: &'a str,
    rest: &'a str,
}

impl<'a> Entry<'a> {
    fn parse(record: &'a str) -> Option<Self> {
        let mut cursor = Cursor::new(record);
        let stamp = cursor.attempt(|cursor| Stamp::read(cursor).inspect(|_| _ = cursor.spaces()));
        let word = cursor.take_while(|byte| byte.is_ascii_lowercase());
        (word.len() == 4 && cursor.eat_str(": ")).then_some(())?;
        // A program's name and process id look the same, but for the capital and the colon after them.
        let logger = Some(cursor.until([b'[', b' ', b'\n']))
            .filter(|name| name.starts_with(char::is_uppercase))?;
        let event = cursor
            .bracketed()
            .filter(|event| event.parse::<i32>().is_ok() && cursor.peek() != Some(b':'))?;
        Some(Self { stamp, level: Level::from_word(word)?, logger, event, rest: cursor.rest() })
    }

    /// Lines that start with an arrow list the scopes.
    fn message(&self) -> &'a str {
        let mut lines = self.rest.lines().map(str::trim);
        lines.find(|line| !line.is_empty() && !line.starts_with("=> ")).unwrap_or(self.rest.trim())
    }
}

impl Format for Dotnet {
    fn header(&self, line: &str) -> Option<Header> {
        let Entry { stamp, level, .. } = Entry::parse(line)?;
        Some(Header { stamp, level: Some(level), unfinished: true, ..Header::default() })
    }

    fn finish(&self, record: &str, header: &mut Header) {
        header.duration =
            Entry::parse(record).and_then(|entry| sentence::duration(entry.message()));
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        Entry::parse(record).map_or(record, |entry| entry.message()).into()
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some(entry) = Entry::parse(record) else { return MORE };
        visit("logger", Raw::text(entry.logger))?;
        visit("event", Raw::bare(entry.event))?;
        pairs::visit(entry.message(), visit)
    }

    #[cfg(test)]
    fn samples(&self) -> &'static [super::Sample] {
        use super::Sample;
        &[
            Sample {
                text: "fail: Shop.Oven[13]\n      => RequestPath:/tin\n      No heat tries=3\n      System.IO.IOException: cold\n         at Shop.Oven.Bake()",
                reads_as: "- error - <No heat tries=3> logger=Shop.Oven event=13 tries=3",
            },
            Sample {
                text: "2025-03-07 09:15:02 dbug: Shop.Till[2] Executed action in 12.5ms",
                reads_as: "2025-03-07T09:15:02Z debug 12.5 <Executed action in 12.5ms> logger=Shop.Till event=2",
            },
        ]
    }
}
