//! Azure Pipelines.

use super::screen;
use super::steps::{Steps, numbered, split_time};

pub fn read(text: &str, steps: &mut Steps) {
    for (number, line) in numbered(text) {
        let (time, line) = split_time(line);
        let shown = screen::show(line);
        let plain = screen::without_colour(&shown);
        if let Some(name) = plain.strip_prefix("##[section]Starting: ") {
            steps.begin(name, time);
        } else if plain.starts_with("##[error]") {
            steps.current().has_failed = true;
        }
        steps.push(number, time, shown);
    }
}
