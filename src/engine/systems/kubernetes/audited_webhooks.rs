//! Which webhooks an event of the audit log names.
//!
//! It names each mutating webhook that was called, and each webhook that failed open. It times only
//! all the mutating ones together, and all the validating ones.

use crate::engine::format::MORE;
use crate::engine::format::trace::{Trace, audit};
use crate::engine::index::Record;

// How the names of their fields start.
const MUTATING: &str = "annotations.mutation.webhook.admission.k8s.io/";
const FAILED_MUTATING: &str = "annotations.failed-open.mutation.webhook.admission.k8s.io/";
const FAILED_VALIDATING: &str = "annotations.failed-open.validating.webhook.admission.k8s.io/";

/// Parts the names in the subject of a signal.
pub const SEPARATOR: &str = ", ";
/// The subject of a run has room for no more. A list that was cut might lack the slow one.
const MOST_BYTES: usize = 200;

#[derive(Default)]
pub struct AuditedWebhooks {
    mutating: Vec<String>,
    failed_mutating: Vec<String>,
    failed_validating: Vec<String>,
}

impl AuditedWebhooks {
    pub fn of(event: &Record) -> Self {
        let mut webhooks = Self::default();
        let _ = event.fields(&mut |field, value| {
            if field.starts_with(MUTATING) && field.ends_with(".webhook") {
                webhooks.mutating.push(value.text.to_owned());
            } else if field.starts_with(FAILED_MUTATING) {
                webhooks.failed_mutating.push(value.text.to_owned());
            } else if field.starts_with(FAILED_VALIDATING) {
                webhooks.failed_validating.push(value.text.to_owned());
            }
            MORE
        });
        webhooks
    }

    pub fn is_empty(&self) -> bool {
        self.mutating.is_empty() && self.failed_validating.is_empty()
    }

    /// Those of which one may have held the request up. It is empty if none is named.
    pub fn possibly_slow(self, trace: Option<&Trace>) -> String {
        let waited_on_validating = match trace {
            Some(trace) => {
                let validating = audit::time_of_step(trace, audit::VALIDATING_WEBHOOKS);
                validating > audit::time_of_step(trace, audit::MUTATING_WEBHOOKS)
            }
            None => !self.failed_validating.is_empty(),
        };
        // One that failed in a slow request has most likely timed out.
        let mut names = if waited_on_validating {
            self.failed_validating
        } else if !self.failed_mutating.is_empty() {
            self.failed_mutating
        } else {
            self.mutating
        };
        names.sort_unstable();
        names.dedup();
        let list = names.join(SEPARATOR);
        if list.len() <= MOST_BYTES { list } else { String::new() }
    }
}
