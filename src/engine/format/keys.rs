//! What the well-known keys of structured logs mean. JSON, logfmt and CSV share these.

use crate::engine::base::level::Level;
use crate::engine::base::time::{SECOND, Stamp, TimeIs, Zone};

use super::durations::DurationKey;
use super::level_scale;

/// The keys of known loggers have ranks below this.
pub const RANKS: u8 = 4;
/// The rank of a key that is only judged by the words in it.
pub const GUESSED_RANK: u8 = 9;

/// A key's part in a record. Where several keys could play one part, the lowest rank does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Time(u8),
    Level(u8),
    Message(u8),
    Duration(DurationKey),
    /// An HTTP status, which gives the level of a record that has none.
    Status,
}

pub fn role(key: &str) -> Option<Role> {
    role_of_bytes(key.as_bytes())
}

pub fn role_of_bytes(key: &[u8]) -> Option<Role> {
    Some(match key {
        b"ts"
        | b"time"
        | b"@timestamp"
        | b"@t"
        | b"stageTimestamp"
        | b"__REALTIME_TIMESTAMP"
        | b"timeUnixNano" => Role::Time(0),
        b"timestamp" | b"asctime" | b"timeMillis" | b"Timestamp" | b"Time" | b"time_iso8601"
        | b"time_local" => Role::Time(1),
        b"t" | b"T" | b"datetime" | b"date" | b"eventTime" | b"observedTimeUnixNano" | b"_time" => {
            Role::Time(2)
        }
        b"level" | b"log.level" | b"@l" | b"levelname" | b"severityText" | b"Level" | b"@level" => {
            Role::Level(0)
        }
        b"lvl" | b"severity" | b"loglevel" | b"log_level" | b"logLevel" | b"LogLevel"
        | b"level_name" | b"Severity" => Role::Level(1),
        b"PRIORITY" | b"severityNumber" | b"levelno" => Role::Level(2),
        b"s" | b"L" | b"priority" | b"sev" => Role::Level(3),
        b"msg" | b"message" | b"@m" | b"MESSAGE" | b"textPayload" | b"Message" | b"@message"
        | b"_raw" => Role::Message(0),
        b"@mt" | b"event" | b"short_message" | b"RenderedMessage" | b"log" | b"M" => {
            Role::Message(1)
        }
        b"text" | b"body" | b"description" | b"summary" | b"MessageTemplate" => Role::Message(2),
        b"status"
        | b"status_code"
        | b"statusCode"
        | b"StatusCode"
        | b"EdgeResponseStatus"
        | b"DownstreamStatus"
        | b"sc-status"
        | b"response_code"
        | b"response_status"
        | b"http_status"
        | b"http.status_code"
        | b"http.response.status_code" => Role::Status,
        _ => Role::Duration(DurationKey::of_bytes(key)?),
    })
}

/// The role of a key that no known logger uses, judged by the words in it.
pub fn likely_role(key: &str) -> Option<Role> {
    let names_time = contains_any(key, &["time", "date", "epoch", "when"])
        || ["_at", "At", "_ts"].iter().any(|ending| key.ends_with(ending))
        || matches!(key, "at" | "start");
    if names_time {
        let is_another_time = contains_any(key, &["expir", "deadline", "birth", "until"]);
        if is_another_time { None } else { Some(Role::Time(GUESSED_RANK)) }
    } else if contains_any(key, &["level", "severity"]) {
        Some(Role::Level(GUESSED_RANK))
    } else if contains_any(key, &["message", "msg", "content"]) || key.eq_ignore_ascii_case("line")
    {
        Some(Role::Message(GUESSED_RANK))
    } else {
        None
    }
}

/// Whether any key in `json` is one that a logger would write. Data has dates too, so a key that
/// only sounds like a time is not enough.
pub fn has_key_of_a_logger(json: &str) -> bool {
    let before_colons = json.split_inclusive("\":").filter_map(|piece| piece.strip_suffix("\":"));
    let mut keys = before_colons.filter_map(|piece| piece.rsplit('"').next());
    keys.any(|key| {
        role(key).is_some() || matches!(likely_role(key), Some(Role::Level(_) | Role::Message(_)))
    })
}

pub fn is_other_name_of_status(name: &str) -> bool {
    name != "status" && role(name) == Some(Role::Status)
}

/// Which moment of an operation the time under `key` is.
pub fn time_is(key: &str) -> TimeIs {
    if contains_any(key, &["start", "begin"]) { TimeIs::Start } else { TimeIs::End }
}

