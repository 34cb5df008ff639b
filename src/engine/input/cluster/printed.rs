//! Text that commands printed: tables, descriptions and statuses, with anything in between.

use super::model::Contents;
use super::outline::Line;
use super::table::Heading;
use super::{Form, containers, describe, listing, systemctl};
use crate::engine::base::scan::clip;

/// Prompts, commands and a title may come before the first output.
const OPENING_LINES: usize = 12;
/// Enough to tell the kind of the first object that is described.
const DESCRIPTION_BYTES: usize = 16 << 10;

pub fn detect(sample: &str) -> Option<Form> {
    let lines = lines_of(clip(sample, DESCRIPTION_BYTES));
    for start in 0..lines.len().min(OPENING_LINES) {
        let rest = &lines[start..];
        if describe::starts(rest) && describe::is_confidential(rest) {
            return Some(Form::Confidential);
        }
        if describe::starts(rest) || systemctl::unit(rest).is_some() || is_heading(rest[0].1) {
            return Some(Form::Printed);
        }
    }
    None
}

fn lines_of(text: &str) -> Vec<Line<'_>> {
    // Older versions of minikube put a star before each line.
    let is_starred = text.starts_with("* ");
    let without_star = |line| match str::strip_prefix(line, '*') {
        Some(rest) if is_starred => rest.strip_prefix(' ').unwrap_or(rest),
        _ => line,
    };
    (1..).zip(text.lines().map(without_star)).collect()
}

fn is_heading(line: &str) -> bool {
    // Nearly every other line is ruled out by its first letter.
    if !line.starts_with(['N', 'L', 'C']) {
        return false;
    }
    let heading = Heading::parse(line);
    listing::kind_of(&heading).is_some() || containers::is_table(&heading)
}

pub fn read(text: &str, contents: &mut Contents) {
    let lines = lines_of(text);
    let mut rest = &lines[..];
    // The message of an event may go on over several lines, so other text does not end a table.
    let mut table = None;
    while let Some(&(number, line)) = rest.first() {
        let mut taken = 1;
        if describe::starts(rest) {
            taken = describe::read(rest, contents);
        } else if let Some(unit) = systemctl::unit(rest) {
            taken = systemctl::read(unit, rest, contents);
        } else if is_heading(line) {
            table = Some(Heading::parse(line));
        } else {
            let is_row = table.as_ref().is_some_and(|heading| read_row(heading, rest[0], contents));
            if !is_row && !line.trim().is_empty() {
                contents.other_lines.push((number, line.to_owned()));
            }
        }
        rest = &rest[taken..];
    }
}

/// Returns false if it is other text.
fn read_row<'t>(heading: &Heading<'t>, (number, line): Line<'t>, contents: &mut Contents) -> bool {
    let Some(row) = heading.row(line) else { return false };
    match listing::kind_of(heading) {
        Some(kind) => listing::read(kind, &row, number, line, contents),
        None => containers::read(&row, number, line, contents),
    }
}
