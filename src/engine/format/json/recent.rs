//! The keys that were met lately.
//!
//! A log repeats a few keys on every line. Recognising `,"level":` whole is several times faster
//! than finding its end and then looking up what it means.

use std::cell::Cell;
use std::ops::Range;

use wide::u8x16;

use crate::engine::base::scan::LANES;
use crate::engine::format::keys::{self, Role};

/// A slot is numbered by one byte.
const SLOTS: usize = 256;

/// The start of a member. Offsets count from the comma or brace before it.
pub struct RecentKey {
    /// How it was written, and then whatever followed.
    written: Cell<[u8; LANES]>,
    pub name_start: Cell<usize>,
    pub name_end: Cell<usize>,
    /// Past the colon. In an empty slot, more than can ever match.
    pub length: Cell<usize>,
    pub role: Cell<Option<Role>>,
    /// The slot of the key that last came after it.
    next: Cell<u8>,
}

impl RecentKey {
    fn empty() -> Self {
        Self {
            written: Cell::default(),
            name_start: Cell::default(),
            name_end: Cell::default(),
            length: Cell::new(usize::MAX),
            role: Cell::default(),
            next: Cell::default(),
        }
    }

    /// Whether `text` starts with this key.
    #[inline(always)]
    fn starts(&self, text: &[u8; LANES]) -> bool {
        let alike =
            u8x16::from_array(*text).simd_eq(u8x16::from_array(self.written.get())).to_bitmask();
        alike.trailing_ones() as usize >= self.length.get()
    }
}

/// The last slot is for a key that is too long to be recognised.
pub struct RecentKeys([RecentKey; SLOTS + 1]);

thread_local! {
    pub static RECENT_KEYS: Box<RecentKeys> =
        Box::new(RecentKeys(std::array::from_fn(|_| RecentKey::empty())));
}

/// A hash of the five bytes after `,"`, where the name usually starts.
#[inline(always)]
fn slot_of(text: &[u8; LANES]) -> usize {
    /// 2^64 divided by the golden ratio. Multiplying by it mixes every byte into the highest.
    const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;
    let [_, _, a, b, c, d, e, ..] = *text;
    let hash = u64::from_le_bytes([0, 0, 0, a, b, c, d, e]).wrapping_mul(MIXER);
    (hash >> 56) as usize
}

impl RecentKeys {
    /// Stands for the key before an object's first.
    pub fn start(&self) -> &RecentKey {
        &self.0[SLOTS]
    }

    /// The key that is written at `at`, if it is known. Guessing it from the one before saves
    /// waiting for a hash.
    #[inline(always)]
    pub fn recognise(&self, bytes: &[u8], at: usize, before: &RecentKey) -> Option<&RecentKey> {
        let text = bytes.get(at..)?.first_chunk()?;
        let guess = &self.0[usize::from(before.next.get())];
        if guess.starts(text) {
            return Some(guess);
        }
        let slot = slot_of(text);
        before.next.set(slot as u8);
        let key = &self.0[slot];
        if key.starts(text) { Some(key) } else { None }
    }

    /// Remembers the key at the start of `member`, which takes `length` bytes of it.
    pub fn learn(&self, member: &[u8], name: Range<usize>, length: usize) -> &RecentKey {
        let text = if length <= LANES { member.first_chunk() } else { None };
        let key = &self.0[text.map_or(SLOTS, slot_of)];
        key.written.set(text.copied().unwrap_or_default());
        key.name_start.set(name.start);
        key.name_end.set(name.end);
        key.length.set(length);
        key.role.set(keys::role_of_bytes(&member[name]));
        key
    }
}
