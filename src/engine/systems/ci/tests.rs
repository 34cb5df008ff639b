use serde_json::json;

use crate::engine::analysis::findings::{Finding, Kind};
use crate::engine::report::Investigation;
use crate::engine::session::Options;
use crate::engine::tests::{Engine, findings};

const EXAMPLE: &str = include_str!("../../../../example-apps/failed-build.log");

const TRAVIS: &str = "travis_fold:start:worker_info\r\x1b[0KWorker information\r\n\
travis_fold:end:worker_info\r\x1b[0Ktravis_fold:start:install\r\x1b[0Ktravis_time:start:a1\r\x1b[0K$ bundle install\r\n\
Fetching  10%\rFetching 100%\r\n\
error: the mirror is down\r\n\
travis_time:end:a1:start=1741338902000000000,finish=1741338905000000000,duration=3000000000,event=install\r\x1b[0Ktravis_fold:end:install\r\x1b[0Ktravis_time:start:b2\r\x1b[0K$ yarn test\r\n\
$ mocha\r\n\
  1) oven heats:\r\n\
     AssertionError: expected 170 to equal 180\r\n\
travis_time:end:b2:start=1741338905000000000,finish=1741338906500000000,duration=1500000000\r\x1b[0K\r\n\
\x1b[31;1mThe command \"yarn test\" exited with 1.\x1b[0m\r\n\
Done. Your build exited with 1.\r\n";

const GITLAB: &str = "\x1b[0KRunning with gitlab-runner 17.1.0 (fe451d5a)\n\
section_start:1741338902:get_sources\r\x1b[0KGetting source from Git repository\n\
section_end:1741338904:get_sources\r\x1b[0Ksection_start:1741338904:step_script\r\x1b[0KExecuting \"step_script\"\n\
\x1b[32;1m$ pip install flour\x1b[0;m\n\
ERROR: No matching distribution found for flour\n\
section_end:1741338909:step_script\r\x1b[0Ksection_start:1741338909:upload_artifacts_on_failure\r\x1b[0KUploading artifacts for failed job\n\
ERROR: No files to upload\n\
section_end:1741338910:upload_artifacts_on_failure\r\x1b[0K\x1b[31;1mERROR: Job failed: exit code 1\n";

const JENKINS: &str = "Started by user ann\n[Pipeline] { (Build)\n+ make\n\
src/oven.c:3:5: error: 'heat' undeclared\nmake: *** [Makefile:2: oven] Error 1\n[Pipeline] }\n\
[Pipeline] { (Deploy)\nStage \"Deploy\" skipped due to earlier failure(s)\n\
[Pipeline] End of Pipeline\nERROR: script returned exit code 2\nFinished: FAILURE\n";

const AZURE: &str = "2025-03-07T09:15:02.0000000Z ##[section]Starting: Compile\n\
2025-03-07T09:15:03.0000000Z src/Oven.cs(3,5): error CS0103: The name 'heat' does not exist\n\
2025-03-07T09:15:04.0000000Z ##[error]Bash exited with code '1'.\n\
2025-03-07T09:15:04.0000000Z ##[section]Finishing: Compile\n";

const TERMINAL: &str = "ann@oven:~/bread$ cargo build\n   Compiling bread v0.1.0\n\
error[E0425]: cannot find value `heat` in this scope\n --> src/main.rs:2:5\n\
error: could not compile `bread` (bin \"bread\") due to 1 previous error\n";

/// The log of a job whose one script prints `output` and ends with `code`.
fn github(output: &str, code: u8) -> String {
    let mut text = format!("##[group]Run ./check\nshell: /bin/bash\n##[endgroup]\n{output}\n");
    if code > 0 {
        text += &format!("##[error]Process completed with exit code {code}.");
    }
    text.lines().map(|line| format!("2025-03-07T09:15:02.0000000Z {line}\n")).collect()
}

fn only_finding(files: &[(&str, &str)]) -> Finding {
    let mut found = findings(files);
    assert_eq!(found.len(), 1, "{found:#?}");
    assert_eq!(found[0].kind, Kind::BUILD_FAILED);
    found.remove(0)
}

fn title(log: &str) -> String {
    only_finding(&[("a.log", log)]).title
}

