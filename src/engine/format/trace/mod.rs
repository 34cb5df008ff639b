//! Timed traces, as Kubernetes and etcd write them.

pub mod etcd;
pub mod kube;

use serde::{Deserialize, Serialize};

use crate::engine::base::time::offset_between;
use crate::engine::base::units::{DAY, SECOND};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub name: String,
    pub writer: Writer,
    /// Nanoseconds, like every duration here.
    pub total: i64,
    /// The wall clock at the start, since midnight.
    start_clock: Option<i64>,
    /// In the order written; a step's children follow it, one level deeper.
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Writer {
    Kubernetes,
    Etcd,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub name: String,
    /// The step's own `key:value` fields, as written.
    pub detail: String,
    pub depth: usize,
    /// From the start of the trace to the start of the step.
    pub offset: i64,
    pub duration: i64,
    /// A nested trace. Its duration runs until the root was printed, and so is only an upper bound.
    pub nested: bool,
}

impl Step {
    pub fn end(&self) -> i64 {
        self.offset.saturating_add(self.duration)
    }
}

impl Trace {
    /// When the operation began, given when it was logged. The trace's own clock is a little more exact.
    pub fn start(&self, logged: i64) -> i64 {
        let estimate = logged.saturating_sub(self.total);
        let correction = self.start_clock.and_then(|clock| {
            let ahead = clock - estimate.rem_euclid(DAY) - offset_between(clock, estimate, SECOND)?;
            Some((ahead + DAY / 2).rem_euclid(DAY) - DAY / 2)
        });
        estimate.saturating_add(correction.unwrap_or(0))
    }

    /// The steps inside the one at `index`, at any depth.
    pub fn within(&self, index: usize) -> &[Step] {
        let later = &self.steps[index + 1..];
        &later[..later.iter().take_while(|step| step.depth > self.steps[index].depth).count()]
    }

    /// The earliest that the nested trace at `index` can have ended: when its last step did.
    pub fn earliest_end(&self, index: usize) -> Option<i64> {
        self.within(index).iter().filter(|step| !step.nested).map(Step::end).max()
    }
}
