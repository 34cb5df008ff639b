//! One log, packed, wrapped and encoded in every way, gives the same records each time.

use std::io::{Cursor, Write};

use serde_json::{Value, json};

use super::{Engine, logs};

const TIME: &str = "2025-03-07T09:15:30.000000000Z";

fn records(bytes: &[u8]) -> Vec<Value> {
    let rows = Engine::open(&[("unnamed", bytes)]).rows("");
    rows.iter()
        .map(|row| {
            json!([
                row["time"],
                row["level"],
                row["message"],
                row["duration"],
                row["raw"],
                row["steps"]
            ])
        })
        .collect()
}

fn wrap(log: &str, wrapper: impl Fn(&str) -> String) -> String {
    log.lines().map(|line| wrapper(line) + "\n").collect()
}

fn halves(line: &str) -> (&str, &str) {
    line.split_at(line.char_indices().nth(12).map_or(0, |(at, _)| at))
}

pub fn cri(log: &str) -> String {
    wrap(log, |line| {
        format!("{TIME} stderr P {}\n{TIME} stderr F {}", halves(line).0, halves(line).1)
    })
}

fn docker(log: &str) -> String {
    let piece = |text: String| json!({ "log": text, "stream": "stderr", "time": TIME });
    wrap(log, |line| {
        format!("{}\n{}", piece(halves(line).0.to_owned()), piece(format!("{}\n", halves(line).1)))
    })
}

fn through<W: Write>(mut writer: W, bytes: &[u8]) -> W {
    writer.write_all(bytes).unwrap();
    writer
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    through(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()), bytes)
        .finish()
        .unwrap()
}

fn tar(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

fn zip(name: &str, bytes: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    through(archive, bytes).finish().unwrap().into_inner()
}

fn assert_same(log: &str, variants: Vec<(&str, Vec<u8>)>) {
    let clean = records(log.as_bytes());
    assert_eq!(clean.len(), 30);
    let wrong: Vec<_> = variants
        .into_iter()
        .filter(|(_, bytes)| records(bytes) != clean)
        .map(|(name, _)| name)
        .collect();
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
fn packing_changes_nothing() {
    let log = logs::mixed(6);
    let (bytes, (first, second)) = (log.as_bytes(), log.as_bytes().split_at(700));
    let zstd = |bytes| {
        ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest)
    };
    assert_same(&log, vec![
        ("gzip", [gzip(first), gzip(second)].concat()),
        ("zstd", [zstd(first), zstd(second)].concat()),
        ("xz", through(lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(1)).unwrap(), bytes).finish().unwrap()),
        ("bzip2", through(bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast()), bytes).finish().unwrap()),
        ("nested", gzip(&tar(&[("n/a.zip", &zip("a.gz", &gzip(bytes)))]))),
        ("bundle", tar(&[("a.log", bytes), ("copy.log", bytes), ("pod.yaml", b"kind: Pod\n"), ("a.png", b"\x89PNG")])),
        ("minikube", format!("==> kube-apiserver [1a] <==\n{log}\n==> empty <==\n").into()),
        ("cluster-info", format!("{{\n    \"kind\": \"NodeList\"\n}}\n==== START logs for container c of pod n/p ====\n{log}==== END logs for container c of pod n/p ====\n").into()),
    ]);
}

#[test]
fn a_json_document_in_a_bundle_needs_more_than_dates() {
    let document = |key: &str| {
        let object = json!({ key: "2025-03-07T09:15:02Z", "oven": "top" });
        serde_json::to_vec_pretty(&json!([object, object])).unwrap()
    };
    let bundle = tar(&[("plan.json", &document("start")), ("trail.json", &document("eventTime"))]);
    let sources = Engine::open(&[("bundle.tar", &bundle)]).sources();
    assert_eq!(sources[0]["skipped"], "it does not look like a log");
    assert_eq!(sources[1]["records"], 2);
    assert_eq!(Engine::open(&[("plan.json", &document("start"))]).rows("").len(), 2);
}

