//! Finding a record's request id without parsing the record, where the ids all follow the same text.
//!
//! Most requests of a large log are left out of its sample, and only their ids are needed to tell.

use crate::engine::base::scan::{after, find_any};
use crate::engine::format::request_id;

/// So many parsed records must bear a cue out before it is relied on.
const RECORDS_TO_TRUST: usize = 32;
/// Enough for `"http_x_request_id": "`.
const LONGEST_CUE: usize = 24;

/// It learns from the records that are parsed, and gives up at the first that it would get wrong.
#[derive(Default)]
pub enum Shortcut {
    #[default]
    Unlearnt,
    Learnt {
        cue: Cue,
        confirmed: usize,
    },
    Wrong,
}

/// What stands around an id, such as `request_id=` and a space.
pub struct Cue {
    before: String,
    after: u8,
}

impl Cue {
    fn of(id: &str, record: &str) -> Option<Self> {
        let (before, after) = record.split_once(id)?;
        // The name of the field reaches back to the value before it.
        let name_start =
            before.trim_end_matches([' ', '"']).rfind([' ', ',']).map_or(0, |at| at + 1);
        let start = name_start.max(before.len().saturating_sub(LONGEST_CUE));
        let before = before.get(start..).filter(|before| !before.is_empty())?;
        Some(Self { before: before.to_owned(), after: after.bytes().next().unwrap_or(b' ') })
    }

    fn id_in<'r>(&self, record: &'r str) -> Option<&'r str> {
        let rest = after(record, &self.before)?;
        let id = rest.get(..find_any(rest.as_bytes(), 0, [self.after, b' ', b'\n']))?;
        if request_id::is_no_id(id) { None } else { Some(id) }
    }
}

impl Shortcut {
    /// Without an answer, the record must be parsed.
    pub fn id_in<'r>(&self, record: &'r str) -> Option<&'r str> {
        match self {
            Self::Learnt { cue, confirmed } if *confirmed >= RECORDS_TO_TRUST => cue.id_in(record),
            _ => None,
        }
    }

    /// `id` is what parsing `record` gave, and is empty if it has none.
    pub fn learn(&mut self, record: &str, id: &str) {
        match self {
            Self::Unlearnt if !id.is_empty() => {
                let learnt = Cue::of(id, record).map(|cue| Self::Learnt { cue, confirmed: 0 });
                *self = learnt.unwrap_or(Self::Wrong);
            }
            Self::Learnt { cue, confirmed } => match cue.id_in(record) {
                Some(guess) if guess == id => *confirmed += 1,
                Some(_) => *self = Self::Wrong,
                None => {}
            },
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn taught(line: &str) -> Shortcut {
        let mut shortcut = Shortcut::default();
        for number in 0..=RECORDS_TO_TRUST {
            let id = format!("loaf{number}");
            assert_eq!(shortcut.id_in(&line.replace("ID", &id)), None);
            shortcut.learn(&line.replace("ID", &id), &id);
        }
        shortcut
    }

    #[test]
    fn an_id_is_found_where_the_others_stood() {
        for line in [
            "09:15 baked rid=ID",
            "09:15 baked traceparent=00-ID-77-01 in 3 ms",
            r#"{"oven":"a","request_id":"ID","ms":3}"#,
            r#"{"oven": "a", "request_id": "ID"}"#,
            "09:15 INFO [ID] baked",
        ] {
            assert_eq!(taught(line).id_in(&line.replace("ID", "rye8")), Some("rye8"), "{line}");
        }
    }

    #[test]
    fn what_does_not_fit_is_left_to_the_parser() {
        let mut shortcut = taught("09:15 baked rid=ID");
        assert_eq!(shortcut.id_in("09:15 baked trace_id=rye8"), None);
        assert_eq!(shortcut.id_in("09:15 baked rid=- trace_id=rye8"), None);
        shortcut.learn("09:15 baked rid=bun2 trace_id=rye8", "rye8");
        assert_eq!(shortcut.id_in("09:15 baked rid=bun3"), None);
        assert_eq!(taught("09:15 [oven] [ID] baked").id_in("09:15 [oven] [rye8] baked"), None);
    }
}
