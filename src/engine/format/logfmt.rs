//! logfmt: `time="2025-03-07T09:15:02Z" level=info msg="Pod deleted" pod=a`.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::http_names::visit_with_usual_names;
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::time::{Date, Stamp};

use super::keys::{self, Best, Role};
use super::pairs::{self, Pairs};
use super::{Flow, Format, Header, Visit};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Logfmt {
    /// The source is mostly pairs, so a line of them is a record even without a time or a level.
    any_pairs: bool,
}

impl Logfmt {
    pub const ANY_PAIRS: Self = Self { any_pairs: true };

    pub fn detect(lines: &[&str]) -> Self {
        let only_pairs = lines.iter().filter(|line| is_only_pairs(line)).count();
        Self { any_pairs: keys::is_most_of_source(only_pairs, lines.len()) }
    }
}

pub fn starts_with_pair(line: &str) -> bool {
    let mut cursor = Cursor::new(line);
    let key = cursor.take_while(|byte| byte.is_ascii_alphanumeric() || b"_-.@".contains(&byte));
    !key.is_empty() && cursor.eat(b'=')
}

/// Whether `line` is two or more pairs, and nothing else.
fn is_only_pairs(line: &str) -> bool {
    if !starts_with_pair(line) {
        return false;
    }
    let mut count = 0;
    let mut end = 0;
    for pair in Pairs::new(line) {
        if pair.start > end + 1 {
            return false;
        }
        count += 1;
        end = pair.end;
    }
    count >= 2 && end >= line.trim_end().len()
}

/// Linux's audit daemon writes its time where others write a message:
/// `msg=audit(1741338902.123:7):`.
fn audit_time(message: &str) -> Option<Stamp> {
    let (epoch, _serial) = message.strip_prefix("audit(")?.split_once(':')?;
    Stamp::from_epoch(epoch)
}

fn role(key: &str) -> Option<Role> {
    // Heroku writes `at=info`.
    if key == "at" { Some(Role::Level(keys::RANKS)) } else { keys::role(key) }
}

impl Format for Logfmt {
    fn header(&self, line: &str) -> Option<Header> {
        if !starts_with_pair(line) {
            return None;
        }
        let mut stamp = Best::default();
        let mut level = Best::default();
        let mut level_of_status = None;
        let mut duration = None;
        let mut has_message = false;
        for pair in Pairs::new(line) {
            let value = pair.value.text;
            match role(pair.key) {
                Some(Role::Time(rank)) => stamp.offer(rank, || Stamp::from_value(value)),
                Some(Role::Level(rank)) => {
                    level.offer(rank, || keys::level(pair.key.as_bytes(), value));
                }
                Some(Role::Message(_)) => {
                    has_message = true;
                    stamp.offer(keys::GUESSED_RANK, || audit_time(value));
                }
                Some(Role::Duration(key)) => duration = duration.or_else(|| key.read(value, None)),
                Some(Role::Status) => level_of_status = keys::status_level(value),
                None => {}
            }
        }
        let is_record = self.any_pairs
            || keys::looks_like_record(stamp.value.is_some(), level.value.is_some(), has_message);
        if !is_record {
            return None;
        }
        let level = level.value.or(level_of_status);
        let mut stamp = stamp.value;
        if let Some(dateless) = stamp.filter(|stamp| stamp.date == Date::Absent) {
            let value = |key: &str| Some(Pairs::new(line).find(|pair| pair.key == key)?.value.text);
            stamp = Some(keys::with_separate_date(dateless, value));
        }
        Some(Header { stamp, level, duration, ..Header::default() })
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        let mut message = Best::default();
        for pair in Pairs::new(record) {
            if let Some(Role::Message(rank)) = keys::role(pair.key)
                && audit_time(pair.value.text).is_none()
            {
                message.offer(rank, || Some(pair.value));
            }
        }
        match message.value {
            Some(message) => message.to_text(),
            None => first_line(record).into(),
        }
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        visit_with_usual_names(visit, |visit| pairs::visit(record, visit))
    }

    fn may_wrap(&self) -> bool {
        true
    }
}
