//! Wrappers that put something before each line.

use super::{Peeled, labels};
use crate::engine::base::level::Level;
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::Stamp;
use crate::engine::format::syslog;

fn rest(cursor: Cursor<'_>) -> Peeled<'_> {
    Peeled { text: cursor.rest().into(), ..Peeled::default() }
}

/// Steps over the space before the text, which an empty line may lack.
fn gap(cursor: &mut Cursor) -> Option<()> {
    (cursor.eat(b' ') || cursor.peek().is_none()).then_some(())
}

pub fn margin<'a>(line: &'a str, margin: &str) -> Option<Peeled<'a>> {
    let text = line.strip_prefix(margin).or((line == margin.trim_end()).then_some(""))?;
    Some(rest(Cursor::new(text)))
}

/// `[pod/etcd-n1/etcd] text`
pub fn kubectl(line: &str) -> Option<Peeled<'_>> {
    let mut cursor = Cursor::new(line);
    let (pod, container) = cursor.bracketed()?.strip_prefix("pod/")?.split_once('/')?;
    gap(&mut cursor)?;
    Some(Peeled { labels: labels([("pod", pod), ("container", container)]), ..rest(cursor) })
}

/// `api-1  | text`
pub fn compose(line: &str) -> Option<Peeled<'_>> {
    let mut cursor = Cursor::new(line);
    let container =
        cursor.take_while(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    let named = container.starts_with(char::is_alphabetic) && Level::from_word(container).is_none();
    (named && cursor.spaces() && cursor.eat(b'|')).then_some(())?;
    gap(&mut cursor)?;
    Some(Peeled { labels: labels([("container", container)]), ..rest(cursor) })
}

/// `etcd-n1 etcd text`
pub fn stern(line: &str, namespace: bool) -> Option<Peeled<'_>> {
    let mut cursor = Cursor::new(line);
    let mut name = || {
        let name = cursor.take_while(|byte| {
            byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-.".contains(&byte)
        });
        (name.starts_with(char::is_alphabetic) && Level::from_word(name).is_none()).then_some(())?;
        gap(&mut cursor).map(|()| name)
    };
    let labels = labels([
        ("namespace", if namespace { name()? } else { "" }),
        ("pod", name()?),
        ("container", name()?),
    ]);
    Some(Peeled { labels, ..rest(cursor) })
}

/// `JOB⇥STEP⇥` before the timestamp, as `gh run view --log` writes.
pub fn github_job(line: &str) -> Option<Peeled<'_>> {
    let (job, line) = line.split_once('\t')?;
    let (step, text) = line.split_once('\t')?;
    let text = text.trim_start_matches('\u{feff}');
    (text.as_bytes().get(27) == Some(&b'Z') && timestamp(text).is_some()).then_some(())?;
    Some(Peeled { labels: labels([("job", job), ("step", step)]), ..rest(Cursor::new(text)) })
}

fn rfc3339(cursor: &mut Cursor) -> Option<Stamp> {
    (cursor.peek_at(10)? == b'T').then_some(())?;
    let mut word = Cursor::new(cursor.until([b' ']));
    let stamp = Stamp::read_iso(&mut word)
        .filter(|stamp| stamp.offset.is_some() && word.peek().is_none())?;
    gap(cursor).map(|()| stamp)
}

/// `2025-03-07T09:15:02.004200000Z text`, from kubectl, Docker, GitHub Actions or an export.
pub fn timestamp(line: &str) -> Option<Peeled<'_>> {
    let mut cursor = Cursor::new(line);
    let stamp = Some(rfc3339(&mut cursor)?);
    let level = cursor
        .rest()
        .strip_prefix("##[")
        .and_then(|command| Level::from_word(command.split_once(']')?.0));
    Some(Peeled { stamp, level, ..rest(cursor) })
}

/// `2025-03-07T09:15:02.0042Z stderr F text`
pub fn cri(line: &str) -> Option<Peeled<'_>> {
    let mut cursor = Cursor::new(line);
    let stamp = Some(rfc3339(&mut cursor)?);
    let stream =
        Some(cursor.until([b' '])).filter(|stream| matches!(*stream, "stdout" | "stderr"))?;
    cursor.expect(b' ')?;
    let partial = cursor.one_of(b"PF")? == b'P';
    if cursor.eat(b':') {
        cursor.until([b' ']);
    }
    gap(&mut cursor)?;
    Some(Peeled { stamp, partial, labels: labels([("stream", stream)]), ..rest(cursor) })
}

pub fn syslog(line: &str) -> Option<Peeled<'_>> {
    let syslog::SyslogLine { stamp, level, host, unit, pid, text, .. } = syslog::parse(line)?;
    // rsyslog escapes line breaks and tabs.
    let escaped = text.contains("#012") || text.contains("#011");
    let text =
        if escaped { text.replace("#012", "\n").replace("#011", "\t").into() } else { text.into() };
    Some(Peeled {
        text,
        stamp: Some(stamp),
        level,
        labels: labels([("host", host), ("unit", unit), ("pid", pid)]),
        partial: false,
    })
}
