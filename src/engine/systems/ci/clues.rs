//! Choosing the lines of a failed job that say why it failed.
//!
//! A line scores by its role and by how near it is to the end of its step, where tools report what
//! stopped them. The best are then picked so that they differ: a failed test, its assertion and the
//! count of failures say more than three failed tests.

use std::collections::{BTreeMap, BTreeSet};

use super::failures::{Failure, Step};
use crate::engine::analysis::signals::{OutputLine, shape_of};
use crate::engine::input::build::tools::{self, Role};

const MOST_CLUES: usize = 10;
/// What the last line of a step gains.
const NEARNESS: usize = 40;
/// A line that is so many lines earlier gains half of that, if it is a sure clue and if it is not.
const SURE_HALF_DISTANCE: usize = 100;
const HALF_DISTANCE: usize = 25;
/// Sure clues at most so many lines apart are one report, whose first line tells most.
const REPORT_GAP: usize = 40;
/// So many lines at the end of a step are clues whatever they say.
const LAST_LINES: usize = 5;
const RED_BONUS: i32 = 6;
/// What a clue loses for each that was picked with the same role.
const SAME_ROLE_PENALTY: i32 = 22;
/// A step that fails after another has often failed because of it.
const LATER_STEP_PENALTY: i32 = 12;
/// An error that is printed this often did not stop anything.
const ROUTINE_REPEATS: usize = 4;
const ROUTINE_PENALTY: i32 = 20;
/// A line that is known itself is surer than one that only follows a heading.
const ANNOUNCED_PENALTY: i32 = 8;
/// For an error that is far from the failed tests, or from the reason.
const STRAY_PENALTY: i32 = 30;
/// Once a sure clue has been picked, one that scores less would only distract.
const LEAST_SCORE: i32 = 40;

#[derive(Clone, Copy)]
pub struct Clue<'a> {
    pub line: &'a OutputLine,
    /// `None` for a line that is only among the last.
    pub role: Option<Role>,
    /// Its step's place in the failure, and its own among that step's lines.
    pub step: usize,
    pub place: usize,
    shape: u64,
    score: i32,
}

impl Clue<'_> {
    /// Whether a known tool gives it as a reason to fail.
    pub fn is_reason(&self) -> bool {
        is_sure(self.role)
    }

    fn is_near(&self, other: &Clue) -> bool {
        self.step == other.step && self.place.abs_diff(other.place) <= REPORT_GAP
    }
}

fn is_sure(role: Option<Role>) -> bool {
    matches!(role, Some(Role::Cause | Role::Assertion | Role::Test))
}

fn weight(role: Option<Role>) -> i32 {
    match role {
        Some(Role::Stop) => 100,
        Some(Role::Cause) => 88,
        Some(Role::Assertion) => 86,
        Some(Role::Test) => 82,
        Some(Role::Error) => 52,
        Some(Role::Summary | Role::Heading) => 48,
        Some(Role::Hint) => 34,
        None | Some(Role::Warning) => 28,
        Some(Role::Exit | Role::Noise | Role::Success) => 0,
    }
}

/// The most telling first. `harmless` has the shapes of the lines of builds that passed.
pub fn most_telling<'a>(failure: &Failure<'a>, harmless: &BTreeSet<u64>) -> Vec<Clue<'a>> {
    let mut clues = Vec::new();
    for (number, step) in failure.steps.iter().enumerate() {
        clues.extend(clues_of(step, number, harmless));
    }
    let exit = clues.iter().rfind(|clue| clue.role == Some(Role::Exit)).copied();
    clues.retain(|clue| clue.role != Some(Role::Exit));
    let mut picked = pick(clues);

    if picked.is_empty() {
        // The step printed nothing of its own, so its command is all there is to show.
        let first = failure.steps.first().and_then(|step| step.lines.first());
        picked.extend(first.map(|line| Clue {
            line,
            role: Some(Role::Noise),
            step: 0,
            place: 0,
            shape: 0,
            score: 0,
        }));
    }
    picked.extend(exit);
    picked
}

fn clues_of<'a>(step: &Step<'a>, number: usize, harmless: &BTreeSet<u64>) -> Vec<Clue<'a>> {
    let mut lines = read_roles(step, number, harmless);
    add_nearness(&mut lines);
    doubt_what_is_routine(&mut lines);
    doubt_what_is_far_from_tests(&mut lines);
    let mut output = lines.iter().rev().filter(|line| line.role != Some(Role::Exit));
    let last_start = output.nth(LAST_LINES).map_or(0, |line| line.place + 1);
    lines.retain(|line| line.role.is_some() || line.place >= last_start);
    prefer_first_telling(&mut lines);
    lines
}

/// The lines that may have to do with the failure, each with the score of its role.
fn read_roles<'a>(step: &Step<'a>, number: usize, harmless: &BTreeSet<u64>) -> Vec<Clue<'a>> {
    let mut lines = Vec::new();
    let mut is_announced = false;
    for (place, line) in step.lines.iter().enumerate().skip(echoed_lines(step)) {
        let shape = shape_of(&line.text);
        if harmless.contains(&shape) {
            is_announced = false;
            continue;
        }
        let own_role = tools::role_of(&line.text);
        let role = match own_role {
            Some(Role::Noise | Role::Success) => continue,
            Some(Role::Warning) => None,
            None | Some(Role::Hint | Role::Error) if is_announced => Some(Role::Cause),
            None if line.is_red => Some(Role::Hint),
            role => role,
        };
        is_announced = role == Some(Role::Heading);
        let mut score = weight(role);
        if line.is_red && !is_sure(role) {
            score += RED_BONUS;
        }
        if is_sure(role) && !is_sure(own_role) {
            score -= ANNOUNCED_PENALTY;
        }
        if number > 0 {
            score -= LATER_STEP_PENALTY;
        }
        lines.push(Clue { line, role, step: number, place, shape, score });
    }
    lines
}

