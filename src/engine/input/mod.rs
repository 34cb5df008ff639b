//! From whatever was dropped to sources of lines.
//!
//! [`open`] takes off packaging (compression, archives, sections), decides on an encoding and a
//! [`Layout`], and either points at a range of the file or turns the stream into compressed blocks.
//! [`Text`] then decodes one block.

mod archive;
mod binary;
mod block_reader;
pub mod build;
mod cluster;
mod compression;
mod doubts;
pub mod edges;
mod encoding;
mod event;
mod event_xml;
mod evtx;
mod feed;
mod hints;
mod identity;
mod json_document;
mod json_exports;
mod json_traces;
mod layout;
mod lost_newlines;
mod open;
pub mod producer;
pub mod report;
mod sections;
pub mod settings;
pub mod split;
mod stream;
mod tail;
mod text;
mod wrapper;

pub use self::encoding::Encoding;
pub use self::event::{Event, Frames, Member, OpenRequest, Stored};
pub use self::feed::Feed;
pub use self::identity::{Identity, LogId};
pub use self::layout::Layout;
pub use self::open::open;
pub use self::producer::Producer;
pub use self::stream::ReadSeek;
pub use self::tail::{Ending, Resume, Tail};
pub use self::text::{Labels, Mark, Text};
pub use self::wrapper::WrappedLines;
