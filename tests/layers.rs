//! Dependencies point inward, and within the engine downward. See `docs/architecture.md`.

use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

/// From the bottom up. Each may use only those before it.
const LAYERS: [&str; 13] = [
    "base", "format", "input", "index", "query", "analysis", "systems", "output", "report",
    "protocol", "shard", "session", "notebook",
];

/// The path and the code of each Rust file in `module`, without its tests and comments.
fn code_of(module: &str) -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module);
    let root = if folder.is_dir() { folder } else { folder.with_extension("rs") };
    let mut files = Vec::new();
    let is_not_tests = |entry: &walkdir::DirEntry| entry.path().file_stem().unwrap() != "tests";
    for entry in WalkDir::new(root).into_iter().filter_entry(is_not_tests) {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let lines = before_tests.lines().filter(|line| !line.trim_start().starts_with("//"));
            files.push((path.display().to_string(), lines.collect::<Vec<_>>().join("\n")));
        }
    }
    assert!(!files.is_empty(), "{module} has no files");
    files
}

fn assert_never_uses(module: &str, forbidden: &str) {
    let forbidden = Regex::new(forbidden).unwrap();
    for (path, code) in code_of(module) {
        if let Some(found) = forbidden.find(&code) {
            panic!("{path} must not use `{}`", found.as_str());
        }
    }
}

#[test]
fn each_layer_of_the_engine_uses_only_those_below_it() {
    for (height, layer) in LAYERS.iter().enumerate() {
        let above = [&LAYERS[height + 1..], &["testing"]].concat().join("|");
        // A path from the engine's top, be it written whole, in braces, or by way of `super`.
        let forbidden = format!(r"(?:engine|super::super)::(?:\{{[^;]*\b)?(?:{above})\b");
        assert_never_uses(&format!("engine/{layer}"), &forbidden);
    }
}

#[test]
fn every_module_of_the_engine_is_a_layer() {
    let engine = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/engine");
    for entry in fs::read_dir(engine).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let is_known = LAYERS.contains(&name) || ["mod", "testing", "tests"].contains(&name);
        assert!(is_known, "give `{name}` a place among the layers");
    }
}

#[test]
fn the_engine_knows_no_browser_file_or_clock() {
    assert_never_uses("engine", r"crate::(?:ui|worker|cli)\b");
    assert_never_uses("engine", r"\b(?:web_sys|js_sys|wasm_bindgen|gloo|yew)::");
    assert_never_uses("engine", r"\bstd::(?:fs|thread|time)\b");
}

#[test]
fn the_page_and_the_command_line_know_nothing_of_each_other() {
    assert_never_uses("worker", r"crate::(?:ui|cli)\b|\byew::");
    assert_never_uses("ui", r"crate::cli\b");
    assert_never_uses("cli", r"crate::(?:ui|worker)\b");
}

#[test]
fn the_analysis_knows_no_particular_system() {
    assert_never_uses("engine/analysis", r"(?i)etcd|kube");
}
