//! What the start of a source says about the year and zone that its times leave out.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use chrono::Datelike;

use super::Text;
use super::split::{self, Found};
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::settle::{self, Hints};
use crate::engine::base::time::{
    Clock, Date, Duration, Instant, MINUTE, Resolver, SECOND, Stamp, Zone, offset_between,
};
use crate::engine::format::Dialect;
use crate::engine::format::trace::kube;

/// The hints, and whether most records have a time.
pub fn read(text: &Text, dialect: &Dialect) -> (Hints, bool) {
    let mut records = Vec::new();
    let mut open_questions = false;
    split::split(text, dialect, |found| {
        open_questions |= found.stamp().is_some_and(|stamp| stamp.instant().is_none());
        records.push(*found);
        // A source that writes whole times needs no hints, and there may be thousands of it.
        if records.len() == 50 && !open_questions {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    let notes = |mentioned: bool| {
        let mut resolver = Resolver::new(Clock { year: 2000, ..Clock::default() });
        for (at, found) in records.iter().enumerate() {
            found.stamp().and_then(|stamp| resolver.resolve(stamp, found.wrapper_stamp));
            let record = || {
                &text.content
                    [found.start..records.get(at + 1).map_or(text.content.len(), |next| next.start)]
            };
            let date = match resolver.notes.anchor {
                None if found.header.is_trace => kube::date(record()),
                None if mentioned => mentioned_date(record(), found.stamp()),
                _ => None,
            };
            date.inspect(|date| resolver.anchor(*date));
        }
        resolver.notes
    };
    let stated = notes(false);
    let mut hints = settle::hints_from(&if stated.years.is_some() && stated.anchor.is_none() {
        notes(true)
    } else {
        stated
    });
    let wrapped =
        records.iter().filter_map(|found| Some((found.header.stamp?, found.wrapper_stamp?)));
    let neighbours =
        records.windows(2).filter_map(|pair| Some((pair[0].header.stamp?, pair[1].header.stamp?)));
    hints.zone = agreed_zone(wrapped, 1);
    hints.zone_from_wrapper = hints.zone.is_some();
    hints.zone = hints.zone.or_else(|| agreed_zone(neighbours, 3));
    let timed = records.iter().filter(|found| Found::stamp(found).is_some());
    let convincing = timed.clone().count() > 1
        || timed.clone().any(|found| found.header.level.is_some() || found.wrapper_stamp.is_some());
    (hints, convincing && timed.count() * 2 >= records.len())
}

/// A whole date in a banner, or one in a record's text that names the record's own moment.
fn mentioned_date(record: &str, own: Option<Stamp>) -> Option<Instant> {
    let has_year = |text: &str| {
        memchr::memmem::find_iter(text.as_bytes(), b"20").any(|at| {
            let digits = |from: usize| text.as_bytes().get(from).is_some_and(u8::is_ascii_digit);
            !digits(at.wrapping_sub(1)) && digits(at + 2) && digits(at + 3) && !digits(at + 4)
        })
    };
    let starts = record.match_indices([' ', '[', '(', '=', '"']).map(|(at, _)| at + 1);
    has_year(record).then_some(())?;
    starts.filter_map(|at| Stamp::read(&mut Cursor::new(&record[at..]))?.wall_clock()).find(
        |wall_clock| {
            let date = wall_clock.to_date_time();
            own.is_none_or(|own| {
                Some(own.date) == Date::month_day(date.month(), date.day())
                    && offset_between(own.time, *wall_clock, MINUTE).is_some()
            })
        },
    )
}

/// The zone that makes most pairs of a zoneless stamp and a whole one name the same moment.
fn agreed_zone(pairs: impl Iterator<Item = (Stamp, Stamp)>, least: usize) -> Option<Zone> {
    let mut votes = BTreeMap::<Option<Duration>, usize>::new();
    for (a, b) in pairs {
        let (local, whole) = if a.offset.is_none() { (a, b) } else { (b, a) };
        if let (None, Some(instant)) = (local.offset, whole.instant()) {
            *votes.entry(offset_between(local.time, instant, 5 * SECOND)).or_default() += 1;
        }
    }
    let all: usize = votes.values().sum();
    let (offset, count) = votes.into_iter().max_by_key(|(_, count)| *count)?;
    (count >= least && count * 2 > all).then_some(Zone::Fixed((offset? / SECOND) as i32))
}
