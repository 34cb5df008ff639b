//! Exceptions: the root cause of a chain, and where the application's own code met it.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::engine::base::scan::clip;

const QUOTE_BYTES: usize = 200;

/// A frame that has one of these is in a runtime or a library.
const LIBRARIES: [&str; 33] = [
    "site-packages",
    "dist-packages",
    "/lib/python",
    "<frozen",
    "node_modules",
    "node:",
    "/gems/",
    "/lib/ruby",
    "/vendor/",
    "/pkg/mod/",
    "/go/src/",
    "/rustc/",
    ".cargo/",
    "at java.",
    "at javax.",
    "at jakarta.",
    "at jdk.",
    "at sun.",
    "at com.sun.",
    "at kotlin",
    "at scala.",
    "at org.apache.",
    "at org.springframework.",
    "at org.eclipse.",
    "at org.hibernate.",
    "at org.postgresql.",
    "at org.mariadb.",
    "at com.zaxxer.",
    "at com.fasterxml.",
    "at com.mysql.",
    "at io.netty.",
    "at System.",
    "at Microsoft.",
];

/// Its groups are a file's name and a line in it, as any language writes them in a frame.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    let endings = "py|java|kt|scala|groovy|js|mjs|cjs|ts|go|rb|php|cs|rs|ex";
    compile(&format!(r#"([-_a-zA-Z0-9]+\.(?:{endings}))(?:", line |:line |:|\()([0-9]+)"#))
});
/// An exception in the middle of a line, where only its name shows it.
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    compile(r"(?:^|[ \[])((?-u:(?:[\w$]+[.\\])*[A-Z]\w+)(?:Error|Exception): .*)")
});

fn compile(source: &str) -> Regex {
    Regex::new(source).expect("these expressions are fixed, and tested")
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exception {
    /// The line that names the exception from which all the others of its chain came.
    pub root_cause: String,
    /// As in `cart.py:57`. It is empty if no frame is the application's own.
    pub place: String,
}

impl Exception {
    pub fn find(text: &str) -> Option<Self> {
        let lines: Vec<&str> = text.lines().collect();
        // Python starts with the root cause, and ends each trace with its innermost frame.
        let is_python = text.contains("Traceback (most recent call last)");
        let mut places = (0..lines.len()).filter(|at| is_heading(lines[*at]));
        let cause = places.clone().rfind(|at| !is_python && lines[*at].starts_with("Caused by: "));
        let root = cause.or_else(|| places.next());
        let Some(root) = root.filter(|_| lines.iter().any(|line| is_frame(line))) else {
            let named = NAMED.captures(text)?.get(1)?.as_str();
            return Some(Self::new(named, None));
        };

        let (before, after) = lines.split_at(root);
        let own_place = |line: &&str| own_place(line);
        let place = if is_python {
            before
                .iter()
                .rev()
                .find_map(own_place)
                .or_else(|| after.iter().rev().find_map(own_place))
        } else {
            after.iter().find_map(own_place).or_else(|| before.iter().find_map(own_place))
        };
        Some(Self::new(lines[root].trim_start_matches("Caused by: "), place))
    }

    fn new(heading: &str, place: Option<String>) -> Self {
        Self { root_cause: clip(heading, QUOTE_BYTES).to_owned(), place: place.unwrap_or_default() }
    }
}

fn own_place(line: &str) -> Option<String> {
    if !is_frame(line) || LIBRARIES.iter().any(|library| line.contains(library)) {
        return None;
    }
    let found = PLACE.captures(line)?;
    Some(format!("{}:{}", &found[1], &found[2]))
}

/// PHP numbers its frames, and every other language indents them.
pub fn is_frame(line: &str) -> bool {
    line.starts_with([' ', '\t', '#'])
}

/// The lines of a trace that name an exception.
pub fn headings(trace: &str) -> impl Iterator<Item = &str> {
    trace.lines().filter(|line| is_heading(line))
}

/// `KeyError: 8`, `Caused by: java.io.EOFException` or `panic: no flour`, but not `DETAIL: …`.
fn is_heading(line: &str) -> bool {
    let line = line.trim_start_matches("Caused by: ");
    let name = line.split_once(": ").map_or(line, |(name, _)| name);
    // Node.js puts a code after the name.
    let name = name.split(" [").next().unwrap_or(name);
    let class = name.rsplit(['.', '\\', ':']).next().unwrap_or(name);
    let is_class = class.starts_with(char::is_uppercase) && class.contains(char::is_lowercase);
    (is_class && !name.contains([' ', '\t', '('])) || name == "panic"
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(trace: &str) -> String {
        let Exception { root_cause, place } = Exception::find(trace).unwrap();
        format!("{root_cause} @ {place}")
    }

    #[test]
    fn the_root_cause_and_the_first_own_frame_are_found_in_each_language() {
        let python = "Traceback (most recent call last):\n  File \"/srv/oven.py\", line 7, in bake\n  \
            File \"/v/site-packages/tin.py\", line 9, in get\nKeyError: 8\n\n\
            During handling of the above exception, another exception occurred:\n\n\
            Traceback (most recent call last):\n  File \"/srv/main.py\", line 3\nBurnt: rye";
        assert_eq!(found(python), "KeyError: 8 @ oven.py:7");
        let java = "java.lang.IllegalStateException: cold\n\tat shop.Main.run(Main.java:3)\n\
            Caused by: java.io.EOFException\n\tat java.base/java.io.In.read(In.java:9)\n\
            \tat shop.Oven.bake(Oven.java:7)";
        assert_eq!(found(java), "java.io.EOFException @ Oven.java:7");
        let node = "TypeError [ERR_TIN]: no tin\n    at get (/srv/node_modules/tin/a.js:9:1)\n    \
            at bake (/srv/oven.js:7:2)";
        assert_eq!(found(node), "TypeError [ERR_TIN]: no tin @ oven.js:7");
        assert_eq!(found("[job 8] ValueError: no flour"), "ValueError: no flour @ ");
        assert_eq!(Exception::find("\nDETAIL: none\n\tSELECT 1"), None);
    }
}
