//! The user's own formats: written by hand, or drafted from a line or a server's configuration.

use serde_json::{Value, json};

use super::Engine;
use crate::engine::base::time::Instant;
use crate::engine::format::CustomFormat;
use crate::engine::format::draft::Draft;
use crate::engine::input::settings::Settings;
use crate::engine::report::Investigation;
use crate::engine::session::{Options, Setup, preview};

/// Users keep setups of version 1, so this must always load.
const SETUP: &str = include_str!("../../../tests/fixtures/setup-1.toml");

fn open(setup: &str, files: &[(&str, &str)]) -> Engine {
    let setup = Setup::parse(setup).unwrap_or_else(|error| panic!("{error}\n{setup}"));
    Engine::with(files, Options { setup, ..Options::default() }, 2, usize::MAX)
}

/// The last record of `log`, when it is read with a format drafted from `example`.
fn drafted(example: &str, log: &str) -> Value {
    let draft = Draft::of(example).unwrap();
    let engine = open(&Setup::with_format("", &draft.to_toml()), &[("a.log", log)]);
    assert_eq!(engine.sources()[0]["format"], draft.name, "{}", draft.to_toml());
    engine.rows("| sort record").pop().unwrap()
}

fn assert_has(row: &Value, wanted: &Value) {
    for (name, value) in wanted.as_object().unwrap() {
        assert_eq!(row.get(name).unwrap_or(&row["fields"][name]), value, "{name} of {row}");
    }
}

