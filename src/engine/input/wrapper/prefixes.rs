//! Wrappers that put something before each line.

use super::{Peeled, labels};
use crate::engine::base::level::Level;
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::Stamp;
use crate::engine::format::syslog::{self, SyslogLine};
use crate::engine::input::build::prefix::{self, Prefixed};

const DATE_BYTES: usize = "2025-03-07".len();
const GITHUB_TIME_BYTES: usize = "2025-03-07T09:15:02.0042000".len();

/// Steps over the space after a prefix, which an empty line may lack. Returns false if the prefix
/// goes on.
fn end_prefix(cursor: &mut Cursor) -> bool {
    cursor.eat(b' ') || cursor.peek().is_none()
}

/// The line's own text, given that its prefix ends at `cursor`.
fn text_after(mut cursor: Cursor<'_>) -> Option<Peeled<'_>> {
    if end_prefix(&mut cursor) { Some(Peeled::of(cursor.rest())) } else { None }
}

/// A level at the start of a line is no pod or container.
fn is_name(word: &str) -> bool {
    word.starts_with(char::is_alphabetic) && Level::from_word(word).is_none()
}

pub fn margin<'a>(line: &'a str, margin: &str) -> Option<Peeled<'a>> {
    if line == margin.trim_end() {
        return Some(Peeled::default());
    }
    line.strip_prefix(margin).map(Peeled::of)
}

/// `[pod/etcd-n1/etcd] text`
pub fn kubectl(line: &str) -> Option<Peeled<'_>> {
    let mut cursor = Cursor::new(line);
    let (pod, container) = cursor.bracketed()?.strip_prefix("pod/")?.split_once('/')?;
    Some(Peeled { labels: labels([("pod", pod), ("container", container)]), ..text_after(cursor)? })
}

/// `api-1  | text`
pub fn compose(line: &str) -> Option<Peeled<'_>> {
    let mut cursor = Cursor::new(line);
    let container =
        cursor.take_while(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    if !is_name(container) {
        return None;
    }
    cursor.expect_spaces()?;
    cursor.expect(b'|')?;
    Some(Peeled { labels: labels([("container", container)]), ..text_after(cursor)? })
}

/// `etcd-n1 etcd text`
pub fn stern(line: &str, has_namespace: bool) -> Option<Peeled<'_>> {
    let mut cursor = Cursor::new(line);
    let namespace = if has_namespace { object_name(&mut cursor)? } else { "" };
    let pod = object_name(&mut cursor)?;
    let container = object_name(&mut cursor)?;
    let labels = labels([("namespace", namespace), ("pod", pod), ("container", container)]);
    Some(Peeled { labels, ..Peeled::of(cursor.rest()) })
}

/// A name as Kubernetes allows it, and the space after it.
fn object_name<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    let name = cursor.take_while(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'));
    if is_name(name) && end_prefix(cursor) { Some(name) } else { None }
}

/// `JOB⇥STEP⇥` before the timestamp, as `gh run view --log` writes.
pub fn github_job(line: &str) -> Option<Peeled<'_>> {
    let (job, line) = line.split_once('\t')?;
    let (step, text) = line.split_once('\t')?;
    let text = text.trim_start_matches('\u{feff}');
    if text.as_bytes().get(GITHUB_TIME_BYTES) != Some(&b'Z') || timestamp(text).is_none() {
        return None;
    }
    Some(Peeled { labels: labels([("job", job), ("step", step)]), ..Peeled::of(text) })
}

pub fn build(line: &str) -> Option<Peeled<'_>> {
    let Prefixed { time, level, labels, text } = prefix::read(line)?;
    Some(Peeled { stamp: time.map(Stamp::from_instant), level, labels, ..Peeled::of(text) })
}

/// A time with its zone, and the space after it.
fn rfc3339(cursor: &mut Cursor) -> Option<Stamp> {
    if cursor.peek_at(DATE_BYTES)? != b'T' {
        return None;
    }
    let mut word = Cursor::new(cursor.until([b' ']));
    let stamp = Stamp::read_iso(&mut word)?;
    let is_whole_word = word.peek().is_none() && end_prefix(cursor);
    if is_whole_word && stamp.offset.is_some() { Some(stamp) } else { None }
}

/// `2025-03-07T09:15:02.004200000Z text`, from kubectl, Docker, GitHub Actions or an export.
pub fn timestamp(line: &str) -> Option<Peeled<'_>> {
    let mut cursor = Cursor::new(line);
    let stamp = rfc3339(&mut cursor)?;
    let text = cursor.rest();
    Some(Peeled { stamp: Some(stamp), level: github_level(text), ..Peeled::of(text) })
}

/// `##[error]text`
fn github_level(text: &str) -> Option<Level> {
    let (command, _) = text.strip_prefix("##[")?.split_once(']')?;
    Level::from_word(command)
}

/// `2025-03-07T09:15:02.0042Z stderr F text`
pub fn cri(line: &str) -> Option<Peeled<'_>> {
    let mut cursor = Cursor::new(line);
    let stamp = rfc3339(&mut cursor)?;
    let stream = cursor.until([b' ']);
    if !matches!(stream, "stdout" | "stderr") {
        return None;
    }
    cursor.expect(b' ')?;
    let partial = cursor.one_of(b"PF")? == b'P';
    // Further tags may follow the first.
    if cursor.eat(b':') {
        cursor.until([b' ']);
    }
    let labels = labels([("stream", stream)]);
    Some(Peeled { stamp: Some(stamp), partial, labels, ..text_after(cursor)? })
}

pub fn syslog(line: &str) -> Option<Peeled<'_>> {
    let SyslogLine { stamp, level, host, unit, pid, text, .. } = syslog::parse(line)?;
    // rsyslog escapes line breaks and tabs.
    let is_escaped = text.contains("#012") || text.contains("#011");
    let text = if is_escaped {
        text.replace("#012", "\n").replace("#011", "\t").into()
    } else {
        text.into()
    };
    let labels = labels([("host", host), ("unit", unit), ("pid", pid)]);
    Some(Peeled { text, stamp: Some(stamp), level, labels, partial: false })
}
