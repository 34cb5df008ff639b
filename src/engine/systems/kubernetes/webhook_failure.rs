//! `webhook-failure`: the API server could not call an admission webhook.
//!
//! Its audit log tells of the same calls as its own log and says less, so that counts only where the
//! other is missing.

use crate::engine::analysis::findings::{
    Basis, Facts, Finding, Impact, Kind, Severity, Suspect, Wording,
};
use crate::engine::analysis::signals::{Run, SignalName};
use crate::engine::base::time::Duration;
use crate::engine::base::units::plural;

const WEBHOOK_FAILURE: Kind = Kind::new("webhook-failure");

// The subject of each is the webhook's name, and the detail the reason, if that is known.
pub static LOGGED_OPEN: SignalName = SignalName::new("failing-open");
pub static LOGGED_CLOSED: SignalName = SignalName::new("failing-closed");
static AUDITED_OPEN: SignalName = SignalName::new("audited-failing-open");
static AUDITED_CLOSED: SignalName = SignalName::new("audited-failing-closed");

/// A request is audited when it ends, which is soon after its call to the webhook did.
const SAME_CALL: Duration = Duration::seconds(1);

pub fn find(facts: &Facts, _: &[Finding]) -> Vec<Finding> {
    let mut runs = facts.runs_of_any(&[&AUDITED_OPEN, &AUDITED_CLOSED]);
    runs.retain(|run| !is_logged_too(facts, run));
    runs.extend(facts.runs_of_any(&[&LOGGED_OPEN, &LOGGED_CLOSED]));
    runs.into_iter().map(|run| describe(facts, run)).collect()
}

fn fails_open(run: &Run) -> bool {
    run.is(&LOGGED_OPEN) || run.is(&AUDITED_OPEN)
}

fn is_logged_too(facts: &Facts, audited: &Run) -> bool {
    let signal = if fails_open(audited) { &LOGGED_OPEN } else { &LOGGED_CLOSED };
    let logged = facts.runs_near(signal, audited.source, audited.span.widened(SAME_CALL));
    logged.iter().any(|run| run.subject == audited.subject)
}

fn describe(facts: &Facts, run: &Run) -> Finding {
    let times = plural(run.count, "time");
    let reason = if run.detail.is_empty() { String::new() } else { format!(": {}", run.detail) };
    let (severity, explanation) = if fails_open(run) {
        let explanation =
            "It fails open, so the requests went through without its checks or changes.";
        (Severity::Warn, explanation)
    } else {
        (Severity::Error, "It fails closed, so the requests were rejected.")
    };
    let wording = Wording::new(
        format!("The webhook {} could not be called ({times}){reason}.", run.subject),
        explanation,
        "Check that the webhook's pods are ready, and that its Service, port and CA bundle are right.",
    );
    let basis = Basis::of_runs(facts, WEBHOOK_FAILURE, run.subject.clone(), &[run]);
    Finding {
        impact: Impact::Failures(run.count),
        suspects: vec![Suspect::new(run.subject.as_str(), "The API server could not call it.")],
        ..basis.into_finding(facts, severity, wording)
    }
}
