//! The blocks that one worker holds, and reading their text again from either backing.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::buffer::Buffer;
use super::build::Scratch;
use super::{Attempt, Block, BlockSummary, Cache, Context, Index, NeedsText, Placement, Templates};
use crate::engine::base::time::Clock;
use crate::engine::base::{Error, Result};
use crate::engine::input::{Frames, Layout, Stored, Text, WrappedLines};

pub type BlockId = u32;

/// Decoded blocks kept for scrolling, where a part cannot be read on its own.
const KEPT_TEXTS: usize = 10;

/// How a host reads its files.
pub trait Files {
    /// Fills `buffer` from `offset` of `file`.
    async fn read(&mut self, file: u32, offset: u64, buffer: &mut [u8]) -> Result<()>;
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Backing {
    /// `text` is the source's part of the file, and `range` the block's: as planned at first, and
    /// exact once indexed.
    File {
        file: u32,
        text: Range<u64>,
        range: Range<u64>,
    },
    Stored(Box<Stored>),
}

impl Backing {
    /// The size of its text.
    pub fn bytes(&self) -> u64 {
        match self {
            Self::File { range, .. } => range.end - range.start,
            Self::Stored(stored) => {
                lz4_flex::block::uncompressed_size(&stored.lz4).map_or(0, |(size, _)| size as u64)
            }
        }
    }

    fn frames(&self) -> Option<&Frames> {
        if let Self::Stored(stored) = self { stored.frames.as_ref() } else { None }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Plan {
    pub block: BlockId,
    pub layout: Arc<Layout>,
    pub clock: Clock,
    pub backing: Backing,
}

impl Plan {
    /// The clock that gives the records' times from their text.
    fn text_clock(&self) -> Clock {
        match self.backing.frames() {
            Some(frames) => Clock { shift: frames.clock.shift + self.clock.shift, ..frames.clock },
            _ => self.clock,
        }
    }
}

/// What it takes to get a block's text from its bytes. That is learnt as it is indexed.
#[derive(Clone, Copy, PartialEq)]
enum Decoding {
    /// Its bytes are its text, so any part of it can be read alone.
    Verbatim,
    /// See [`WrappedLines`].
    LineByLine,
    Full,
}

struct Held {
    plan: Plan,
    index: Index,
    decoding: Decoding,
    place: Option<Placement>,
}

pub struct Store {
    held: FxHashMap<BlockId, Held>,
    pub cache: Cache,
    pub context: Context,
    buffer: Buffer,
    scratch: Scratch,
    kept_texts: VecDeque<(BlockId, Text<'static>)>,
    /// Bytes of text loaded so far, by which a worker knows when to pause.
    pub loaded: u64,
}

fn decode<'a>(bytes: &'a [u8], plan: &Plan, decoding: Decoding) -> Text<'a> {
    match plan.backing.frames() {
        Some(frames) => Text { paints: frames.paints.clone(), ..Text::verbatim(bytes) },
        _ if decoding == Decoding::Verbatim => Text::verbatim(bytes),
        _ => Text::decode(bytes, &plan.layout),
    }
}

#[inline(never)]
fn build(bytes: &[u8], plan: &Plan, scratch: &mut Scratch) -> (Index, Decoding) {
    let text = decode(bytes, plan, Decoding::Full);
    let dialect = &plan.layout.dialect;
    let line_numbers = match &plan.backing {
        Backing::Stored(stored) => &stored.lines[..],
        Backing::File { .. } => &[],
    };
    let mut index = match plan.backing.frames() {
        Some(frames) => Index::from_frames(&text.content, frames, dialect, plan.clock, scratch),
        None => Index::build(&text, bytes, line_numbers, &plan.layout, plan.clock, scratch),
    };
    index.summary.bytes = bytes.len() as u64;
    let decoding = if text.is_verbatim() {
        Decoding::Verbatim
    } else if text.is_line_by_line && line_numbers.is_empty() {
        debug_assert_eq!(WrappedLines::new(bytes, &plan.layout).to_text().content, text.content);
        Decoding::LineByLine
    } else {
        Decoding::Full
    };
    (index, decoding)
}

fn unknown() -> Error {
    Error::new("the source was closed")
}

impl Store {
    pub fn new(context: Context) -> Self {
        Self {
            held: FxHashMap::default(),
            cache: Cache::default(),
            context,
            buffer: Buffer::default(),
            scratch: Scratch::default(),
            kept_texts: VecDeque::new(),
            loaded: 0,
        }
    }

    pub fn use_templates(&mut self, templates: Templates) {
        if templates != self.context.templates {
            self.context.templates = templates;
            self.cache.invalidate(None);
        }
    }

