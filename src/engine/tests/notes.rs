//! Notes stay on their records, and nothing that the user wrote is lost or shown twice.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use futures::executor::block_on;

use super::reports::unpacked;
use super::{Engine, klog};
use crate::engine::base::SourceId;
use crate::engine::base::time::{Duration, HOUR, NANOSECOND, Span};
use crate::engine::input::settings::Settings;
use crate::engine::notebook::{Desk, NoteSubject, Notebook, Placed, PlacedNote, Storage};
use crate::engine::query::Query;
use crate::engine::query::jobs::Rows;
use crate::engine::report::Investigation;
use crate::engine::session::Options;
use crate::engine::session::report::ReportRequest;

#[derive(Default)]
struct Browser(RefCell<BTreeMap<String, String>>);

impl Storage for Browser {
    fn keys(&self) -> Vec<String> {
        self.0.borrow().keys().cloned().collect()
    }

    fn get(&self, key: &str) -> Option<String> {
        self.0.borrow().get(key).cloned()
    }

    fn set(&self, key: &str, value: Option<&str>) {
        match value {
            Some(value) => self.0.borrow_mut().insert(key.to_owned(), value.to_owned()),
            None => self.0.borrow_mut().remove(key),
        };
    }
}

struct Tab {
    engine: Engine,
    notebook: Notebook,
}

fn open(browser: &Rc<Browser>, files: &[(&str, &str)]) -> Tab {
    let notebook = Notebook::new(browser.clone());
    let recalling = notebook.clone();
    let engine = Engine::prepared(files, Options::default(), 2, 0, |session| {
        session.loader.recall_settings_with(move |snapshot| recalling.settings(snapshot));
    });
    Tab { engine, notebook }
}

