//! Files that are still being written: reading what was appended, and keeping what is left of one
//! that was rotated.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use serde_bytes::ByteBuf;

use super::inventory::{Inventory, Source};
use super::{Loader, read, recurring, settle};
use crate::engine::base::limits::{GROWTH_STEP_BYTES, SAMPLE_BYTES};
use crate::engine::base::time::Instant;
use crate::engine::base::units::format_bytes;
use crate::engine::base::{Error, Result, SourceId};
use crate::engine::index::Status;
use crate::engine::input::{Ending, Event, Identity, Layout, OpenRequest, Resume, Tail};

/// An edge this near to the end was found without the text that has come since, so it is found
/// again.
const UNSURE_BYTES: u64 = 64 << 10;
/// The last block is indexed again at each step, so growth makes smaller blocks than a load does.
const TAILS_IN_BLOCK: u64 = 4;

/// A file as it is now.
pub trait LiveFile {
    fn size(&self) -> u64;

    fn modified(&self) -> Instant;

    /// `None` if it cannot be read for the moment, or is shorter.
    async fn read(&self, range: Range<u64>) -> Option<Vec<u8>>;
}

/// What came of looking at a file again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Growth {
    CaughtUp,
    /// There is more to read, or nothing could be read this time.
    Behind,
    /// What is there now does not continue what was read.
    Replaced,
}

/// What a step of growth starts from.
struct Known {
    request: OpenRequest,
    size: u64,
    ending: Option<Ending>,
    is_open: bool,
    /// It is one plain text, which can only be continued or replaced.
    can_grow: bool,
    /// It changed while it was being opened.
    was_refused: bool,
}

fn only_source(file: u32) -> SourceId {
    SourceId { file, member: 0 }
}

impl Loader {
    /// Whether any source of `file` is left.
    pub fn holds(&self, file: u32) -> bool {
        !self.inventory.borrow().sources_of(file).is_empty()
    }

    /// Reads one step of what was appended to `file`. An error says why it cannot be followed.
    pub async fn catch_up(self: &Rc<Self>, file: u32, now: &impl LiveFile) -> Result<Growth> {
        let turn = self.turn.lock().await;
        let Some(known) = self.known(file) else { return Ok(Growth::CaughtUp) };
        if known.was_refused {
            drop(turn);
            return Ok(self.read_afresh(file, now).await);
        }
        if !known.can_grow && now.size() > GROWTH_STEP_BYTES {
            if !known.is_open {
                return Ok(Growth::CaughtUp);
            }
            return Err(Error::new(format!(
                "only a plain log that is open whole is followed past {}",
                format_bytes(GROWTH_STEP_BYTES)
            )));
        }
        let growth = if known.can_grow {
            self.read_on(&known, now).await?
        } else {
            self.read_whole(&known, now, now.size()).await?
        };
        drop(turn);
        // An editor or a download writes the same log anew, and that must not count twice.
        if growth == Growth::Replaced && self.starts_like(now, &[file]).await {
            return Ok(self.read_afresh(file, now).await);
        }
        Ok(growth)
    }

    fn known(&self, file: u32) -> Option<Known> {
        let inventory = self.inventory.borrow();
        let source = inventory.sources.get(&only_source(file))?;
        let file = inventory.files.get(&file)?;
        // A file that was added twice is followed once.
        let original = source.copy_of.and_then(|original| inventory.files.get(&original.file));
        if original.is_some_and(|original| original.bundle != file.bundle) {
            return None;
        }
        let is_whole = source.status == Status::Open && !source.is_partial;
        Some(Known {
            request: OpenRequest { formats: self.setup().formats, ..file.request.clone() },
            size: file.request.size?,
            ending: file.ending,
            is_open: source.status == Status::Open,
            can_grow: is_whole && source.layout.as_ref().is_some_and(|layout| layout.can_grow),
            was_refused: file.ending.is_none() || (source.changed && !is_whole),
        })
    }

    async fn read_afresh(self: &Rc<Self>, file: u32, now: &impl LiveFile) -> Growth {
        let sources = self.change(|inventory| {
            inventory.note_size(file, now.size(), now.modified());
            inventory.sources_of(file)
        });
        self.reopen(&sources).await;
        Growth::CaughtUp
    }

