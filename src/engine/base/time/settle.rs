//! The pass over a source's block summaries that gives every block its clock.

use chrono::Datelike;
use serde::{Deserialize, Serialize};

use super::clock::{Cycle, Period, Readings};
use super::stamp::days_since_1970;
use super::{Clock, DAY, DateOrder, Duration, Instant, Notes, Span, Zone};
use crate::engine::base::Guess;
use crate::engine::base::units::plural;

const FROM_WHOLE_DATE: &str = "from a whole date in the file";
const FROM_OTHER_FILES: &str = "from the files opened with it";
const FROM_MODIFIED: &str = "from the date on which the file was last changed";

/// What the start of a source says about its clock.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hints {
    /// The year of the first stamp that has none.
    pub year: Option<i32>,
    pub zone: Option<Zone>,
    pub zone_from_wrapper: bool,
    pub order: DateOrder,
    pub newest_first: bool,
    /// What follows its times and looks like a zone, but could not be read as one.
    pub unread_zone: Option<String>,
}

/// What the user has said about a source's clock.
#[derive(Clone, Copy)]
pub struct Chosen {
    /// The year of the last record.
    pub year: Option<i32>,
    pub zone: Option<Zone>,
    pub date_order: Option<DateOrder>,
    pub shift: Duration,
}

/// What is known of a source from outside its text.
pub struct ClockContext<'a> {
    pub chosen: Chosen,
    /// The year and zone that the user gave for all sources that state none.
    pub default_year: Option<i32>,
    pub default_zone: Option<Zone>,
    /// The spans of the other sources whose dates are certain.
    pub others: &'a [Span],
    pub modified: Instant,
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
pub fn first_clock(hints: &Hints, context: &ClockContext) -> Clock {
    let chosen = context.chosen;
    Clock {
        zone: chosen.zone.or(hints.zone).or(context.default_zone).unwrap_or_default(),
        zone_from_wrapper: hints.zone_from_wrapper && chosen.zone.is_none(),
        order: chosen.date_order.unwrap_or(hints.order),
        newest_first: hints.newest_first,
        year: chosen
            .year
            .or(hints.year)
            .or(context.default_year)
            .unwrap_or(year_of(context.modified)),
        day: context.modified.day(),
        shift: chosen.shift,
    }
}

pub fn settle(blocks: &[&Notes], hints: &Hints, context: &ClockContext) -> Settled {
    let mut clock = first_clock(hints, context);
    let mut settled = Settled::default();
    if let Some(order) = choose_order(blocks, context.chosen.date_order, &mut settled) {
        clock.order = order;
    }
    settled.clocks = vec![clock; blocks.len()];
    settle_years(blocks, hints, context, &mut settled);
    settle_days(blocks, hints.newest_first, context, &mut settled);
    if hints.newest_first {
        settled.guesses.push(Guess::new("order", "newest first", "its first times go backwards"));
    }
    if blocks.iter().any(|notes| notes.zoneless) {
        explain_zone(clock.zone, hints, context, &mut settled);
    }
    let unreadable = blocks.iter().map(|notes| u64::from(notes.unreadable)).sum();
    if unreadable > 0 {
        settled.warnings.push(format!(
            "The date of {} is impossible or outside the years 1678 to 2261, and was left out.",
            plural(unreadable, "record")
        ));
    }
    settled
}

fn explain_zone(zone: Zone, hints: &Hints, context: &ClockContext, settled: &mut Settled) {
    let reason = match (context.chosen.zone, hints.zone, context.default_zone, &hints.unread_zone) {
        (None, Some(_), ..) => "its times agree with others in the file that state their zone",
        (None, None, None, None) => "its times state no zone",
        (None, None, None, Some(name)) => {
            settled.warnings.push(format!(
                "Its times are followed by `{name}`, which is ambiguous or unknown as a zone, so \
                 they were read as UTC. Set its zone if that is wrong."
            ));
            "the zone that its times name could not be read"
        }
        _ => Guess::CHOSEN,
    };
    settled.guesses.push(Guess::new("zone", zone, reason));
}

