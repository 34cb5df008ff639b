//! Slow operations of the control plane as signals, sorted by what they waited for.

use super::operation::{Layer, Operation};
use super::phases::Phase;
use super::storage_keys;
use crate::engine::analysis::Understood;
use crate::engine::analysis::signals::{Signal, SignalName, slow_operation};
use crate::engine::base::scan::{Cursor, after};
use crate::engine::base::time::Duration;
use crate::engine::format::trace::Trace;
use crate::engine::index::Record;

// Traces of the API server. The subject is the layer, or for a webhook its name.
pub static ON_ETCD: SignalName = SignalName::new("on-etcd");
pub static ON_WEBHOOK: SignalName = SignalName::new("on-webhook");
pub static ON_CLIENT: SignalName = SignalName::new("on-client");
pub static LARGE_LIST: SignalName = SignalName::new("large-list");
/// A request whose trace does not say. One from an audit log or httplog has the subject [`LOGGED`].
pub static UNEXPLAINED: SignalName = SignalName::new("unexplained");
pub const LOGGED: &str = "logged";

/// Traces of etcd. The subject is one of the three below.
pub static IN_ETCD: SignalName = SignalName::new("in-etcd");
pub const DISK: &str = "disk";
pub const WAITING: &str = "waiting";
pub const WORKING: &str = "working";

// etcd's warnings, which repeat its traces where it has those, and add the size of the response.
pub static ETCD_WARNING: SignalName = SignalName::new("etcd-warning");
pub static BIG_READ: SignalName = SignalName::new("big-read");

/// A response of this size is slow because of its size.
const BIG_RESPONSE: u64 = 4 << 20;
/// A phase has a part in a request's slowness if it took at least a fifth of the time.
const FAIR_SHARE: i64 = 5;
/// etcd's timed messages that have rules of their own, or repeat a trace.
const OTHER_ETCD_MESSAGES: [&str; 5] =
    ["request stats", "fdatasync", "sync duration", "compaction", "defragment"];

pub fn read(record: &Record, is_slow: bool, note: &mut dyn FnMut(Signal)) -> Understood {
    if let Some(trace) = record.trace() {
        let operation = Operation::in_brief(record, &trace);
        if let Some((name, subject)) = classify(&trace, &operation) {
            note(with_operation(wait(name, subject), &operation));
        }
        return Understood::Everything;
    }
    let has = |phrase: &str| after(record.text, phrase).is_some();
    if has("apply request took too long") || has("took too long (") {
        note(etcd_warning(record.text));
        return Understood::Everything;
    }
    if !is_slow {
        return Understood::Nothing;
    }
    if OTHER_ETCD_MESSAGES.into_iter().any(has) {
        return Understood::Duration;
    }

    let operation = Operation::of_record(record, None);
    if !operation.audit_id.is_empty() {
        note(with_operation(wait(&UNEXPLAINED, LOGGED), &operation));
    } else if !operation.key.is_empty() {
        note(with_operation(slow_operation(record), &operation));
    } else {
        return Understood::Nothing;
    }
    Understood::Duration
}

fn wait<'a>(name: &'a SignalName, subject: &'a str) -> Signal<'a> {
    // The fewer requests a kind of wait can befall, the longer are the gaps within one stall.
    let gap_seconds = if [&ON_WEBHOOK, &LARGE_LIST, &BIG_READ].contains(&name) {
        5
    } else if [&ON_ETCD, &ON_CLIENT].contains(&name) {
        3
    } else {
        2
    };
    Signal { subject: subject.into(), ..Signal::new(name, Duration::seconds(gap_seconds)) }
}

fn with_operation<'a>(signal: Signal<'a>, operation: &'a Operation) -> Signal<'a> {
    let Operation { client, resource, key, .. } = operation;
    Signal { client, resource, key: key.into(), ..signal }
}

fn etcd_warning(text: &str) -> Signal<'_> {
    let size = response_size(text).unwrap_or(0);
    let name = if size >= BIG_RESPONSE { &BIG_READ } else { &ETCD_WARNING };
    let key = storage_keys::in_request(text).map_or("", storage_keys::normalise);
    Signal { key: key.into(), resource: storage_keys::resource_of(key), size, ..wait(name, "") }
}

/// From `range_response_count:3 size:1024`.
fn response_size(text: &str) -> Option<u64> {
    let response = after(text, "_response_count:")?;
    Cursor::new(after(response, "size:")?).take_digits().parse().ok()
}

/// The name and subject of a trace's signal. `None` if nobody waited for it.
fn classify<'a>(trace: &Trace, operation: &'a Operation) -> Option<(&'static SignalName, &'a str)> {
    if operation.layer == Layer::Background || operation.long_lived {
        return None;
    }
    if operation.layer == Layer::Etcd {
        return Some((&IN_ETCD, etcd_wait(trace)));
    }
    let name = match operation.phases.longest() {
        Phase::Webhook => return Some((&ON_WEBHOOK, &operation.webhook)),
        _ if is_large_list(trace, operation) => &LARGE_LIST,
        Phase::Etcd => &ON_ETCD,
        Phase::Response => &ON_CLIENT,
        _ => &UNEXPLAINED,
    };
    Some((name, operation.layer.name()))
}

/// A list without a limit that was slow both to read and to send.
fn is_large_list(trace: &Trace, operation: &Operation) -> bool {
    let sending = operation.phases.get(Phase::Response);
    let reading = trace.total - sending;
    trace.name == "List" && !operation.paged && sending.min(reading) >= trace.total / FAIR_SHARE
}

fn etcd_wait(trace: &Trace) -> &'static str {
    let longest = trace.steps.iter().max_by_key(|step| step.duration);
    match longest.map_or("", |step| &step.name) {
        "process raft request" | "compare" | "store kv pair into bolt db" => DISK,
        step if step.starts_with("agreement") => WAITING,
        _ => WORKING,
    }
}
