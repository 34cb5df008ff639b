//! The promised names and the CLI's manners. A line here may be added to, and never changed.

use std::io::{Read, Write};
use std::process::{Command, Stdio};

use serde_json::Value;

fn logfall(args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_logfall"));
    command.args(args.split(' '));
    command
}

fn printed(args: &str) -> String {
    String::from_utf8(logfall(args).output().unwrap().stdout).unwrap()
}

#[test]
fn every_command_keeps_its_flags() {
    const EVERYWHERE: &str = "--json --year --zone --date-order --shift --encoding --format --setup --regex --time-layout";
    let commands = [
        ("sources", "--summary"),
        ("query", "--limit --export --context --follow"),
        ("findings", "--fail-on --markdown --post-mortem"),
        ("compare", "--base --with"),
        ("report", "-o, --output --query --all --redact --redact-pattern --title --viewer"),
    ];
    for (command, flags) in commands {
        let help = printed(&format!("{command} --help"));
        for flag in flags.split(' ').chain(EVERYWHERE.split(' ')) {
            assert!(help.split_whitespace().any(|word| word == flag), "{command} {flag}");
        }
    }
    assert!(printed("--help").contains("Examples:"));
    assert_eq!(printed("--version"), format!("logfall {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn json_keeps_its_keys() {
    const COMPARE: &str = "compare --base example --with tests/fixtures/incident-three-members";
    let promised = [
        (
            "sources example",
            "/sources/0",
            "bytes first format guesses last name records understood warnings",
        ),
        ("sources example", "/sources/0/guesses/0", "about reason value"),
        ("query trace=Update example", "", "rows total warnings"),
        (
            "query trace=Update example",
            "/rows/0",
            "duration fields level line message raw record source steps time trace",
        ),
        ("query trace=Update example", "/rows/0/steps/0", "duration name start steps"),
        (
            "findings example",
            "/findings/0",
            "advice affected cause caused_by end evidence explanation group id kind query severity start title",
        ),
        ("findings example", "/findings/0/evidence/0", "line record source"),
        ("findings example", "", "components findings verdict"),
        ("findings example", "/findings/0", "chain components ongoing suspects"),
        ("findings example", "/findings/0/suspects/0", "name why"),
        ("findings example", "/findings/0/evidence/0", "label"),
        (
            "findings example",
            "/components/0",
            "errors name namespace ongoing query reason restarts severity state",
        ),
        ("sources example", "/sources/0", "component label"),
        (COMPARE, "", "findings latency patterns"),
        (COMPARE, "/patterns/0", "base change pattern with"),
        (COMPARE, "/findings/0", "base change finding with"),
    ];
    for (args, pointer, keys) in promised {
        let answer: Value = serde_json::from_str(&printed(&format!("{args} --json"))).unwrap();
        let object = answer.pointer(pointer).unwrap();
        assert!(keys.split(' ').all(|key| object.get(key).is_some()), "{args} {pointer}: {object}");
    }
}

#[test]
fn exit_statuses_are_as_promised() {
    let statuses = [
        ("query -healthz example --limit 1 --zone Europe/Berlin", 0),
        ("query absent example", 0),
        ("query ( example", 2),
        ("sources example --year soon", 2),
        ("sources example missing.log", 2),
        ("sources /dev/null", 2),
        ("findings example --fail-on error", 1),
    ];
    for (args, status) in statuses {
        assert_eq!(logfall(args).output().unwrap().status.code(), Some(status), "{args}");
    }
}

#[test]
fn a_pipe_gets_no_colour_and_may_close_early() {
    let pipe = Stdio::piped;
    let mut child =
        logfall("query level=error -").stdin(pipe()).stdout(pipe()).stderr(pipe()).spawn().unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(&b"2025-03-07 09:15:02 ERROR \x1b[31mburnt\x1b[0m\n".repeat(20_000))
        .unwrap();
    let mut start = [0; 37];
    child.stdout.take().unwrap().read_exact(&mut start).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(&start, b"2025-03-07T09:15:02.000Z error burnt\n");
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_report_that_was_there() {
    let folder = tempfile::tempdir().unwrap();
    let (report, viewer) = (folder.path().join("report.html"), folder.path().join("viewer.html"));
    std::fs::write(&report, "good").unwrap();
    std::fs::write(
        &viewer,
        "<title></title><!--report--><!--/report--><script id=\"engine\"></script>",
    )
    .unwrap();
    // Files may grow to a few hundred bytes, as on a full disk.
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" report example -o \"$1\" --viewer \"$2\"";
    let output = Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_logfall")])
        .args([&report, &viewer])
        .output()
        .unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("report.html cannot be written"));
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(
        (std::fs::read(&report).unwrap(), folder.path().read_dir().unwrap().count()),
        (b"good".to_vec(), 2)
    );
}

#[test]
fn a_setup_among_the_logs_is_enforced_and_a_post_mortem_quotes_its_finding() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("oven.log"), "2025-03-07 09:15:02 INFO rye is burnt\n")
        .unwrap();
    let findings = |flags: &str| logfall(flags).arg(folder.path()).output().unwrap();
    assert_eq!(findings("findings --fail-on warn").status.code(), Some(0));

    std::fs::copy("tests/fixtures/setup-1.toml", folder.path().join("team.toml")).unwrap();
    let output = findings("findings --fail-on warn --post-mortem");
    assert_eq!(output.status.code(), Some(1));
    let row =
        "| 2025-03-07 09:15:02 |  | warn | A loaf was burnt 1 time. | oven.log:1 rye is burnt |\n";
    assert!(String::from_utf8(output.stdout).unwrap().ends_with(row));
}
