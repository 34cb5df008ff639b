//! Opening one input: taking off its packaging, and reporting each source in it.

mod prepare;
mod source;
mod text;

use std::cell::Cell;
use std::io::{self, BufReader, Read};

pub(super) use self::text::choose_encoding;
use super::archive::{self, ArchivedFile};
use super::compression::Compression;
use super::evtx::{self, EvtxReader};
use super::sections::Section;
use super::stream::{CountingReader, Peekable, READ_BYTES, ReadSeek};
use super::{Ending, Event, Member, OpenRequest, report};
use crate::engine::base::limits;
use crate::engine::base::time::{Duration, Instant};
use crate::engine::base::units::{format_bytes, format_count};

/// Archivers that keep no times write the start of 1970 or of 1980, in one zone or another. This is
/// 2 January 1980.
const EARLIEST_REAL_TIME: Instant = Instant::from_nanos(Duration::days(3653).as_nanos());
/// All of an input's members together may unpack to this many times what one may.
const ALL_MEMBERS_TIMES_ONE: u64 = 4;

/// Reads `file` and tells `emit` what is in it, until `emit` returns false. The last event is
/// [`Event::Done`].
#[inline(never)]
pub fn open(request: &OpenRequest, file: &mut dyn ReadSeek, emit: &mut dyn FnMut(Event) -> bool) {
    let read = Cell::new(0);
    let unpacked = Cell::new(0);
    let limit = match request.size {
        Some(size) => size.saturating_mul(limits::UNPACKED_RATIO).max(limits::UNPACKED_FLOOR_BYTES),
        None => u64::MAX,
    };
    let mut opener = Opener {
        request,
        emit,
        members: 0,
        stored: 0,
        read: &read,
        unpacked: &unpacked,
        limit,
        stopped: false,
    };
    let item = Item {
        member: request.member(),
        size: request.size.unwrap_or(0),
        depth: 0,
        is_file: request.size.is_some(),
        lines_before: 0,
        section: None,
    };
    let mut input =
        Peekable::new(CountingReader { inner: &mut *file, count: &read, limit: u64::MAX });
    if item.is_file && archive::is_zip(input.peek(4)) {
        // A zip is read from its directory, which comes last.
        opener.archive(&item, &mut |visit| {
            archive::walk_zip(&mut BufReader::with_capacity(READ_BYTES, &mut *file), visit)
        });
    } else {
        opener.unpack(item, &mut input);
    }
    if let Some(ending) = request.size.and_then(|size| Ending::read(file, size)) {
        opener.send(Event::Ending(ending));
    }
    opener.send(Event::Done);
}

/// Something on its way to being a member.
#[derive(Clone)]
struct Item {
    member: Member,
    size: u64,
    depth: usize,
    /// Its bytes are those of the file, so they can be read again from there.
    is_file: bool,
    lines_before: u64,
    section: Option<Section>,
}

impl Item {
    /// The item at `path` within this one.
    fn child(&self, path: &str) -> Self {
        let path = path.replace('\\', "/");
        let name_start =
            if self.member.bundled { self.member.name_start } else { self.member.path.len() + 1 };
        let path = format!(
            "{}/{}",
            self.member.path,
            path.trim_start_matches("./").trim_start_matches('/')
        );
        let member = Member { path, name_start, bundled: true, ..self.member.clone() };
        Self {
            member,
            size: 0,
            depth: self.depth + 1,
            is_file: false,
            lines_before: 0,
            section: None,
        }
    }
}

struct Opener<'a> {
    request: &'a OpenRequest,
    emit: &'a mut dyn FnMut(Event) -> bool,
    members: u32,
    /// Bytes of blocks that have been handed over.
    stored: u64,
    /// Bytes that have been read from the file.
    read: &'a Cell<u64>,
    /// Bytes that have come out of decompressors.
    unpacked: &'a Cell<u64>,
    /// What one member may unpack to.
    limit: u64,
    stopped: bool,
}

