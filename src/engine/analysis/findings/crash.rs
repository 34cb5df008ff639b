//! `crash`: a panic or a fatal exit, in any log.

use std::borrow::Cow;

use super::{Case, Finding, Kind, Severity};
use crate::engine::analysis::signals::waits::Note;
use crate::engine::analysis::signals::{Run, Signal, Watch, any};
use crate::engine::base::level::Level;
use crate::engine::base::scan::{clip, first_line};
use crate::engine::base::time::{MINUTE, SECOND, Span};
use crate::engine::format::{FormatId, mask, stack};
use crate::engine::index::Record;

/// The line of `text` on which `rest` starts, from the message on.
fn line_at<'a>(record: &Record<'a>, rest: &str) -> Signal<'a> {
    let at = record.text.len() - rest.len();
    let detail = match record.text[..at].rfind('\n') {
        Some(start) => first_line(&record.text[start + 1..]).into(),
        None => record.field_text("err").map_or_else(|| record.message(), Into::into),
    };
    saying(detail)
}

/// Crashes are the same one again only if their messages differ in nothing but numbers and ids.
fn saying(detail: Cow<str>) -> Signal {
    let mut shape = String::new();
    mask(&detail, &mut shape);
    Signal { detail, ..Signal::about(shape) }
}

/// Go writes these at the start of a line, where no sentence has them.
static GO_PANIC: Watch = Watch {
    name: "go-panic",
    phrases: &["panic: ", "fatal error: "],
    gap: MINUTE,
    read: |record, rest| {
        let starts = |text: &str| text.starts_with("panic: ") || text.starts_with("fatal error: ");
        let signal = line_at(record, rest);
        starts(&signal.detail).then_some(signal)
    },
};
static DIED: Watch = Watch {
    name: "died",
    phrases: &[
        "\"command failed\" err=",
        "' panicked at ",
        ") panicked at ",
        "Exception in thread \"main\"",
        "Segmentation fault",
        "segfault at ",
        "Out of memory: Kill",
        "Fatal Python error",
    ],
    gap: MINUTE,
    read: |record, rest| Some(line_at(record, rest)),
};
/// systemd's word of it, which gives no cause.
static EXITED: Watch = Watch {
    name: "exited",
    phrases: &["Main process exited, code="],
    gap: MINUTE,
    read: |record, rest| {
        let orderly =
            ["status=0/", "status=15/", "status=143"].iter().any(|status| rest.contains(status));
        (!orderly).then(|| line_at(record, rest))
    },
};
static RECOVERED: Watch = Watch {
    name: "recovered",
    phrases: &["Observed a panic", "apiserver panic'd", "http: panic serving"],
    gap: MINUTE,
    read: |record, rest| Some(line_at(record, rest)),
};
/// A traceback that was logged belongs to a warning or an error. One under an ordinary record was printed by Python.
static UNCAUGHT: Watch = Watch {
    name: "uncaught",
    phrases: &["\nTraceback (most recent call last):"],
    gap: MINUTE,
    read: |record, rest| {
        record
            .format
            .header(first_line(record.text))?
            .level
            .filter(|level| *level <= Level::Info)?;
        Some(saying(stack::exception(rest)?.into()))
    },
};
static FATAL: Watch = Watch { name: "fatal", phrases: &[], gap: MINUTE, read: any };

pub static KIND: Kind =
    Kind { watches: &[&GO_PANIC, &DIED, &EXITED, &RECOVERED, &UNCAUGHT, &FATAL], find };

/// Notes a record of level fatal. Where that level ends only a connection, or means "critical", nothing has crashed.
pub fn fatal(record: &Record, format: FormatId, note: &mut Note) {
    let lives_on = matches!(format.name(), "postgres" | "http-error" | "syslog");
    let text = first_line(record.text).to_ascii_lowercase();
    if !lives_on && !["crit", "alert", "election lost"].iter().any(|word| text.contains(word)) {
        note(&FATAL, saying(record.message()));
    }
}

