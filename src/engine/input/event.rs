//! What is asked of [`super::open`], and what it reports.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::settings::Settings;
use super::{Ending, Identity, Labels, Layout};
use crate::engine::base::colour::Paint;
use crate::engine::base::level::Level;
use crate::engine::base::time::{Clock, Instant};
use crate::engine::format::DefinedFormat;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OpenRequest {
    /// The host's number for the file.
    pub file: u32,
    /// As long as is known, with `/` between its parts.
    pub path: String,
    /// Where in `path` the name by which it is shown starts.
    pub name_start: usize,
    /// `None` for a pipe.
    pub size: Option<u64>,
    pub modified: Instant,
    /// It came in a folder, so it is left closed unless it looks like a log.
    pub in_folder: bool,
    /// Another file in its folder has the same size, so it is worth reading to see if it is a copy.
    pub maybe_copy: bool,
    pub settings: Settings,
    /// Settings that replace `settings` for single members.
    pub member_settings: BTreeMap<u32, Settings>,
    /// The user's own formats.
    pub formats: Arc<[DefinedFormat]>,
    /// Report these members alone.
    pub only: Option<BTreeSet<u32>>,
    pub block_bytes: usize,
    /// Files up to this size are copied into memory.
    pub copied_bytes: u64,
}

impl OpenRequest {
    /// The input as its own only member.
    pub fn member(&self) -> Member {
        Member {
            number: 0,
            path: self.path.clone(),
            name_start: self.name_start,
            modified: self.modified,
            bundled: self.in_folder,
            identity: Identity::default(),
        }
    }

    pub fn wants(&self, member: u32) -> bool {
        self.only.as_ref().is_none_or(|only| only.contains(&member))
    }

    /// All events of an input that the host cannot read at all.
    pub fn failure(&self, cause: String) -> [Event; 2] {
        [Event::Failed { member: self.member(), bytes: self.size.unwrap_or(0), cause }, Event::Done]
    }
}

/// One file within an input. An input that is no archive has a single member.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// Counts from zero within the input.
    pub number: u32,
    pub path: String,
    pub name_start: usize,
    pub modified: Instant,
    /// It is in a folder or an archive.
    pub bundled: bool,
    pub identity: Identity,
}

impl Member {
    pub fn name(&self) -> &str {
        self.path.get(self.name_start..).unwrap_or_default()
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Event {
    /// A source begins. Its text is in `in_file`, or follows as blocks.
    Source {
        member: Member,
        layout: Box<Layout>,
        in_file: Option<Range<u64>>,
        lines_before: u64,
    },
    Block(Stored),
    /// The source that began last is complete.
    End {
        bytes: u64,
        hash: Option<u64>,
        warnings: Vec<String>,
    },
    /// A member was left closed on purpose.
    Skipped {
        member: Member,
        bytes: u64,
        reason: String,
    },
    /// A member cannot be read. If it had begun, it is withdrawn.
    Failed {
        member: Member,
        bytes: u64,
        cause: String,
    },
    /// How many bytes of the input have been read.
    Progress(u64),
    /// The input is a report, or holds one. This comes before its sources.
    Report {
        /// As JSON.
        investigation: String,
        /// The number of its first member.
        first: u32,
    },
    /// The source that began last is one of that report, and has this name in it.
    Saved(String),
    /// That of the input, if it is a file.
    Ending(Ending),
    Done,
}

/// A block of text with no file behind it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Stored {
    pub lz4: ByteBuf,
    /// The original number of each line, where the text was rearranged. Otherwise empty.
    pub lines: Vec<u32>,
    pub frames: Option<Frames>,
    /// It starts in the middle of an overlong record.
    pub forced: bool,
}

impl Stored {
    pub fn of(text: &[u8]) -> Self {
        Self { lz4: ByteBuf::from(lz4_flex::compress_prepend_size(text)), ..Self::default() }
    }
}

/// Where each record of a report's block starts and what was known about it, since its context may
/// be left out.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Frames {
    pub starts: Vec<u32>,
    pub records: Vec<u64>,
    pub lines: Vec<u64>,
    /// Empty where the text and the clock give every time.
    pub times: Vec<Option<Instant>>,
    pub clock: Clock,
    pub levels: Vec<Option<Level>>,
    pub labels: Vec<u32>,
    pub label_sets: Vec<Labels>,
    pub paints: Vec<Paint>,
}
