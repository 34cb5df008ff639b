//! Writing objects and events as records. `docs/formats.md` lists their fields.

use serde::Serialize;

use super::model::{
    Condition, Container, Contents, Event, Health, Name, Object, Termination, Waiting,
};
use super::when::When;
use crate::engine::base::level::Level;
use crate::engine::base::time::{Duration, Instant, SECOND};
use crate::engine::input::block_reader::Pending;

/// Each container waits for one of these reasons on its way to running.
const ROUTINE_WAITS: [&str; 2] = ["ContainerCreating", "PodInitializing"];

#[derive(Default, Serialize)]
struct Entry<'a> {
    #[serde(skip)]
    when: When,
    #[serde(skip)]
    level: Option<Level>,
    entry: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    condition: String,
    #[serde(skip_serializing_if = "str::is_empty")]
    reason: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    note: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    container: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    node: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    from: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    exit_code: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    restarts: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    count: Option<u64>,
    /// How long an event has recurred, or a container ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    over: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    healthy: Option<bool>,
    current: bool,
    #[serde(skip_serializing_if = "str::is_empty")]
    text: &'a str,
}

#[derive(Serialize)]
struct Record<'a> {
    time: String,
    level: &'a str,
    object: String,
    #[serde(flatten)]
    entry: Entry<'a>,
    kind: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    namespace: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    pod: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    estimated: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    age: Option<String>,
    #[serde(rename = "@component")]
    component: &'a str,
    #[serde(rename = "@instance")]
    instance: &'a str,
}

pub struct Written {
    pub text: Pending,
    pub has_estimates: bool,
}

/// Nothing is written if there is neither an object nor an event.
pub fn write(contents: &Contents, now: Instant) -> Written {
    let mut writer = Writer { now, lines: Vec::new(), has_estimates: false };
    for (line, object) in &contents.objects {
        for entry in entries_of(object) {
            writer.add(*line, &object.name, Entry { node: &object.node, ..entry });
        }
    }
    for (line, event) in &contents.events {
        writer.add(*line, &event.object, of_event(event));
    }
    if !writer.lines.is_empty() {
        writer.lines.extend(contents.other_lines.iter().cloned());
    }

    writer.lines.sort_by_key(|(line, _)| *line);
    let mut text = Pending::default();
    for (number, line) in writer.lines {
        text.push_line(line.as_bytes(), number);
    }
    Written { text, has_estimates: writer.has_estimates }
}

struct Writer {
    now: Instant,
    lines: Vec<(u32, String)>,
    has_estimates: bool,
}

impl Writer {
    fn add(&mut self, line: u32, name: &Name, entry: Entry) {
        let age = entry.when.age();
        let exact = entry.when.exact();
        let time = exact.unwrap_or(self.now - age.unwrap_or_default());
        self.has_estimates |= exact.is_none();
        let record = Record {
            time: time.to_string(),
            level: entry.level.unwrap_or(Level::Info).name(),
            object: format!("{}/{}", name.kind, name.name),
            entry,
            kind: &name.kind,
            namespace: &name.namespace,
            pod: if name.kind == "pod" { &name.name } else { "" },
            estimated: exact.is_none().then_some(true),
            age: age.map(|age| age.to_string()),
            component: name.component(),
            instance: &name.name,
        };
        // Text and numbers always make valid JSON.
        self.lines.extend(serde_json::to_string(&record).ok().map(|json| (line, json)));
    }
}

fn in_seconds(duration: Duration) -> String {
    format!("{}s", duration / SECOND)
}

fn entries_of(object: &Object) -> Vec<Entry<'_>> {
    let since = object.since.or(object.created);
    let mut entries = vec![Entry {
        when: since,
        level: (object.health == Health::Unwell).then_some(Level::Warn),
        entry: "status",
        reason: &object.state,
        note: &object.note,
        restarts: (object.name.kind == "pod").then_some(object.restarts),
        healthy: (object.health != Health::Unknown).then_some(object.health == Health::Well),
        current: true,
        text: &object.text,
        ..Entry::default()
    }];
    // The age of its nodes tells how new a cluster is.
    if object.name.kind == "node" && object.created != When::Unknown {
        let when = object.created;
        entries.push(Entry { when, entry: "creation", reason: "Created", ..Entry::default() });
    }

    // A healthy pod has five conditions, which say no more than its status does.
    let is_telling = |condition: &&Condition| object.name.kind != "pod" || condition.is_trouble();
    for condition in object.conditions.iter().filter(is_telling) {
        entries.push(of_condition(condition, since));
    }
    for container in &object.containers {
        entries.extend(of_container(container, since));
    }
    entries
}

fn of_condition(condition: &Condition, object_since: When) -> Entry<'_> {
    Entry {
        when: condition.since.or(object_since),
        level: condition.is_trouble().then_some(Level::Warn),
        entry: "condition",
        condition: format!("{}={}", condition.name, condition.status),
        reason: &condition.reason,
        note: &condition.note,
        current: true,
        ..Entry::default()
    }
}

fn of_container(container: &Container, pod_since: When) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    entries.extend(container.last_ended.as_ref().map(of_termination));
    if let Some(ended) = container.ended.as_ref().filter(|ended| ended.is_failure()) {
        entries.push(Entry { current: true, ..of_termination(ended) });
    }
    if let Some(waiting) = &container.waiting {
        let ended = container.last_ended.as_ref().map_or(When::Unknown, |ended| ended.finished);
        entries.push(Entry { when: ended, ..of_waiting(waiting) });
    }
    for entry in &mut entries {
        entry.when = entry.when.or(pod_since);
        entry.container = &container.name;
        entry.restarts = Some(container.restarts);
    }
    entries
}

fn of_termination(ended: &Termination) -> Entry<'_> {
    Entry {
        when: ended.finished,
        level: Some(if ended.is_failure() { Level::Error } else { Level::Warn }),
        entry: "termination",
        reason: &ended.reason,
        note: &ended.note,
        exit_code: ended.exit_code,
        over: ended.started.until(ended.finished).map(in_seconds),
        ..Entry::default()
    }
}

fn of_waiting(waiting: &Waiting) -> Entry<'_> {
    Entry {
        level: (!ROUTINE_WAITS.contains(&&*waiting.reason)).then_some(Level::Error),
        entry: "waiting",
        reason: &waiting.reason,
        note: &waiting.note,
        current: true,
        ..Entry::default()
    }
}

fn of_event(event: &Event) -> Entry<'_> {
    let over = event.first.until(event.last).filter(|over| over.is_positive());
    Entry {
        when: event.last.or(event.first),
        level: event.is_warning.then_some(Level::Warn),
        entry: "event",
        reason: &event.reason,
        note: &event.note,
        container: &event.container,
        node: if event.object.kind == "node" { &event.object.name } else { &event.node },
        from: &event.from,
        count: (event.count > 0).then_some(event.count),
        over: over.map(in_seconds),
        ..Entry::default()
    }
}
