//! Wrappers that put each line into a JSON object.

use super::{Peeled, labels};
use crate::engine::base::level::Level;
use crate::engine::base::time::Stamp;
use crate::engine::base::value::{Raw, Spelling};
use crate::engine::format::json::{Members, text_of};

/// The values of `keys`, and how many other members there are.
fn pick<'a, const N: usize>(object: &'a str, keys: [&str; N]) -> ([Option<Raw<'a>>; N], usize) {
    let mut found = [None; N];
    let mut others = 0;
    for (key, value) in Members::new(object) {
        match keys.iter().position(|wanted| *wanted == key) {
            Some(at) => found[at] = Some(value),
            None => others += 1,
        }
    }
    (found, others)
}

fn text(value: Option<Raw<'_>>) -> &str {
    value.map_or("", |value| value.text)
}

fn payload<'a>(value: Raw<'a>, time: Option<Raw>) -> Peeled<'a> {
    Peeled { text: text_of(value), stamp: Stamp::from_value(text(time)), ..Peeled::default() }
}

pub fn docker(line: &str) -> Option<Peeled<'_>> {
    let ([log, stream, time, _], others) = pick(line, ["log", "stream", "time", "attrs"]);
    let log = log?;
    if log.spelling != Spelling::Escaped || others > 0 {
        return None;
    }
    let peeled = payload(log, Some(time?));
    Some(Peeled {
        partial: !peeled.text.ends_with('\n'),
        labels: labels([("stream", text(stream))]),
        ..peeled
    })
}

pub fn stern(line: &str) -> Option<Peeled<'_>> {
    let ([message, node, namespace, pod, container], _) =
        pick(line, ["message", "nodeName", "namespace", "podName", "containerName"]);
    let labels = super::labels([
        ("host", node?.text),
        ("namespace", text(namespace)),
        ("pod", pod?.text),
        ("container", container?.text),
    ]);
    Some(Peeled { labels, ..payload(message?, None) })
}

pub fn cloudwatch(line: &str) -> Option<Peeled<'_>> {
    let keys = [
        "message",
        "timestamp",
        "logStreamName",
        "logStream",
        "logGroup",
        "ingestionTime",
        "eventId",
        "id",
    ];
    let ([message, time, stream_name, stream, group, ..], others) = pick(line, keys);
    let time = time?;
    let is_number = time.spelling == Spelling::Json;
    if !is_number || others > 0 {
        return None;
    }
    let labels = labels([("stream", text(stream_name.or(stream))), ("group", text(group))]);
    Some(Peeled { labels, ..payload(message?, Some(time)) })
}

pub fn google_cloud(line: &str) -> Option<Peeled<'_>> {
    let ([message, time, severity, resource], _) =
        pick(line, ["textPayload", "timestamp", "severity", "resource"]);
    let names = text(Members::new(text(resource)).get("labels"));
    let ([namespace, pod, container, component], _) =
        pick(names, ["namespace_name", "pod_name", "container_name", "component_name"]);
    let labels = labels([
        ("namespace", text(namespace)),
        ("pod", text(pod)),
        ("container", text(container.or(component))),
    ]);
    Some(Peeled { labels, level: Level::from_word(text(severity)), ..payload(message?, time) })
}

pub fn journald(line: &str) -> Option<Peeled<'_>> {
    let keys = [
        "MESSAGE",
        "__REALTIME_TIMESTAMP",
        "PRIORITY",
        "_HOSTNAME",
        "UNIT",
        "USER_UNIT",
        "_SYSTEMD_UNIT",
        "SYSLOG_IDENTIFIER",
        "_PID",
        "CONTAINER_NAME",
        "CONTAINER_PARTIAL_MESSAGE",
    ];
    let (
        [
            message,
            time,
            priority,
            host,
            about,
            about_user,
            own,
            identifier,
            pid,
            container,
            partial,
        ],
        _,
    ) = pick(line, keys);
    // What systemd says about a unit belongs to that unit, as it does for `journalctl -u`.
    let unit = about.or(about_user).or(own);
    Some(Peeled {
        labels: super::labels([
            ("host", text(host)),
            ("unit", text(unit.or(identifier))),
            ("pid", text(pid)),
            ("container", text(container)),
        ]),
        level: text(priority).parse().ok().map(Level::from_syslog),
        partial: text(partial) == "true",
        ..payload(message?, Some(time?))
    })
}
