//! The keys that were met lately.
//!
//! A log repeats a few keys on every line. Recognising `,"level":` whole is several times faster than finding its end
//! and then looking up what it means.

use std::cell::Cell;

use wide::u8x16;

use crate::engine::format::keys::{self, Role};
use crate::engine::scan::{self, LANES};

const SLOTS: usize = 256;

#[derive(Clone, Copy)]
struct Slot {
    /// The key with the mark before it, its quotes and its colon, and then whatever followed.
    written: [u8; LANES],
    /// Zero in an empty slot.
    length: u8,
}

pub struct RecentKeys {
    slots: [Cell<Slot>; SLOTS],
    roles: [Cell<Option<Role>>; SLOTS],
}

thread_local! {
    pub static RECENT_KEYS: RecentKeys = const {
        RecentKeys {
            slots: [const { Cell::new(Slot { written: [0; LANES], length: 0 }) }; SLOTS],
            roles: [const { Cell::new(None) }; SLOTS],
        }
    };
}

/// By the first five bytes of the key.
#[inline(always)]
fn slot_of(text: &[u8; LANES]) -> usize {
    let [_, _, a, b, c, d, e, ..] = *text;
    (u64::from_le_bytes([0, 0, 0, a, b, c, d, e]).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as usize
}

impl RecentKeys {
    /// If a known key is written at `at`: how many bytes that takes, and its role.
    #[inline(always)]
    pub fn recognise(&self, bytes: &[u8], at: usize) -> Option<(usize, Option<Role>)> {
        let text = bytes.get(at..)?.first_chunk()?;
        let slot = slot_of(text);
        let Slot { written, length } = self.slots[slot].get();
        let alike = scan::load(bytes, at)?.simd_eq(u8x16::from_array(written)).to_bitmask().trailing_ones();
        (length > 0 && alike >= u32::from(length)).then(|| (usize::from(length), self.roles[slot].get()))
    }

    /// The role of `key`, whose member starts at `at`. It is remembered if it is short, and written without spaces.
    pub fn learn(&self, bytes: &[u8], at: usize, key: &[u8]) -> Option<Role> {
        let role = keys::role_of_bytes(key);
        if let Some(text) = bytes[at..].first_chunk::<LANES>()
            && text[1] == b'"'
            && matches!(text[0], b'{' | b',')
            && text.get(key.len() + 3) == Some(&b':')
        {
            self.slots[slot_of(text)].set(Slot { written: *text, length: key.len() as u8 + 4 });
            self.roles[slot_of(text)].set(role);
        }
        role
    }
}
