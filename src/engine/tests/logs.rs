//! Invented records, in the minute from 09:15 on 7 March 2025.

pub fn klog(level: char, second: u32, body: &str) -> String {
    format!("{level}0307 09:15:{second:02}.000000       1 oven.go:7] {body}\n")
}

/// `fields` starts with a comma.
pub fn etcd(second: u32, level: &str, message: &str, fields: &str) -> String {
    format!(
        "{{\"level\":\"{level}\",\"ts\":\"2025-03-07T09:15:{second:02}Z\",\"caller\":\"etcdserver/a.go:1\",\"msg\":\"{message}\"{fields}}}\n"
    )
}

/// A request by `client` that ends at `second` and took whole seconds.
pub fn request(second: u32, millis: u32, name: &str, client: &str, steps: &str) -> String {
    let steps: String = steps.lines().map(|step| format!("\nTrace[7]: {step}")).collect();
    let verb = name.to_uppercase();
    let start = second - millis / 1000;
    let head = format!(
        "\"{name}\" url:/api/v1/namespaces/shop/pods/{client},user-agent:{client}/v1,verb:{verb} (07-Mar-2025 09:15:{start:02}.000) (total time: {millis}ms):"
    );
    klog('I', second, &format!("Trace[7]: {head}{steps}\nTrace[7]: [{millis}ms] [{millis}ms] END"))
}

/// An audit event for a request that took three seconds, up to `second`. `annotations` are the
/// members of a JSON object, with `~` for the prefix of those that give a latency.
pub fn audited(second: u32, verb: &str, path: &str, client: &str, annotations: &str) -> String {
    let annotations = annotations.replace('~', "apiserver.latency.k8s.io/");
    let annotations: serde_json::Value =
        serde_json::from_str(&format!("{{{annotations}}}")).unwrap();
    let event = serde_json::json!({
        "auditID": format!("{client}-{second}"),
        "requestURI": format!("/api/v1/{path}"),
        "verb": verb,
        "userAgent": format!("{client}/v1"),
        "responseStatus": { "code": 200 },
        "requestReceivedTimestamp": format!("2025-03-07T09:15:{:02}.000000Z", second - 3),
        "stageTimestamp": format!("2025-03-07T09:15:{second:02}.000000Z"),
        "annotations": annotations,
    });
    format!("{event}\n")
}

/// Every shape of record that a control plane's log has, `rounds` times, a little out of order.
pub fn mixed(rounds: u32) -> String {
    let round = |round: u32| {
        let second = 5 + round * 7 % 50;
        [
            klog(
                'I',
                second,
                &format!("\"Baked\" loaf=\"rye-{round}\" city=\"Zürich\" tries={}", round % 4),
            ),
            request(
                second + 1,
                1000 + round % 3 * 1000,
                ["Get", "List"][round as usize % 2],
                "kubelet",
                "---\"About to write a response\" 999ms (09:15:06.000)",
            ),
            etcd(second, "warn", "retrying", &format!(",\"attempt\":{round}")),
            klog('E', second + 2, "\"Poked\" output=<\n\tsoft\n\tsticky\n > loaf=\"spelt\""),
            klog('W', second + 1, &format!("the oven {round} is cold")),
        ]
        .concat()
    };
    (0..rounds).map(round).collect()
}
