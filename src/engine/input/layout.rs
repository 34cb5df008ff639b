//! How a source is to be read: everything that was decided from its first lines.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::build::Runner;
use super::doubts::FirstRecords;
use super::producer::{self, Names};
use super::settings::Settings;
use super::split::Found;
use super::wrapper::{self, Streams, Wrapper};
use super::{Encoding, Labels, Producer, Text, hints};
use crate::engine::base::scan::first_line;
use crate::engine::base::time::settle::Hints;
use crate::engine::base::{Guess, Result};
use crate::engine::format::loose_ids::{self, RecurringIds};
use crate::engine::format::{
    CLUSTER_STATE, DefinedFormat, Dialect, Expected, ProducerKeys, request_id,
};

/// Stored notes of format 1 depend on this.
const FINGERPRINT_BYTES: usize = 1024;
/// The records of a source that holds several components soon differ.
const AGREEING_RECORDS: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// The format's name.
    pub format: String,
    /// That of its blocks, which is UTF-8 if the file was transcoded as it was opened.
    pub encoding: Encoding,
    pub(super) wrappers: Vec<Wrapper>,
    pub(super) streams: Streams,
    pub dialect: Dialect,
    pub producer: Producer,
    /// Fields that every record has, from the path of the source.
    pub fields: Labels,
    pub hints: Hints,
    pub guesses: Vec<Guess>,
    pub warnings: Vec<String>,
    /// Most of its first records have a time.
    pub(super) timed: bool,
    /// It names no requests, but has ids that may be theirs.
    pub has_loose_ids: bool,
    /// Its text is its file as that is written, so what is appended to the file continues it.
    pub can_grow: bool,
    /// A hash of the first bytes, under which the first release stored notes.
    pub fingerprint: u64,
}

impl Layout {
    /// `sample` is whole lines from the start of the source.
    pub fn detect(
        sample: &[u8],
        encoding: Encoding,
        settings: &Settings,
        own_formats: &[DefinedFormat],
        producer: Producer,
    ) -> Result<Self> {
        let clean = Text::clean(sample, encoding);
        let (wrappers, streams, detection) = wrapper::detect(&clean, settings, own_formats)?;
        let mut guesses = detection.guesses;
        let names: Vec<&str> =
            wrappers.iter().map(Wrapper::name).filter(|name| *name != detection.name).collect();
        if !names.is_empty() {
            guesses.push(Guess::new(
                "wrappers",
                names.join(", then "),
                "they are on most of its first lines",
            ));
        }
        let fingerprint = fingerprint(sample);
        let mut layout = Self {
            format: detection.name,
            encoding,
            wrappers,
            streams,
            dialect: detection.dialect,
            fields: producer.fields(),
            producer,
            guesses,
            warnings: Vec::from_iter(detection.warning),
            fingerprint,
            ..Self::default()
        };
        let text = if layout.is_wrapped() { wrapper::unwrap(&clean, &layout) } else { clean };
        layout.learn_from(&text);
        Ok(layout)
    }

    /// For the text that `runner` has rewritten. The times and formats of what a build ran are not
    /// read, so that its lines keep their order.
    pub fn of_build(runner: Runner, producer: Producer) -> Self {
        let mut dialect = Dialect::default();
        dialect.exclusive = true;
        Self {
            format: runner.format().to_owned(),
            encoding: Encoding::UTF_8,
            wrappers: vec![Wrapper::Build],
            dialect,
            fields: producer.fields(),
            producer,
            guesses: runner.guesses(),
            ..Self::default()
        }
    }

    /// Notes what the first records say about the clock, and what in them is in doubt.
    fn learn_from(&mut self, text: &Text) {
        let records = hints::first_records(text, &self.dialect);
        self.hints = hints::read(text, &records);
        self.timed = hints::are_mostly_timed(&records);
        self.dialect.producer_keys = producer::detect_keys(&text.content, &records, &self.dialect);
        self.dialect.has_requests = request_id::are_in_sample(&text.content, &self.dialect);
        self.has_loose_ids = !self.dialect.has_requests
            && loose_ids::are_in(request_id::lines_to_see(&text.content));
        self.dialect.has_fractions = hints::have_fractions(&records);
        if let Some(component) = self.agreed_component(text, &records) {
            self.producer.component = component;
        }

        let first = FirstRecords::new(&text.content, &records);
        self.hints.unread_zone = first.unread_zone();
        self.warnings.extend(first.unread_time());
        if let Some((guess, warning)) = first.guessed_levels(&self.dialect) {
            self.guesses.push(guess);
            self.warnings.push(warning);
        }
    }

    /// The component of the first records, if they all have the same. It says more than the name of
    /// their file.
    fn agreed_component(&self, text: &Text, records: &[Found]) -> Option<String> {
        let mut components = records.iter().take(AGREEING_RECORDS).map(|found| {
            let wrappers = text.labels.get(found.labels as usize).map_or(&[][..], Vec::as_slice);
            let labels = [wrappers, &self.fields].concat();
            let line = first_line(&text.content[found.start..]);
            let own = |name: &str| self.dialect.format(found.format).field_text(line, name);
            Names::of_record(&self.producer, &self.dialect.producer_keys, &labels, &own).component
        });
        let first = components.next()?;
        components.all(|other| other == first).then_some(first)
    }

    pub fn use_recurring_ids(&mut self, ids: RecurringIds) {
        let value = format!("ids of {} characters in its text", ids.form.length);
        let reason = "other components write each of them within a moment";
        self.guesses.push(Guess::new("requests", value, reason));
        self.dialect.recurring_ids = Some(ids);
        self.dialect.has_requests = true;
        self.has_loose_ids = false;
    }

    /// Whether its records or their wrappers may name different components.
    pub fn may_mix_components(&self) -> bool {
        self.is_wrapped() || self.dialect.producer_keys != ProducerKeys::default()
    }

    /// Whether it describes the state of a cluster, perhaps with some lines of a log in between.
    pub fn is_snapshot(&self) -> bool {
        self.dialect.has_defined(CLUSTER_STATE)
    }

    pub fn is_build(&self) -> bool {
        Runner::of_format(&self.format).is_some()
    }

    /// What each of its records should state.
    pub fn expected(&self) -> Expected {
        if self.is_build() { Expected::Neither } else { self.dialect.expected() }
    }

    pub fn is_wrapped(&self) -> bool {
        !self.wrappers.is_empty()
    }

    /// For a source of a report, which was unwrapped and decoded before it was saved.
    pub fn saved(format: String, dialect: Dialect, guesses: Vec<Guess>, fingerprint: u64) -> Self {
        Self { format, dialect, guesses, fingerprint, ..Self::default() }
    }
}

pub(super) fn fingerprint(sample: &[u8]) -> u64 {
    xxh3_64(&sample[..sample.len().min(FINGERPRINT_BYTES)])
}
