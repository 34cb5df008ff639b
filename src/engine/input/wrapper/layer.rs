//! Taking one wrapper off every line of a block.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Peeled, Wrapper, WrapperLabels};
use crate::engine::base::colour::{self, Paint};
use crate::engine::base::level::Level;
use crate::engine::base::limits::INTERLEAVED_LINES;
use crate::engine::base::scan;
use crate::engine::base::time::Stamp;
use crate::engine::input::{Labels, Text};

#[derive(Clone, Default)]
pub struct Line<'a> {
    pub text: Cow<'a, str>,
    pub paints: Vec<Paint>,
    /// The line with its wrapper still on, where that wrapper is a format of its own.
    pub whole: Option<(Cow<'a, str>, Vec<Paint>)>,
    /// The first and last of the block's lines that it was made from.
    pub first: u32,
    pub last: u32,
    pub stamp: Option<Stamp>,
    pub level: Option<Level>,
    /// Names the stream: an index into [`Lines::labels`].
    pub labels: u32,
    /// It has no wrapper of its own, and so belongs with the line above.
    pub bare: bool,
}

pub struct Lines<'a> {
    pub lines: Vec<Line<'a>>,
    pub labels: Vec<Labels>,
    /// Colour codes were taken out of some line after it was unescaped.
    pub had_escaped_colours: bool,
}

impl Line<'_> {
    /// Whether few enough lines of other streams have come between the two for them to belong
    /// together.
    pub fn closely_follows(&self, earlier: &Self) -> bool {
        self.first.saturating_sub(earlier.last) as usize <= INTERLEAVED_LINES
    }
}

impl<'a> Lines<'a> {
    pub fn of(text: &'a Text) -> Self {
        let mut lines = Vec::new();
        let mut offset = 0;
        for (number, line) in (0..).zip(scan::lines(&text.content)) {
            let paints = colour::within(&text.paints, offset..offset + line.len(), 0).collect();
            let text = line.into();
            lines.push(Line { text, paints, first: number, last: number, ..Line::default() });
            offset += line.len() + 1;
        }
        Self { lines, labels: vec![Labels::new()], had_escaped_colours: false }
    }

    pub fn peel(self, wrapper: &Wrapper) -> Self {
        let mut layer = Layer {
            wrapper,
            out: Vec::with_capacity(self.lines.len()),
            label_sets: self.labels,
            known_label_sets: FxHashMap::default(),
            unfinished: FxHashMap::default(),
            last_prefix_width: 0,
            last_stream: 0,
            had_escaped_colours: self.had_escaped_colours,
        };
        for line in self.lines {
            layer.take(line);
        }
        let mut lines = layer.out;
        for line in &mut lines {
            drop_own_ending(line);
        }
        if lines.iter().any(has_several_lines) {
            for line in std::mem::take(&mut lines) {
                split(line, &mut lines);
            }
        }
        Self { lines, labels: layer.label_sets, had_escaped_colours: layer.had_escaped_colours }
    }
}

struct Layer<'w, 'a> {
    wrapper: &'w Wrapper,
    out: Vec<Line<'a>>,
    label_sets: Vec<Labels>,
    /// Their indexes, by a hash of their content.
    known_label_sets: FxHashMap<u64, u32>,
    /// For each stream, the line in `out` that waits for more pieces.
    unfinished: FxHashMap<u32, usize>,
    /// journalctl indents the further lines of a message by this much.
    last_prefix_width: usize,
    last_stream: u32,
    had_escaped_colours: bool,
}

