//! Writes a large invented log for the benchmark, and beside it `FILE.answers.json` with what a
//! correct reader finds.
//!
//! Usage: `biglog KIND MIB FILE`, where KIND is `etcd`, `apiserver`, `app` or `access`.
//! Times and durations are in microseconds.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs::{self, File};
use std::io::{BufWriter, Write};

use chrono::DateTime;

/// The rare word that the benchmark searches for, and the share of the records that hold it.
const NEEDLE: &str = "quarantined-7f3a";
const NEEDLE_SHARE: f64 = 0.0001;

const SECOND: u64 = 1_000_000;
/// A day in May 2026.
const START: u64 = 1_780_000_000 * SECOND;
const MEAN_GAP: f64 = 20_000.0;

// Names that stand in a list twice are picked twice as often.
const NAMESPACES: &[&str] =
    &["kube-system", "monitoring", "shop", "billing", "ingress", "storage", "ci", "search"];
const RESOURCES: &[&str] = &[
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
const AGENTS: &[&str] = &[
    "kubelet",
    "kube-scheduler",
    "kube-controller-manager",
    "csi-attacher",
    "argocd",
    "prometheus",
    "kubectl",
];
const OPERATIONS: &[(&str, &str)] = &[
    ("Get", "GET"),
    ("Get", "GET"),
    ("Update", "PUT"),
    ("Update", "PUT"),
    ("Create", "POST"),
    ("Patch", "PATCH"),
    ("List", "LIST"),
];
const ROUTES: &[&str] = &[
    "/api/cart",
    "/api/items",
    "/api/search",
    "/api/checkout",
    "/login",
    "/static/app.js",
    "/healthz",
];

struct Record {
    text: String,
    level: &'static str,
    took: Option<u64>,
    /// Its value of the field that the benchmark groups by.
    group: Option<&'static str>,
}

/// Makes a record at an instant, with a name somewhere in it.
type MakeRecord = fn(&mut Random, u64, &str) -> Record;

/// The same numbers on every run.
#[derive(Default)]
struct Random {
    draws: u64,
}

impl Random {
    fn bits(&mut self, count: u32) -> u64 {
        self.draws += 1;
        xxhash_rust::xxh3::xxh3_64(&self.draws.to_le_bytes()) >> (64 - count)
    }

    /// Above 0, and at most 1.
    fn fraction(&mut self) -> f64 {
        (self.bits(52) + 1) as f64 / (1_u64 << 52) as f64
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.bits(32) as usize % items.len()]
    }

    /// Long-tailed, like real latencies: a Pareto distribution, cut off at 60 times `least`.
    fn latency(&mut self, least: f64) -> u64 {
        let factor = self.fraction().powf(-1.0 / 1.8);
        (least * factor.min(60.0)) as u64
    }

    /// An HTTP status, and its level.
    fn status(&mut self) -> (&'static str, &'static str) {
        match self.bits(32) % 20 {
            0 => ("201", "info"),
            1 => ("304", "info"),
            2 => ("404", "warn"),
            3 => ("500", "error"),
            _ => ("200", "info"),
        }
    }

    fn uuid(&mut self) -> String {
        let [a, b, c, d, e] = [32, 16, 12, 12, 48].map(|count| self.bits(count));
        format!("{a:08x}-{b:04x}-4{c:03x}-9{d:03x}-{e:012x}")
    }
}

fn format_time(time: u64, layout: &str) -> String {
    DateTime::from_timestamp_nanos(time as i64 * 1000).format(layout).to_string()
}

/// Without the zeros at the end of the fraction, as Go writes it.
fn rfc_3339(time: u64) -> String {
    let text = format_time(time, "%FT%T%.6f");
    format!("{}Z", text.trim_end_matches('0').trim_end_matches('.'))
}

fn go_duration(duration: u64) -> String {
    if duration >= SECOND {
        format!("{:.6}s", duration as f64 / 1e6)
    } else {
        format!("{:.3}ms", duration as f64 / 1e3)
    }
}

