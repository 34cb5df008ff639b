//! `certificate`: one has expired, or is not trusted.

use super::{Case, Finding, Kind, Severity};
use crate::engine::analysis::signals::{Run, Watch, any};
use crate::engine::base::time::Duration;
use crate::engine::base::units::plural;

static EXPIRED: Watch = Watch {
    name: "expired",
    phrases: &["certificate has expired", "tls: expired certificate"],
    gap: Duration::minutes(10),
    read: any,
};
static UNTRUSTED: Watch = Watch {
    name: "untrusted",
    phrases: &[
        "signed by unknown authority",
        "x509: certificate is valid for",
        "tls: bad certificate",
        "certificate verify failed",
        "PKIX path building failed",
    ],
    gap: Duration::minutes(10),
    read: any,
};

pub static KIND: Kind = Kind { watches: &[&EXPIRED, &UNTRUSTED], find };

fn find(case: &Case, _: &[Finding]) -> Vec<Finding> {
    let describe = |run: &Run| {
        let (severity, problem, advice) = match run.is(&EXPIRED) {
            true => (
                Severity::Error,
                "has expired or is not yet valid",
                "Check the dates of the certificates (`kubeadm certs check-expiration`), and the host's clock.",
            ),
            false => (
                Severity::Warn,
                "is not trusted",
                "Check that both sides have the same CA, and that the certificate names the host.",
            ),
        };
        let severity = if run.is(&UNTRUSTED) && case.at_start_up(run.source, run.span, 30) {
            Severity::Info
        } else {
            severity
        };
        let title = format!(
            "A certificate {problem}: {} in {}.",
            plural(run.count, "failure"),
            case.name(run.source)
        );
        case.finding("certificate", &run.watch, &[run]).says(
            severity,
            title,
            "Connections that need this certificate fail.",
            advice,
        )
    };
    case.runs(&EXPIRED).chain(case.runs(&UNTRUSTED)).map(describe).collect()
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::{klog, titles};

    #[test]
    fn an_expired_certificate_is_an_error() {
        let log = klog(
            'E',
            1,
            "\"Unable to authenticate the request\" err=\"x509: certificate has expired or is not yet valid\"",
        );
        assert_eq!(
            titles(&log),
            ["error: A certificate has expired or is not yet valid: 1 failure in a.log."]
        );
    }
}
