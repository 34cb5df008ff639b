//! A redacted report holds no secret anywhere, and opens on what its author saw.

use super::reports::unpacked;
use super::{Engine, klog};
use crate::engine::report::{Investigation, Redaction};
use crate::engine::session::report::ReportRequest;

fn save(engine: &Engine, investigation: Investigation, excerpt: bool) -> String {
    let redaction = Redaction::new(1, []).ok();
    engine
        .write_report(&ReportRequest {
            investigation,
            notes: Vec::new(),
            scope: engine.scope(),
            excerpt,
            redaction,
        })
        .unwrap()
}

fn searching(query: &str) -> Investigation {
    Investigation { query: query.to_owned(), ..Investigation::default() }
}

fn assert_gone(html: &str, secrets: &[&str]) {
    let all = unpacked(html);
    for secret in secrets {
        assert!(!all.contains(secret), "{secret} is in {all}");
    }
}

#[test]
fn a_value_that_is_replaced_anywhere_is_replaced_everywhere() {
    let log = klog('I', 1, "login session_id=Zq81xkw7") + &klog('E', 2, "cart Zq81xkw7 is lost");
    let investigation = Investigation {
        title: "Zq81xkw7".to_owned(),
        summary: "Follow zq81xkw7.".to_owned(),
        highlights: vec!["Zq81xkw7".to_owned(), "q81xk".to_owned(), "cart".to_owned()],
        ..searching("Zq81xkw7 lost")
    };
    let html = save(&Engine::open(&[("Zq81xkw7.log", log)]), investigation, true);
    assert_gone(&html, &["q81xk"]);
    let opened = Engine::open(&[("report", html)]);
    let saved = &opened.0.snapshot().reports[0].investigation;
    assert_eq!(
        (opened.rows(&saved.query).len(), saved.highlights.len(), saved.tags.len()),
        (1, 2, 0)
    );
}

#[test]
fn a_title_is_clipped_only_after_it_is_redacted() {
    for padding in [100, 110, 120, 250, 260] {
        let log = klog(
            'F',
            1,
            &format!(
                "{} dial postgres://ann:Zq81xkw7Zq81xkw7Zq81xkw7@db/shop",
                "x".repeat(padding)
            ),
        );
        let html = save(&Engine::open(&[("a.log", log)]), Investigation::default(), false);
        assert!(html.contains("crashed"));
        assert_gone(&html, &["Zq8"]);
    }
}

#[test]
fn the_columns_of_a_table_are_redacted_by_their_names() {
    let rows = [
        "time,user,password,api_key,message,status",
        "2025-03-07 09:15:01,ann,\"sw,\"\"fish\",k1,login,200",
        "2025-03-07 09:15:02,bob,tulips,Zq81xkw7,sent token=Xy77abc,500",
    ];
    let html = save(&Engine::open(&[("a.csv", rows.join("\n"))]), Investigation::default(), false);
    assert_gone(&html, &["fish", ",k1", "tulips", "Zq81xkw7", "Xy77abc"]);
    let opened = Engine::open(&[("report", html)]);
    assert_eq!(
        opened.rows("password=secret-* api_key=secret-* user=(ann,bob) status=(200,500)").len(),
        2
    );
}

