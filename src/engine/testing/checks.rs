//! What must hold for any bytes at all. Each is a fuzz target, and a test on the inputs in
//! `.fuzz/inputs`.

use serde_json::Value;

use super::Engine;
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::{Stamp, Zone, parse_instant};
use crate::engine::input::report::format::pack;
use crate::engine::output::Shape;
use crate::engine::query::{Query, complete};
use crate::engine::report::Investigation;
use crate::engine::session::{Options, Setup};

/// Everything that the page or the CLI would ask about a source.
fn explore(engine: &Engine) -> Vec<Value> {
    for query in [
        "| timechart count(), p90(duration) by pattern",
        "| stats sum(duration) by trace.phase, trace.key",
    ] {
        let _ = engine.text(query, Shape::Csv);
    }
    engine.text("", Shape::ChromeTrace).unwrap();
    let terminal = engine.text("", Shape::Terminal { colour: false, source_width: 0 }).unwrap();
    assert!(!terminal.contains(|c: char| c.is_control() && c != '\n'));
    for finding in engine.findings() {
        Query::parse(&finding.query).unwrap();
    }
    let rows = engine.rows("");
    assert_eq!(rows.len() as u64, engine.0.snapshot().records());
    rows
}

/// Any log gives the same records wherever its blocks end, and a plain one loses no word.
pub fn records(bytes: &[u8]) {
    let whole = Engine::open(&[("a.log", bytes)]);
    let rows = explore(&whole);
    let options = Options { block_bytes: 128, copied_bytes: 0, ..Options::default() };
    let texts = |rows: &[Value]| {
        let mut texts: Vec<_> =
            rows.iter().map(|row| (row["record"].as_u64(), row["raw"].to_string())).collect();
        texts.sort();
        texts
    };
    let split = Engine::with(&[("a.log", bytes)], options, 3, 0);
    assert_eq!(texts(&split.rows("")), texts(&rows));

    let is_ascii_text = bytes.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t'));
    if is_ascii_text && is_read_as_written(&whole) {
        let letters = |bytes: &[u8]| bytes.iter().filter(|byte| byte.is_ascii_graphic()).count();
        let raw = whole.text("", Shape::Raw).unwrap();
        assert_eq!(letters(raw.as_bytes()), letters(bytes));
    }
}

/// Whether the one file became one source, with nothing taken off its lines.
fn is_read_as_written(engine: &Engine) -> bool {
    let snapshot = engine.0.snapshot();
    let [source] = &snapshot.sources[..] else { return false };
    let is_bare =
        source.layout.as_ref().is_some_and(|layout| layout.can_grow && !layout.is_wrapped());
    source.records > 0 && &*source.name == "a.log" && is_bare
}

/// A time that is read can be written and read again, and the fast readers agree with the general
/// one.
pub fn timestamps(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let general = Stamp::read(&mut Cursor::new(&text));
    assert!(Stamp::from_utc(&text).is_none_or(|fast| Some(fast) == general));
    assert_eq!(Stamp::read_bracketed(&mut Cursor::new(&text)), general);
    for zone in [Zone::UTC, "America/New_York".parse().unwrap(), text.parse().unwrap_or_default()] {
        if let Some(instant) = parse_instant(&text, zone) {
            assert_eq!(parse_instant(&instant.to_string(), Zone::UTC), Some(instant));
        }
    }
}

/// The text is put where the parsers of both kinds of trace must read it.
pub fn traces(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let kube = format!(
        "I0307 09:15:06.910300 1 trace.go:236] Trace[7]: \"{}",
        text.replace('\n', "\nTrace[7]: ")
    );
    let etcd = format!(
        r#"{{"level":"info","ts":"2025-03-07T09:15:06.9Z","caller":"traceutil/a.go:1","msg":"trace[7] {text}"#
    );
    explore(&Engine::open(&[
        ("kube.log", [&*kube; 2].join("\n")),
        ("etcd.log", [&*etcd; 2].join("\n")),
    ]));
}

/// A query runs, or its error points into it. The page can colour, complete and edit it either way.
pub fn queries(bytes: &[u8]) {
    const LOG: &str = include_str!("../../../.fuzz/inputs/records/control-plane");
    thread_local!(static ENGINE: Engine = Engine::with(&[("a.log", LOG)], Options::default(), 2, 0));
    let text = String::from_utf8_lossy(bytes);
    for token in Query::tokens(&text) {
        assert!(text.get(token.span).is_some());
    }
    for offer in complete::at(&text, text.len(), &[]) {
        assert!(text.get(offer.span).is_some());
    }
    match Query::parse(&text) {
        Ok(query) => {
            for edited in [
                query.narrow("a=1"),
                query.reshape("| top a"),
                query.sort_by("a"),
                query.with_context(1),
            ] {
                let _ = Query::parse(&edited);
            }
            let _ = ENGINE.with(|engine| engine.text(&text, Shape::Json));
        }
        Err(error) => assert!(error.span.is_none_or(|span| text.get(span).is_some())),
    }
}

/// A setup is refused with a message, or can be saved again and used on a log.
pub fn setups(bytes: &[u8]) {
    const LOG: &str = include_str!("../../../.fuzz/inputs/records/general");
    let Ok(setup) = Setup::parse(&String::from_utf8_lossy(bytes)) else { return };
    assert_eq!(Setup::parse(&setup.text()).unwrap().entries.len(), setup.entries.len());
    explore(&Engine::with(&[("a.log", LOG)], Options { setup, ..Options::default() }, 1, 0));
}

/// Any archive is listed, and costs the file beside it nothing.
pub fn bundles(bytes: &[u8]) {
    let engine =
        Engine::open(&[("good.log", &b"2025-03-07 09:15:02 INFO baked\n"[..]), ("bundle", bytes)]);
    let sources = engine.sources();
    assert!(sources.len() > 1 && sources[0]["records"] == 1);
}

/// The bytes are a report's parts before they are compressed, with a NUL between two.
pub fn reports(bytes: &[u8]) {
    let parts: Vec<String> = bytes.split(|byte| *byte == 0).map(|part| pack(&[part])).collect();
    let report = format!("logfall-report 1\n{}\nend {}\n", parts.join("\n"), parts.len());
    let engine = Engine::open(&[("report", report)]);
    explore(&engine);
    let snapshot = engine.0.snapshot();
    let saved = snapshot.reports.first().map(|report| Investigation::clone(&report.investigation));
    let _ = engine.report(saved.unwrap_or_default(), true);
}
