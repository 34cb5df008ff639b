//! The command line, on real logs.
//!
//! Logs that may not be copied are read from `../shared`. Their tests are ignored unless they are
//! asked for, which `scripts/test` does where that folder exists.

use std::collections::{BTreeMap, BTreeSet};
use std::process::{Command, Output};

use serde_json::{Value, json};

const SHARED_LOGS: &str = "../shared/logs";

fn run(args: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_logfall")).args(args).output().unwrap()
}

/// The list under `key` in a command's JSON.
fn list(key: &str, args: &[&str]) -> Vec<Value> {
    let output = run(&[args, &["--json"]].concat());
    assert!(output.status.success(), "{output:?}");
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
    answer[key].as_array().unwrap().clone()
}

fn rows(query: &str, file: &str) -> Vec<Value> {
    list("rows", &["query", query, file])
}

fn findings(path: &str) -> Vec<Value> {
    list("findings", &["findings", path])
}

fn read_json(path: &str) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

/// The items of a list that may be absent.
fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn millis(time: &Value) -> Option<i64> {
    let time = chrono::DateTime::parse_from_rfc3339(time.as_str()?).unwrap();
    Some(time.timestamp_millis())
}

/// Whether `time` is between the `start` and the `end` of a fault or a finding.
fn covers(interval: &Value, time: i64) -> bool {
    (millis(&interval["start"])..millis(&interval["end"])).contains(&Some(time))
}

/// An object with the number of records for each value of `field`.
fn counts(field: &str, file: &str) -> Value {
    let rows = rows(&format!("| top {field}"), file);
    rows.iter().map(|row| (text(&row[field]), row["count"].clone())).collect()
}

#[test]
fn awkward_and_reported_files_read_as_expected() {
    for folder in ["tests/fixtures/awkward", "tests/fixtures/reported"] {
        let expectations = read_json(&format!("{folder}/expected.json"));
        for (name, expected) in expectations.as_object().unwrap() {
            assert_reads_as(&format!("{folder}/{name}"), expected);
        }
    }
}

fn assert_reads_as(file: &str, expected: &Value) {
    let rows = list("rows", &["query", "| sort record", file, "--year", "2025"]);
    let row_of = |item: &Value| &rows[item["record"].as_u64().unwrap() as usize];

    assert_eq!(rows.len(), expected["records"], "{file}");
    for (row, time) in rows.iter().zip(items(&expected["times"])) {
        assert_eq!(millis(&row["time"]), millis(time), "{row}");
    }
    for (row, level) in rows.iter().zip(items(&expected["levels"])) {
        assert_eq!(row["level"], *level, "{row}");
    }
    for (row, duration) in rows.iter().zip(items(&expected["durations"])) {
        assert_eq!(row["duration"].as_f64(), duration.as_f64(), "{row}");
    }
    for item in items(&expected["contains"]) {
        assert!(text(&row_of(item)["raw"]).contains(text(&item["text"])), "{file}: {item}");
    }
    for item in items(&expected["fields"]) {
        assert_eq!(row_of(item)["fields"][text(&item["name"])], item["value"], "{file}");
    }
    for item in items(&expected["values"]) {
        let mut values = row_of(item)["fields"].as_object().unwrap().values();
        assert!(values.any(|value| *value == item["value"]), "{file}: {item}");
    }
}

#[test]
fn a_setup_adds_formats_and_a_bad_one_is_named() {
    let log = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&log, "07.03.2025 09h15m02 <H> 3: baked for 40\n").unwrap();
    let file = log.path().to_str().unwrap();
    for choice in [&[][..], &["--format", "oven"]] {
        let args = [&["sources", file, "--setup", "tests/fixtures/setup-1.toml"], choice].concat();
        assert_eq!(list("sources", &args)[0]["format"], "oven");
    }
    let output = run(&["sources", file, "--setup", "Cargo.toml"]);
    assert_eq!(output.status.code(), Some(2));
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("The setup Cargo.toml cannot be used")
    );
}

#[test]
fn every_injected_fault_is_found_with_its_cause_and_nothing_else() {
    let cause_of_fault = json!({
        "disk": "etcd-disk",
        "freeze": "etcd-unresponsive",
        "slow-webhook": "webhook",
        "big-list": "large-read",
        "dead-webhook": null,
    });
    let incidents =
        [("example", "leader-lost"), ("tests/fixtures/incident-three-members", "election")];
    for (folder, consequence) in incidents {
        let mut findings = findings(folder);
        findings.retain(|finding| finding["severity"] != "info");
        let (consequences, mut roots): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(|finding| finding["caused_by"].is_string());
        let kinds: Vec<_> = consequences.iter().map(|finding| &finding["kind"]).collect();
        assert_eq!(kinds, [consequence]);

        roots.sort_by_key(|finding| millis(&finding["start"]));
        let faults = read_json(&format!("{folder}/faults.json"));
        assert_eq!(roots.len(), items(&faults).len());
        for (finding, fault) in roots.iter().zip(items(&faults)) {
            assert_eq!(finding["cause"], cause_of_fault[text(&fault["fault"])]);
            assert!(covers(fault, millis(&finding["start"]).unwrap()), "{finding}");
        }
    }
}

