//! Gathering the records of requests from blocks, within a fixed amount of memory.
//!
//! Of a large log, only the requests whose id has a small hash are kept. Every block makes the same
//! choice, so each request is either whole or absent.

use serde::{Deserialize, Serialize};

use super::entry::{Detail, Entry, Name, Names};
use super::shortcut::Shortcut;
use crate::engine::base::time::Span;
use crate::engine::format::request_id;
use crate::engine::index::{Attempt, Bits, Block, Job};
use crate::engine::query::Selection;

/// The analysis of so many records takes under 100 MiB, even if each is a request of its own.
const WANTED_RECORDS: u64 = 80_000;
/// An id with more records is that of a session or a process, and only its first are kept.
pub const MOST_IN_REQUEST: usize = 2000;
/// A sample grows past this only if a few ids have most of the records.
const MOST_RECORDS: usize = 4 * WANTED_RECORDS as usize;
/// A text of this length is in a record only if that is about the same request.
pub const SHORTEST_UNIQUE_ID: usize = 16;

/// Which requests are kept.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sampling {
    pub one_in: u64,
    /// A range in which more are kept, and one in how many those are.
    closer: Option<(Span, u64)>,
}

impl Default for Sampling {
    fn default() -> Self {
        Self::for_records(0)
    }
}

impl Sampling {
    pub fn for_records(records: u64) -> Self {
        let exact = records.div_ceil(WANTED_RECORDS).max(1);
        // With three significant bits, the rate of a growing log seldom changes.
        let one_in = exact.next_multiple_of(1 << exact.ilog2().saturating_sub(2));
        Self { one_in, closer: None }
    }

    /// `records` is how many there are in `range`.
    pub fn look_closer(&mut self, range: Span, records: u64) {
        self.closer = Some((range, Self::for_records(records).one_in));
    }

    pub fn one_in_range(&self) -> u64 {
        self.closer.map_or(self.one_in, |(_, one_in)| one_in)
    }

    /// What is kept at one rate is also kept at any higher one.
    pub fn keeps(one_in: u64, request: Name) -> bool {
        request.0 <= u64::MAX / one_in.max(1)
    }

    /// The records among `selected` of the requests that are kept.
    pub fn sample(&self, block: &Block, selected: &Bits, detail: Detail) -> Attempt<Sample> {
        let mut sample = Sample::default();
        if !block.layout.dialect.has_requests {
            return Ok(sample);
        }
        sample.sampling = *self;
        let mut id = String::new();
        let mut shortcut = Shortcut::default();
        for at in selected.iter().filter(|at| block.index.time(*at).is_some()) {
            let record = block.record(at)?;
            let one_in = match self.closer {
                Some((range, one_in)) if range.contains(block.sort_time(at)) => one_in,
                _ => self.one_in,
            };
            let is_kept = |id: &str| !id.is_empty() && Self::keeps(one_in, Name::of(id));
            if shortcut.id_in(record.text).is_some_and(|id| !is_kept(id)) {
                continue;
            }
            request_id::read(&block.layout.dialect, record.format, record.text, &mut id);
            shortcut.learn(record.text, &id);
            if is_kept(&id) {
                sample.add(block, at, &id, detail)?;
            }
        }
        sample.shrink();
        Ok(sample)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sample {
    pub sampling: Sampling,
    pub(super) entries: Vec<Entry>,
    pub(super) names: Names,
    /// How many records were gathered, also those that were dropped since.
    pub(super) gathered: u64,
}

impl Sample {
    fn add(&mut self, block: &Block, at: usize, id: &str, detail: Detail) -> Attempt<()> {
        let request = if detail == Detail::Common { Name::of(id) } else { self.names.add(id) };
        self.entries.push(Entry::read(block, at, request, detail, &mut self.names)?);
        self.gathered += 1;
        Ok(())
    }

    pub fn merge(&mut self, other: Self) {
        if other.sampling != Sampling::default() {
            self.sampling = other.sampling;
        }
        self.entries.extend(other.entries);
        self.names.0.extend(other.names.0);
        self.gathered += other.gathered;
        if self.entries.len() > MOST_RECORDS + MOST_RECORDS / 2 {
            self.shrink();
        }
    }

    /// Frees what is beyond the limits, as where one id is on every record.
    fn shrink(&mut self) {
        let before = self.entries.len();
        self.put_in_order();
        if self.entries.len() == before {
            return;
        }
        let all = std::mem::take(&mut self.names);
        for entry in &self.entries {
            let Entry { request, component, instance, text, quote, peer, .. } = *entry;
            for name in [request, component, instance, text, quote, peer] {
                self.names.add(all.text(name));
            }
        }
    }

    /// Sorts the entries by request and time, and drops those beyond the limits. Doing so early
    /// does not change what is left in the end.
    pub(super) fn put_in_order(&mut self) {
        self.entries.sort_unstable_by_key(|entry| (entry.request, entry.pointer));
        let mut request = Name::NONE;
        let mut count = 0;
        self.entries.retain(|entry| {
            count = if entry.request == request { count + 1 } else { 1 };
            request = entry.request;
            count <= MOST_IN_REQUEST
        });
        self.entries.truncate(MOST_RECORDS);
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Choice {
    /// All the records of some requests. The selection only marks those that match.
    Sampled(Sampling),
    /// The selected records that belong to the request with this id, or mention it.
    One(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Gather {
    pub selection: Selection,
    pub choice: Choice,
}

impl Job for Gather {
    type Output = Sample;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<Sample> {
        let selected = self.selection.of(block)?;
        match &self.choice {
            Choice::Sampled(sampling) => {
                let mut sample = sampling.sample(block, &Bits::all(block.len()), Detail::WithId)?;
                let matches: Vec<u64> = selected.iter().map(|at| block.number(at)).collect();
                for entry in &mut sample.entries {
                    entry.is_match = matches.binary_search(&entry.pointer.id.record).is_ok();
                }
                Ok(sample)
            }
            Choice::One(id) => records_of(id, block, &selected),
        }
    }

    fn merge(&self, into: &mut Sample, part: Sample) {
        into.merge(part);
        if matches!(self.choice, Choice::One(_)) {
            into.shrink();
        }
    }
}

fn records_of(wanted: &str, block: &Block, mentions: &Bits) -> Attempt<Sample> {
    let mut sample = Sample::default();
    let mut id = String::new();
    for at in mentions.iter() {
        let record = block.record(at)?;
        request_id::read(&block.layout.dialect, record.format, record.text, &mut id);
        if id == wanted || (wanted.len() >= SHORTEST_UNIQUE_ID && has_word(record.text, wanted)) {
            sample.add(block, at, wanted, Detail::Whole)?;
        }
    }
    Ok(sample)
}

/// Whether `word` is in `text` other than as the start of a longer one.
fn has_word(text: &str, word: &str) -> bool {
    text.split(word).skip(1).any(|rest| !rest.starts_with(|c: char| c.is_ascii_alphanumeric()))
}
