//! Records that are opened twice count once, or their source says that they may not.

use futures::executor::block_on;

use crate::engine::base::SourceId;
use crate::engine::report::Investigation;
use crate::engine::session::Options;

use super::{Engine, klog};

fn log(messages: &[&str]) -> String {
    messages.iter().zip(1..).map(|(message, second)| klog('I', second, message)).collect()
}

/// It is an excerpt if there is a query.
fn save(name: &str, text: &str, query: &str, redact: bool) -> String {
    let investigation = Investigation { query: query.to_owned(), ..Investigation::default() };
    Engine::open(&[(name, text)]).report(investigation, redact).unwrap()
}

/// How many records count, and how many sources warn that some may count twice.
fn count(engine: &Engine) -> (usize, usize) {
    let sources = engine.sources();
    let warned = sources.iter().filter(|source| source["warnings"].to_string().contains("twice"));
    (engine.rows("").len(), warned.count())
}

fn count_in_both_orders(first: (&str, &str), second: (&str, &str)) -> (usize, usize) {
    let counted = count(&Engine::open(&[first, second]));
    assert_eq!(count(&Engine::open(&[second, first])), counted);
    counted
}

#[test]
fn a_report_adds_nothing_to_what_it_was_saved_from() {
    let text = log(&["lit", "burnt", "aired"]);
    let report = save("a.log", &text, "", false);
    let reply = save("report.html", &report, "", false);
    let excerpt = save("report.html", &report, "burnt", false);
    let other_excerpt = save("a.log", &text, "lit", false);
    for whole in [("renamed.log", &*text), ("report.html", &*report)] {
        for saved in [&reply, &excerpt, &other_excerpt] {
            assert_eq!(count_in_both_orders(whole, ("reply.html", saved)), (3, 0));
        }
    }

    let both = Engine::open(&[("report.html", &report), ("reply.html", &excerpt)]);
    assert_eq!(both.rows("source=a.log").len(), 3);
    assert!(!both.report(Investigation::default(), false).unwrap().contains("excerpt"));
    block_on(both.0.loader.remove(&[SourceId::default()]));
    assert_eq!(count(&both), (1, 0));
}

#[test]
fn a_file_that_is_added_twice_counts_once() {
    let text = log(&["lit", "burnt"]);
    for copied_bytes in [0, u64::MAX] {
        let options = Options { copied_bytes, ..Options::default() };
        let engine = Engine::with(&[("a.log", &text), ("a.log", &text)], options, 2, 0);
        assert_eq!(count(&engine), (2, 0));
        assert_eq!(engine.sources()[1]["skipped"], "it is identical to a.log");
    }
}

#[test]
fn records_that_may_be_the_same_are_warned_of() {
    let text = log(&["lit", "from 10.0.0.1"]);
    let grown = log(&["lit", "from 10.0.0.1", "aired"]);
    let original = ("a.log", &*text);
    assert_eq!(count_in_both_orders(original, ("b.log", &text)), (4, 1));
    assert_eq!(count_in_both_orders(original, ("a.log", &grown)), (5, 1));
    assert_eq!(count_in_both_orders(original, ("r", &save("a.log", &text, "", true))), (4, 1));
    assert_eq!(count_in_both_orders(original, ("r", &save("a.log", &grown, "", false))), (5, 1));
    let [lit, last] = ["lit", "lit OR from"].map(|query| save("a.log", &grown, query, false));
    assert_eq!(count_in_both_orders(("r", &lit), ("s", &last)), (3, 1));
}

#[test]
fn other_logs_of_the_same_time_are_left_alone() {
    let oven = log(&["lit", "burnt"]);
    let mill = log(&["ground", "jammed", "freed"]);
    assert_eq!(count_in_both_orders(("a.log", &oven), ("a.log", &mill)), (5, 0));
    let report = save("mill.log", &mill, "", false);
    assert_eq!(count_in_both_orders(("oven.log", &oven), ("r", &report)), (5, 0));
}

#[test]
fn a_warning_does_not_name_a_source_that_a_report_leaves_out() {
    let text = log(&["lit"]);
    let engine = Engine::open(&[("private.log", &text), ("b.log", &text)]);
    let investigation = Investigation { query: "source=b.log".to_owned(), ..Default::default() };
    let html = engine.report(investigation, false).unwrap();
    assert!(!super::reports::unpacked(&html).contains("private"));
}
