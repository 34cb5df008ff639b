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
/// The bytes are [`crate::engine::input::Order`]s, and the blob their files, end to end. Opening blocks, so it has
/// workers of its own.
const OPEN: u8 = 1;
