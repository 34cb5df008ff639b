//! Finding the variables that masking cannot see: names, among words that are otherwise the same.
//!
//! Shapes that differ in one word alone are merged if that word varies freely. A few plain words in one place
//! (`started`, `paused`, `stopped`) are more likely different events, and stay apart.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::engine::format::WILDCARD;
use crate::engine::index::{Task, Template, Templates};

/// How many different words make a place a variable.
const PLAIN_WORDS: usize = 5;
const NAMES: usize = 3;
/// Words that a name follows.
const ANNOUNCERS: [&str; 8] =
    ["user", "username", "host", "named", "namespace", "tenant", "topic", "account"];
/// Each pass can find one more variable in a template.
const PASSES: usize = 6;
const MOST_WORDS: usize = 48;

#[derive(Clone, Serialize, Deserialize)]
pub struct Cluster(pub Vec<String>);

type Words<'a> = Vec<&'a str>;

fn is_constant(word: &str) -> bool {
    word.contains(char::is_alphabetic)
}

/// What stands for all of `words`, if their place is a variable. `constants` counts the fixed words around it.
fn generalise(words: &BTreeSet<&str>, previous: Option<&str>, constants: usize) -> Option<String> {
    let first = words.first()?;
    let key = first
        .find('=')
        .map(|at| &first[..=at])
        .filter(|key| words.iter().all(|word| word.starts_with(key)));
    let is_name = |word: &&str| {
        word.trim_end_matches(['.', ':', ',']).contains(['.', '/', '_', '-', '@', '<'])
    };
    let masked = words.iter().any(|word| is_masked(word));
    let announced = previous.is_some_and(|word| ANNOUNCERS.contains(&word.trim_end_matches(':')));
    let needed = match key {
        Some(_) => 2,
        None if constants < 2 => 4 * PLAIN_WORDS,
        None if masked || announced => 2,
        None if words.iter().all(is_name) && constants > 2 => NAMES,
        None => PLAIN_WORDS,
    };
    (words.len() >= needed && constants > 0)
        .then(|| format!("{}{WILDCARD}", key.unwrap_or_default()))
}

/// One pass over templates of one length. Returns the new ones.
fn merge(templates: &BTreeSet<String>) -> BTreeSet<String> {
    let split: Vec<Words> =
        templates.iter().map(|template| template.split(' ').collect()).collect();
    let mut merged = BTreeSet::new();
    for place in 0..split.first().map_or(0, Vec::len) {
        let mut families = BTreeMap::<(&[&str], &[&str]), BTreeSet<&str>>::new();
        for words in &split {
            families
                .entry((&words[..place], &words[place + 1..]))
                .or_default()
                .insert(words[place]);
        }
        for ((before, after), words) in families.into_iter().filter(|(_, words)| words.len() > 1) {
            let constants = before.iter().chain(after).filter(|word| is_constant(word)).count();
            merged.extend(
                generalise(&words, before.last().copied(), constants)
                    .map(|general| [before, &[&*general], after].concat().join(" ")),
            );
        }
    }
    merged
}

fn is_masked(word: &str) -> bool {
    !is_constant(word) && word.contains(WILDCARD)
}

fn collapse(template: &str) -> String {
    let words: Words = template.split(' ').collect();
    let runs = words.chunk_by(|a, b| is_masked(a) && is_masked(b));
    runs.map(|run| if run.len() > 1 { WILDCARD } else { run[0] }).collect::<Words>().join(" ")
}

fn subsumes(general: &str, other: &str) -> bool {
    general != other && Template::covers(general, other)
}

impl Task for Cluster {
    type Output = Templates;

    fn compute(self) -> Templates {
        let mut by_length = BTreeMap::<usize, BTreeSet<String>>::new();
        self.0.into_iter().for_each(|shape| {
            _ = by_length.entry(shape.split(' ').count()).or_default().insert(shape)
        });
        let cluster = |(length, mut templates): (usize, BTreeSet<String>)| {
            let mut general = BTreeSet::<String>::new();
            for _ in 0..PASSES {
                let merged: Vec<String> = merge(&templates).into_iter().take(1000).collect();
                if merged.is_empty() {
                    break;
                }
                templates.extend(merged.iter().cloned());
                templates
                    .retain(|template| !merged.iter().any(|merged| subsumes(merged, template)));
                general.extend(merged);
            }
            let mut kept: Vec<String> = general.intersection(&templates).cloned().collect();
            kept.sort_by_key(|template| template.matches(WILDCARD).count());
            (
                length,
                kept.into_iter()
                    .map(|words| Template { pattern: collapse(&words), words })
                    .collect(),
            )
        };
        Templates(
            by_length
                .into_iter()
                .filter(|(length, _)| *length <= MOST_WORDS)
                .map(cluster)
                .collect(),
        )
    }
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