/// The role of a name that a person chose, such as a column's.
pub fn role_in_any_case(name: &str) -> Option<Role> {
    role(&name.to_lowercase()).or_else(|| role(name)).or_else(|| likely_role(name))
}

/// In any letter case.
fn contains_any(key: &str, words: &[&str]) -> bool {
    words.iter().any(|word| {
        let mut parts = key.as_bytes().windows(word.len());
        parts.any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
    })
}

/// Whether a field of this name only repeats a record's time, level or message, or says where it
/// was logged.
pub fn is_header_key(name: &str) -> bool {
    let role = role(name.strip_prefix("fields.").unwrap_or(name));
    matches!(name, "caller" | "pid" | "log" | "Log")
        || matches!(role, Some(Role::Time(0 | 1) | Role::Level(0 | 1) | Role::Message(0)))
}

/// Any data may have one of these. It takes two to tell a record from a payload that was printed.
#[inline(always)]
pub fn looks_like_record(has_time: bool, has_level: bool, has_message: bool) -> bool {
    u8::from(has_time) + u8::from(has_level) + u8::from(has_message) >= 2
}

/// Where more than two in three lines are structured, each of them is a record, whatever its keys.
pub fn is_most_of_source(structured_lines: usize, all_lines: usize) -> bool {
    structured_lines * 3 > all_lines * 2
}

/// Reads a level in the words or numbers that go with `key`.
#[inline(always)]
pub fn level(key: &[u8], value: &str) -> Option<Level> {
    Level::from_word(value).or_else(|| rarer_level(key, value))
}

fn rarer_level(key: &[u8], value: &str) -> Option<Level> {
    if let Ok(number) = value.parse() {
        return level_scale::level(key, number);
    }
    match value.as_bytes() {
        // MongoDB numbers its debug levels. A one-letter priority is more likely a task's.
        [letter] | [letter @ b'D', b'1'..=b'5'] if key != b"priority" => {
            Level::from_letter(*letter)
        }
        // winston has a level for requests.
        b"http" => Some(Level::Info),
        // Event Viewer exports the security log with these in place of a level.
        b"Audit Success" => Some(Level::Info),
        b"Audit Failure" => Some(Level::Warn),
        _ => Level::from_word(value.strip_prefix("SEVERITY_NUMBER_").unwrap_or(value.trim())),
    }
}

/// The level of an HTTP status.
pub fn status_level(value: &str) -> Option<Level> {
    // Exports by way of a spreadsheet or of pandas write `404.0`.
    match value.strip_suffix(".0").unwrap_or(value).parse() {
        Ok(status @ 100..600) => Some(Level::from_http_status(status)),
        _ => None,
    }
}

/// The candidate of the lowest rank so far.
#[derive(Clone, Copy)]
pub struct Best<T> {
    rank: u8,
    pub value: Option<T>,
}

impl<T> Default for Best<T> {
    #[inline(always)]
    fn default() -> Self {
        Self { rank: u8::MAX, value: None }
    }
}

impl<T> Best<T> {
    /// Whether no other candidate can replace it.
    #[inline(always)]
    pub fn is_final(&self) -> bool {
        self.rank == 0
    }

    /// `read` is called only if its value would be the best.
    #[inline(always)]
    pub fn offer(&mut self, rank: u8, read: impl FnOnce() -> Option<T>) {
        if rank < self.rank
            && let Some(value) = read()
        {
            *self = Self { rank, value: Some(value) };
        }
    }
}

/// A time of day with the date and the zone that stand under keys of their own. `value` gives a
/// key's.
#[cold]
pub fn with_separate_date<'a>(stamp: Stamp, value: impl Fn(&str) -> Option<&'a str>) -> Stamp {
    let date = ["date", "Date", "day"].into_iter().find_map(|key| Stamp::from_value(value(key)?));
    let Some(date) = date.map(|stamp| stamp.date) else { return stamp };
    let dated = Stamp { date, ..stamp };
    let zone = ["tz", "timezone"].into_iter().find_map(|key| value(key)?.parse::<Zone>().ok());
    let offset =
        zone.zip(dated.wall_clock()).map(|(zone, wall_clock)| zone.offset_of_local(wall_clock));
    Stamp { offset: stamp.offset.or(offset.map(|offset| (offset / SECOND) as i32)), ..dated }
}
