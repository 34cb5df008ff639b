//! `silence`: a gap far longer than is usual, in any log.

use super::{Case, Finding, Kind, Severity, Witness};
use crate::engine::analysis::signals::Pointer;
use crate::engine::base::SourceId;
use crate::engine::base::time::{Duration, SECOND, Span};

/// Fewer gaps than this do not show what is usual.
const LEAST_GAPS: usize = 12;
const LEAST_SILENCE: Duration = Duration::seconds(20);

pub static KIND: Kind = Kind { watches: &[], find };

fn find(case: &Case, _: &[Finding]) -> Vec<Finding> {
    case.sources.iter().flat_map(|(source, witness)| silences(case, *source, witness)).collect()
}

fn silences(case: &Case, source: SourceId, witness: &Witness) -> Vec<Finding> {
    let ends = case.pulses(source).map(|(_, pulse)| pulse.ends);
    let gaps: Vec<(Pointer, Pointer)> =
        ends.clone().zip(ends.skip(1)).map(|(before, after)| (before.1, after.0)).collect();
    let span = |(last, next): &(Pointer, Pointer)| Span::new(last.id.time, next.id.time);
    let mut lengths: Vec<Duration> = gaps.iter().map(|gap| span(gap).length()).collect();
    lengths.sort();
    let Some(&usual) = lengths.get(lengths.len() * 9 / 10).filter(|_| gaps.len() >= LEAST_GAPS)
    else {
        return Vec::new();
    };
    let mut silent: Vec<_> =
        gaps.iter().filter(|gap| span(gap).length() >= (usual * 15).max(LEAST_SILENCE)).collect();
    // A healthy control plane is quiet, and so is a log that often falls silent.
    let routine = silent.len() > 3 || matches!(&*witness.format, "klog" | "etcd" | "capnslog");
    let describe = |gap: &(Pointer, Pointer)| {
        let title = format!("{} logged nothing for {}.", witness.name, span(gap).length());
        let explanation = format!(
            "Nine in ten of its pauses are under {}. The process may have been stopped or stuck, or its log lost.",
            usual.max(SECOND)
        );
        let finding = case.finding_at("silence", &witness.name, span(gap), vec![gap.0, gap.1], "");
        finding.says(
            if routine { Severity::Info } else { Severity::Warn },
            title,
            explanation,
            "Read the records on both sides, and what other sources logged in between.",
        )
    };
    silent.sort_by_key(|gap| std::cmp::Reverse(span(gap).length()));
    silent.into_iter().take(3).map(describe).collect()
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::titles;

    #[test]
    fn a_gap_in_a_regular_log_is_found() {
        let lines = |minute: u32| {
            (0..60)
                .map(|second| format!("2025-03-07 09:{minute}:{second:02} INFO tick\n"))
                .collect::<String>()
        };
        assert_eq!(titles(&(lines(10) + &lines(11))), [""; 0]);
        assert_eq!(
            titles(&(lines(10) + &lines(14))),
            ["warn: a.log logged nothing for 3 min 1 s."]
        );
    }
}
