//! What is left once the packaging is off: text that becomes a source, or several.

use std::cell::Cell;
use std::io::{self, BufReader, Read};

use xxhash_rust::xxh3::Xxh3;

use super::{Item, Opener, describe};
use crate::engine::base::units::format_bytes;
use crate::engine::base::{Guess, limits};
use crate::engine::input::chunks::{Chunks, Reflow};
use crate::engine::input::encoding::BYTE_ORDER_MARK;
use crate::engine::input::sections::{self, Section, Sections};
use crate::engine::input::settings::Settings;
use crate::engine::input::stream::{Counted, Peekable};
use crate::engine::input::{Encoding, Event, Identity, Layout, binary};

const PERHAPS_UTF_16: &str = "Every second byte is a NUL, and was dropped. \
    If the file is in UTF-16, choose utf-16le or utf-16be as its encoding.";

/// How the bytes of a source are decoded.
#[derive(Clone, Copy)]
struct Reading<'a> {
    encoding: Encoding,
    guess: &'a Guess,
    warning: Option<&'static str>,
    /// Where the text starts in the file, and how many bytes have been read in all.
    origin: u64,
    bytes: &'a Cell<u64>,
}

impl Opener<'_> {
    fn settings(&self) -> &Settings {
        self.order.member_settings.get(&self.members).unwrap_or(&self.order.settings)
    }

    /// Decides on the encoding, and splits off sections.
    #[inline(never)]
    pub(super) fn text(&mut self, mut item: Item, mut input: Peekable<&mut dyn Read>) {
        let skipped = Cell::new(0);
        // A log that was truncated while its writer kept its place starts with NULs, perhaps gigabytes of them.
        while skipped.get() <= self.limit
            && let nuls @ 4.. =
                input.peek(limits::SAMPLE_BYTES).iter().take_while(|byte| **byte == 0).count()
        {
            input.skip(nuls);
            skipped.set(skipped.get() + nuls as u64);
        }
        let origin = skipped.get();
        let mut input = Peekable::new(Counted {
            inner: input,
            count: &skipped,
            limit: if item.is_file { u64::MAX } else { self.limit },
        });
        let sample = input.peek(limits::SAMPLE_BYTES);
        item.member.identity = Identity::of(sample);
        let (encoding, reason) = match choose_encoding(sample, self.settings().encoding) {
            Ok(choice) => choice,
            Err(cause) => return self.refuse(&item, cause),
        };
        let guess = Guess::new("encoding", encoding, reason);
        let mut reading =
            Reading { encoding, guess: &guess, warning: None, origin, bytes: &skipped };
        if encoding.is_ascii_compatible() && binary::is_text_between_nuls(sample) {
            reading.warning = Some(PERHAPS_UTF_16);
        }
        let text: Box<dyn Read> = if needs_transcoding(sample, encoding) {
            item.is_file = false;
            reading.encoding = Encoding::UTF_8;
            // Stored notes know a source by a hash of its first bytes, which takes in the mark.
            let is_marked = Encoding::of_byte_order_mark(sample).is_some();
            let mark = if is_marked { BYTE_ORDER_MARK } else { b"" };
            Box::new(mark.chain(encoding.transcode(input)))
        } else {
            Box::new(input)
        };
        let mut input = Peekable::new(text);
        if !sections::has_sections(input.peek(limits::SAMPLE_BYTES)) {
            return self.source(&item, input, &reading);
        }
        let mut sections = Sections::new(BufReader::new(input));
        while let Ok(Some(section)) = sections.advance()
            && !self.stopped
        {
            let name = if let Section::Log(name) = &section { name } else { "other text" };
            let mut child = Item {
                lines_before: sections.lines,
                section: Some(section.clone()),
                ..item.child(name)
            };
            let bytes = Cell::new(0);
            let mut content =
                Peekable::new(Counted { inner: &mut sections, count: &bytes, limit: u64::MAX });
            child.member.identity = Identity::of(content.peek(limits::SAMPLE_BYTES));
            self.source(&child, content, &Reading { bytes: &bytes, ..reading });
        }
    }

    /// What is not a log is an error if it was asked for by name, and only to be expected in a bundle.
    fn refuse(&mut self, item: &Item, cause: String) {
        if !item.member.bundled {
            self.fail(item, cause);
        } else if let Some(member) = self.admit(item) {
            self.send(Event::Skipped { member, bytes: item.size, reason: cause });
        }
    }

    fn source(&mut self, item: &Item, mut input: Peekable<impl Read>, reading: &Reading) {
        let settings = self.settings().clone();
        let start = input.peek(limits::SAMPLE_BYTES);
        if start.len() < limits::SAMPLE_BYTES
            && start
                .strip_prefix(b"\xEF\xBB\xBF")
                .unwrap_or(start)
                .iter()
                .all(|byte| b" \t\r\n*\0".contains(byte))
        {
            return match input.take_error() {
                Some(error) => self.fail(item, describe(&error)),
                None if item.section == Some(Section::Between) => {}
                None => self.refuse(item, "it is empty".to_owned()),
            };
        }
        let reflow = Reflow::detect(start)
            .filter(|_| settings.custom.is_none() && settings.format.as_deref() != Some("plain"));
        let rearranged = reflow.as_ref().map(Reflow::describe);
        let mut chunks = Chunks::new(input, reflow);
        let mut layout = match Layout::detect(
            chunks.sample(limits::SAMPLE_BYTES),
            reading.encoding,
            &settings,
        ) {
            Ok(layout) => layout,
            Err(error) => return self.fail(item, error.message),
        };
        let wanted = settings.force_open
            || matches!(item.section, Some(Section::Log(_)))
            || (item.section.is_none() && named_like_a_log(&item.member.path));
        if item.member.bundled && !wanted && !layout.timed {
            return self.refuse(item, "it does not look like a log".to_owned());
        }
        layout.guesses.push(reading.guess.clone());
        layout
            .guesses
            .extend(rearranged.map(|(value, reason)| Guess::new("line breaks", value, reason)));
        let Some(member) = self.admit(item) else { return };
        let in_file = (item.is_file && rearranged.is_none() && item.size > self.order.copied_bytes)
            .then_some(reading.origin..item.size);
        self.send(Event::Source {
            member: member.clone(),
            layout: Box::new(layout.clone()),
            in_file: in_file.clone(),
            lines_before: item.lines_before,
        });

        let mut hash = (item.member.bundled
            && item.section.is_none()
            && (in_file.is_none() || self.order.maybe_copy))
            .then(Xxh3::new);
        while (in_file.is_none() || hash.is_some())
            && !self.stopped
            && let Some(block) = chunks.next_block(self.order.block_bytes, &layout, |text| {
                hash.iter_mut().for_each(|hash| hash.update(text))
            })
        {
            if in_file.is_none() {
                self.stored += block.lz4.len() as u64;
                self.send(Event::Block(block));
                self.send(Event::Progress(self.read.get()));
            }
            if self.stored > limits::STORED_BYTES {
                let cause = format!(
                    "its text needs more than {} of memory. Unpack it and open the plain file, which has no such limit",
                    format_bytes(limits::STORED_BYTES)
                );
                return self.send(Event::Failed { member, bytes: item.size, cause });
            }
        }
        let bytes = if in_file.is_some() { item.size } else { reading.bytes.get() };
        self.send(match chunks.error {
            Some(error) if error.kind() == io::ErrorKind::QuotaExceeded => {
                Event::Failed { member, bytes, cause: describe(&error) }
            }
            error => {
                let warning = error.map(|error| {
                    format!(
                        "Only its first {} could be read: {}.",
                        format_bytes(bytes),
                        describe(&error)
                    )
                });
                Event::End {
                    bytes,
                    hash: hash.map(|hash| hash.digest()),
                    warnings: reading
                        .warning
                        .map(str::to_owned)
                        .into_iter()
                        .chain(warning)
                        .collect(),
                }
            }
        });
    }
}

