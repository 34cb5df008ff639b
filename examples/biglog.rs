//! Writes a large invented log for the benchmark, and beside it `FILE.answers.json` with what a correct reader finds.
//!
//! Usage: `biglog KIND MIB FILE`, where KIND is `etcd`, `apiserver`, `app` or `access`.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};

use chrono::DateTime;

const NEEDLE: &str = "quarantined-7f3a";
const SPACES: [&str; 8] =
    ["kube-system", "monitoring", "shop", "billing", "ingress", "storage", "ci", "search"];
const KINDS: [&str; 10] = [
    "leases",
    "leases",
    "leases",
    "pods",
    "pods",
    "configmaps",
    "secrets",
    "events",
    "endpoints",
    "jobs",
];
const AGENTS: [&str; 7] = [
    "kubelet",
    "kube-scheduler",
    "kube-controller-manager",
    "csi-attacher",
    "argocd",
    "prometheus",
    "kubectl",
];
const VERBS: [(&str, &str); 7] = [
    ("Get", "GET"),
    ("Get", "GET"),
    ("Update", "PUT"),
    ("Update", "PUT"),
    ("Create", "POST"),
    ("Patch", "PATCH"),
    ("List", "LIST"),
];
const ROUTES: [&str; 7] = [
    "/api/cart",
    "/api/items",
    "/api/search",
    "/api/checkout",
    "/login",
    "/static/app.js",
    "/healthz",
];

/// Its text, its level, its duration in microseconds (zero for none) and its group (empty for none).
type Record = (String, &'static str, u64, &'static str);

struct Dice(u64);

impl Dice {
    fn bits(&mut self, count: u32) -> u64 {
        self.0 += 1;
        xxhash_rust::xxh3::xxh3_64(&self.0.to_le_bytes()) >> (64 - count)
    }

    fn fraction(&mut self) -> f64 {
        (self.bits(52) + 1) as f64 / (1_u64 << 52) as f64
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.bits(32) as usize % items.len()]
    }

    /// Long-tailed, like real latencies.
    fn slow(&mut self, least: f64) -> u64 {
        (least * self.fraction().powf(-1.0 / 1.8).min(60.0)) as u64
    }

    fn status(&mut self) -> (&'static str, &'static str) {
        [("201", "info"), ("304", "info"), ("404", "warn"), ("500", "error")]
            .get(self.bits(32) as usize % 20)
            .copied()
            .unwrap_or(("200", "info"))
    }
}

fn stamp(micros: u64, layout: &str) -> String {
    DateTime::from_timestamp_nanos(micros as i64 * 1000).format(layout).to_string()
}

fn iso(micros: u64) -> String {
    stamp(micros, "%FT%T%.6f").trim_end_matches('0').trim_end_matches('.').to_owned() + "Z"
}

fn go(micros: u64) -> String {
    if micros >= 1_000_000 {
        format!("{:.6}s", micros as f64 / 1e6)
    } else {
        format!("{:.3}ms", micros as f64 / 1e3)
    }
}

