//! What the well-known keys of structured logs mean. JSON, logfmt and CSV share these.

use super::durations::DurationKey;
use crate::engine::base::level::Level;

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
        b"msg" | b"message" | b"@m" | b"MESSAGE" | b"textPayload" | b"Message" | b"@message" => {
            Role::Message(0)
        }
        b"@mt" | b"event" | b"short_message" | b"RenderedMessage" | b"log" | b"M" => {
            Role::Message(1)
        }
        b"text" | b"body" | b"description" | b"summary" | b"MessageTemplate" => Role::Message(2),
        b"status"
        | b"status_code"
        | b"statusCode"
        | b"EdgeResponseStatus"
        | b"sc-status"
        | b"response_code" => Role::Status,
        _ => Role::Duration(DurationKey::of_bytes(key)?),
    })
}

/// The role of a key that no known logger uses, judged by the words in it.
pub fn likely_role(key: &str) -> Option<Role> {
    let has = |words: &[&str]| {
        words.iter().any(|word| {
            key.as_bytes()
                .windows(word.len())
                .any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
        })
    };
    let ends = |endings: &[&str]| endings.iter().any(|ending| key.ends_with(ending));
    if has(&["time", "date", "epoch", "when"]) || ends(&["_at", "At", "_ts"]) || key == "at" {
        Some(Role::Time(if has(&["expir", "deadline", "birth", "until"]) {
            return None;
        } else {
            9
        }))
    } else if has(&["level", "severity"]) {
        Some(Role::Level(9))
    } else {
        has(&["message", "msg", "content"]).then_some(Role::Message(9))
    }
}

/// Reads a level in the words or numbers that go with `key`.
#[inline(always)]
pub fn level(key: &[u8], value: &str) -> Option<Level> {
    Level::from_word(value).or_else(|| rarer_level(key, value))
}

fn rarer_level(key: &[u8], value: &str) -> Option<Level> {
    let Ok(number) = value.parse::<u32>() else {
        return match value.as_bytes() {
            [letter] | [letter @ b'D', b'1'..=b'5'] if key != b"priority" => {
                Level::from_letter(*letter)
            }
            b"http" => Some(Level::Info),
            _ => Level::from_word(value.strip_prefix("SEVERITY_NUMBER_").unwrap_or(value.trim())),
        };
    };
    let code = match (key, number) {
        (b"s" | b"L" | b"priority", _) => return None,
        (b"severityNumber", _) => number.div_ceil(4),
        (b"levelno", _) => number / 10 + 1,
        (_, 0..=7) => return Some(Level::from_syslog(number)),
        // pino and bunyan count in tens; Monolog and Google Cloud in hundreds.
        (_, 8..100) => number / 10,
        (_, 100..1000) => number / 100 + 1,
        _ => number / 10_000 + 1,
    };
    Level::from_code(code.min(Level::Fatal as u32) as u8)
}

pub fn status_level(value: &str) -> Option<Level> {
    value.parse().ok().filter(|status| (100..600).contains(status)).map(Level::from_http_status)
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
    #[inline(always)]
    pub fn is_final(&self) -> bool {
        self.rank == 0
    }

    #[inline(always)]
    pub fn offer(&mut self, rank: u8, read: impl FnOnce() -> Option<T>) {
        if rank < self.rank
            && let Some(value) = read()
        {
            *self = Self { rank, value: Some(value) };
        }
    }
}
