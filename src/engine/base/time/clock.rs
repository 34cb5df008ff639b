//! Resolving the stamps of one block, and noting what its neighbours need to know.

use serde::{Deserialize, Serialize};

use super::stamp::{days_since_1970, full_year};
use super::{Date, Span, Stamp, Zone, offset_between};
use crate::engine::base::units::{DAY, HOUR, MINUTE, SECOND};

/// A hundred days short of what nanoseconds can hold, so that offsets and durations cannot overflow.
const DAYS: std::ops::Range<i32> = -106_650..106_650;
pub const READABLE: Span = Span { start: DAYS.start as i64 * DAY, end: DAYS.end as i64 * DAY };

/// How the numbers of a date such as `03/04/25` are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    #[default]
    Mdy,
    Dmy,
    Ymd,
}

impl DateOrder {
    pub const ALL: [Self; 3] = [Self::Mdy, Self::Dmy, Self::Ymd];

    pub fn name(self) -> &'static str {
        ["month first", "day first", "year first"][self as usize]
    }

    pub fn code(self) -> &'static str {
        ["mdy", "dmy", "ymd"][self as usize]
    }

    fn read(self, first: u8, second: u8, third: Option<u16>) -> Option<Date> {
        let (first, second) = (u32::from(first), u32::from(second));
        let (month, day) = match (self, third) {
            (Self::Ymd, Some(day @ ..100)) => {
                return Date::ymd(full_year(first), second, u32::from(day));
            }
            (Self::Ymd, _) => return None,
            (Self::Mdy, _) => (first, second),
            (Self::Dmy, _) => (second, first),
        };
        match third {
            Some(year @ ..100) => Date::ymd(full_year(u32::from(year)), month, day),
            Some(year) => Date::ymd(i32::from(year), month, day),
            None => Date::month_day(month, day),
        }
    }
}

/// What the stamps of one block leave unsaid. Reports store this, so its JSON is a format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Clock {
    pub zone: Zone,
    /// Take each record's zone from its wrapper's time where the two agree, and so follow summer time.
    pub zone_from_wrapper: bool,
    pub order: DateOrder,
    /// The year of the block's first stamp that has none.
    pub year: i32,
    /// The day, since 1970, of the block's first stamp that has no date.
    pub day: i32,
    /// Nanoseconds added to every time, to correct a skewed clock.
    pub shift: i64,
}

impl Clock {
    /// False only for one from a damaged report.
    pub fn is_sane(&self) -> bool {
        self.year.unsigned_abs() < 100_000 && self.day.unsigned_abs() < 1_000_000
    }
}

/// A year or a day: the unit that a stamp may leave out.
#[derive(Clone, Copy)]
pub(super) enum Period {
    Year,
    Day,
}

impl Period {
    /// How many periods pass between two positions in a row. Records that are slightly out of order around the turn
    /// go back by one.
    #[inline(always)]
    pub fn turn(self, from: i64, to: i64) -> i32 {
        let (back, forward) = match self {
            Self::Year => (150 * DAY, 330 * DAY),
            Self::Day => (90 * MINUTE, 23 * HOUR),
        };
        i32::from(from - to > back) - i32::from(to - from > forward)
    }
}

/// A series of positions within a period: the first, the last, and how many periods later the last is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cycle {
    pub first: i64,
    pub last: i64,
    pub turns: i32,
}

impl Cycle {
    #[inline(always)]
    fn step(cycle: &mut Option<Self>, period: Period, position: i64) -> i32 {
        let cycle = cycle.get_or_insert(Self { first: position, last: position, turns: 0 });
        cycle.turns += period.turn(cycle.last, position);
        cycle.last = position;
        cycle.turns
    }
}

/// The earliest and latest day that a block's dates give under each [`DateOrder`]; `None` if one is impossible.
pub type Readings = [Option<(i32, i32)>; 3];

/// What one block saw of time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    pub years: Option<Cycle>,
    /// The first whole date in the block, and the yearless stamps up to there.
    pub anchor: Option<(i64, Option<Cycle>)>,
    /// The stamps without a date that come before any with one.
    pub days: Option<Cycle>,
    /// The day and time of day at the block's end, if a stamp gave the day.
    pub last_dated: Option<(i32, i64)>,
    pub readings: Option<Readings>,
    pub dotted_dates: bool,
    pub zoneless: bool,
    /// Stamps outside the years 1678 to 2261, or impossible in the order chosen.
    pub unreadable: u32,
}

pub struct Resolver {
    clock: Clock,
    pub notes: Notes,
    /// The offset of the last quarter of an hour looked up, since a named zone is slow to ask.
    known_offset: (i64, i64),
}

