//! `error-burst`: errors far above the usual rate, in any log.

use super::{Case, Finding, Kind, Severity, Witness};
use crate::engine::analysis::signals::Pulse;
use crate::engine::base::SourceId;
use crate::engine::base::time::{SECOND, Span};
use crate::engine::base::units::plural;

const LEAST_ERRORS: u64 = 10;

pub static KIND: Kind = Kind { watches: &[], find };

fn find(case: &Case, earlier: &[Finding]) -> Vec<Finding> {
    case.sources
        .iter()
        .flat_map(|(source, witness)| bursts(case, earlier, *source, witness))
        .collect()
}

fn bursts(case: &Case, earlier: &[Finding], source: SourceId, witness: &Witness) -> Vec<Finding> {
    let mut counts: Vec<u64> = case.pulses(source).map(|(_, pulse)| pulse.errors).collect();
    counts.sort();
    // The usual rate is that of the quieter three quarters, so that a long burst does not become the rule.
    let quiet = &counts[..counts.len() * 3 / 4];
    let usual = quiet.iter().sum::<u64>() as f64 / quiet.len().max(1) as f64;
    let raised = |pulse: &Pulse| {
        pulse.errors as f64 >= (5.0 * usual).max(usual + 6.0 * usual.sqrt()).max(3.0)
    };
    let hot: Vec<(i64, &Pulse)> =
        case.pulses(source).filter(|(_, pulse)| quiet.len() >= 4 && raised(pulse)).collect();
    let describe = |stretch: &[(i64, &Pulse)]| {
        let errors = Some(stretch.iter().map(|(_, pulse)| pulse.errors).sum())
            .filter(|errors| *errors >= LEAST_ERRORS)?;
        let (first, last) = (stretch.first()?.1.error_ends?.0, stretch.last()?.1.error_ends?.1);
        let span = Span::new(first.id.time, last.id.time);
        // Errors that a finding already accounts for are part of it.
        let explains = |finding: &Finding| {
            finding.severity > Severity::Info
                && finding.span.widened(5 * SECOND).touches(span)
                && finding.evidence.iter().any(|evidence| evidence.pointer.id.source == source)
        };
        (!earlier.iter().any(explains)).then_some(())?;
        let severity =
            if case.at_start_up(source, span, 90) { Severity::Info } else { Severity::Warn };
        let title = format!(
            "{} logged {} in {}.",
            witness.name,
            plural(errors, "error"),
            span.length().max(SECOND)
        );
        let explanation = format!("It usually logs about {usual:.1} in {}.", witness.step);
        let finding = Finding {
            weight: errors as i64,
            ..case.finding_at("error-burst", &witness.name, span, vec![first, last], "level>=error")
        };
        Some(finding.says(
            severity,
            title,
            explanation,
            "Show its records, and open Patterns to see which errors they are.",
        ))
    };
    hot.chunk_by(|a, b| b.0 - a.0 <= 3).filter_map(describe).collect()
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::{klog, titles};

    #[test]
    fn a_steady_rate_is_no_burst() {
        let steady: String = (0..60).map(|second| klog('E', second, "no jam")).collect();
        assert_eq!(titles(&steady), [""; 0]);
        assert_eq!(
            titles(&(steady + &klog('E', 32, "no bread").repeat(40))),
            ["warn: a.log logged 45 errors in 4 s."]
        );
    }
}
