//! `query --follow`, on real pipes and files.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

/// Only a hang takes this long.
const DEADLINE: Duration = Duration::from_secs(60);

struct Following {
    child: Child,
    lines: Receiver<String>,
}

fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_logfall"));
    command.args(["query", "--follow"]).args(args);
    command
}

impl Following {
    fn start(query: &str, input: &str) -> Self {
        let mut command = command(&[query, input, "--export", "raw"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        Self { child, lines }
    }

    fn feed(&mut self, text: &str) {
        self.child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    #[track_caller]
    fn expect(&self, text: &str) {
        for expected in text.lines() {
            assert_eq!(self.lines.recv_timeout(DEADLINE).unwrap(), expected);
        }
    }
}

impl Drop for Following {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

fn line(second: u32, level: &str) -> String {
    format!("2025-03-07T09:00:{second:02}Z {level} loaf {second}\n")
}

fn append(path: &Path, text: &str) {
    File::options().append(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
}

#[test]
fn matches_come_while_the_pipe_is_open_and_a_late_line_is_not_lost() {
    let mut following = Following::start("level=error OR late", "-");
    let error = line(2, "ERROR") + "  at oven.bake\n";
    following.feed(&(line(1, "INFO") + &error));
    following.expect(&error);
    following.feed("  a late frame\n");
    following.expect("  a late frame");

    following.feed(line(3, "ERROR").trim_end());
    drop(following.child.stdin.take());
    following.expect(&line(3, "ERROR"));
    assert!(following.child.wait().unwrap().success());
}

#[test]
fn a_file_is_followed_through_a_rotation_and_a_truncation() {
    let folder = tempfile::tempdir().unwrap();
    let (path, rotated) = (folder.path().join("app.log"), folder.path().join("app.log.1"));
    fs::write(&path, line(1, "INFO")).unwrap();
    let following = Following::start("loaf", path.to_str().unwrap());
    following.expect(&line(1, "INFO"));

    fs::rename(&path, &rotated).unwrap();
    File::create(&path).unwrap();
    append(&rotated, &line(2, "INFO"));
    append(&path, &(line(3, "INFO") + &line(4, "INFO")));
    following.expect(&[2, 3, 4].map(|second| line(second, "INFO")).concat());

    fs::write(&path, line(5, "INFO")).unwrap();
    following.expect(&line(5, "INFO"));
}

#[test]
fn what_needs_the_end_of_the_input_is_named() {
    for (query, part) in [
        ("| stats count()", "Grouping"),
        ("| sort duration", "sort"),
        ("| dedup user", "dedup"),
        ("| head 3 | where a=1", "A head"),
        ("| fields pattern", "The field pattern"),
    ] {
        let output = command(&[query, "-"]).stdin(Stdio::null()).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(message.contains(part) && message.contains("needs the end"), "{message}");
        assert_eq!(output.status.code(), Some(2));
    }
}

#[test]
fn a_packed_file_is_refused_with_the_next_step() {
    let output = command(&["", "example-apps/shop.tar.xz"]).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.contains("shop.tar.xz cannot be followed: it is packed"), "{message}");
    assert_eq!(output.status.code(), Some(2));
}
