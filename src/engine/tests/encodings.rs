//! Logs in other encodings than UTF-8 give the text that was written.

use serde_json::{Value, json};

use super::Engine;
use crate::engine::input::settings::Settings;
use crate::engine::session::Options;

/// The second bytes of 表, 能 and ソ are backslashes in Shift JIS.
const JAPANESE: &str = "一覧を表示できません。この機能は使えないリソースの表";
const RUSSIAN: &str = "Не удалось открыть печь, повторная попытка через минуту";
const CHINESE: &str = "无法连接到数据库，请稍后重新尝试这个操作";

fn log_of(message: &str) -> String {
    (10..40).map(|second| format!("2025-03-07 09:15:{second} WARN {message}\n")).collect()
}

fn encode(text: &str, label: &str) -> Vec<u8> {
    let encoding = encoding_rs::Encoding::for_label(label.as_bytes()).unwrap();
    let (bytes, _, had_errors) = encoding.encode(text);
    assert!(!had_errors);
    bytes.into_owned()
}

fn open_as(bytes: &[u8], label: &str) -> Engine {
    let settings = Settings { encoding: Some(label.parse().unwrap()), ..Settings::default() };
    Engine::with(&[("a.log", bytes)], Options { settings, ..Options::default() }, 2, usize::MAX)
}

fn assert_messages(engine: &Engine, message: &str, count: usize) {
    let expected: Vec<Value> = vec![json!({ "message": message }); count];
    assert_eq!(engine.rows("| fields message"), expected);
}

fn shown_encoding(engine: &Engine) -> String {
    let snapshot = engine.0.snapshot();
    let guesses = &snapshot.sources[0].guesses;
    guesses.iter().find(|guess| guess.about == "encoding").unwrap().value.clone()
}

#[test]
fn a_legacy_encoding_is_guessed_and_shown() {
    for (label, message) in [("shift_jis", JAPANESE), ("windows-1251", RUSSIAN), ("gbk", CHINESE)] {
        let files = [("a.log", encode(&log_of(message), label))];
        let left_in_file = Options { block_bytes: 256, copied_bytes: 0, ..Options::default() };
        for options in [Options::default(), left_in_file] {
            let engine = Engine::with(&files, options, 2, 0);
            assert_eq!(shown_encoding(&engine), label);
            assert_messages(&engine, message, 30);
        }
    }
}

#[test]
fn a_json_document_is_decoded_before_it_is_split() {
    let record = json!({ "time": "2025-03-07T09:15:02Z", "msg": JAPANESE });
    let document = serde_json::to_string_pretty(&[&record; 3]).unwrap();
    assert_messages(&Engine::open(&[("a.json", encode(&document, "shift_jis"))]), JAPANESE, 3);
}

#[test]
fn a_chosen_encoding_is_used() {
    for (label, message) in [("iso-2022-jp", JAPANESE), ("koi8-r", RUSSIAN)] {
        assert_messages(&open_as(&encode(&log_of(message), label), label), message, 30);
    }
}

#[test]
fn a_byte_that_is_not_valid_is_replaced() {
    let log = b"2025-03-07 09:15:02 WARN caf\xC3\xA9 \xFF shut\n";
    assert_messages(&open_as(log, "utf-8"), "café \u{fffd} shut", 1);
}

#[test]
fn utf_16_without_a_mark_opens_and_asks_for_its_encoding() {
    let log = log_of("the oven is cold").replace('\n', "\r\n");
    let little: Vec<u8> = log.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = log.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for (label, bytes) in [("utf-16le", little), ("utf-16be", big)] {
        let guessed = Engine::open(&[("a.log", &bytes)]);
        assert_messages(&guessed, "the oven is cold", 30);
        assert!(guessed.sources()[0]["warnings"].to_string().contains(label));

        let chosen = open_as(&bytes, label);
        assert_messages(&chosen, "the oven is cold", 30);
        assert!(!chosen.sources()[0]["warnings"].to_string().contains(label));
    }
}
