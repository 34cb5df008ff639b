//! What cannot be read for sure is said to be so.

use futures::executor::block_on;
use serde_json::json;

use super::Engine;
use crate::engine::base::SourceId;
use crate::engine::input::settings::Settings;
use crate::engine::session::Options;

fn lines(line: &str) -> String {
    (1..=4).map(|second| line.replace("SS", &format!("0{second}")) + "\n").collect()
}

#[test]
fn what_looks_like_a_time_a_date_or_a_zone_is_read_or_warned_of() {
    for (line, wanted) in [
        ("X250307 09:15:SS.004 ERROR no gas", "dates, such as `X250307`"),
        ("Mawrth 07 09:15:SS oven no gas", "times, such as `09:15:01`"),
        ("ERROR a b c d e 2025|03|07 09h15mSS no gas", "times, such as `2025|03|07`"),
        ("２０２５年３月７日 ０９：１５：０２ エラー SS", "times, such as `０９：１５：０２`"),
        ("2025-03-07 09:15:SS IST ERROR no gas", "followed by `IST`"),
        ("2025-03-07 09:15:SS NPT [ERROR] no gas", "followed by `NPT`"),
        ("2025-03-07 09:15:SS Europe/Atlantis [ERROR] no gas", "followed by `Europe/Atlantis`"),
    ] {
        let warnings = Engine::of(&lines(line)).warnings();
        assert!(warnings.contains(wanted), "{line}: {warnings}");
    }
    for line in [
        "2025-03-07 09:15:SS MESZ ERROR no gas",
        "2025-03-07 09:15:SS GET /jam 200",
        "09:15:SS INFO lit",
    ] {
        assert_eq!(Engine::of(&lines(line)).warnings(), "", "{line}");
    }
}

#[test]
fn a_zone_that_is_given_ends_the_doubt() {
    let options = Options { zone: "Asia/Kolkata".parse().ok(), ..Options::default() };
    let engine =
        Engine::with(&[("a.log", lines("2025-03-07 14:45:SS IST ERROR no gas"))], options, 1, 0);
    assert_eq!(engine.warnings(), "");
    assert_eq!(engine.column("time")[0], "2025-03-07T09:15:01Z");
}

#[test]
fn numbers_on_an_unknown_scale_are_called_a_guess() {
    let unknown = Engine::of(&lines(r#"{"time":"2025-03-07T09:15:SSZ","level":2,"msg":"lit"}"#));
    assert!(unknown.warnings().contains("unknown scale, and were read as syslog's"));
    assert!(unknown.sources()[0]["guesses"].to_string().contains(r#""about":"levels""#));
    let pino = r#"{"level":30,"time":17413389SS000,"pid":1,"hostname":"a","msg":"lit"}"#;
    assert_eq!(Engine::of(&lines(pino)).warnings(), "");
}

#[test]
fn a_source_says_how_much_of_it_was_understood() {
    let levelled = lines("2025-03-07 09:15:SS INFO lit");
    let engine = Engine::of(&(levelled.clone() + "2025-03-07 09:15:09 swept\n"));
    assert_eq!(engine.sources()[0]["understood"], 0.8);
    assert_eq!(engine.warnings(), "");

    let engine = Engine::of(&(levelled + &"swept the floor\n".repeat(96)));
    assert_eq!(engine.sources()[0]["understood"], 0.04);
    assert!(engine.warnings().starts_with("4% of its records have a time, and 4% a level"));

    // syslog's files have no levels to miss.
    assert_eq!(Engine::of(&lines("Mar  7 09:15:SS ferry gate[1]: shut")).warnings(), "");
}

#[test]
fn a_year_moves_all_of_a_source_or_none_of_it() {
    let with_year = |text: &str| {
        let engine = Engine::of(text);
        let settings = Settings { year: Some(2019), ..Settings::default() };
        block_on(engine.0.loader.configure(SourceId::default(), settings));
        engine
    };
    let klog = super::klog('I', 1, "lit");
    assert_eq!(with_year(&klog).column("time"), json!(["2019-03-07T09:15:01Z"]));

    let mixed = with_year(&(klog + &super::etcd(2, "info", "lit", "")));
    assert_eq!(mixed.column("time"), json!(["2025-03-07T09:15:01Z", "2025-03-07T09:15:02Z"]));
    assert!(
        mixed.warnings().contains("not set to 2019, because records in it state theirs as 2025")
    );
}

#[test]
fn a_chosen_format_that_matches_nothing_warns() {
    let settings = Settings { format: Some("redis".to_owned()), ..Settings::default() };
    let options = Options { settings, ..Options::default() };
    let engine = Engine::with(&[("a.log", lines("INFO lit SS"))], options, 1, 0);
    assert!(engine.warnings().starts_with("The format `redis` matches none of 4 sampled lines"));
}

#[test]
fn a_window_that_is_too_large_is_not_called_damage() {
    // One frame with a window of 2 GiB, and one raw block of three bytes.
    let packed = b"\x28\xB5\x2F\xFD\x00\xA8\x19\x00\x00ab\n";
    let error = Engine::open(&[("a.zst", packed)]).sources()[0]["error"].to_string();
    assert!(
        error.contains("`zstd --long` and a window of 2 GiB") && !error.contains("damaged"),
        "{error}"
    );
}
