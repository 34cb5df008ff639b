//! Reports keep what they should, and nothing that they should not.

use std::io::Read;

use base64::Engine as _;

use super::{Engine, logs, packaging};
use crate::engine::base::RecordId;
use crate::engine::format::catalog_definitions;
use crate::engine::notebook::{Note, Placed, PlacedNote};
use crate::engine::report::{Anchor, Investigation, Redaction};
use crate::engine::session::report::ReportRequest;

fn save(engine: &Engine, investigation: Investigation, redact: bool) -> String {
    engine.report(investigation, redact).unwrap()
}

/// The report, and everything that is compressed in it.
pub fn unpacked(html: &str) -> String {
    let mut text = html.to_owned();
    for part in
        html.lines().filter_map(|line| base64::engine::general_purpose::STANDARD.decode(line).ok())
    {
        flate2::read::GzDecoder::new(&part[..]).read_to_string(&mut text).unwrap();
    }
    text
}

#[test]
fn kept_records_keep_their_numbers_times_and_labels() {
    let wrapped_plain =
        "2025-03-07T09:15:01.000000001Z stdout F one\n2025-03-07T09:15:02.000000002Z stderr F two cold\n".to_owned();
    let engine = Engine::open(&[
        ("a.log", logs::mixed(9)),
        ("cri.log", packaging::cri(&logs::mixed(3))),
        ("b.log", wrapped_plain),
    ]);
    for query in ["", "cold OR trace=*"] {
        let html = save(
            &engine,
            Investigation { query: query.to_owned(), ..Investigation::default() },
            false,
        );
        assert_eq!(Engine::open(&[("report.html", &html)]).rows(""), engine.rows(query));
        assert_eq!(
            (unpacked(&html).contains("sticky"), html.contains("excerpt")),
            (query.is_empty(), !query.is_empty())
        );
    }
}

#[test]
fn redacted_text_is_nowhere_and_markup_stays_text() {
    let log = logs::klog('F', 1, "<img src=x> login from 10.9.8.7 password=hunter2 took=3s");
    let engine = Engine::open(&[("10.9.8.7.log", log)]);
    let on = Anchor::Record { source: "10.9.8.7.log".to_owned(), record: 1, line: 1, time: None };
    let note = Note {
        id: "a".to_owned(),
        revision: 0,
        on,
        quote: String::new(),
        text: "</script>ann@example.com".to_owned(),
        starts: Vec::new(),
    };
    let notes = [PlacedNote {
        note,
        placed: Placed::OnRecord(RecordId { record: 1, ..RecordId::default() }),
    }];
    let investigation = Investigation {
        title: "<b>10.9.8.7".to_owned(),
        query: "10.9.8.7".to_owned(),
        ..Investigation::default()
    };
    let redaction = Redaction::new(1, []).ok();
    let html = engine
        .write_report(&ReportRequest {
            investigation,
            notes: notes.iter().map(PlacedNote::offer).collect(),
            scope: engine.scope(),
            excerpt: true,
            redaction,
        })
        .unwrap();
    assert!(html.contains("&#60;/script&#62;email-"));
    assert!(
        ["10.9.8.7", "hunter2", "ann@"].iter().all(|secret| !unpacked(&html).contains(secret)),
        "{}",
        unpacked(&html)
    );
    assert_eq!(
        (html.matches("</script>").count(), html.contains("<img"), html.contains("<b>ip")),
        (1, false, false)
    );
    assert_eq!(
        Engine::open(&[("r", html)]).rows("| fields time, duration"),
        engine.rows("| fields time, duration")
    );
}

#[test]
fn format_1_opens_whole_and_damage_is_named() {
    let data = include_str!("../../../tests/fixtures/report-1.txt");
    let engine = Engine::open(&[("report", data)]);
    let expected: Vec<serde_json::Value> = include_str!("../../../tests/fixtures/report-1.ndjson")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(engine.rows(""), expected);
    let saved = &engine.0.snapshot().reports[0].investigation;
    assert_eq!(
        (&*saved.title, saved.notes.len(), saved.pinned.len(), saved.range.is_some()),
        ("Format 1", 2, 1, true)
    );

    let error = |text: &str| {
        Engine::open(&[("report", text)]).sources().last().unwrap()["error"].to_string()
    };
    assert!(error(&data[..data.len() - 40]).contains("damaged"));
    assert!(error(&data.replacen("report 1", "report 2", 1)).contains("newer"));
}

#[test]
fn each_format_of_the_catalog_reads_the_same_once_it_is_redacted() {
    let mut changed = Vec::new();
    for definition in catalog_definitions() {
        let engine = Engine::of(&definition.samples.join("\n"));
        let report = Engine::of(&engine.report(Investigation::default(), true).unwrap());
        let read = |engine: &Engine| engine.rows("| sort record | fields time, level, duration");
        let fields = |engine: &Engine| -> Vec<usize> {
            engine
                .rows("| sort record")
                .iter()
                .map(|row| row["fields"].as_object().unwrap().len())
                .collect()
        };
        if read(&report) != read(&engine) || fields(&report) != fields(&engine) {
            changed.push(report.column("raw"));
        }
    }
    assert!(changed.is_empty(), "{changed:#?}");
}
