//! Telling a log from a binary file.

use super::Encoding;

/// How much of a file's start is examined.
const EXAMINED_BYTES: usize = 8 << 10;
/// A log may hold a few control characters, however short it is.
const TOLERATED_CONTROLS: usize = 2;
/// In random bytes about one in ten is a control character, and in a log far fewer than one in
/// this.
const BYTES_PER_CONTROL: usize = 25;

const UTF_32: &str = "in UTF-32. Save it as UTF-8, or convert it with `iconv -f UTF-32 -t UTF-8`";

/// The first bytes of files that are often mistaken for logs, and what to say of each.
const SIGNATURES: [(&[u8], &str); 13] = [
    (b"\xFF\xFE\0\0", UTF_32),
    (b"\0\0\xFE\xFF", UTF_32),
    (b"LPKSHHRH", "a binary systemd journal. Export it with `journalctl --file FILE -o json`"),
    (
        b"\x30\0\0\0LfLe",
        "an event log of Windows XP or 2003. Save it as .evtx or CSV from Event Viewer",
    ),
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

/// Why a file that starts with `sample` cannot be read as text, if it cannot.
pub fn refusal(sample: &[u8]) -> Option<String> {
    for (signature, kind) in SIGNATURES {
        if sample.starts_with(signature) {
            return Some(format!("it is {kind}"));
        }
    }
    if Encoding::of_byte_order_mark(sample).is_some() || is_text_between_nuls(sample) {
        return None;
    }
    if has_many_controls(sample) {
        let advice = "If it is a log, export it as text first";
        return Some(format!("it is binary data, not text. {advice}"));
    }
    None
}

/// Whether NULs and printable characters mostly take turns, which binary data does not do.
pub fn is_text_between_nuls(sample: &[u8]) -> bool {
    let (pairs, _) = examined(sample).as_chunks::<2>();
    let nul_first = pairs.iter().filter(|pair| matches!(pair, [0, b'\t'..=b'~'])).count();
    let nul_last = pairs.iter().filter(|pair| matches!(pair, [b'\t'..=b'~', 0])).count();
    nul_first.max(nul_last) * 2 > pairs.len()
}

fn has_many_controls(sample: &[u8]) -> bool {
    let start = examined(sample);
    // A rotation that truncates a log leaves a run of NULs in it, which counts as one.
    let controls = start.windows(2).filter(|pair| is_control(pair[1]) && *pair != [0, 0]).count();
    let other_than_nul = start.iter().filter(|byte| **byte != 0).count();
    controls > TOLERATED_CONTROLS && controls * BYTES_PER_CONTROL > other_than_nul
}

/// White space, and the escape, backspace and bell that programs write to a terminal, do not count.
fn is_control(byte: u8) -> bool {
    byte < b' ' && !b"\t\n\r\x0b\x0c\x1b\x08\x07".contains(&byte)
}

fn examined(sample: &[u8]) -> &[u8] {
    &sample[..sample.len().min(EXAMINED_BYTES)]
}
