//! Taking one wrapper off every line of a block.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::{Peeled, Wrapper};
use crate::engine::base::level::Level;
use crate::engine::base::limits::INTERLEAVED_LINES;
use crate::engine::base::scan;
use crate::engine::base::time::Stamp;
use crate::engine::input::colour::{self, Paint};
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
}

impl<'a> Lines<'a> {
    pub fn of(text: &'a Text) -> Self {
        let mut offset = 0;
        let lines = scan::lines(&text.content).zip(0..).map(|(line, number)| {
            let paints = colour::within(&text.paints, offset..offset + line.len(), 0).collect();
            offset += line.len() + 1;
            Line { text: line.into(), paints, first: number, last: number, ..Line::default() }
        });
        Self { lines: lines.collect(), labels: vec![Labels::new()] }
    }

    pub fn peel(mut self, wrapper: &Wrapper) -> Self {
        let mut layer = Layer {
            wrapper,
            out: Vec::with_capacity(self.lines.len()),
            open: FxHashMap::default(),
            known: FxHashMap::default(),
            width: 0,
            stream: 0,
        };
        for line in self.lines {
            layer.take(line, &mut self.labels);
        }
        let mut lines = Vec::with_capacity(layer.out.len());
        layer.out.into_iter().for_each(|line| split(line, &mut lines));
        Self { lines, labels: self.labels }
    }
}

struct Layer<'w, 'a> {
    wrapper: &'w Wrapper,
    out: Vec<Line<'a>>,
    /// For each stream, the line in `out` that waits for more pieces.
    open: FxHashMap<u32, usize>,
    /// Label sets by the hash of their content.
    known: FxHashMap<u64, u32>,
    /// The width of the last prefix, by which journalctl indents the further lines of a message, and its stream.
    width: usize,
    stream: u32,
}

impl<'a> Layer<'_, 'a> {
    fn take(&mut self, mut line: Line<'a>, sets: &mut Vec<Labels>) {
        let outer = std::mem::take(&mut line.text);
        let Some(Peeled { text, stamp, level, labels, partial }) = self.wrapper.peel(&outer) else {
            return self.take_bare(line, outer);
        };
        line.labels = self.intern(line.labels, labels, sets);
        line.stamp = stamp.filter(|stamp| stamp.instant().is_some()).or(line.stamp).or(stamp);
        line.level = level.or(line.level);
        let outer_paints = std::mem::take(&mut line.paints);
        line.text = match (text, &outer) {
            (Cow::Borrowed(inner), outer) => {
                let start = inner
                    .as_ptr()
                    .addr()
                    .saturating_sub(outer.as_ptr().addr())
                    .min(outer.len() - inner.len());
                line.paints.extend(colour::within(&outer_paints, start..start + inner.len(), 0));
                self.width = start;
                slice(outer, start..start + inner.len())
            }
            (Cow::Owned(inner), _) => colour::strip(inner.into(), &mut line.paints),
        };
        if self.wrapper.is_format() {
            line.whole = Some((outer, outer_paints));
        }
        self.stream = line.labels;
        self.join(line, partial);
    }

    fn take_bare(&mut self, mut line: Line<'a>, text: Cow<'a, str>) {
        // journalctl's `-- Boot … --` and stern's `+ pod › container` are the tool's own words.
        let marker = (text.starts_with("-- ") && text.ends_with(" --"))
            || (text.starts_with(['+', '-']) && text.contains(" › "));
        let indented = *self.wrapper == Wrapper::Syslog
            && text.bytes().take_while(|byte| *byte == b' ').count() >= self.width;
        line.text = if indented { slice(&text, self.width..text.len()) } else { text };
        line.paints.retain(|_| !indented);
        (line.labels, line.bare) = if marker { (line.labels, false) } else { (self.stream, true) };
        self.out.push(line);
    }

    fn join(&mut self, line: Line<'a>, partial: bool) {
        let stream = line.labels;
        let waiting = self.open.remove(&stream).filter(|at| {
            (line.first.saturating_sub(self.out[*at].last) as usize) <= INTERLEAVED_LINES
        });
        if let Some(at) = waiting {
            let start = &mut self.out[at];
            start.paints.extend(colour::within(&line.paints, 0..line.text.len(), start.text.len()));
            start.text.to_mut().push_str(&line.text);
            (start.last, start.whole) = (line.last, None);
        } else {
            self.out.push(line);
        }
        if partial {
            self.open.insert(stream, waiting.unwrap_or(self.out.len() - 1));
        }
    }

    fn intern(&mut self, outer: u32, added: [(&str, &str); 4], sets: &mut Vec<Labels>) -> u32 {
        let hash = added.iter().fold(u64::from(outer), |seed, (_, value)| {
            xxhash_rust::xxh3::xxh3_64_with_seed(value.as_bytes(), seed)
        });
        *self.known.entry(hash).or_insert_with(|| {
            let added = added
                .iter()
                .filter(|(_, value)| !value.is_empty())
                .map(|(name, value)| ((*name).to_owned(), (*value).to_owned()));
            sets.push(added.chain(sets[outer as usize].iter().cloned()).collect());
            sets.len() as u32 - 1
        })
    }
}

fn slice<'a>(text: &Cow<'a, str>, range: std::ops::Range<usize>) -> Cow<'a, str> {
    match text {
        Cow::Borrowed(text) => text[range].into(),
        Cow::Owned(text) => text[range].to_owned().into(),
    }
}

/// A wrapper may hold several lines in one, and its own line ending.
fn split<'a>(line: Line<'a>, out: &mut Vec<Line<'a>>) {
    if matches!(line.text, Cow::Borrowed(_)) || !line.text.contains('\n') {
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