fn etcd(random: &mut Random, now: u64, name: &str) -> Record {
    let key = format!("/registry/{}/{}/{name}", random.pick(RESOURCES), random.pick(NAMESPACES));
    let took = random.latency(100_000.0);
    let id = random.bits(30);
    let revision = random.bits(22);
    let duration = go_duration(took);
    let end = rfc_3339(now);
    let record = |level, caller, took, members: String| Record {
        text: format!(r#"{{"level":"{level}","ts":"{end}","caller":"{caller}",{members}}}"#),
        level,
        took,
        group: Some(caller),
    };
    match random.fraction() {
        ..0.45 => {
            let start = rfc_3339(now - took);
            let step = go_duration(took * 3 / 4);
            let members = format!(
                r#""msg":"trace[{id}] range","detail":"{{range_begin:{key}; range_end:; response_count:1; response_revision:{revision}; }}","duration":"{duration}","start":"{start}","end":"{end}","steps":["trace[{id}] 'agreement among raft nodes before linearized reading'  (duration: {step})"],"step_count":1"#
            );
            record("info", "traceutil/trace.go:171", Some(took), members)
        }
        ..0.75 => {
            let size = random.bits(12);
            let members = format!(
                r#""msg":"apply request took too long","took":"{duration}","expected-duration":"100ms","prefix":"read-only range ","request":"key:\"{key}\" ","response":"range_response_count:1 size:{size}""#
            );
            record("warn", "etcdserver/util.go:170", Some(took), members)
        }
        ..0.995 => {
            let members = format!(
                r#""msg":"storing new hash","hash":{id},"revision":{revision},"owner":"{name}""#
            );
            record("info", "mvcc/hash.go:137", None, members)
        }
        _ => {
            let members =
                format!(r#""msg":"lost TCP streaming connection","peer":"{name}","error":"EOF""#);
            record("error", "rafthttp/stream.go:421", None, members)
        }
    }
}

fn klog(level: &'static str, now: u64, message: &str) -> Record {
    let letter = level[..1].to_uppercase();
    let time = format_time(now, "%m%d %T%.6f");
    Record { text: format!("{letter}{time}       1 {message}"), level, took: None, group: None }
}

fn apiserver_trace(random: &mut Random, now: u64, resource: &str, path: &str) -> Record {
    let (operation, verb) = random.pick(OPERATIONS);
    let took = random.latency(500_000.0);
    let prefix = format!("Trace[{}]:", random.bits(30));
    let audit_id = random.uuid();
    let client = format!("10.0.{}.{}", random.bits(3), random.bits(8));
    let agent = random.pick(AGENTS);
    let url = path.replacen('/', &format!("/{resource}/"), 1);

    let millis = took / 1000;
    let duration = go_duration(took);
    let date = format_time(now - took, "%d-%b-%Y");
    let start = format_time(now - took, "%T%.3f");
    let end = format_time(now, "%T%.3f");
    let steps = match operation {
        "Get" | "List" => format!("---\"About to write a response\" {millis}ms ({end})"),
        _ => format!(
            "[\"GuaranteedUpdate etcd3\" audit-id:{audit_id},key:/{resource}/{path},\
             resource:{resource} {millis}ms ({start})\n\
             {prefix}  ---\"Txn call completed\" {}ms ({end})]",
            millis - 2
        ),
    };
    let message = format!(
        "trace.go:236] {prefix} \"{operation}\" accept:application/json, */*,audit-id:{audit_id},\
         client:{client},protocol:HTTP/2.0,resource:{resource},scope:resource,\
         url:/api/v1/namespaces/{url},user-agent:{agent}/v1.28.13 (linux/amd64),verb:{verb} \
         ({date} {start}) (total time: {millis}ms):\n\
         {prefix} {steps}\n\
         {prefix} [{duration}] [{duration}] END"
    );
    Record { took: Some(took), group: Some(verb), ..klog("info", now, &message) }
}

fn apiserver(random: &mut Random, now: u64, name: &str) -> Record {
    let resource = random.pick(RESOURCES);
    let path = format!("{}/{name}", random.pick(NAMESPACES));
    match random.fraction() {
        ..0.3 => apiserver_trace(random, now, resource, &path),
        ..0.9 => {
            let address = format!("10.96.{}.{}", random.bits(8), random.bits(8));
            let message = format!(
                r#"alloc.go:330] "allocated clusterIPs" service="{path}" clusterIPs={{"IPv4":"{address}"}}"#
            );
            klog("info", now, &message)
        }
        ..0.98 => {
            let revision = random.bits(22);
            let message = format!(
                "watcher.go:338] watch chan error on {resource} {name}: required revision \
                 {revision} has been compacted"
            );
            klog("warn", now, &message)
        }
        _ => {
            let message = format!(
                "status.go:71] apiserver received an error for {path} that is not a status: \
                 context canceled"
            );
            klog("error", now, &message)
        }
    }
}

fn app(random: &mut Random, now: u64, name: &str) -> Record {
    let (status, level) = random.status();
    let route = random.pick(ROUTES);
    let took = random.latency(4000.0);
    let service = random.pick(NAMESPACES);
    let bytes = random.bits(14);
    let trace_id = format!("{:016x}{:016x}", random.bits(64), random.bits(64));
    let time = rfc_3339(now);
    let millis = took as f64 / 1e3;
    let text = format!(
        r#"{{"time":"{time}","level":"{level}","msg":"request finished","service":"{service}","route":"{route}","duration_ms":{millis},"http":{{"status":{status},"bytes":{bytes}}},"user":"{name}","trace_id":"{trace_id}"}}"#
    );
    Record { text, level, took: Some(took), group: Some(route) }
}

fn access(random: &mut Random, now: u64, name: &str) -> Record {
    let (status, level) = random.status();
    let client = format!("10.{}.{}.{}", random.bits(4), random.bits(8), random.bits(8));
    let route = random.pick(ROUTES);
    let bytes = random.bits(14);
    let version = 120 + random.bits(4);
    let time = format_time(now, "%d/%b/%Y:%T");
    let text = format!(
        r#"{client} - - [{time} +0000] "GET {route}?ref={name} HTTP/1.1" {status} {bytes} "https://shop.example.com/" "Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101 Firefox/{version}.0""#
    );
    Record { text, level, took: None, group: Some(status) }
}

#[derive(Default, serde::Serialize)]
struct Answers {
    records: u64,
    levels: BTreeMap<&'static str, u64>,
    needle: &'static str,
    needle_records: u64,
    duration_over_2s: u64,
    group_by: &'static str,
    groups: BTreeMap<&'static str, u64>,
}

impl Answers {
    fn count(&mut self, record: &Record, has_needle: bool) {
        self.records += 1;
        *self.levels.entry(record.level).or_default() += 1;
        if has_needle {
            self.needle_records += 1;
        }
        if record.took.is_some_and(|took| took > 2 * SECOND) {
            self.duration_over_2s += 1;
        }
        if let Some(group) = record.group {
            *self.groups.entry(group).or_default() += 1;
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let args: Vec<String> = std::env::args().collect();
    let [_, kind, mib, path] = &args[..] else { return Err("usage: biglog KIND MIB FILE".into()) };
    let (make_record, group_by): (MakeRecord, _) = match kind.as_str() {
        "etcd" => (etcd, "caller"),
        "apiserver" => (apiserver, "verb"),
        "app" => (app, "route"),
        "access" => (access, "status"),
        _ => return Err("KIND is etcd, apiserver, app or access".into()),
    };
    let wanted_bytes = mib.parse::<u64>()? << 20;

    let mut out = BufWriter::new(File::create(path)?);
    let mut answers = Answers { needle: NEEDLE, group_by, ..Answers::default() };
    let mut random = Random::default();
    let mut now = START;
    let mut bytes = 0;
    while bytes < wanted_bytes {
        now += (-random.fraction().ln() * MEAN_GAP) as u64;
        let has_needle = random.fraction() < NEEDLE_SHARE;
        // Real logs are slightly out of order.
        let time = now - random.bits(9);
        let name = if has_needle { NEEDLE.into() } else { format!("w-{:05x}", random.bits(20)) };
        let record = make_record(&mut random, time, &name);
        writeln!(out, "{}", record.text)?;
        bytes += record.text.len() as u64 + 1;
        answers.count(&record, has_needle);
    }
    out.flush()?;
    fs::write(format!("{path}.answers.json"), serde_json::to_string(&answers)?)?;
    Ok(())
}
