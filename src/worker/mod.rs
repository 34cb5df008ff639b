//! Web workers: the page's pool of them, and the loop that each runs.
//!
//! The page posts `[kind, bytes, …]`, with one of the kinds below. A worker posts bytes back: one answer for each call,
//! in order, or batches of the events of an opening. If it posts text, that is why it died.

mod blob;
mod openers;
mod pool;
mod serve;
mod thread;

pub use self::pool::Pool;
pub use self::serve::run;

/// The bytes are a [`crate::engine::protocol::Request`]. A file's number and its blob follow, the first time it is needed.
const CALL: u8 = 0;
/// The bytes are [`crate::engine::input::Order`]s, and a blob follows: the file of the only one, or else their files
/// end to end and then [`END_MARK`]. Opening blocks, so it has workers of its own.
const OPEN: u8 = 1;
/// The same where workers cannot read blobs. For each order a buffer follows, or text that says why there is none.
const OPEN_BYTES: u8 = 2;
/// A blob follows. The answer is its content, or nothing if the worker cannot read it.
const PROBE: u8 = 3;

/// Firefox reads on through a file that has grown, which moves all that follows it. Then this is not where it was put.
const END_MARK: &str = "\0end of files";

const REFUSED: &str = "the browser refused to read it. It may have changed or moved since it was chosen, or be a folder. Add it again";
