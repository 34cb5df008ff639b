use crate::engine::tests::{etcd, findings, request};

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
