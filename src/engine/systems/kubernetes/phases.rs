//! Where a trace's time went. A step's time was spent before its message, so "About to X" never
//! measures X.

use Phase::{Cache, Etcd, Other, Response, Webhook};
use serde::{Deserialize, Serialize};

use crate::engine::base::time::Duration;
use crate::engine::format::trace::{Trace, TraceStep, Writer, audit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Phase {
    Etcd,
    Webhook,
    Response,
    Cache,
    Other,
}

impl Phase {
    pub const ALL: [Self; 5] =
        [Self::Etcd, Self::Webhook, Self::Response, Self::Cache, Self::Other];

    pub fn name(self) -> &'static str {
        match self {
            Self::Etcd => "etcd",
            Self::Webhook => "webhook",
            Self::Response => "response",
            Self::Cache => "cache",
            Self::Other => "other",
        }
    }
}

/// How the names of known steps start, their phase, and where their time went.
const STEPS: &[(&[&str], Phase, &str)] = &[
    (&["Txn call", "Transaction committed"], Etcd, "Waiting for etcd to commit the write."),
    (
        &["About to write a response"],
        Etcd,
        "Reading the object from storage; the writing comes after this step.",
    ),
    (
        &["initial value restored", "About to apply patch"],
        Etcd,
        "Reading the current object, usually from etcd.",
    ),
    (
        &["Retry value restored"],
        Etcd,
        "Reading the object again after a conflict with another writer.",
    ),
    (
        &["Transaction prepared"],
        Etcd,
        "Getting a lease from etcd and, in old releases, running admission.",
    ),
    (&["Listing from storage done"], Etcd, "Listing the objects from etcd or the watch cache."),
    (&["Request completed"], Webhook, "The round trip to the webhook."),
    (
        &["Writing http response", "Transformed response", "Write call"],
        Response,
        "Encoding the response and sending it: it is large, or the client is slow.",
    ),
    (&["Ready"], Cache, "Waiting for the watch cache to start."),
    (&["watchCache locked"], Cache, "Waiting for the watch cache's lock."),
    (&["watchCache fresh"], Cache, "Waiting for the watch cache to catch up with etcd."),
    (&["Listed items from cache", "Filtered items"], Cache, "Scanning the watch cache."),
    (
        &["Write to database call", "Object stored in database", "Object deleted from database"],
        Other,
        "Admission and storage together; this step does not tell them apart.",
    ),
    (&["About to Encode"], Other, "Applying the update, admission included."),
    (&["limitedReadBody"], Other, "Reading the request's body from the client."),
    (&["Conversion done"], Other, "Decoding the request."),
    (&["About to check admission control"], Other, "Applying the patch."),
    (&["TransformToStorage"], Other, "Encrypting the object for storage."),
    (&["Objects listed"], Other, "Waiting for the API server to answer the first list."),
    (
        &["process raft request"],
        Etcd,
        "Syncing the write to disk and to other members, or queueing behind earlier writes.",
    ),
    (
        &["agreement among raft nodes"],
        Etcd,
        "Waiting for earlier writes to be committed and applied: this read is a victim, not a cause.",
    ),
    (
        &["read index received"],
        Etcd,
        "A round trip to the leader, or a raft loop that is blocked on the disk.",
    ),
    (&["applied index is now lower"], Etcd, "Waiting for a backlog of writes to be applied."),
    (&["compare"], Etcd, "Usually waiting for a lock that a commit to disk holds."),
    (
        &["range keys from in-memory", "count revisions from in-memory"],
        Etcd,
        "Walking the index: many keys, a contended lock, or too little CPU.",
    ),
    (
        &["range keys from bolt db"],
        Etcd,
        "Reading values from the database: a big read, or pages that are not in memory.",
    ),
    (&["filter and sort", "assemble the response"], Etcd, "Building a big response."),
    (
        &["get authentication metadata", "check requests", "marshal mvccpb"],
        Etcd,
        "Trivial work, so the process was probably short of CPU.",
    ),
    (&["store kv pair", "physically"], Etcd, "Writing to the database."),
    (&[audit::AUTHENTICATION, audit::IMPERSONATION], Other, "Finding out who the client is."),
    (&[audit::QUEUE], Other, "Waiting in a queue of API Priority and Fairness."),
    (&[audit::AUTHORIZATION], Other, "Checking that the client may do this."),
    (&[audit::MUTATING_WEBHOOKS], Webhook, "All the mutating webhooks, one after another."),
    (&[audit::VALIDATING_WEBHOOKS], Webhook, "The validating webhooks, which are called together."),
    (&[audit::ETCD], Etcd, "The round trips to etcd. Some releases leave out those that write."),
    (&[audit::DECODING], Other, "Decoding the objects that etcd sent."),
    (&[audit::TRANSFORMING], Response, "Converting the objects, as into a table."),
    (&[audit::SERIALIZING], Response, "Encoding the response, and sending it."),
    (&[audit::WRITING], Response, "Of that, the sending: it is large, or the client is slow."),
];

/// The phase of a nested or separate trace, by its name.
fn of_trace_name(name: &str) -> Option<(Phase, &'static str)> {
    Some(match name {
        _ if name.ends_with("etcd3") => (Etcd, "The storage layer's call to etcd."),
        _ if name.ends_with(" webhook") => (Webhook, "A call to a webhook."),
        _ if name.starts_with("cacher") => (Cache, "A read from the watch cache."),
        "SerializeObject" => (Response, "Encoding the response and sending it."),
        _ => return None,
    })
}