/// Whether a block that was read with `used` comes out differently with `wanted`.
pub fn matters(notes: &Notes, used: Clock, wanted: Clock) -> bool {
    let zone_differs =
        used.zone != wanted.zone || used.zone_from_wrapper != wanted.zone_from_wrapper;
    used.shift != wanted.shift
        || (notes.zoneless && zone_differs)
        || (notes.readings.is_some() && used.order != wanted.order)
        || (notes.years.is_some() && used.year != wanted.year)
        || (notes.days.is_some() && used.day != wanted.day)
}

/// What a sample of a source, read as one block, says about its year and the order of its dates.
pub fn hints_from(sample: &Notes) -> Hints {
    let order = choose_order(&[sample], None, &mut Settled::default()).unwrap_or_default();
    Hints { year: stated_year(&[sample], &[0]), order, ..Hints::default() }
}

/// The days that two blocks cover together, under each order that fits them both.
fn combine(a: Readings, b: Readings) -> Readings {
    std::array::from_fn(|order| {
        let (a_first, a_last) = a[order]?;
        let (b_first, b_last) = b[order]?;
        Some((a_first.min(b_first), a_last.max(b_last)))
    })
}

fn choose_order(
    blocks: &[&Notes],
    chosen: Option<DateOrder>,
    settled: &mut Settled,
) -> Option<DateOrder> {
    let readings: Readings = blocks.iter().filter_map(|notes| notes.readings).reduce(combine)?;
    let usual =
        if blocks.iter().any(|notes| notes.dotted_dates) { DateOrder::Dmy } else { DateOrder::Mdy };
    let mut possible: Vec<_> = DateOrder::ALL
        .into_iter()
        .zip(readings)
        .filter_map(|(order, days)| Some((order, days?)))
        .collect();
    // A log more likely covers days than months, and this decade than the last.
    possible.sort_by_key(|&(order, (first_day, last_day))| {
        let recency = last_day / (2 * 365);
        (last_day - first_day, -recency, order != usual)
    });
    let order = chosen.or(possible.first().map(|best| best.0)).unwrap_or(usual);
    let other = possible.iter().skip(1).find(|other| other.1 != possible[0].1);
    let reason = match (chosen, other, possible.is_empty()) {
        (Some(_), ..) => Guess::CHOSEN,
        (None, _, true) => "no one order fits every date",
        (None, None, false) => "the only reading that fits every date",
        (None, Some((other, _)), false) => {
            settled.warnings.push(format!(
                "Its dates are ambiguous. They were read {}, but could be {}: if so, \
                 set the date order to {}.",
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

/// The cycles of all blocks, end to end.
struct Chain {
    /// How many periods after the source's first stamp each block starts.
    starts: Vec<i32>,
    /// The source as one cycle.
    whole: Option<Cycle>,
}

fn chain(cycles: impl Iterator<Item = Option<Cycle>>, period: Period, newest_first: bool) -> Chain {
    let mut chain = Chain { starts: Vec::new(), whole: None };
    for cycle in cycles {
        let Some(cycle) = cycle else {
            chain.starts.push(chain.whole.map_or(0, |whole| whole.turns));
            continue;
        };
        let whole = chain.whole.get_or_insert(Cycle { last: cycle.first, turns: 0, ..cycle });
        let start = whole.turns + period.turn(whole.last, cycle.first, newest_first);
        whole.last = cycle.last;
        whole.turns = start + cycle.turns;
        chain.starts.push(start);
    }
    chain
}

fn year_of(time: Instant) -> i32 {
    time.to_date_time().year()
}

fn instant_in(year: i32, position: Duration) -> Instant {
    Instant::start_of_day(days_since_1970(year, 1, 1).unwrap_or(0)) + position
}

/// How near to `time` a year can put `position`, and that year.
fn nearest_year(position: Duration, time: Instant) -> (Duration, i32) {
    let year = year_of(time);
    let candidate = |year| (instant_in(year, position).distance(time), year);
    candidate(year).min(candidate(year - 1)).min(candidate(year + 1))
}

/// The year of the first yearless stamp, from the first whole date in the source and the stamp next
/// to it.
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

/// The year that the user chose, unless records state their own. Moving only the others would tear
/// the source in two.
fn movable_year(blocks: &[&Notes], context: &ClockContext, settled: &mut Settled) -> Option<i32> {
    let chosen = context.chosen.year?;
    let Some(dated) = blocks.iter().find(|notes| notes.whole_dates) else { return Some(chosen) };
    let (first_date, _) = dated.anchor?;
    let stated = year_of(first_date);
    if stated != chosen {
        settled.warnings.push(format!(
            "Its year was not set to {chosen}, because records in it state theirs as {stated}. To \
             move it all the same, shift its clock."
        ));
    }
    None
}

fn settle_years(blocks: &[&Notes], hints: &Hints, context: &ClockContext, settled: &mut Settled) {
    let Chain { starts, whole } =
        chain(blocks.iter().map(|notes| notes.years), Period::Year, hints.newest_first);
    let stated = hints.year.or_else(|| stated_year(blocks, &starts));
    let chosen = movable_year(blocks, context, settled);
    let Some((position, turns)) = whole.map(|whole| whole.newest(hints.newest_first)) else {
        return;
    };
    let neighbour = context
        .others
        .iter()
        .flat_map(|span| [span.start, span.end])
        .map(|time| nearest_year(position, time))
        .min();
    let (last_year, reason) = match (chosen, stated, context.default_year, neighbour) {
        (Some(year), ..) | (None, None, Some(year), _) => (year, Guess::CHOSEN),
        (None, Some(year), ..) => (year + turns, FROM_WHOLE_DATE),
        (None, None, None, Some((_, year))) => (year, FROM_OTHER_FILES),
        (None, None, None, None) => {
            // Two days of slack allow for zones, and for `position` counting in a leap year.
            let latest = context.modified + 2 * DAY;
            let year = year_of(latest);
            let in_future = instant_in(year, position) > latest;
            (if in_future { year - 1 } else { year }, FROM_MODIFIED)
        }
    };
    for (clock, start) in settled.clocks.iter_mut().zip(starts) {
        clock.year = last_year - turns + start;
    }
    settled.borrowed_dates = stated.is_none() && chosen.is_none();
    settled.guesses.push(Guess::new("year", last_year, reason));
}

fn settle_days(
    blocks: &[&Notes],
    newest_first: bool,
    context: &ClockContext,
    settled: &mut Settled,
) {
    let undated = blocks
        .iter()
        .position(|notes| notes.last_dated.is_some())
        .map_or(blocks.len(), |at| at + 1);
    let Chain { starts, whole } =
        chain(blocks[..undated].iter().map(|notes| notes.days), Period::Day, newest_first);
    if let Some((position, turns)) = whole.map(|whole| whole.newest(newest_first)) {
        let dated = blocks.iter().find_map(|notes| notes.anchor).map(|(instant, _)| instant);
        let (near, reason) = match (dated, context.others.iter().map(|span| span.end).max()) {
            (Some(instant), _) => (instant, FROM_WHOLE_DATE),
            (None, Some(instant)) => (instant, FROM_OTHER_FILES),
            // The last record is then from 23 hours before the change to an hour after it.
            (None, None) => (context.modified - Duration::hours(11), FROM_MODIFIED),
        };
        let last_day = (near - position + DAY / 2).day();
        for (clock, start) in settled.clocks.iter_mut().zip(starts) {
            clock.day = last_day - turns + start;
        }
        settled.borrowed_dates |= dated.is_none();
        let date = Zone::UTC.format(Instant::start_of_day(last_day), "%Y-%m-%d");
        settled.guesses.push(Guess::new("date", date, reason));
    }
    // A block without dates goes on from the last date before it.
    let mut last: Option<(i32, Duration)> = None;
    for (clock, notes) in settled.clocks.iter_mut().zip(blocks) {
        if let Some(((day, time), cycle)) = last.zip(notes.days) {
            clock.day = day + Period::Day.turn(time, cycle.first, newest_first);
            last = Some((clock.day + cycle.turns, cycle.last));
        }
        last = notes.last_dated.or(last);
    }
}
