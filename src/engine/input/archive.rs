//! Walking the files of tar and zip archives.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::DeflateDecoder;

use super::stream::{ExactReader, ReadSeek};
use crate::engine::base::time::{Date, Duration, Instant, Stamp};

/// Enough of a file's start to tell whether it is an archive.
pub const SIGNATURE_BYTES: usize = 512;

const TAR_NAME_BYTES: usize = 100;
const TAR_MAGIC_OFFSET: usize = 257;
const ZIP_FILE_SIGNATURE: [u8; 4] = *b"PK\x03\x04";
const EMPTY_ZIP_SIGNATURE: [u8; 4] = *b"PK\x05\x06";

pub struct ArchivedFile<'a> {
    pub path: String,
    pub size: u64,
    pub modified: Option<Instant>,
    pub content: io::Result<&'a mut dyn Read>,
}

/// Receives each file. An error ends the walk.
pub type VisitFile<'v> = dyn FnMut(ArchivedFile) -> io::Result<()> + 'v;

pub fn is_tar(start: &[u8]) -> bool {
    let magic = start.get(TAR_MAGIC_OFFSET..).unwrap_or_default();
    // Text may have the word in that place by chance, but it has no NUL as well.
    magic.starts_with(b"ustar\x0000")
        || (magic.starts_with(b"ustar") && start[..TAR_NAME_BYTES].contains(&0))
}

pub fn is_zip(start: &[u8]) -> bool {
    start.starts_with(&ZIP_FILE_SIGNATURE) || start.starts_with(&EMPTY_ZIP_SIGNATURE)
}

pub fn walk_tar(input: impl Read, visit: &mut VisitFile) -> io::Result<()> {
    let mut archive = tar::Archive::new(input);
    archive.set_ignore_zeros(true);
    for entry in archive.entries()? {
        let entry = entry?;
        let kind = entry.header().entry_type();
        if !(kind.is_file() || kind.is_gnu_sparse() || kind.is_contiguous()) {
            continue;
        }
        let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let size = entry.size();
        let modified = tar_time(entry.header());
        let mut content = ExactReader { inner: entry, left: size };
        visit(ArchivedFile { path, size, modified, content: Ok(&mut content) })?;
    }
    Ok(())
}

fn tar_time(header: &tar::Header) -> Option<Instant> {
    let seconds = header.mtime().ok()?;
    Instant::from_epoch(seconds.try_into().ok()?, 0)
}

pub fn walk_zip(input: &mut dyn ReadSeek, visit: &mut VisitFile) -> io::Result<()> {
    let Ok(mut archive) = zip::ZipArchive::new(&mut *input) else {
        input.rewind()?;
        salvage_zip(BufReader::new(input), visit)?;
        return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "its directory is missing"));
    };
    for index in 0..archive.len() {
        let path = match archive.name_for_index(index) {
            Some(Ok(name)) => name.into(),
            _ => format!("file {index}"),
        };
        match archive.by_index(index) {
            Ok(file) if !file.is_file() => {}
            Ok(mut file) => {
                let modified = file.last_modified().and_then(zip_time);
                visit(ArchivedFile { path, size: file.size(), modified, content: Ok(&mut file) })?;
            }
            Err(error) => {
                let error = io::Error::other(format!("{error}. Unpack it with another tool first"));
                visit(ArchivedFile { path, size: 0, modified: None, content: Err(error) })?;
            }
        }
    }
    Ok(())
}

/// A zip states no zone, so this is good only for telling the year.
fn zip_time(time: zip::DateTime) -> Option<Instant> {
    let date = Date::ymd(time.year().into(), time.month().into(), time.day().into())?;
    Stamp { date, time: Duration::hours(time.hour().into()), offset: Some(0) }.instant()
}

/// What stands between a file's signature and its name.
struct ZipFileHeader {
    is_deflated: bool,
    packed_size: u64,
    size: u64,
    name_length: u64,
    extra_length: u64,
}

impl ZipFileHeader {
    fn read(input: &mut impl Read) -> io::Result<Self> {
        const DEFLATED: u64 = 8;
        let mut bytes = [0; 26];
        input.read_exact(&mut bytes)?;
        let number = |offset: usize, length: usize| {
            let mut padded = [0; 8];
            padded[..length].copy_from_slice(&bytes[offset..offset + length]);
            u64::from_le_bytes(padded)
        };
        Ok(Self {
            is_deflated: number(4, 2) == DEFLATED,
            packed_size: number(14, 4),
            size: number(18, 4),
            name_length: number(22, 2),
            extra_length: number(24, 2),
        })
    }
}

/// Reads a zip that was cut short from the header before each file. The zip crate needs the
/// directory at the end for files whose size follows their data, which is how most programs write a
/// bundle.
fn salvage_zip(mut input: impl BufRead, visit: &mut VisitFile) -> io::Result<()> {
    while skip_past(&mut input, ZIP_FILE_SIGNATURE)? {
        let header = ZipFileHeader::read(&mut input)?;
        let mut name = Vec::new();
        input.by_ref().take(header.name_length).read_to_end(&mut name)?;
        io::copy(&mut input.by_ref().take(header.extra_length), &mut io::sink())?;
        if name.ends_with(b"/") {
            continue;
        }
        let mut content: Box<dyn Read> = if header.is_deflated {
            Box::new(DeflateDecoder::new(&mut input))
        } else {
            let inner = input.by_ref().take(header.packed_size);
            Box::new(ExactReader { inner, left: header.packed_size })
        };
        let path = String::from_utf8_lossy(&name).into_owned();
        visit(ArchivedFile { path, size: header.size, modified: None, content: Ok(&mut content) })?;
    }
    Ok(())
}

/// Returns false if the input ends first.
fn skip_past(input: &mut impl BufRead, signature: [u8; 4]) -> io::Result<bool> {
    let mut latest = [0; 4];
    for byte in input.bytes() {
        latest = [latest[1], latest[2], latest[3], byte?];
        if latest == signature {
            return Ok(true);
        }
    }
    Ok(false)
}