impl Tab {
    /// Writes a note on the first record that `query` finds.
    fn note(&self, query: &str, text: &str) {
        let session = &self.engine.0;
        let view =
            block_on(session.view(&self.engine.scope(), &Query::parse(query).unwrap())).unwrap();
        let row = &block_on(view.rows(session, 0..1, Rows::default())).unwrap()[0];
        self.notebook.add_note(
            &session.snapshot(),
            format!("{:x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes())),
            &NoteSubject::of_row(row),
            text.to_owned(),
        );
    }

    fn placed(&self) -> Vec<PlacedNote> {
        block_on(self.notebook.notes(&self.engine.0, &self.engine.0.snapshot()))
    }

    fn edit(&self, old: &str, new: &str) {
        let note = self.placed().into_iter().find(|placed| placed.note.text == old).unwrap();
        self.notebook.edit_note(&self.engine.0.snapshot(), &note, new.to_owned());
    }

    /// Each note, with the message of its record.
    fn notes(&self) -> Vec<String> {
        let describe = |PlacedNote { note, placed }| match placed {
            Placed::OnRecord(id) => {
                let row =
                    block_on(self.engine.0.record(&self.engine.0.snapshot(), id, Rows::default()));
                format!("{}: {}", row.unwrap().unwrap().message, note.text)
            }
            other => format!("{other:?}: {}", note.text),
        };
        self.placed().into_iter().map(describe).collect()
    }

    fn desk(&self) -> Desk {
        self.notebook.desk(&self.engine.0.snapshot())
    }

    fn change(&self, change: impl FnOnce(&mut Desk)) {
        let mut desk = self.desk();
        change(&mut desk);
        self.notebook.keep_desk(&self.engine.0.snapshot(), &self.desk(), &desk);
    }

    /// It is an excerpt if there is a query.
    fn save(&self, query: &str) -> String {
        let investigation = Investigation {
            query: query.to_owned(),
            title: self.desk().title,
            deleted_notes: self.notebook.deleted_notes(&self.engine.0.snapshot()),
            ..Investigation::default()
        };
        let notes = self.placed();
        let scope = self.engine.scope();
        self.engine
            .write_report(&ReportRequest {
                investigation,
                notes: notes.iter().map(PlacedNote::offer).collect(),
                scope,
                excerpt: !query.is_empty(),
                redaction: None,
            })
            .unwrap()
    }
}

fn log(messages: &[&str]) -> String {
    messages.iter().zip(1..).map(|(message, second)| klog('I', second, message)).collect()
}

fn with_banner(log: &str) -> String {
    "Oven 4.2, all rights reserved, no warranty of any kind\n".repeat(30) + log
}

const NONE: [&str; 0] = [];

#[test]
fn a_note_follows_its_log_and_no_other() {
    let browser = Rc::default();
    let monday = with_banner(&log(&["lit", "burnt"]));
    let tuesday = with_banner(&log(&["cold", "raw"]));
    open(&browser, &[("oven.log", &monday)]).note("burnt", "why?");
    assert_eq!(open(&browser, &[("oven.log", &tuesday)]).notes(), NONE);
    assert_eq!(
        open(&browser, &[("oven.log", &tuesday), ("renamed.log", &monday)]).notes(),
        ["burnt: why?"]
    );
    assert_eq!(open(&browser, &[("a.log", &monday), ("b.log", &monday)]).notes(), ["burnt: why?"]);
}

#[test]
fn logs_that_differ_only_far_from_their_start_do_not_share_a_note() {
    let browser = Rc::default();
    let start = "waiting\n".repeat(600);
    open(&browser, &[("a.log", &format!("{start}burnt\n"))]).note("burnt", "why?");
    assert_eq!(open(&browser, &[("a.log", &format!("{start}baked\n"))]).notes(), ["Nowhere: why?"]);
}

#[test]
fn a_small_log_keeps_its_notes_and_title_as_it_grows() {
    let browser = Rc::default();
    let whole = log(&["lit", "burnt to a crisp", "aired"]);
    let first = open(&browser, &[("a.log", &whole[..whole.find(" to a").unwrap()])]);
    first.note("burnt", "why?");
    first.change(|desk| desk.title = "Smoke".to_owned());
    let grown = open(&browser, &[("a.log", &whole)]);
    assert_eq!(
        (grown.notes(), &*grown.desk().title),
        (vec!["burnt to a crisp: why?".to_owned()], "Smoke")
    );
    grown.change(|desk| desk.title = "Fire".to_owned());
    assert_eq!((&*grown.desk().title, grown.desk().also_written.len()), ("Fire", 0));
}

#[test]
fn a_note_and_the_settings_survive_a_change_in_how_records_are_split() {
    let browser = Rc::default();
    let text = klog('E', 1, "failed") + "the door is open\n" + &klog('I', 2, "burnt");
    let reformat = |tab: &Tab, format: Option<&str>| {
        let settings = Settings { format: format.map(str::to_owned), ..Settings::default() };
        tab.notebook.keep_settings(&tab.engine.0.snapshot(), SourceId::default(), &settings);
        block_on(tab.engine.0.loader.configure(SourceId::default(), settings));
    };
    let tab = open(&browser, &[("a.log", &text)]);
    tab.note("burnt", "last");
    reformat(&tab, Some("plain"));
    tab.note("door", "within");

    let reloaded = open(&browser, &[("a.log", &text)]);
    assert_eq!(reloaded.engine.sources()[0]["records"], 3);
    assert!(reloaded.notes().contains(&"the door is open: within".to_owned()));
    assert!(reloaded.notes().iter().any(|note| note.ends_with("burnt: last")));
    reformat(&reloaded, None);
    assert_eq!(reloaded.notes(), ["failed: within", "burnt: last"]);
}

#[test]
fn two_tabs_keep_each_others_work() {
    let browser = Rc::default();
    let text = log(&["lit", "burnt"]);
    let [first, second] = [(); 2].map(|()| open(&browser, &[("a.log", &text)]));
    first.note("lit", "early");
    first.change(|desk| desk.title = "Smoke".to_owned());
    second.note("burnt", "late");
    second.notebook.keep_desk(
        &second.engine.0.snapshot(),
        &Desk::default(),
        &Desk { pinned: vec!["| top a".to_owned()], ..Desk::default() },
    );
    let third = open(&browser, &[("a.log", &text)]);
    assert_eq!(third.notes(), ["lit: early", "burnt: late"]);
    assert_eq!((&*third.desk().title, third.desk().pinned.len()), ("Smoke", 1));
}

#[test]
fn logs_that_are_opened_together_keep_their_own_titles() {
    let browser = Rc::default();
    let oven = ("oven.log", &*log(&["burnt"]));
    let mill = ("mill.log", &*log(&["jammed"]));
    open(&browser, &[oven]).change(|desk| desk.title = "Smoke".to_owned());
    open(&browser, &[mill]).change(|desk| desk.title = "Dust".to_owned());
    let both = open(&browser, &[oven, mill]);
    assert_eq!((&*both.desk().title, both.desk().also_written), ("Smoke", vec!["Dust".to_owned()]));
    both.change(|desk| desk.title = "A bad day".to_owned());
    let titles =
        [&[oven][..], &[mill], &[mill, oven]].map(|files| open(&browser, files).desk().title);
    assert_eq!(titles, ["Smoke", "Dust", "A bad day"]);
}

#[test]
fn edits_in_a_report_are_kept_and_a_reply_lists_each_note_once() {
    let author = Rc::default();
    let tab = open(&author, &[("a.log", &log(&["lit", "smoke", "burnt", "aired"]))]);
    for (query, text) in [("lit", "same"), ("smoke", "old"), ("burnt", "doomed")] {
        tab.note(query, text);
    }
    tab.change(|desk| desk.title = "Asked".to_owned());
    let report = tab.save("");

    let colleague = Rc::default();
    let tab = open(&colleague, &[("report.html", &report)]);
    tab.edit("old", "new");
    tab.edit("doomed", "");
    tab.note("aired", "added");
    tab.change(|desk| desk.title = "Answered".to_owned());
    let reloaded = open(&colleague, &[("report.html", &report)]);
    assert_eq!(reloaded.notes(), ["lit: same", "smoke: new", "aired: added"]);
    assert_eq!(reloaded.desk().title, "Answered");

    let reply = reloaded.save("");
    for files in [
        [("report.html", &*report), ("reply.html", &*reply)],
        [("reply.html", &*reply), ("report.html", &*report)],
    ] {
        let both = open(&author, &files);
        assert_eq!(both.notes(), ["lit: same", "smoke: new", "aired: added"]);
        assert_eq!(
            (
                &*both.desk().title,
                both.engine.rows("source=a.log").len(),
                both.engine.rows("").len()
            ),
            ("Answered", 4, 4)
        );
        block_on(both.engine.0.loader.remove(&[SourceId::default()]));
        assert_eq!(both.engine.rows("").len(), 4);
    }
}

#[test]
fn a_deletion_outlasts_later_replies_but_not_a_later_edit() {
    let author = Rc::default();
    let text = log(&["lit", "burnt"]);
    let tab = open(&author, &[("a.log", &text)]);
    tab.note("burnt", "doomed");
    let report = tab.save("");
    let colleague = open(&Rc::default(), &[("report.html", &report)]);
    colleague.edit("doomed", "");
    let reply = open(&Rc::default(), &[("reply.html", &colleague.save(""))]).save("");
    assert!(!unpacked(&reply).contains("doomed"));
    assert_eq!(open(&Rc::default(), &[("a.html", &report), ("c.html", &reply)]).notes(), NONE);

    tab.edit("doomed", "it matters");
    let both = open(&author, &[("a.log", &text), ("c.html", &reply)]);
    assert_eq!(both.notes(), ["burnt: it matters"]);
}

#[test]
fn a_note_on_a_range_moves_with_its_logs_clock() {
    let range = |tab: &Tab| tab.placed()[0].note.on.span();
    let shift = |tab: &Tab, shift: Duration| {
        let settings = Settings { shift, ..Settings::default() };
        tab.notebook.keep_settings(&tab.engine.0.snapshot(), SourceId::default(), &settings);
        block_on(tab.engine.0.loader.configure(SourceId::default(), settings));
    };
    let browser = Rc::default();
    let text = log(&["lit", "burnt"]);
    let tab = open(&browser, &[("a.log", &text)]);
    let whole = NoteSubject::Range(tab.engine.scope().span().unwrap());
    tab.notebook.add_note(&tab.engine.0.snapshot(), "r".to_owned(), &whole, "all".to_owned());
    let unshifted = range(&tab);

    shift(&tab, HOUR);
    assert_ne!(range(&tab), unshifted);
    assert_eq!(range(&tab), tab.engine.scope().span());
    tab.edit("all", "all of it");
    assert_eq!(range(&open(&browser, &[("a.log", &text)])), tab.engine.scope().span());

    let reader = open(&Rc::default(), &[("report.html", &tab.save(""))]);
    assert_eq!(range(&reader), reader.engine.scope().span());
    shift(&reader, HOUR);
    assert_eq!(range(&reader), reader.engine.scope().span());

    shift(&tab, Duration::ZERO);
    assert_eq!(range(&tab), unshifted);
}

#[test]
fn a_note_on_a_range_stays_when_only_one_of_its_logs_is_shifted() {
    let oven = log(&["lit", "burnt"]);
    let mill = log(&["ground", "jammed"]);
    let tab = open(&Rc::default(), &[("oven.log", &oven), ("mill.log", &mill)]);
    let whole = tab.engine.scope().span().unwrap();
    let subject = NoteSubject::Range(whole);
    tab.notebook.add_note(&tab.engine.0.snapshot(), "r".to_owned(), &subject, "all".to_owned());
    let settings = Settings { shift: HOUR, ..Settings::default() };
    block_on(tab.engine.0.loader.configure(SourceId::default(), settings));
    assert_eq!(tab.placed()[0].note.on.span(), Some(whole));
}

#[test]
fn notes_on_what_a_report_leaves_out_stay_out() {
    let browser = Rc::default();
    let tab = open(
        &browser,
        &[("oven.log", &log(&["lit", "burnt"])), ("private.log", &log(&["paid", "burnt"]))],
    );
    tab.note("source=oven.log burnt", "kept");
    tab.note("lit", "filtered");
    tab.note("source=private.log burnt", "removed");
    let first_second = tab
        .engine
        .scope()
        .span()
        .map(|span| Span::new(span.start, span.start + NANOSECOND))
        .unwrap();
    tab.notebook.add_note(
        &tab.engine.0.snapshot(),
        "r".to_owned(),
        &NoteSubject::Range(first_second),
        "early".to_owned(),
    );
    block_on(tab.engine.0.loader.remove(&[SourceId { file: 1, member: 0 }]));
    let words = |query| {
        ["kept", "filtered", "removed", "private", "early"]
            .map(|word| unpacked(&tab.save(query)).contains(word))
    };
    assert_eq!(words("burnt"), [true, false, false, false, false]);
    assert_eq!(words(""), [true, true, false, false, true]);
    block_on(tab.engine.0.loader.reopen(&[SourceId { file: 1, member: 0 }]));
    assert!(tab.notes().contains(&"burnt: removed".to_owned()));
}

/// Each fixture is what the page stored for `example/etcd.log`, in one version of the format.
#[test]
fn every_stored_format_opens_whole() {
    let fixtures = [
        include_str!("../../../tests/fixtures/notes-1.json"),
        include_str!("../../../tests/fixtures/notes-2.json"),
    ];
    for stored in fixtures {
        let browser = Rc::new(Browser(RefCell::new(serde_json::from_str(stored).unwrap())));
        let etcd = [("renamed.log", include_str!("../../../example/etcd.log"))];
        let tab = open(&browser, &etcd);
        assert_eq!(tab.notes(), ["OnRange: on a range", "slow fdatasync: on a record"]);
        assert_eq!((&*tab.desk().title, &*tab.desk().summary), ("The disk", "It was slow."));
        tab.edit("on a record", "");
        tab.change(|desk| desk.title.clear());
        let reloaded = open(&browser, &etcd);
        assert_eq!((reloaded.notes().len(), &*reloaded.desk().title), (1, ""));
    }
}

#[test]
fn a_note_of_the_first_release_goes_to_the_log_that_has_its_time() {
    let monday = with_banner(&log(&["lit", "burnt"]));
    let tuesday = with_banner(&(klog('I', 7, "cold") + &klog('I', 8, "raw")));
    let browser = Rc::new(Browser::default());
    let source = &open(&browser, &[("a.log", &monday)]).engine.0.snapshot().sources[0].clone();
    let on = format!(
        r#"{{"record":{{"source":"a.log","record":{},"line":32,"time":{}}}}}"#,
        source.records,
        source.span.unwrap().end.as_nanos()
    );
    let stored = format!(r#"{{"title":"Smoke","notes":[{{"on":{on},"text":"why?"}}]}}"#);
    browser.set(&format!("logfall.notes.1.{:016x}", source.fingerprint().unwrap()), Some(&stored));
    assert_eq!(open(&browser, &[("a.log", &tuesday)]).notes(), ["Nowhere: why?"]);
    let own = open(&browser, &[("a.log", &monday)]);
    assert_eq!((own.notes(), &*own.desk().title), (vec!["burnt: why?".to_owned()], "Smoke"));
    assert_eq!(open(&browser, &[("a.log", &tuesday)]).notes(), NONE);
}
