//! `webhook-failure`: a webhook could not be called. A denial is a decision, and is not one of these.

use super::{Case, Finding, Kind, Severity};
use crate::engine::analysis::signals::{Signal, Watch, word};
use crate::engine::base::time::Duration;
use crate::engine::base::units::plural;

fn read<'a>(name: &'a str, text: &'a str) -> Option<Signal<'a>> {
    const REASONS: [(&str, &str); 6] = [
        ("connection refused", "the connection was refused"),
        ("no endpoints", "its service has no endpoints"),
        ("not found", "its service does not exist"),
        ("x509", "its certificate is not trusted"),
        ("deadline exceeded", "it did not answer in time"),
        ("no route", "there is no route to it"),
    ];
    let reason = REASONS
        .iter()
        .find(|(sign, _)| text.contains(sign))
        .map_or("the call failed", |(_, reason)| reason);
    // A call that was cancelled says only that the client left.
    (!text.contains("context canceled"))
        .then(|| Signal { detail: reason.into(), ..Signal::about(name) })
}

// The error line that follows each of these repeats it, and is not counted.
static OPEN: Watch = Watch {
    name: "failing-open",
    phrases: &["failing open "],
    gap: Duration::seconds(15),
    read: |_, rest| read(word(rest), rest),
};
static CLOSED: Watch = Watch {
    name: "failing-closed",
    phrases: &["failing closed "],
    gap: Duration::seconds(15),
    read: |_, rest| read(word(rest), rest),
};
static CONVERSION: Watch = Watch {
    name: "conversion",
    phrases: &["conversion webhook for "],
    gap: Duration::seconds(60),
    read: |_, rest| read(rest.split_once(" failed")?.0.split('/').next()?, rest),
};

pub static KIND: Kind = Kind { watches: &[&OPEN, &CLOSED, &CONVERSION], find };

fn find(case: &Case, _: &[Finding]) -> Vec<Finding> {
    let kinds = [
        (
            &OPEN,
            Severity::Warn,
            "webhook",
            "It fails open, so the requests went through without its checks or changes.",
        ),
        (&CLOSED, Severity::Error, "webhook", "It fails closed, so the requests were rejected."),
        (
            &CONVERSION,
            Severity::Error,
            "conversion webhook for",
            "Objects of that group could not be read or watched in other versions.",
        ),
    ];
    let describe = |(watch, severity, what, effect): (&Watch, _, &'static str, &'static str)| {
        case.runs(watch).map(move |run| {
            let title = format!(
                "The {what} {} could not be called ({}): {}.",
                run.subject,
                plural(run.count, "time"),
                run.detail
            );
            let advice = "Check that the webhook's pods are ready, and that its Service, port and CA bundle are right.";
            Finding { weight: run.count as i64, ..case.finding("webhook-failure", &run.subject, &[run]) }
                .says(severity, title, effect, advice)
        })
    };
    kinds.into_iter().flat_map(describe).collect()
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::{klog, titles};

    #[test]
    fn a_failure_counts_once_and_a_denial_not_at_all() {
        let log =
            klog('W', 1, "Failed calling webhook, failing closed jam.io: dial: connection refused")
                + &klog('E', 1, "failed calling webhook \"jam.io\": dial: connection refused")
                + &klog('W', 2, "admission webhook \"policy.io\" denied the request");
        assert_eq!(
            titles(&log),
            ["error: The webhook jam.io could not be called (1 time): the connection was refused."]
        );
    }
}