#[test]
fn several_formats_are_detected_like_ours_and_travel_in_a_report() {
    let engine = open(
        SETUP,
        &[
            ("oven.log", "07.03.2025 09h15m02 <H> 3: baked for 40\n"),
            ("till.log", r#"{"till":{"at":1741338903,"mood":1,"said":"jammed","waited":250}}"#),
            ("scale.log", "W;2025-03-07 09:15:04;\"too; heavy\"\n"),
            ("cache.log", "41:M 07 Mar 2025 09:15:05.000 # full\n"),
        ],
    );
    let report = Engine::of(&engine.report(Investigation::default(), false).unwrap());
    for engine in [engine, report] {
        let formats: Vec<_> =
            engine.sources().iter().map(|source| source["format"].clone()).collect();
        assert_eq!(formats, ["oven", "till", "scale", "redis"]);
        assert_eq!(
            engine.rows("| fields level, message, duration"),
            [
                json!({ "level": "warn", "message": "baked for 40", "duration": 40_000 }),
                json!({ "level": "error", "message": "jammed", "duration": 250 }),
                json!({ "level": "warn", "message": "too; heavy", "duration": null }),
                json!({ "level": "warn", "message": "full", "duration": null }),
            ]
        );
    }
}

#[test]
fn a_bad_setup_is_told_its_fault() {
    for (good, bad, wanted) in [
        ("version = 1", "", "must start with `version = 1`"),
        ("version = 1", "version = 2\nrules = 3", "of version 2"),
        ("\"till\"\n", "\"oven\"\n", "another format is called `oven` too"),
        ("(?<shelf>", "((?<shelf>", "in the format `oven`"),
        ("[[format]]", "[[formats]]", "unknown field `formats`"),
    ] {
        let error = Setup::parse(&SETUP.replace(good, bad)).expect_err(bad).message;
        assert!(error.contains(wanted), "{bad}: {error}");
    }
}

#[test]
fn a_format_is_drafted_from_a_line() {
    let row = drafted(
        "oven-1|2025.03.07_09h15m02|Info |north shelf|it is lit",
        "hob|2025.03.07_09h15m03|Error|top|no gas\n",
    );
    let wanted = json!({ "time": "2025-03-07T09:15:03Z", "level": "error", "message": "no gas", "field1": "hob", "field4": "top" });
    assert_has(&row, &wanted);

    let row = drafted(
        "[main] Mar  7 09:15:02 WARN  192.0.2.9 user=ann shop.Oven: it's cold",
        "[pool 2] Mar 17 09:15:03 ERROR ::1 user=bob shop.Hob: it is out\n",
    );
    let wanted = json!({ "time": "2025-03-17T09:15:03Z", "level": "error", "client": "::1", "user": "bob", "message": "it is out" });
    assert_has(&row, &wanted);
}

#[test]
fn any_line_matches_the_format_that_is_drafted_from_it() {
    let samples = [
        include_str!("../format/tests/samples/text.toml"),
        include_str!("../format/tests/samples/access.toml"),
        "ü\n[\n\"\"\na=\n7 März 2025 09:15:02 heiß\n(x) <y> {z} 'q' \\",
    ];
    let mut drafts = 0;
    for line in samples.iter().flat_map(|text| text.lines()).filter(|line| !line.trim().is_empty())
    {
        let Ok(draft) = Draft::of(line) else { continue };
        drafts += 1;
        let text = Setup::with_format("", &draft.to_toml());
        if let Err(error) = Setup::parse(&text) {
            panic!("{error}\n{text}");
        }
    }
    assert!(drafts > 40);
    assert!(Draft::of("swept the floor").is_err());
}

#[test]
fn an_nginx_log_format_is_taken_as_it_stands() {
    let directive = r#"log_format  timed  '$http_x_forwarded_for $remote_addr [$time_local] '  # the front
                      '"$request" $status ${request_time}s $upstream_addr "$http_user_agent"';"#;
    let line = r#"192.0.2.9, 10.0.0.7 10.0.0.1 [07/Mar/2025:10:15:02 +0100] "GET /jam?a=1 HTTP/1.1" 502 0.250s 10.0.1.2:80, 10.0.1.3:80 "curl \"8\"""#;
    let wanted = json!({
        "time": "2025-03-07T09:15:02Z", "level": "error", "duration": 250, "client": "10.0.0.1",
        "forwarded-for": "192.0.2.9, 10.0.0.7", "method": "GET", "path": "/jam", "status": 502,
        "upstream_addr": "10.0.1.2:80, 10.0.1.3:80", "user-agent": "curl \"8\"",
    });
    assert_has(&drafted(directive, line), &wanted);

    let directive =
        r#"log_format j escape=json '{"t":"$msec","m":"$request_method","u":"$uri","s":$status}';"#;
    let row = drafted(directive, r#"{"t":"1741338902.250","m":"PUT","u":"/tin","s":404}"#);
    assert_has(
        &row,
        &json!({ "time": "2025-03-07T09:15:02.250Z", "level": "warn", "message": "PUT /tin" }),
    );
}

#[test]
fn an_apache_log_format_is_taken_as_it_stands() {
    let directive = r#"LogFormat "%v:%p %h %t \"%r\" %>s %D \"%{User-Agent}i\"" timed"#;
    let line = r#"shop.example:443 192.0.2.9 [07/Mar/2025:09:15:02 +0000] "POST /tin HTTP/1.1" 201 1500 "curl""#;
    let wanted = json!({ "level": "info", "duration": 1.5, "host": "shop.example", "client": "192.0.2.9", "path": "/tin", "user-agent": "curl" });
    assert_has(&drafted(directive, line), &wanted);

    let directive = r#"LogFormat "%{%d.%m.%Y %H:%M:%S}t %a %m %U%q %s %{ms}T""#;
    let row = drafted(directive, "07.03.2025 09:15:02 ::1 GET /jam?a=1 500 35");
    assert_has(
        &row,
        &json!({ "time": "2025-03-07T09:15:02Z", "level": "error", "duration": 35, "path": "/jam" }),
    );
    assert!(Draft::of("LogFormat \"%h").is_err_and(|error| error.message.contains("never closed")));
}

#[test]
fn a_preview_uses_the_chosen_year_and_zone() {
    let custom = CustomFormat::new(r"(?<time>\w+ \d+ \S+) (?<message>.*)", None).ok();
    let settings = Settings {
        custom,
        year: Some(2019),
        zone: "Europe/Berlin".parse().ok(),
        ..Settings::default()
    };
    let lines = ["Mar 07 10:15:02 lit".to_owned(), "?".to_owned()];
    let read = preview::read(&lines, &settings, &Setup::default(), Instant::EPOCH).unwrap();
    assert_eq!(read[0].as_ref().unwrap().time.unwrap().to_string(), "2019-03-07T09:15:02Z");
    assert!(read[1].is_none());
}
