//! Durations that a message gives in words.

use crate::engine::base::scan::{find_any, first_line};
use crate::engine::base::time::Duration;
use crate::engine::base::units::parse_duration;

/// How many words may stand between "finished" and "in".
const CLAUSE_WORDS: usize = 10;

const VERBS_OF_ENDING: [&str; 14] = [
    "built",
    "compiled",
    "completed",
    "done",
    "executed",
    "finished",
    "handled",
    "loaded",
    "processed",
    "rendered",
    "saved",
    "served",
    "started",
    "succeeded",
];
/// After one of these, "in 5s" is about something that is yet to happen.
const WORDS_OF_WAITING: [&str; 4] = ["retry", "retrying", "again", "next"];

/// `took 1.2s` or `Completed 200 OK in 23 ms`; but not `retrying in 5s`.
pub fn duration(text: &str) -> Option<Duration> {
    let line = first_line(text);
    let bytes = line.as_bytes();
    let mut space = find_any(bytes, 1, [b' ']);
    while space + 1 < bytes.len() {
        // The end of `took`, `took:` or `in`, and then a number.
        if matches!(bytes[space - 1], b'k' | b'n' | b':')
            && bytes[space + 1].is_ascii_digit()
            && announces_duration(&line[..space])
            && let Some(duration) = leading_duration(&line[space + 1..])
        {
            return Some(duration);
        }
        space = find_any(bytes, space + 1, [b' ']);
    }
    None
}

/// Whether what follows `text` is how long something took.
fn announces_duration(text: &str) -> bool {
    let mut backwards = text.rsplit(' ');
    match backwards.next() {
        Some("took" | "took:" | "Took") => true,
        Some("in") => says_finished(backwards),
        _ => false,
    }
}

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// Whether a clause, given from its last word back, is about something that has ended.
fn says_finished<'a>(backwards: impl Iterator<Item = &'a str>) -> bool {
    let mut clause = backwards
        .take(CLAUSE_WORDS)
        .take_while(|word| !word.ends_with([',', ';', '.']) && !is_among(word, &WORDS_OF_WAITING));
    if !clause.any(|word| is_among(word, &VERBS_OF_ENDING)) {
        return false;
    }
    let word_before_verb = clause.next().unwrap_or_default();
    !is_among(word_before_verb, &["not", "be"])
}

/// The duration at the start of `text`, whose unit may be a word of its own.
pub fn leading_duration(text: &str) -> Option<Duration> {
    if !text.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let word_ends = memchr::memchr_iter(b' ', text.as_bytes()).chain([text.len()]);
    word_ends.take(2).find_map(|end| {
        parse_duration(text[..end].trim_end_matches(['.', ',', ';', ':', ')', ']']))
    })
}

#[cfg(test)]
mod tests {
    use crate::engine::base::time::MILLISECOND;

    use super::*;

    #[test]
    fn what_has_ended_has_a_duration() {
        for (text, millis) in [
            ("Completed 200 OK in 23ms (Views: 3.1ms)", 23),
            ("Finished task 4 in stage 2 (TID 9) in 120 ms on oven-1", 120),
            ("Started Bakery in 3.2 seconds (JVM running for 4)", 3200),
            ("baking 3 loaves took 1m2s.", 62_000),
            ("query took: 40 milliseconds", 40),
        ] {
            assert_eq!(duration(text), Some(millis * MILLISECOND), "{text}");
        }
    }

    #[test]
    fn waits_limits_and_counts_are_no_durations() {
        for text in [
            "retrying in 5s",
            "finished with an error, will wake in 5s",
            "finished badly so retry in 5s",
            "the loaf was not finished in 30s",
            "it will be done in 2m",
            "processed 4 loaves in 2 ovens",
            "took 3 loaves",
            "failed\n  it took 5s",
        ] {
            assert_eq!(duration(text), None, "{text}");
        }
    }
}
