//! What a terminal showed. Each command after a prompt is a step.

use std::collections::BTreeSet;

use super::screen;
use super::steps::{Steps, numbered};

pub fn read(text: &str, steps: &mut Steps) {
    for (number, line) in numbered(text) {
        let shown = screen::show(line);
        if let Some(command) = command_of(&screen::without_colour(&shown)) {
            steps.begin(command, None);
        }
        steps.push(number, None, shown);
    }
    // Of a command that was run again, only the last run counts.
    let mut later = BTreeSet::new();
    for step in steps.all.iter_mut().rev() {
        step.has_failed = later.insert(step.name.clone()) && step.ends_badly();
    }
}

/// `$ make`, or `ann@oven:~/bread$ make`.
fn command_of(line: &str) -> Option<&str> {
    let (prompt, command) = line.split_once("$ ")?;
    let is_prompt = prompt.is_empty() || (prompt.contains('@') && prompt.matches(' ').count() <= 1);
    is_prompt.then_some(command)
}