/// A panic, the fatal message beside it and the exit status after it are one crash. A second message of one of those
/// kinds starts another.
fn separate(episode: Vec<&Run>) -> Vec<Vec<&Run>> {
    let mut crashes: Vec<Vec<&Run>> = Vec::new();
    for run in episode {
        let is_another =
            |earlier: &&Run| earlier.watch == run.watch && earlier.subject != run.subject;
        match crashes.last_mut() {
            Some(crash) if run.is(&EXITED) || !crash.iter().any(is_another) => crash.push(run),
            _ => crashes.push(vec![run]),
        }
    }
    crashes
}

fn find(case: &Case, earlier: &[Finding]) -> Vec<Finding> {
    let describe = |runs: Vec<&Run>| {
        let (first, name) = (runs[0], case.name(runs[0].source));
        // A fatal message says most, and an exit status least.
        let vagueness = |run: &&&Run| (run.is(&EXITED), run.is(&RECOVERED) || run.is(&UNCAUGHT));
        let telling = runs.iter().min_by_key(vagueness).unwrap_or(&first);
        let count: u64 =
            runs.iter().filter(|run| run.watch == telling.watch).map(|run| run.count).sum();
        let times = if count > 1 { format!(" ({count} such records)") } else { String::new() };
        let (severity, what, explanation) = match runs.iter().all(|run| run.is(&RECOVERED)) {
            _ if runs.iter().all(|run| run.is(&UNCAUGHT)) => (
                Severity::Warn,
                "printed an exception",
                "The traceback is not part of a logged error, so it was probably not caught, and ended a thread or the process.",
            ),
            true => (
                Severity::Warn,
                "panicked",
                "The panic was caught, so one request or task failed and the process may have gone on.",
            ),
            false => (
                Severity::Error,
                "crashed",
                "The process logged a panic or a fatal error, after which it exits.",
            ),
        };
        let fatal = runs.iter().any(|run| run.is(&FATAL)).then(|| "level=fatal".to_owned());
        let finding = case.finding_or("crash", name, &runs, fatal);
        let caused_by = case
            .cause(
                earlier,
                &["leader-lost", "etcd-alarm"],
                first.source,
                Span::new(first.span.start, first.span.start).widened(5 * SECOND),
            )
            .map(|cause| cause.id.clone());
        let title = format!("The process in {name} {what}{times}: {}", clip(&telling.detail, 160));
        let group = format!("{}:{}", finding.group, telling.subject);
        Finding { caused_by, group, weight: count as i64, ..finding }.says(
            severity,
            title,
            explanation,
            "Look for the cause in the record's stack trace or, if it has none, in the records just before it.",
        )
    };
    case.episodes(KIND.watches.iter().flat_map(|watch| case.runs(watch)), MINUTE, |a, b| {
        a.source == b.source
    })
    .flat_map(separate)
    .map(describe)
    .collect()
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::{klog, titles};

    #[test]
    fn a_traceback_is_a_finding_unless_it_was_logged() {
        let log = |level| {
            format!(
                "2025-03-07 09:15:02,004 {level} job 8\nTraceback (most recent call last):\n  File \"a.py\"\nKeyError: 8\n"
            )
        };
        assert_eq!(
            titles(&log("INFO")),
            ["warn: The process in a.log printed an exception: KeyError: 8"]
        );
        assert_eq!(titles(&log("ERROR")), [""; 0]);
    }

    #[test]
    fn a_crash_is_named_by_its_cause_and_counted_once() {
        let failed = "Mar  7 09:15:02 hob oven[7]: E0307 09:15:02.500000 7 run.go:74] \"command failed\" err=\"no gas\"\n";
        let exited = "Mar  7 09:15:02 hob systemd[1]: oven.service: Main process exited, code=exited, status=1/FAILURE\n";
        assert_eq!(
            titles(&[failed, exited].concat()),
            ["error: The process in a.log crashed: no gas"]
        );
        assert!(titles(exited)[0].ends_with("status=1/FAILURE"));
    }

    #[test]
    fn a_panic_is_a_crash_and_a_mention_of_one_is_not() {
        let log = klog('I', 1, "no panic: all is well")
            + &klog('I', 2, "baking")
            + "panic: out of flour\n\ngoroutine 1 [running]:\nmain.bake()\n";
        assert_eq!(titles(&log), ["error: The process in a.log crashed: panic: out of flour"]);
        assert_eq!(
            titles("2025-03-07 09:15:02 UTC [1] FATAL:  password authentication failed\n"),
            [""; 0]
        );
    }
}
