//! The formats in `src/catalog/formats`, and finding those that a source is written in.
//!
//! Compiling all their expressions would take longer than opening most files. So each format has
//! hints, which one search finds, and is compiled only once a line has shown one of them.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{DefinedFormat, Definition, Format};
use crate::engine::base::catalog::CatalogFile;
use crate::engine::base::scan::clip;

/// A hint stands within this many bytes of the start of its line.
const HINTED_BYTES: usize = 1024;
/// Lines that start alike for so many bytes are from one program, and only so many are searched.
const START_BYTES: usize = 40;
const MOST_LINES_ALIKE: usize = 24;

/// The catalog is part of the program, so a fault in it is a bug, which any test of formats finds.
static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::load);

struct Catalog {
    formats: Vec<DefinedFormat>,
    hints: AhoCorasick,
    format_of_hint: Vec<usize>,
}

impl Catalog {
    fn load() -> Self {
        let formats: Vec<_> = definitions().map(DefinedFormat::unchecked).collect();
        let mut hints = Vec::new();
        let mut format_of_hint = Vec::new();
        for (number, format) in formats.iter().enumerate() {
            for hint in &format.definition().hints {
                hints.push(hint.bytes().map(any_digit_as_zero).collect::<Vec<u8>>());
                format_of_hint.push(number);
            }
        }
        let hints = AhoCorasick::builder().kind(Some(AhoCorasickKind::DFA)).build(hints);
        Self { formats, hints: hints.expect("the hints are few and short"), format_of_hint }
    }
}

/// In the order of their files' names.
pub fn definitions() -> impl Iterator<Item = Definition> {
    CatalogFile::bundled("formats").into_iter().map(|file| {
        toml::from_slice(file.contents).unwrap_or_else(|error| panic!("{}", file.error(error)))
    })
}

pub fn formats() -> &'static [DefinedFormat] {
    &CATALOG.formats
}

pub fn named(name: &str) -> Option<&'static DefinedFormat> {
    formats().iter().find(|format| format.name() == name)
}

/// The formats that read any of `lines`. The user's `own` come first, and need no hints.
pub fn find(lines: &[&str], own: &[DefinedFormat]) -> Vec<DefinedFormat> {
    let reads_any =
        |format: &&DefinedFormat| lines.iter().any(|line| format.header(line).is_some());
    let mut found: Vec<DefinedFormat> = own.iter().filter(reads_any).cloned().collect();

    let catalog = &*CATALOG;
    let mut is_found = vec![false; catalog.formats.len()];
    let mut shape = Vec::new();
    let mut lines_by_start = FxHashMap::<u64, usize>::default();
    for line in lines {
        shape.clear();
        shape.extend(clip(line, HINTED_BYTES).bytes().map(any_digit_as_zero));
        let alike =
            lines_by_start.entry(xxh3_64(&shape[..shape.len().min(START_BYTES)])).or_default();
        *alike += 1;
        if *alike > MOST_LINES_ALIKE {
            continue;
        }
        for hint in catalog.hints.find_overlapping_iter(&shape) {
            let number = catalog.format_of_hint[hint.pattern().as_usize()];
            if !is_found[number] {
                is_found[number] = catalog.formats[number].header(line).is_some();
            }
        }
    }
    for (format, is_found) in catalog.formats.iter().zip(is_found) {
        // A user's format takes the place of ours with the same name.
        if is_found && own.iter().all(|own| own.name() != format.name()) {
            found.push(format.clone());
        }
    }
    found
}

#[inline(always)]
fn any_digit_as_zero(byte: u8) -> u8 {
    if byte.is_ascii_digit() { b'0' } else { byte }
}
