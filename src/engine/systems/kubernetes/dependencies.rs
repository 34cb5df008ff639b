//! What a broken component explains in others, because they need it.

use super::inventory;
use crate::engine::analysis::findings::{Facts, Finding, Impact, Kind, Severity, Suspect};
use crate::engine::analysis::outages::FLOOD;
use crate::engine::analysis::signals::SignalName;
use crate::engine::input::producer::names::workload_of_pod;

/// The scheduler kept its component's pods off a cordoned node.
static KEPT_OFF_CORDONED: SignalName = SignalName::new("kept-off-cordoned");

/// Parts of a cluster by their usual names, and the kinds of finding that their failure explains.
const INFRASTRUCTURE: [(&[&str], &[&str]); 6] = [
    (&["coredns", "kube-dns", "dns-default"], &["dns-failure"]),
    (&["kube-scheduler", "openshift-kube-scheduler"], &["not-scheduled"]),
    (&["kube-controller-manager"], &["workload-unavailable"]),
    (&["kube-apiserver"], &["api-outage", "leader-lost"]),
    (&["etcd"], &["api-outage", "leader-lost", "stall"]),
    (NETWORK_PLUGINS, &["network-plugin", "sandbox-failure"]),
];
const NETWORK_PLUGINS: &[&str] = &[
    "aws-node",
    "calico-node",
    "canal",
    "cilium",
    "kindnet",
    "kube-flannel-ds",
    "ovnkube-node",
    "sdn",
    "weave-net",
];
/// The services without which a node is not ready.
const NODE_SERVICES: [&str; 6] =
    ["kubelet", "containerd", "crio", "docker", "k3s-agent", "rke2-agent"];

/// These say only that a component is down, which may well be a symptom of what it would explain.
fn says_no_cause(finding: &Finding) -> bool {
    matches!(finding.kind.as_str(), "pod-not-ready" | "workload-unavailable" | "no-endpoints")
}

fn kinds(names: &'static [&str]) -> impl Iterator<Item = Kind> {
    names.iter().map(|name| Kind::new(name))
}

pub fn review(facts: &Facts, findings: &mut [Finding]) {
    for finding in findings.iter_mut().filter(|finding| finding.is_broken()) {
        widen_for_infrastructure(finding);
        if finding.kind.as_str() == "service-stopped" {
            widen_for_node_service(finding);
        }
    }
    for effect in 0..findings.len() {
        let cause = cordon_behind(facts, findings, &findings[effect])
            .or_else(|| suspected_workload(facts, findings, &findings[effect]))
            .or_else(|| workload_behind(facts, findings, &findings[effect]))
            .or_else(|| named_in_last_words(facts, findings, &findings[effect]));
        if let Some(cause) = cause {
            findings[effect].caused_by = Some(cause.id.clone());
        }
    }
    // A claim that cannot be bound is as likely to be wrong in the workload that asks for it.
    pass_on_suspect(findings, "volume-wait", "claim-unbound");
    // The events of pods do not name their node.
    pass_on_suspect(findings, "node-not-ready", "network-plugin");
    for finding in findings.iter_mut().filter(|finding| finding.site.nodes.is_empty()) {
        place_on_nodes(facts, finding);
    }
}

fn widen_for_infrastructure(finding: &mut Finding) {
    for (names, explained) in INFRASTRUCTURE {
        let is_about_it = finding.components.iter().any(|name| names.contains(&&**name));
        if is_about_it && (names != NETWORK_PLUGINS || !says_no_cause(finding)) {
            finding.explains.anywhere.extend(kinds(explained));
        }
    }
}

fn widen_for_node_service(finding: &mut Finding) {
    let Some(service) = NODE_SERVICES.into_iter().find(|name| finding.concerns("", name)) else {
        return;
    };
    finding.explains.on_node.extend(kinds(&["node-not-ready", "runtime-down", "sandbox-failure"]));
    if let Some(node) = finding.site.nodes.first().cloned() {
        finding.set_title(finding.title.replacen(service, &format!("{service} on {node}"), 1));
        finding.suspects.insert(0, Suspect::new(node, format!("Its {service} is not running.")));
    }
}

