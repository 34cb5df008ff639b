//! Walking the files of tar and zip archives.

use std::io::{self, BufRead, BufReader, Read};

use super::stream::{Exactly, ReadSeek};
use crate::engine::base::time::{Date, Duration, Instant, Stamp};

pub struct Entry<'a> {
    pub path: String,
    pub size: u64,
    pub modified: Option<Instant>,
    pub content: io::Result<&'a mut dyn Read>,
}

/// Receives each file. An error ends the walk.
pub type Each<'e> = dyn FnMut(Entry) -> io::Result<()> + 'e;

pub fn is_tar(start: &[u8]) -> bool {
    start.get(257..262) == Some(b"ustar") && start[..100].contains(&0)
        || start.get(257..265) == Some(b"ustar\x0000")
}

pub fn is_zip(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06")
}

pub fn walk_tar(input: impl Read, each: &mut Each) -> io::Result<()> {
    let mut archive = tar::Archive::new(input);
    archive.set_ignore_zeros(true);
    for entry in archive.entries()? {
        let entry = entry?;
        let kind = entry.header().entry_type();
        if kind.is_file() || kind.is_gnu_sparse() || kind.is_contiguous() {
            let (path, size) =
                (String::from_utf8_lossy(&entry.path_bytes()).into_owned(), entry.size());
            let modified = entry
                .header()
                .mtime()
                .ok()
                .and_then(|seconds| Instant::from_epoch(seconds.try_into().ok()?, 0));
            each(Entry {
                path,
                size,
                modified,
                content: Ok(&mut Exactly { inner: entry, left: size }),
            })?;
        }
    }
    Ok(())
}

pub fn walk_zip(input: &mut dyn ReadSeek, each: &mut Each) -> io::Result<()> {
    let Ok(mut archive) = zip::ZipArchive::new(&mut *input) else {
        input.rewind()?;
        salvage_zip(BufReader::new(input), each)?;
        return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "its directory is missing"));
    };
    for index in 0..archive.len() {
        let path = archive
            .name_for_index(index)
            .and_then(Result::ok)
            .map_or_else(|| format!("file {index}"), Into::into);
        match archive.by_index(index) {
            Ok(file) if !file.is_file() => {}
            Ok(mut file) => {
                let modified = file.last_modified().and_then(|time| {
                    let date = Date::ymd(
                        i32::from(time.year()),
                        u32::from(time.month()),
                        u32::from(time.day()),
                    )?;
                    Stamp { date, time: Duration::hours(time.hour().into()), offset: Some(0) }
                        .instant()
                });
                each(Entry { path, size: file.size(), modified, content: Ok(&mut file) })?;
            }
            Err(error) => each(Entry {
                path,
                size: 0,
                modified: None,
                content: Err(io::Error::other(format!(
                    "{error}. Unpack it with another tool first"
                ))),
            })?,
        }
    }
    Ok(())
}

/// Reads a zip that was cut short from the header before each file. The zip crate needs the directory at the end
/// for files whose size follows their data, which is how most programs write a bundle.
fn salvage_zip(mut input: impl BufRead, each: &mut Each) -> io::Result<()> {
    const DEFLATED: u64 = 8;
    while skip_past(&mut input, *b"PK\x03\x04")? {
        let mut header = [0; 26];
        input.read_exact(&mut header)?;
        let number = |at: usize, length: usize| {
            header[at..at + length].iter().rev().fold(0, |sum, byte| sum << 8 | u64::from(*byte))
        };
        let (method, size) = (number(4, 2), number(18, 4));
        let mut name = Vec::new();
        input.by_ref().take(number(22, 2)).read_to_end(&mut name)?;
        io::copy(&mut input.by_ref().take(number(24, 2)), &mut io::sink())?;
        let mut content: Box<dyn Read> = match method {
            DEFLATED => Box::new(flate2::bufread::DeflateDecoder::new(&mut input)),
            _ => {
                Box::new(Exactly { inner: input.by_ref().take(number(14, 4)), left: number(14, 4) })
            }
        };
        if !name.ends_with(b"/") {
            each(Entry {
                path: String::from_utf8_lossy(&name).into_owned(),
                size,
                modified: None,
                content: Ok(&mut content),
            })?;
        }
    }
    Ok(())
}

fn skip_past(input: &mut impl BufRead, signature: [u8; 4]) -> io::Result<bool> {
    let mut last = 0_u32;
    for byte in input.bytes() {
        last = last << 8 | u32::from(byte?);
        if last == u32::from_be_bytes(signature) {
            return Ok(true);
        }
    }
    Ok(false)
}