#[test]
fn the_failed_step_and_its_reason_are_named_for_each_service() {
    let titles = [EXAMPLE, TRAVIS, GITLAB, JENKINS, AZURE, TERMINAL].map(title);
    let expected = [
        "The step “Run npm test” failed: cart total › ships for free from 50.00, before …: expect(received).toBe(expected) // Object.is equality",
        "The step “yarn test” failed: 1) oven heats: AssertionError: expected 170 to equal 180",
        "The step “pip install flour” failed: ERROR: No matching distribution found for flour",
        "The step “Build” failed: oven.c:3:5: error: 'heat' undeclared",
        "The step “Compile” failed: Oven.cs(3,5): error CS0103: The name 'heat' does not exist",
        "The step “cargo build” failed: error[E0425]: cannot find value `heat` in this scope",
    ];
    assert_eq!(titles, expected);
}

#[test]
fn an_assertion_is_followed_by_its_test_and_the_exit_code_comes_last() {
    let evidence = only_finding(&[("a.log", TRAVIS)]).evidence;
    let lines: Vec<u64> = evidence.iter().map(|piece| piece.pointer.line).collect();
    assert_eq!(lines, [8, 7, 6, 10]);
}

#[test]
fn steps_have_durations_and_progress_shows_its_end() {
    let engine = Engine::open(&[("a.log", TRAVIS)]);
    let steps = [
        json!({ "step": "bundle install", "step_duration": 3000, "step_outcome": "passed" }),
        json!({ "step": "yarn test", "step_duration": 1500, "step_outcome": "failed" }),
    ];
    assert_eq!(engine.rows("step_duration>0 | fields step, step_duration, step_outcome"), steps);
    let progress = json!({ "line": 3, "message": "Fetching 100%" });
    assert_eq!(engine.rows("Fetching | fields line, message"), [progress]);
}

#[test]
fn a_build_that_passed_has_no_finding() {
    let noisy = "panic: on purpose\n##[error]a.c:1:1: error: on purpose\n".repeat(30);
    let mended = format!("{TERMINAL}$ cargo build\n    Finished `dev` profile target(s) in 1s\n");
    for log in [github(&noisy, 0), TRAVIS.replace("exited with 1", "exited with 0"), mended] {
        assert_eq!(findings(&[("a.log", &log)]), []);
    }
}

/// The log of a whole job, with `steps` between its start and `end`.
fn github_job(steps: &str, end: &str) -> String {
    let stamped = |text: &str| -> String {
        text.lines().map(|line| format!("2025-03-07T09:15:02.0000000Z {line}\n")).collect()
    };
    stamped("Current runner version: '2.322.0'") + steps + &stamped(end)
}

#[test]
fn a_step_that_was_allowed_to_fail_is_no_failure_if_the_job_shows_that_it_passed() {
    let steps = github("error: no flour", 1) + &github("baked", 0);
    let passed = github_job(&steps, "Post job cleanup.\nCache saved with the key: flour-1");
    assert_eq!(findings(&[("a.log", &passed)]), []);

    let saved_regardless = steps + &github("Cache saved with key: flour-1", 0);
    let failed = github_job(&saved_regardless, "Post job cleanup.");
    assert_eq!(title(&failed), "The step “Run ./check” failed: error: no flour");
}

#[test]
fn a_step_may_fail_without_an_error_mark() {
    let reason = "src/oven.c:3:5: error: 'heat' undeclared";
    let end = "Cleaning up orphan processes";
    let action = format!("##[group]Run bakers/oven@v2\nwith:\n##[endgroup]\n{reason}");
    assert_eq!(findings(&[("a.log", &github_job("", &format!("{action}\n{end}")))]), []);
    let crashed = github_job("", &format!("{action}\nNode.js v20.18.0\n{end}"));
    assert!(title(&crashed).starts_with("The step “Run bakers/oven@v2” failed: oven.c:3:5"));

    let script = github(reason, 0);
    assert!(title(&github_job(&script, "")).starts_with("The step “Run ./check” failed: oven.c"));
    assert_eq!(findings(&[("a.log", &github_job(&script, end))]), []);
}

#[test]
fn a_passing_log_rules_out_what_both_hold() {
    let failing = github("error: the cache took 12 s\nthe loaf is flat", 1);
    let passing = github("error: the cache took 9 s", 0);
    assert!(title(&failing).ends_with("the cache took 12 s"));
    let compared = only_finding(&[("a.log", &failing), ("b.log", &passing)]);
    assert!(compared.title.ends_with("the loaf is flat"));
}

