//! The table of `crictl ps -a`, which `minikube logs` calls "container status".

use super::model::{Container, Contents, Health, Name, Object, Termination};
use super::table::{Heading, Row};
use super::when::When;
use crate::engine::base::time::Duration;

/// The kubelet waits at most five minutes before it starts a container again. One that has been
/// left for much longer has done its work.
const STILL_RETRIED: Duration = Duration::minutes(10);

/// No node has more containers.
const MOST_ROWS: usize = 2000;

pub fn is_table(heading: &Heading) -> bool {
    ["CREATED", "STATE", "NAME", "ATTEMPT"].iter().all(|name| heading.has(name))
}

/// Returns false if it is other text after all. The table lists the latest attempts first.
pub fn read(row: &Row, number: u32, line: &str, contents: &mut Contents) -> bool {
    let created = When::parse(row.get("CREATED"));
    let (Some(age), Ok(attempt)) = (created.age(), row.get("ATTEMPT").parse()) else {
        return false;
    };
    let container = row.get("NAME");
    // Older versions give only the pod's id.
    let pod = if row.get("POD").is_empty() { container } else { row.get("POD") };
    let is_same = |(_, other): &(u32, Object)| {
        other.name.name == pod && other.containers.iter().any(|other| other.name == container)
    };
    let is_latest = !contents.objects.iter().rev().take(MOST_ROWS).any(is_same);

    let state = row.get("STATE");
    let health = match state {
        "Running" => Health::Well,
        _ if is_latest && attempt > 1 && age < STILL_RETRIED => Health::Unwell,
        _ => Health::Unknown,
    };
    let last_ended = (is_latest && attempt > 0).then(|| Termination {
        reason: "Restarted".to_owned(),
        finished: created,
        ..Termination::default()
    });
    let name = container.to_owned();
    let object = Object {
        name: Name::new("pod", row.get("NAMESPACE"), pod),
        created,
        state: state.to_owned(),
        note: format!("attempt {attempt} of the container {container}"),
        health,
        restarts: attempt,
        containers: vec![Container { name, restarts: attempt, last_ended, ..Container::default() }],
        text: line.trim_end().to_owned(),
        ..Object::default()
    };
    contents.objects.push((number, object));
    true
}
