//! What the finding of a failed build says.

use super::clues::Clue;
use super::failures::{Failure, Step};
use crate::engine::analysis::findings::Wording;
use crate::engine::base::units::{Unit, plural};
use crate::engine::input::build::tools::{self, Role};

/// A longer name would leave the title no room for the reason.
const NAME_CHARACTERS: usize = 48;
/// What test runners put around the name of a test.
const DECORATION: [char; 9] = [' ', ':', '_', '-', '#', '●', '✕', '✖', '✗'];

/// `clues` has the most telling first, and at least one.
pub fn of(failure: &Failure, clues: &[Clue], is_compared: bool) -> Wording {
    let best = &clues[0];
    let step = &failure.steps[best.step];
    let mut subject = match step.name {
        "" => "The build".to_owned(),
        name => format!("The step “{}”", shortened(name)),
    };
    if !failure.job.is_empty() {
        subject += &format!(" of {}", shortened(failure.job));
    }
    let mut quote = quote_of(best, step);
    // An assertion such as "expected true" means little without its test.
    if let Some(test) = clues.get(1).filter(|clue| clue.role == Some(Role::Test))
        && best.role == Some(Role::Assertion)
    {
        let name = tools::own_words(&test.line.text).trim_matches(DECORATION);
        quote = format!("{}: {quote}", shortened(name));
    }
    let title = match best.role {
        Some(Role::Noise) => format!("{subject} failed, and its output does not say why."),
        None => format!("{subject} failed after printing: {quote}"),
        Some(_) => format!("{subject} failed: {quote}"),
    };

    let mut explanation = format!("It printed {}", plural(step.lines.len() as u64, "line"));
    if let Some(duration) = step.duration {
        explanation += &format!(" in {}", Unit::Milliseconds.format(duration.as_millis_f64()));
    }
    explanation += ".";
    if !best.is_reason() && best.role != Some(Role::Stop) {
        explanation += " No known tool gave a reason, so the evidence is its likeliest lines.";
    }
    if failure.steps.len() > 1 {
        let others = plural(failure.steps.len() as u64 - 1, "other step");
        explanation += &format!(" {others} failed too.");
    }
    if is_compared {
        explanation += " Lines that a passing log holds too are ruled out.";
    }
    Wording::new(title, explanation, advice(best.role, is_compared))
}

/// A line that ends in a colon goes on in the next.
fn quote_of(clue: &Clue, step: &Step) -> String {
    let mut words = tools::own_words(&clue.line.text).to_owned();
    if let Some(next) = step.lines.get(clue.place + 1).filter(|_| words.ends_with(':')) {
        words = format!("{words} {}", tools::own_words(&next.text));
    }
    without_folders(&words)
}

fn advice(role: Option<Role>, is_compared: bool) -> &'static str {
    match role {
        Some(Role::Test | Role::Assertion) => {
            "Run the failed test by itself. If it passes, look for what differs in the build."
        }
        Some(Role::Cause) => "Mend the first error. Later ones often follow from it.",
        Some(Role::Stop) => {
            "Look at what the step was doing when it was stopped, and at the job's limits."
        }
        _ if is_compared => "Read the end of the step's output.",
        _ => "Add the log of a passing run, which rules out the lines that both hold.",
    }
}

fn shortened(name: &str) -> String {
    let name = without_folders(name);
    if name.chars().count() <= NAME_CHARACTERS {
        return name;
    }
    name.chars().take(NAME_CHARACTERS - 1).chain(['…']).collect()
}

/// Leaves of each path only its file. A name with one slash, such as `actions/checkout`, and an
/// address stay whole.
fn without_folders(text: &str) -> String {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    let mut words = Vec::new();
    for word in text.split_whitespace() {
        let file = word.trim_end_matches(SEPARATORS).rsplit(SEPARATORS).next().unwrap_or(word);
        let is_deep = word.matches(SEPARATORS).count() > 1;
        let has_ending = file.contains('.') && !file.contains('@');
        let is_path = word.contains(SEPARATORS) && (is_deep || has_ending) && !word.contains("://");
        if is_path
            && file.starts_with(|first: char| first.is_alphanumeric() || "._".contains(first))
        {
            let opening =
                word.len() - word.trim_start_matches(['\'', '"', '`', '‘', '(', '[', '<']).len();
            words.push(format!("{}{file}", &word[..opening]));
        } else {
            words.push(word.to_owned());
        }
    }
    words.join(" ")
}
