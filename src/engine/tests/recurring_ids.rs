//! Ids that no name explains, which are those of requests if they recur across sources.

use serde_json::json;
use xxhash_rust::xxh3::xxh3_128;

use super::Engine;
use crate::engine::report::Investigation;
use crate::engine::session::Options;

const REQUESTS: u32 = 60;
const USERS: u32 = 7;

fn uuid(kind: &str, number: u32) -> String {
    let hex = format!("{:032x}", xxh3_128(format!("{kind}{number}").as_bytes()));
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}

/// A line for each request, three seconds apart.
fn log(message: impl Fn(u32) -> String) -> String {
    let line = |number: u32| {
        let (minute, second) = (number / 20, number % 20 * 3);
        format!("2025-03-07 09:{minute:02}:{second:02}.100 INFO {}\n", message(number))
    };
    (0..REQUESTS).map(line).collect()
}

/// Both have the ids of users and of orders, and the oven those of its trays too.
pub fn shop_and_oven() -> [String; 2] {
    let user = |number| uuid("user", number % USERS);
    [
        log(|at| format!("user {} placed order {}", user(at), uuid("order", at))),
        log(|at| {
            format!("tray {} bakes {} for user {}", uuid("tray", at), uuid("order", at), user(at))
        }),
    ]
}

fn sources_of(engine: &Engine, id: &str) -> Vec<serde_json::Value> {
    let rows = engine.rows(&format!("@request=\"{id}\" | fields source"));
    rows.into_iter().map(|mut row| row["source"].take()).collect()
}

#[test]
fn the_id_that_recurs_briefly_is_the_request_and_not_the_user_or_the_tray() {
    let [shop, oven] = shop_and_oven();
    let files = [("shop.log", shop), ("oven.log", oven)];
    let split = Engine::with(&files, Options { block_bytes: 512, ..Options::default() }, 3, 0);
    for engine in [Engine::open(&files), split] {
        assert_eq!(sources_of(&engine, &uuid("order", 9)), ["shop.log", "oven.log"]);
        let counts =
            engine.rows("@request=* | stats count() as lines, distinct(@request) as requests");
        assert_eq!(counts, [json!({ "lines": 2 * REQUESTS, "requests": REQUESTS })]);
    }
}

#[test]
fn a_rare_line_has_its_id_after_a_word_that_was_not_seen() {
    let [shop, mut oven] = shop_and_oven();
    oven += &format!(
        "2025-03-07 09:09:00.000 ERROR user {} lost {}\n",
        uuid("user", 1),
        uuid("order", 99)
    );
    let engine = Engine::open(&[("shop.log", shop), ("oven.log", oven)]);
    assert_eq!(sources_of(&engine, &uuid("order", 99)), ["oven.log"]);
}

#[test]
fn an_id_that_one_source_names_is_known_in_another() {
    let id = |number| format!("k{}z", &uuid("order", number)[..8]);
    let proxy = log(|at| format!("served request_id={}", id(at)));
    let oven = log(|at| format!("heating ({}) in chamber-01", id(at)));
    let engine = Engine::open(&[("proxy.log", proxy), ("oven.log", oven)]);
    assert_eq!(sources_of(&engine, &id(9)), ["proxy.log", "oven.log"]);
}

#[test]
fn the_components_of_one_file_count_as_sources() {
    let [shop, oven] = shop_and_oven();
    let pairs = shop.lines().zip(oven.lines());
    let mixed: String = pairs.map(|(a, b)| format!("shop-1  | {a}\noven-1  | {b}\n")).collect();
    assert_eq!(sources_of(&Engine::of(&mixed), &uuid("order", 9)).len(), 2);
}

#[test]
fn ids_that_last_or_stay_in_one_source_are_no_requests() {
    let [shop, _] = shop_and_oven();
    let mailer =
        log(|at| format!("mail {} to user {}", uuid("mail", at), uuid("user", at % USERS)));
    let engine = Engine::open(&[("shop.log", shop), ("mailer.log", mailer)]);
    assert_eq!(engine.rows("@request=*").len(), 0);
}

#[test]
fn the_names_of_devices_are_no_requests() {
    for (prefix, count) in [("disk", 20), ("veth", REQUESTS)] {
        let name = |at| format!("{prefix}{}", &uuid("device", at)[..8]);
        let device = |at| if at < count { name(at) } else { String::new() };
        let manager = log(|at| format!("new device {}", device(at)));
        let switch = log(|at| format!("added port {}", device(at)));
        let engine = Engine::open(&[("manager.log", manager), ("switch.log", switch)]);
        assert_eq!(engine.rows("@request=*").len(), 0, "{prefix}");
    }
}

#[test]
fn an_id_may_start_like_the_name_of_a_device() {
    let id = |at| format!("tape_{}", &uuid("order", at)[..8]);
    let shop = log(|at| format!("took order {}", id(at)));
    let oven = log(|at| format!("baking {}", id(at)));
    let engine = Engine::open(&[("shop.log", shop), ("oven.log", oven)]);
    assert_eq!(sources_of(&engine, &id(9)), ["shop.log", "oven.log"]);
}

#[test]
fn a_report_keeps_what_was_learnt() {
    let [shop, oven] = shop_and_oven();
    let engine = Engine::open(&[("shop.log", shop), ("oven.log", oven)]);
    let report = engine.report(Investigation::default(), false).unwrap();
    let saved = Engine::open(&[("report.html", &report)]);
    assert_eq!(sources_of(&saved, &uuid("order", 9)), ["shop.log", "oven.log"]);
}
