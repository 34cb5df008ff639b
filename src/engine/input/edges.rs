//! Where one block ends and the next begins.
//!
//! Blocks are planned at fixed offsets. Each planned edge moves forward to a line that surely
//! starts a record, by a rule that looks only at the bytes after it. Two workers that never speak
//! therefore agree on the edge between them, and the records are the same for any block size.

use super::{Layout, Text, wrapper};
use crate::engine::base::limits::{INTERLEAVED_LINES, RECORD_BYTES};
use crate::engine::base::scan::{first_line, is_blank};
use crate::engine::format::RowFinder;

/// An edge is looked for in this much text, and then in ever more. Most records are far shorter.
const FIRST_WINDOW: usize = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    /// How far after the planned edge it lies.
    pub distance: usize,
    /// No record starts anywhere near, so one was cut in two.
    pub forced: bool,
}

/// More bytes are needed: at least this many from the planned edge on.
#[derive(Debug, PartialEq)]
pub struct Needs(pub usize);

/// The length of the block that is planned at `offset` of a source.
///
/// Blocks start small, so that the first rows show at once, and double up to `usual`. Every
/// multiple of that is an edge.
pub fn planned_length(offset: u64, usual: u64) -> u64 {
    offset.clamp(usual / 16, usual)
}

/// The edge that was planned at `offset` of a source. `bytes` start there, and run to the source's
/// end if `complete`.
pub fn find(bytes: &[u8], offset: u64, complete: bool, layout: &Layout) -> Result<Edge, Needs> {
    if offset == 0 {
        return Ok(Edge { distance: 0, forced: false });
    }
    // Cuts are forced only at multiples of the limit, which every block size divides.
    let to_multiple = RECORD_BYTES - (offset % RECORD_BYTES as u64) as usize;
    if let Some(distance) = next_start(bytes, to_multiple, complete, layout)? {
        return Ok(Edge { distance, forced: false });
    }
    if to_multiple < RECORD_BYTES {
        return match find(&bytes[to_multiple..], offset + to_multiple as u64, complete, layout) {
            Ok(edge) => Ok(Edge { distance: to_multiple + edge.distance, ..edge }),
            Err(Needs(more)) => Err(Needs(to_multiple + more)),
        };
    }
    let line_start = memchr::memchr(b'\n', &bytes[..RECORD_BYTES - 1]).map(|at| at + 1);
    let starts_character = |byte: &u8| byte & 0b1100_0000 != 0b1000_0000;
    let character_start = bytes.iter().take(4).position(starts_character).unwrap_or(0);
    Ok(Edge { distance: line_start.unwrap_or(character_start), forced: true })
}

/// The first sure start of a record within `reach`, or the end of the source if that comes first.
#[inline(never)]
fn next_start(
    bytes: &[u8],
    reach: usize,
    complete: bool,
    layout: &Layout,
) -> Result<Option<usize>, Needs> {
    // Lines that start within reach must be seen whole, and so must a few after them.
    let widest = reach + RECORD_BYTES / 4;
    let mut window = FIRST_WINDOW;
    loop {
        let whole = complete && bytes.len() <= window;
        if bytes.len() < window && !complete {
            return Err(Needs(window));
        }
        let seen = &bytes[..window.min(bytes.len())];
        let found = if layout.is_wrapped() {
            wrapped_start(seen, whole, layout)
        } else if let Some(rows) = layout.dialect.row_finder() {
            table_start(seen, whole, layout, rows)
        } else {
            plain_start(seen, whole, layout)
        };
        if found.is_some() || whole || window >= widest {
            let edge = if whole { found.or(Some(bytes.len())) } else { found };
            return Ok(edge.filter(|at| *at < reach || bytes.len() <= reach));
        }
        window = (window * 4).min(widest);
    }
}

/// The offsets at which whole lines start, and at last the one after them. The first line may be
/// only the end of one.
fn line_starts(bytes: &[u8], whole: bool) -> impl Iterator<Item = usize> + Clone {
    memchr::memchr_iter(b'\n', bytes)
        .map(|at| at + 1)
        .chain((whole && !bytes.ends_with(b"\n")).then_some(bytes.len()))
}

fn plain_start(bytes: &[u8], whole: bool, layout: &Layout) -> Option<usize> {
    let starts = line_starts(bytes, whole);
    let mut previous: Option<Text> = None;
    for (start, end) in starts.clone().zip(starts.skip(1)) {
        let text = Text::clean(&bytes[start..end], layout.encoding);
        let line = text.content.lines().next().unwrap_or_default();
        if is_blank(line.as_bytes()) {
            continue;
        }
        if let Some(previous) = &previous
            && layout.dialect.start(last_line(previous), line).is_some()
        {
            return Some(start);
        }
        previous = Some(text);
    }
    None
}

/// One line of a file is two where a run of NULs breaks it.
fn last_line<'a>(text: &'a Text) -> &'a str {
    text.content.lines().rfind(|line| !is_blank(line.as_bytes())).unwrap_or_default()
}

/// A line of a table may lie within a quoted cell, where it starts nothing however it looks.
fn table_start(bytes: &[u8], whole: bool, layout: &Layout, rows: RowFinder) -> Option<usize> {
    let starts: Vec<usize> = line_starts(bytes, whole).collect();
    let clean = Text::clean(&bytes[*starts.first()?..*starts.last()?], layout.encoding);
    let text = &*clean.content;
    let mut row = rows.first_sure_row(text, whole)?;
    let mut clean_line = count_line_breaks(&text[..row]);
    while row < text.len() {
        let line = first_line(&text[row..]);
        if !is_blank(line.as_bytes())
            && layout.dialect.start("", line).is_some()
            && !clean.false_lines.contains(&clean_line)
        {
            return Some(starts[clean.true_line(clean_line)]);
        }
        let next_row = rows.next_row(text, row, whole)?;
        clean_line += count_line_breaks(&text[row..next_row]);
        row = next_row;
    }
    None
}

fn count_line_breaks(text: &str) -> u32 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u32
}

/// Pieces of a record are never far apart, so a line is safe if no record spans it within a margin
/// on both sides.
fn wrapped_start(bytes: &[u8], whole: bool, layout: &Layout) -> Option<usize> {
    const MARGIN: usize = 2 * INTERLEAVED_LINES;
    let starts: Vec<usize> = line_starts(bytes, whole).collect();
    let clean = Text::clean(&bytes[*starts.first()?..*starts.last()?], layout.encoding);
    let mut reached = 0;
    for mark in wrapper::unwrap(&clean, layout).marks? {
        let line = clean.true_line(mark.first_line);
        if line >= MARGIN
            && mark.first_line > reached
            && !clean.false_lines.contains(&mark.first_line)
        {
            return (whole || line + MARGIN < starts.len()).then(|| starts[line]);
        }
        reached = reached.max(mark.last_line);
    }
    None
}
