//! Finding a word or phrase in any letter case.
//!
//! The regex crate has no vector path for this in WebAssembly, so ASCII text, the usual case, is
//! searched here.

use serde::{Deserialize, Serialize};
use wide::u8x16;

use crate::engine::base::Result;
use crate::engine::base::expression::Expression;
use crate::engine::base::scan::{self, STRIDE};
use crate::engine::index::{Attempt, Bits, Block, Index};
use crate::engine::input::WrappedLines;

/// The bytes that logs are mostly made of, the commonest first.
const COMMON_BYTES: &[u8] = b" e\"t0a:12sor.ni-c/34567l89d,pumbfgh=_vwykxjqz";
/// Any other byte counts as being as rare as the one at this place, since some logs are full of
/// brackets or backslashes.
const RARITY_OF_OTHER_BYTES: u8 = 30;
/// Setting this bit makes an ASCII letter lower case.
const LOWER_CASE_BIT: u8 = 0x20;

/// It finds the text as it was typed, and as it would stand inside a JSON string.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Needle {
    /// The different spellings, of which any one may be found.
    Ascii(Vec<String>),
    Unicode(Expression),
}

impl Needle {
    pub fn new(text: &str) -> Result<Self> {
        // Letter case does not reach through an escape such as `\u00dc`, so lower case is added.
        let mut spellings =
            vec![text.to_owned(), json_escaped(text), json_escaped(&text.to_lowercase())];
        spellings.dedup_by(|a, b| a.eq_ignore_ascii_case(b));
        if text.is_ascii() {
            Ok(Self::Ascii(spellings))
        } else {
            Ok(Self::Unicode(regex_for_any_of(&spellings)?))
        }
    }

    pub fn to_regex(&self) -> Option<Expression> {
        match self {
            Self::Ascii(spellings) => regex_for_any_of(spellings).ok(),
            Self::Unicode(regex) => Some(regex.clone()),
        }
    }

    pub fn is_in(&self, text: &str) -> bool {
        match self {
            Self::Ascii(spellings) => spellings
                .iter()
                .any(|spelling| find(text.as_bytes(), 0, spelling.as_bytes()).is_some()),
            Self::Unicode(regex) => regex.is_match(text),
        }
    }

    /// The records that hold it. Searching the block as one text is far faster than searching
    /// record by record.
    pub fn search(&self, block: &Block) -> Attempt<Bits> {
        let mut found = Bits::none(block.len());
        match self {
            Self::Unicode(regex) => {
                let next = |text: &str, from| Some(regex.regex()?.find_at(text, from)?.start());
                mark_records(block, &next, &mut found)?;
            }
            Self::Ascii(spellings) => {
                for spelling in spellings {
                    if block.may_contain(spelling.as_bytes()) {
                        mark_spelling(block, spelling, &mut found)?;
                    }
                }
            }
        }
        Ok(found)
    }
}

fn mark_spelling(block: &Block, spelling: &str, found: &mut Bits) -> Attempt<()> {
    let is_in_one_line = !spelling.contains('\n');
    if let Some(wrapped) = block.wrapped.filter(|_| is_in_one_line) {
        mark_wrapped_lines(wrapped, block.index, spelling, found);
        return Ok(());
    }
    let next = |text: &str, from| find(text.as_bytes(), from, spelling.as_bytes());
    mark_records(block, &next, found)
}

/// Unwraps only the lines that have a part of `spelling`, since that part may be in a wrapper.
fn mark_wrapped_lines(wrapped: &WrappedLines, index: &Index, spelling: &str, found: &mut Bits) {
    let part = WrappedLines::unescaped_part(spelling).as_bytes();
    let mut rest = &*wrapped.text;
    let mut line_number = 0;
    let mut record = 0;
    while let Some(offset) = find(rest.as_bytes(), 0, part).filter(|at| *at < rest.len()) {
        let before = &rest.as_bytes()[..offset];
        line_number += memchr::memchr_iter(b'\n', before).count() as u64 + 1;
        let start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
        let line = scan::first_line(&rest[start..]);
        if find(wrapped.unwrap_line(line).as_bytes(), 0, spelling.as_bytes()).is_some() {
            record = index.record_at_line(line_number, record);
            found.insert(record);
        }
        rest = rest.get(start + line.len() + 1..).unwrap_or_default();
    }
}

