//! How the objects of a cluster stood when its state was collected.

use std::collections::BTreeMap;

use crate::engine::analysis::findings::{ComponentHealth, Facts, Finding};
use crate::engine::analysis::signals::{Run, SignalName};
use crate::engine::base::SourceId;
use crate::engine::base::time::{Duration, Span};

/// Its subject is the object, as in `pod/cart-0`, and its detail the state. Its key says whether
/// the object is healthy, and it counts a pod's restarts.
static STATUS: SignalName = SignalName::new("object-status");
static NODE_CREATED: SignalName = SignalName::new("node-created");

// A cluster takes about this long from its first node until all of it works.
const INSTALLATION: Duration = Duration::minutes(5);
const INSTALLATION_OF_OPENSHIFT: Duration = Duration::minutes(45);

#[derive(Clone, Copy)]
pub struct Status<'f>(&'f Run);

impl<'f> Status<'f> {
    pub fn kind(self) -> &'f str {
        self.0.subject.as_str().split('/').next().unwrap_or_default()
    }

    pub fn name(self) -> &'f str {
        self.0.subject.as_str().rsplit('/').next().unwrap_or_default()
    }

    pub fn state(self) -> &'f str {
        &self.0.detail
    }

    pub fn source(self) -> SourceId {
        self.0.source
    }

    pub fn is_cited_by(self, finding: &Finding) -> bool {
        finding.site.instances.iter().any(|instance| instance == self.name())
    }

    pub fn is_unwell(self) -> bool {
        self.0.keys.names().any(|healthy| healthy == "false")
    }

    pub fn nodes(self) -> impl Iterator<Item = &'f str> {
        self.0.nodes.names()
    }
}

/// Those of a component's objects, in the installation that `source` is from.
pub fn statuses<'f>(
    facts: &'f Facts,
    source: SourceId,
    namespace: &str,
    component: &str,
) -> Vec<Status<'f>> {
    let is_wanted = |run: &&Run| {
        run.component == component
            && (namespace.is_empty() || run.namespace.is_empty() || run.namespace == namespace)
            && facts.are_of_one_installation(run.source, source)
    };
    facts.runs(&STATUS).iter().filter(is_wanted).map(Status).collect()
}

/// Those of the objects of all of a finding's components.
pub fn statuses_of<'f>(facts: &'f Facts, finding: &Finding) -> Vec<Status<'f>> {
    let of = |name: &String| statuses(facts, finding.source(), &finding.site.namespace, name);
    finding.components.iter().flat_map(of).collect()
}

/// Whether the pods of a finding's namespace were listed, so that one that is missing is gone.
pub fn lists_pods_beside(facts: &Facts, finding: &Finding) -> bool {
    let namespace = &finding.site.namespace;
    facts.runs(&STATUS).iter().any(|run| {
        Status(run).kind() == "pod"
            && run.namespace == *namespace
            && facts.are_of_one_installation(run.source, finding.source())
    })
}

/// Whether a finding ended before its cluster had had the time to come up.
pub fn is_from_installation(facts: &Facts, finding: &Finding) -> bool {
    let mut nodes = facts.runs(&NODE_CREATED).iter();
    let first = nodes.find(|run| facts.are_of_one_installation(run.source, finding.source()));
    let Some(first) = first else { return false };
    let is_openshift =
        facts.runs(&STATUS).iter().any(|run| Status(run).kind() == "clusteroperator");
    let length = if is_openshift { INSTALLATION_OF_OPENSHIFT } else { INSTALLATION };
    Span::at(first.span.start).widened(length).contains(finding.span.end)
}

pub fn add_to_health(facts: &Facts, source: SourceId, health: &mut ComponentHealth) {
    let statuses = statuses(facts, source, &health.namespace, &health.name);
    // A pod may be described in several files.
    let mut restarts = BTreeMap::<&str, u64>::new();
    for status in statuses.iter().filter(|status| status.kind() == "pod") {
        let known = restarts.entry(status.name()).or_default();
        *known = status.0.count.max(*known);
    }
    health.restarts = health.restarts.max(restarts.values().sum());

    // A pod's word says more than that of its workload.
    let unwell = statuses.iter().filter(|status| status.is_unwell());
    match unwell.min_by_key(|status| status.kind() != "pod").map(|status| status.state()) {
        Some("Running") => health.state = "NotReady".to_owned(),
        Some("Ready") => health.state = "UnderPressure".to_owned(),
        Some(state) => health.state = state.to_owned(),
        None => {}
    }
}
