//! The component and the instance of each record, and the labels of sources.

use serde_json::json;

use super::Engine;

#[test]
fn a_record_is_of_its_own_service_or_else_of_its_file() {
    let own =
        |service| format!(r#"{{"time":"2025-03-07T09:15:02Z","service":"{service}","msg":"up"}}"#);
    let engine = Engine::of(&[own("oven"), own("mill")].join("\n"));
    assert_eq!(engine.column("@component"), json!(["oven", "mill"]));

    let engine = Engine::open(&[("shop-2.log", "2025-03-07 09:15:02 INFO up\n")]);
    assert_eq!(
        engine.rows("| fields @component, @instance"),
        [json!({"@component": "shop", "@instance": "shop-2"})]
    );
}

#[test]
fn the_path_in_a_bundle_gives_fields_and_a_short_label() {
    let path = |pod| format!("gather/namespaces/bakery/pods/{pod}/oven/oven/logs/previous.log");
    let engine = Engine::open(&[
        (&*path("oven-7d9f8b6c5-x2k4p"), "2025-03-07 09:15:02 INFO up\n"),
        (&*path("oven-7d9f8b6c5-b5n7q"), "2025-03-07 09:15:03 INFO up\n"),
    ]);
    assert_eq!(engine.rows("namespace=bakery container=oven @component=oven").len(), 2);
    let sources = engine.sources();
    assert_eq!(sources[0]["label"], "oven-x2k4p (previous)");
    assert_eq!(sources[1]["label"], "oven-b5n7q (previous)");
}