#[test]
fn encoding_changes_nothing() {
    let log = logs::mixed(6);
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    assert_same(
        &log,
        vec![
            ("bom", format!("\u{feff}{log}").into()),
            (
                "utf-16le",
                utf16(&format!("\u{feff}{}", log.replace('\n', "\r\n")), u16::to_le_bytes),
            ),
            ("utf-16be", utf16(&format!("\u{feff}{log}"), u16::to_be_bytes)),
            ("windows-1252", log.chars().map(|c| c as u8).collect()),
            ("crlf", log.replace('\n', "\r\n").into()),
            ("cr", log.replace('\n', "\r").into()),
            ("no last newline", log.trim_end().into()),
            (
                "nul",
                format!("{}{}", "\0".repeat(5000), log.replacen("\nW", "\n\0\0\0\0W", 1)).into(),
            ),
            (
                "colour",
                wrap(&log, |line| format!("\x1b[32m{}\x1b[0m{}", halves(line).0, halves(line).1))
                    .into(),
            ),
        ],
    );
}

#[test]
fn wrapping_changes_nothing() {
    let log = logs::mixed(6);
    let prefixed = |prefix: &str| wrap(&log, |line| format!("{prefix}{line}")).into_bytes();
    let events: Vec<Value> = log
        .lines()
        .map(|line| json!({ "timestamp": 1_741_338_930_000_u64, "message": line }))
        .collect();
    assert_same(
        &log,
        vec![
            ("cri", cri(&log).into()),
            ("docker", docker(&log).into()),
            ("timestamps", prefixed(&format!("{TIME} "))),
            ("prefix", prefixed(&format!("[pod/api-1/api] {TIME} "))),
            ("compose", prefixed("api-1  | ")),
            ("stern", prefixed("api-1 api ")),
            ("journalctl", prefixed("Mar 07 09:15:30 n1 api[7]: ")),
            ("journalctl iso", prefixed("2025-03-07T09:15:30+0000 n1 api[7]: ")),
            ("rfc 5424", prefixed("<30>1 2025-03-07T09:15:30Z n1 api 7 - - ")),
            ("github", prefixed("test\tRun\t2025-03-07T09:15:30.0000000Z ")),
            (
                "journald",
                wrap(&log, |line| {
                    json!({ "MESSAGE": line, "__REALTIME_TIMESTAMP": "1741338930000000", "PRIORITY": "6" }).to_string()
                })
                .into(),
            ),
            (
                "google",
                wrap(&log, |line| json!({ "textPayload": line, "timestamp": TIME, "severity": "ERROR" }).to_string())
                    .into(),
            ),
            ("cloudwatch", serde_json::to_vec_pretty(&json!({ "events": events, "nextToken": "f/1" })).unwrap()),
            ("stacked", wrap(&cri(&log), |line| format!("node-1 | {line}")).into()),
        ],
    );
}

