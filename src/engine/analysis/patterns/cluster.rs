//! Finding the variables that masking cannot see: names, among words that are otherwise the same.
//!
//! Shapes that differ in one word alone are merged if that word varies freely. A few plain words in
//! one place (`started`, `paused`, `stopped`) are more likely different events, and stay apart.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::engine::format::WILDCARD;
use crate::engine::index::{Task, Template, Templates};

// How many different words make a place a variable. The stronger the other signs, the fewer.
/// After `key=` or a word that announces a name, or where another shape has a masked value.
const WORDS_WITH_A_SIGN: usize = 2;
/// Words with dots, slashes or the like, which look like names.
const NAMES: usize = 3;
/// A program seldom has this many events that differ in one word alone.
const PLAIN_WORDS: usize = 5;
/// With only one fixed word around them, unrelated messages look alike.
const WORDS_WITHOUT_CONTEXT: usize = 20;

/// Words that a name follows.
const ANNOUNCERS: [&str; 8] =
    ["user", "username", "host", "named", "namespace", "tenant", "topic", "account"];

// These bound the time that clustering takes.
/// Each pass can find one more variable in a template.
const PASSES: usize = 6;
const MOST_NEW_IN_A_PASS: usize = 1000;
const MOST_WORDS: usize = 48;

#[derive(Clone, Serialize, Deserialize)]
pub struct Cluster(pub Vec<String>);

impl Task for Cluster {
    type Output = Templates;

    fn compute(self) -> Templates {
        let mut by_length = BTreeMap::<usize, BTreeSet<String>>::new();
        for shape in self.0 {
            let length = shape.split(' ').count();
            if length <= MOST_WORDS {
                by_length.entry(length).or_default().insert(shape);
            }
        }
        Templates(by_length.into_iter().map(|(length, shapes)| (length, cluster(shapes))).collect())
    }
}

/// The templates of shapes of one length, the most particular first.
fn cluster(shapes: BTreeSet<String>) -> Vec<Template> {
    let mut remaining = shapes;
    let mut made = BTreeSet::new();
    for _ in 0..PASSES {
        let new: Vec<String> = merge(&remaining).into_iter().take(MOST_NEW_IN_A_PASS).collect();
        if new.is_empty() {
            break;
        }
        remaining.extend(new.iter().cloned());
        remaining.retain(|template| !new.iter().any(|general| subsumes(general, template)));
        made.extend(new);
    }
    let mut kept: Vec<String> = made.intersection(&remaining).cloned().collect();
    kept.sort_by_key(|template| template.matches(WILDCARD).count());
    kept.into_iter().map(|words| Template { pattern: collapse(&words), words }).collect()
}

/// One pass over templates of one length. Returns the new ones.
fn merge(templates: &BTreeSet<String>) -> BTreeSet<String> {
    let split: Vec<Vec<&str>> =
        templates.iter().map(|template| template.split(' ').collect()).collect();
    let mut merged = BTreeSet::new();
    for place in 0..split.first().map_or(0, Vec::len) {
        // The words that stand in this place, by the words before and after it.
        let mut families = BTreeMap::<(&[&str], &[&str]), BTreeSet<&str>>::new();
        for words in &split {
            let context = (&words[..place], &words[place + 1..]);
            families.entry(context).or_default().insert(words[place]);
        }
        for ((before, after), words) in families {
            if let Some(general) = generalise(before, &words, after) {
                merged.insert([before, &[&general], after].concat().join(" "));
            }
        }
    }
    merged
}

/// What stands for all of `words`, if their place is a variable.
fn generalise(before: &[&str], words: &BTreeSet<&str>, after: &[&str]) -> Option<String> {
    if words.len() < WORDS_WITH_A_SIGN {
        return None;
    }
    let constants = before.iter().chain(after).filter(|word| is_constant(word)).count();
    if constants == 0 {
        return None;
    }
    if let Some(key) = common_key(words) {
        return Some(format!("{key}{WILDCARD}"));
    }
    let is_announced =
        before.last().is_some_and(|word| ANNOUNCERS.contains(&word.trim_end_matches(':')));
    let needed = if constants == 1 {
        WORDS_WITHOUT_CONTEXT
    } else if is_announced || words.iter().any(|word| is_masked(word)) {
        WORDS_WITH_A_SIGN
    } else if constants > 2 && words.iter().all(|word| looks_like_name(word)) {
        NAMES
    } else {
        PLAIN_WORDS
    };
    if words.len() >= needed { Some(WILDCARD.to_owned()) } else { None }
}

/// The `key=` that all of `words` start with.
fn common_key<'w>(words: &BTreeSet<&'w str>) -> Option<&'w str> {
    let first = words.first()?;
    let key = &first[..=first.find('=')?];
    if words.iter().all(|word| word.starts_with(key)) { Some(key) } else { None }
}

fn looks_like_name(word: &str) -> bool {
    word.trim_end_matches(['.', ':', ',']).contains(['.', '/', '_', '-', '@', '<'])
}

fn is_constant(word: &str) -> bool {
    word.contains(char::is_alphabetic)
}

fn is_masked(word: &str) -> bool {
    !is_constant(word) && word.contains(WILDCARD)
}

/// Makes one wildcard of several in a row.
fn collapse(template: &str) -> String {
    let words: Vec<&str> = template.split(' ').collect();
    let runs = words.chunk_by(|a, b| is_masked(a) && is_masked(b));
    let collapsed: Vec<&str> =
        runs.map(|run| if run.len() > 1 { WILDCARD } else { run[0] }).collect();
    collapsed.join(" ")
}

fn subsumes(general: &str, other: &str) -> bool {
    general != other && Template::covers(general, other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_merge_and_a_few_verbs_do_not() {
        let logins = ["ann", "bo", "cy", "di", "ed"].map(|name| format!("login failed for {name}"));
        let events = ["started", "paused", "stopped"].map(|verb| format!("the oven has {verb}"));
        let patterns = Cluster([&logins[..], &events].concat()).compute();
        assert_eq!(patterns.pattern_of("login failed for flo"), "login failed for <*>");
        assert_eq!(patterns.pattern_of("the oven has paused"), "the oven has paused");
    }
}
