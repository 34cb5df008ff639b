//! Severity, and the many ways in which loggers spell it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Trace = 1,
    Debug,
    Info,
    Warn,
    Error,
    Fatal,
}

/// Records counted by [`Level::code`].
pub type LevelCounts = [u64; 7];

pub fn add_counts(sums: &mut LevelCounts, counts: &LevelCounts) {
    for (sum, count) in sums.iter_mut().zip(counts) {
        *sum += count;
    }
}

/// The level that most records have, and of equals the worst.
pub fn commonest(counts: &LevelCounts) -> Option<Level> {
    let (_, code) = counts.iter().zip(0..).max()?;
    Level::from_code(code)
}

impl Level {
    pub const ALL: [Self; 6] =
        [Self::Trace, Self::Debug, Self::Info, Self::Warn, Self::Error, Self::Fatal];

    pub fn name(self) -> &'static str {
        match self {
            Self::Trace => "trace",
            Self::Debug => "debug",
            Self::Info => "info",
            Self::Warn => "warn",
            Self::Error => "error",
            Self::Fatal => "fatal",
        }
    }

    /// Zero for no level, then rising with severity.
    pub fn code(level: Option<Self>) -> u8 {
        level.map_or(0, |level| level as u8)
    }

    pub fn from_code(code: u8) -> Option<Self> {
        Self::ALL.get(usize::from(code).wrapping_sub(1)).copied()
    }

    /// Reads a level's name in any letter case. A suffix such as `DEBUG3` or `INFO+2` is ignored.
    #[inline]
    pub fn from_word(word: &str) -> Option<Self> {
        match word.as_bytes() {
            b"info" | b"INFO" => Some(Self::Info),
            b"warn" | b"WARN" => Some(Self::Warn),
            b"error" | b"ERROR" => Some(Self::Error),
            b"debug" | b"DEBUG" => Some(Self::Debug),
            _ => Self::from_rarer_word(word),
        }
    }

    fn from_rarer_word(word: &str) -> Option<Self> {
        let stem = word.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches(['+', '-']);
        let mut buffer = [0; 13];
        let lower = buffer.get_mut(..stem.len())?;
        lower.copy_from_slice(stem.as_bytes());
        lower.make_ascii_lowercase();
        Some(match &*lower {
            b"trace" | b"trc" | b"trce" | b"verbose" | b"vrb" | b"silly" | b"finest" | b"finer" => {
                Self::Trace
            }
            b"debug" | b"dbg" | b"dbug" | b"debu" | b"fine" => Self::Debug,
            b"info" | b"inf" | b"information" | b"informational" | b"notice" | b"note"
            | b"success" => Self::Info,
            b"warn" | b"warning" | b"wrn" => Self::Warn,
            b"error" | b"err" | b"erro" | b"eror" | b"severe" | b"fail" | b"dpanic" => Self::Error,
            b"fatal" | b"ftl" | b"fata" | b"crit" | b"critical" | b"panic" | b"alert"
            | b"emerg" | b"emergency" => Self::Fatal,
            // Windows and Java name levels in the language of the system.
            b"informationen" | b"informations" => Self::Info,
            b"warnung" | b"avertissement" | b"advertencia" | b"avviso" => Self::Warn,
            b"fehler" | b"erreur" | b"errore" | b"schwerwiegend" => Self::Error,
            b"kritisch" | b"critique" => Self::Fatal,
            _ => return None,
        })
    }

    /// The single letters of klog, capnslog, logcat and MongoDB.
    pub fn from_letter(letter: u8) -> Option<Self> {
        Some(match letter {
            b'T' | b'V' => Self::Trace,
            b'D' => Self::Debug,
            b'I' | b'N' => Self::Info,
            b'W' => Self::Warn,
            b'E' => Self::Error,
            b'F' | b'C' | b'A' => Self::Fatal,
            _ => return None,
        })
    }

    pub fn from_syslog(priority: u32) -> Self {
        match priority % 8 {
            0..=2 => Self::Fatal,
            3 => Self::Error,
            4 => Self::Warn,
            5 | 6 => Self::Info,
            _ => Self::Debug,
        }
    }

    pub fn from_http_status(status: u32) -> Self {
        match status {
            500.. => Self::Error,
            400.. => Self::Warn,
            _ => Self::Info,
        }
    }
}