/// The encoding of a file that starts with `sample` and the reason for it, or why it is not text.
fn choose_encoding(
    sample: &[u8],
    chosen: Option<Encoding>,
) -> Result<(Encoding, &'static str), String> {
    if let Some(encoding) = chosen {
        return Ok((encoding, Guess::CHOSEN));
    }
    if let Some(cause) = binary::refusal(sample) {
        return Err(cause);
    }
    if let Some(encoding) = Encoding::of_byte_order_mark(sample) {
        return Ok((encoding, "it starts with a byte order mark"));
    }
    let encoding = Encoding::guess(sample);
    if encoding == Encoding::UTF_8 {
        Ok((encoding, "it is valid UTF-8"))
    } else {
        Ok((encoding, "it is not valid UTF-8, and this fits its first lines best"))
    }
}

/// Whether the whole stream must become UTF-8 before its lines can be found. Otherwise each block
/// is decoded when it is read, so a large file can stay where it is.
fn needs_transcoding(sample: &[u8], encoding: Encoding) -> bool {
    if !encoding.is_ascii_compatible() {
        return true;
    }
    !encoding.keeps_ascii_apart() && Reflow::detect(sample).is_some()
}

/// `app.log`, `app.log.2.gz`, `logs.txt`, `stderr`; but not `catalog.yaml`, or the `._app.log` that macOS adds.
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