fn add_nearness(lines: &mut [Clue]) {
    // The place of the sure clue that was seen last, and the distance of its report from the end.
    let mut report: Option<(usize, usize)> = None;
    for (mut distance, line) in lines.iter_mut().rev().enumerate() {
        if is_sure(line.role) {
            if let Some((next, of_report)) = report
                && next - line.place <= REPORT_GAP
            {
                distance = of_report;
            }
            report = Some((line.place, distance));
        }
        let half = if is_sure(line.role) { SURE_HALF_DISTANCE } else { HALF_DISTANCE };
        line.score += (NEARNESS * half / (half + distance)) as i32;
    }
}

fn doubt_what_is_routine(lines: &mut [Clue]) {
    let mut repeats = BTreeMap::<u64, usize>::new();
    for line in &*lines {
        *repeats.entry(line.shape).or_default() += 1;
    }
    for line in lines {
        if !is_sure(line.role) && repeats[&line.shape] >= ROUTINE_REPEATS {
            line.score -= ROUTINE_PENALTY;
        }
    }
}

/// Where tests failed, an error that is near none of them was probably printed by one that passed.
fn doubt_what_is_far_from_tests(lines: &mut [Clue]) {
    let tests = lines.iter().filter(|line| line.role == Some(Role::Test));
    let places: Vec<usize> = tests.map(|line| line.place).collect();
    if places.is_empty() {
        return;
    }
    for line in lines {
        let next = places.partition_point(|place| place + REPORT_GAP < line.place);
        let is_near = places.get(next).is_some_and(|place| *place <= line.place + REPORT_GAP);
        if !is_near && matches!(line.role, Some(Role::Assertion | Role::Cause)) {
            line.score -= STRAY_PENALTY;
        }
    }
}

/// Tools repeat their failures in a summary. The first telling has the context, so it gets the
/// score of the best.
fn prefer_first_telling(clues: &mut [Clue]) {
    let mut best = BTreeMap::<&str, i32>::new();
    for clue in clues.iter_mut().rev().filter(|clue| is_sure(clue.role)) {
        let score = best.entry(clue.line.text.trim()).or_default();
        *score = clue.score.max(*score);
        clue.score = *score;
    }
}

/// How many lines at the start of a step only repeat its command. GitHub prints the whole script.
fn echoed_lines(step: &Step) -> usize {
    let Some(first) = step.lines.first() else { return 0 };
    if first.text.starts_with("##[group]Run ") {
        let end = step.lines.iter().position(|line| line.text.starts_with("##[endgroup]"));
        return end.map_or(1, |end| end + 1);
    }
    usize::from(!step.name.is_empty() && first.text.contains(step.name))
}

/// `clues` are in the order of their lines, and of two that score the same the earlier wins.
fn pick(mut clues: Vec<Clue>) -> Vec<Clue> {
    let mut picked: Vec<Clue> = Vec::new();
    while picked.len() < MOST_CLUES {
        let partner = match picked[..] {
            [first] => partner_of(&first, &clues),
            [.., last] => other_half_of(&last, &clues),
            [] => None,
        };
        let best = || clues.iter().rev().max_by_key(|clue| clue.score).copied();
        let Some(next) = partner.or_else(best) else { break };
        if next.score < LEAST_SCORE && picked.iter().any(Clue::is_reason) {
            break;
        }
        let words = tools::own_words(&next.line.text);
        clues.retain(|clue| clue.shape != next.shape || tools::own_words(&clue.line.text) != words);
        for clue in clues.iter_mut().filter(|clue| clue.role == next.role) {
            clue.score -= SAME_ROLE_PENALTY;
        }
        if picked.is_empty() && next.is_reason() {
            let is_vague = |clue: &Clue| matches!(clue.role, Some(Role::Error | Role::Hint));
            for clue in clues.iter_mut().filter(|clue| is_vague(clue) && !clue.is_near(&next)) {
                clue.score -= STRAY_PENALTY;
            }
        }
        picked.push(next);
    }
    picked
}

/// The clue that completes `first`: the test of an assertion, or what went wrong in a test.
fn partner_of<'a>(first: &Clue, clues: &[Clue<'a>]) -> Option<Clue<'a>> {
    let mut near = clues.iter().filter(|clue| clue.is_near(first));
    let partner = match first.role? {
        Role::Assertion => {
            near.rfind(|clue| clue.place < first.place && clue.role == Some(Role::Test))
        }
        Role::Test => near.find(|clue| {
            clue.place > first.place
                && matches!(clue.role, Some(Role::Assertion | Role::Cause | Role::Error))
        }),
        _ => None,
    };
    partner.copied()
}

/// "Expected: 3" is followed by what came instead.
fn other_half_of<'a>(last: &Clue, clues: &[Clue<'a>]) -> Option<Clue<'a>> {
    if !tools::own_words(&last.line.text).to_lowercase().starts_with("expected:") {
        return None;
    }
    let next = clues.iter().find(|clue| clue.step == last.step && clue.place == last.place + 1)?;
    (next.role == Some(Role::Assertion)).then_some(*next)
}
