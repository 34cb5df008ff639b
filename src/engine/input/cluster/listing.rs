//! The tables of `kubectl get` and `kubectl events`.

use super::model::{Condition, Container, Contents, Event, Health, Name, Object, Termination};
use super::table::{Heading, Row};
use super::when::When;
use crate::engine::base::time::{Duration, HOUR};

/// The columns that give away a kind. The first kind that fits counts.
const SIGNS_OF_KINDS: [(&[&str], &str); 17] = [
    (&["REASON", "MESSAGE", "TYPE"], "event"),
    (&["READY", "STATUS", "RESTARTS"], "pod"),
    (&["STATUS", "ROLES"], "node"),
    (&["DESIRED", "NODE SELECTOR"], "daemonset"),
    (&["READY", "UP-TO-DATE"], "deployment"),
    (&["DESIRED", "CURRENT", "READY"], "replicaset"),
    (&["COMPLETIONS"], "job"),
    (&["SCHEDULE", "SUSPEND"], "cronjob"),
    (&["STATUS", "VOLUME", "CAPACITY"], "persistentvolumeclaim"),
    (&["RECLAIM POLICY", "CLAIM"], "persistentvolume"),
    (&["ADDRESSTYPE", "ENDPOINTS"], "endpointslice"),
    (&["ENDPOINTS"], "endpoints"),
    (&["CLUSTER-IP"], "service"),
    (&["AVAILABLE", "PROGRESSING", "DEGRADED"], "clusteroperator"),
    (&["REQUEST", "LIMIT"], "resourcequota"),
    (&["READY", "AGE"], "statefulset"),
    (&["AGE"], "object"),
];

/// An object that is younger has probably had its trouble from the start. Of an older one, a table
/// shows only that it has it now.
const YOUNG: Duration = HOUR;

/// The kind of object that a table with this heading lists, if it is one of kubectl's.
pub fn kind_of(heading: &Heading) -> Option<&'static str> {
    let first = heading.names().next()?;
    if !matches!(first, "NAME" | "NAMESPACE" | "LAST SEEN") {
        return None;
    }
    let fits = |(columns, _): &&(&[&str], &str)| columns.iter().all(|name| heading.has(name));
    SIGNS_OF_KINDS.iter().find(fits).map(|(_, kind)| *kind)
}

/// Returns false if the row has no age where it should, and so is other text after all.
pub fn read(kind: &str, row: &Row, number: u32, line: &str, contents: &mut Contents) -> bool {
    if kind == "event" {
        let Some(event) = event(row) else { return false };
        contents.events.push((number, event));
    } else {
        let Some(object) = object(kind, row) else { return false };
        contents.objects.push((number, Object { text: line.trim_end().to_owned(), ..object }));
    }
    true
}

fn event(row: &Row) -> Option<Event> {
    if !matches!(row.get("TYPE"), "Normal" | "Warning") {
        return None;
    }
    let (from, host) = row.get("SOURCE").split_once(", ").unwrap_or((row.get("SOURCE"), ""));
    // Before 1.14, the kind had a column of its own.
    let object = if row.has("OBJECT") { row.get("OBJECT") } else { row.get("NAME") };
    let mut event = Event {
        object: Name::parse(object, row.get("KIND"), row.get("NAMESPACE")),
        node: if from == "kubelet" { host.to_owned() } else { String::new() },
        is_warning: row.get("TYPE") == "Warning",
        reason: row.get("REASON").to_owned(),
        note: row.get("MESSAGE").to_owned(),
        from: from.to_owned(),
        count: row.count("COUNT"),
        first: When::parse(row.get("FIRST SEEN")),
        ..Event::default()
    };
    event.set_times(row.get("LAST SEEN"));
    event.set_container(row.get("SUBOBJECT"));
    Some(event)
}

fn object(usual_kind: &str, row: &Row) -> Option<Object> {
    let age = row.get(if row.has("AGE") { "AGE" } else { "SINCE" });
    let created = When::parse(age);
    if row.has("AGE") && created == When::Unknown && !age.starts_with('<') {
        return None;
    }
    let mut object = Object {
        name: Name::parse(row.get("NAME"), usual_kind, row.get("NAMESPACE")),
        state: row.get("STATUS").to_owned(),
        created,
        ..Object::default()
    };
    match usual_kind {
        "pod" => read_pod(row, &mut object)?,
        "node" => {
            object.node = object.name.name.clone();
            object.health = Health::of(object.state.starts_with("Ready"));
        }
        "deployment" | "statefulset" => {
            // Other kinds have a READY column too, which says `True`.
            if let Some((ready, wanted)) = fraction(row.get("READY")) {
                let updated = row.get("UP-TO-DATE").parse().unwrap_or(wanted);
                object.set_replicas(wanted, ready, updated);
            }
        }
        "daemonset" | "replicaset" => {
            object.set_replicas(row.count("DESIRED"), row.count("READY"), row.count("DESIRED"));
        }
        "persistentvolumeclaim" => object.health = Health::of(object.state == "Bound"),
        "endpoints" | "endpointslice" => object.set_endpoints(!row.get("ENDPOINTS").is_empty()),
        "clusteroperator" => read_operator(row, &mut object),
        _ => {}
    }
    let is_old = row.has("AGE") && created.age().is_none_or(|age| age > YOUNG);
    if object.health == Health::Unwell && is_old {
        object.since = When::Ago(Duration::ZERO);
    }
    Some(object)
}

/// `1/2`.
fn fraction(text: &str) -> Option<(u64, u64)> {
    let (part, whole) = text.split_once('/')?;
    Some((part.parse().ok()?, whole.parse().ok()?))
}

fn read_pod(row: &Row, pod: &mut Object) -> Option<()> {
    let (ready, containers) = fraction(row.get("READY"))?;
    let (restarts, last) =
        row.get("RESTARTS").split_once(" (").unwrap_or((row.get("RESTARTS"), ""));
    pod.restarts = restarts.parse().ok()?;
    pod.node = row.get("NODE").to_owned();
    pod.note = format!("{ready} of {containers} containers are ready");
    // `Init:0/2` is progress, and `Init:Error` is an init container's trouble.
    if let Some(reason) = pod.state.strip_prefix("Init:").filter(|rest| fraction(rest).is_none()) {
        pod.state = reason.to_owned();
    }

    let has_ended =
        matches!(&*pod.state, "Completed" | "Error" | "OOMKilled" | "ContainerStatusUnknown");
    let is_leaving = matches!(&*pod.state, "Evicted" | "Terminating");
    // A pod that keeps being restarted shows as ended between its runs.
    if !is_leaving && (!has_ended || pod.restarts > 1) {
        pod.health = Health::of(pod.state == "Running" && ready == containers);
    }
    if let Some(age) = last.strip_suffix(" ago)") {
        let reason = "Restarted".to_owned();
        let ended = Termination { reason, finished: When::parse(age), ..Termination::default() };
        let restarts = pod.restarts;
        pod.containers.push(Container {
            restarts,
            last_ended: Some(ended),
            ..Container::default()
        });
    }
    Some(())
}

fn read_operator(row: &Row, operator: &mut Object) {
    for (name, column) in [("Available", "AVAILABLE"), ("Degraded", "DEGRADED")] {
        let status = row.get(column).to_owned();
        let condition = Condition { name: name.to_owned(), status, ..Condition::default() };
        if condition.is_trouble() {
            let note = row.get("MESSAGE").to_owned();
            operator.conditions.push(Condition { note, ..condition });
        }
    }
    operator.sum_up_operator();
}
