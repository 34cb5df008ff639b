//! What is known of objects and events, whichever form they came in. Text that is not known is
//! empty.

use super::when::When;
use crate::engine::base::time::Instant;
use crate::engine::input::producer::names::{without_suffix, workload_of_owner, workload_of_pod};

/// Each item has the number of the line on which it starts.
#[derive(Default)]
pub struct Contents {
    pub objects: Vec<(u32, Object)>,
    pub events: Vec<(u32, Event)>,
    /// Lines among them that are neither, and are left to the readers of logs.
    pub other_lines: Vec<(u32, String)>,
    /// Moments that are known to be shortly before the text was printed.
    pub recent_times: Vec<Instant>,
}

impl Contents {
    /// It cannot have been printed before this.
    pub fn latest_time(&self) -> Option<Instant> {
        self.objects.iter().filter_map(|(_, object)| object.since.exact()).max()
    }

    pub fn printed_at(&self) -> Option<Instant> {
        self.recent_times.iter().max().copied()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Name {
    /// In small letters, as in `pod/cart-0`.
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

impl Name {
    pub fn new(kind: &str, namespace: &str, name: &str) -> Self {
        Self { kind: kind.to_lowercase(), namespace: namespace.to_owned(), name: name.to_owned() }
    }

    /// `text` is `cart`, or with its kind `deployment.apps/cart`.
    pub fn parse(text: &str, usual_kind: &str, namespace: &str) -> Self {
        let (kind, name) = text.split_once('/').unwrap_or((usual_kind, text));
        Self::new(kind.split('.').next().unwrap_or(kind), namespace, name)
    }

    /// It goes by the name alone, as it must for a log, so that both agree.
    pub fn component(&self) -> &str {
        match &*self.kind {
            "pod" => workload_of_pod(&self.name, ""),
            "replicaset" | "job" => workload_of_owner(&self.name),
            "endpointslice" => without_suffix(&self.name).unwrap_or(&self.name),
            "unit" => self.name.trim_end_matches(".service"),
            _ => &self.name,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Health {
    /// It has finished, or is of a kind that has no health.
    #[default]
    Unknown,
    Well,
    Unwell,
}

impl Health {
    pub fn of(is_well: bool) -> Self {
        if is_well { Self::Well } else { Self::Unwell }
    }
}

#[derive(Default)]
pub struct Object {
    pub name: Name,
    pub node: String,
    pub created: When,
    /// When it came into its state.
    pub since: When,
    /// One word, as in the STATUS column of `kubectl get`.
    pub state: String,
    pub note: String,
    pub health: Health,
    pub restarts: u64,
    pub conditions: Vec<Condition>,
    pub containers: Vec<Container>,
    /// As it was printed.
    pub text: String,
}

impl Object {
    pub fn condition(&self, name: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.name == name)
    }

    /// For a workload. One whose rollout is stuck still has its old pods ready.
    pub fn set_replicas(&mut self, wanted: u64, ready: u64, updated: u64) {
        let state = if ready < wanted {
            "Unavailable"
        } else if updated < wanted {
            "Updating"
        } else if wanted == 0 {
            "ScaledToZero"
        } else {
            "Available"
        };
        self.state = state.to_owned();
        self.note = format!("{ready} of {wanted} pods are ready");
        self.health = Health::of(ready >= wanted && updated >= wanted);
    }

    /// For the endpoints of a Service.
    pub fn set_endpoints(&mut self, has_any: bool) {
        // Old controllers and provisioners hold their elections on Endpoints that have no Service.
        let name = &self.name.name;
        let is_lock =
            name.contains('.') || name == "kube-scheduler" || name == "kube-controller-manager";
        if !is_lock {
            self.state = if has_any { "HasEndpoints" } else { "NoEndpoints" }.to_owned();
            self.health = Health::of(has_any);
        }
    }

    /// For a pod whose `state` is its phase, and whose conditions and containers are filled in.
    pub fn sum_up_pod(&mut self) {
        self.restarts = self.containers.iter().map(|container| container.restarts).sum();
        let has_finished = matches!(&*self.state, "Succeeded" | "Failed" | "Evicted");
        let is_placed = !self.node.is_empty() || self.condition("PodScheduled").is_some();
        let obstacle = self.containers.iter().find_map(Container::obstacle);
        match obstacle {
            _ if self.state == "Terminating" || self.state == "Evicted" => {}
            Some(reason) => self.state = reason.to_owned(),
            None if self.state == "Pending" && !is_placed => self.state = "NotScheduled".to_owned(),
            None => {}
        }

        let ready = self.condition("Ready").or_else(|| self.condition("PodScheduled"));
        let is_ready = ready.is_some_and(|ready| ready.name == "Ready" && ready.status == "True");
        let ends = self.containers.iter().filter_map(|one| one.ended.as_ref()?.finished.exact());
        let end = ends.max().filter(|_| has_finished).map_or(When::Unknown, When::At);
        self.since = ready.map_or(When::Unknown, |ready| ready.since).or(end);
        if !has_finished && self.state != "Terminating" {
            self.health = Health::of(is_ready);
        }
    }

    /// For a cluster operator whose conditions are filled in.
    pub fn sum_up_operator(&mut self) {
        let trouble = self.conditions.iter().find(|condition| condition.is_trouble());
        let state = match trouble.map(|condition| &*condition.name) {
            Some("Available") => "Unavailable",
            Some(name) => name,
            None => "Available",
        };
        self.state = state.to_owned();
        self.health = Health::of(trouble.is_none());
    }

    /// For a node whose conditions are filled in.
    pub fn sum_up_node(&mut self, is_cordoned: bool) {
        let Some(ready) = self.condition("Ready") else { return };
        let is_ready = ready.status == "True";
        self.since = ready.since;
        self.state = if is_ready { "Ready" } else { "NotReady" }.to_owned();
        if is_cordoned {
            self.state += ",SchedulingDisabled";
        }
        self.node = self.name.name.clone();
        self.health = Health::of(!self.conditions.iter().any(Condition::is_trouble));
    }
}

#[derive(Default)]
pub struct Condition {
    pub name: String,
    /// `True`, `False` or `Unknown`.
    pub status: String,
    pub reason: String,
    pub note: String,
    pub since: When,
}

impl Condition {
    pub fn is_trouble(&self) -> bool {
        const SHOULD_HOLD: [&str; 5] =
            ["Ready", "ContainersReady", "Initialized", "PodScheduled", "Available"];
        const ENDINGS_OF_TROUBLE: [&str; 6] =
            ["Pressure", "Unavailable", "Degraded", "Failure", "Failed", "Failing"];

        if self.reason == "PodCompleted" {
            false
        } else if SHOULD_HOLD.contains(&&*self.name) {
            self.status != "True"
        } else if ENDINGS_OF_TROUBLE.iter().any(|ending| self.name.ends_with(ending)) {
            self.status == "True"
        } else {
            self.reason == "ProgressDeadlineExceeded"
        }
    }
}

#[derive(Default)]
pub struct Container {
    pub name: String,
    pub restarts: u64,
    pub waiting: Option<Waiting>,
    /// It has ended, and has not been started again.
    pub ended: Option<Termination>,
    /// How it ended before it was last started.
    pub last_ended: Option<Termination>,
}

impl Container {
    /// Why it does not run, unless it has done its work or waits for another's turn.
    fn obstacle(&self) -> Option<&str> {
        let waiting = self.waiting.as_ref().map(|waiting| &*waiting.reason);
        let failure = self.ended.as_ref().filter(|ended| ended.is_failure());
        let reason = waiting.or(failure.map(|ended| &*ended.reason))?;
        (!reason.is_empty() && reason != "PodInitializing").then_some(reason)
    }
}

pub struct Waiting {
    pub reason: String,
    pub note: String,
}

#[derive(Default)]
pub struct Termination {
    pub reason: String,
    pub note: String,
    pub exit_code: Option<u64>,
    pub started: When,
    pub finished: When,
}

impl Termination {
    pub fn is_failure(&self) -> bool {
        self.exit_code.is_some_and(|code| code != 0) || self.reason == "OOMKilled"
    }
}

#[derive(Default)]
pub struct Event {
    pub object: Name,
    pub container: String,
    pub node: String,
    pub is_warning: bool,
    pub reason: String,
    pub note: String,
    /// The program that reported it.
    pub from: String,
    pub count: u64,
    pub first: When,
    pub last: When,
}

impl Event {
    /// `text` is `5m`, or `5m (x12 over 20m)`.
    pub fn set_times(&mut self, text: &str) {
        let (last, repeats) = text.split_once(" (x").unwrap_or((text, ""));
        self.last = When::parse(last);
        if let Some((count, first)) = repeats.trim_end_matches(')').split_once(" over ") {
            self.count = count.parse().unwrap_or_default();
            self.first = When::parse(first);
        }
    }

    /// `path` is `spec.containers{cart}`.
    pub fn set_container(&mut self, path: &str) {
        if let Some((_, container)) = path.split_once('{') {
            self.container = container.trim_end_matches('}').to_owned();
        }
    }
}
