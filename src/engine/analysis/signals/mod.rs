//! What findings are made from. Each block is reduced to runs of like signals, which merge exactly across blocks.
//!
//! A signal is a slow operation ([`waits`]) or a known message (a [`Watch`], declared beside the finding that uses it).

mod run;
pub mod waits;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use serde::{Deserialize, Serialize};

pub use self::run::{Pointer, Run, Runs, Signal};
use super::findings;
use crate::engine::base::SourceId;
use crate::engine::base::level::Level;
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::{Duration, Instant, NANOSECOND};
use crate::engine::index::{Attempt, Bits, Block, Job, Record};
use crate::engine::query::Selection;

/// A kind of signal.
pub struct Watch {
    pub name: &'static str,
    /// A record that holds any of these, in any letter case, is shown to `read`.
    pub phrases: &'static [&'static str],
    /// Signals with one subject that are at most this many nanoseconds apart form one run.
    pub gap: Duration,
    /// Gets the record, and its text after the phrase.
    pub read: for<'a> fn(&Record<'a>, &'a str) -> Option<Signal<'a>>,
}

/// For a watch whose phrase says it all.
pub fn any<'a>(_: &Record<'a>, _: &'a str) -> Option<Signal<'a>> {
    Some(Signal::default())
}

/// The name at the start of `text`, without the quotes and punctuation around it.
pub fn word(text: &str) -> &str {
    let text = text.trim_start_matches([' ', '"', '\\', ':', '=']);
    Cursor::new(text).until([b' ', b'"', b'\\', b',', b'\n']).trim_end_matches([':', '.'])
}

pub fn watches() -> impl Iterator<Item = &'static Watch> {
    findings::KINDS
        .iter()
        .flat_map(|kind| kind.watches)
        .chain(super::summary::WATCHES)
        .chain(waits::WATCHES)
        .copied()
}

/// Every phrase in one automaton, with the watch that each belongs to.
static PHRASES: LazyLock<(AhoCorasick, Vec<&Watch>)> = LazyLock::new(|| {
    let (phrases, watches): (Vec<&str>, _) = watches()
        .flat_map(|watch| watch.phrases.iter().map(move |phrase| (*phrase, watch)))
        .unzip();
    let automaton = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .kind(Some(AhoCorasickKind::DFA))
        .build(phrases);
    (automaton.expect("the phrases are few and short"), watches)
});

/// A source's records in one stretch of time.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pulse {
    pub records: u64,
    pub ends: (Pointer, Pointer),
    pub errors: u64,
    pub error_ends: Option<(Pointer, Pointer)>,
}

impl Pulse {
    fn absorb(&mut self, other: Self) {
        let widen = |a: (Pointer, Pointer), b: (Pointer, Pointer)| (a.0.min(b.0), a.1.max(b.1));
        (self.records, self.errors, self.ends) = (
            self.records + other.records,
            self.errors + other.errors,
            widen(self.ends, other.ends),
        );
        self.error_ends = self.error_ends.into_iter().chain(other.error_ends).reduce(widen);
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Signals {
    pub runs: Runs,
    /// By source, and by time divided by the source's [`Scale::step`].
    pub pulses: BTreeMap<(SourceId, i64), Pulse>,
}

/// What counts as long in one source.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Scale {
    /// An operation that is not a trace is slow from this duration on.
    pub slow: Duration,
    pub step: Duration,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Collect {
    pub selection: Selection,
    pub scales: BTreeMap<SourceId, Scale>,
}

impl Job for Collect {
    type Output = Signals;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<Signals> {
        let selected = self.selection.of(block)?;
        let scale = self.scales.get(&block.place.source).copied().unwrap_or_default();
        let (mut runs, mut seen) = (run::Builder::default(), Vec::new());
        let (automaton, watches) = &*PHRASES;
        for at in selected.iter() {
            let record = block.record(at)?;
            let duration = block.index.duration(at);
            let mut note = |watch: &'static Watch, signal: Signal| {
                runs.add(watch, &signal, Pointer::to(block, at), duration.unwrap_or_default())
            };
            let timed = duration
                .is_some_and(|duration| waits::read(&record, duration, scale.slow, &mut note));
            if Level::from_code(block.index.level_code(at)) == Some(Level::Fatal) {
                findings::crash::fatal(&record, block.index.format(at), &mut note);
            }
            seen.clear();
            for found in
                (!timed).then(|| automaton.find_overlapping_iter(record.text)).into_iter().flatten()
            {
                let watch = watches[found.pattern().as_usize()];
                if !seen.contains(&watch.name) {
                    seen.push(watch.name);
                    (watch.read)(&record, &record.text[found.end()..])
                        .into_iter()
                        .for_each(|signal| note(watch, signal));
                }
            }
        }
        Ok(Signals {
            runs: runs.finish(),
            pulses: pulses(block, &selected, scale.step.max(NANOSECOND)),
        })
    }

    fn merge(&self, into: &mut Signals, part: Signals) {
        into.runs.merge(part.runs);
        part.pulses.into_iter().for_each(|(place, pulse)| {
            _ = into.pulses.entry(place).and_modify(|known| known.absorb(pulse)).or_insert(pulse)
        });
    }
}

fn pulses(block: &Block, selected: &Bits, step: Duration) -> BTreeMap<(SourceId, i64), Pulse> {
    let timed: Vec<(i64, usize)> =
        selected.iter().filter_map(|at| Some((block.index.time(at)?.bucket(step), at))).collect();
    let mut pulses = BTreeMap::<_, Pulse>::new();
    for stretch in timed.chunk_by(|a, b| a.0 == b.0) {
        let ends = |positions: &mut dyn Iterator<Item = usize>| {
            let keys: Vec<(Instant, usize)> =
                positions.map(|at| (block.sort_time(at), at)).collect();
            Some((
                keys.len() as u64,
                (
                    Pointer::to(block, keys.iter().min()?.1),
                    Pointer::to(block, keys.iter().max()?.1),
                ),
            ))
        };
        let positions = || stretch.iter().map(|(_, at)| *at);
        let (errors, error_ends) =
            ends(&mut positions().filter(|at| block.index.level_code(*at) >= Level::Error as u8))
                .unzip();
        if let Some((records, ends)) = ends(&mut positions()) {
            let pulse = Pulse { records, ends, errors: errors.unwrap_or(0), error_ends };
            pulses
                .entry((block.place.source, stretch[0].0))
                .and_modify(|known| known.absorb(pulse))
                .or_insert(pulse);
        }
    }
    pulses
}
