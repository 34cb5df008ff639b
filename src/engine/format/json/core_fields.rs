//! Finding the time, level, message and duration among the keys of one JSON object.

use wide::u8x16;

use crate::engine::base::level::Level;
use crate::engine::base::scan::{LANES, load};
use crate::engine::base::time::{
    Duration, Instant, MILLISECOND, NANOSECOND, SECOND, Stamp, TimeIs,
};
use crate::engine::base::value::{Raw, Spelling};
use crate::engine::format::durations::DurationKey;
use crate::engine::format::keys::{self, Best, Role};

use super::Members;
use super::recent::{RECENT_KEYS, RecentKeys};

/// The Elastic Common Schema gives `event.duration` in nanoseconds.
const ECS_DURATION: DurationKey = DurationKey { unit: Some(NANOSECOND) };

/// Added to the rank of a key in an unknown object, to put it below even a guess at the top.
const NESTED_GUESS_PENALTY: u8 = keys::GUESSED_RANK + 1;

/// Signs of which logger wrote the object.
#[derive(Default)]
struct Habits {
    /// zap and Kubernetes write `ts`, as a number unless they are told otherwise.
    ts: bool,
    numeric_ts: bool,
    /// zerolog and slog write `time`.
    time: bool,
    /// It has `v`, `err` and `caller`, from which the level of a Kubernetes record follows.
    verbosity: bool,
    error: bool,
    caller: bool,
    /// Serilog has `@t`, and leaves out the level when that is info.
    serilog: bool,
    /// zerolog has `message` and `time`, and writes durations in milliseconds.
    message_key: bool,
    /// slog has upper-case levels, and writes durations in nanoseconds.
    upper_case_level: bool,
    /// It is an event of a Kubernetes audit log.
    audit: bool,
    /// It is about a watch, whose latency is only how long it stayed open.
    watch: bool,
}

impl Habits {
    /// The unit of `number`, where its key gives none.
    #[inline(always)]
    fn duration_unit(&self, number: &str) -> Option<Duration> {
        let has_fraction = || number.contains('.');
        let is_zerolog = self.time && self.message_key && !self.upper_case_level;
        let is_slog = self.time && self.upper_case_level && !self.message_key;
        // zap's only duration with a fraction is in seconds, and so is its default.
        if self.numeric_ts || (self.ts && has_fraction()) {
            Some(SECOND)
        } else if is_zerolog {
            Some(MILLISECOND)
        } else if is_slog && !has_fraction() {
            Some(NANOSECOND)
        } else {
            None
        }
    }
}

/// How far an object is read. What is wanted usually comes first, and the long values last.
#[derive(Clone, Copy)]
enum Until {
    Message,
    /// Nothing further on can change the header.
    Settled,
    End,
}

/// What an object says of its record's time, level, message and duration.
#[derive(Default)]
pub struct CoreFields<'a> {
    pub stamp: Best<Stamp>,
    pub time_is: TimeIs,
    level: Best<Level>,
    pub message: Best<Raw<'a>>,
    duration: Option<(DurationKey, &'a str)>,
    status: Option<&'a str>,
    /// When an audited request arrived.
    received: Option<&'a str>,
    habits: Habits,
    /// The object's length, if it is closed and was read to its end.
    pub length: Option<usize>,
}

impl<'a> CoreFields<'a> {
    #[inline(always)]
    pub fn of(object: &'a str) -> Self {
        let mut core = Self::default();
        RECENT_KEYS.with(|recent| core.read(object, recent, Until::Settled));
        core
    }

