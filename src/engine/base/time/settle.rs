//! The pass over a source's block summaries that gives every block its clock.

use chrono::{DateTime, Datelike};
use serde::{Deserialize, Serialize};

use super::clock::{Cycle, Period, Readings};
use super::stamp::days_since_1970;
use super::{Clock, DateOrder, Notes, Span, Zone};
use crate::engine::base::Guess;
use crate::engine::base::units::{DAY, HOUR};

/// What the start of a source says about its clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hints {
    /// The year of the first stamp that has none.
    pub year: Option<i32>,
    pub zone: Option<Zone>,
    pub zone_from_wrapper: bool,
    pub order: DateOrder,
}

/// What the user has said about a source's clock.
#[derive(Clone, Copy)]
pub struct Chosen {
    /// The year of the last record.
    pub year: Option<i32>,
    pub zone: Option<Zone>,
    pub date_order: Option<DateOrder>,
    pub shift: i64,
}

/// What is known of a source from outside its text.
pub struct Context<'a> {
    pub chosen: Chosen,
    /// The year and zone that the user gave for all sources that state none.
    pub default_year: Option<i32>,
    pub default_zone: Option<Zone>,
    /// The spans of the other sources whose dates are certain.
    pub others: &'a [Span],
    pub modified: i64,
}

#[derive(Default)]
pub struct Settled {
    pub clocks: Vec<Clock>,
    pub guesses: Vec<Guess>,
    pub warnings: Vec<String>,
    /// Whether the dates rest on nothing in the source itself.
    pub borrowed_dates: bool,
}

/// The clock to read blocks with until all of them are in.
pub fn first_clock(hints: Hints, context: &Context) -> Clock {
    let chosen = context.chosen;
    Clock {
        zone: chosen.zone.or(hints.zone).or(context.default_zone).unwrap_or_default(),
        zone_from_wrapper: hints.zone_from_wrapper && chosen.zone.is_none(),
        order: chosen.date_order.unwrap_or(hints.order),
        year: chosen
            .year
            .or(hints.year)
            .or(context.default_year)
            .unwrap_or(year_of(context.modified)),
        day: context.modified.div_euclid(DAY) as i32,
        shift: chosen.shift,
    }
}

pub fn settle(blocks: &[&Notes], hints: Hints, context: &Context) -> Settled {
    let mut clock = first_clock(hints, context);
    let mut settled = Settled::default();
    if let Some(order) = choose_order(blocks, context.chosen.date_order, &mut settled) {
        clock.order = order;
    }
    settled.clocks = vec![clock; blocks.len()];
    settle_years(blocks, hints, context, &mut settled);
    settle_days(blocks, context, &mut settled);
    if blocks.iter().any(|notes| notes.zoneless) {
        let reason = match (context.chosen.zone, hints.zone, context.default_zone) {
            (None, Some(_), _) => "its times agree with others in the file that state their zone",
            (None, None, None) => "its times state no zone",
            _ => Guess::CHOSEN,
        };
        settled.guesses.push(Guess::new("zone", clock.zone, reason));
    }
    if let unreadable @ 1.. = blocks.iter().map(|notes| u64::from(notes.unreadable)).sum() {
        let records = crate::engine::base::units::plural(unreadable, "record");
        settled
            .warnings
            .push(format!("The date of {records} is impossible or outside the years 1678 to 2261, and was left out."));
    }
    settled
}

/// Whether a block that was read with `used` comes out differently with `wanted`.
pub fn matters(notes: &Notes, used: Clock, wanted: Clock) -> bool {
    used.shift != wanted.shift
        || (notes.zoneless
            && (used.zone, used.zone_from_wrapper) != (wanted.zone, wanted.zone_from_wrapper))
        || (notes.readings.is_some() && used.order != wanted.order)
        || (notes.years.is_some() && used.year != wanted.year)
        || (notes.days.is_some() && used.day != wanted.day)
}

/// What a sample of a source, read as one block, says about its year and the order of its dates.
pub fn hints_from(sample: &Notes) -> Hints {
    let order = choose_order(&[sample], None, &mut Settled::default()).unwrap_or_default();
    Hints { year: stated_year(&[sample], &[0]), order, ..Hints::default() }
}

fn choose_order(
    blocks: &[&Notes],
    chosen: Option<DateOrder>,
    settled: &mut Settled,
) -> Option<DateOrder> {
    let widen = |a: Readings, b: Readings| {
        std::array::from_fn(|i| a[i].zip(b[i]).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))))
    };
    let readings: Readings = blocks.iter().filter_map(|notes| notes.readings).reduce(widen)?;
    let usual =
        if blocks.iter().any(|notes| notes.dotted_dates) { DateOrder::Dmy } else { DateOrder::Mdy };
    let mut possible: Vec<_> = DateOrder::ALL
        .into_iter()
        .zip(readings)
        .filter_map(|(order, days)| Some((order, days?)))
        .collect();
    // A log more likely covers days than months, and this decade than the last.
    possible.sort_by_key(|&(order, (first, last))| (last - first, -(last / 730), order != usual));
    let order = chosen.or(possible.first().map(|best| best.0)).unwrap_or(usual);
    let other = possible.iter().skip(1).find(|other| other.1 != possible[0].1);
    let reason = match (chosen, other, possible.is_empty()) {
        (Some(_), ..) => Guess::CHOSEN,
        (None, _, true) => "no one order fits every date",
        (None, None, false) => "the only reading that fits every date",
        (None, Some((other, _)), false) => {
            settled.warnings.push(format!(
                "Its dates are ambiguous. They were read {}, but could be {}: if so, set the date order to {}.",
                order.name(),
                other.name(),
                other.code()
            ));
            "the likelier of the readings that fit"
        }
    };
    settled.guesses.push(Guess::new("date order", order.name(), reason));
    Some(order)
}

