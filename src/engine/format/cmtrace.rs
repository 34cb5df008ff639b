//! The logs that CMTrace shows, such as those of Configuration Manager (SCCM) and Intune.
//!
//! The header follows the message, which may span lines, so a catalog format cannot read them.
//! A client writes `<![LOG[MESSAGE]LOG]!><time="…" date="…" component="…" type="1" …>`, and a site
//! server `MESSAGE  $$<COMPONENT><DATE TIME><thread=12 (0xC)>`.

use std::borrow::Cow;

use super::{Expected, Flow, Format, Header, MORE, Visit, pairs, sentence, visit_present};
use crate::engine::base::level::Level;
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::time::{Date, Stamp, time_of_day};
use crate::engine::base::value::Raw;

const MESSAGE_START: &str = "<![LOG[";
const MESSAGE_END: &str = "]LOG]!>";
const MINUTES_PER_DAY: u32 = 24 * 60;

pub struct Cmtrace;

#[derive(Default)]
struct Entry<'a> {
    message: &'a str,
    stamp: Option<Stamp>,
    level: Option<Level>,
    component: &'a str,
    context: &'a str,
    thread: &'a str,
    file: &'a str,
}

fn parse(record: &str) -> Option<Entry<'_>> {
    match record.strip_prefix(MESSAGE_START) {
        Some(rest) => Some(client_entry(rest)),
        None => server_entry(first_line(record).trim_end()),
    }
}

/// If `text` stops before the message does, there is only a message.
fn client_entry(text: &str) -> Entry<'_> {
    let (message, tag) = text.split_once(MESSAGE_END).unwrap_or((text, ""));
    let attribute = |opening: &str| {
        let (_, rest) = first_line(tag).split_once(opening).unwrap_or_default();
        Cursor::new(rest).until([b'"'])
    };
    Entry {
        message: message.trim(),
        stamp: stamp(attribute(" date=\""), attribute("<time=\"")),
        level: level(attribute(" type=\"")),
        component: attribute(" component=\""),
        context: attribute(" context=\""),
        thread: attribute(" thread=\""),
        file: attribute(" file=\""),
    }
}

fn server_entry(line: &str) -> Option<Entry<'_>> {
    let (message, tags) = line.strip_suffix(")>")?.rsplit_once("$$<")?;
    let (component, rest) = tags.split_once("><")?;
    let (moment, thread) = rest.split_once("><thread=")?;
    let (date, time) = moment.split_once(' ')?;
    Some(Entry {
        // A tilde stands for a line break.
        message: message.trim_matches([' ', '~']),
        stamp: Some(stamp(date, time)?),
        component,
        thread: Cursor::new(thread).until([b' ']),
        ..Entry::default()
    })
}

/// Reads `03-07-2025`, whose month always comes first, and `09:15:02.004+480`.
fn stamp(date: &str, time: &str) -> Option<Stamp> {
    let mut numbers = date.split('-').map(|number| number.parse::<u16>().ok());
    let (month, day, year) = (numbers.next()??, numbers.next()??, numbers.next()??);
    let mut cursor = Cursor::new(time);
    Some(Stamp {
        date: Date::ymd(year.into(), month.into(), day.into())?,
        time: time_of_day(&mut cursor)?,
        offset: offset(cursor.rest()),
    })
}

/// Windows counts the minutes west of UTC. Scripts write `+000` wherever they run, so that says
/// nothing.
fn offset(bias: &str) -> Option<i32> {
    let minutes: i32 = bias.parse().ok()?;
    if (1..MINUTES_PER_DAY).contains(&minutes.unsigned_abs()) { Some(-minutes * 60) } else { None }
}

fn level(kind: &str) -> Option<Level> {
    match kind {
        "0" | "1" => Some(Level::Info),
        "2" => Some(Level::Warn),
        "3" => Some(Level::Error),
        _ => None,
    }
}

impl Format for Cmtrace {
    fn header(&self, line: &str) -> Option<Header> {
        let Entry { message, stamp, level, .. } = parse(line)?;
        let duration = sentence::duration(message);
        Some(Header { stamp, level, duration, unfinished: stamp.is_none(), ..Header::default() })
    }

    fn finish(&self, record: &str, header: &mut Header) {
        *header = self.header(record).unwrap_or(*header);
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        parse(record).map_or(record, |entry| entry.message).into()
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        let Some(entry) = parse(record) else { return MORE };
        visit_present("component", Raw::text(entry.component), visit)?;
        visit_present("context", Raw::text(entry.context), visit)?;
        visit_present("thread", Raw::bare(entry.thread), visit)?;
        visit_present("file", Raw::text(entry.file), visit)?;
        pairs::visit(entry.message, visit)
    }

    /// A site server writes no level.
    fn expected(&self) -> Expected {
        Expected::Time
    }
}