impl<'a> Layer<'_, 'a> {
    fn take(&mut self, mut line: Line<'a>) {
        let outer = std::mem::take(&mut line.text);
        let Some(Peeled { text, stamp, level, labels, partial }) = self.wrapper.peel(&outer) else {
            return self.take_bare(line, outer);
        };
        line.labels = self.intern(line.labels, labels);
        line.level = level.or(line.level);
        // An inner wrapper's time is nearer the event, but is preferred only if it is whole.
        if line.stamp.is_none() || stamp.is_some_and(|stamp| stamp.instant().is_some()) {
            line.stamp = stamp;
        }

        let outer_paints = std::mem::take(&mut line.paints);
        line.text = match text {
            Cow::Borrowed(inner) => {
                let range = range_within(&outer, inner);
                line.paints.extend(colour::within(&outer_paints, range.clone(), 0));
                self.last_prefix_width = range.start;
                slice(&outer, range)
            }
            Cow::Owned(inner) => {
                let length = inner.len();
                let plain = colour::strip(inner.into(), &mut line.paints);
                self.had_escaped_colours |= plain.len() != length;
                plain
            }
        };
        if self.wrapper.is_format() {
            line.whole = Some((outer, outer_paints));
        }
        self.last_stream = line.labels;
        self.join(line, partial);
    }

    /// For a line that lacks this wrapper.
    fn take_bare(&mut self, mut line: Line<'a>, text: Cow<'a, str>) {
        line.bare = !is_tools_own(&text);
        if line.bare {
            line.labels = self.last_stream;
        }
        let indent = text.bytes().take_while(|byte| *byte == b' ').count();
        if *self.wrapper == Wrapper::Syslog && indent >= self.last_prefix_width {
            line.text = slice(&text, self.last_prefix_width..text.len());
            line.paints.clear();
        } else {
            line.text = text;
        }
        self.out.push(line);
    }

    /// Adds `line` to its stream's unfinished one, if there is one, and otherwise as a line of its
    /// own.
    fn join(&mut self, line: Line<'a>, is_partial: bool) {
        let stream = line.labels;
        let position = match self.unfinished.remove(&stream) {
            Some(position) if line.closely_follows(&self.out[position]) => {
                let start = &mut self.out[position];
                let paints = colour::within(&line.paints, 0..line.text.len(), start.text.len());
                start.paints.extend(paints);
                start.text.to_mut().push_str(&line.text);
                start.last = line.last;
                start.whole = None;
                position
            }
            _ => {
                self.out.push(line);
                self.out.len() - 1
            }
        };
        if is_partial {
            self.unfinished.insert(stream, position);
        }
    }

    /// The index of the set that has the labels of set `outer`, and those `added`.
    fn intern(&mut self, outer: u32, added: WrapperLabels) -> u32 {
        let mut hash = u64::from(outer);
        for (_, value) in added.iter().take_while(|(name, _)| !name.is_empty()) {
            hash = xxh3_64_with_seed(value.as_bytes(), hash);
        }
        *self.known_label_sets.entry(hash).or_insert_with(|| {
            let present = added.into_iter().filter(|(_, value)| !value.is_empty());
            let mut set: Labels =
                present.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
            set.extend_from_slice(&self.label_sets[outer as usize]);
            self.label_sets.push(set);
            self.label_sets.len() as u32 - 1
        })
    }
}

/// journalctl's `-- Boot … --` and stern's `+ pod › container` belong to no stream.
fn is_tools_own(text: &str) -> bool {
    (text.starts_with("-- ") && text.ends_with(" --"))
        || (text.starts_with(['+', '-']) && text.contains(" › "))
}

/// Where `inner` lies in `outer`. It is either a slice of that, or empty.
fn range_within(outer: &str, inner: &str) -> Range<usize> {
    let offset = inner.as_ptr().addr().saturating_sub(outer.as_ptr().addr());
    let start = offset.min(outer.len() - inner.len());
    start..start + inner.len()
}

fn slice<'a>(text: &Cow<'a, str>, range: Range<usize>) -> Cow<'a, str> {
    match text {
        Cow::Borrowed(text) => text[range].into(),
        Cow::Owned(text) => text[range].to_owned().into(),
    }
}

/// Only a line that was unescaped can hold a line break.
fn has_several_lines(line: &Line) -> bool {
    matches!(&line.text, Cow::Owned(text) if memchr::memchr(b'\n', text.as_bytes()).is_some())
}

/// Docker keeps each line's ending. Dropping that in place spares [`split`] nearly all its work.
fn drop_own_ending(line: &mut Line) {
    if let Cow::Owned(text) = &mut line.text
        && line.paints.is_empty()
        && memchr::memchr(b'\n', text.as_bytes()).is_some_and(|at| at + 1 == text.len())
    {
        text.truncate(text.trim_end_matches(['\n', '\r']).len());
    }
}

/// A wrapper may hold several lines in one, and its own line ending.
fn split<'a>(line: Line<'a>, out: &mut Vec<Line<'a>>) {
    if !has_several_lines(&line) {
        return out.push(line);
    }
    let mut offset = 0;
    for part in line.text.split_terminator('\n') {
        let text = part.trim_end_matches('\r');
        out.push(Line {
            text: text.to_owned().into(),
            paints: colour::within(&line.paints, offset..offset + text.len(), 0).collect(),
            whole: line.whole.clone().filter(|_| offset == 0),
            bare: offset > 0 && line.whole.is_some(),
            ..line
        });
        offset += part.len() + 1;
    }
}