#[test]
#[ignore = "needs ../shared/logs"]
fn control_plane_logs_read_as_expected() {
    let folder = format!("{SHARED_LOGS}/control-plane");
    let expectations = read_json(&format!("{folder}/expected.json"));
    for (name, expected) in expectations.as_object().unwrap() {
        let file = &format!("{folder}/{name}");
        let source = &list("sources", &["sources", file])[0];
        for key in ["records", "first", "last"] {
            assert_eq!(source[key], expected[key], "{source}");
        }
        assert_eq!(counts("level", file), expected["levels"]);
        assert_eq!(
            rows("trace=* | stats count(), max(duration) as most", file),
            [json!({ "count": expected["traces"], "most": expected["slowest_trace_ms"] })]
        );
        assert_eq!(counts("verb", file), *expected.get("traces_by_verb").unwrap_or(&json!({})));
        for (phrase, count) in expected["records_containing"].as_object().unwrap() {
            assert_eq!(rows(&format!("\"{phrase}\""), file).len(), *count);
        }

        let stall_start = millis(&expected["longest_run_of_overlapping_traces"]["start"]).unwrap();
        let within_stall = stall_start + 200;
        let is_that_stall =
            |finding: &Value| finding["kind"] == "stall" && covers(finding, within_stall);
        assert!(findings(file).iter().any(is_that_stall), "{name}");
    }
}

/// Checks the levels of one of Loghub's samples, and returns the share of its lines whose pattern
/// groups exactly the lines that Loghub's template does.
fn grouping_accuracy(system: &str) -> f64 {
    let stem = format!("{SHARED_LOGS}/public/loghub/{system}_2k");
    let truth = std::fs::read_to_string(format!("{stem}.truth.tsv")).unwrap();
    let truth_lines: Vec<&str> = truth.lines().skip(1).collect();
    let rows = rows("| sort line | fields level, pattern", &format!("{stem}.log"));

    let mut by_pattern = BTreeMap::<String, BTreeSet<usize>>::new();
    let mut by_template = BTreeMap::<&str, BTreeSet<usize>>::new();
    for (number, (row, line)) in rows.iter().zip(&truth_lines).enumerate() {
        let cells: Vec<&str> = line.split('\t').collect();
        let level = cells.get(2).map(|level| level.to_lowercase());
        let level = level.map(|level| level.replace("notice", "info").replace("warning", "warn"));
        assert_eq!(row["level"], json!(level), "{system}: {line}");
        by_pattern.entry(row["pattern"].to_string()).or_default().insert(number);
        by_template.entry(cells[1]).or_default().insert(number);
    }

    let true_groups: BTreeSet<_> = by_template.values().collect();
    let right_groups = by_pattern.values().filter(|group| true_groups.contains(group));
    let right_lines: usize = right_groups.map(BTreeSet::len).sum();
    right_lines as f64 / truth_lines.len() as f64
}

#[test]
#[ignore = "needs ../shared/logs"]
fn patterns_and_levels_agree_with_loghub() {
    let systems =
        ["Apache", "HDFS", "Linux", "OpenSSH", "OpenStack", "Proxifier", "Spark", "Zookeeper"];
    let accuracies = systems.map(grouping_accuracy);
    let mean = accuracies.iter().sum::<f64>() / systems.len() as f64;
    assert!(mean > 0.95, "{accuracies:?}");
}

#[test]
fn a_format_of_ones_own_is_read_and_controls_never_reach_the_terminal() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "W|07.03.25 09h15|oven|too\x07 hot\n").unwrap();
    let query = ["query", "", file.path().to_str().unwrap(), "--shift", "1s"];
    let regex = r"^(?<level>.)\|(?<time>[^|]+)\|(?<unit>\w+)\|(?<message>.*)";
    let format = ["--regex", regex, "--time-layout", "%d.%m.%y %Hh%M"];
    let output = run(&[&query[..], &format].concat());
    assert_eq!(
        String::from_utf8(output.stdout).unwrap(),
        "2025-03-07T09:15:01.000Z warn  too\\u{7} hot unit=oven\n"
    );
}

#[test]
fn an_encoding_is_chosen_by_any_of_its_labels() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, b"2025-03-07 09:15:02 WARN \xEF\xE5\xF7\xFC\n").unwrap();
    let path = file.path().to_str().unwrap();
    let rows = list("rows", &["query", "", path, "--encoding", "CP1251"]);
    assert_eq!(rows[0]["message"], "печь");

    let refused = run(&["sources", path, "--encoding", "klingon"]);
    assert_eq!(refused.status.code(), Some(2));
    assert!(String::from_utf8(refused.stderr).unwrap().contains("not an encoding"));
}