    async fn read_on(&self, known: &Known, now: &impl LiveFile) -> Result<Growth> {
        if now.size() < known.size {
            return Ok(Growth::Replaced);
        }
        let end = now.size().min(known.size + GROWTH_STEP_BYTES);
        // The layout is detected from a sample, and may change until the file fills one.
        if known.size <= SAMPLE_BYTES as u64 {
            return self.read_whole(known, now, end).await;
        }
        let file = known.request.file;
        let Some((mut tail, kept_blocks)) = self.inventory.borrow().tail_of(file, known.size)
        else {
            return Ok(Growth::CaughtUp);
        };
        let held_end = tail.offset + tail.text.len() as u64;
        let start = held_end.min(known.size - Ending::BYTES);
        let Some(bytes) = now.read(start..end).await else { return Ok(Growth::Behind) };
        if known.ending != Some(Ending::of(&bytes[..(known.size - start) as usize])) {
            return Ok(Growth::Replaced);
        }
        if end == known.size {
            return Ok(Growth::CaughtUp);
        }
        tail.text.extend_from_slice(&bytes[(held_end - start) as usize..]);

        let Some(layout) = self.layout_of(file) else { return Ok(Growth::CaughtUp) };
        let block_bytes = self.options.block_bytes as u64 / TAILS_IN_BLOCK;
        let resume = Resume::Tail { tail, layout, block_bytes };
        self.grow(file, resume, kept_blocks, end, now).await
    }

    async fn read_whole(&self, known: &Known, now: &impl LiveFile, end: u64) -> Result<Growth> {
        let Some(bytes) = now.read(0..end).await else { return Ok(Growth::Behind) };
        let continues = bytes.get(..known.size as usize).map(Ending::of) == known.ending;
        if known.can_grow && !continues {
            return Ok(Growth::Replaced);
        }
        if continues && end == known.size {
            return Ok(Growth::CaughtUp);
        }
        let request = OpenRequest {
            size: Some(end),
            modified: now.modified(),
            copied_bytes: u64::MAX,
            ..known.request.clone()
        };
        let resume = Resume::Whole { request: Box::new(request), bytes: ByteBuf::from(bytes) };
        let file = known.request.file;
        let growth = self.grow(file, resume, 0, end, now).await?;
        if self.layout_of(file).is_some_and(|layout| layout.has_loose_ids) {
            recurring::learn_ids(self).await;
        }
        Ok(growth)
    }

    fn layout_of(&self, file: u32) -> Option<Arc<Layout>> {
        self.inventory.borrow().sources.get(&only_source(file))?.layout.clone()
    }

    /// A layout that is detected anew lacks what was learnt from the other sources.
    fn keep_recurring_ids(&self, file: u32, events: &mut [Event]) {
        let Some(earlier) = self.layout_of(file) else { return };
        let Some(ids) = &earlier.dialect.recurring_ids else { return };
        for event in events {
            if let Event::Source { layout, .. } = event {
                layout.use_recurring_ids(ids.clone());
            }
        }
    }

    /// Puts the blocks of `resume` after the first `kept_blocks`, in what looks like one step.
    async fn grow(
        &self,
        file: u32,
        resume: Resume,
        kept_blocks: usize,
        end: u64,
        now: &impl LiveFile,
    ) -> Result<Growth> {
        self.check_room()?;
        self.scheduler.is_following.set(true);
        // Background work would get between the steps from here to the new rows, and delay each.
        let _busy = self.scheduler.hold_background();
        let (mut events, tail) = self.scheduler.compute(resume).await?;
        if !self.holds(file) {
            return Ok(Growth::CaughtUp);
        }
        self.keep_recurring_ids(file, &mut events);
        self.drop_unused_blocks();
        let before = self.snapshot();
        let setup_before = self.setup();
        self.frozen.replace(Some(before.clone()));
        self.change(|inventory| {
            inventory.note_size(file, end, now.modified());
            inventory.release(only_source(file), kept_blocks);
            if let Some(source) = inventory.sources.get_mut(&only_source(file)) {
                source.status = Status::Reading;
            }
        });
        read::read_events(self, file, events).await;
        settle::settle_clocks(self).await;
        self.frozen.take();
        self.scheduler.hold_back_background();

        self.change(|inventory| {
            if let Some(file) = inventory.files.get_mut(&file) {
                file.tail = tail;
                file.has_grown = true;
            }
            // What the user has changed meanwhile is no growth.
            let is_only_growth =
                inventory.sources.len() == before.sources.len() && self.setup() == setup_before;
            inventory.growth = inventory.version - before.edition - u64::from(!is_only_growth);
        });
        Ok(if end < now.size() { Growth::Behind } else { Growth::CaughtUp })
    }

    /// A load that passes a limit drops its source. Growth stops short of that, so nothing is lost.
    fn check_room(&self) -> Result<()> {
        let inventory = self.inventory.borrow();
        let most_added = 2 * GROWTH_STEP_BYTES;
        if inventory.stored_bytes + most_added > self.options.most_stored_bytes
            || inventory.records + GROWTH_STEP_BYTES > self.options.most_records
        {
            return Err(Error::new("the page is full"));
        }
        Ok(())
    }

