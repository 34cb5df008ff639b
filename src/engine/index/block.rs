//! One block as a job sees it.

use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::build::Scratch;
use super::grams::Grams;
use super::{BlockId, Cache, Context, Index, Record, Weigh};
use crate::engine::base::colour::{self, Paint};
use crate::engine::base::time::{Clock, Instant};
use crate::engine::base::{Error, RecordId, SourceId};
use crate::engine::format::ProducerKeys;
use crate::engine::input::producer::Names;
use crate::engine::input::split::trim_record;
use crate::engine::input::{Frames, Layout, Text, WrappedLines};

/// The job cannot go on without the block's text. It is run again once that has been read.
///
/// Jobs ask only when columns and caches do not suffice, which is how most work avoids reading at
/// all.
#[derive(Debug)]
pub struct NeedsText;

pub type Attempt<T> = Result<T, NeedsText>;

/// What a block cannot know alone. It comes with every request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    pub block: BlockId,
    pub source: SourceId,
    pub source_name: Arc<str>,
    pub source_label: Arc<str>,
    pub records_before: u64,
    pub lines_before: u64,
    /// The time beside which the records before the block's first time are sorted.
    pub leading_time: Instant,
}

impl Placement {
    pub fn unreadable(&self, cause: Error) -> Error {
        Error { message: format!("{} cannot be read: {cause}.", self.source_name), ..cause }
    }
}

pub struct Block<'a> {
    pub index: &'a Index,
    pub place: &'a Placement,
    pub layout: &'a Layout,
    pub clock: Clock,
    pub context: &'a Context,
    pub(super) cache: &'a Cache,
    /// The text, and where in the block it starts if it is only a part.
    pub(super) text: Option<(&'a Text<'a>, usize)>,
    /// What the text would be made from, for a job that can do without making it.
    pub wrapped: Option<&'a WrappedLines<'a>>,
}

impl<'a> Block<'a> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.index.len()
    }

    /// The whole text.
    pub fn text(&self) -> Attempt<&'a str> {
        let (text, offset) = self.text.ok_or(NeedsText)?;
        let is_whole = offset == 0 && text.content.len() == self.index.bytes_of(0..self.len()).end;
        if is_whole { Ok(&text.content) } else { Err(NeedsText) }
    }

    #[inline(always)]
    pub fn record(&self, at: usize) -> Attempt<Record<'a>> {
        let (text, offset) = self.text.ok_or(NeedsText)?;
        let range = self.index.bytes_of(at..at + 1);
        let text = text
            .content
            .get(range.start.wrapping_sub(offset)..range.end.wrapping_sub(offset))
            .ok_or(NeedsText)?;
        let format = self.layout.dialect.format(self.index.format(at));
        Ok(Record {
            text: trim_record(text),
            format,
            labels: self.index.labels(at),
            is_trace: self.index.is_trace(at),
        })
    }

    /// Who wrote the record. It needs the text only if the source's records say that themselves.
    pub fn names(&self, at: usize) -> Attempt<Names> {
        let keys = &self.layout.dialect.producer_keys;
        let record = if *keys == ProducerKeys::default() { None } else { Some(self.record(at)?) };
        let own = |name: &str| record?.format.field_text(record?.text, name);
        Ok(Names::of_record(&self.layout.producer, keys, self.index.labels(at), &own))
    }

    pub fn component(&self, at: usize) -> Attempt<String> {
        Ok(self.names(at)?.component)
    }

    /// The component of all its records, if it can be told without the text that they have one.
    pub fn sole_component(&self) -> Option<String> {
        let Layout { producer, dialect, .. } = self.layout;
        let keys = &dialect.producer_keys;
        let component = |labels| Names::of_record(producer, keys, labels, &|_| None).component;
        let is_in_text = keys.component.is_some() || keys.pod.is_some();
        let first = component(self.index.label_sets.first().map_or(&[], Vec::as_slice));
        let do_all_agree = self.index.label_sets.iter().all(|labels| component(labels) == first);
        (!is_in_text && do_all_agree).then_some(first)
    }

    pub fn paints(&self, at: usize) -> Vec<Paint> {
        self.text.map_or_else(Vec::new, |(text, _)| {
            colour::within(&text.paints, self.index.bytes_of(at..at + 1), 0).collect()
        })
    }

    /// The time by which the record is sorted: its own, or its neighbour's.
    #[inline(always)]
    pub fn sort_time(&self, at: usize) -> Instant {
        if at < self.index.leading { self.place.leading_time } else { self.index.nearest_time(at) }
    }

    #[inline(always)]
    pub fn number(&self, at: usize) -> u64 {
        self.place.records_before + self.index.number(at)
    }

    #[inline]
    pub fn id(&self, at: usize) -> RecordId {
        RecordId { time: self.sort_time(at), source: self.place.source, record: self.number(at) }
    }

    pub fn line(&self, at: usize) -> u64 {
        self.place.lines_before + self.index.line(at)
    }

    /// What `make` gives for `key`, from the cache if possible. See [`Cache`] for `lasting`.
    pub fn cached<T: Weigh + 'static>(
        &self,
        key: &impl Hash,
        lasting: bool,
        make: impl FnOnce() -> Attempt<T>,
    ) -> Attempt<Rc<T>> {
        let key = Cache::key(&(std::any::TypeId::of::<T>(), key));
        match self.cache.get(self.place.block, key) {
            Some(value) => Ok(value),
            None => Ok(self.cache.insert(self.place.block, key, lasting, make()?)),
        }
    }

    /// Makes the filter that [`Self::may_contain`] asks.
    pub fn prepare_search(&self) -> Attempt<()> {
        self.cached(&(), true, || Ok(Grams::of(self.text()?)))?;
        Ok(())
    }

    /// False only if the ASCII `word` is nowhere in the text, in any letter case. It needs no text.
    pub fn may_contain(&self, word: &[u8]) -> bool {
        match self.cached::<Grams>(&(), true, || Err(NeedsText)) {
            Ok(grams) => grams.may_contain(word),
            Err(NeedsText) => true,
        }
    }

    /// Runs `job` on a block that stands in this one's place, and has the records of a report's
    /// chunk.
    pub fn with_text<T>(
        &self,
        text: &str,
        frames: &Frames,
        layout: &Layout,
        source_name: &str,
        job: impl FnOnce(&Block) -> T,
    ) -> T {
        let index = Index::from_frames(
            text,
            frames,
            &layout.dialect,
            Clock::default(),
            &mut Scratch::default(),
        );
        let place = Placement {
            source_name: source_name.into(),
            records_before: 0,
            lines_before: 0,
            ..self.place.clone()
        };
        let text = Text::verbatim(text.as_bytes());
        job(&Block {
            index: &index,
            place: &place,
            layout,
            cache: &Cache::default(),
            text: Some((&text, 0)),
            wrapped: None,
            ..*self
        })
    }

    /// Sorts rising `positions` by time. The sort is stable, and quick on what is nearly in order.
    pub fn put_in_time_order(&self, positions: &mut [usize]) {
        if !self.index.is_in_time_order || self.index.leading > 0 {
            let mut timed: Vec<_> = positions.iter().map(|at| (self.sort_time(*at), *at)).collect();
            timed.sort_by_key(|(time, _)| *time);
            for (position, (_, at)) in positions.iter_mut().zip(timed) {
                *position = at;
            }
        }
    }
}
