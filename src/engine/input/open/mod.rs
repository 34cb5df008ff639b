//! Opening one input: taking off its packaging, and reporting each source in it.

mod text;

use std::cell::Cell;
use std::io::{self, BufReader, Read};

use super::archive::{self, Entry};
use super::compression::Compression;
use super::sections::Section;
use super::stream::{Counted, Peekable, ReadSeek};
use super::{Event, Member, Order, report};
use crate::engine::base::limits;
use crate::engine::base::time::Instant;
use crate::engine::base::units::{format_bytes, format_count};

/// Reads `file` and tells `emit` what is in it, until `emit` returns false. The last event is [`Event::Done`].
#[inline(never)]
pub fn open(order: &Order, file: &mut dyn ReadSeek, emit: &mut dyn FnMut(Event) -> bool) {
    let (read, unpacked) = (Cell::new(0), Cell::new(0));
    let limit = order.size.map_or(u64::MAX / 4, |size| {
        size.saturating_mul(limits::UNPACKED_RATIO).max(limits::UNPACKED_FLOOR_BYTES)
    });
    let mut opener = Opener {
        order,
        emit,
        members: 0,
        stored: 0,
        read: &read,
        unpacked: &unpacked,
        limit,
        stopped: false,
    };
    let item = Item {
        member: order.member(),
        size: order.size.unwrap_or(0),
        depth: 0,
        is_file: order.size.is_some(),
        lines_before: 0,
        section: None,
    };
    let mut input = Peekable::new(Counted { inner: &mut *file, count: &read, limit: u64::MAX });
    if item.is_file && archive::is_zip(input.peek(4)) {
        // A zip is read from its directory, which comes last.
        opener.archive(&item, &mut |each| {
            archive::walk_zip(&mut BufReader::with_capacity(256 << 10, &mut *file), each)
        });
    } else {
        opener.unpack(item, &mut input);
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
    order: &'a Order,
    emit: &'a mut dyn FnMut(Event) -> bool,
    members: u32,
    /// Bytes of blocks handed over, bytes read from the file, and bytes that came out of decompressors.
    stored: u64,
    read: &'a Cell<u64>,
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
        self.order.wants(number).then(|| Member { number, ..item.member.clone() })
    }

    fn fail(&mut self, item: &Item, cause: String) {
        if let Some(member) = self.admit(item) {
            self.send(Event::Failed { member, bytes: item.size, cause });
        }
    }

    fn unpack(&mut self, item: Item, input: &mut dyn Read) {
        let mut input = Peekable::new(input);
        let start = input.peek(512);
        let (compression, tar, zip) =
            (Compression::detect(start), archive::is_tar(start), archive::is_zip(start));
        if (compression.is_some() || tar || zip) && item.depth >= limits::ARCHIVE_DEPTH {
            self.fail(
                &item,
                format!(
                    "it is packed more than {} levels deep. Unpack it first",
                    limits::ARCHIVE_DEPTH
                ),
            );
        } else if let Some(compression) = compression {
            let mut decoder = self.metered(compression.decoder(input));
            self.unpack(Item { depth: item.depth + 1, is_file: false, ..item }, &mut decoder);
        } else if tar {
            self.archive(&item, &mut |each| archive::walk_tar(&mut input, each));
        } else if zip {
            let mut bytes = Vec::new();
            // Whatever came before an error is still worth salvaging.
            let _ = input.take(limits::NESTED_ZIP_BYTES + 1).read_to_end(&mut bytes);
            if bytes.len() as u64 > limits::NESTED_ZIP_BYTES {
                return self.fail(
                    &item,
                    format!(
                        "a zip in an archive or a pipe can be at most {}. Open it as a file of its own",
                        format_bytes(limits::NESTED_ZIP_BYTES)
                    ),
                );
            }
            self.archive(&item, &mut |each| archive::walk_zip(&mut io::Cursor::new(&bytes), each));
        } else if report::is_report(start) {
            self.report(&item, input);
        } else {
            self.text(item, input);
        }
    }

    /// Many members that are each within the limit must not add up without end.
    fn metered<'r, R>(&self, inner: R) -> Counted<'r, R>
    where
        Self: 'r,
    {
        Counted { inner, count: self.unpacked, limit: self.limit.saturating_mul(4) }
    }

    #[inline(never)]
    fn archive(&mut self, item: &Item, walk: &mut dyn FnMut(&mut archive::Each) -> io::Result<()>) {
        let before = self.members;
        let walked = walk(&mut |Entry { path, size, modified, content }| {
            let mut child = Item { size, ..item.child(&path) };
            child.member.modified = modified
                .filter(|time| *time > Instant::from_nanos(315_619_200_000_000_000))
                .unwrap_or(item.member.modified);
            if self.stopped || self.members as usize >= limits::ARCHIVE_MEMBERS {
                return Err(io::Error::new(
                    io::ErrorKind::QuotaExceeded,
                    format!(
                        "it holds more than {} files, and the rest were left out. Open a part of it",
                        format_count(limits::ARCHIVE_MEMBERS as u64)
                    ),
                ));
            }
            match content {
                Ok(content) => self.unpack(child, &mut self.metered(content)),
                Err(error) => self.fail(&child, error.to_string()),
            }
            self.metered(io::empty()).read(&mut [0]).map(drop)
        });
        match walked {
            Err(error) if self.members > before && error.kind() != io::ErrorKind::QuotaExceeded => {
                self.fail(
                    item,
                    format!("{}. The files before that point were opened", describe(&error)),
                );
            }
            Err(error) => self.fail(item, describe(&error)),
            Ok(()) if self.members == before => {
                self.fail(item, "the archive holds no files".to_owned())
            }
            Ok(()) => {}
        }
    }

    #[inline(never)]
    fn report(&mut self, item: &Item, input: impl Read) {
        let (order, first) = (self.order, self.members);
        let opened = report::open(BufReader::new(input), &item.member, first, &mut |event| {
            self.members += u32::from(matches!(event, Event::Source { .. }));
            if self.members == first || order.wants(self.members - 1) {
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
        | io::ErrorKind::NotFound => error.to_string(),
        io::ErrorKind::UnexpectedEof => "it is truncated, so copy it again if you can".to_owned(),
        _ => format!("it is truncated or damaged ({error})"),
    }
}