    pub fn message_of(object: &'a str) -> Option<Raw<'a>> {
        let mut core = Self::default();
        RECENT_KEYS.with(|recent| core.read(object, recent, Until::Message));
        core.message.value
    }

    fn read(&mut self, object: &'a str, recent: &RecentKeys, mut until: Until) {
        let mut members = Members::new(object);
        let mut known = recent.start();
        while let Some((key, value)) = members.next_known(recent, &mut known) {
            if value.is_object(object) {
                self.read_nested(key, value.raw(object).text);
                continue;
            }
            let Some(role) = known.role.get() else {
                self.note_habit(key, || value.raw(object).text);
                continue;
            };
            self.take(role, key, value.raw(object));
            match until {
                Until::Message if self.message.is_final() => return,
                Until::Settled if self.is_settled() => {
                    if !may_overrule(object, members.position()) {
                        return;
                    }
                    until = Until::End;
                }
                _ => {}
            }
        }
        self.length = members.length();
        if self.stamp.value.is_none() || self.message.value.is_none() || self.level().is_none() {
            self.guess(object);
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
                self.habits.ts |= key == b"ts";
                self.habits.numeric_ts |= key == b"ts" && value.spelling == Spelling::Json;
                self.habits.time |= key == b"time";
                self.habits.serilog |= key == b"@t";
            }
            Role::Level(rank) => {
                self.level.offer(rank, || keys::level(key, value.text));
                self.habits.upper_case_level |=
                    value.text.as_bytes().last().is_some_and(u8::is_ascii_uppercase);
            }
            Role::Message(rank) => {
                // journald writes a message that is not printable as an array of bytes.
                if value.spelling == Spelling::Escaped || key == b"MESSAGE" {
                    self.message.offer(rank, || Some(value));
                }
                self.habits.message_key |= key.len() == "message".len();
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
    fn note_habit(&mut self, key: &[u8], value: impl FnOnce() -> &'a str) {
        match key {
            b"v" => self.habits.verbosity = true,
            b"err" => self.habits.error = true,
            b"caller" => self.habits.caller = true,
            b"auditID" => self.habits.audit = true,
            b"verb" => self.habits.watch = matches!(value(), "watch" | "WATCH"),
            b"requestReceivedTimestamp" => self.received = Some(value()),
            b"event.duration" => self.duration = Some((ECS_DURATION, value())),
            _ => {}
        }
    }

    /// The few objects in which known loggers keep these things.
    fn read_nested(&mut self, outer: &[u8], object: &'a str) {
        let inner = |name| Members::new(object).get(name);
        match outer {
            // MongoDB
            b"t" | b"time" | b"timestamp" => self.stamp.offer(0, || read_time(inner("$date")?)),
            b"instant" => self.stamp.offer(0, || log4j_instant(object)),
            // OpenTelemetry
            b"body" => self.message.offer(0, || inner("stringValue")),
            b"event" => {
                if let Some(duration) = inner("duration") {
                    self.duration = Some((ECS_DURATION, duration.text));
                }
            }
            b"responseStatus" => self.status = inner("code").map(|code| code.text),
            b"log" | b"fields" | b"jsonPayload" | b"attr" | b"httpRequest" => {
                for (key, value) in Members::new(object) {
                    if let Some(role) = keys::role(key) {
                        self.take_rarely(role_when_nested(role), key.as_bytes(), value);
                    }
                }
            }
            _ => {}
        }
    }

    /// For a logger that is not known: keys with telling names, at the top or one level down.
    fn guess(&mut self, object: &'a str) {
        for (key, value) in Members::new(object) {
            // The objects in an audit event are what was audited.
            if value.is_object() && !self.habits.audit {
                self.guess_nested(value.text);
            } else if let Some(role) = keys::likely_role(key) {
                let had_time = self.stamp.value.is_some();
                self.take_guess(role, 0, value);
                if !had_time && self.stamp.value.is_some() {
                    self.time_is = keys::time_is(key);
                }
            }
        }
    }

    fn guess_nested(&mut self, object: &'a str) {
        for (key, value) in Members::new(object) {
            if let Some(role) = keys::role(key).or_else(|| keys::likely_role(key)) {
                self.take_guess(role, NESTED_GUESS_PENALTY, value);
            }
        }
    }

    /// Takes `value` only if it looks the part: a whole date, a level's name, or some text.
    fn take_guess(&mut self, role: Role, penalty: u8, value: Raw<'a>) {
        match role {
            Role::Time(rank) => self.stamp.offer(rank + penalty, || {
                read_time(value).filter(|stamp| stamp.wall_clock().is_some())
            }),
            Role::Level(rank) => self.level.offer(rank + penalty, || Level::from_word(value.text)),
            Role::Message(rank) if !self.habits.audit && !value.text.is_empty() => {
                self.take_rarely(Role::Message(rank + penalty), b"", value);
            }
            Role::Status if !self.habits.audit => self.status = self.status.or(Some(value.text)),
            _ => {}
        }
    }

    #[inline(always)]
    pub fn is_audit_event(&self) -> bool {
        self.habits.audit
    }

    #[inline(always)]
    pub fn level(&self) -> Option<Level> {
        self.level.value.or_else(|| self.implied_level())
    }

    fn implied_level(&self) -> Option<Level> {
        let habits = &self.habits;
        // Kubernetes writes no level. Its errors have no verbosity or, in the releases that wrote
        // no `caller`, have `err` too.
        if habits.numeric_ts && (habits.verbosity || habits.error || habits.caller) {
            let failed = !habits.verbosity || (habits.error && !habits.caller);
            return Some(if failed { Level::Error } else { Level::Info });
        }
        if let Some(level) = self.status.and_then(keys::status_level) {
            return Some(level);
        }
        if habits.serilog || habits.audit { Some(Level::Info) } else { None }
    }

    #[inline(always)]
    pub fn duration(&self) -> Option<Duration> {
        if self.habits.watch {
            return None;
        }
        let Some((key, value)) = self.duration else {
            return self.audit_latency(self.received?);
        };
        // The `µ` of `µs` may be escaped.
        key.read(value, self.habits.duration_unit(value))
            .or_else(|| key.read(&Raw::escaped(value).to_text(), None))
    }

    fn audit_latency(&self, received: &str) -> Option<Duration> {
        // The first stage is logged at once, before there is a status, and has no latency.
        let _status = self.status?;
        let logged = self.stamp.value?.instant()?;
        let received = Stamp::from_value(received)?.instant()?;
        if logged >= received { Some(logged - received) } else { None }
    }
}

/// Keys at the top of an object go before those inside it. A nested `message` is still better than
/// a `text` or a `summary` at the top.
fn role_when_nested(role: Role) -> Role {
    match role {
        Role::Time(rank) => Role::Time(rank + keys::RANKS),
        Role::Level(rank) => Role::Level(rank + keys::RANKS),
        Role::Message(rank) => Role::Message(rank + 1),
        other => other,
    }
}

/// `{"epochSecond":1741338902,"nanoOfSecond":7}`
fn log4j_instant(object: &str) -> Option<Stamp> {
    let number = |name| Members::new(object).get(name)?.text.parse::<i64>().ok();
    let whole = Instant::from_nanos(number("epochSecond")?.checked_mul(SECOND.as_nanos())?);
    let fraction = Duration::nanos(number("nanoOfSecond").unwrap_or(0));
    whole.checked_add(fraction).map(Stamp::from_instant)
}

/// Whether what follows `from` may hold any of the things that can still change a settled header:
/// `verb`, `event`, or a second object.
#[inline(always)]
fn may_overrule(object: &str, from: usize) -> bool {
    let Some(last) = object.as_bytes().last_chunk() else { return true };
    let mut found = signs_of_more(last);
    let mut rest = &object.as_bytes()[from..];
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
    let verb = is(window, 1, b'v') & is(window, 2, b'e');
    let event = is(window, 1, b'e') & is(window, 2, b'v');
    let key = is(window, 0, b'"') & (verb | event);
    let second_object = is(window, 0, b'}') & is(window, 1, b'{');
    key | second_object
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
            let mut whole = CoreFields::default();
            RECENT_KEYS.with(|recent| whole.read(&line, recent, Until::End));
            let says = |core: &CoreFields| {
                let followed_at = core.length.filter(|_| !joined.is_empty());
                (core.stamp.value, core.level(), core.duration(), followed_at)
            };
            prop_assert_eq!(says(&CoreFields::of(&line)), says(&whole));
            prop_assert_eq!(CoreFields::message_of(&line).map(|raw| raw.text), whole.message.value.map(|raw| raw.text));
        }
    }
}
