//! Web workers: the page's pool of them, and the loop that each runs.
//!
//! The page posts a [`message::Message`]. A worker posts bytes back: one answer for each call, in
//! request, or batches of the events of an opening. If it posts text, that is why it died.

mod blob_reader;
mod blobs;
pub mod busy;
mod message;
mod openers;
mod pool;
mod serve;
mod thread;

pub use self::pool::{Pool, PoolFile};
pub use self::serve::run;

/// What a user is told of a file that the browser would not hand over.
const REFUSED: &str = "the browser refused to read it. \
    It may be still being written, have moved, or be a folder. Make a copy of it, and open the copy";