#[test]
fn a_redacted_report_opens_on_the_records_that_its_author_saw() {
    let line = |at: u32| {
        let password =
            if at.is_multiple_of(4) { format!(" password=tulip{at}x") } else { String::new() };
        let network = at % 2;
        let session = ["aa11bb22", "cc33dd44", "ee55ff66"][at as usize % 3];
        format!(
            "time=2025-03-07T09:15:{at:02}Z msg=served client=192.168.{network}.{at} session_id={session} n={at}{password}\n"
        )
    };
    let engine = Engine::open(&[("a.log", (1..40).map(line).collect::<String>())]);
    let queries = [
        "client=192.168.1.*",
        "password=*",
        "session_id=(aa11bb22,cc33dd44)",
        "-client=192.168.1.3 n<9",
        "192.168.1.1",
        "(aa11b OR client~\"^192\\.168\\.0\\.2\") NOT password=tulip1*",
        "session_id>cc",
        "\"password=tulip8x\"",
        "| extract \"session_id=(?<s>\\w+)\" | where s=ee55ff66",
        "| sort client | head 5",
        "| sort -n | head 5",
        "| top 50 client | where client=192.168.1.1*",
        "| stats share(client=192.168.1.*) as part, count()",
    ];
    let summarise = |engine: &Engine, query: &str| {
        let rows = engine.rows(query).into_iter();
        let mut rows: Vec<_> =
            rows.map(|row| format!("{} {} {}", row["record"], row["count"], row["part"])).collect();
        rows.sort();
        rows
    };
    for (query, excerpt) in queries.into_iter().flat_map(|query| [(query, false), (query, true)]) {
        let html = save(&engine, searching(query), excerpt);
        assert_gone(&html, &["192.168", "192\\", "tulip", "aa11b", "cc33d", "ee55f"]);
        let opened = Engine::open(&[("report", html)]);
        let saved = &opened.0.snapshot().reports[0].investigation;
        assert!(!summarise(&engine, query).is_empty());
        assert_eq!(
            summarise(&opened, &saved.query),
            summarise(&engine, query),
            "{query} became {}",
            saved.query
        );
        let is_exact = ["password=*", "session_id=(", "-client", "| sort -n"]
            .iter()
            .any(|start| query.starts_with(start));
        assert!(!is_exact || saved.tags.is_empty(), "{query} became {}", saved.query);
    }
}

#[test]
fn a_pinned_chart_counts_the_same_in_the_report() {
    let log: String = (1..9)
        .map(|at| klog('I', at, &format!("\"Served\" client=\"10.1.{}.7\"", at % 4)))
        .collect();
    let pinned = vec!["| stats share(client=10.1.1.*) as part".to_owned()];
    let html = save(
        &Engine::open(&[("a.log", log)]),
        Investigation { pinned, ..Investigation::default() },
        false,
    );
    assert_gone(&html, &["10.1."]);
    let opened = Engine::open(&[("report", html)]);
    assert_eq!(
        opened.rows(&opened.0.snapshot().reports[0].investigation.pinned[0])[0]["part"],
        0.25
    );
}

#[test]
fn a_count_that_is_named_like_a_password_changes_no_other_number() {
    let log = r#"{"time":"2025-03-07T09:15:01Z","msg":"tested","pass":1200}
{"time":"2025-03-07T09:15:02Z","msg":"served","duration_ms":1200}
"#;
    let html = save(&Engine::open(&[("a.log", log)]), searching("duration_ms=1200"), false);
    let opened = Engine::open(&[("report", html)]);
    assert_eq!(opened.0.snapshot().reports[0].investigation.query, "duration_ms=1200");
    assert_eq!(opened.rows("duration_ms=1200").len(), 1);
}

#[test]
fn secrets_in_nested_json_and_in_a_form_go() {
    let json = r#"{"time":"2025-03-07T09:15:01Z","msg":"got","cookies":{"remember_me":"Zq1aa"},"headers":[["x-api-key","Zq2bb"],["otp",481516]]}"#;
    let form = klog('I', 1, "got")
        + "Content-Disposition: form-data; name=\"password\"\r\n\r\nZq3cc\r\n--b--\r\n"
        + &klog('I', 2, "tried Zq1aa, Zq2bb and Zq3cc");
    let engine = Engine::open(&[("a.json", json), ("b.log", &form)]);
    let html = save(&engine, Investigation::default(), false);
    assert_gone(&html, &["Zq1aa", "Zq2bb", "Zq3cc", "481516"]);
    let opened = Engine::open(&[("report", html)]);
    let raw = opened.rows("source=a.json")[0]["raw"].as_str().unwrap().to_owned();
    serde_json::from_str::<serde_json::Value>(&raw).unwrap();
}
