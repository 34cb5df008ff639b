//! The state of a cluster, and what is found in it.
//!
//! `tests/fixtures/clusters` is the output of kubectl 1.34, with its dull rows left out. The control
//! plane was real, and the kubelets were simulated.

use serde_json::json;

use super::{Engine, findings};
use crate::engine::analysis::findings::{Finding, Severity};

fn fixture(name: &str) -> String {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/clusters");
    std::fs::read_to_string(format!("{folder}/{name}")).unwrap()
}

fn incidents_in(files: &[(&str, &str)]) -> Vec<Finding> {
    let mut found = findings(files);
    found.retain(|finding| finding.caused_by.is_none() && finding.severity > Severity::Info);
    found
}

#[test]
fn each_fault_is_one_ongoing_incident_that_names_its_culprit() {
    for (name, kind, culprit) in [
        ("containerd-stopped.txt", "service-stopped", "worker-1"),
        ("crash-loop.txt", "crash-loop", "checkout"),
        ("describe-node.txt", "node-pressure", "worker-1"),
        ("describe-pod.txt", "oom-kill", "orders"),
        ("disk-pressure.txt", "node-pressure", "worker-1"),
        ("dns-broken.txt", "crash-loop", "coredns"),
        ("events.yaml", "crash-loop", "checkout"),
        ("image-not-found.txt", "image-pull", "catalog"),
        ("insufficient-cpu.txt", "unschedulable", "checkout"),
        ("kubelet-stopped.txt", "service-stopped", "worker-2"),
        ("liveness-probe.txt", "liveness-failure", "cart"),
        ("missing-secret-key.txt", "missing-configuration", "orders"),
        ("missing-service-account.txt", "pod-refused", "checkout"),
        ("network-plugin.txt", "network-plugin", "worker-2"),
        ("node-affinity.txt", "unschedulable", "payment"),
        ("pods.json", "crash-loop", "checkout"),
        ("pvc-unbound.txt", "claim-unbound", "data-session-store-0"),
        ("quota-exceeded.txt", "quota-exceeded", "shop-quota"),
        ("readiness-probe.txt", "readiness-failure", "payment"),
        ("service-selector.txt", "no-endpoints", "payment"),
        ("untolerated-taint.txt", "unschedulable", "cart"),
        ("volume-mount.txt", "missing-configuration", "frontend"),
    ] {
        let found = incidents_in(&[(name, &fixture(name))]);
        let summaries: Vec<_> = found
            .iter()
            .map(|root| (root.kind.as_str(), &*root.suspects[0].name, root.ongoing))
            .collect();
        assert_eq!(summaries, [(kind, culprit, true)], "{name}");
    }
}

#[test]
fn a_cluster_that_has_recovered_is_not_broken() {
    for name in ["healthy.txt", "rollout-recovered.txt"] {
        assert_eq!(incidents_in(&[(name, &fixture(name))]), [], "{name}");
    }
}

#[test]
fn a_crash_loop_quotes_the_previous_log_of_its_pod() {
    let pods = fixture("pods.json");
    let found = incidents_in(&[
        ("pods.json", &pods),
        ("checkout-bf886c774-fn9gs.log", "cannot find a coupon\n"),
        ("checkout-bf886c774-zpx5p.previous.log", "starting\nError: no till\nUsage: checkout\n"),
    ]);
    assert_eq!(found[0].title, "checkout went into a crash loop: Error: no till");
    assert_eq!(found[0].evidence[0].pointer.line, 2);
}

#[test]
fn a_crash_loop_is_a_symptom_of_the_broken_component_that_it_names() {
    let pods = "NAME  READY  STATUS  RESTARTS  AGE\n\
                mill-0  0/1  ImagePullBackOff  0  9m\n\
                oven-0  0/1  CrashLoopBackOff  5  9m\n";
    let found = incidents_in(&[
        ("pods.txt", pods),
        ("oven-0.previous.log", "Error: cannot reach mill:5432\n"),
    ]);
    assert_eq!(found.iter().map(Finding::suspect_names).collect::<Vec<_>>(), ["mill"]);
}

#[test]
fn a_cordon_is_to_blame_only_for_the_pods_that_it_keeps_off() {
    let nodes = "NAME  STATUS  ROLES  AGE\nhob-1  Ready,SchedulingDisabled  <none>  9d\n";
    let events = "LAST SEEN  TYPE  REASON  OBJECT  MESSAGE\n\
        9s  Warning  FailedScheduling  pod/oven-0  0/1 nodes are available: 1 node(s) were unschedulable.\n";
    assert_eq!(incidents_in(&[("nodes.txt", nodes)]), []);
    let found = incidents_in(&[("nodes.txt", nodes), ("events.txt", events)]);
    assert_eq!(found.iter().map(Finding::suspect_names).collect::<Vec<_>>(), ["hob-1"]);
}