/// How many periods after the source's first stamp each block starts, and where the source ends.
fn chain(
    cycles: impl Iterator<Item = Option<Cycle>>,
    period: Period,
) -> (Vec<i32>, Option<(i64, i32)>) {
    let mut end: Option<(i64, i32)> = None;
    let starts = cycles.map(|cycle| {
        let Some(cycle) = cycle else { return end.map_or(0, |(_, turns)| turns) };
        let start = end.map_or(0, |(last, turns)| turns + period.turn(last, cycle.first));
        end = Some((cycle.last, start + cycle.turns));
        start
    });
    (starts.collect(), end)
}

fn year_of(instant: i64) -> i32 {
    DateTime::from_timestamp_nanos(instant).year()
}

fn instant_in(year: i32, position: i64) -> i64 {
    i64::from(days_since_1970(year, 1, 1).unwrap_or(0)).saturating_mul(DAY).saturating_add(position)
}

/// The year that puts `position` nearest to `instant`, and how near.
fn nearest_year(position: i64, instant: i64) -> (u64, i32) {
    let year = year_of(instant);
    let candidate = |year| (instant_in(year, position).abs_diff(instant), year);
    candidate(year).min(candidate(year - 1)).min(candidate(year + 1))
}

/// The year of the first yearless stamp, from the first whole date in the source and the stamp next to it.
fn stated_year(blocks: &[&Notes], starts: &[i32]) -> Option<i32> {
    let (at, (instant, before)) =
        blocks.iter().enumerate().find_map(|(at, notes)| Some((at, notes.anchor?)))?;
    let earlier = || {
        (0..at)
            .rev()
            .find_map(|at| blocks[at].years.map(|cycle| (cycle.last, starts[at] + cycle.turns)))
    };
    let later = || blocks.iter().find_map(|notes| notes.years).map(|cycle| (cycle.first, 0));
    let (position, turns) = before
        .map(|cycle| (cycle.last, starts[at] + cycle.turns))
        .or_else(earlier)
        .or_else(later)?;
    Some(nearest_year(position, instant).1 - turns)
}

fn settle_years(blocks: &[&Notes], hints: Hints, context: &Context, settled: &mut Settled) {
    let (starts, Some((position, turns))) =
        chain(blocks.iter().map(|notes| notes.years), Period::Year)
    else {
        return;
    };
    let stated = hints.year.or_else(|| stated_year(blocks, &starts));
    let neighbour = context
        .others
        .iter()
        .flat_map(|span| [span.start, span.end])
        .map(|time| nearest_year(position, time))
        .min();
    let (last_year, reason) = match (context.chosen.year, stated, context.default_year, neighbour) {
        (Some(year), ..) | (None, None, Some(year), _) => (year, Guess::CHOSEN),
        (None, Some(year), ..) => (year + turns, "from a whole date in the file"),
        (None, None, None, Some((_, year))) => (year, "from the files opened with it"),
        (None, None, None, None) => {
            // Two days of slack allow for zones, and for `position` counting in a leap year.
            let year = year_of(context.modified.saturating_add(2 * DAY));
            let in_future = instant_in(year, position) > context.modified.saturating_add(2 * DAY);
            (year - i32::from(in_future), "from the date on which the file was last changed")
        }
    };
    for (clock, start) in settled.clocks.iter_mut().zip(starts) {
        clock.year = last_year - turns + start;
    }
    settled.borrowed_dates = stated.is_none() && context.chosen.year.is_none();
    settled.guesses.push(Guess::new("year", last_year, reason));
}

fn settle_days(blocks: &[&Notes], context: &Context, settled: &mut Settled) {
    let undated = blocks
        .iter()
        .position(|notes| notes.last_dated.is_some())
        .map_or(blocks.len(), |at| at + 1);
    let (starts, end) = chain(blocks[..undated].iter().map(|notes| notes.days), Period::Day);
    if let Some((position, turns)) = end {
        let dated = blocks.iter().find_map(|notes| notes.anchor).map(|(instant, _)| instant);
        let (near, reason) = match (dated, context.others.iter().map(|span| span.end).max()) {
            (Some(instant), _) => (instant, "from a whole date in the file"),
            (None, Some(instant)) => (instant, "from the files opened with it"),
            (None, None) => {
                (context.modified - 11 * HOUR, "from the date on which the file was last changed")
            }
        };
        let last_day = (near - position + DAY / 2).div_euclid(DAY);
        for (clock, start) in settled.clocks.iter_mut().zip(starts) {
            clock.day = last_day as i32 - turns + start;
        }
        settled.borrowed_dates |= dated.is_none();
        settled.guesses.push(Guess::new(
            "date",
            Zone::UTC.format(last_day.saturating_mul(DAY), "%Y-%m-%d"),
            reason,
        ));
    }
    let mut last: Option<(i32, i64)> = None;
    for (clock, notes) in settled.clocks.iter_mut().zip(blocks) {
        if let Some(((day, time), cycle)) = last.zip(notes.days) {
            clock.day = day + Period::Day.turn(time, cycle.first);
            last = Some((clock.day + cycle.turns, cycle.last));
        }
        last = notes.last_dated.or(last);
    }
}
