//! The start of a line, up to the end of its time.

use crate::engine::base::level::Level;
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::{Date, Stamp};
use crate::engine::format::syslog;

use super::level::read_level;
use super::{General, skip_separators};

/// A level may be padded on its left to the width of the longest. More is an indented line.
const MOST_PADDING: usize = 4;
const MOST_WORDS_AFTER_PRIORITY: usize = 3;

impl General {
    /// Reads up to the end of the time, and returns it with a level that comes before it.
    pub(super) fn read_opening(&self, cursor: &mut Cursor) -> Option<(Stamp, Option<Level>)> {
        if let Some(stamp) = self.try_stamp(cursor) {
            return Some((stamp, None));
        }
        if let Some((level, stamp)) = cursor.attempt(|cursor| self.level_then_stamp(cursor)) {
            return Some((stamp, Some(level)));
        }
        if let Some((level, stamp)) = cursor.attempt(|cursor| self.priority_then_stamp(cursor)) {
            return Some((stamp, Some(level)));
        }
        for _ in 0..self.words_before_time {
            let word = cursor.until([b' ', b'\t', b'\n']);
            if word.is_empty() {
                return None;
            }
            cursor.expect_spaces()?;
            if let Some(stamp) = self.try_stamp(cursor) {
                return Some((stamp, None));
            }
        }
        None
    }

    /// Network devices put counters and their name between the two: `<189>41: gate: *Mar  7 …`.
    fn priority_then_stamp(&self, cursor: &mut Cursor) -> Option<(Level, Stamp)> {
        let level = Level::from_syslog(syslog::read_priority(cursor)?);
        for _ in 0..=MOST_WORDS_AFTER_PRIORITY {
            // This mark says that the device's clock is not set.
            cursor.one_of(b"*.");
            if let Some(stamp) = self.try_stamp(cursor) {
                return Some((level, stamp));
            }
            cursor.until([b' ', b'\n']);
            cursor.expect_spaces()?;
        }
        None
    }

    fn level_then_stamp(&self, cursor: &mut Cursor) -> Option<(Level, Stamp)> {
        let padding = cursor.take_while(|byte| byte == b' ');
        if padding.len() > MOST_PADDING {
            return None;
        }
        let level = cursor.attempt(leading_letter).or_else(|| read_level(cursor, false))?;
        skip_separators(cursor);
        if let Some(stamp) = self.try_stamp(cursor) {
            return Some((level, stamp));
        }
        // Cassandra and others name the thread in between.
        cursor.bracketed()?;
        skip_separators(cursor);
        Some((level, self.read_stamp(cursor)?))
    }

    /// Moves only if there is a time.
    fn try_stamp(&self, cursor: &mut Cursor) -> Option<Stamp> {
        cursor.attempt(|cursor| self.read_stamp(cursor))
    }

    /// Reads a time, with any brackets around it.
    fn read_stamp(&self, cursor: &mut Cursor) -> Option<Stamp> {
        let bracket = cursor.one_of(b"[(<");
        let stamp = match Stamp::read(cursor) {
            Some(stamp) => stamp,
            None if self.doubtful_times => Stamp::read_doubtful(cursor)?,
            None => return None,
        };
        // Two bare numbers and a time could be anything; logcat and the like give seconds.
        let too_brief = matches!(stamp.date, Date::Numbers { third: None, .. })
            && cursor.position() < "03-07 09:15:02".len();
        let within_word = cursor.peek().is_some_and(|next| next.is_ascii_alphanumeric());
        if too_brief || within_word {
            return None;
        }
        if let Some(opening) = bracket {
            // Ruby puts the process id inside the brackets.
            if cursor.eat_str(" #") {
                cursor.take_digits();
            }
            let closing = match opening {
                b'[' => b']',
                b'(' => b')',
                _ => b'>',
            };
            cursor.eat(closing);
        }
        Some(stamp)
    }
}

/// Ruby's logger starts a line with `W,`, Tornado with `[W `, and CUPS with `W [`.
fn leading_letter(cursor: &mut Cursor) -> Option<Level> {
    let is_bracketed = cursor.eat(b'[');
    let letter = cursor.one_of(b"DIWEFC")?;
    let ending = if is_bracketed || cursor.rest().starts_with(" [") { b' ' } else { b',' };
    cursor.expect(ending)?;
    Level::from_letter(letter)
}
