//! Finding the time, level, message and duration among the keys of one JSON object.

use super::Members;
use crate::engine::format::durations::DurationKey;
use crate::engine::format::keys::{self, Best, Role};
use crate::engine::level::Level;
use crate::engine::time::Stamp;
use crate::engine::units::{MILLISECOND, SECOND};
use crate::engine::value::{Raw, Spelling};

/// Keys that mark one logger's habits.
#[derive(Default)]
struct Marks {
    /// zap and Kubernetes write `ts` as a number, and zap writes durations in seconds.
    numeric_ts: bool,
    verbosity: bool,
    error: bool,
    caller: bool,
    serilog: bool,
    /// zerolog has `message` and `time`, and writes durations in milliseconds.
    message_key: bool,
    /// slog has upper-case levels, and writes durations in nanoseconds.
    upper_case_level: bool,
    audit: bool,
    watch: bool,
}

#[derive(Default)]
pub struct Summary<'a> {
    pub stamp: Best<Stamp>,
    level: Best<Level>,
    pub message: Best<Raw<'a>>,
    duration: Option<(DurationKey, &'a str)>,
    status: Option<&'a str>,
    received: Option<&'a str>,
    marks: Marks,
    /// The object's length, if it is closed.
    pub length: Option<usize>,
}

impl<'a> Summary<'a> {
    #[inline(always)]
    pub fn of(object: &'a str) -> Self {
        let mut summary = Self::default();
        let mut members = Members::new(object);
        for (key, value) in &mut members {
            if value.is_object() {
                summary.nested(key, value.text);
            } else if let Some(role) = keys::role(key) {
                summary.take(role, key, value);
            } else {
                summary.mark(key, value);
            }
        }
        summary.length = members.length();
        if summary.stamp.value.is_none() || summary.message.value.is_none() {
            summary.guess(object, 0);
        }
        summary
    }

    #[inline(always)]
    fn take(&mut self, role: Role, key: &str, value: Raw<'a>) {
        match role {
            Role::Time(rank) => {
                self.stamp.offer(rank, || read_time(value));
                self.marks.numeric_ts |= value.spelling == Spelling::Json && key == "ts";
                self.marks.serilog |= key == "@t";
            }
            Role::Level(rank) => {
                self.level.offer(rank, || keys::level(key, value.text));
                self.marks.upper_case_level |= value.text.as_bytes().last().is_some_and(u8::is_ascii_uppercase);
            }
            Role::Message(rank) => {
                self.message.offer(rank, || (value.spelling == Spelling::Escaped || key == "MESSAGE").then_some(value));
                self.marks.message_key |= key.len() == "message".len();
            }
            Role::Duration(name) => self.duration = self.duration.or(Some((name, value.text))),
            Role::Status => self.status = Some(value.text),
        }
    }

    #[inline(always)]
    fn mark(&mut self, key: &str, value: Raw<'a>) {
        match key.as_bytes() {
            b"v" => self.marks.verbosity = true,
            b"err" => self.marks.error = true,
            b"caller" => self.marks.caller = true,
            b"auditID" => self.marks.audit = true,
            b"verb" => self.marks.watch = matches!(value.text, "watch" | "WATCH"),
            b"requestReceivedTimestamp" => self.received = Some(value.text),
            b"event.duration" => self.duration = Some((DurationKey { unit: Some(1) }, value.text)),
            _ => {}
        }
    }

    /// The few objects in which known loggers keep these things.
    fn nested(&mut self, outer: &str, object: &'a str) {
        let inner = |name| Members::new(object).get(name);
        match outer {
            "t" | "time" | "timestamp" => self.stamp.offer(0, || read_time(inner("$date")?)),
            "instant" => self.stamp.offer(0, || {
                let number = |name| inner(name)?.text.parse::<i64>().ok();
                let nanos =
                    number("epochSecond")?.checked_mul(SECOND)?.checked_add(number("nanoOfSecond").unwrap_or(0))?;
                Some(Stamp::from_instant(nanos))
            }),
            "body" => self.message.offer(0, || inner("stringValue")),
            "event" => {
                self.duration =
                    inner("duration").map(|value| (DurationKey { unit: Some(1) }, value.text)).or(self.duration)
            }
            "responseStatus" => self.status = inner("code").map(|value| value.text),
            "log" | "fields" | "jsonPayload" | "attr" | "httpRequest" => {
                for (key, value) in Members::new(object) {
                    match keys::role(key) {
                        Some(Role::Time(rank)) => self.take(Role::Time(rank + 4), key, value),
                        Some(Role::Level(rank)) => self.take(Role::Level(rank + 4), key, value),
                        Some(Role::Message(rank)) => self.take(Role::Message(rank + 1), key, value),
                        Some(role) => self.take(role, key, value),
                        None => {}
                    }
                }
            }
            _ => {}
        }
    }

    /// For a logger that is not known: keys with telling names, at the top or one level down.
    fn guess(&mut self, object: &'a str, depth: u8) {
        for (key, value) in Members::new(object) {
            let lower_rank = |rank: u8| rank + 10 * depth;
            match keys::role(key).filter(|_| depth > 0).or_else(|| keys::likely_role(key)) {
                _ if value.is_object() && depth == 0 && !self.marks.audit => self.guess(value.text, 1),
                Some(Role::Time(rank)) => {
                    self.stamp.offer(lower_rank(rank), || read_time(value).filter(|stamp| stamp.wall_clock().is_some()))
                }
                Some(Role::Level(rank)) => self.level.offer(lower_rank(rank), || Level::from_word(value.text)),
                Some(Role::Message(rank)) if !self.marks.audit && !value.text.is_empty() => {
                    self.take(Role::Message(lower_rank(rank)), "", value)
                }
                _ => {}
            }
        }
    }

    #[inline(always)]
    pub fn level(&self) -> Option<Level> {
        self.level.value.or_else(|| self.implied_level())
    }

    fn implied_level(&self) -> Option<Level> {
        let marks = &self.marks;
        // Kubernetes writes no level: its errors have no verbosity, or had `err` too while there was no `caller`.
        let kubernetes = marks.numeric_ts && (marks.verbosity || marks.error || marks.caller);
        let failed = !marks.verbosity || (marks.error && !marks.caller);
        let from_kubernetes = kubernetes.then_some(if failed { Level::Error } else { Level::Info });
        from_kubernetes
            .or(self.status.and_then(keys::status_level))
            .or((marks.serilog || marks.audit).then_some(Level::Info))
    }

    #[inline(always)]
    pub fn duration(&self) -> Option<i64> {
        let marks = &self.marks;
        if marks.watch {
            return None;
        }
        let Some((key, value)) = self.duration else { return self.received.and_then(|received| self.since(received)) };
        let usual = if marks.numeric_ts {
            Some(SECOND)
        } else if marks.message_key {
            (!marks.upper_case_level).then_some(MILLISECOND)
        } else {
            marks.upper_case_level.then_some(1)
        };
        key.read(value, usual).or_else(|| key.read(&Raw::escaped(value).to_text(), None))
    }

    /// An audit event's latency. The first stage is logged at once, and has none.
    fn since(&self, received: &str) -> Option<i64> {
        self.status?;
        self.stamp.value?.instant()?.checked_sub(Stamp::from_value(received)?.instant()?).filter(|nanos| *nanos >= 0)
    }

    pub fn is_audit(&self) -> bool {
        self.marks.audit
    }
}

#[inline(always)]
fn read_time(value: Raw) -> Option<Stamp> {
    // PHP and others escape the slashes of a date.
    Stamp::from_value(value.text).or_else(|| Stamp::from_value(&value.to_text()))
}
