//! Grouping unwrapped lines into records, stream by stream.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Wrapper;
use super::layer::{Line, Lines};
use crate::engine::base::limits::INTERLEAVED_LINES;
use crate::engine::base::scan::is_blank;
use crate::engine::format::stack;
use crate::engine::input::{Labels, Layout, Mark, Text, colour};

/// Which of a source's programs write headers. Where one does not, each of its lines is a record.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Streams {
    pub(super) headed: Vec<(String, bool)>,
    /// For a program that the sample did not show.
    pub(super) others_headed: bool,
}

pub(super) fn program(labels: &Labels) -> &str {
    let value = |name: &str| {
        labels.iter().find(|(label, _)| label == name).map(|(_, value)| value.as_str())
    };
    value("container").or_else(|| value("unit")).unwrap_or_default()
}

impl Streams {
    fn is_headed(&self, labels: &Labels) -> bool {
        self.headed
            .iter()
            .find(|(name, _)| name == program(labels))
            .map_or(self.others_headed, |(_, headed)| *headed)
    }
}

struct Group {
    /// Indexes of its first and last line. Each line knows the next.
    first: usize,
    last: usize,
    has_header: bool,
}

pub fn unwrap(clean: &Text, layout: &Layout) -> Text<'static> {
    let Lines { lines, labels } = layout.wrappers.iter().fold(Lines::of(clean), Lines::peel);
    let (groups, next) = group(&lines, &labels, layout);
    let mut content = String::with_capacity(clean.content.len());
    let (mut marks, mut paints) = (Vec::with_capacity(groups.len()), Vec::new());
    for group in groups {
        let Line { first, stamp, level, labels, .. } = lines[group.first];
        let mut mark = Mark {
            offset: content.len(),
            first_line: first,
            last_line: first,
            stamp,
            level,
            labels,
        };
        let mut parts =
            std::iter::successors(Some(group.first), |at| next[*at]).map(|at| &lines[at]);
        let whole = lines[group.first].whole.as_ref().filter(|_| !group.has_header);
        let mut push = |text: &str, painted: &[colour::Paint], last: u32| {
            paints.extend(colour::within(painted, 0..text.len(), content.len()));
            content.extend([text, "\n"]);
            mark.last_line = mark.last_line.max(last);
        };
        if let Some((text, painted)) = whole {
            push(text, painted, first);
            // The whole line already holds every line that was split out of it.
            parts
                .filter(|line| line.first != first)
                .for_each(|line| push(&line.text, &line.paints, line.last));
        } else {
            parts.by_ref().for_each(|line| push(&line.text, &line.paints, line.last));
        }
        marks.push(mark);
    }
    Text {
        content: content.into(),
        marks: Some(marks),
        labels,
        paints,
        false_lines: clean.false_lines.clone(),
    }
}

fn group(lines: &[Line], labels: &[Labels], layout: &Layout) -> (Vec<Group>, Vec<Option<usize>>) {
    let headed: Vec<bool> = labels.iter().map(|labels| layout.streams.is_headed(labels)).collect();
    let indents_continue = !layout.wrappers.iter().any(Wrapper::is_format);
    let (mut groups, mut next) = (Vec::<Group>::new(), vec![None; lines.len()]);
    let mut latest = FxHashMap::<u32, usize>::default();
    for (at, line) in lines.iter().enumerate() {
        let near = |group: &usize| {
            (line.first.saturating_sub(lines[groups[*group].last].last) as usize)
                <= INTERLEAVED_LINES
        };
        let open = latest.get(&line.labels).copied().filter(near);
        let blank = is_blank(line.text.as_bytes());
        let above = open.map_or("", |group| &lines[groups[group].last].text);
        let has_header = !blank && layout.dialect.header(above, &line.text).is_some();
        let announces_level = line.level.is_some() && indents_continue;
        let belongs = || {
            let indented = indents_continue && line.text.starts_with([' ', '\t']);
            blank
                || line.bare
                || indented
                || headed[line.labels as usize]
                || stack::surely_continues(&line.text)
        };
        match open.filter(|_| !has_header && !announces_level && belongs()) {
            Some(group) => next[std::mem::replace(&mut groups[group].last, at)] = Some(at),
            None if blank && line.whole.is_none() => {}
            None => {
                latest.insert(line.labels, groups.len());
                groups.push(Group { first: at, last: at, has_header });
            }
        }
    }
    (groups, next)
}
