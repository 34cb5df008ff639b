//! The end of a file that is still being written.

use std::io::{Cursor, SeekFrom};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64;

use super::{Event, Layout, OpenRequest, ReadSeek, Stored, edges, open};

/// A hash of the last bytes of a file. A file that has only grown still has them in their place.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ending(u64);

impl Ending {
    /// A few lines, whose times tell them from any others.
    pub const BYTES: u64 = 512;

    /// `bytes` end where the file does.
    pub fn of(bytes: &[u8]) -> Self {
        Self(xxh3_64(&bytes[bytes.len().saturating_sub(Self::BYTES as usize)..]))
    }

    pub(super) fn read(file: &mut dyn ReadSeek, size: u64) -> Option<Self> {
        let mut bytes = vec![0; size.min(Self::BYTES) as usize];
        file.seek(SeekFrom::Start(size - bytes.len() as u64)).ok()?;
        file.read_exact(&mut bytes).ok()?;
        Some(Self::of(&bytes))
    }
}

/// The text from the start of a source's last block on. Its last record may be unfinished.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tail {
    pub text: ByteBuf,
    /// Where it starts in the file.
    pub offset: u64,
    /// It starts in the middle of an overlong record.
    pub forced: bool,
}

impl Tail {
    /// Takes off the first block, if no text that is still to come can move its end.
    fn take_block(&mut self, block_bytes: u64, layout: &Layout) -> Option<Stored> {
        let planned = (self.offset + 1).next_multiple_of(block_bytes);
        let at = (planned - self.offset) as usize;
        let edge = edges::find(self.text.get(at..)?, planned, false, layout).ok()?;
        let end = at + edge.distance;
        let block = Stored { forced: self.forced, ..Stored::of(&self.text[..end]) };
        self.text.drain(..end);
        self.offset += end as u64;
        self.forced = edge.forced;
        Some(block)
    }
}

/// How the text of a file that has grown becomes blocks.
#[derive(Clone, Serialize, Deserialize)]
pub enum Resume {
    /// The file is opened again, from all of its bytes.
    Whole { request: Box<OpenRequest>, bytes: ByteBuf },
    /// The tail, with the new bytes, takes the place of the last block.
    Tail { tail: Tail, layout: Arc<Layout>, block_bytes: u64 },
}

impl Resume {
    /// What an opener would report, and the tail that is left.
    pub fn read(self) -> (Vec<Event>, Option<Tail>) {
        let mut events = Vec::new();
        match self {
            Self::Whole { request, bytes } => {
                open(&request, &mut Cursor::new(&bytes[..]), &mut |event| {
                    events.push(event);
                    true
                });
                (events, None)
            }
            Self::Tail { mut tail, layout, block_bytes } => {
                let ending = Ending::of(&tail.text);
                while let Some(block) = tail.take_block(block_bytes, &layout) {
                    events.push(Event::Block(block));
                }
                events.push(Event::Block(Stored { forced: tail.forced, ..Stored::of(&tail.text) }));
                let bytes = tail.offset + tail.text.len() as u64;
                events.push(Event::End { bytes, hash: None, warnings: Vec::new() });
                events.push(Event::Ending(ending));
                (events, Some(tail))
            }
        }
    }
}
