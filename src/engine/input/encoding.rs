//! Which bytes are text, and in what encoding.
//!
//! encoding_rs would add the tables of every Asian encoding to the page. These three need none.

use std::borrow::Cow;
use std::io::{self, Read};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Encoding {
    /// Bytes that are not valid in it are read as Windows-1252.
    #[default]
    #[serde(rename = "utf-8")]
    Utf8,
    #[serde(rename = "utf-16le")]
    Utf16Le,
    #[serde(rename = "utf-16be")]
    Utf16Be,
    #[serde(rename = "windows-1252")]
    Windows1252,
}

impl Encoding {
    pub const ALL: [Self; 4] = [Self::Utf8, Self::Utf16Le, Self::Utf16Be, Self::Windows1252];

    pub fn name(self) -> &'static str {
        ["utf-8", "utf-16le", "utf-16be", "windows-1252"][self as usize]
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|encoding| encoding.name().eq_ignore_ascii_case(name))
    }

    pub fn is_utf16(self) -> bool {
        matches!(self, Self::Utf16Le | Self::Utf16Be)
    }

    /// The encoding of a file that starts with `sample`, and why; or why it is not text.
    pub fn detect(sample: &[u8]) -> Result<(Self, &'static str), String> {
        const MARK: &str = "it starts with a byte order mark";
        match sample {
            [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => {
                return Err(
                    "it is in UTF-32. Save it as UTF-8, or convert it with `iconv -f UTF-32 -t UTF-8`".to_owned()
                );
            }
            [0xFF, 0xFE, ..] => return Ok((Self::Utf16Le, MARK)),
            [0xFE, 0xFF, ..] => return Ok((Self::Utf16Be, MARK)),
            [0xEF, 0xBB, 0xBF, ..] => return Ok((Self::Utf8, MARK)),
            _ => {}
        }
        if let Some(kind) = known_binary(sample) {
            return Err(format!("it is {kind}"));
        }
        let start = &sample[..sample.len().min(8192)];
        let mostly = |test: fn(&[u8]) -> bool| {
            start.chunks_exact(2).filter(|pair| test(pair)).count() * 4 > start.len()
        };
        let printable = |byte: u8| byte >= b' ' || b"\t\n\r\x0b\x0c\x1b\x08\x07".contains(&byte);
        // Runs of NUL are what a truncated rotation leaves. Lone ones, and other controls, mean binary data.
        let stray = start
            .windows(2)
            .filter(|pair| !printable(pair[1]) && (pair[1] != 0 || pair[0] != 0))
            .count();
        let text_bytes = start.iter().filter(|byte| **byte != 0).count();
        if mostly(|pair| matches!(pair, [9..=126, 0])) {
            Ok((Self::Utf16Le, "every second byte is zero"))
        } else if mostly(|pair| matches!(pair, [0, 9..=126])) {
            Ok((Self::Utf16Be, "every second byte is zero"))
        } else if stray > 2 && stray * 25 > text_bytes {
            Err("it is binary data, not text. If it is a log, export it as text first".to_owned())
        } else {
            Ok(Self::of_single_bytes(sample))
        }
    }

    fn of_single_bytes(sample: &[u8]) -> (Self, &'static str) {
        match simdutf8::compat::from_utf8(sample) {
            Err(error)
                if error.error_len().is_some()
                    && sample.utf8_chunks().all(|chunk| chunk.valid().is_ascii()) =>
            {
                (Self::Windows1252, "its accented letters are not valid UTF-8")
            }
            Err(error) if error.error_len().is_some() => {
                (Self::Utf8, "most of it is valid UTF-8; other bytes are read as Windows-1252")
            }
            _ => (Self::Utf8, "it is valid UTF-8"),
        }
    }
}

fn known_binary(sample: &[u8]) -> Option<&'static str> {
    const KINDS: [(&[u8], &str); 11] = [
        (b"LPKSHHRH", "a binary systemd journal. Export it with `journalctl --file FILE -o json`"),
        (b"ElfFile\0", "a binary Windows event log. Export it as CSV from Event Viewer"),
        (b"7z\xBC\xAF\x27\x1C", "a 7-Zip archive, which logfall cannot unpack. Unpack it first"),
        (b"Rar!\x1A\x07", "a RAR archive, which logfall cannot unpack. Unpack it first"),
        (
            b"\x04\x22\x4D\x18",
            "compressed with LZ4, which logfall cannot unpack. Unpack it with `lz4 -d`",
        ),
        (b"SQLite format 3\0", "an SQLite database, a binary file. Export its rows as CSV"),
        (b"\xD0\xCF\x11\xE0", "a binary Office document. Save it as CSV"),
        (b"\x7FELF", "a binary program, not a log"),
        (b"%PDF-", "a PDF document, a binary file and not a log"),
        (b"\x89PNG", "a PNG image, a binary file and not a log"),
        (b"\xFF\xD8\xFF", "a JPEG image, a binary file and not a log"),
    ];
    KINDS.iter().find(|(magic, _)| sample.starts_with(magic)).map(|(_, kind)| *kind)
}

fn windows_1252(byte: u8) -> char {
    const FROM_0X80: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";
    let special =
        (0x80..0xA0).contains(&byte).then(|| FROM_0X80.chars().nth(usize::from(byte - 0x80)));
    special.flatten().unwrap_or(char::from(byte))
}

/// Decodes bytes that are not UTF-16, which [`Utf16Reader`] has already turned into UTF-8.
pub fn decode(bytes: &[u8], only_1252: bool) -> Cow<'_, str> {
    if only_1252 && !bytes.is_ascii() {
        return bytes.iter().copied().map(windows_1252).collect();
    }
    simdutf8::basic::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
        let mut text = String::with_capacity(bytes.len() + 64);
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().copied().map(windows_1252));
        }
        text.into()
    })
}

/// Reads UTF-16 as UTF-8.
pub struct Utf16Reader<R> {
    inner: R,
    big_endian: bool,
    /// Half a unit, or half a surrogate pair, left from the last read.
    undecoded: Vec<u8>,
    decoded: io::Cursor<Vec<u8>>,
}

impl<R: Read> Utf16Reader<R> {
    pub fn new(inner: R, encoding: Encoding) -> Self {
        Self {
            inner,
            big_endian: encoding == Encoding::Utf16Be,
            undecoded: Vec::new(),
            decoded: io::Cursor::default(),
        }
    }
}

impl<R: Read> Read for Utf16Reader<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            if let length @ 1.. = self.decoded.read(out)? {
                return Ok(length);
            }
            let ended = self.inner.by_ref().take(64 << 10).read_to_end(&mut self.undecoded)? == 0;
            let unit = if self.big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
            let mut units: Vec<u16> =
                self.undecoded.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect();
            units.pop_if(|last| !ended && (0xD800..0xDC00).contains(last));
            if out.is_empty() || (ended && units.is_empty()) {
                return Ok(0);
            }
            self.undecoded.drain(..units.len() * 2);
            self.decoded = io::Cursor::new(String::from_utf16_lossy(&units).into_bytes());
        }
    }
}