fn etcd(dice: &mut Dice, now: u64, name: &str) -> Record {
    let (key, took) =
        (format!("/registry/{}/{}/{name}", dice.pick(&KINDS), dice.pick(&SPACES)), dice.slow(1e5));
    let (id, number, length, end) = (dice.bits(30), dice.bits(22), go(took), iso(now));
    let (level, caller, took, rest) = match dice.fraction() {
        ..0.45 => (
            "info",
            "traceutil/trace.go:171",
            took,
            format!(
                r#"trace[{id}] range","detail":"{{range_begin:{key}; range_end:; response_count:1; response_revision:{number}; }}","duration":"{length}","start":"{}","end":"{end}","steps":["trace[{id}] 'agreement among raft nodes before linearized reading'  (duration: {})"],"step_count":1"#,
                iso(now - took),
                go(took * 3 / 4)
            ),
        ),
        ..0.75 => (
            "warn",
            "etcdserver/util.go:170",
            took,
            format!(
                r#"apply request took too long","took":"{length}","expected-duration":"100ms","prefix":"read-only range ","request":"key:\"{key}\" ","response":"range_response_count:1 size:{}""#,
                dice.bits(12)
            ),
        ),
        ..0.995 => (
            "info",
            "mvcc/hash.go:137",
            0,
            format!(r#"storing new hash","hash":{id},"revision":{number},"owner":"{name}""#),
        ),
        _ => (
            "error",
            "rafthttp/stream.go:421",
            0,
            format!(r#"lost TCP streaming connection","peer":"{name}","error":"EOF""#),
        ),
    };
    (
        format!(r#"{{"level":"{level}","ts":"{end}","caller":"{caller}","msg":"{rest}}}"#),
        level,
        took,
        caller,
    )
}

fn trace(dice: &mut Dice, now: u64, kind: &str, path: &str) -> Record {
    let ((operation, verb), took, mark) =
        (dice.pick(&VERBS), dice.slow(5e5), format!("Trace[{}]:", dice.bits(30)));
    let audit = format!(
        "{:08x}-{:04x}-4{:03x}-9{:03x}-{:012x}",
        dice.bits(32),
        dice.bits(16),
        dice.bits(12),
        dice.bits(12),
        dice.bits(48)
    );
    let (millis, start, end, length) =
        (took / 1000, stamp(now - took, "%T%.3f"), stamp(now, "%T%.3f"), go(took));
    let steps = match operation {
        "Get" | "List" => format!("---\"About to write a response\" {millis}ms ({end})"),
        _ => format!(
            "[\"GuaranteedUpdate etcd3\" audit-id:{audit},key:/{kind}/{path},resource:{kind} {millis}ms ({start})\n{mark}  ---\"Txn call completed\" {}ms ({end})]",
            millis - 2
        ),
    };
    let text = format!(
        "trace.go:236] {mark} \"{operation}\" accept:application/json, */*,audit-id:{audit},client:10.0.{}.{},protocol:HTTP/2.0,resource:{kind},scope:resource,\
         url:/api/v1/namespaces/{},user-agent:{}/v1.28.13 (linux/amd64),verb:{verb} ({} {start}) (total time: {millis}ms):\n{mark} {steps}\n{mark} [{length}] [{length}] END",
        dice.bits(3),
        dice.bits(8),
        path.replacen('/', &format!("/{kind}/"), 1),
        dice.pick(&AGENTS),
        stamp(now - took, "%d-%b-%Y")
    );
    (text, "info", took, verb)
}

fn apiserver(dice: &mut Dice, now: u64, name: &str) -> Record {
    let (kind, path) = (dice.pick(&KINDS), format!("{}/{name}", dice.pick(&SPACES)));
    let (text, level, took, verb) = match dice.fraction() {
        ..0.3 => trace(dice, now, kind, &path),
        ..0.9 => (
            format!(
                r#"alloc.go:330] "allocated clusterIPs" service="{path}" clusterIPs={{"IPv4":"10.96.{}.{}"}}"#,
                dice.bits(8),
                dice.bits(8)
            ),
            "info",
            0,
            "",
        ),
        ..0.98 => (
            format!(
                "watcher.go:338] watch chan error on {kind} {name}: required revision {} has been compacted",
                dice.bits(22)
            ),
            "warn",
            0,
            "",
        ),
        _ => (
            format!(
                "status.go:71] apiserver received an error for {path} that is not a status: context canceled"
            ),
            "error",
            0,
            "",
        ),
    };
    (
        format!("{}{}       1 {text}", level[..1].to_uppercase(), stamp(now, "%m%d %T%.6f")),
        level,
        took,
        verb,
    )
}

fn app(dice: &mut Dice, now: u64, name: &str) -> Record {
    let ((status, level), route, took) = (dice.status(), dice.pick(&ROUTES), dice.slow(4000.0));
    let text = format!(
        r#"{{"time":"{}","level":"{level}","msg":"request finished","service":"{}","route":"{route}","duration_ms":{},"http":{{"status":{status},"bytes":{}}},"user":"{name}","trace_id":"{:016x}{:016x}"}}"#,
        iso(now),
        dice.pick(&SPACES),
        took as f64 / 1e3,
        dice.bits(14),
        dice.bits(64),
        dice.bits(64)
    );
    (text, level, took, route)
}

fn access(dice: &mut Dice, now: u64, name: &str) -> Record {
    let (status, level) = dice.status();
    let text = format!(
        r#"10.{}.{}.{} - - [{} +0000] "GET {}?ref={name} HTTP/1.1" {status} {} "https://shop.example.com/" "Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101 Firefox/{}.0""#,
        dice.bits(4),
        dice.bits(8),
        dice.bits(8),
        stamp(now, "%d/%b/%Y:%T"),
        dice.pick(&ROUTES),
        dice.bits(14),
        120 + dice.bits(4)
    );
    (text, level, 0, status)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<String> = std::env::args().collect();
    let [_, kind, mib, file] = &args[..] else { return Err("usage: biglog KIND MIB FILE".into()) };
    let (make, group_by): (fn(&mut Dice, u64, &str) -> Record, _) = match &**kind {
        "etcd" => (etcd, "caller"),
        "apiserver" => (apiserver, "verb"),
        "app" => (app, "route"),
        "access" => (access, "status"),
        _ => return Err("KIND is etcd, apiserver, app or access".into()),
    };
    let (mut out, wanted) =
        (BufWriter::new(std::fs::File::create(file)?), mib.parse::<u64>()? << 20);
    let (mut levels, mut groups) = (BTreeMap::<&str, u64>::new(), BTreeMap::<&str, u64>::new());
    let (mut dice, mut now, mut size, mut needles, mut slow) =
        (Dice(0), 1_780_000_000_000_000, 0, 0, 0);
    while size < wanted {
        now += (-dice.fraction().ln() * 20_000.0) as u64;
        let (rare, jitter) = (dice.fraction() < 0.0001, dice.bits(9));
        let name = if rare { NEEDLE.to_owned() } else { format!("w-{:05x}", dice.bits(20)) };
        let (text, level, took, group) = make(&mut dice, now - jitter, &name);
        writeln!(out, "{text}")?;
        (size, needles, slow) = (
            size + text.len() as u64 + 1,
            needles + u64::from(rare),
            slow + u64::from(took > 2_000_000),
        );
        *levels.entry(level).or_default() += 1;
        *groups.entry(group).or_default() += 1;
    }
    out.flush()?;
    groups.remove("");
    let records: u64 = levels.values().sum();
    let answers = serde_json::json!({ "records": records, "levels": levels, "needle": NEEDLE, "needle_records": needles, "duration_over_2s": slow, "group_by": group_by, "groups": groups });
    Ok(std::fs::write(format!("{file}.answers.json"), answers.to_string())?)
}