#[test]
fn a_search_sees_the_lines_and_not_their_wrappers() {
    const LOG: &str = "2025-03-07 09:15:02 INFO oven=3 is lit\n\
                       2025-03-07 09:15:03 ERROR \"rye\" is burnt\n\
                       \tat bake(Oven.java:7)\n\
                       \n\
                       2025-03-07 09:15:04 INFO stderr is quiet, and the RYE is out\n";
    let in_cri = |line: &str| format!("{TIME} stderr F {line}");
    let in_docker = |line: &str| {
        let object = json!({ "log": format!("{line}\n"), "stream": "stderr", "time": TIME });
        object.to_string().replace('=', r"\u003d")
    };
    let coloured = LOG.replace("burnt", "bur\x1b[0mnt");
    let forms = [
        wrap(LOG, in_cri),
        wrap(LOG, in_docker),
        wrap(&wrap(LOG, in_cri), in_docker),
        wrap(&coloured, in_docker),
    ];
    let searches = [
        ("rye", json!([2, 3])),
        ("burnt", json!([2])),
        ("oven.java", json!([2])),
        ("stderr", json!([3])),
        (r#""oven=3""#, json!([1])),
        (r#""\"rye\" is""#, json!([2])),
        (r#""(""#, json!([2])),
        (r#""F 2025""#, json!([])),
    ];
    for form in &forms {
        for (search, expected) in &searches {
            let rows = Engine::of(form).rows(search);
            let found: Value = rows.iter().map(|row| row["record"].clone()).collect();
            assert_eq!(found, *expected, "{search} in {form}");
        }
    }
}

#[test]
fn sterns_own_lines_give_it_away() {
    let rows = Engine::open(&[("a", "+ shop api-1 › api\nshop api-1 api hello there\n")])
        .rows("namespace=shop | fields pod, message");
    assert_eq!(rows, [json!({ "pod": "api-1", "message": "hello there" })]);
}

#[test]
fn a_lone_line_with_two_times_stays_whole() {
    let line = "oven 2025-03-07T09:15:02Z lit since 2025-03-07T09:00:00Z today\n";
    assert_eq!(Engine::open(&[("oven.log", line)]).sources()[0]["records"], 1);
}

#[test]
fn a_record_with_a_padded_header_runs_on_inside_a_margin() {
    let log =
        "    41:20250307:091502.004 query failed\n [select 1]\n    41:20250307:091503.000 lit\n";
    assert_eq!(Engine::open(&[("oven.log", log)]).sources()[0]["records"], 2);
}

#[test]
fn json_documents_and_lost_newlines_are_split_into_records() {
    let objects: Vec<Value> = (10..13)
        .map(|second| json!({ "time": format!("2025-03-07T09:15:{second}Z"), "msg": "a [b] }" }))
        .collect();
    let lines: String = objects.iter().map(|object| format!("{object}\n")).collect();
    for text in [
        serde_json::to_string_pretty(&objects).unwrap(),
        json!(objects).to_string(),
        lines.replace('\n', ""),
    ] {
        assert_eq!(records(text.as_bytes()), records(lines.as_bytes()), "{text}");
    }
    let flat = logs::mixed(6).split_whitespace().collect::<Vec<_>>().join(" ");
    let query = "| stats count(), max(duration) by level";
    assert_eq!(
        Engine::open(&[("a", flat)]).rows(query),
        Engine::open(&[("a", logs::mixed(6))]).rows(query)
    );
}

#[test]
fn bad_input_names_its_cause_and_costs_nothing_else() {
    let log = logs::mixed(300);
    let packed = gzip(log.as_bytes());
    let zipped = zip("a.log", log.as_bytes());
    let deep = (0..10).fold(b"a\n".to_vec(), |inner, _| gzip(&inner));
    let noise: Vec<u8> =
        (0..9000_u64).map(|at| xxhash_rust::xxh3::xxh3_64(&at.to_le_bytes()) as u8).collect();
    let braces = "{\"a\":".repeat(200_000).into_bytes();
    let files: [(&str, &[u8]); 6] = [
        ("empty", b""),
        ("noise", &noise),
        ("deep", &deep),
        ("cut.gz", &packed[..packed.len() / 2]),
        ("cut.zip", &zipped[..zipped.len() - 30]),
        ("braces", &braces),
    ];
    let sources = Engine::open(&files).sources();
    let text = |at: usize, key: &str| sources[at][key].to_string();
    assert_eq!(sources[0]["error"], "empty cannot be read: it is empty.");
    assert!(
        text(1, "error").contains("binary") && text(2, "error").contains("8 levels"),
        "{sources:?}"
    );
    assert!(
        text(3, "warnings").contains("truncated") && sources[3]["records"].as_u64() > Some(100),
        "{sources:?}"
    );
    assert!(sources[4]["records"] == 1500 && text(5, "error").contains("truncated"), "{sources:?}");
    assert_eq!(sources[6]["records"], 1);
}

#[test]
fn haproxys_notices_are_records_of_their_own() {
    let request = r#"10.0.0.9:4711 [07/Mar/2025:09:15:02.250] shop ovens/a 0/0/1/9/9 200 2 - - ---- 1/1/1/1/0 0/0 "GET / HTTP/1.1""#;
    let log = format!(
        "{request}\nServer ovens/a is DOWN\nbackend ovens has no server available!\n{request}\n"
    );
    for log in
        [wrap(&log, |line| format!("Mar  7 09:15:02 gate haproxy[7]: {line}")), cri(&log), log]
    {
        assert_eq!(records(log.as_bytes()).len(), 4, "{log}");
    }
}
