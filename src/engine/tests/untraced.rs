//! A recording of Kubernetes 1.33, which logs no traces, with more or less of its audit log.
//!
//! Its faults are a slow disk, a slow webhook, a frozen etcd and a dead webhook, in that order.

use futures::executor::block_on;
use serde_json::Value;

use super::{Engine, findings};
use crate::engine::analysis::findings::Severity;
use crate::engine::base::time::Zone;
use crate::engine::query::Query;
use crate::engine::query::jobs::Rows;
use crate::engine::session::links;

const AUDIT: &str = include_str!("../../../tests/fixtures/incident-audit/audit.log");
const FAULTS: &str = include_str!("../../../tests/fixtures/incident-audit/faults.json");
const OTHER_LOGS: [(&str, &str); 3] = [
    ("etcd.log", include_str!("../../../tests/fixtures/incident-audit/etcd.log")),
    (
        "kube-apiserver.log",
        include_str!("../../../tests/fixtures/incident-audit/kube-apiserver.log"),
    ),
    (
        "kube-scheduler.log",
        include_str!("../../../tests/fixtures/incident-audit/kube-scheduler.log"),
    ),
];

/// For each finding above `info`, in order of time: the fault during which it starts, its cause and
/// its first suspect.
fn diagnoses(files: &[(&str, &str)]) -> Vec<String> {
    let faults: Vec<Value> = serde_json::from_str(FAULTS).unwrap();
    let mut found = findings(files);
    found.retain(|finding| finding.severity > Severity::Info);
    found.sort_by_key(|finding| finding.span.start);

    let mut diagnoses = Vec::new();
    for finding in found {
        let start = Zone::UTC.format(finding.span.start, "%Y-%m-%dT%H:%M:%S%.3fZ");
        let is_during = |fault: &&Value| {
            (fault["start"].as_str()..fault["end"].as_str()).contains(&Some(&start))
        };
        let fault = faults.iter().find(is_during).and_then(|fault| fault["fault"].as_str());
        let suspect = finding.suspects.first().map_or("nobody", |suspect| &suspect.name);
        diagnoses.push(format!("{}: {}, {suspect}", fault.unwrap_or("none"), finding.label()));
    }
    diagnoses
}

fn with_audit_log(audit: &str) -> Vec<String> {
    diagnoses(&[&OTHER_LOGS[..], &[("audit.log", audit)]].concat())
}

/// The audit log as a release that times no layers writes it.
fn without_latencies() -> String {
    AUDIT.replace("apiserver.latency.k8s.io/", "example.com/")
}

const ALL_FOUR: [&str; 4] = [
    "disk: etcd-disk, etcd",
    "slow-webhook: webhook, policy.example.com",
    "freeze: etcd-unresponsive, etcd",
    "dead-webhook: webhook-failure, sidecar.example.com",
];

#[test]
fn each_fault_is_found_with_its_cause_and_nothing_else() {
    assert_eq!(with_audit_log(AUDIT), ALL_FOUR);
}

#[test]
fn the_causes_are_found_without_the_latency_annotations() {
    assert_eq!(with_audit_log(&without_latencies()), ALL_FOUR);
}

#[test]
fn without_the_audit_log_only_the_slow_webhook_leaves_no_record() {
    assert_eq!(diagnoses(&OTHER_LOGS), [ALL_FOUR[0], ALL_FOUR[2], ALL_FOUR[3]]);
}

#[test]
fn the_audit_log_alone_says_no_more_than_it_shows() {
    assert_eq!(
        diagnoses(&[("audit.log", AUDIT)]),
        ["disk: etcd, etcd", ALL_FOUR[1], "freeze: etcd, etcd", ALL_FOUR[3]]
    );
    assert_eq!(
        diagnoses(&[("audit.log", &without_latencies())]),
        ["disk: unknown, nobody", ALL_FOUR[1], "freeze: unknown, nobody", ALL_FOUR[3]]
    );
}

#[test]
fn a_slow_event_is_a_trace() {
    let engine = Engine::of(AUDIT);
    assert_eq!(engine.rows("trace.phase=webhook trace.client=Helm trace.layer=request").len(), 4);
    assert_eq!(engine.rows("trace.phase=etcd").len(), 8);
}

#[test]
fn a_post_timeout_line_leads_to_the_waterfall_of_its_request() {
    let engine = Engine::open(&[&OTHER_LOGS[..], &[("audit.log", AUDIT)]].concat());
    let (session, scope) = (&engine.0, engine.scope());
    let query = Query::parse("timeElapsed=*").unwrap();
    let view = block_on(session.view(&scope, &query)).unwrap();
    let line = block_on(view.rows(session, 0..1, Rows::clipped_to(8192))).unwrap().remove(0);

    let found = block_on(links::of(session, &scope, &line)).unwrap();
    let [link] = &found[..] else { panic!("{found:#?}") };
    assert_eq!(link.relation, "the request that timed out");
    assert_eq!(link.row.trace.as_ref().unwrap().name, "Update");
}
