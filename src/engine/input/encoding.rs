//! Turning bytes into text. chardetng names the encoding, and encoding_rs decodes it.

use std::borrow::Cow;
use std::fmt;
use std::io::Read;
use std::str::FromStr;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::{Deserialize, Serialize};

use crate::engine::base::{Error, Result};

/// The byte order mark, in UTF-8.
pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// How much text chardetng is shown. It scores every byte in some thirty encodings, so a whole
/// sample would delay the first rows of each of what may be thousands of files.
const EVIDENCE_BYTES: usize = 8 << 10;

/// One of the encodings of the WHATWG standard. It is stored as its name in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    pub const UTF_8: Self = Self(encoding_rs::UTF_8);

    /// The encoding that the byte order mark at the start of `sample` stands for.
    pub fn of_byte_order_mark(sample: &[u8]) -> Option<Self> {
        let (encoding, _length) = encoding_rs::Encoding::for_bom(sample)?;
        Some(Self(encoding))
    }

    /// The likeliest encoding of a text that starts with `sample`.
    pub fn guess(sample: &[u8]) -> Self {
        // ISO-2022-JP is told by its escapes, and in a log those are colour codes.
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        let mut shown_bytes = 0;
        let mut line_start = 0;
        for line_end in memchr::memchr_iter(b'\n', sample).chain([sample.len()]) {
            let line = &sample[line_start..line_end];
            line_start = line_end;
            // A line of ASCII reads the same in every encoding, so it is no evidence.
            if line.is_ascii() {
                continue;
            }
            // The sample may end within a character, so the detector is never told of an end.
            detector.feed(line, false);
            shown_bytes += line.len();
            if shown_bytes >= EVIDENCE_BYTES {
                break;
            }
        }
        Self(detector.guess(None, Utf8Detection::Allow))
    }

    /// Whether a line ends at the byte `\n`, and can be decoded without the lines before it.
    pub fn is_ascii_compatible(self) -> bool {
        self.0.is_ascii_compatible()
    }

    /// Whether a byte below 128 is always that character of ASCII. In Shift JIS, for one, the
    /// second byte of a character can look like a backslash or a brace.
    pub fn keeps_ascii_apart(self) -> bool {
        self == Self::UTF_8 || self.0.is_single_byte()
    }

    /// Decodes whole lines. Bytes that are not valid become U+FFFD.
    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        let (text, _had_errors) = self.0.decode_without_bom_handling(bytes);
        text
    }

    /// Reads `input` as UTF-8, without its byte order mark.
    pub fn transcode(self, input: impl Read) -> impl Read {
        DecodeReaderBytesBuilder::new().encoding(Some(self.0)).build(input)
    }
}

impl Default for Encoding {
    fn default() -> Self {
        Self::UTF_8
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0.name().to_ascii_lowercase())
    }
}

impl FromStr for Encoding {
    type Err = Error;

    /// The few labels that the standard has retired are refused, as they decode to no text at all.
    fn from_str(label: &str) -> Result<Self> {
        match encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()) {
            Some(encoding) => Ok(Self(encoding)),
            None => Err(Error::new(format!(
                "\"{label}\" is not an encoding that logfall can read. \
                 Give a label such as utf-8, utf-16le, windows-1251, shift_jis or gbk."
            ))),
        }
    }
}

impl From<Encoding> for String {
    fn from(encoding: Encoding) -> Self {
        encoding.to_string()
    }
}

impl TryFrom<String> for Encoding {
    type Error = Error;

    fn try_from(label: String) -> Result<Self> {
        label.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::input::settings::Settings;

    #[test]
    fn stored_settings_keep_their_labels() {
        for label in ["utf-8", "utf-16le", "utf-16be", "windows-1252", "shift_jis"] {
            let stored = serde_json::json!({ "encoding": label });
            let settings: Settings = serde_json::from_value(stored).unwrap();
            assert_eq!(serde_json::to_value(settings).unwrap()["encoding"], label);
        }
    }

    #[test]
    fn any_label_of_an_encoding_names_it() {
        for (label, name) in [("Latin1", "windows-1252"), ("SJIS", "shift_jis"), ("utf8", "utf-8")]
        {
            assert_eq!(label.parse::<Encoding>().unwrap().to_string(), name);
        }
        for label in ["klingon", "iso-2022-kr"] {
            assert!(label.parse::<Encoding>().unwrap_err().message.contains(label));
        }
    }

    #[test]
    fn ascii_and_a_sample_that_ends_within_a_character_are_utf_8() {
        assert_eq!(Encoding::guess(b"\x1b[31mplain\x1b(B\n"), Encoding::UTF_8);
        assert_eq!(Encoding::guess(b"one\ntwo \xE2\x82"), Encoding::UTF_8);
    }
}