    fn drop_unused_blocks(&self) {
        let issued = self.issued.borrow();
        let in_use: Vec<_> = issued.iter().filter_map(|snapshot| snapshot.upgrade()).collect();
        for (worker, blocks) in self.replaced.borrow_mut().iter_mut() {
            let is_unused = |block: &mut _| in_use.iter().all(|used| used.block(*block).is_none());
            let unused: Vec<_> = blocks.extract_if(.., is_unused).collect();
            if !unused.is_empty() {
                self.drop_blocks(*worker, unused);
            }
        }
    }

    /// Whether `other` has the last bytes that were read of `file`, as it does after a rotation.
    pub async fn is_continued_by(&self, file: u32, other: &impl LiveFile) -> bool {
        let Some(Known { size, ending, .. }) = self.known(file) else { return false };
        if size == 0 || other.size() < size {
            return false;
        }
        let bytes = other.read(size.saturating_sub(Ending::BYTES)..size).await;
        bytes.is_some_and(|bytes| Some(Ending::of(&bytes)) == ending)
    }

    /// Whether `other` is a copy of one of `files`, perhaps a shorter or a longer one.
    pub async fn starts_like(&self, other: &impl LiveFile, files: &[u32]) -> bool {
        let start = other.read(0..other.size().min(SAMPLE_BYTES as u64)).await;
        let identity = Identity::of(&start.unwrap_or_default());
        let inventory = self.inventory.borrow();
        let mut sources =
            files.iter().filter_map(|file| inventory.sources.get(&only_source(*file)));
        other.size() > 0 && sources.any(|source| source.member.identity.starts_like(&identity))
    }

    /// `file` is now called `path`, and can be read there. Returns the sentence that says so.
    pub fn rename(&self, file: u32, path: &str) -> Option<String> {
        self.change(|inventory| {
            inventory.version += 1;
            inventory.files.get_mut(&file)?.request.path = path.to_owned();
            let source = inventory.sources.get_mut(&only_source(file))?;
            let old_name = source.member.name().to_owned();
            source.member.path = path.to_owned();
            source.changed = false;
            let new_name = source.member.name();
            Some(format!("{old_name} was rotated to {new_name}. Its records stay open."))
        })
    }

    /// Keeps what is in memory of a file that is gone. Returns the sentence that says so.
    pub fn retire(&self, file: u32) -> Option<String> {
        self.change(|inventory| {
            let id = only_source(file);
            inventory.version += 1;
            inventory.files.get_mut(&file)?.is_gone = true;
            let source = inventory.sources.get_mut(&id).filter(|it| it.status == Status::Open)?;
            let on_disk = source.blocks.partition_point(|slot| slot.stored_bytes == 0);
            let news = what_is_left(source, on_disk);
            source.member.path += " (earlier)";
            source.changed = false;
            source.warnings.push(news.clone());
            inventory.release_first(id, on_disk);
            Some(news)
        })
    }
}

fn what_is_left(source: &Source, blocks_on_disk: usize) -> String {
    let name = source.member.name();
    let lost: u64 = source.ready().take(blocks_on_disk).map(|(_, summary)| summary.bytes).sum();
    let kept = if lost == 0 {
        "Its earlier records stay open.".to_owned()
    } else {
        format!(
            "Its first {} were only on disk, and are closed; drop the rotated file to see them.",
            format_bytes(lost)
        )
    };
    format!("{name} was rotated, truncated or removed. {kept}")
}

impl Inventory {
    fn note_size(&mut self, file: u32, size: u64, modified: Instant) {
        if let Some(file) = self.files.get_mut(&file) {
            file.request.size = Some(size);
            file.request.modified = modified;
        }
        if let Some(source) = self.sources.get_mut(&only_source(file)) {
            source.member.modified = modified;
        }
    }

    /// The tail of a file of `size`, and how many blocks come before it. Until the file first
    /// grows, the tail's text is still to be read.
    fn tail_of(&self, file: u32, size: u64) -> Option<(Tail, usize)> {
        let source = self.sources.get(&only_source(file))?;
        let mut before = source.blocks.len();
        if let Some(tail) = &self.files.get(&file)?.tail {
            return Some((tail.clone(), before.checked_sub(1)?));
        }
        let mut tail = Tail { offset: size, ..Tail::default() };
        while before > 0 && size - tail.offset < UNSURE_BYTES {
            before -= 1;
            let summary = source.blocks[before].summary.as_ref()?;
            tail.offset = tail.offset.checked_sub(summary.bytes)?;
            tail.forced = summary.forced;
        }
        Some((tail, before))
    }
}
