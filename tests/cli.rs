//! The command line, on real logs. Those that may not be copied are read from `../shared` where it exists.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};

fn run(args: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_logfall")).args(args).output().unwrap()
}

fn list(key: &str, args: &[&str]) -> Vec<Value> {
    let output = run(&[args, &["--json"]].concat());
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice::<Value>(&output.stdout).unwrap()[key].as_array().unwrap().clone()
}

fn rows(query: &str, file: &str) -> Vec<Value> {
    list("rows", &["query", query, file])
}

fn read_json(path: &str) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

fn millis(time: &Value) -> Option<i64> {
    Some(chrono::DateTime::parse_from_rfc3339(time.as_str()?).unwrap().timestamp_millis())
}

fn shared(path: &str) -> Option<String> {
    let path = format!("../shared/logs/{path}");
    let found = Path::new(&path).exists();
    if !found {
        eprintln!("skipped: {path} is not here");
    }
    found.then_some(path)
}

fn counts(field: &str, file: &str) -> Value {
    rows(&format!("| top {field}"), file)
        .iter()
        .map(|row| (row[field].as_str().unwrap().to_owned(), row["count"].clone()))
        .collect()
}

#[test]
fn awkward_files_read_as_expected() {
    for (name, expected) in read_json("tests/fixtures/awkward/expected.json").as_object().unwrap() {
        let rows = list(
            "rows",
            &[
                "query",
                "| sort record",
                &format!("tests/fixtures/awkward/{name}"),
                "--year",
                "2025",
            ],
        );
        let each = |key: &str| expected[key].as_array().into_iter().flatten();
        let row = |item: &Value| &rows[item["record"].as_u64().unwrap() as usize];
        assert_eq!(
            rows.iter().map(|row| millis(&row["time"])).collect::<Vec<_>>(),
            each("times").map(millis).collect::<Vec<_>>(),
            "{name}"
        );
        assert!(each("levels").zip(&rows).all(|(level, row)| row["level"] == *level), "{name}");
        assert!(
            each("contains").all(|item| row(item)["raw"]
                .as_str()
                .unwrap()
                .contains(item["text"].as_str().unwrap())),
            "{name}"
        );
        assert!(
            each("fields")
                .all(|item| row(item)["fields"][item["name"].as_str().unwrap()] == item["value"]),
            "{name}"
        );
    }
}

#[test]
fn every_injected_fault_is_found_with_its_cause_and_nothing_else() {
    let causes = json!({ "disk": "etcd-disk", "freeze": "etcd-unresponsive", "slow-webhook": "webhook", "big-list": "large-read", "dead-webhook": null });
    for (folder, consequence) in
        [("example", "leader-lost"), ("tests/fixtures/incident-three-members", "election")]
    {
        let (consequences, mut found): (Vec<_>, Vec<_>) = list("findings", &["findings", folder])
            .into_iter()
            .filter(|finding| finding["severity"] != "info")
            .partition(|finding| finding["caused_by"].is_string());
        assert_eq!(
            consequences.iter().map(|finding| &finding["kind"]).collect::<Vec<_>>(),
            [consequence]
        );
        found.sort_by_key(|finding| millis(&finding["start"]));
        let faults = read_json(&format!("{folder}/faults.json"));
        assert_eq!(found.len(), faults.as_array().unwrap().len());
        for (finding, fault) in found.iter().zip(faults.as_array().unwrap()) {
            assert_eq!(finding["cause"], causes[fault["fault"].as_str().unwrap()]);
            assert!(
                (millis(&fault["start"])..millis(&fault["end"]))
                    .contains(&millis(&finding["start"])),
                "{finding}"
            );
        }
    }
}

#[test]
fn control_plane_logs_read_as_expected() {
    let Some(folder) = shared("control-plane") else { return };
    for (name, expected) in read_json(&format!("{folder}/expected.json")).as_object().unwrap() {
        let file = &format!("{folder}/{name}");
        let source = &list("sources", &["sources", file])[0];
        assert!(
            ["records", "first", "last"].iter().all(|key| source[key] == expected[key]),
            "{source}"
        );
        assert_eq!(counts("level", file), expected["levels"]);
        assert_eq!(
            rows("trace=* | stats count(), max(duration) as most", file),
            [json!({ "count": expected["traces"], "most": expected["slowest_trace_ms"] })]
        );
        assert_eq!(counts("verb", file), *expected.get("traces_by_verb").unwrap_or(&json!({})));
        for (phrase, count) in expected["records_containing"].as_object().unwrap() {
            assert_eq!(rows(&format!("\"{phrase}\""), file).len(), *count);
        }
        let middle = millis(&expected["longest_run_of_overlapping_traces"]["start"])
            .map(|start| start + 200);
        assert!(
            list("findings", &["findings", file]).iter().any(|finding| finding["kind"] == "stall"
                && (millis(&finding["start"])..millis(&finding["end"])).contains(&middle))
        );
    }
}

#[test]
fn patterns_and_levels_agree_with_loghub() {
    let Some(folder) = shared("public/loghub") else { return };
    let accuracy = |name: &str| {
        let truth = std::fs::read_to_string(format!("{folder}/{name}_2k.truth.tsv")).unwrap();
        let (mut ours, mut theirs) =
            (BTreeMap::<String, BTreeSet<usize>>::new(), BTreeMap::<&str, BTreeSet<usize>>::new());
        for (at, (row, line)) in
            rows("| sort line | fields level, pattern", &format!("{folder}/{name}_2k.log"))
                .iter()
                .zip(truth.lines().skip(1))
                .enumerate()
        {
            let cells: Vec<&str> = line.split('\t').collect();
            assert_eq!(
                row["level"],
                json!(cells.get(2).map(|level| {
                    level.to_lowercase().replace("notice", "info").replace("warning", "warn")
                })),
                "{name}: {line}"
            );
            ours.entry(row["pattern"].to_string()).or_default().insert(at);
            theirs.entry(cells[1]).or_default().insert(at);
        }
        ours.values()
            .filter(|group| theirs.values().any(|other| other == *group))
            .map(BTreeSet::len)
            .sum::<usize>() as f64
            / 2000.0
    };
    let accuracies =
        ["Apache", "HDFS", "Linux", "OpenSSH", "OpenStack", "Proxifier", "Spark", "Zookeeper"]
            .map(accuracy);
    assert!(accuracies.iter().sum::<f64>() / 8.0 > 0.95, "{accuracies:?}");
}

#[test]
fn a_format_of_ones_own_is_read_and_controls_never_reach_the_terminal() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "W|07.03.25 09h15|oven|too\x07 hot\n").unwrap();
    let regex = r"^(?<level>.)\|(?<time>[^|]+)\|(?<unit>\w+)\|(?<message>.*)";
    let output = run(&[
        "query",
        "",
        file.path().to_str().unwrap(),
        "--regex",
        regex,
        "--time-layout",
        "%d.%m.%y %Hh%M",
        "--shift",
        "1s",
    ]);
    assert_eq!(
        String::from_utf8(output.stdout).unwrap(),
        "2025-03-07T09:15:01.000Z warn  too\\u{7} hot unit=oven\n"
    );
}
