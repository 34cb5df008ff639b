//! Levels that are written as numbers. Each logger counts in its own way.

use super::keys::{self, Role};
use super::{Format, FormatId, MORE};
use crate::engine::base::level::Level;

/// Keys that only one logger uses, so that they tell the scale.
const KEYS_WITH_SCALE: [&str; 3] = ["PRIORITY", "severityNumber", "levelno"];

#[derive(Clone, Copy, PartialEq)]
enum Scale {
    Syslog,
    /// pino and bunyan.
    Tens,
    /// Monolog and Google Cloud.
    Hundreds,
    Logback,
}

impl Scale {
    /// The likeliest scale of a number.
    fn of(number: u32) -> Self {
        match number {
            0..=7 => Self::Syslog,
            8..100 => Self::Tens,
            100..1000 => Self::Hundreds,
            _ => Self::Logback,
        }
    }

    /// A key that the loggers with this scale write beside it.
    fn is_shown_by(self, key: &str) -> bool {
        match self {
            Self::Syslog => matches!(key, "short_message" | "facility"),
            Self::Tens => key == "hostname",
            Self::Hundreds => matches!(key, "channel" | "logName"),
            Self::Logback => key == "logger_name",
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Syslog => "syslog's, where 3 is an error and 6 is info",
            Self::Tens => "pino's, where 30 is info and 50 is an error",
            Self::Hundreds => "Monolog's, where 200 is info and 400 is an error",
            Self::Logback => "logback's, where 20000 is info and 40000 is an error",
        }
    }
}

pub fn level(key: &[u8], number: u32) -> Option<Level> {
    let code = match (key, Scale::of(number)) {
        // Under these keys, a number could be anything.
        (b"s" | b"L" | b"priority", _) => return None,
        // OpenTelemetry has four numbers for each level.
        (b"severityNumber", _) => number.div_ceil(4),
        // Python counts in tens from debug.
        (b"levelno", _) => number / 10 + 1,
        (_, Scale::Syslog) => return Some(Level::from_syslog(number)),
        (_, Scale::Tens) => number / 10,
        (_, Scale::Hundreds) => number / 100 + 1,
        (_, Scale::Logback) => number / 10_000 + 1,
    };
    Level::from_code(code.min(Level::Fatal as u32) as u8)
}

/// The scale on which the level of `record` was read, if its size alone decided that.
pub fn guessed(id: FormatId, format: &dyn Format, record: &str) -> Option<&'static str> {
    if ![FormatId::JSON, FormatId::LOGFMT, FormatId::TABLE, FormatId::CUSTOM].contains(&id) {
        return None;
    }
    let mut names = Vec::new();
    let mut scale = None;
    let mut is_certain = false;
    let _ = format.fields(record, &mut |name, value| {
        if let Some(Role::Level(_)) = keys::role_in_any_case(name) {
            is_certain |= KEYS_WITH_SCALE.contains(&name) || Level::from_word(value.text).is_some();
            if let Ok(number) = value.text.parse()
                && level(name.as_bytes(), number).is_some()
            {
                scale = Some(Scale::of(number));
            }
        }
        names.push(name.to_owned());
        MORE
    });
    let scale = scale?;
    if is_certain || names.iter().any(|name| scale.is_shown_by(name)) {
        return None;
    }
    Some(scale.description())
}
