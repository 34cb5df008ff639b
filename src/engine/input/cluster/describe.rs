//! What `kubectl describe` prints of one object.

use super::model::{
    Condition, Container, Contents, Event, Health, Name, Object, Termination, Waiting,
};
use super::outline::{Item, Line, Outline};
use super::table::{Heading, Row};
use super::when::When;
use crate::engine::base::time::Duration;

/// The keys that give away a kind. The first kind that fits counts.
const SIGNS_OF_KINDS: [(&str, &str); 15] = [
    ("Containers", "pod"),
    ("System Info", "node"),
    ("StrategyType", "deployment"),
    ("Desired Number of Nodes Scheduled", "daemonset"),
    ("Update Strategy", "statefulset"),
    ("Schedule", "cronjob"),
    ("Parallelism", "job"),
    ("Pods Status", "replicaset"),
    ("Reclaim Policy", "persistentvolume"),
    ("Access Modes", "persistentvolumeclaim"),
    ("Session Affinity", "service"),
    ("Subsets", "endpoints"),
    ("Mountable secrets", "serviceaccount"),
    ("Min replicas", "horizontalpodautoscaler"),
    ("Data", CONFIDENTIAL),
];
/// A Secret or a ConfigMap.
const CONFIDENTIAL: &str = "confidential";

/// kubectl gives a younger age to the minute or better.
const EXACT_AGES: Duration = Duration::hours(3);

/// Whether a description starts with the first of `lines`.
pub fn starts(lines: &[Line]) -> bool {
    const SECOND_KEYS: [&str; 3] = ["Namespace:", "Roles:", "Labels:"];
    let [(_, first), (_, second), ..] = lines else { return false };
    first.starts_with("Name:") && SECOND_KEYS.iter().any(|key| second.starts_with(key))
}

pub fn is_confidential(lines: &[Line]) -> bool {
    kind_of(Outline(&lines[..length(lines)])) == CONFIDENTIAL
}

/// It ends with its events, or else where the next starts.
fn length(lines: &[Line]) -> usize {
    let next = (1..lines.len()).find(|at| starts(&lines[*at..])).unwrap_or(lines.len());
    let Some(events) = lines[..next].iter().rposition(|(_, line)| line.starts_with("Events:"))
    else {
        return next;
    };
    // The message of an event may go on over lines that are not indented.
    let is_event = |(_, line): &Line| line.starts_with("  Normal") || line.starts_with("  Warning");
    events + 1 + lines[events + 1..next].iter().rposition(is_event).map_or(0, |last| last + 1)
}

fn kind_of(outline: Outline) -> &'static str {
    let sign = SIGNS_OF_KINDS.iter().find(|(key, _)| outline.has(key));
    sign.map_or("object", |(_, kind)| kind)
}

/// Reads the description that `lines` start with, and returns how many it has.
pub fn read(lines: &[Line], contents: &mut Contents) -> usize {
    let lines = &lines[..length(lines)];
    let outline = Outline(lines);
    let kind = outline.find("Kind").map_or(kind_of(outline), |item| item.value);
    if kind == CONFIDENTIAL {
        return lines.len();
    }
    let events_start = lines.iter().rposition(|(_, line)| line.starts_with("Events:"));
    let (own_lines, event_lines) = lines.split_at(events_start.unwrap_or(lines.len()));
    let mut object = Object {
        name: Name::new(kind, outline.value("Namespace"), outline.value("Name")),
        created: When::parse(outline.value("CreationTimestamp")),
        conditions: rows(outline.below("Conditions").0, condition),
        text: Outline(own_lines).text(),
        ..Object::default()
    };
    read_state(outline, &mut object);

    let renewed = When::parse(outline.below("Lease").value("RenewTime"));
    // A node that has stopped renews no lease.
    contents.recent_times.extend(renewed.exact().filter(|_| object.health == Health::Well));
    read_events(event_lines.get(1..).unwrap_or_default(), &object, contents);
    contents.objects.push((lines[0].0, object));
    lines.len()
}

/// The numbers in `3 desired | 3 updated | 2 available`.
fn replicas(text: &str, word: &str) -> Option<u64> {
    let part = text.split(['|', '/']).find_map(|part| part.trim().strip_suffix(word))?;
    part.trim().parse().ok()
}