/// Adds to `found` each record in which a match starts. `next_match` gives the offset of the first
/// match in a text that is not before a given offset.
fn mark_records(
    block: &Block,
    next_match: &dyn Fn(&str, usize) -> Option<usize>,
    found: &mut Bits,
) -> Attempt<()> {
    let text = block.text()?;
    let mut from = 0;
    while from < block.len() {
        let start = block.index.bytes_of(from..from).start;
        let Some(offset) = next_match(text, start) else { break };
        let record = block.index.record_at(offset, from);
        found.insert(record);
        from = record + 1;
    }
    Ok(())
}

/// `text` as it stands in a JSON string whose writer escapes everything outside ASCII.
fn json_escaped(text: &str) -> String {
    let mut escaped = String::new();
    for unit in text.encode_utf16() {
        match u8::try_from(unit) {
            Ok(b'"') => escaped.push_str("\\\""),
            Ok(b'\\') => escaped.push_str("\\\\"),
            Ok(byte) if byte.is_ascii() => escaped.push(char::from(byte)),
            _ => escaped.push_str(&format!("\\u{unit:04x}")),
        }
    }
    escaped
}

fn regex_for_any_of(spellings: &[String]) -> Result<Expression> {
    let escaped: Vec<String> = spellings.iter().map(|spelling| regex::escape(spelling)).collect();
    Expression::new(&format!("(?i){}", escaped.join("|")))
}

/// By the byte. It is a table because every search of a single record needs it anew.
static RARITY: [u8; 256] = {
    let mut rarity = [RARITY_OF_OTHER_BYTES; 256];
    let mut place = 0;
    while place < COMMON_BYTES.len() {
        rarity[COMMON_BYTES[place] as usize] = place as u8;
        place += 1;
    }
    rarity
};

/// The offset of the first match at `from` or later.
///
/// It compares the needle's two rarest bytes at many places at once, and the whole needle only
/// where both agree.
fn find(haystack: &[u8], from: usize, needle: &[u8]) -> Option<usize> {
    let rarity_at = |at: &usize| RARITY[usize::from(needle[*at].to_ascii_lowercase())];
    let Some(first) = (0..needle.len()).max_by_key(rarity_at) else { return Some(from) };
    let second = (0..needle.len()).filter(|at| *at != first).max_by_key(rarity_at).unwrap_or(first);
    let is_at = |at: usize| {
        haystack.get(at..at + needle.len()).is_some_and(|part| part.eq_ignore_ascii_case(needle))
    };

    let lower = u8x16::splat(LOWER_CASE_BIT);
    let wanted_first = u8x16::splat(needle[first]) | lower;
    let wanted_second = u8x16::splat(needle[second]) | lower;
    let (firsts, _) = haystack.get(from + first..)?.as_chunks::<STRIDE>();
    let (seconds, _) = haystack.get(from + second..)?.as_chunks::<STRIDE>();
    let mut start = from;
    for (first_bytes, second_bytes) in firsts.iter().zip(seconds) {
        let mut hits = scan::hits_in_stride(
            #[inline(always)]
            |lane| {
                (scan::lane(first_bytes, lane) | lower).simd_eq(wanted_first)
                    & (scan::lane(second_bytes, lane) | lower).simd_eq(wanted_second)
            },
        );
        while hits != 0 {
            let at = start + hits.trailing_zeros() as usize;
            if is_at(at) {
                return Some(at);
            }
            hits &= hits - 1;
        }
        start += STRIDE;
    }
    (start..haystack.len()).find(|at| is_at(*at))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn it_finds_what_a_plain_search_finds(
            haystack in "[abAB@`\\[{]{0,200}",
            needle in "[abAB@`]{1,4}",
        ) {
            let expected = haystack.to_lowercase().find(&needle.to_lowercase());
            prop_assert_eq!(find(haystack.as_bytes(), 0, needle.as_bytes()), expected);
        }
    }

    #[test]
    fn it_sees_through_json_escapes() {
        assert!(Needle::new("ZÜRICH").unwrap().is_in(r#"{"city":"Z\u00fcrich"}"#));
        assert!(Needle::new("pod \"a\"").unwrap().is_in(r#"err="pod \"a\" is gone""#));
    }
}
