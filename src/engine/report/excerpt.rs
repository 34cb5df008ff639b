//! Turning a block's chosen records into a chunk of a report.

use serde::{Deserialize, Serialize};

use super::format::{Chunk, Part, write_part};
use super::{Redaction, Replaced};
use crate::engine::index::{Block, BlockId, Found, Step};
use crate::engine::input::{Labels, Mark, colour};
use crate::engine::jobs::Job;
use crate::engine::level::Level;
use crate::engine::query::Selection;
use crate::engine::time::Resolver;

#[derive(Clone, Serialize, Deserialize)]
pub struct Excerpt {
    pub selection: Selection,
    pub redaction: Option<Redaction>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Chunks {
    pub lines: Vec<(BlockId, String)>,
    pub replaced: Replaced,
}

impl Job for Excerpt {
    type Output = Chunks;

    fn run(&self, block: &Block, _: &[u32]) -> Step<Chunks> {
        let (mut chunk, mut text, mut replaced) =
            (Chunk { clock: block.clock, ..Chunk::default() }, String::new(), Replaced::default());
        let mut resolver = Resolver::new(block.clock);
        let (mut number, mut line, mut time) = (0, 0, 0_i64);
        let (mut times_differ, mut levels_differ) = (false, false);
        let mut originals: Vec<&[(String, String)]> = Vec::new();
        for at in self.selection.of(block)?.iter() {
            let (record, start) = (block.record(at)?, text.len());
            let kept = self
                .redaction
                .as_ref()
                .map_or(record.text.into(), |redaction| redaction.apply(record.text, &mut replaced));
            text.extend([&kept, "\n"]);
            if kept == record.text {
                chunk.paints.extend(colour::within(&block.paints(at), 0..kept.len(), start));
            }
            let height = kept.split('\n').count() as u32;
            chunk.heights.push(height);
            chunk.records.push(block.number(at) - number);
            chunk.lines.push(block.line(at) as i64 - line);
            (number, line) = (block.number(at), block.line(at) as i64 + i64::from(height));

            // What a reader of the chunk will make of the text alone.
            let read =
                Found::marked(&Mark { offset: start, ..Mark::default() }, text.len(), &text, &block.layout.dialect);
            let level = Level::from_code(block.index.level_code(at));
            times_differ |= read.stamp().and_then(|stamp| resolver.resolve(stamp, None)) != block.index.time(at);
            levels_differ |= read.header.level != level;
            chunk.times.push(block.index.time(at).map(|own| own.wrapping_sub(std::mem::replace(&mut time, own))));
            chunk.levels.push(level);
            let known = originals.iter().rposition(|labels| {
                std::ptr::eq(*labels, record.labels) || (labels.is_empty() && record.labels.is_empty())
            });
            chunk.labels.push(known.unwrap_or(originals.len()) as u32);
            originals.extend(known.is_none().then_some(record.labels));
        }
        chunk.times.retain(|_| times_differ);
        chunk.levels.retain(|_| levels_differ);
        chunk.labels.retain(|_| originals.len() > 1);
        chunk.label_sets = originals.into_iter().map(|labels| self.labels(labels, &mut replaced)).collect();
        let line = (!text.is_empty()).then(|| (block.place.block, write_part(&Part::Chunk(Box::new(chunk)), &text)));
        Ok(Chunks { lines: line.into_iter().collect(), replaced })
    }

    fn merge(&self, into: &mut Chunks, part: Chunks) {
        into.lines.extend(part.lines);
        into.replaced.absorb(part.replaced);
    }
}

impl Excerpt {
    fn labels(&self, labels: &[(String, String)], replaced: &mut Replaced) -> Labels {
        let mut redact = |value: &str| {
            self.redaction.as_ref().map_or(value.into(), |redaction| redaction.apply(value, replaced)).into_owned()
        };
        labels.iter().map(|(name, value)| (name.clone(), redact(value))).collect()
    }
}
