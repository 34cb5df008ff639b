//! What is left once the packaging is off: bytes that are decoded, and split into their sections.

use std::cell::Cell;
use std::io::{BufReader, Read};

use super::source::Decoding;
use super::{Item, Opener};
use crate::engine::base::Guess;
use crate::engine::base::limits::SAMPLE_BYTES;
use crate::engine::input::block_reader::Reflow;
use crate::engine::input::encoding::BYTE_ORDER_MARK;
use crate::engine::input::sections::{self, Section, Sections};
use crate::engine::input::stream::{CountingReader, Peekable};
use crate::engine::input::{Encoding, Identity, binary};

/// Fewer may be the first character of a text in UTF-16 or UTF-32.
const LEAST_LEADING_NULS: usize = 4;

const PERHAPS_UTF_16: &str = "Every second byte is a NUL, and was dropped. \
    If the file is in UTF-16, choose utf-16le or utf-16be as its encoding.";

impl Opener<'_> {
    #[inline(never)]
    pub(super) fn text(&mut self, mut item: Item, mut input: Peekable<&mut dyn Read>) {
        let origin = skip_leading_nuls(&mut input, self.limit);
        let bytes = Cell::new(origin);
        let limit = if item.is_file { u64::MAX } else { self.limit };
        let mut input = Peekable::new(CountingReader { inner: input, count: &bytes, limit });

        let sample = input.peek(SAMPLE_BYTES);
        item.member.identity = Identity::of(sample);
        let (encoding, reason) = match choose_encoding(sample, self.settings().encoding) {
            Ok(choice) => choice,
            Err(cause) => return self.refuse(&item, cause),
        };
        let guess = Guess::new("encoding", encoding, reason);
        let mut decoding =
            Decoding { encoding, guess: &guess, warning: None, origin, bytes: &bytes };
        if encoding.is_ascii_compatible() && binary::is_text_between_nuls(sample) {
            decoding.warning = Some(PERHAPS_UTF_16);
        }

        let text: Box<dyn Read> = if needs_transcoding(sample, encoding) {
            item.is_file = false;
            decoding.encoding = Encoding::UTF_8;
            // Stored notes know a source by a hash of its first bytes, which takes in the mark.
            let is_marked = Encoding::of_byte_order_mark(sample).is_some();
            let mark = if is_marked { BYTE_ORDER_MARK } else { b"" };
            Box::new(mark.chain(encoding.transcode(input)))
        } else {
            Box::new(input)
        };
        let mut text = Peekable::new(text);
        if sections::has_sections(&item.member.path, text.peek(SAMPLE_BYTES)) {
            self.sections(&item, text, decoding);
        } else {
            self.source(&item, text, decoding);
        }
    }

    fn sections(&mut self, item: &Item, text: impl Read, decoding: Decoding) {
        let mut sections = Sections::new(BufReader::new(text));
        while let Ok(Some(section)) = sections.advance()
            && !self.stopped
        {
            let mut child = match &section {
                Section::Log(name) => item.child(name),
                Section::Container { namespace, pod, container } => {
                    item.child(&format!("{namespace}/{pod}/{container}"))
                }
                Section::Between => item.child("other text"),
            };
            child.lines_before = sections.lines;
            child.section = Some(section);
            let bytes = Cell::new(0);
            let counted = CountingReader { inner: &mut sections, count: &bytes, limit: u64::MAX };
            let mut content = Peekable::new(counted);
            child.member.identity = Identity::of(content.peek(SAMPLE_BYTES));
            self.source(&child, content, Decoding { bytes: &bytes, ..decoding });
        }
    }
}

/// A log that was truncated while its writer kept its place starts with NULs, perhaps gigabytes of
/// them. Returns how many were skipped.
fn skip_leading_nuls(input: &mut Peekable<impl Read>, limit: u64) -> u64 {
    let mut skipped = 0;
    while skipped <= limit {
        let nuls = input.peek(SAMPLE_BYTES).iter().take_while(|byte| **byte == 0).count();
        if nuls < LEAST_LEADING_NULS {
            break;
        }
        input.skip(nuls);
        skipped += nuls as u64;
    }
    skipped
}

/// The encoding of a file that starts with `sample` and the reason for it, or why it is not text.
pub fn choose_encoding(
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
