//! The events of a Kubernetes audit log as traces. The API server annotates a slow request with the
//! time that it spent in each layer.
//!
//! The annotations have no clocks, so the steps are laid out in the order in which a request passes
//! the layers. Time that no layer measured is left in the middle, where the handler runs.

use crate::engine::base::scan::after;
use crate::engine::base::time::Duration;
use crate::engine::base::units::parse_elapsed;
use crate::engine::format::json::Members;

use super::{Trace, TraceStep, Writer};

/// The API server annotates only the requests that took longer than this.
const THRESHOLD: Duration = Duration::millis(500);

/// A step is named as its annotation is, without this.
const PREFIX: &str = "apiserver.latency.k8s.io/";

pub const AUTHENTICATION: &str = "authentication";
pub const IMPERSONATION: &str = "impersonation";
pub const QUEUE: &str = "apf-queue-wait";
pub const AUTHORIZATION: &str = "authorization";
pub const MUTATING_WEBHOOKS: &str = "mutating-webhook";
pub const VALIDATING_WEBHOOKS: &str = "validating-webhook";
pub const ETCD: &str = "etcd";
pub const DECODING: &str = "decode-response-object";
pub const TRANSFORMING: &str = "transform-response-object";
/// Its time includes that of [`WRITING`].
pub const SERIALIZING: &str = "serialize-response-object";
pub const WRITING: &str = "response-write";

const BEFORE_RESPONSE: [&str; 8] = [
    AUTHENTICATION,
    IMPERSONATION,
    QUEUE,
    AUTHORIZATION,
    MUTATING_WEBHOOKS,
    VALIDATING_WEBHOOKS,
    ETCD,
    DECODING,
];

/// Whether an event that took `duration` says where its time went.
#[inline]
pub fn is_trace(event: &str, duration: Option<Duration>) -> bool {
    // The duration rules out nearly every event, without a search.
    duration.is_some_and(|duration| duration >= THRESHOLD) && after(event, PREFIX).is_some()
}

pub fn parse(event: &str) -> Option<Trace> {
    let annotations = Members::new(event).get("annotations")?.text;
    let total = time_in(annotations, "total")?;
    // Calls that run side by side are added up, and may come to more than the whole.
    let time_of = |layer| Some(time_in(annotations, layer)?.min(total));

    let mut steps = Vec::new();
    let mut reached = Duration::ZERO;
    for layer in BEFORE_RESPONSE {
        let Some(duration) = time_of(layer) else { continue };
        let start = reached.min(total - duration);
        steps.push(step(layer, start, duration));
        reached = start + duration;
    }

    let sending = time_of(SERIALIZING).max(time_of(WRITING)).unwrap_or_default();
    let response_start = total - sending;
    for (layer, end) in [(TRANSFORMING, response_start), (SERIALIZING, total), (WRITING, total)] {
        let Some(duration) = time_of(layer) else { continue };
        let start = (end - duration).max(Duration::ZERO);
        steps.push(step(layer, start, duration));
    }

    let name = capitalised(&Members::new(event).get("verb")?.to_text());
    Some(Trace { name, writer: Writer::Audit, total, start_clock: None, steps })
}

/// Whether another step of `trace` includes the time of `step`.
pub fn is_part_of_another(trace: &Trace, step: &TraceStep) -> bool {
    step.name == WRITING && time_of_step(trace, SERIALIZING) >= step.duration
}

/// Zero if the request spent no time in that layer.
pub fn time_of_step(trace: &Trace, layer: &str) -> Duration {
    let step = trace.steps.iter().find(|step| step.name == layer);
    step.map_or(Duration::ZERO, |step| step.duration)
}

fn time_in(annotations: &str, layer: &str) -> Option<Duration> {
    let mut members = Members::new(annotations);
    let (_, value) = members.find(|(key, _)| key.strip_prefix(PREFIX) == Some(layer))?;
    parse_elapsed(&value.to_text()).filter(|duration| duration.is_positive())
}

fn step(layer: &str, offset: Duration, duration: Duration) -> TraceStep {
    let name = layer.to_owned();
    TraceStep { name, detail: String::new(), depth: 0, offset, duration, nested: false }
}

/// `update` is `Update`, as the API server's own traces have it.
fn capitalised(verb: &str) -> String {
    let mut name = verb.to_owned();
    if let Some(initial) = name.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::base::time::MILLISECOND;

    /// Each step as (name, start, duration), in milliseconds.
    fn steps(times: &[(&str, &str)]) -> Vec<(String, i64, i64)> {
        let annotate = |(layer, time): &(&str, &str)| format!(r#""{PREFIX}{layer}":"{time}""#);
        let annotations: Vec<String> = times.iter().map(annotate).collect();
        let event = format!(r#"{{"verb":"create","annotations":{{{}}}}}"#, annotations.join(","));
        let trace = parse(&event).unwrap();
        assert_eq!(trace.name, "Create");
        let in_millis =
            |step: TraceStep| (step.name, step.offset / MILLISECOND, step.duration / MILLISECOND);
        trace.steps.into_iter().map(in_millis).collect()
    }

    #[test]
    fn layers_follow_each_other_and_the_response_comes_last() {
        let times = [
            (ETCD, "200ms"),
            (MUTATING_WEBHOOKS, "300ms"),
            (WRITING, "40ms"),
            (SERIALIZING, "100ms"),
            ("total", "1s"),
        ];
        assert_eq!(
            steps(&times),
            [
                (MUTATING_WEBHOOKS.into(), 0, 300),
                (ETCD.into(), 300, 200),
                (SERIALIZING.into(), 900, 100),
                (WRITING.into(), 960, 40)
            ]
        );
    }

    #[test]
    fn no_step_leaves_its_trace() {
        let times = [(QUEUE, "soon"), (AUTHORIZATION, "-1s"), (ETCD, "9h"), ("total", "1s")];
        assert_eq!(steps(&times), [(ETCD.into(), 0, 1000)]);
    }
}
