//! Turning one text into a source: its layout, and then its blocks or its place in the file.

use std::cell::Cell;
use std::io::{self, Read};

use xxhash_rust::xxh3::Xxh3;

use super::prepare::prepare;
use super::{Item, Opener, describe};
use crate::engine::base::Guess;
use crate::engine::base::limits::{SAMPLE_BYTES, STORED_BYTES, WIDER_SAMPLE_BYTES};
use crate::engine::base::units::format_bytes;
use crate::engine::format::has_key_of_a_logger;
use crate::engine::input::block_reader::BlockReader;
use crate::engine::input::build::Runner;
use crate::engine::input::encoding::BYTE_ORDER_MARK;
use crate::engine::input::sections::Section;
use crate::engine::input::settings::Settings;
use crate::engine::input::stream::{Gaps, Peekable};
use crate::engine::input::{Encoding, Event, Layout, Member, Producer};

/// How the bytes of a source are decoded.
#[derive(Clone, Copy)]
pub(super) struct Decoding<'a> {
    pub encoding: Encoding,
    pub guess: &'a Guess,
    pub warning: Option<&'static str>,
    /// Where the text starts in the file.
    pub origin: u64,
    /// How many bytes have been read so far.
    pub bytes: &'a Cell<u64>,
}

impl Opener<'_> {
    /// Those of the next member.
    pub(super) fn settings(&self) -> &Settings {
        self.request.member_settings.get(&self.members).unwrap_or(&self.request.settings)
    }

    /// What is not a log is an error if it was asked for by name, and only to be expected in a
    /// bundle.
    pub(super) fn refuse(&mut self, item: &Item, cause: String) {
        if item.member.bundled { self.leave_closed(item, cause) } else { self.fail(item, cause) }
    }

    fn leave_closed(&mut self, item: &Item, reason: String) {
        if let Some(member) = self.admit(item) {
            self.send(Event::Skipped { member, bytes: item.size, reason });
        }
    }

    pub(super) fn source(
        &mut self,
        item: &Item,
        mut input: Peekable<impl Read>,
        decoding: Decoding,
    ) {
        let settings = self.settings().clone();
        let start = input.peek(SAMPLE_BYTES);
        if is_empty(start) {
            return match input.take_error() {
                Some(error) => self.fail(item, describe(&error)),
                None if item.section == Some(Section::Between) => {}
                None => self.refuse(item, "it is empty".to_owned()),
            };
        }
        let (mut reader, changes) = match prepare(item, input, &settings, decoding.encoding) {
            Ok(prepared) => prepared,
            Err(reason) => return self.leave_closed(item, reason),
        };
        let is_as_written = item.is_file && !changes.is_rearranged;
        let stays_in_file = is_as_written && item.size > self.request.copied_bytes;
        let encoding = if changes.is_cluster_state { Encoding::UTF_8 } else { decoding.encoding };

        let own_formats = &self.request.formats;
        let detect = |sample: &[u8]| match changes.runner {
            Some(runner) => Ok(Layout::of_build(runner, producer_of(item))),
            None => Layout::detect(sample, encoding, &settings, own_formats, producer_of(item)),
        };
        let sample = reader.sample(SAMPLE_BYTES);
        let mut layout = match detect(sample) {
            Ok(layout) => layout,
            Err(error) => return self.fail(item, error.message),
        };
        // Any text may quote a compiler, so only a CI service's own lines vouch for a file.
        let is_from_ci = changes.runner.is_some_and(|runner| runner != Runner::Terminal);
        let is_wanted =
            settings.force_open || changes.is_cluster_state || is_from_ci || is_called_a_log(item);
        if item.member.bundled && !is_wanted {
            let is_data =
                changes.is_json_document && !has_key_of_a_logger(&String::from_utf8_lossy(sample));
            if is_data || !layout.timed {
                return self.refuse(item, "it does not look like a log".to_owned());
            }
        }
        if !layout.timed
            && let Some(sample) = reader.wider_sample(SAMPLE_BYTES, WIDER_SAMPLE_BYTES)
            && let Ok(wider) = detect(&sample)
        {
            layout = wider;
        }
        layout.can_grow = is_as_written;
        layout.fingerprint = changes.fingerprint.unwrap_or(layout.fingerprint);
        layout.guesses.push(decoding.guess.clone());
        layout.guesses.extend(changes.guesses);
        layout.warnings.extend(changes.warning);

        let Some(member) = self.admit(item) else { return };
        self.send(Event::Source {
            member: member.clone(),
            layout: Box::new(layout.clone()),
            in_file: stays_in_file.then_some(decoding.origin..item.size),
            lines_before: item.lines_before,
        });
        let end = match self.read_blocks(item, &mut reader, &layout, stays_in_file) {
            Ok(hash) => {
                let bytes = if stays_in_file { item.size } else { decoding.bytes.get() };
                end_of_source(member, bytes, hash, decoding.warning, reader.error)
            }
            Err(cause) => Event::Failed { member, bytes: item.size, cause },
        };
        self.send(end);
    }

    /// Sends the text as blocks, unless it stays in the file. Returns its hash if it may be a copy
    /// of another member.
    fn read_blocks(
        &mut self,
        item: &Item,
        reader: &mut BlockReader<impl Read>,
        layout: &Layout,
        stays_in_file: bool,
    ) -> Result<Option<u64>, String> {
        let is_worth_hashing = !stays_in_file || self.request.maybe_copy;
        let needs_hash = item.member.bundled && item.section.is_none() && is_worth_hashing;
        if stays_in_file && !needs_hash {
            return Ok(None);
        }
        let mut hash = Xxh3::new();
        let mut inspect = |text: &[u8]| {
            if needs_hash {
                hash.update(text);
            }
        };
        while !self.stopped
            && let Some(block) = reader.next_block(self.request.block_bytes, layout, &mut inspect)
        {
            if !stays_in_file {
                self.stored += block.lz4.len() as u64;
                self.send(Event::Block(block));
                self.send(Event::Progress(self.read.get()));
            }
            if self.stored > STORED_BYTES {
                return Err(format!(
                    "its text needs more than {} of memory. Unpack it and open the plain file, \
                     which has no such limit",
                    format_bytes(STORED_BYTES)
                ));
            }
        }
        Ok(needs_hash.then(|| hash.digest()))
    }
}

