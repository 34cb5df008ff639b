//! A bakery in which `gate` calls `oven`, and `oven` calls `mill`. It runs for five minutes, and has
//! its trouble from the 120th second to the 140th.

use crate::engine::analysis::findings::{Finding, Severity};
use crate::engine::tests::findings;

/// Two lines a second, which `line` makes from the number of the half second and from whether it is
/// in the time of trouble. An empty one is left out.
fn log(line: impl Fn(u32, bool) -> String) -> String {
    let mut text = String::new();
    for tick in 0..600 {
        let (minute, second, half) = (tick / 120, tick / 2 % 60, tick % 2 * 5);
        let line = line(tick, (240..280).contains(&tick));
        if !line.is_empty() {
            text += &format!("2025-03-07 09:{minute:02}:{second:02}.{half} {line}\n");
        }
    }
    text
}

/// A log that is calm but for `trouble`.
fn troubled(trouble: &str) -> String {
    log(|_, is_trouble| if is_trouble { trouble } else { "INFO GET /loaf 200 8ms" }.to_owned())
}

fn calm() -> String {
    troubled("INFO GET /loaf 200 8ms")
}

fn roots(files: &[(&str, &str)]) -> Vec<Finding> {
    let mut found = findings(files);
    found.retain(|finding| finding.caused_by.is_none() && finding.severity > Severity::Info);
    found
}

/// The one incident.
fn root(files: &[(&str, &str)]) -> Finding {
    let [only] = roots(files).try_into().unwrap();
    only
}

const GATE: &str = "ERROR GET /loaf 504 9ms";

#[test]
fn a_frozen_service_is_found_by_its_port_and_its_silence() {
    let oven = troubled("ERROR call to 10.0.0.7:8300 timed out");
    let mill = log(|tick, is_trouble| match tick {
        0 => "INFO listening on :8300".to_owned(),
        _ if is_trouble => String::new(),
        _ => "INFO ground".to_owned(),
    });
    let root = root(&[("gate.log", &troubled(GATE)), ("oven.log", &oven), ("mill.log", &mill)]);
    assert_eq!(
        root.title,
        "mill held up oven for 19.5 s: it did not answer 40 calls from oven in time, and gate \
         answered 40 requests with 504."
    );
    let chain: Vec<&str> = root.chain.iter().map(|step| &*step.component).collect();
    assert_eq!(chain, ["mill", "mill", "oven", "gate"]);
}

#[test]
fn a_dependency_without_a_log_is_named_as_its_callers_name_it() {
    for (error, suspect) in [
        ("connect ECONNREFUSED 10.0.0.7:8300", "10.0.0.7:8300"),
        ("connect ECONNREFUSED 10.0.0.7:6379", "redis"),
        ("Get http://mill/flour: connection refused", "mill"),
        ("Lock wait timeout exceeded", "mysql"),
    ] {
        let oven = troubled(&format!("ERROR {error}"));
        let root = root(&[("gate.log", &troubled(GATE)), ("oven.log", &oven)]);
        assert_eq!(root.suspects[0].name, suspect);
    }
}

#[test]
fn a_new_exception_is_blamed_on_the_replicas_that_have_it() {
    let bad =
        troubled("ERROR failed\njava.io.EOFException: no tin\n\tat shop.Oven.bake(Oven.java:7)");
    let one = root(&[("oven-1.log", &calm()), ("oven-2.log", &bad)]);
    assert_eq!(
        one.title,
        "oven-2 failed for 19.5 s: it raised java.io.EOFException: no tin at Oven.java:7."
    );
    let both = root(&[("oven-1.log", &bad), ("oven-2.log", &(bad.clone() + "\n"))]);
    assert_eq!(both.suspects[0].name, "oven");
}

#[test]
fn the_slow_service_is_the_one_with_most_slow_work() {
    let slow_in = |part: u32| {
        log(move |tick, is_trouble| {
            format!("INFO GET /loaf 200 {}ms", if is_trouble && tick % part == 0 { 900 } else { 8 })
        })
    };
    let root =
        root(&[("gate.log", &slow_in(4)), ("oven.log", &slow_in(2)), ("mill.log", &slow_in(1))]);
    assert_eq!((root.kind.as_str(), &*root.suspects[0].name), ("slowdown", "mill"));
}

#[test]
fn a_client_is_blamed_for_its_flood_and_for_its_failed_logins() {
    let flood = log(|tick, is_trouble| {
        let own = format!("INFO served client=192.0.2.{}", tick % 50);
        let again = "\n2025-03-07 09:02:10.0 INFO served client=198.51.100.7";
        if is_trouble { own + &again.repeat(9) } else { own }
    });
    assert_eq!(root(&[("gate.log", &flood)]).suspects[0].name, "198.51.100.7");
    let logins = troubled("INFO Failed password for root from 198.51.100.7");
    assert_eq!(
        root(&[("gate.log", &logins)]).title,
        "The client 198.51.100.7 failed to log in (40 times) within 19.5 s."
    );
}

#[test]
fn what_is_steady_or_periodic_is_no_incident() {
    let oven = log(|tick, _| {
        match tick {
            _ if tick % 120 < 6 => "ERROR cannot sweep a shelf",
            _ if tick % 7 == 0 => "ERROR card declined",
            _ if tick % 9 == 0 || (300..303).contains(&tick) => "INFO GET /report 200 900ms",
            _ => "INFO GET /loaf 200 8ms",
        }
        .to_owned()
    });
    assert_eq!(roots(&[("gate.log", &calm()), ("oven.log", &oven)]), []);
}

#[test]
fn faults_at_different_times_stay_apart() {
    let oven = log(|tick, is_trouble| {
        match tick {
            _ if is_trouble => "ERROR connect ECONNREFUSED 10.0.0.7:6379",
            330..370 => "ERROR connect ECONNREFUSED 10.0.0.7:5432",
            _ => "INFO GET /loaf 200 8ms",
        }
        .to_owned()
    });
    let found = roots(&[("oven.log", &oven)]);
    assert_eq!(
        found.iter().map(Finding::suspect_names).collect::<Vec<_>>(),
        ["redis", "postgresql"]
    );
}
