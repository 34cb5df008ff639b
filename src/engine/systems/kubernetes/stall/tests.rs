use crate::engine::tests::{audited, etcd, findings, klog, request, titles};

fn causes(files: &[(&str, &str)]) -> Vec<String> {
    findings(files).into_iter().filter_map(|finding| finding.cause).collect()
}

/// Three clients each wait three seconds on etcd, up to 09:15:13.
fn waiting() -> String {
    ["a", "b", "c"]
        .map(|name| {
            request(13, 3000, "Get", name, "---\"About to write a response\" 2999ms (09:15:13.000)")
        })
        .concat()
}

fn slow_write(second: u32, took: &str) -> String {
    etcd(
        second,
        "info",
        "trace[1] transaction",
        &format!(
            r#","duration":"{took}","steps":["trace[1] 'process raft request'  (duration: {took})"]"#
        ),
    )
}

#[test]
fn the_api_server_alone_can_only_say_etcd() {
    let found = findings(&[("api.log", &waiting())]);
    assert_eq!(found[0].cause.as_deref(), Some("etcd"));
    assert!(found[0].explanation.contains("etcd's own log"));
}

#[test]
fn etcds_log_decides_the_cause() {
    let sync = etcd(12, "warn", "slow fdatasync", r#","took":"1.5s""#);
    let woke = etcd(
        13,
        "warn",
        "leader failed to send out heartbeat on time; likely from slow disk",
        r#","exceeded-duration":"2.8s""#,
    );
    let defragmented = etcd(13, "info", "finished defragmenting directory", r#","took":"3s""#);
    let peers = etcd(11, "warn", "prober detected unhealthy status", "") + &slow_write(13, "2.9s");
    let cases = [
        (sync, "etcd-disk"),
        (String::new(), "etcd-unresponsive"),
        (woke, "etcd-unresponsive"),
        (defragmented, "etcd-maintenance"),
        (peers, "etcd-peer"),
    ];
    for (lines, cause) in cases {
        assert_eq!(
            causes(&[
                ("api.log", &waiting()),
                ("etcd.log", &(etcd(1, "info", "ready", "") + &lines))
            ]),
            [cause],
            "{lines}"
        );
    }
}

#[test]
fn another_day_or_other_keys_explain_nothing() {
    let sync = etcd(12, "warn", "slow fdatasync", r#","took":"1.5s""#);
    let reads = ["x", "y", "z"].map(|key| {
        etcd(
            12,
            "warn",
            "apply request took too long",
            &format!(r#","took":"1s","request":"key:\"/registry/pods/{key}\"""#),
        )
    });
    for other in [sync.replace("03-07", "03-08"), sync + &reads.concat()] {
        assert_eq!(causes(&[("api.log", &waiting()), ("etcd.log", &other)]), ["etcd", "etcd-disk"]);
    }
}

#[test]
fn steps_tell_a_webhook_from_a_list_from_a_client() {
    let twice = |verb, steps: &str| {
        [13, 15]
            .map(|second| {
                request(
                    second,
                    1000,
                    verb,
                    "a",
                    &steps
                        .replace("END", &format!("09:15:{second}.000"))
                        .replace("START", &format!("09:15:{}.000", second - 1)),
                )
            })
            .concat()
    };
    let cases = [
        (
            twice("Create", "[\"Call mutating webhook\" webhook:jam.example.com 1000ms (START)]"),
            "webhook",
        ),
        (
            twice(
                "List",
                "[\"List etcd3\" limit:0 1000ms (START)]\n---\"Writing http response done\" 450ms (END)",
            ),
            "large-read",
        ),
        (twice("List", "---\"Writing http response done\" 990ms (END)"), "slow-client"),
    ];
    for (log, cause) in cases {
        assert_eq!(causes(&[("api.log", &log)]), [cause]);
    }
}

/// The cause of each finding, with its suspects.
fn blame(files: &[(&str, &str)]) -> Vec<String> {
    let mut lines = Vec::new();
    for finding in findings(files) {
        let names: Vec<&str> = finding.suspects.iter().map(|suspect| &*suspect.name).collect();
        lines.push(format!("{}: {}", finding.label(), names.join(" ")));
    }
    lines
}

/// Enough quick requests to show that three seconds are not the usual.
fn quick_events() -> String {
    audited(13, "get", "pods", "oven", "").replace("09:15:10.0", "09:15:12.9").repeat(9)
}

fn called(index: u32, webhook: &str) -> String {
    let key = format!("mutation.webhook.admission.k8s.io/round_0_index_{index}");
    format!(r#""{key}":"{{\"webhook\":\"{webhook}\"}}""#)
}

#[test]
fn the_annotations_of_an_audit_event_say_where_its_time_went() {
    let cases = [
        ("get", r#""~etcd":"2.9s""#, "etcd: etcd"),
        ("get", r#""~apf-queue-wait":"2.9s""#, "api-queue: oven"),
        ("get", r#""~authorization":"2.9s""#, "access-check: "),
        ("create", r#""~validating-webhook":"2.9s""#, "webhook: "),
        ("list", r#""~serialize-response-object":"2.9s""#, "large-read: oven"),
        (
            "list",
            r#""~serialize-response-object":"2.9s","~response-write":"2.8s""#,
            "slow-client: oven",
        ),
        ("create", r#""~etcd":"3ms""#, "unknown: "),
    ];
    for (verb, layers, expected) in cases {
        let log = audited(13, verb, "pods", "oven", &format!(r#"{layers},"~total":"3s""#));
        assert_eq!(blame(&[("audit.log", &log)]), [expected]);
    }
}

#[test]
fn the_webhook_that_all_slow_requests_called_is_the_suspect() {
    let behind = |second, other| {
        let webhooks = [called(0, other), called(1, "jam.io")].join(",");
        let annotations = format!(r#"{webhooks},"~mutating-webhook":"2.9s","~total":"3s""#);
        audited(second, "create", "pods", "oven", &annotations)
    };
    let first = behind(13, "butter.io");
    assert_eq!(blame(&[("audit.log", &first)]), ["webhook: butter.io jam.io"]);
    assert_eq!(blame(&[("audit.log", &(first + &behind(14, "honey.io")))]), ["webhook: jam.io"]);
}

#[test]
fn an_untimed_webhook_is_not_blamed_while_reads_are_slow_too() {
    let log = quick_events() + &audited(13, "create", "pods", "oven", &called(0, "jam.io"));
    assert_eq!(blame(&[("audit.log", &log)]), ["webhook: jam.io"]);
    let log = log + &audited(13, "get", "nodes/n1", "kubelet", "");
    assert_eq!(blame(&[("audit.log", &log)]), ["unknown: "]);
}

#[test]
fn a_request_that_is_both_traced_and_audited_counts_once() {
    let event = |client| audited(13, "get", "pods", client, r#""~etcd":"2.9s","~total":"3s""#);
    let audit_log = ["a", "b", "c"].map(event).concat();
    let found = findings(&[("api.log", &waiting()), ("audit.log", &audit_log)]);
    assert_eq!(found[0].title, "etcd was slow for 3 s: 3 API requests waited up to 3 s.");
}

#[test]
fn a_large_read_is_blamed_on_the_client_that_listed_and_not_on_its_victims() {
    let fields = r#","took":"2.9s","request":"key:\"/registry/secrets/\"","response":"range_response_count:9 size:90000000""#;
    let etcd_log = etcd(13, "warn", "apply request took too long", fields);
    let audit_log = quick_events()
        + &audited(13, "get", "nodes/n1", "kubelet", "").repeat(4)
        + &audited(13, "list", "secrets?limit=500", "pager", "")
        + &audited(13, "list", "secrets", "backup", "");
    assert_eq!(
        blame(&[("etcd.log", &etcd_log), ("audit.log", &audit_log)]),
        ["large-read: backup"]
    );
}

#[test]
fn connections_that_the_api_server_passes_on_are_no_stall() {
    let titles_with = |path| titles(&(quick_events() + &audited(13, "get", path, "oven", "")));
    assert_eq!(titles_with("namespaces/shop/pods/log").len(), 1);
    for path in [
        "namespaces/shop/pods/a/log?tailLines=9",
        "namespaces/shop/pods/a/portforward",
        "nodes/n1/proxy/metrics",
        "watch/pods",
    ] {
        assert_eq!(titles_with(path), [""; 0], "{path}");
    }
}

fn abandoned(second: u32, node: u32) -> String {
    klog(
        'E',
        second,
        &format!(r#""Post-timeout activity" method="GET" path="/api/v1/nodes/n{node}""#),
    )
}

#[test]
fn timeouts_alone_are_a_stall_only_if_they_are_widespread() {
    let log = |line: fn(u32) -> String| (10..15).map(line).collect::<String>();
    assert_eq!(
        titles(&log(|n| abandoned(n, n))),
        ["warn: The API server did not answer in time for 4 s: at least 5 requests timed out."]
    );
    assert_eq!(titles(&log(|n| abandoned(n, 1))), [""; 0], "one client asks again");
    assert_eq!(titles(&log(|n| abandoned(10, n))), [""; 0], "one client exits");
}

#[test]
fn calls_that_could_not_connect_to_etcd_count_only_if_requests_failed() {
    let error = r#","error":"rpc error: code = DeadlineExceeded desc = latest balancer error""#;
    let calls = [10, 12, 14].map(|n| etcd(n, "warn", "retrying of unary invoker failed", error));
    assert_eq!(titles(&calls.concat()), [""; 0]);
    assert_eq!(
        titles(&(calls.concat() + &abandoned(14, 1))),
        ["error: etcd stopped answering for 4 s: 3 calls to it failed."]
    );
}

#[test]
fn the_records_that_prove_the_cause_are_cited_first() {
    let syncs =
        [11, 12, 13].map(|second| etcd(second, "warn", "slow fdatasync", r#","took":"1s""#));
    let found = findings(&[("api.log", &waiting()), ("etcd.log", &syncs.concat())]);
    let sources: Vec<&str> = found[0].evidence.iter().map(|item| &*item.source).collect();
    assert_eq!(sources[..4], ["etcd.log", "etcd.log", "etcd.log", "api.log"]);
}

#[test]
fn a_server_that_fills_its_caches_is_not_held_up_by_etcd() {
    let log = klog('I', 8, "Version: v1.31.2") + &waiting();
    assert_eq!(
        titles(&log),
        ["info: Operations in a.log were slow for 3 s: 3 API requests waited up to 3 s."]
    );
}
