//! Grouping unwrapped lines into records, stream by stream.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Wrapper;
use super::layer::{Line, Lines};
use crate::engine::base::colour::{self, Paint};
use crate::engine::base::scan::is_blank;
use crate::engine::format::{FormatId, Header};
use crate::engine::input::{Labels, Layout, Mark, Text};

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

/// The lines of one record, by their indexes.
struct Group {
    first: usize,
    last: usize,
    /// The last that is not blank.
    last_written: usize,
    header: Option<(FormatId, Header)>,
}

struct Grouped {
    groups: Vec<Group>,
    /// For each line, the next of its group. One list for all spares each record an allocation.
    next: Vec<Option<usize>>,
}

/// The text of `clean` without its wrappers, with each record's lines together.
pub fn unwrap(clean: &Text, layout: &Layout) -> Text<'static> {
    let Lines { lines, labels, had_escaped_colours } =
        layout.wrappers.iter().fold(Lines::of(clean), Lines::peel);
    let Grouped { groups, next } = group(&lines, &labels, layout);
    let mut content = String::with_capacity(clean.content.len());
    let mut marks = Vec::with_capacity(groups.len());
    let mut paints = Vec::new();
    let mut lines_written = 0;
    let mut keeps_lines = true;
    for group in groups {
        let Line { first: first_line, stamp, level, labels, .. } = lines[group.first];
        let offset = content.len();
        let mut push = |text: &str, painted: &[Paint]| {
            paints.extend(colour::within(painted, 0..text.len(), content.len()));
            content.push_str(text);
            content.push('\n');
        };

        // Without a header of its own, a record keeps that of a wrapper which is a format.
        let whole = lines[group.first].whole.as_ref().filter(|_| group.header.is_none());
        if let Some((text, painted)) = whole {
            push(text, painted);
        }
        let mut last_line = first_line;
        for at in std::iter::successors(Some(group.first), |at| next[*at]) {
            let line = &lines[at];
            let is_part_of_whole = whole.is_some() && line.first == first_line;
            if !is_part_of_whole {
                push(&line.text, &line.paints);
                last_line = last_line.max(line.last);
                keeps_lines &= line.first == lines_written && line.last == lines_written;
                lines_written += 1;
            }
        }
        let header = group.header;
        marks.push(Mark { offset, first_line, last_line, header, stamp, level, labels });
    }
    let false_lines = clean.false_lines.clone();
    let is_line_by_line = keeps_lines
        && lines_written as usize == lines.len()
        && clean.is_verbatim()
        && !had_escaped_colours
        && !layout.wrappers.iter().any(Wrapper::is_format);
    let content = content.into();
    Text { content, marks: Some(marks), labels, paints, false_lines, is_line_by_line }
}

fn group(lines: &[Line], labels: &[Labels], layout: &Layout) -> Grouped {
    let is_headed: Vec<bool> =
        labels.iter().map(|labels| layout.streams.is_headed(labels)).collect();
    // A wrapper that is a format gives each entry a level, and an indented entry is still one.
    let is_raw_output = !layout.wrappers.iter().any(Wrapper::is_format);
    let is_journal = layout.wrappers.contains(&Wrapper::Journald);
    let is_build = layout.wrappers.contains(&Wrapper::Build);
    let mut groups = Vec::<Group>::new();
    let mut next = vec![None; lines.len()];
    let mut latest_of_stream = FxHashMap::<u32, usize>::default();

    for (at, line) in lines.iter().enumerate() {
        let latest = latest_of_stream.get(&line.labels).map(|group| &mut groups[*group]);
        let open = latest.filter(|group| line.closely_follows(&lines[group.last]));
        let above = open.as_ref().map_or("", |group| &lines[group.last_written].text);
        let is_blank = is_blank(line.text.as_bytes());
        let header = if is_blank { None } else { layout.dialect.header(above, &line.text) };
        let surely_starts = header.is_some() || is_build || (is_raw_output && line.level.is_some());
        let may_continue = || {
            let is_indented = is_raw_output && line.text.starts_with([' ', '\t']);
            let runs_on = is_indented || is_headed[line.labels as usize];
            is_blank || line.bare || layout.dialect.continues(above, &line.text, runs_on)
        };
        let own_group = Group { first: at, last: at, last_written: at, header };
        match open {
            // An empty entry of the journal is a record, and what follows goes on without it.
            Some(group) if is_blank && is_journal && !line.bare && group.header.is_none() => {
                groups.push(own_group)
            }
            Some(group) if !surely_starts && may_continue() => {
                next[group.last] = Some(at);
                group.last = at;
                if !is_blank {
                    group.last_written = at;
                }
            }
            _ if is_blank && line.whole.is_none() => {}
            _ => {
                latest_of_stream.insert(line.labels, groups.len());
                groups.push(own_group);
            }
        }
    }
    Grouped { groups, next }
}