#[test]
fn a_step_without_output_says_so() {
    assert_eq!(
        title(&github("", 1)),
        "The step “Run ./check” failed, and its output does not say why."
    );
}

#[test]
fn github_names_steps_in_its_archive_and_its_command_line() {
    let step = github("error: no flour", 1);
    let job = format!("2025-03-07T09:15:01.0000000Z Complete job name: bake\n{step}");
    let archived = only_finding(&[("0_bake.txt", &job), ("bake/2_Mix.txt", &step)]);
    assert_eq!(archived.title, "The step “Mix” failed: error: no flour");

    let printed: String = step.lines().map(|line| format!("bake\tMix\t{line}\n")).collect();
    assert_eq!(title(&printed), "The step “Mix” of bake failed: error: no flour");
}

#[test]
fn a_service_is_no_build() {
    let served = "2025-03-07 09:15:02 INFO served a loaf\n".repeat(60);
    let logs = [
        format!("{served}src/a.c:1:1: error: in an uploaded file\n"),
        format!("[INFO] --- compiler:compile (default) @ shop ---\n{served}"),
        "> shop@1.0.0 start\nlistening\nError: no database\nnpm ERR! code ELIFECYCLE\n".to_owned(),
        "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 1\n".to_owned(),
    ];
    for log in logs {
        assert_eq!(Engine::open(&[("a.log", &log)]).rows("step_outcome=*").len(), 0, "{log}");
    }
}

#[test]
fn neither_the_split_nor_a_report_changes_the_answer() {
    let files = [("a.log", EXAMPLE), ("b.log", TRAVIS)];
    let whole = Engine::open(&files);
    let split = Engine::with(&files, Options { block_bytes: 256, ..Options::default() }, 3, 0);
    assert_eq!(split.rows(""), whole.rows(""));
    assert_eq!(split.findings(), whole.findings());

    let report = whole.report(Investigation::default(), false).unwrap();
    let titles =
        |engine: &Engine| Vec::from_iter(engine.findings().into_iter().map(|found| found.title));
    assert_eq!(titles(&Engine::open(&[("report.html", &report)])), titles(&whole));
}

#[test]
fn a_log_that_is_cut_anywhere_is_read() {
    for log in [TRAVIS, GITLAB, JENKINS, AZURE] {
        for cut in (1..log.len()).step_by(23) {
            Engine::open(&[("a.log", &log[..cut]), ("b.log", &log[cut..])]).findings();
        }
    }
}

#[test]
fn a_group_of_a_script_is_no_step() {
    let log = github("##[group]Run the tests\nerror: no flour\n##[endgroup]", 1);
    assert_eq!(title(&log), "The step “Run ./check” failed: error: no flour");
}

#[test]
fn times_that_are_centuries_apart_are_read() {
    title(&AZURE.replacen("2025", "1680", 1).replace("2025", "2260"));
}

#[test]
fn the_name_of_a_step_is_redacted() {
    let log = TERMINAL.replace("cargo build", "cargo build --to bob@example.com");
    let report = Engine::open(&[("a.log", &log)]).report(Investigation::default(), true).unwrap();
    let saved = Engine::open(&[("report.html", &report)]);
    let shown = format!("{report} {:?} {:?}", saved.rows(""), saved.findings());
    assert!(shown.contains("cannot find value") && !shown.contains("bob@"));
}

#[test]
fn a_build_that_goes_on_as_a_programs_log_is_an_ordinary_log() {
    let build = "[INFO] --- compiler:3.11.0:compile (default-compile) @ shop ---\n".to_owned()
        + &"[INFO] Downloaded from central: https://repo.example.org/flour.jar\n".repeat(6000);
    let errors = "2025-03-07 09:15:02.123 ERROR [main] shop.Oven - cannot bake\n\
                  java.lang.IllegalStateException: cold\n\tat shop.Oven.light(Oven.java:7)\n";
    let running = build + &errors.repeat(1000);
    let engine = Engine::open(&[("a.log", &running)]);
    assert_eq!(engine.rows("level=error time>2025-03-07 Oven.light").len(), 1000);

    let ended = Engine::open(&[("a.log", running + "[INFO] BUILD SUCCESS\n")]);
    assert!(ended.sources()[0]["warnings"][0].as_str().unwrap().contains("choose the format text"));
}
