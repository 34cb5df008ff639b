use super::*;

const OVEN: &str = r#"
name = "oven"
regexes = ['(?<time>\S+ \S+) (?<level>\S+) (?<duration>[0-9.]+) "(?<message>[^"]*)"']
time_layout = "%d.%m.%Y %Hh%M%z"
levels = { HOT = "warn", FINE = "info" }
duration_unit = "s"
samples = ['07.03.2025 10h15+0100 HOT 1.5 "baked" loaf=rye']
"#;
const LINE: &str = r#"07.03.2025 10h15+0100 HOT 1.5 "baked" loaf=rye"#;

fn load(text: &str) -> Result<DefinedFormat> {
    DefinedFormat::new(toml::from_str(text).map_err(|error| Error::new(error.to_string()))?)
}

#[test]
fn a_definition_gives_the_time_level_and_duration_their_meaning() {
    let oven = load(OVEN).unwrap();
    let header = oven.header(LINE).unwrap();
    assert_eq!(header.stamp.unwrap().instant().unwrap().to_string(), "2025-03-07T09:15:00Z");
    assert_eq!(header.level, Some(Level::Warn));
    assert_eq!(header.duration, Some(Duration::millis(1500)));
    assert_eq!(oven.message(LINE), "baked");

    let level = |word| oven.header(&LINE.replace("HOT", word)).unwrap().level;
    assert_eq!(level("FINE"), Some(Level::Info));
    assert_eq!(level("error"), Some(Level::Error));
    assert_eq!(level("TEPID"), None);
}

#[test]
fn a_header_is_at_the_start_of_its_line_and_has_a_readable_time() {
    let oven = load(OVEN).unwrap();
    assert_eq!(oven.header(&format!("  {LINE}")), None);
    assert_eq!(oven.header(&LINE.replace("10h15", "noon")), None);
}

#[test]
fn text_that_is_not_ascii_can_be_matched() {
    let oven = load("name = 'ofen'\nregexes = ['(?<room>[a-zü]+) → (?<message>.*)']").unwrap();
    assert_eq!(oven.message("küche → heiß"), "heiß");
    // A group that ends within a character is left out.
    let cut = load("name = 'cut'\nregexes = ['(?<start>.)']").unwrap();
    assert_eq!(cut.message("ü"), "");
}

#[test]
fn samples_are_not_stored() {
    assert!(!serde_json::to_string(&load(OVEN).unwrap()).unwrap().contains("rye"));
}

#[test]
fn a_bad_definition_is_told_its_fault() {
    let many_groups = format!("['{}", "(a)".repeat(50));
    let faults = [
        ("name = \"oven\"", "name = oven", "line 2"),
        ("\"oven\"", "\"My Oven\"", "small letters"),
        ("time_layout", "time_form", "unknown field `time_form`"),
        ("\"warn\"", "\"hot\"", "unknown variant `hot`"),
        ("\"s\"", "\"weeks\"", "unknown variant `weeks`"),
        ("%Hh", "%Qh", "is not a time layout"),
        ("%Hh", "%H:", "does not match its sample `07.03.2025"),
        ("(?<level>", "((?<level>", "unclosed group"),
        ("['(?<time>", "['plain', '(?<time>", "no named group"),
        ("['", &many_groups, "more than 47 groups"),
        ("regexes = [", "regexes = [] # ", "either `regexes` or `keys`"),
        ("duration_unit = \"s\"", "level_field = 'heat'", "no group or column is called `heat`"),
    ];
    for (good, bad, wanted) in faults {
        let error = load(&OVEN.replace(good, bad)).expect_err(bad).message;
        assert!(error.contains(wanted), "{bad}: {error}");
    }
}

#[test]
fn a_level_at_the_start_of_a_message_goes_before_the_default() {
    let oven = load("name = 'oven'\nregexes = ['(?<pid>\\d+): ']\ndefault_level = 'info'").unwrap();
    let levels = ["7: ERROR no gas", "7: lit"].map(|line| oven.header(line).unwrap().level);
    assert_eq!(levels, [Some(Level::Error), Some(Level::Info)]);
}
