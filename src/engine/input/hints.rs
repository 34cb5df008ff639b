//! What the start of a source says about the year and zone that its times leave out.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use chrono::Datelike;

use super::Text;
use super::split::{self, Found};
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::settle::{self, Hints};
use crate::engine::base::time::{
    Clock, Date, Duration, Instant, MINUTE, Notes, Resolver, SECOND, Stamp, Zone, is_newest_first,
    offset_between,
};
use crate::engine::format::Dialect;
use crate::engine::format::trace::kube;

/// A source whose first records have whole times needs no hints, and there may be thousands of it.
const RECORDS_WITH_WHOLE_TIMES: usize = 50;
/// For times without a year. It is a leap year, so that any date exists.
const ANY_YEAR: i32 = 2000;
/// A wrapper's time is that of the same record, so one pair proves a zone. Neighbours may be far
/// apart.
const LEAST_WRAPPED_PAIRS: usize = 1;
const LEAST_NEIGHBOURING_PAIRS: usize = 3;
/// Two times of a pair name the same moment if, but for the zone, they are at most this far apart.
const PAIR_TOLERANCE: Duration = Duration::seconds(5);

pub fn read(text: &Text, records: &[Found]) -> Hints {
    let stamps: Vec<Stamp> = records.iter().filter_map(Found::stamp).collect();
    let newest_first = is_newest_first(&stamps);
    let clock = Clock { year: ANY_YEAR, newest_first, ..Clock::default() };
    let mut notes = notes_on(text, records, clock, Anchors::Traces);
    if notes.years.is_some() && notes.anchor.is_none() {
        notes = notes_on(text, records, clock, Anchors::AnyMention);
    }
    let mut hints = Hints { newest_first, ..settle::hints_from(&notes) };

    let wrapped =
        records.iter().filter_map(|found| Some((found.header.stamp?, found.wrapper_stamp?)));
    hints.zone = agreed_zone(wrapped, LEAST_WRAPPED_PAIRS);
    hints.zone_from_wrapper = hints.zone.is_some();
    if hints.zone.is_none() {
        let neighbours = records
            .windows(2)
            .filter_map(|pair| Some((pair[0].header.stamp?, pair[1].header.stamp?)));
        hints.zone = agreed_zone(neighbours, LEAST_NEIGHBOURING_PAIRS);
    }
    hints
}

pub fn have_fractions(records: &[Found]) -> bool {
    let stamps = records.iter().filter_map(Found::stamp);
    let fine = stamps.clone().filter(|stamp| stamp.time % SECOND != Duration::ZERO);
    fine.count() * 4 > stamps.count() * 3
}

pub fn first_records(text: &Text, dialect: &Dialect) -> Vec<Found> {
    let mut records = Vec::new();
    let mut has_partial_times = false;
    split::split(text, dialect, |found| {
        has_partial_times |= found.stamp().is_some_and(|stamp| stamp.instant().is_none());
        records.push(*found);
        if records.len() == RECORDS_WITH_WHOLE_TIMES && !has_partial_times {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    });
    records
}

/// Where a whole date may be taken from.
#[derive(Clone, Copy, PartialEq)]
enum Anchors {
    Traces,
    /// This costs a search of every record's text.
    AnyMention,
}

fn notes_on(text: &Text, records: &[Found], clock: Clock, anchors: Anchors) -> Notes {
    let mut resolver = Resolver::new(clock);
    for (at, found) in records.iter().enumerate() {
        if let Some(stamp) = found.stamp() {
            resolver.resolve(stamp, found.wrapper_stamp);
        }
        if resolver.notes.anchor.is_some() {
            continue;
        }
        let end = records.get(at + 1).map_or(text.content.len(), |next| next.start);
        let record = &text.content[found.start..end];
        let date = match anchors {
            _ if found.header.is_trace => kube::date(record),
            Anchors::AnyMention => mentioned_date(record, found.stamp()),
            Anchors::Traces => None,
        };
        if let Some(date) = date {
            resolver.anchor(date);
        }
    }
    resolver.notes
}

pub fn are_mostly_timed(records: &[Found]) -> bool {
    let timed: Vec<&Found> = records.iter().filter(|found| Found::stamp(found).is_some()).collect();
    // Any document may start with a date.
    let is_convincing = match timed[..] {
        [] => false,
        [only] => only.header.level.is_some() || only.wrapper_stamp.is_some(),
        _ => true,
    };
    is_convincing && timed.len() * 2 >= records.len()
}

/// A whole date in a banner, or one in a record's text that names the record's own moment.
fn mentioned_date(record: &str, own: Option<Stamp>) -> Option<Instant> {
    if !has_year(record) {
        return None;
    }
    for (before, _) in record.match_indices([' ', '[', '(', '=', '"']) {
        if let Some(stamp) = Stamp::read(&mut Cursor::new(&record[before + 1..]))
            && let Some(mentioned) = stamp.wall_clock()
            && own.is_none_or(|own| is_same_moment(own, mentioned))
        {
            return Some(mentioned);
        }
    }
    None
}

/// Whether `text` has a number from 2000 to 2099. This is far quicker than looking for dates.
fn has_year(text: &str) -> bool {
    let bytes = text.as_bytes();
    let is_digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    memchr::memmem::find_iter(bytes, b"20").any(|at| {
        (at == 0 || !is_digit(at - 1)) && is_digit(at + 2) && is_digit(at + 3) && !is_digit(at + 4)
    })
}

fn is_same_moment(own: Stamp, mentioned: Instant) -> bool {
    let date = mentioned.to_date_time();
    Some(own.date) == Date::month_day(date.month(), date.day())
        && offset_between(own.time, mentioned, MINUTE).is_some()
}

/// The zone that makes most pairs of a zoneless stamp and a whole one name the same moment.
fn agreed_zone(pairs: impl Iterator<Item = (Stamp, Stamp)>, least: usize) -> Option<Zone> {
    let mut votes = BTreeMap::<Option<Duration>, usize>::new();
    for (a, b) in pairs {
        let (local, whole) = if a.offset.is_none() { (a, b) } else { (b, a) };
        if let (None, Some(instant)) = (local.offset, whole.instant()) {
            *votes.entry(offset_between(local.time, instant, PAIR_TOLERANCE)).or_default() += 1;
        }
    }
    let all: usize = votes.values().sum();
    let (offset, count) = votes.into_iter().max_by_key(|(_, count)| *count)?;
    if count < least || count * 2 <= all {
        return None;
    }
    Some(Zone::Fixed((offset? / SECOND) as i32))
}
