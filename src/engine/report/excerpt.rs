//! Turning a block's chosen records into a chunk of a report.

use serde::{Deserialize, Serialize};

use super::redact::{Passage, Redactor};
use super::{Redaction, Replaced};
use crate::engine::base::colour;
use crate::engine::base::level::Level;
use crate::engine::base::time::{Instant, Resolver};
use crate::engine::index::{Attempt, Bits, Block, BlockId, Job};
use crate::engine::input::report::format::{Part, ReportChunk, write_part};
use crate::engine::input::split::Found;
use crate::engine::input::{Labels, Mark};
use crate::engine::query::{Filter, Selection};

/// A field that the report adds to the records that pass `filter`, where it could not tell them
/// otherwise.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tag {
    pub name: String,
    pub filter: Filter,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Excerpt {
    pub selection: Selection,
    /// The workers must have been given the secrets.
    pub redaction: Option<Redaction>,
    pub tags: Vec<Tag>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct PackedChunks {
    pub lines: Vec<(BlockId, String)>,
    pub replaced: Replaced,
}

impl Job for Excerpt {
    type Output = PackedChunks;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<PackedChunks> {
        let mut chunks = PackedChunks::default();
        let (chunk, text) = self.chunk(block, &mut chunks.replaced)?;
        if !text.is_empty() {
            chunks
                .lines
                .push((block.place.block, write_part(&Part::Chunk(Box::new(chunk)), &text)));
        }
        Ok(chunks)
    }

    fn merge(&self, into: &mut PackedChunks, part: PackedChunks) {
        into.lines.extend(part.lines);
        into.replaced.merge(part.replaced);
    }
}

impl Excerpt {
    pub(super) fn redactor<'r>(&'r self, block: &Block<'r>) -> Option<Redactor<'r>> {
        let redaction = self.redaction.as_ref()?;
        let known =
            block.context.attachment().expect("the secrets are sent before a redacting job");
        Some(Redactor { redaction, known })
    }

    /// What the report says about the chosen records, and their text.
    pub(super) fn chunk(
        &self,
        block: &Block,
        replaced: &mut Replaced,
    ) -> Attempt<(ReportChunk, String)> {
        let selected = self.selection.of(block)?;
        let redactor = self.redactor(block);
        let mut chunk = ReportChunk { clock: block.clock, ..ReportChunk::default() };
        let mut text = String::new();
        let mut resolver = Resolver::new(block.clock);
        let mut last_number = 0;
        let mut next_line = 0;
        let mut last_time = 0_i64;
        let mut times_differ = false;
        let mut levels_differ = false;
        for at in selected.iter() {
            let record = block.record(at)?;
            let start = text.len();
            let kept = redactor.map_or(record.text.into(), |redactor| {
                redactor.apply(Passage::Record(&record), replaced)
            });
            text.extend([&kept, "\n"]);
            if kept == record.text {
                chunk.paints.extend(colour::within(&block.paints(at), 0..kept.len(), start));
            }
            let height = kept.split('\n').count() as u32;
            chunk.heights.push(height);
            chunk.records.push(block.number(at) - last_number);
            chunk.lines.push(block.line(at) as i64 - next_line);
            last_number = block.number(at);
            next_line = block.line(at) as i64 + i64::from(height);

            // What a reader of the chunk will make of the text alone.
            let read = Found::marked(
                &Mark { offset: start, ..Mark::default() },
                text.len(),
                &text,
                &block.layout.dialect,
            );
            let time = block.index.time(at);
            let level = Level::from_code(block.index.level_code(at));
            times_differ |= read.stamp().and_then(|stamp| resolver.resolve(stamp, None)) != time;
            levels_differ |= read.header.level != level;
            let time = time.map(Instant::as_nanos);
            chunk.times.push(time.map(|time| time.wrapping_sub(last_time)));
            chunk.levels.push(level);
            last_time = time.unwrap_or(last_time);
        }
        if !times_differ {
            chunk.times.clear();
        }
        if !levels_differ {
            chunk.levels.clear();
        }
        self.label(block, &selected, &mut chunk, replaced)?;
        Ok((chunk, text))
    }

    /// Gives each record its wrappers' labels and its tags.
    fn label(
        &self,
        block: &Block,
        selected: &Bits,
        chunk: &mut ReportChunk,
        replaced: &mut Replaced,
    ) -> Attempt<()> {
        let tagged = self
            .tags
            .iter()
            .map(|tag| tag.filter.select(block, selected))
            .collect::<Attempt<Vec<_>>>()?;
        let mut sets = rustc_hash::FxHashMap::default();
        for at in selected.iter() {
            let labels = block.index.labels(at);
            let tags = self.tags.iter().zip(&tagged).filter(|(_, records)| records.contains(at));
            let names: Vec<&str> = tags.map(|(tag, _)| tag.name.as_str()).collect();
            let set = *sets.entry((labels, names)).or_insert_with_key(|(_, names)| {
                let mut set = self.redacted_labels(block, labels, replaced);
                set.extend(names.iter().map(|name| ((*name).to_owned(), true.to_string())));
                chunk.label_sets.push(set);
                chunk.label_sets.len() as u32 - 1
            });
            chunk.labels.push(set);
        }
        if chunk.label_sets.len() == 1 {
            chunk.labels.clear();
        }
        Ok(())
    }

    fn redacted_labels(
        &self,
        block: &Block,
        labels: &[(String, String)],
        replaced: &mut Replaced,
    ) -> Labels {
        let Some(redactor) = self.redactor(block) else { return labels.to_vec() };
        let mut redact = |text| redactor.apply(text, replaced).into_owned();
        labels
            .iter()
            .map(|(name, value)| {
                (redact(Passage::Plain(name)), redact(Passage::Field { name, value }))
            })
            .collect()
    }
}