    pub fn use_layout(&mut self, blocks: &[BlockId], layout: &Arc<Layout>) {
        for block in blocks {
            if let Some(held) = self.held.get_mut(block) {
                held.plan.layout = layout.clone();
                self.cache.forget(*block);
            }
        }
    }

    pub async fn add(&mut self, mut plan: Plan, files: &mut impl Files) -> Result<BlockSummary> {
        let (bytes, forced) = match &mut plan.backing {
            Backing::File { file, text, range } => {
                let (start, end) =
                    self.buffer.find_edges(*file, text, range, &plan.layout, files).await?;
                *range = range.start + start.distance as u64..range.start + end as u64;
                (self.buffer.get(start.distance..end), start.forced)
            }
            Backing::Stored(stored) => {
                let forced = stored.forced;
                (self.buffer.load(&plan.backing, None, files).await?, forced)
            }
        };
        let (mut index, decoding) = build(bytes, &plan, &mut self.scratch);
        index.summary.forced = forced && index.len() > 0;
        let summary = index.summary.clone();
        self.held.insert(plan.block, Held { plan, index, decoding, place: None });
        Ok(summary)
    }

    /// Reads a block's times again with another clock.
    pub async fn reclock(
        &mut self,
        block: BlockId,
        clock: Clock,
        files: &mut impl Files,
    ) -> Result<BlockSummary> {
        let held = self.held.get_mut(&block).ok_or_else(unknown)?;
        let bytes = self.buffer.load(&held.plan.backing, None, files).await?;
        let forced = held.index.summary.forced;
        held.plan.clock = clock;
        (held.index, held.decoding) = build(bytes, &held.plan, &mut self.scratch);
        held.index.summary.forced = forced;
        self.cache.forget(block);
        Ok(held.index.summary.clone())
    }

    pub fn remove(&mut self, blocks: &[BlockId]) {
        for block in blocks {
            self.held.remove(block);
            self.cache.forget(*block);
        }
        self.kept_texts.retain(|(kept, _)| !blocks.contains(kept));
    }

    /// Runs `job` on a block, reading its text if the job asks. `records` are those whose text it
    /// needs, if only some.
    pub async fn run(
        &mut self,
        place: &Placement,
        records: Option<Range<usize>>,
        files: &mut impl Files,
        job: &mut dyn FnMut(&Block) -> Attempt<()>,
    ) -> Result<()> {
        let held = self.held.get_mut(&place.block).ok_or_else(unknown)?;
        if held.place.as_ref() != Some(place) {
            held.place = Some(place.clone());
            self.cache.invalidate(Some(place.block));
        }
        let Held { plan, index, decoding, .. } = &*held;
        let cache = &self.cache;
        let context = &self.context;
        let mut attempt = |text: Option<(&Text, usize)>, wrapped: Option<&WrappedLines>| {
            job(&Block {
                index,
                place,
                layout: &plan.layout,
                clock: plan.text_clock(),
                context,
                cache,
                text,
                wrapped,
            })
        };
        let kept = self.kept_texts.iter().find(|(kept, _)| *kept == place.block);
        if attempt(kept.map(|(_, text)| (text, 0)), None).is_ok() {
            return Ok(());
        }

        // The part with the wanted records is tried first, where it can be read alone, and then
        // all.
        let in_parts =
            *decoding == Decoding::Verbatim && matches!(plan.backing, Backing::File { .. });
        let mut parts = vec![None];
        if let Some(records) = &records
            && in_parts
            && records.end <= index.len()
        {
            parts.insert(0, Some(index.bytes_of(records.clone())));
        }
        for part in parts {
            let offset = part.as_ref().map_or(0, |part| part.start);
            let bytes = self
                .buffer
                .load(&plan.backing, part, files)
                .await
                .map_err(|error| place.unreadable(error))?;
            self.loaded += bytes.len() as u64;
            let text = if *decoding == Decoding::LineByLine {
                let wrapped = WrappedLines::new(bytes, &plan.layout);
                if attempt(None, Some(&wrapped)).is_ok() {
                    return Ok(());
                }
                wrapped.to_text()
            } else {
                decode(bytes, plan, *decoding)
            };
            match attempt(Some((&text, offset)), None) {
                Ok(()) if records.is_some() && !in_parts => {
                    self.kept_texts.truncate(KEPT_TEXTS - 1);
                    self.kept_texts.push_front((place.block, text.into_owned()));
                    return Ok(());
                }
                Ok(()) => return Ok(()),
                Err(NeedsText) => {}
            }
        }
        Err(place.unreadable(Error::file_changed(place.source.file)))
    }
}
