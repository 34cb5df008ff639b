//! Syslog in the forms of RFC 3164 and RFC 5424, and journalctl's short forms.
//!
//! These are wrappers too: where a line's text has a header of its own, only that text becomes the record.

use super::headed::{Headed, Parts, UNUSED};
use super::{Flow, Visit, pairs};
use crate::engine::base::level::Level;
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::Stamp;

pub struct Syslog;

pub struct Line<'a> {
    pub stamp: Stamp,
    pub level: Option<Level>,
    pub host: &'a str,
    pub unit: &'a str,
    pub pid: &'a str,
    /// RFC 5424's `[id name="value"]` blocks.
    pub data: &'a str,
    pub text: &'a str,
}

pub fn parse(line: &str) -> Option<Line<'_>> {
    let mut cursor = Cursor::new(line);
    let priority = cursor.attempt(|cursor| {
        cursor.expect(b'<')?;
        cursor.digits(1, 3).filter(|_| cursor.eat(b'>'))
    });
    let versioned = priority.is_some() && cursor.eat_str("1 ");
    let stamp = Stamp::read(&mut cursor)?;
    cursor.expect(b' ')?;
    let mut line = Line {
        stamp,
        level: priority.map(Level::from_syslog),
        host: "",
        unit: "",
        pid: "",
        data: "",
        text: "",
    };
    if versioned {
        rfc5424(&mut cursor, &mut line)?
    } else {
        rfc3164(&mut cursor, &mut line)?
    }
    line.text = cursor.rest().trim_start_matches('\u{feff}');
    Some(line)
}

fn rfc5424<'a>(cursor: &mut Cursor<'a>, line: &mut Line<'a>) -> Option<()> {
    for part in [&mut line.host, &mut line.unit, &mut line.pid, &mut ""] {
        *part = Some(cursor.until([b' '])).filter(|word| *word != "-").unwrap_or_default();
        cursor.expect(b' ')?;
    }
    let data = cursor.rest();
    while cursor.bracketed().is_some() {}
    line.data = &data[..data.len() - cursor.rest().len()];
    let _ = line.data.is_empty() && cursor.eat(b'-');
    cursor.eat(b' ');
    Some(())
}

fn rfc3164<'a>(cursor: &mut Cursor<'a>, line: &mut Line<'a>) -> Option<()> {
    let tag = |cursor: &mut Cursor<'a>| {
        let unit = Some(cursor.until([b'[', b':', b' ', b'\n'])).filter(|unit| !unit.is_empty())?;
        let pid = cursor.bracketed().unwrap_or_default();
        cursor.expect(b':')?;
        (cursor.eat(b' ') || cursor.peek().is_none()).then_some((unit, pid))
    };
    // Without a host, only a process id tells a tag from the first word of a sentence.
    if let Some(found) = cursor.attempt(|cursor| tag(cursor).filter(|(_, pid)| !pid.is_empty())) {
        (line.unit, line.pid) = found;
        return Some(());
    }
    line.host = cursor.take_while(|byte| byte.is_ascii_alphanumeric() || b"-._:".contains(&byte));
    let named =
        line.host.starts_with(|c: char| c.is_ascii_alphanumeric()) && !line.host.ends_with(':');
    (named && Level::from_word(line.host).is_none()).then_some(())?;
    cursor.expect(b' ')?;
    // BusyBox and some rsyslog templates write `daemon.warn` here.
    let facility = |cursor: &mut Cursor| {
        Level::from_word(cursor.until([b' ']).split_once('.')?.1).filter(|_| cursor.eat(b' '))
    };
    line.level = cursor.attempt(facility).or(line.level);
    (line.unit, line.pid) = cursor.attempt(tag).unwrap_or_default();
    Some(())
}

impl Headed for Syslog {
    fn parts<'a>(&self, record: &'a str) -> Option<Parts<'a>> {
        let Line { stamp, level, host, unit, pid, text, .. } = parse(record)?;
        Some(Parts {
            stamp,
            level,
            fields: [("host", host), ("unit", unit), ("pid", pid), UNUSED],
            text,
        })
    }

    fn more_fields(&self, record: &str, text: &str, visit: &mut Visit) -> Flow {
        pairs::visit(parse(record).map_or("", |line| line.data), visit)?;
        pairs::visit(text, visit)
    }

    #[cfg(test)]
    const SAMPLES: &'static [super::Sample] = &[
        super::Sample {
            text: "Mar  7 09:15:02 ferry gate(pam)[90]: error in ramp=north",
            reads_as: "2025-03-07T09:15:02Z - - <error in ramp=north> host=ferry unit=gate(pam) pid=90 ramp=north",
        },
        super::Sample {
            text: "<28>Mar 07 09:15:02.5 ferry kernel: hot",
            reads_as: "2025-03-07T09:15:02.500Z warn - <hot> host=ferry unit=kernel",
        },
        super::Sample {
            text: "2025-03-07T10:15:02+0100 ferry gate[90]: shut",
            reads_as: "2025-03-07T09:15:02Z - - <shut> host=ferry unit=gate pid=90",
        },
        super::Sample {
            text: "<27>1 2025-03-07T09:15:02Z ferry gate - ID4 [a@1 k=\"v\"] stuck",
            reads_as: "2025-03-07T09:15:02Z error - <stuck> host=ferry unit=gate k=v",
        },
    ];
}
