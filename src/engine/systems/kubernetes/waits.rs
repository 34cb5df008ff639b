//! Slow operations of the control plane as signals, sorted by what they waited for.

use super::audited_webhooks::{self, AuditedWebhooks};
use super::operation::{Layer, Operation};
use super::phases::Phase;
use super::storage_keys;
use crate::engine::analysis::Understood;
use crate::engine::analysis::signals::{
    Run, Signal, SignalName, is_long_by_nature, slow_operation,
};
use crate::engine::base::scan::{Cursor, after};
use crate::engine::base::time::Duration;
use crate::engine::format::trace::{Trace, Writer, audit};
use crate::engine::index::Record;

// Requests to the API server. One request may be logged in several places, so the subject says
// which: the layer of a trace, `AUDITED` or `LOGGED`.
pub static ON_ETCD: SignalName = SignalName::new("on-etcd");
pub static ON_CLIENT: SignalName = SignalName::new("on-client");
pub static LARGE_LIST: SignalName = SignalName::new("large-list");
pub static IN_QUEUE: SignalName = SignalName::new("in-queue");
pub static IN_ACCESS_CHECK: SignalName = SignalName::new("in-access-check");
/// A request whose record does not say what it waited for.
pub static UNEXPLAINED: SignalName = SignalName::new("unexplained");
/// In the audit log.
pub const AUDITED: &str = "audited";
/// In the lines of httplog.
pub const LOGGED: &str = "logged";

// Requests that called webhooks. `webhooks_of` reads their subject.
/// Its trace shows its time going to one webhook.
pub static ON_WEBHOOK: SignalName = SignalName::new("on-webhook");
/// The audit log shows its time going to webhooks.
pub static AUDITED_WEBHOOK: SignalName = SignalName::new("audited-webhook");
/// The audit log shows that it called webhooks, and not where its time went.
pub static BEHIND_WEBHOOK: SignalName = SignalName::new("behind-webhook");

/// A slow list without a limit, which has one of the signals above too. The subject is its resource.
pub static UNPAGED_LIST: SignalName = SignalName::new("unpaged-list");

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
        read_trace(record, &trace, note);
        // An audit event also says how its request ended, which rules read.
        let is_audited = trace.writer == Writer::Audit;
        return if is_audited { Understood::Duration } else { Understood::Everything };
    }
    if is_etcd_warning(record.text) {
        note(etcd_warning(record.text));
        return Understood::Everything;
    }
    if !is_slow {
        return Understood::Nothing;
    }
    if OTHER_ETCD_MESSAGES.into_iter().any(|phrase| is_own_message(record, phrase)) {
        return Understood::Duration;
    }

    let operation = Operation::of_record(record, None);
    if operation.audit_id.is_empty() && operation.key.is_empty() {
        return Understood::Nothing;
    }
    if operation.long_lived || is_long_by_nature(record) {
        return Understood::Duration;
    }
    if operation.audit_id.is_empty() {
        note(with_operation(slow_operation(record), &operation));
    } else {
        read_untraced_request(record, &operation, note);
    }
    Understood::Duration
}

/// The webhooks of which one may have held up the requests of `run`. There are none if its records
/// name none.
pub fn webhooks_of(run: &Run) -> Vec<&str> {
    let names = run.subject.as_str().split(audited_webhooks::SEPARATOR);
    names.filter(|name| !name.is_empty()).collect()
}

fn read_trace(record: &Record, trace: &Trace, note: &mut dyn FnMut(Signal)) {
    let operation = Operation::in_brief(record, trace);
    // Nobody waited for these.
    if operation.layer == Layer::Background || operation.long_lived {
        return;
    }
    let is_audited = trace.writer == Writer::Audit;
    let is_on_webhook = operation.phases.longest() == Phase::Webhook;
    let (name, subject) = if operation.layer == Layer::Etcd {
        (&IN_ETCD, etcd_wait(trace).to_owned())
    } else if is_on_webhook && is_audited {
        (&AUDITED_WEBHOOK, AuditedWebhooks::of(record).possibly_slow(Some(trace)))
    } else if is_on_webhook {
        (&ON_WEBHOOK, operation.webhook.clone())
    } else {
        let place = if is_audited { AUDITED } else { operation.layer.name() };
        (request_wait(trace, &operation), place.to_owned())
    };
    note_request(wait(name, &subject), &operation, note);
}

