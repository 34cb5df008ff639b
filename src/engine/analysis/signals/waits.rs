//! Slow operations as signals, sorted by what they waited for.

use super::{Signal, Watch, any, word};
use crate::engine::base::scan::after;
use crate::engine::base::time::Duration;
use crate::engine::format::trace::Trace;
use crate::engine::index::Record;
use crate::engine::systems::kubernetes::operation::{Layer, Operation};
use crate::engine::systems::kubernetes::phases::Phase;
use crate::engine::systems::kubernetes::storage_keys;

/// A response of this size is slow because of its size.
const BIG_RESPONSE: u64 = 4 << 20;

const fn wait(name: &'static str, seconds: i64) -> Watch {
    Watch { name, phrases: &[], gap: Duration::seconds(seconds), read: any }
}

/// Traces of the API server. The subject is the layer, or for a webhook its name.
pub static ON_ETCD: Watch = wait("on-etcd", 3);
pub static ON_WEBHOOK: Watch = wait("on-webhook", 5);
pub static ON_CLIENT: Watch = wait("on-client", 3);
pub static LARGE_LIST: Watch = wait("large-list", 5);
/// A request whose trace does not say, or one from an audit log or httplog.
pub static UNEXPLAINED: Watch = wait("unexplained", 2);
/// Traces of etcd. The subject is one of the three below.
pub static IN_ETCD: Watch = wait("in-etcd", 2);
pub const DISK: &str = "disk";
pub const WAITING: &str = "waiting";
pub const WORKING: &str = "working";
/// etcd's warnings, which repeat its traces where it has those, and add the size of the response.
pub static ETCD_WARNING: Watch = wait("etcd-warning", 2);
pub static BIG_READ: Watch = wait("big-read", 5);
/// Anything else with a duration.
pub static SLOW: Watch = wait("slow", 5);

pub static WATCHES: &[&Watch] = &[
    &ON_ETCD,
    &ON_WEBHOOK,
    &ON_CLIENT,
    &LARGE_LIST,
    &UNEXPLAINED,
    &IN_ETCD,
    &ETCD_WARNING,
    &BIG_READ,
    &SLOW,
];

pub type Note<'n> = dyn FnMut(&'static Watch, Signal) + 'n;

/// Notes the signal of a record with a duration. True if there is nothing else to learn from the record.
pub fn read(record: &Record, duration: Duration, slow: Duration, note: &mut Note) -> bool {
    if let Some(trace) = record.trace() {
        traced(&trace, &Operation::in_brief(record, &trace), note);
        return true;
    }
    let text = record.text;
    let has = |phrase: &str| after(text, phrase).is_some();
    if has("apply request took too long") || has("took too long (") {
        let size = after(text, "_response_count:")
            .and_then(|rest| word(after(rest, "size:")?).parse().ok())
            .unwrap_or(0);
        let key = storage_keys::in_request(text).map_or("", storage_keys::normalise);
        note(
            if size >= BIG_RESPONSE { &BIG_READ } else { &ETCD_WARNING },
            Signal { key, resource: storage_keys::resource_of(key), size, ..Signal::default() },
        );
        return true;
    }
    // etcd's other timed messages have watches of their own, or repeat a trace.
    if duration >= slow
        && !["request stats", "fdatasync", "sync duration", "compaction", "defragment"]
            .into_iter()
            .any(has)
    {
        let operation = Operation::of_record(record, None);
        let (watch, subject) =
            if operation.audit_id.is_empty() { (&SLOW, "") } else { (&UNEXPLAINED, "logged") };
        note(watch, Signal { detail: record.message(), ..signal(&operation, subject) });
    }
    false
}

fn signal<'a>(operation: &'a Operation, subject: &'a str) -> Signal<'a> {
    Signal {
        client: &operation.client,
        resource: &operation.resource,
        key: &operation.key,
        ..Signal::about(subject)
    }
}

fn traced(trace: &Trace, operation: &Operation, note: &mut Note) {
    let (phases, layer) = (operation.phases, operation.layer.name());
    let is_list = trace.name == "List" && !operation.paged;
    let fair_share = |nanos: Duration| nanos >= trace.total / 5;
    let (watch, subject) = match (operation.layer, phases.longest()) {
        (Layer::Background, _) => return,
        _ if operation.long_lived => return,
        (Layer::Etcd, _) => (&IN_ETCD, etcd_wait(trace)),
        (_, Phase::Webhook) => (&ON_WEBHOOK, &*operation.webhook),
        _ if is_list
            && fair_share(phases.get(Phase::Response))
            && fair_share(trace.total - phases.get(Phase::Response)) =>
        {
            (&LARGE_LIST, layer)
        }
        (_, Phase::Etcd) => (&ON_ETCD, layer),
        (_, Phase::Response) => (&ON_CLIENT, layer),
        _ => (&UNEXPLAINED, layer),
    };
    note(watch, signal(operation, subject));
}

fn etcd_wait(trace: &Trace) -> &'static str {
    match trace.steps.iter().max_by_key(|step| step.duration).map_or("", |step| &step.name) {
        "process raft request" | "compare" | "store kv pair into bolt db" => DISK,
        step if step.starts_with("agreement") => WAITING,
        _ => WORKING,
    }
}