/// The finding of the cordoned nodes that `effect`'s pods could not be put on.
fn cordon_behind<'f>(facts: &Facts, all: &'f [Finding], effect: &Finding) -> Option<&'f Finding> {
    let mut kept_off = facts.runs(&KEPT_OFF_CORDONED).iter();
    let is_kept_off = effect.kind.as_str() == "unschedulable"
        && effect.ongoing
        && kept_off.any(|run| effect.concerns(&run.namespace, &run.component));
    all.iter().filter(|_| is_kept_off).find(|cause| {
        cause.kind.as_str() == "node-cordoned"
            && facts.are_of_one_installation(cause.source(), effect.source())
    })
}

/// The worst finding of a broken component that a crash loop gives as its reason.
fn named_in_last_words<'f>(
    facts: &Facts,
    all: &'f [Finding],
    effect: &Finding,
) -> Option<&'f Finding> {
    if !effect.ongoing || !matches!(effect.kind.as_str(), "crash-loop" | "failing") {
        return None;
    }
    let (_, last_words) = effect.title.split_once(": ")?;
    let words: Vec<&str> = last_words.split(|c: char| !c.is_alphanumeric() && c != '-').collect();
    let is_named = |name: &String| words.contains(&&**name) && !effect.components.contains(name);
    worst_broken(facts, all, effect, is_named)
}

/// The worst finding of a broken component that the logs of an outage lead to.
fn suspected_workload<'f>(
    facts: &Facts,
    all: &'f [Finding],
    effect: &Finding,
) -> Option<&'f Finding> {
    if !matches!(effect.impact, Impact::Outage(_)) && effect.kind != Kind::FAILING {
        return None;
    }
    let is_suspected = |name: &String| {
        let is_it =
            |suspect: &Suspect| suspect.name == *name || workload_of_pod(&suspect.name, "") == name;
        effect.suspects.iter().any(is_it)
    };
    // Errors may know a workload only by an address, or as a kind of server.
    let is_unknown = effect.suspects.first().is_some_and(|suspect| {
        inventory::statuses(facts, effect.source(), "", workload_of_pod(&suspect.name, ""))
            .is_empty()
    });
    // What is still broken may then be it, unless the outage has ended.
    let may_be_any = is_unknown && effect.ongoing && effect.kind != FLOOD;
    let any_broken = || worst_broken(facts, all, effect, |_| may_be_any);
    worst_broken(facts, all, effect, is_suspected).or_else(any_broken)
}

/// The worst finding of the workload that a Service without endpoints is named after.
fn workload_behind<'f>(facts: &Facts, all: &'f [Finding], effect: &Finding) -> Option<&'f Finding> {
    let service = effect.components.first().filter(|_| effect.kind.as_str() == "no-endpoints")?;
    let extends = |long: &str, short: &str| {
        long.strip_prefix(short).is_some_and(|rest| rest.starts_with('-'))
    };
    let is_behind = |workload: &String| {
        extends(service, workload)
            || extends(workload, service)
            || (service == "kube-dns" && workload == "coredns")
    };
    worst_broken(facts, all, effect, is_behind).filter(|cause| cause.kind != effect.kind)
}

fn worst_broken<'f>(
    facts: &Facts,
    all: &'f [Finding],
    effect: &Finding,
    is_wanted: impl Fn(&String) -> bool,
) -> Option<&'f Finding> {
    let causes = all.iter().filter(|cause| {
        cause.is_broken()
            && cause.severity > Severity::Info
            && cause.components.iter().any(&is_wanted)
            && facts.are_of_one_installation(cause.source(), effect.source())
    });
    causes.max_by_key(|cause| cause.severity)
}

/// Adds the first suspect of an ongoing finding of one kind to those of another.
fn pass_on_suspect(findings: &mut [Finding], from: &str, to: &str) {
    let is_ongoing =
        |finding: &Finding, kind: &str| finding.ongoing && finding.kind.as_str() == kind;
    let giver = findings.iter().find(|finding| is_ongoing(finding, from));
    let Some(suspect) = giver.and_then(|giver| giver.suspects.first().cloned()) else { return };
    for taker in findings.iter_mut().filter(|finding| is_ongoing(finding, to)) {
        if taker.suspects.iter().all(|known| known.name != suspect.name) {
            taker.suspects.push(suspect.clone());
        }
    }
}

/// A log or a table of events does not say on which nodes its pods run, but their statuses may.
fn place_on_nodes(facts: &Facts, finding: &mut Finding) {
    for status in inventory::statuses_of(facts, finding) {
        if status.is_cited_by(finding) {
            finding.site.nodes.extend(status.nodes().map(str::to_owned));
        }
    }
}