fn read_untraced_request(record: &Record, operation: &Operation, note: &mut dyn FnMut(Signal)) {
    if !operation.is_audited {
        return note_request(wait(&UNEXPLAINED, LOGGED), operation, note);
    }
    let webhooks = AuditedWebhooks::of(record);
    if webhooks.is_empty() {
        note_request(wait(&UNEXPLAINED, AUDITED), operation, note);
    } else {
        note_request(wait(&BEHIND_WEBHOOK, &webhooks.possibly_slow(None)), operation, note);
    }
}

fn note_request(signal: Signal, operation: &Operation, note: &mut dyn FnMut(Signal)) {
    note(with_operation(signal, operation));
    if operation.layer != Layer::Internal && operation.is_unpaged_list() {
        note(with_operation(wait(&UNPAGED_LIST, &operation.resource), operation));
    }
}

/// Other programs say "took too long" too, so the words around it are needed.
fn is_etcd_warning(text: &str) -> bool {
    if after(text, "took too long").is_none() {
        return false;
    }
    let in_old_words = after(text, "took too long (").and_then(|rest| after(rest, ") to execute"));
    in_old_words.is_some() || after(text, "apply request took too long").is_some()
}

/// Whether `record` has `phrase`, and is no request, whose path may have any word in it.
fn is_own_message(record: &Record, phrase: &str) -> bool {
    after(record.text, phrase).is_some() && record.field_text("verb").is_none()
}

fn wait<'a>(name: &'a SignalName, subject: &'a str) -> Signal<'a> {
    // The fewer requests a kind of wait can befall, the longer are the gaps within one stall.
    let rare =
        [&ON_WEBHOOK, &AUDITED_WEBHOOK, &BEHIND_WEBHOOK, &LARGE_LIST, &UNPAGED_LIST, &BIG_READ];
    let gap_seconds = if rare.contains(&name) {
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

/// The signal of a request whose time did not go to a webhook.
fn request_wait(trace: &Trace, operation: &Operation) -> &'static SignalName {
    let is_mostly_in = |layers: &[&str]| {
        let spent: Duration = layers.iter().map(|layer| audit::time_of_step(trace, layer)).sum();
        spent > trace.total / 2
    };
    match operation.phases.longest() {
        _ if is_mostly_in(&[audit::QUEUE]) => &IN_QUEUE,
        _ if is_mostly_in(&[audit::AUTHENTICATION, audit::AUTHORIZATION]) => &IN_ACCESS_CHECK,
        _ if is_large_list(trace, operation) => &LARGE_LIST,
        Phase::Etcd => &ON_ETCD,
        Phase::Response => &ON_CLIENT,
        _ => &UNEXPLAINED,
    }
}

/// A list without a limit that was slow both to prepare and to send.
fn is_large_list(trace: &Trace, operation: &Operation) -> bool {
    if trace.name != "List" || operation.paged {
        return false;
    }
    let responding = operation.phases.get(Phase::Response);
    let fair_share = trace.total / FAIR_SHARE;
    if trace.writer == Writer::Audit {
        // It times the work on the objects apart from all waiting, and only many take that long.
        let encoding = responding - audit::time_of_step(trace, audit::WRITING);
        if encoding + audit::time_of_step(trace, audit::DECODING) >= fair_share {
            return true;
        }
    }
    responding.min(trace.total - responding) >= fair_share
}

fn etcd_wait(trace: &Trace) -> &'static str {
    let longest = trace.steps.iter().max_by_key(|step| step.duration);
    match longest.map_or("", |step| &step.name) {
        "process raft request" | "compare" | "store kv pair into bolt db" => DISK,
        step if step.starts_with("agreement") => WAITING,
        _ => WORKING,
    }
}