/// `error` is what ended the text early. What came before it is kept, unless it was a limit.
fn end_of_source(
    member: Member,
    bytes: u64,
    hash: Option<u64>,
    warning: Option<&str>,
    error: Option<io::Error>,
) -> Event {
    let mut warnings = Vec::from_iter(warning.map(str::to_owned));
    if let Some(error) = error {
        let cause = describe(&error);
        if error.kind() == io::ErrorKind::QuotaExceeded {
            return Event::Failed { member, bytes, cause };
        }
        match error.downcast::<Gaps>() {
            Ok(Gaps(warning)) => warnings.push(warning),
            Err(_) => warnings
                .push(format!("Only its first {} could be read: {cause}.", format_bytes(bytes))),
        }
    }
    Event::End { bytes, hash, warnings }
}

/// Whether `sample` is a whole text with nothing in it. minikube writes a `*` for an empty line.
fn is_empty(sample: &[u8]) -> bool {
    let text = sample.strip_prefix(BYTE_ORDER_MARK).unwrap_or(sample);
    sample.len() < SAMPLE_BYTES && text.iter().all(|byte| b" \t\r\n*\0".contains(byte))
}

pub(super) fn producer_of(item: &Item) -> Producer {
    match &item.section {
        Some(Section::Container { namespace, pod, container }) => {
            Producer::of_container(namespace, pod, container)
        }
        _ => Producer::of_path(&item.member.path, item.member.name_start),
    }
}

fn is_called_a_log(item: &Item) -> bool {
    match item.section {
        Some(Section::Log(_) | Section::Container { .. }) => true,
        Some(Section::Between) => false,
        None => named_like_a_log(&item.member.path),
    }
}

/// `app.log`, `app.log.2.gz`, `logs.txt`, `stderr` and the like, but not `catalog.yaml`.
fn named_like_a_log(path: &str) -> bool {
    const LOGS: [&str; 10] =
        ["log", "logs", "out", "err", "stdout", "stderr", "syslog", "messages", "dmesg", "journal"];
    const OTHERS: [&str; 10] =
        ["yaml", "yml", "json", "xml", "conf", "md", "html", "go", "py", "sh"];
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    let mut words = name.split(['.', '-', '_']);
    !words.clone().next_back().is_some_and(|ending| OTHERS.contains(&ending))
        && words.any(|word| LOGS.contains(&word))
}
