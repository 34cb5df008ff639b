//! Every limit that input can meet. `docs/formats.md` and `docs/queries.md` state them.

use super::time::Duration;

pub const MIB: usize = 1 << 20;

/// Text is indexed in blocks of about this size. A power of two, and at most half of
/// [`RECORD_BYTES`].
pub const BLOCK_BYTES: usize = 4 * MIB;
/// The format of a source is detected from this much of its start.
pub const SAMPLE_BYTES: usize = 256 << 10;
/// Where most records in that have no time, lines from this much of the source are looked at too.
pub const WIDER_SAMPLE_BYTES: usize = 16 * MIB;
/// Files up to this size are copied when opened, so that they outlive a change on disk.
pub const COPIED_FILE_BYTES: u64 = 8 * MIB as u64;
/// The same for a file that was written a moment ago, and is likely to be written again.
pub const COPIED_BUSY_FILE_BYTES: u64 = 128 * MIB as u64;
/// A file that grows is read on in steps of this size. One whose text must be unpacked or
/// rearranged is read whole each time, and is followed up to this size.
pub const GROWTH_STEP_BYTES: u64 = 16 * MIB as u64;
/// A stretch this long in which no record starts is cut, and the source says so.
pub const RECORD_BYTES: usize = 16 * MIB;
/// How many lines of other streams may come between two pieces of one record.
pub const INTERLEAVED_LINES: usize = 32;
/// A quoted cell of a table may span lines up to this length. Past it, its quote is taken for a
/// stray.
pub const MULTILINE_CELL_BYTES: usize = 128 << 10;
/// Objects and traces nested deeper than this are not taken apart further.
pub const NESTING: usize = 32;
/// No operation takes longer, so a longer duration is a mistake. Within this, times and durations
/// add up safely.
pub const DURATION: Duration = Duration::days(90);
/// Kubernetes objects and the output of kubectl are read whole.
pub const CLUSTER_STATE_BYTES: usize = 128 * MIB;
/// Objects and events in one such file. The largest cluster that Kubernetes supports has 150,000 pods.
pub const CLUSTER_OBJECTS: usize = 200_000;
/// The log of a build is read whole too.
pub const BUILD_BYTES: usize = 64 * MIB;
pub const BUILD_LINES: usize = 1_000_000;
/// Fields read from one record.
pub const RECORD_FIELDS: usize = 10_000;

pub const ARCHIVE_DEPTH: usize = 8;
pub const ARCHIVE_MEMBERS: usize = 100_000;
/// A zip inside another archive must be held in memory, because its directory comes last.
pub const NESTED_ZIP_BYTES: u64 = 512 * MIB as u64;
/// Compressed text that one input may leave in memory, and all inputs together in the page.
pub const STORED_BYTES: u64 = 3 << 30;
/// An input may unpack to this many times its size, or to [`UNPACKED_FLOOR_BYTES`] if that is more.
pub const UNPACKED_RATIO: u64 = 500;
pub const UNPACKED_FLOOR_BYTES: u64 = 1 << 30;

/// The page's index takes about 20 bytes for each record, in workers that each have 4 GiB at most.
pub const PAGE_RECORDS: u64 = 200_000_000;
/// Where workers cannot read files, the page reads each into one buffer.
pub const TRANSFERRED_BYTES: u64 = 1 << 30;
/// A browser holds a report's data as one string while it opens.
pub const REPORT_BYTES: u64 = 400 * MIB as u64;

/// Columns, selections and search filters cached by all workers together.
pub const CACHE_BYTES: usize = 1024 * MIB;
/// More groups than this are packed into bytes, and merged by the workers.
pub const UNPACKED_GROUPS: usize = 8192;
/// The packed groups of one pass over the records. More of them take several passes.
pub const PACKED_BYTES: usize = 512 * MIB;
/// The packed rows of a result.
pub const TABLE_BYTES: usize = 1024 * MIB;
/// A result with more rows stays packed, and is read a few rows at a time.
pub const UNPACKED_ROWS: u64 = 200_000;
/// What `values` lists for one group.
pub const LISTED_VALUES: usize = 1000;
/// What `concat` may make, and `replace` may add.
pub const COMPUTED_TEXT_BYTES: usize = 64 << 10;
pub const DISTINCT_VALUES: usize = 5_000_000;
pub const REGEX_BYTES: usize = 2 * MIB;
pub const QUERY_NESTING: usize = 64;
pub const FORMULA_NESTING: usize = 32;
/// The parts of a formula, with those of the names that it uses.
pub const FORMULA_PARTS: usize = 200;