impl Opener<'_> {
    fn send(&mut self, event: Event) {
        self.stopped |= !(self.emit)(event);
    }

    /// Numbers `item`, and returns its member unless another one was asked for.
    fn admit(&mut self, item: &Item) -> Option<Member> {
        let number = self.members;
        self.members += 1;
        self.request.wants(number).then(|| Member { number, ..item.member.clone() })
    }

    fn fail(&mut self, item: &Item, cause: String) {
        if let Some(member) = self.admit(item) {
            self.send(Event::Failed { member, bytes: item.size, cause });
        }
    }

    fn unpack(&mut self, item: Item, input: &mut dyn Read) {
        let mut input = Peekable::new(input);
        let start = input.peek(archive::SIGNATURE_BYTES);
        let compression = Compression::detect(start);
        let is_tar = archive::is_tar(start);
        let is_zip = archive::is_zip(start);
        if (compression.is_some() || is_tar || is_zip) && item.depth >= limits::ARCHIVE_DEPTH {
            let most = limits::ARCHIVE_DEPTH;
            self.fail(&item, format!("it is packed more than {most} levels deep. Unpack it first"));
        } else if let Some(compression) = compression {
            let mut decoder = self.metered(compression.decoder(input));
            self.unpack(Item { depth: item.depth + 1, is_file: false, ..item }, &mut decoder);
        } else if is_tar {
            self.archive(&item, &mut |visit| archive::walk_tar(&mut input, visit));
        } else if is_zip {
            self.streamed_zip(&item, &mut input);
        } else if evtx::is_evtx(start) {
            let mut xml = self.metered(EvtxReader::new(input));
            self.text(Item { is_file: false, ..item }, Peekable::new(&mut xml));
        } else if report::is_report(start) {
            self.report(&item, input);
        } else {
            self.text(item, input);
        }
    }

    /// A zip's directory comes last, so one that cannot be read again is held in memory.
    fn streamed_zip(&mut self, item: &Item, input: &mut dyn Read) {
        let mut bytes = Vec::new();
        // Whatever came before an error is still worth salvaging.
        input.take(limits::NESTED_ZIP_BYTES + 1).read_to_end(&mut bytes).ok();
        if bytes.len() as u64 > limits::NESTED_ZIP_BYTES {
            let most = format_bytes(limits::NESTED_ZIP_BYTES);
            let cause = format!(
                "a zip in an archive or a pipe can be at most {most}. Open it as a file of its own"
            );
            return self.fail(item, cause);
        }
        self.archive(item, &mut |visit| archive::walk_zip(&mut io::Cursor::new(&bytes), visit));
    }

    /// Many members that are each within the limit must not add up without end.
    fn metered<'r, R>(&self, inner: R) -> CountingReader<'r, R>
    where
        Self: 'r,
    {
        let limit = self.limit.saturating_mul(ALL_MEMBERS_TIMES_ONE);
        CountingReader { inner, count: self.unpacked, limit }
    }

    #[inline(never)]
    fn archive(
        &mut self,
        item: &Item,
        walk: &mut dyn FnMut(&mut archive::VisitFile) -> io::Result<()>,
    ) {
        let members_before = self.members;
        let walked = walk(&mut |file| self.archived_file(item, file));
        let has_members = self.members > members_before;
        match walked {
            Ok(()) if has_members => {}
            Ok(()) => self.fail(item, "the archive holds no files".to_owned()),
            Err(error) if has_members && error.kind() != io::ErrorKind::QuotaExceeded => {
                let cause = describe(&error);
                self.fail(item, format!("{cause}. The files before that point were opened"));
            }
            Err(error) => self.fail(item, describe(&error)),
        }
    }

    /// An error ends the walk through `archive`.
    fn archived_file(&mut self, archive: &Item, file: ArchivedFile) -> io::Result<()> {
        if self.stopped || self.members as usize >= limits::ARCHIVE_MEMBERS {
            let most = format_count(limits::ARCHIVE_MEMBERS as u64);
            let cause = format!(
                "it holds more than {most} files, and the rest were left out. Open a part of it"
            );
            return Err(io::Error::new(io::ErrorKind::QuotaExceeded, cause));
        }
        let mut child = Item { size: file.size, ..archive.child(&file.path) };
        if let Some(modified) = file.modified.filter(|time| *time > EARLIEST_REAL_TIME) {
            child.member.modified = modified;
        }
        match file.content {
            Ok(content) => self.unpack(child, &mut self.metered(content)),
            Err(error) => self.fail(&child, error.to_string()),
        }
        self.metered(io::empty()).check_limit()
    }

    #[inline(never)]
    fn report(&mut self, item: &Item, input: impl Read) {
        let request = self.request;
        let first = self.members;
        let opened = report::open(BufReader::new(input), &item.member, first, &mut |event| {
            if matches!(event, Event::Source { .. }) {
                self.members += 1;
            }
            if self.members == first || request.wants(self.members - 1) {
                self.send(event);
            }
        });
        if let Err(error) = opened {
            self.fail(item, error.message);
        }
    }
}

fn describe(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::QuotaExceeded
        | io::ErrorKind::PermissionDenied
        | io::ErrorKind::Unsupported
        | io::ErrorKind::NotFound => error.to_string(),
        io::ErrorKind::OutOfMemory => {
            "unpacking it needs more memory than logfall allows. Unpack it first".to_owned()
        }
        io::ErrorKind::UnexpectedEof => "it is truncated, so copy it again if you can".to_owned(),
        _ => format!("it is truncated or damaged ({error})"),
    }
}
