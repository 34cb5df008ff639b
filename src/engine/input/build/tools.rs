//! What the lines of compilers, test runners, linters and package managers mean, according to
//! `src/catalog/builds`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::engine::base::catalog::CatalogFile;
use crate::engine::base::limits::MIB;
use crate::engine::base::scan::clip;

/// What a line means shows within so many bytes.
pub const TELLING_BYTES: usize = 400;
/// The lists are long, and are many times slower once their automaton has outgrown its room.
const AUTOMATON_BYTES: usize = 16 * MIB;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A tool says that all went well.
    Success,
    /// It says nothing of a failure, whatever words it has.
    Noise,
    /// It counts only if nothing else was printed after it.
    Warning,
    /// The build was ended from outside, as by a time limit.
    Stop,
    /// It says only that a command failed.
    Exit,
    /// The next line says why something failed.
    Heading,
    /// A count of failures, or the name of a target that failed.
    Summary,
    /// The name of a test that failed.
    Test,
    /// What a test expected, and what it got.
    Assertion,
    /// A compiler's error, a linter's complaint, a missing package or the like.
    Cause,
    /// An error of no known tool, which a test that passes may print too.
    Error,
    /// It has a word that often goes with a failure.
    Hint,
}

/// By their keys in the catalog. A line has the first role that fits it.
const ROLES: [(&str, Role); 12] = [
    ("success", Role::Success),
    ("noise", Role::Noise),
    ("warning", Role::Warning),
    ("stop", Role::Stop),
    ("exit", Role::Exit),
    ("heading", Role::Heading),
    ("summary", Role::Summary),
    ("test", Role::Test),
    ("assertion", Role::Assertion),
    ("cause", Role::Cause),
    ("error", Role::Error),
    ("hint", Role::Hint),
];
/// The keys of the lines by which the output of a terminal is known for a build's.
const BUILD_SIGNS: &str = "build_signs";
const TEST_SIGNS: &str = "test_signs";

/// Under each key, pairs of an expression and a line that it matches.
type Lists = BTreeMap<String, Vec<[String; 2]>>;

// The catalog is part of the program, so a fault in it is a bug, which the tests below find.
static LISTS: LazyLock<Lists> = LazyLock::new(load);
static OF_ROLES: LazyLock<Vec<Regex>> =
    LazyLock::new(|| ROLES.iter().map(|(key, _)| any_under(key)).collect());
static OF_BUILDS: LazyLock<Regex> = LazyLock::new(|| any_under(BUILD_SIGNS));
static OF_TEST_RUNS: LazyLock<Regex> = LazyLock::new(|| any_under(TEST_SIGNS));
static PREFIX: LazyLock<Regex> = LazyLock::new(|| any_under("prefix"));

fn load() -> Lists {
    let mut all = Lists::new();
    for file in CatalogFile::bundled("builds") {
        let lists: Lists =
            toml::from_slice(file.contents).unwrap_or_else(|error| panic!("{}", file.error(error)));
        for (key, list) in lists {
            all.entry(key).or_default().extend(list);
        }
    }
    all
}

fn any_under(key: &str) -> Regex {
    let expressions: Vec<String> =
        LISTS[key].iter().map(|[expression, _]| format!("(?:{expression})")).collect();
    compile(&expressions.join("|"))
}

fn compile(expression: &str) -> Regex {
    let mut builder = RegexBuilder::new(expression);
    builder.unicode(false).dfa_size_limit(AUTOMATON_BYTES);
    builder.build().expect("the catalog's expressions are valid")
}

/// `line` without its indentation, and without what other tools put before a tool's own words.
pub fn own_words(line: &str) -> &str {
    let mut words = clip(line.trim(), TELLING_BYTES);
    while let Some(prefix) = PREFIX.find(words.as_bytes())
        && let Some(rest) = words.get(prefix.end()..).filter(|rest| rest.len() < words.len())
    {
        words = rest.trim_start();
    }
    words
}

/// `line` has no colour codes.
pub fn role_of(line: &str) -> Option<Role> {
    let words = own_words(line);
    let place = OF_ROLES.iter().position(|list| list.is_match(words.as_bytes()));
    let role = place.map(|place| ROLES[place].1);
    // A CI service marks what an action gives as its reason to fail.
    let is_marked = line.starts_with("##[error]");
    if is_marked && matches!(role, None | Some(Role::Hint)) { Some(Role::Error) } else { role }
}

pub(super) fn shows_build(lines: &[&str]) -> bool {
    matches_any(&OF_BUILDS, lines)
}

/// Unlike the start of a build, that of a test run is never followed by the log of a service.
pub(super) fn shows_test_run(lines: &[&str]) -> bool {
    matches_any(&OF_TEST_RUNS, lines)
}

fn matches_any(signs: &Regex, lines: &[&str]) -> bool {
    lines.iter().any(|line| signs.is_match(clip(line.trim(), TELLING_BYTES).as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_sample_fits_its_expression_and_has_its_role() {
        let mut faults = Vec::new();
        for (key, list) in &*LISTS {
            let role = ROLES.iter().find(|(name, _)| name == key).map(|(_, role)| *role);
            assert!(
                role.is_some() || [BUILD_SIGNS, TEST_SIGNS, "prefix"].contains(&&**key),
                "{key}"
            );
            for [expression, sample] in list {
                let words = if role.is_some() { own_words(sample) } else { sample };
                if !compile(expression).is_match(words.as_bytes()) {
                    faults.push(format!("`{expression}` does not match `{words}`"));
                } else if role.is_some() && role_of(sample) != role {
                    faults.push(format!("`{sample}` is {:?}, not {key}", role_of(sample)));
                }
            }
        }
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    }
}
