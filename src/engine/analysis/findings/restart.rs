//! `restart`: a process started again, in any log.

use super::{Case, Finding, Kind, Severity};
use crate::engine::analysis::signals::{Run, Signal, Watch, word};
use crate::engine::base::time::{Duration, MINUTE, SECOND, Span};
use crate::engine::format::mask;

/// A start that comes later than this many records, and half a minute, into a source is not its first.
const OPENING_RECORDS: u64 = 60;

const COMPONENTS: [(&str, &str, &str); 7] = [
    ("starting an etcd server", "etcd", "etcd-version"),
    ("etcd Version: ", "etcd", "Version:"),
    ("Starting Kubernetes Scheduler", "kube-scheduler", "version"),
    ("Kubelet version", "kubelet", "kubeletVersion"),
    ("controllermanager.go", "kube-controller-manager", "ersion"),
    ("] Version: v1.", "kube-apiserver", "Version:"),
    ("starting PostgreSQL ", "PostgreSQL", "PostgreSQL"),
];

/// The subject is the component, and the detail its version.
pub static KNOWN_START: Watch = Watch {
    name: "known-start",
    phrases: &[
        "starting an etcd server",
        "etcd Version: ",
        "Starting Kubernetes Scheduler",
        "Kubelet version",
        "] Version: v1.",
        "\"Starting\" version=",
        "starting PostgreSQL ",
    ],
    gap: Duration::ZERO,
    read: |record, _| {
        let (_, component, before) =
            COMPONENTS.iter().find(|(sign, ..)| record.text.contains(sign))?;
        let version = record
            .text
            .match_indices(before)
            .map(|(at, _)| word(&record.text[at + before.len()..]))
            .find(|word| word.contains('.'));
        Some(Signal { detail: version.unwrap_or_default().into(), ..Signal::about(*component) })
    },
};
/// Any program's words on starting. They count only if the source also opens with them.
static START: Watch = Watch {
    name: "start",
    phrases: &["starting", "started", "listening on", "booting"],
    gap: Duration::seconds(2),
    read: |record, _| {
        const SIGNS: [&str; 11] = [
            "server",
            "service",
            "application",
            "app ",
            "daemon",
            "listening",
            "booting",
            "version",
            "starting up",
            " pid",
            " v<*>",
        ];
        let (message, mut shape) = (record.message(), String::new());
        mask(&message, &mut shape);
        let lower = shape.to_ascii_lowercase();
        let versioned = message.split(' ').any(|word| {
            word.strip_prefix('v')
                .unwrap_or(word)
                .split('.')
                .filter(|part| part.parse::<u8>().is_ok())
                .count()
                == 3
        });
        let brief = lower.split(' ').count() <= 14
            && ["start", "listening", "booting"].iter().any(|verb| lower.contains(verb));
        (brief && (versioned || SIGNS.iter().any(|sign| lower.contains(sign))))
            .then(|| Signal::about(shape))
    },
};

pub static KIND: Kind = Kind { watches: &[&KNOWN_START, &START], find };

fn find(case: &Case, earlier: &[Finding]) -> Vec<Finding> {
    let opens = |run: &Run| {
        let begun = case
            .sources
            .get(&run.source)
            .and_then(|witness| witness.span)
            .map_or(run.span.start, |span| span.start);
        run.evidence[0].1.id.record <= OPENING_RECORDS || run.span.start - begun < 30 * SECOND
    };
    let has_known = |run: &Run| case.runs(&KNOWN_START).any(|known| known.source == run.source);
    let mut firsts = std::collections::BTreeMap::new();
    let again = case
        .runs(&KNOWN_START)
        .chain(case.runs(&START).filter(|run| !has_known(run)))
        .filter(|run| {
            let first: &Run = firsts.entry((run.source, &run.subject)).or_insert(*run);
            if std::ptr::eq(first, *run) {
                run.is(&KNOWN_START) && !opens(run)
            } else {
                run.is(&KNOWN_START) || opens(first)
            }
        });
    let describe = |runs: Vec<&Run>| {
        let (first, name) = (runs[0], case.name(runs[0].source));
        let who = if first.is(&KNOWN_START) {
            format!("{} in {name}", first.subject)
        } else {
            format!("The process in {name}")
        };
        let count = runs.iter().filter(|run| run.subject == first.subject).count();
        let title = if count > 1 {
            format!("{who} started again {count} times.")
        } else {
            format!("{who} started again.")
        };
        let before = Span::ending(first.span.start, 2 * MINUTE);
        let same_source: Vec<Finding> = earlier
            .iter()
            .filter(|finding| {
                finding.evidence.iter().any(|evidence| evidence.pointer.id.source == first.source)
            })
            .cloned()
            .collect();
        let caused_by = case
            .cause(&same_source, &["crash", "leader-lost"], first.source, before)
            .map(|cause| cause.id.clone());
        let advice = "Read the records just before it. If they show nothing, look for an out-of-memory kill or a failed liveness probe.";
        Finding { caused_by, ..case.finding("restart", name, &runs) }.says(
            Severity::Warn,
            title,
            "It logged its start-up message in the middle of the log.",
            advice,
        )
    };
    case.episodes(again, MINUTE, |a, b| a.source == b.source).map(describe).collect()
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::{klog, titles};

    #[test]
    fn only_a_repeated_start_is_a_restart() {
        let start = |second| {
            klog('I', second, "server listening on :8080") + &klog('I', second, "job 7 started")
        };
        assert_eq!(titles(&start(1)), [""; 0]);
        assert_eq!(titles(&(start(1) + &start(40))), ["warn: The process in a.log started again."]);
    }
}
