//! Objects in the shape that the Kubernetes API gives them.

use serde_json::Value;

use super::model::{
    Condition, Container, Contents, Event, Health, Name, Object, Termination, Waiting,
};
use super::when::When;

/// Those whose state is read. Nothing is taken from any other.
pub const KINDS: [&str; 12] = [
    "Event",
    "Pod",
    "Node",
    "Deployment",
    "StatefulSet",
    "DaemonSet",
    "ReplicaSet",
    "Job",
    "PersistentVolumeClaim",
    "Endpoints",
    "EndpointSlice",
    "ClusterOperator",
];

/// The items of a typed list may leave out their kind, which one of their fields then gives away.
const SIGNS_OF_KINDS: [(&str, &str); 11] = [
    ("/involvedObject", "Event"),
    ("/regarding", "Event"),
    ("/spec/containers", "Pod"),
    ("/status/nodeInfo", "Node"),
    ("/spec/strategy", "Deployment"),
    ("/spec/podManagementPolicy", "StatefulSet"),
    ("/status/desiredNumberScheduled", "DaemonSet"),
    ("/spec/backoffLimit", "Job"),
    ("/spec/selector/matchLabels/pod-template-hash", "ReplicaSet"),
    ("/spec/resources/requests/storage", "PersistentVolumeClaim"),
    ("/subsets", "Endpoints"),
];

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn number(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| text(value).parse().ok())
}

fn count(value: &Value) -> u64 {
    number(value).unwrap_or_default()
}