fn read_state(outline: Outline, object: &mut Object) {
    let count = |key: &str, word: &str| replicas(outline.value(key), word).unwrap_or_default();
    let wanted = count("Replicas", "desired");
    match &*object.name.kind {
        "pod" => read_pod(outline, object),
        "node" => object.sum_up_node(outline.value("Unschedulable") == "true"),
        "deployment" => {
            object.set_replicas(
                wanted,
                count("Replicas", "available"),
                count("Replicas", "updated"),
            );
        }
        "daemonset" => {
            let wanted = count("Desired Number of Nodes Scheduled", "");
            let ready = count("Number of Nodes Scheduled with Available Pods", "");
            object.set_replicas(wanted, ready, wanted);
        }
        "statefulset" | "replicaset" => {
            object.set_replicas(wanted, count("Pods Status", "Running"), wanted);
        }
        "persistentvolumeclaim" => {
            object.state = outline.value("Status").to_owned();
            object.health = Health::of(object.state == "Bound");
        }
        "service" if !outline.value("Selector").is_empty() && outline.has("Endpoints") => {
            object.set_endpoints(!outline.value("Endpoints").is_empty());
        }
        "endpoints" => {
            object.set_endpoints(!outline.below("Subsets").value("Addresses").is_empty());
        }
        _ => {}
    }
}

fn read_pod(outline: Outline, pod: &mut Object) {
    // As in `Terminating (lasts 5m)` and `worker-2/10.0.0.7`.
    let phase = outline.value("Status").split(' ').next().unwrap_or_default();
    let node = outline.value("Node").split('/').next().unwrap_or_default();
    pod.state = if outline.value("Reason") == "Evicted" { "Evicted" } else { phase }.to_owned();
    pod.node = node.to_owned();
    pod.note = outline.value("Message").to_owned();
    pod.created = When::parse(outline.value("Start Time"));
    for key in ["Init Containers", "Containers"] {
        pod.containers.extend(outline.below(key).items().map(container));
    }
    pod.sum_up_pod();
}

fn container(item: Item) -> Container {
    let in_state = |key: &str, state: &str| {
        item.below.find(key).filter(|item| item.value == state).map(|item| item.below)
    };
    let waiting = in_state("State", "Waiting").map(|state| Waiting {
        reason: state.value("Reason").to_owned(),
        note: state.value("Message").to_owned(),
    });
    Container {
        name: item.key.to_owned(),
        restarts: item.below.value("Restart Count").parse().unwrap_or_default(),
        waiting,
        ended: in_state("State", "Terminated").map(termination),
        last_ended: in_state("Last State", "Terminated").map(termination),
    }
}

fn termination(state: Outline) -> Termination {
    Termination {
        reason: state.value("Reason").to_owned(),
        note: state.value("Message").to_owned(),
        exit_code: state.value("Exit Code").parse().ok(),
        started: When::parse(state.value("Started")),
        finished: When::parse(state.value("Finished")),
    }
}

/// `lines` are a table.
fn rows<T>(lines: &[Line], read: impl Fn(&Row) -> Option<T>) -> Vec<T> {
    let Some(((_, first), rows)) = lines.split_first() else { return Vec::new() };
    let heading = Heading::parse(first);
    rows.iter().filter_map(|(_, line)| read(&heading.row(line)?)).collect()
}

fn condition(row: &Row) -> Option<Condition> {
    let status = row.get("Status");
    matches!(status, "True" | "False" | "Unknown").then(|| Condition {
        name: row.get("Type").to_owned(),
        status: status.to_owned(),
        reason: row.get("Reason").to_owned(),
        note: row.get("Message").to_owned(),
        since: When::parse(row.get("LastTransitionTime")),
    })
}

/// `lines` are a heading, a rule of dashes, and the rows.
fn read_events(lines: &[Line], object: &Object, contents: &mut Contents) {
    let [(_, first), _, rows @ ..] = lines else { return };
    let heading = Heading::parse(first);
    for (number, line) in rows {
        let Some(event) = heading.row(line).and_then(|row| event(&row, object)) else {
            if let Some((_, previous)) = contents.events.last_mut() {
                previous.note += &format!("\n{}", line.trim());
            }
            continue;
        };
        // A pod's start time is when it was scheduled, so the event's age tells what time it is.
        if event.reason == "Scheduled"
            && let (Some(start), Some(age)) = (object.created.exact(), event.last.age())
            && age < EXACT_AGES
        {
            contents.recent_times.push(start + age);
        }
        contents.events.push((*number, event));
    }
}

fn event(row: &Row, object: &Object) -> Option<Event> {
    if !matches!(row.get("Type"), "Normal" | "Warning") {
        return None;
    }
    // Recent versions put the container before the message.
    let (path, note) = match row.get("Message").split_once("}: ") {
        Some((path, note)) if path.starts_with("spec.") => (path, note),
        _ => ("", row.get("Message")),
    };
    let mut event = Event {
        object: object.name.clone(),
        node: object.node.clone(),
        is_warning: row.get("Type") == "Warning",
        reason: row.get("Reason").to_owned(),
        note: note.to_owned(),
        from: row.get("From").split(',').next().unwrap_or_default().to_owned(),
        ..Event::default()
    };
    event.set_times(row.get("Age"));
    event.set_container(path);
    Some(event)
}
