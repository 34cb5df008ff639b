//! Finding a word or phrase in any letter case.
//!
//! The regex crate has no vector path for this in WebAssembly, so ASCII text, the usual case, is searched here.

use serde::{Deserialize, Serialize};
use wide::u8x16;

use crate::engine::base::Result;
use crate::engine::base::expression::Expression;
use crate::engine::base::scan::{self, STRIDE};
use crate::engine::index::{Attempt, Bits, Block, Grams, NeedsText};

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Needle {
    /// The text as typed and, if that differs, as it would stand inside a JSON string.
    Ascii(Vec<String>),
    Unicode(Expression),
}

impl Needle {
    pub fn new(text: &str) -> Result<Self> {
        let escaped = |text: &str| -> String {
            let escape = |unit: u16| match char::from_u32(u32::from(unit)) {
                Some(special @ ('"' | '\\')) => format!("\\{special}"),
                Some(ascii @ ..'\u{80}') => ascii.to_string(),
                _ => format!("\\u{unit:04x}"),
            };
            text.encode_utf16().map(escape).collect()
        };
        let mut forms = vec![text.to_owned(), escaped(text), escaped(&text.to_lowercase())];
        forms.dedup_by(|a, b| a.eq_ignore_ascii_case(b));
        Ok(if text.is_ascii() { Self::Ascii(forms) } else { Self::Unicode(any_of(&forms)?) })
    }

    pub fn expression(&self) -> Option<Expression> {
        match self {
            Self::Ascii(forms) => any_of(forms).ok(),
            Self::Unicode(expression) => Some(expression.clone()),
        }
    }

    pub fn is_in(&self, text: &str) -> bool {
        match self {
            Self::Ascii(forms) => {
                forms.iter().any(|form| find(text.as_bytes(), 0, form.as_bytes()).is_some())
            }
            Self::Unicode(expression) => expression.is_match(text),
        }
    }

    /// The records that hold it. Searching the block as one text is far faster than record by record.
    pub fn search(&self, block: &Block) -> Attempt<Bits> {
        let mut found = Bits::none(block.len());
        let mut mark = |next: &dyn Fn(&str, usize) -> Option<usize>| {
            let (text, mut record) = (block.text()?, 0);
            while record < block.len()
                && let Some(offset) = next(text, block.index.bytes_of(record..record).start)
            {
                record = block.index.record_at(offset, record);
                found.insert(record);
                record += 1;
            }
            Ok(())
        };
        match self {
            Self::Unicode(expression) => {
                mark(&|text, from| Some(expression.regex()?.find_at(text, from)?.start()))?
            }
            Self::Ascii(forms) => {
                let grams = block.cached::<Grams>(&(), true, || Err(NeedsText)).ok();
                for form in forms.iter().filter(|form| {
                    grams.as_ref().is_none_or(|grams| grams.may_contain(form.as_bytes()))
                }) {
                    mark(&|text, from| find(text.as_bytes(), from, form.as_bytes()))?;
                }
            }
        }
        Ok(found)
    }
}

fn any_of(forms: &[String]) -> Result<Expression> {
    Expression::new(&format!(
        "(?i){}",
        forms.iter().map(|form| regex::escape(form)).collect::<Vec<_>>().join("|")
    ))
}

/// Compares the needle's two rarest bytes at many places at once, and the rest only where both agree.
fn find(haystack: &[u8], from: usize, needle: &[u8]) -> Option<usize> {
    const COMMONEST_FIRST: &[u8] = b" e\"t0a:12sor.ni-c/34567l89d,pumbfgh=_vwykxjqz";
    let rarity = |at: &usize| {
        COMMONEST_FIRST
            .iter()
            .position(|byte| *byte == needle[*at].to_ascii_lowercase())
            .unwrap_or(30)
    };
    let Some(first) = (0..needle.len()).max_by_key(rarity) else { return Some(from) };
    let second = (0..needle.len()).filter(|at| *at != first).max_by_key(rarity).unwrap_or(first);
    let is_at = |at: usize| {
        haystack.get(at..at + needle.len()).is_some_and(|part| part.eq_ignore_ascii_case(needle))
    };

    let lower = u8x16::splat(0x20);
    let (wanted_first, wanted_second) =
        (u8x16::splat(needle[first]) | lower, u8x16::splat(needle[second]) | lower);
    let (firsts, _) = haystack.get(from + first..)?.as_chunks::<STRIDE>();
    let (seconds, _) = haystack.get(from + second..)?.as_chunks::<STRIDE>();
    let mut start = from;
    for (a, b) in firsts.iter().zip(seconds) {
        let mut hits = scan::hits_in_stride(
            #[inline(always)]
            |lane| {
                (scan::lane(a, lane) | lower).simd_eq(wanted_first)
                    & (scan::lane(b, lane) | lower).simd_eq(wanted_second)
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
        fn it_finds_what_a_plain_search_finds(haystack in "[abAB@`\\[{]{0,200}", needle in "[abAB@`]{1,4}") {
            prop_assert_eq!(find(haystack.as_bytes(), 0, needle.as_bytes()), haystack.to_lowercase().find(&needle.to_lowercase()));
        }
    }

    #[test]
    fn it_sees_through_json_escapes() {
        assert!(Needle::new("ZÜRICH").unwrap().is_in(r#"{"city":"Z\u00fcrich"}"#));
        assert!(Needle::new("pod \"a\"").unwrap().is_in(r#"err="pod \"a\" is gone""#));
    }
}
