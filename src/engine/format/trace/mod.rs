//! Timed traces, as Kubernetes and etcd write them.

pub mod audit;
pub mod etcd;
pub mod kube;

use serde::{Deserialize, Serialize};

use crate::engine::base::time::{DAY, Duration, Instant, SECOND, offset_between};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub name: String,
    pub writer: Writer,
    pub total: Duration,
    /// The wall clock at the start, since midnight.
    start_clock: Option<Duration>,
    /// In the order written; a step's children follow it, one level deeper.
    pub steps: Vec<TraceStep>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Writer {
    Kubernetes,
    Etcd,
    /// The API server, in the annotations of its audit log.
    Audit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TraceStep {
    pub name: String,
    /// The step's own `key:value` fields, as written.
    pub detail: String,
    pub depth: usize,
    /// From the start of the trace to the start of the step.
    pub offset: Duration,
    pub duration: Duration,
    /// A nested trace. Its duration runs until the root was printed, and so is only an upper bound.
    pub nested: bool,
}

impl TraceStep {
    pub fn end(&self) -> Duration {
        self.offset + self.duration
    }
}

impl Trace {
    /// When the operation began, given when it was logged. The trace's own clock is a little more
    /// exact.
    pub fn start(&self, logged: Instant) -> Instant {
        let estimate = logged - self.total;
        let Some(clock) = self.start_clock else { return estimate };
        let Some(zone) = offset_between(clock, estimate, SECOND) else { return estimate };
        let ahead = clock - estimate.time_of_day() - zone;
        // The two may lie on different sides of midnight.
        estimate + ahead.wrapped(-DAY / 2, DAY)
    }

    /// The steps inside the one at `index`, at any depth.
    pub fn within(&self, index: usize) -> &[TraceStep] {
        let depth = self.steps[index].depth;
        let later = &self.steps[index + 1..];
        let count = later.iter().take_while(|step| step.depth > depth).count();
        &later[..count]
    }

    /// The earliest that the nested trace at `index` can have ended: when its last step did.
    pub fn earliest_end(&self, index: usize) -> Option<Duration> {
        self.within(index).iter().filter(|step| !step.nested).map(TraceStep::end).max()
    }
}
