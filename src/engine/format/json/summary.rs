//! Finding the time, level, message and duration among the keys of one JSON object.

use wide::u8x16;

use super::Members;
use super::recent::{RECENT_KEYS, RecentKeys};
use crate::engine::base::level::Level;
use crate::engine::base::scan::{LANES, load};
use crate::engine::base::time::{Duration, Instant, MILLISECOND, NANOSECOND, SECOND, Stamp};
use crate::engine::base::value::{Raw, Spelling};
use crate::engine::format::durations::DurationKey;
use crate::engine::format::keys::{self, Best, Role};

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

/// How far an object is read. What is wanted usually comes first, and the long values last.
#[derive(Clone, Copy)]
enum Until {
    Message,
    Settled,
    End,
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
    /// The object's length, if it is closed and was read to its end.
    pub length: Option<usize>,
}

impl<'a> Summary<'a> {
    #[inline(always)]
    pub fn of(object: &'a str) -> Self {
        let mut summary = Self::default();
        RECENT_KEYS.with(|recent| summary.read(object, recent, Until::Settled));
        summary
    }

    pub fn message_of(object: &'a str) -> Option<Raw<'a>> {
        let mut summary = Self::default();
        RECENT_KEYS.with(|recent| summary.read(object, recent, Until::Message));
        summary.message.value
    }

    fn read(&mut self, object: &'a str, recent: &RecentKeys, mut until: Until) {
        let mut members = Members::new(object);
        let mut known = recent.start();
        while let Some((key, value)) = members.next_known(recent, &mut known) {
            match known.role.get() {
                _ if value.is_object(object) => self.nested(key, value.raw(object).text),
                None => self.mark(key, || value.raw(object).text),
                Some(role) => {
                    self.take(role, key, value.raw(object));
                    match until {
                        Until::Message if self.message.is_final() => return,
                        Until::Settled
                            if self.is_settled() && !may_overrule(object, members.position()) =>
                        {
                            return;
                        }
                        Until::Settled if self.is_settled() => until = Until::End,
                        _ => {}
                    }
                }
            }
        }
        self.length = members.length();
        if self.stamp.value.is_none() || self.message.value.is_none() {
            self.guess(object, 0);
        }
    }

    /// Whether it has all four, and no logger's habits are needed to read them.
    #[inline(always)]
    fn is_settled(&self) -> bool {
        self.duration.is_some_and(|(key, value)| key.gives_unit(value))
            && self.stamp.is_final()
            && self.level.is_final()
            && self.message.is_final()
    }

    #[inline(always)]
    fn take(&mut self, role: Role, key: &[u8], value: Raw<'a>) {
        match role {
            Role::Time(rank) => {
                self.stamp.offer(
                    rank,
                    #[inline(always)]
                    || read_time(value),
                );
                self.marks.numeric_ts |= value.spelling == Spelling::Json && key == b"ts";
                self.marks.serilog |= key == b"@t";
            }
            Role::Level(rank) => {
                self.level.offer(rank, || keys::level(key, value.text));
                self.marks.upper_case_level |=
                    value.text.as_bytes().last().is_some_and(u8::is_ascii_uppercase);
            }
            Role::Message(rank) => {
                self.message.offer(rank, || {
                    (value.spelling == Spelling::Escaped || key == b"MESSAGE").then_some(value)
                });
                self.marks.message_key |= key.len() == "message".len();
            }
            Role::Duration(name) => self.duration = self.duration.or(Some((name, value.text))),
            Role::Status => self.status = Some(value.text),
        }
    }

    /// One copy of [`Self::take`] for the places where speed does not matter.
    #[inline(never)]
    fn take_rarely(&mut self, role: Role, key: &[u8], value: Raw<'a>) {
        self.take(role, key, value);
    }

    #[inline(always)]
    fn mark(&mut self, key: &[u8], value: impl FnOnce() -> &'a str) {
        match key {
            b"v" => self.marks.verbosity = true,
            b"err" => self.marks.error = true,
            b"caller" => self.marks.caller = true,
            b"auditID" => self.marks.audit = true,
            b"verb" => self.marks.watch = matches!(value(), "watch" | "WATCH"),
            b"requestReceivedTimestamp" => self.received = Some(value()),
            b"event.duration" => {
                self.duration = Some((DurationKey { unit: Some(NANOSECOND) }, value()))
            }
            _ => {}
        }
    }

    /// The few objects in which known loggers keep these things.
    fn nested(&mut self, outer: &[u8], object: &'a str) {
        let inner = |name| Members::new(object).get(name);
        match outer {
            b"t" | b"time" | b"timestamp" => self.stamp.offer(0, || read_time(inner("$date")?)),
            b"instant" => self.stamp.offer(0, || {
                let number = |name| inner(name)?.text.parse::<i64>().ok();
                let nanos = number("nanoOfSecond").unwrap_or(0);
                Instant::from_epoch(number("epochSecond")?, nanos).map(Stamp::from_instant)
            }),
            b"body" => self.message.offer(0, || inner("stringValue")),
            b"event" => {
                self.duration = inner("duration")
                    .map(|value| (DurationKey { unit: Some(NANOSECOND) }, value.text))
                    .or(self.duration)
            }
            b"responseStatus" => self.status = inner("code").map(|value| value.text),
            b"log" | b"fields" | b"jsonPayload" | b"attr" | b"httpRequest" => {
                for (key, value) in Members::new(object) {
                    match keys::role(key) {
                        Some(Role::Time(rank)) => {
                            self.take_rarely(Role::Time(rank + 4), key.as_bytes(), value)
                        }
                        Some(Role::Level(rank)) => {
                            self.take_rarely(Role::Level(rank + 4), key.as_bytes(), value)
                        }
                        Some(Role::Message(rank)) => {
                            self.take_rarely(Role::Message(rank + 1), key.as_bytes(), value)
                        }
                        Some(role) => self.take_rarely(role, key.as_bytes(), value),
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
                _ if value.is_object() && depth == 0 && !self.marks.audit => {
                    self.guess(value.text, 1)
                }
                Some(Role::Time(rank)) => self.stamp.offer(lower_rank(rank), || {
                    read_time(value).filter(|stamp| stamp.wall_clock().is_some())
                }),
                Some(Role::Level(rank)) => {
                    self.level.offer(lower_rank(rank), || Level::from_word(value.text))
                }
                Some(Role::Message(rank)) if !self.marks.audit && !value.text.is_empty() => {
                    self.take_rarely(Role::Message(lower_rank(rank)), b"", value)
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
    pub fn duration(&self) -> Option<Duration> {
        let marks = &self.marks;
        if marks.watch {
            return None;
        }
        let Some((key, value)) = self.duration else {
            return self.received.and_then(|received| self.since(received));
        };
        let usual = if marks.numeric_ts {
            Some(SECOND)
        } else if marks.message_key {
            (!marks.upper_case_level).then_some(MILLISECOND)
        } else {
            marks.upper_case_level.then_some(NANOSECOND)
        };
        key.read(value, usual).or_else(|| key.read(&Raw::escaped(value).to_text(), None))
    }

    /// An audit event's latency. The first stage is logged at once, and has none.
    fn since(&self, received: &str) -> Option<Duration> {
        self.status?;
        let latency = self.stamp.value?.instant()? - Stamp::from_value(received)?.instant()?;
        (latency >= Duration::ZERO).then_some(latency)
    }

    pub fn is_audit(&self) -> bool {
        self.marks.audit
    }
}

/// Whether what follows `from` may hold all that can change a settled summary: `verb`, `event`, or a second object.
#[inline(always)]
fn may_overrule(object: &str, from: usize) -> bool {
    let Some(last) = object.as_bytes().last_chunk() else { return true };
    let (mut rest, mut found) = (&object.as_bytes()[from..], signs_of_more(last));
    while let Some(window) = rest.first_chunk() {
        found |= signs_of_more(window);
        rest = &rest[LANES..];
    }
    found.to_bitmask() != 0
}

/// The lanes at which `"ve`, `"ev` or `}{` starts.
#[inline(always)]
fn signs_of_more(window: &[u8; LANES + 2]) -> u8x16 {
    #[inline(always)]
    fn is(window: &[u8], ahead: usize, byte: u8) -> u8x16 {
        load(window, ahead).unwrap_or(u8x16::ZERO).simd_eq(u8x16::splat(byte))
    }
    let letters =
        is(window, 1, b'v') & is(window, 2, b'e') | is(window, 1, b'e') & is(window, 2, b'v');
    is(window, 0, b'"') & letters | is(window, 0, b'}') & is(window, 1, b'{')
}

#[inline(always)]
fn read_time(value: Raw) -> Option<Stamp> {
    match Stamp::from_utc(value.text) {
        // PHP and others escape the slashes of a date.
        None => Stamp::from_other_value(&value.to_text()),
        usual => usual,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::subsequence;

    use super::*;

    const MEMBERS: [&str; 15] = [
        r#""time":"2025-03-07T09:15:02Z""#,
        r#""ts":1741338903.5"#,
        r#""level":"warn""#,
        r#""severity":"ERROR""#,
        r#""msg":"baked""#,
        r#""message":"sliced""#,
        r#""text":"cooled""#,
        r#""took":"3ms""#,
        r#""duration_ms":4"#,
        r#""duration":5"#,
        r#""verb":"watch""#,
        r#""event.duration":6"#,
        r#""event": {"duration":7}"#,
        r#""status":500"#,
        r#""oven":["a \"long\" way from the start"]"#,
    ];

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(2000))]

        #[test]
        fn stopping_early_changes_nothing(members in subsequence(&MEMBERS, 0..MEMBERS.len()).prop_shuffle(), joined in r#"(\{"|\{"a":1\})?"#) {
            let line = format!("{{{}}}{joined}", members.join(","));
            let mut whole = Summary::default();
            RECENT_KEYS.with(|recent| whole.read(&line, recent, Until::End));
            let says = |summary: &Summary| {
                let followed_at = summary.length.filter(|_| !joined.is_empty());
                (summary.stamp.value, summary.level(), summary.duration(), followed_at)
            };
            prop_assert_eq!(says(&Summary::of(&line)), says(&whole));
            prop_assert_eq!(Summary::message_of(&line).map(|raw| raw.text), whole.message.value.map(|raw| raw.text));
        }
    }
}