/// A step's phase, and one sentence on where its time went.
pub fn explain(step: &TraceStep) -> Option<(Phase, &'static str)> {
    if step.nested {
        return of_trace_name(&step.name);
    }
    // Comparing the first byte alone rules out nearly all, and is far quicker.
    let first_byte = step.name.as_bytes().first();
    let fits =
        |start: &&str| start.as_bytes().first() == first_byte && step.name.starts_with(start);
    let (_, phase, text) = STEPS.iter().find(|(starts, ..)| starts.iter().any(fits))?;
    Some((*phase, text))
}

/// No real trace has more, and the work grows with the square of their number.
const MOST_STEPS: usize = 100;
/// A gap of under a fiftieth of a trace comes from the rounding of its times.
const LEAST_GAP_PART: i64 = 50;

/// The time in each phase. They add up to the trace's total.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Phases(pub [Duration; 5]);

impl Phases {
    pub fn of(trace: &Trace) -> Self {
        let mut phases = Self::as_logged(trace);
        let logged_as_other = phases.get(Other);

        // Steps may overlap, so the surer phases take their time first.
        let mut left = trace.total.max(Duration::ZERO);
        for phase in [Response, Webhook, Cache, Etcd] {
            let spent = phases.get(phase).clamp(Duration::ZERO, left);
            phases.0[phase as usize] = spent;
            left -= spent;
        }

        // The rest belongs to what the trace as a whole is about, unless its steps say otherwise.
        let rest = match of_trace_name(&trace.name) {
            _ if trace.writer == Writer::Etcd => Etcd,
            Some((own, _)) if logged_as_other < left / 2 => own,
            _ => Other,
        };
        phases.0[Other as usize] = Duration::ZERO;
        phases.0[rest as usize] += left;
        phases
    }

    /// What the steps that are known add up to.
    fn as_logged(trace: &Trace) -> Self {
        let mut phases = Self::default();
        let has_nested = trace.steps.iter().any(|step| step.nested);
        for (at, step) in trace.steps.iter().enumerate().take(MOST_STEPS) {
            let Some((phase, _)) = explain(step) else { continue };
            let spent = &mut phases.0[phase as usize];
            // A parent's step repeats the time of the traces that are nested in it.
            let repeats_nested = has_nested && step.depth == 0 && phase == Etcd;
            let is_repeat = repeats_nested || audit::is_part_of_another(trace, step);
            if step.nested && trace.within(at).is_empty() {
                *spent = upper_bound(trace, at).max(*spent);
            } else if !step.nested && !is_repeat {
                *spent += step.duration.max(Duration::ZERO);
            }
        }
        phases
    }

    pub fn get(&self, phase: Phase) -> Duration {
        self.0[phase as usize]
    }

    pub fn longest(&self) -> Phase {
        Phase::ALL.into_iter().max_by_key(|phase| self.get(*phase)).unwrap_or(Other)
    }
}

/// The longest that a nested trace without steps can have taken. Its logged duration runs to the
/// end of its parent, but it had ended when a later trace or the response began.
fn upper_bound(trace: &Trace, at: usize) -> Duration {
    let step = &trace.steps[at];
    // One that starts within its first tenth runs beside it.
    let well_under_way = step.offset + step.duration / 10;
    let follows = |next: &&TraceStep| {
        (next.nested && next.offset > well_under_way)
            || matches!(explain(next), Some((Response, _)))
    };
    let next = trace.steps[at + 1..].iter().find(follows);
    next.map_or(step.end(), |next| next.offset.min(step.end())) - step.offset
}

/// The stretches of a trace, as (start, end), that no step accounts for.
pub fn unaccounted(trace: &Trace) -> Vec<(Duration, Duration)> {
    let leaves = trace.steps.iter().enumerate().filter(|(at, _)| trace.within(*at).is_empty());
    let mut covered: Vec<(Duration, Duration)> = leaves
        .map(|(_, step)| (step.offset, step.end()))
        .chain([(trace.total, trace.total)])
        .collect();
    covered.sort_unstable();
    let mut reached = Duration::ZERO;
    let mut gaps = Vec::new();
    for (start, end) in covered {
        let gap_end = start.min(trace.total);
        if gap_end - reached > trace.total / LEAST_GAP_PART {
            gaps.push((reached, gap_end));
        }
        reached = reached.max(end);
    }
    gaps
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::base::time::{MILLISECOND, SECOND};
    use crate::engine::format::trace::kube;

    fn trace(steps: &str) -> Trace {
        let lines: String = steps.lines().map(|line| format!("\nTrace[1]: {line}")).collect();
        kube::parse(&format!(
            "Trace[1]: \"List\" url:/a (07-Mar-2025 09:15:06.000) (total time: 1000ms):{lines}"
        ))
        .unwrap()
    }

    fn millis(steps: &str) -> [i64; 5] {
        Phases::of(&trace(steps)).0.map(|spent| spent / MILLISECOND)
    }

    #[test]
    fn a_nested_bound_ends_where_the_writing_starts() {
        assert_eq!(
            millis(
                "[\"List etcd3\" 1000ms (09:15:06.000)]\n---\"Writing http response done\" 600ms (09:15:07.000)"
            ),
            [400, 0, 600, 0, 0]
        );
    }

    #[test]
    fn storage_is_not_blamed_for_a_webhook_inside_it() {
        let steps = "[\"GuaranteedUpdate etcd3\" 1000ms (09:15:06.000)\n[\"Call mutating webhook\" 990ms (09:15:06.010)\n\
            ---\"Request completed\" 900ms (09:15:06.910)]]\n---\"Object stored in database\" 995ms (09:15:06.999)";
        assert_eq!(millis(steps), [0, 900, 0, 0, 100]);
        assert_eq!(
            unaccounted(&trace("---\"Conversion done\" 100ms (09:15:06.100)")),
            [(100 * MILLISECOND, SECOND)]
        );
    }
}