fn is_true(value: &Value) -> bool {
    value.as_bool().unwrap_or(value == "true")
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn when(value: &Value) -> When {
    When::parse(text(value))
}

/// The two APIs for events have different names for the same things.
fn first_of<const N: usize>(values: [&Value; N]) -> &Value {
    let is_set = |value: &&Value| !value.is_null() && *value != "";
    values.into_iter().find(is_set).unwrap_or(&Value::Null)
}

pub fn read(value: &Value, line: u32, contents: &mut Contents) {
    let sign = SIGNS_OF_KINDS.iter().find(|(path, _)| value.pointer(path).is_some());
    let Some(kind) = value["kind"].as_str().or(sign.map(|(_, kind)| *kind)) else { return };
    // A manifest that was never applied has no state.
    let was_applied = !value["metadata"]["creationTimestamp"].is_null()
        || value["status"].as_object().is_some_and(|status| !status.is_empty());
    if kind == "Event" {
        contents.events.push((line, event(value)));
    } else if KINDS.contains(&kind) && was_applied {
        contents.objects.push((line, object(kind, value)));
    }
}

fn event(value: &Value) -> Event {
    let about = first_of([&value["involvedObject"], &value["regarding"]]);
    let source = first_of([&value["source"], &value["deprecatedSource"]]);
    let series = &value["series"];
    let first = first_of([
        &value["firstTimestamp"],
        &value["deprecatedFirstTimestamp"],
        &value["eventTime"],
        &value["metadata"]["creationTimestamp"],
    ]);
    let last = first_of([
        &series["lastObservedTime"],
        &value["lastTimestamp"],
        &value["deprecatedLastTimestamp"],
    ]);
    let from = first_of([
        &source["component"],
        &value["reportingComponent"],
        &value["reportingController"],
    ]);
    let mut event = Event {
        object: Name::new(text(&about["kind"]), text(&about["namespace"]), text(&about["name"])),
        container: String::new(),
        node: text(&source["host"]).to_owned(),
        is_warning: value["type"] == "Warning",
        reason: text(&value["reason"]).to_owned(),
        note: text(first_of([&value["message"], &value["note"]])).to_owned(),
        from: text(from).to_owned(),
        count: count(first_of([&series["count"], &value["count"], &value["deprecatedCount"]])),
        first: when(first),
        last: when(last),
    };
    event.set_container(text(&about["fieldPath"]));
    event
}

fn object(kind: &str, value: &Value) -> Object {
    let (metadata, spec, status) = (&value["metadata"], &value["spec"], &value["status"]);
    let mut object = Object {
        name: Name::new(kind, text(&metadata["namespace"]), text(&metadata["name"])),
        created: when(&metadata["creationTimestamp"]),
        conditions: list(&status["conditions"]).iter().map(condition).collect(),
        ..Object::default()
    };
    let wanted = number(&spec["replicas"]).unwrap_or(1);
    let ready = count(&status["readyReplicas"]);
    match kind {
        "Pod" => read_pod(value, &mut object),
        "Node" => object.sum_up_node(is_true(&spec["unschedulable"])),
        "Deployment" => object.set_replicas(wanted, ready, count(&status["updatedReplicas"])),
        "StatefulSet" | "ReplicaSet" => object.set_replicas(wanted, ready, wanted),
        "DaemonSet" => {
            let wanted = count(&status["desiredNumberScheduled"]);
            object.set_replicas(wanted, count(&status["numberReady"]), wanted);
        }
        "PersistentVolumeClaim" => {
            object.state = text(&status["phase"]).to_owned();
            object.health = Health::of(object.state == "Bound");
        }
        "Endpoints" if !is_lock(metadata) => {
            let has_addresses = |subset: &Value| !list(&subset["addresses"]).is_empty();
            object.set_endpoints(list(&value["subsets"]).iter().any(has_addresses));
        }
        "EndpointSlice" => {
            let is_ready = |endpoint: &Value| {
                let ready = &endpoint["conditions"]["ready"];
                ready.is_null() || is_true(ready)
            };
            object.set_endpoints(list(&value["endpoints"]).iter().any(is_ready));
        }
        "ClusterOperator" => object.sum_up_operator(),
        _ => {}
    }
    let changed = &metadata["annotations"]["endpoints.kubernetes.io/last-change-trigger-time"];
    let changes = object.conditions.iter().filter_map(|condition| condition.since.exact());
    let latest_change = changes.max().map_or(when(changed), When::At);
    object.since = object.since.or(latest_change);
    object
}

fn is_lock(metadata: &Value) -> bool {
    !metadata["annotations"]["control-plane.alpha.kubernetes.io/leader"].is_null()
}

fn read_pod(value: &Value, pod: &mut Object) {
    let status = &value["status"];
    let phase = text(&status["phase"]);
    let is_deleted = !value["metadata"]["deletionTimestamp"].is_null();
    let state = match text(&status["reason"]) {
        "Evicted" => "Evicted",
        _ if is_deleted => "Terminating",
        _ => phase,
    };
    pod.state = state.to_owned();
    pod.note = text(&status["message"]).to_owned();
    pod.node = text(&value["spec"]["nodeName"]).to_owned();
    for key in ["initContainerStatuses", "containerStatuses"] {
        pod.containers.extend(list(&status[key]).iter().map(container));
    }
    pod.sum_up_pod();
}

fn condition(value: &Value) -> Condition {
    Condition {
        name: text(&value["type"]).to_owned(),
        status: text(&value["status"]).to_owned(),
        reason: text(&value["reason"]).to_owned(),
        note: text(&value["message"]).to_owned(),
        since: when(&value["lastTransitionTime"]),
    }
}

fn container(value: &Value) -> Container {
    let waiting = value["state"].get("waiting").map(|waiting| Waiting {
        reason: text(&waiting["reason"]).to_owned(),
        note: text(&waiting["message"]).to_owned(),
    });
    Container {
        name: text(&value["name"]).to_owned(),
        restarts: count(&value["restartCount"]),
        waiting,
        ended: value["state"].get("terminated").map(termination),
        last_ended: value["lastState"].get("terminated").map(termination),
    }
}

fn termination(value: &Value) -> Termination {
    Termination {
        reason: text(&value["reason"]).to_owned(),
        note: text(&value["message"]).to_owned(),
        exit_code: number(&value["exitCode"]),
        started: when(&value["startedAt"]),
        finished: when(&value["finishedAt"]),
    }
}
