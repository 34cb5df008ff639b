use crate::engine::base::level::Level;
use crate::engine::base::time::Duration;
use crate::engine::format::Format;

use super::*;

const OVEN: &str = r#"
name = "oven"
regexes = ['(?<time>\S+ \S+) (?<level>\S+) (?<duration>[0-9.]+) "(?<message>[^"]*)"']
time_layout = "%d.%m.%Y %Hh%M%z"
levels = { HOT = "warn", FINE = "info" }
duration_unit = "s"
samples = ['07.03.2025 10h15+0100 HOT 1.5 "baked" loaf=rye']
"#;

fn load(texts: &[&str]) -> Result<Catalog> {
    let files = texts.iter().enumerate().map(|(number, text)| CatalogFile {
        path: format!("file-{number}.toml"),
        contents: text.as_bytes(),
    });
    Catalog::load(files.collect(), &["klog"])
}

#[test]
fn a_definition_gives_the_time_level_and_duration_their_meaning() {
    let catalog = load(&[OVEN]).unwrap();
    let oven = &catalog.formats()[0];
    let line = &oven.samples[0];
    let header = oven.header(line).unwrap();
    assert_eq!(header.stamp.unwrap().instant().unwrap().to_string(), "2025-03-07T09:15:00Z");
    assert_eq!(header.level, Some(Level::Warn));
    assert_eq!(header.duration, Some(Duration::millis(1500)));
    assert_eq!(oven.message(line), "baked");

    let level = |word| oven.header(&line.replace("HOT", word)).unwrap().level;
    assert_eq!(level("FINE"), Some(Level::Info));
    assert_eq!(level("error"), Some(Level::Error));
    assert_eq!(level("TEPID"), None);
}

#[test]
fn a_header_is_at_the_start_of_its_line_and_has_a_readable_time() {
    let catalog = load(&[OVEN]).unwrap();
    let oven = &catalog.formats()[0];
    let line = &oven.samples[0];
    assert!(catalog.may_claim(line));
    assert!(!catalog.may_claim(&format!("  {line}")));
    assert_eq!(oven.header(&format!("  {line}")), None);
    assert_eq!(oven.header(&line.replace("10h15", "noon")), None);
}

#[test]
fn a_bad_file_is_named_with_its_fault() {
    let many_groups = format!("['{}", "(a)".repeat(50));
    let faults = [
        ("name = \"hob\"", "name = hob", "line 2"),
        ("name = \"hob\"", "", "missing field `name`"),
        ("\"hob\"", "\"My Hob\"", "small letters"),
        ("\"hob\"", "\"klog\"", "another format is called `klog`"),
        ("\"hob\"", "\"oven\"", "another format is called `oven`"),
        ("time_layout", "time_form", "unknown field `time_form`"),
        ("\"warn\"", "\"hot\"", "unknown variant `hot`"),
        ("\"s\"", "\"weeks\"", "unknown variant `weeks`"),
        ("%Hh", "%Qh", "is not a time layout"),
        ("(?<level>", "((?<level>", "unclosed group"),
        ("['(?<time>", "['plain', '(?<time>", "no named group"),
        ("['", &many_groups, "more than 47 groups"),
        ("regexes = [", "regexes = [] # ", "at least one regular expression"),
        ("samples = [", "samples = [] # ", "at least one record"),
        ("duration_unit = \"s\"", "duration_regex = 'took'", "no group (?<duration>"),
    ];
    let hob = OVEN.replace("oven", "hob");
    assert!(load(&[OVEN, &hob]).is_ok());
    for (good, bad, wanted) in faults {
        let error = load(&[OVEN, &hob.replace(good, bad)]).err().expect(bad).message;
        assert!(error.starts_with("file-1.toml: ") && error.contains(wanted), "{bad}: {error}");
    }
}
