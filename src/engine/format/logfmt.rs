//! logfmt: `time="2025-03-07T09:15:02Z" level=info msg="Pod deleted" pod=a`.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::keys::{self, Best, Role};
use super::pairs::{self, Pairs};
use super::{Flow, Format, Header, Visit};
use crate::engine::base::scan::{Cursor, first_line};
use crate::engine::base::time::Stamp;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Logfmt {
    /// The source is mostly pairs, so a line of them is a record even without a time or a level.
    any_pairs: bool,
}

fn starts_with_pair(line: &str) -> bool {
    let mut cursor = Cursor::new(line);
    !cursor.take_while(|byte| byte.is_ascii_alphanumeric() || b"_-.@".contains(&byte)).is_empty()
        && cursor.eat(b'=')
}

/// Linux's audit daemon writes its time where others write a message: `msg=audit(1741338902.123:7):`.
fn audit_time(message: &str) -> Option<Stamp> {
    Stamp::from_epoch(message.strip_prefix("audit(")?.split_once(':')?.0)
}

impl Logfmt {
    pub fn detect(lines: &[&str]) -> Self {
        let only_pairs = |line: &str| {
            let adjoining = Pairs::new(line).try_fold((0, 0), |(count, end), pair| {
                (pair.start <= end + 1).then_some((count + 1, pair.end))
            });
            adjoining.is_some_and(|(count, end)| count >= 2 && end >= line.trim_end().len())
        };
        Self {
            any_pairs: lines
                .iter()
                .filter(|line| starts_with_pair(line) && only_pairs(line))
                .count()
                * 3
                > lines.len() * 2,
        }
    }
}

impl Format for Logfmt {
    fn header(&self, line: &str) -> Option<Header> {
        starts_with_pair(line).then_some(())?;
        let (mut stamp, mut level, mut status) = (Best::default(), Best::default(), None);
        let (mut duration, mut has_message) = (None, false);
        for pair in Pairs::new(line) {
            let value = pair.value.text;
            match keys::role(pair.key).or((pair.key == "at").then_some(Role::Level(4))) {
                Some(Role::Time(rank)) => stamp.offer(rank, || Stamp::from_value(value)),
                Some(Role::Level(rank)) => {
                    level.offer(rank, || keys::level(pair.key.as_bytes(), value))
                }
                Some(Role::Message(_)) => {
                    has_message = true;
                    stamp.offer(9, || audit_time(value));
                }
                Some(Role::Duration(key)) => duration = duration.or_else(|| key.read(value, None)),
                Some(Role::Status) => status = keys::status_level(value),
                None => {}
            }
        }
        let (stamp, level) = (stamp.value, level.value);
        let signs =
            usize::from(stamp.is_some()) + usize::from(level.is_some()) + usize::from(has_message);
        (signs >= 2 || self.any_pairs).then_some(Header {
            stamp,
            level: level.or(status),
            duration,
            ..Header::default()
        })
    }

    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        let mut message = Best::default();
        for pair in Pairs::new(record) {
            if let Some(Role::Message(rank)) = keys::role(pair.key) {
                message.offer(rank, || audit_time(pair.value.text).is_none().then_some(pair.value));
            }
        }
        message.value.map_or(first_line(record).into(), |message| message.to_text())
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        pairs::visit(record, visit)
    }

    #[cfg(test)]
    fn samples(&self) -> &'static [super::Sample] {
        use super::Sample;
        &[
            Sample {
                text: r#"time="2025-03-07T09:15:02Z" level=warning msg="tin \"a\" is late" reason= took=3ms"#,
                reads_as: "2025-03-07T09:15:02Z warn 3 <tin \"a\" is late> time=2025-03-07T09:15:02Z level=warning msg=tin \"a\" is late reason= took=3ms",
            },
            Sample {
                text: "logger=oven t=2025-03-07T09:15:02.5Z lvl=eror msg=cold",
                reads_as: "2025-03-07T09:15:02.500Z error - <cold>…",
            },
            Sample {
                text: "type=LOGIN msg=audit(1741338902.5:7): pid=9",
                reads_as: "2025-03-07T09:15:02.500Z - - <type=LOGIN msg=audit(1741338902.5:7): pid=9> type=LOGIN…",
            },
            Sample {
                text: "method=GET path=/ status=503",
                reads_as: "- error - <method=GET path=/ status=503>…",
            },
        ]
    }
}