impl Resolver {
    pub fn new(clock: Clock) -> Self {
        Self { clock, notes: Notes::default(), known_offset: (i64::MIN, 0) }
    }

    /// Takes note of a whole date, which tells the year of the stamps around it.
    #[inline(always)]
    pub fn anchor(&mut self, wall_clock: i64) {
        if self.notes.anchor.is_none() {
            self.notes.anchor = Some((wall_clock, self.notes.years));
        }
    }

    /// The instant of `stamp`. `wrapper` is the time that the line's wrapper gave it.
    #[inline(always)]
    pub fn resolve(&mut self, stamp: Stamp, wrapper: Option<Stamp>) -> Option<i64> {
        let instant = self.instant(stamp, wrapper);
        self.notes.unreadable += u32::from(instant.is_none());
        instant
    }

    #[inline(always)]
    fn instant(&mut self, stamp: Stamp, wrapper: Option<Stamp>) -> Option<i64> {
        let day = Some(self.day(stamp.date, stamp.time)?).filter(|day| DAYS.contains(day))?;
        let local = i64::from(day) * DAY + stamp.time;
        if self.notes.anchor.is_none()
            && let Some(date) =
                wrapper
                    .and_then(Stamp::wall_clock)
                    .or(matches!(stamp.date, Date::Day(_)).then_some(local))
        {
            self.anchor(date);
        }
        let offset = match stamp.offset {
            Some(seconds) => i64::from(seconds) * SECOND,
            None => self.offset(local, stamp.time, wrapper),
        };
        (local - offset).checked_add(self.clock.shift).filter(|time| READABLE.contains(*time))
    }

    #[inline(always)]
    fn day(&mut self, date: Date, time: i64) -> Option<i32> {
        let day = match date {
            Date::Day(day) => day,
            Date::MonthDay(month, day) => self.day_of_year(month, day, time)?,
            Date::Numbers { first, second, third, dotted } => {
                self.day_of_numbers(first, second, third, dotted, time)?
            }
            Date::Absent => match self.notes.last_dated {
                Some((day, last)) => day + Period::Day.turn(last, time),
                None => {
                    return Some(
                        self.clock.day + Cycle::step(&mut self.notes.days, Period::Day, time),
                    );
                }
            },
        };
        self.notes.last_dated = Some((day, time));
        Some(day)
    }

    #[inline(always)]
    fn day_of_year(&mut self, month: u8, day: u8, time: i64) -> Option<i32> {
        let position = position_in_year(month, day) + time;
        let year = self.clock.year + Cycle::step(&mut self.notes.years, Period::Year, position);
        // Counting from the first of the month lets 29 February pass while the year is still a guess.
        Some(days_since_1970(year, u32::from(month), 1)? + i32::from(day) - 1)
    }

    fn day_of_numbers(
        &mut self,
        first: u8,
        second: u8,
        third: Option<u16>,
        dotted: bool,
        time: i64,
    ) -> Option<i32> {
        self.notes.dotted_dates |= dotted;
        let readings = self.notes.readings.get_or_insert([Some((i32::MAX, i32::MIN)); 3]);
        for (reading, order) in readings.iter_mut().zip(DateOrder::ALL) {
            let day = match order.read(first, second, third) {
                Some(Date::Day(day)) => Some(day),
                Some(Date::MonthDay(month, day)) => {
                    Some((position_in_year(month, day) / DAY) as i32)
                }
                _ => None,
            };
            *reading = reading.zip(day).map(|((least, most), day)| (least.min(day), most.max(day)));
        }
        self.day(self.clock.order.read(first, second, third)?, time)
    }

    #[inline(always)]
    fn offset(&mut self, local: i64, time: i64, wrapper: Option<Stamp>) -> i64 {
        self.notes.zoneless = true;
        if self.clock.zone_from_wrapper
            && let Some(offset) =
                wrapper.and_then(|wrapper| offset_between(time, wrapper.instant()?, 5 * SECOND))
        {
            return offset;
        }
        if let Zone::Fixed(seconds) = self.clock.zone {
            return i64::from(seconds) * SECOND;
        }
        let quarter = local.div_euclid(15 * MINUTE);
        if self.known_offset.0 != quarter {
            self.known_offset = (quarter, self.clock.zone.offset_of_local(local));
        }
        self.known_offset.1
    }
}

/// Nanoseconds from the start of a leap year to the start of that day.
#[inline]
fn position_in_year(month: u8, day: u8) -> i64 {
    const DAYS_BEFORE: [i64; 12] = [0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335];
    (DAYS_BEFORE[usize::from(month) - 1] + i64::from(day) - 1) * DAY
}
