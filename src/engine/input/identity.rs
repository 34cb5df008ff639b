//! How a log is known again: whatever it is called, however it is packed, and after it has grown.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Many more than a start-up banner has.
const MOST_LINES: usize = 500;

/// A log as it once was: its first lines, counted and hashed. The browser stores this, so its JSON
/// is a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LogId {
    lines: u32,
    hash: u32,
}

/// The hash of a source's first line, of its first two, and so on. So it can tell every log that it
/// has grown from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Identity(Arc<[u32]>);

impl Identity {
    /// `start` is the first bytes of the source, before they are decoded, so that no setting
    /// changes the result.
    pub fn of(start: &[u8]) -> Self {
        // The last line may be only half written, so it counts only if it is the only one.
        let whole_lines = memchr::memrchr(b'\n', start).map_or(start, |end| &start[..end]);
        let mut hashes = Vec::new();
        let mut hash = 0;
        let mut line_start = 0;
        for line_end in
            memchr::memchr_iter(b'\n', whole_lines).chain([whole_lines.len()]).take(MOST_LINES)
        {
            hash = xxh3_64_with_seed(whole_lines[line_start..line_end].trim_ascii_end(), hash);
            hashes.push(hash as u32);
            line_start = line_end + 1;
        }
        Self(hashes.into())
    }

    /// That of a source which never grows, and is known by `hash`.
    pub fn fixed(hash: u64) -> Self {
        Self([(hash >> 32) as u32, hash as u32].into())
    }

    /// The log as it is now; `None` if none of it could be read.
    pub fn current(&self) -> Option<LogId> {
        Some(LogId { lines: self.0.len() as u32, hash: *self.0.last()? })
    }

    /// Whether one of the two sources is the other, or has grown from it.
    pub fn starts_like(&self, other: &Self) -> bool {
        self.current().is_some_and(|log| other.is(log))
            || other.current().is_some_and(|log| self.is(log))
    }

    /// Whether this source is `log`, or has grown from it.
    pub fn is(&self, log: LogId) -> bool {
        let last = (log.lines as usize).checked_sub(1);
        last.and_then(|last| self.0.get(last)) == Some(&log.hash)
    }
}

impl LogId {
    /// The more lines agree, the surer it is that a source is this log.
    pub fn lines(self) -> u32 {
        self.lines
    }
}
