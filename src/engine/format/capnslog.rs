//! etcd up to 3.4: `2020-03-07 09:15:07.250113 W | etcdserver: …`, and the lines of its raft library.

use super::headed::{Headed, Parts, UNUSED};
use crate::engine::base::level::Level;
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::{Duration, Stamp};
use crate::engine::base::units::parse_duration;

pub struct Capnslog;

impl Headed for Capnslog {
    fn parts<'a>(&self, record: &'a str) -> Option<Parts<'a>> {
        let mut cursor = Cursor::new(record);
        let raft = cursor.eat_str("raft");
        let stamp = Stamp::read_iso(&mut cursor)?;
        cursor.expect(b' ')?;
        let (level, package) = if raft {
            let level = Level::from_word(cursor.until([b':', b'\n']))?;
            cursor.eat_str(": ").then_some((level, "raft"))?
        } else {
            let level = Level::from_letter(cursor.one_of(b"CEWNIDT")?)?;
            cursor.eat_str(" | ").then_some(())?;
            let package = cursor.attempt(|cursor| {
                Some(cursor.until([b':', b' ', b'\n'])).filter(|_| cursor.eat_str(": "))
            });
            (level, package.unwrap_or_default())
        };
        Some(Parts {
            stamp,
            level: Some(level),
            fields: [("package", package), UNUSED, UNUSED, UNUSED],
            text: cursor.rest(),
        })
    }

    fn duration(&self, text: &str) -> Option<Duration> {
        let after = ["took too long (", "sync duration of ", "(took "]
            .iter()
            .find_map(|lead| text.split_once(lead))?
            .1;
        parse_duration(Cursor::new(after).until([b')', b',']))
    }

    #[cfg(test)]
    const SAMPLES: &'static [super::Sample] = &[
        super::Sample {
            text: "2020-03-07 09:15:07.250113 W | wal: sync duration of 1.5s, expected less than 1s",
            reads_as: "2020-03-07T09:15:07.250113Z warn 1500 <sync duration of 1.5s, expected less than 1s> package=wal",
        },
        super::Sample {
            text: "raft2020/03/07 09:15:08 INFO: a1 became leader at term 3",
            reads_as: "2020-03-07T09:15:08Z info - <a1 became leader at term 3> package=raft",
        },
    ];
}