#[test]
fn an_age_is_counted_back_from_the_file_and_marked_as_an_estimate() {
    let engine = Engine::of(
        "LAST SEEN           TYPE      REASON    OBJECT       MESSAGE\n\
         5m (x7 over 20m)    Warning   BackOff   Pod/oven-0   Back-off  restarting\n",
    );
    assert_eq!(
        engine.rows("| fields line, time, level, estimated, count, note, @component"),
        [json!({
            "line": 2, "time": "2025-05-31T23:55:00Z", "level": "warn", "estimated": true,
            "count": 7, "note": "Back-off  restarting", "@component": "oven",
        })]
    );
}

#[test]
fn objects_give_their_exact_times_and_lines() {
    let engine = Engine::of(&fixture("pods.json"));
    assert_eq!(
        engine.column("entry"),
        json!(["status", "condition", "condition", "termination", "waiting"])
    );
    assert_eq!(engine.rows("estimated=true OR line!=4"), [json!(null); 0]);
    assert_eq!(
        Engine::of(&fixture("events.yaml")).column("reason"),
        json!(["Scheduled", "BackOff"])
    );
}

#[test]
fn text_that_was_pasted_reads_the_same() {
    for name in ["describe-pod.txt", "events.yaml", "pods.json"] {
        let text = fixture(name);
        let pasted = format!("```\n$ kubectl\n{}```\n", text.replace("  ", "\u{a0} "));
        let reasons = |text: &str| Engine::of(text).rows("reason=* | fields reason, @component");
        assert_eq!(reasons(&pasted), reasons(&text), "{name}");
    }
}

#[test]
fn minikubes_table_of_containers_shows_a_crash_loop() {
    let log = "==> container status <==\n\
        CONTAINER   IMAGE   CREATED              STATE     NAME   ATTEMPT   POD ID   POD\n\
        0a1b        2c3d    About a minute ago   Exited    oven   6         4e5f     oven-0\n\
        6a7b        8c9d    2 hours ago          Running   mill   1         0e1f     mill-0\n\
        1a2b        8c9d    3 hours ago          Exited    mill   0         2e3f     mill-0\n";
    let found = incidents_in(&[("logs.txt", log)]);
    let titles: Vec<&str> = found.iter().map(|root| &*root.title).collect();
    assert_eq!(titles, ["oven went into a crash loop."]);
}

#[test]
fn secrets_and_config_maps_stay_closed() {
    let secret = "- apiVersion: v1\n  data:\n    recipe: c2FmZnJvbg==\n  kind: Secret\n";
    let described = "Name:  jar\nNamespace:  bakery\n\nData\n====\nrecipe:\n----\nc2FmZnJvbg==\n";
    for text in [&format!("apiVersion: v1\nitems:\n{secret}"), described] {
        let engine = Engine::open(&[("a.log", text), ("b.log", "lit\n")]);
        assert_eq!(engine.column("raw"), json!(["lit"]));
    }
    let mixed = fixture("events.yaml").replacen("items:\n", &format!("items:\n{secret}"), 1);
    for text in [mixed, fixture("describe-pod.txt") + described] {
        assert_eq!(Engine::of(&text).rows("c2FmZnJvbg"), [json!(null); 0]);
    }
}

#[test]
fn damage_is_named_and_what_came_before_it_is_kept() {
    let engine = Engine::of(&(fixture("events.yaml") + "- [cut"));
    assert!(engine.warnings().contains("Only its first objects were read: it is cut or damaged"));
    assert_eq!(engine.rows("").len(), 2);
    let engine = Engine::of(&fixture("pods.json")[..900]);
    assert!(engine.warnings().contains("It is shown as it is written, because it is cut"));
}

#[test]
fn no_cut_of_any_form_causes_a_panic() {
    for name in ["describe-node.txt", "describe-pod.txt", "events.yaml", "kubelet-stopped.txt"] {
        let text = fixture(name);
        for end in (1..text.len()).step_by(397) {
            let engine = Engine::open(&[("a.log", &text.as_bytes()[..end])]);
            assert!(engine.sources()[0]["records"].as_u64() > Some(0), "{name} {end}");
        }
    }
}
