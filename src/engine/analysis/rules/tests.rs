//! Loading rules. `engine/tests/rules.rs` runs the catalog's on their samples.

use super::*;

const OVEN: &str = r#"
[[rule]]
signal = "burnt"
match = '"is burnt" | extract "(?<loaf>\S+) is burnt"'
gap = "30s"
subject = "{loaf}"
must_match = ["rye is burnt"]
must_not_match = ["rye is baked"]

[rule.finding]
kind = "burning"
severity = "warn"
title = "{subject} was burnt {count:time}."
explanation = "The oven is too hot."
advice = "Turn it down."
"#;

fn load(text: &str) -> Result<RuleSet> {
    RuleSet::load(&[CatalogFile { path: "oven.toml".to_owned(), contents: text.as_bytes() }])
}

#[test]
fn a_rule_is_shown_by_its_phrases() {
    let set = load(OVEN).unwrap();
    assert_eq!(set.terms_showing(|_| true), ["\"is burnt\""]);
}

#[test]
fn a_bad_file_is_named_with_its_fault() {
    let faults = [
        ("\"burnt\"", "burnt", "line 3"),
        ("gap", "pause", "unknown field `pause`"),
        ("30s", "soon", "`soon` is no duration"),
        ("(?<loaf>", "((?<loaf>", "in the rule for `burnt`: Bad query"),
        ("| extract", "| head 3 | extract", "the only stages"),
        ("\"is burnt\" |", "level=error |", "write a `show`"),
        ("gap =", "formats = [\"cake\"]\ngap =", "`cake` is not a format"),
        ("{loaf}", "{loaf", "never closed"),
        ("{loaf}", "{loaf:upper}", "`:upper` is unknown"),
        ("{subject}", "{loaf}", "a finding cannot use `loaf`"),
        ("\"warn\"", "\"hot\"", "unknown variant `hot`"),
    ];
    for (good, bad, wanted) in faults {
        let error = load(&OVEN.replace(good, bad)).err().expect(bad).message;
        assert!(error.starts_with("oven.toml: ") && error.contains(wanted), "{bad}: {error}");
    }
}

#[test]
fn rules_for_one_signal_must_agree() {
    let error = |second: &str| load(&format!("{OVEN}{second}")).err().unwrap().message;
    assert!(error(OVEN).contains("only one rule for `burnt` may have a `finding`"));
    assert!(error(&OVEN.replace("30s", "1m")).contains("the same `gap`"));
}
