use super::*;
use crate::engine::base::level::Level;
use crate::engine::query::Query;
use crate::engine::report::Investigation;
use crate::engine::session::Options;
use crate::engine::tests::Engine;

/// Users keep setups of version 1, so this must always load.
const SETUP: &str = include_str!("../../../../tests/fixtures/setup-1.toml");
const LOG: &str = "2025-03-07 09:15:02 INFO the rye is unburnt\n2025-03-07 09:15:03 INFO sold\n";

fn titles(engine: &Engine) -> Vec<String> {
    engine.findings().into_iter().map(|finding| finding.title).collect()
}

#[test]
fn a_setup_is_written_as_it_was_read() {
    let setup = Setup::parse(SETUP).unwrap();
    assert_eq!(setup.text(), SETUP);
    assert_eq!((setup.queries.len(), setup.charts.len()), (1, 1));
    assert_eq!((&*setup.highlights[0], &*setup.redaction_patterns[0]), ("rye", r"loaf-\d+"));
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (good, bad, wanted) in [
        ("level>=warn", "level>=", "on line 48, in the query `Trouble`: Bad query"),
        ("| timechart count()", "| head 3", "in the chart `Loaves`: a chart needs"),
        (r"loaf-\d+", "loaf-(", "in the redaction `loaf-(`"),
        ("{count:time}", "{oven}", "in the rule `burnt`: a finding cannot use `oven`"),
        ("signal = \"burnt\"", "signal = \"fatal\"", "must have the same `gap`"),
        ("term =", "word =", "at line 57"),
    ] {
        let error = Setup::parse(&SETUP.replace(good, bad)).expect_err(bad).message;
        assert!(error.contains(wanted), "{bad}: {error}");
    }
}

#[test]
fn an_entry_takes_the_place_of_its_namesake() {
    let entries = [Entry::query("Trouble", "it's \"bad\""), Entry::query("Sales", "sold")];
    let setup = Setup::parse(SETUP).unwrap().with(entries).unwrap();
    let queries: Vec<&str> = setup.queries.iter().map(|one| &*one.query).collect();
    assert_eq!(queries, ["it's \"bad\"", "sold"]);
}

#[test]
fn a_filter_becomes_a_finding_that_a_report_carries() {
    let query = Query::parse("burnt level=info | top level").unwrap();
    let rule = Entry::rule("Burnt {loaves}", &query, Level::Error).unwrap();
    let setup = Setup::default().with([rule]).unwrap();
    let engine = Engine::with(&[("oven.log", LOG)], Options { setup, ..Options::default() }, 2, 0);
    let wanted = ["Burnt {loaves} (1 record of oven)."];
    assert_eq!(titles(&engine), wanted);

    let report = engine.report(Investigation::default(), false).unwrap();
    assert_eq!(titles(&Engine::open(&[("report.html", report)])), wanted);
}

#[test]
fn a_redacted_report_carries_no_setup() {
    let setup = Setup::parse(SETUP).unwrap();
    let engine = Engine::with(&[("oven.log", LOG)], Options { setup, ..Options::default() }, 1, 0);
    let report = engine.report(Investigation::default(), true).unwrap();
    assert_eq!(Engine::open(&[("report.html", report)]).0.snapshot().setup.entries, []);
}
