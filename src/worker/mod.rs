//! Web workers: the page's pool of them, and the loop that each runs.
//!
//! The page posts `[kind, bytes, file number, Blob]`, where the last two may be missing. A worker posts bytes back: one
//! answer for each call, in order, or batches of the events of an opening. If it posts text, that is why it died.

mod blob;
mod pool;
mod serve;

pub use self::pool::Pool;
pub use self::serve::run;

/// The bytes are a [`crate::engine::shard::Request`].
const CALL: u8 = 0;
/// The bytes are [`crate::engine::input::Order`]s. The blob is the file of the only one, or else their files end to end
/// and then [`END_MARK`]. Opening blocks, so it has workers of its own.
const OPEN: u8 = 1;

/// Firefox reads on through a file that has grown, which moves all that follows it. Then this is not where it was put.
const END_MARK: &str = "\0end of files";
