//! Resolving the stamps of one block, and noting what its neighbours need to know.

use serde::{Deserialize, Serialize};

use super::stamp::{days_since_1970, full_year};
use super::{DAY, Date, Duration, Instant, OFFSET_STEP, Span, Stamp, Zone, offset_between};

/// The days since 1970 that can be read. They end a hundred days short of what nanoseconds can
/// hold, so that offsets and durations cannot overflow.
const DAYS: std::ops::Range<i32> = -106_650..106_650;
pub const READABLE: Span =
    Span { start: Instant::start_of_day(DAYS.start), end: Instant::start_of_day(DAYS.end) };

/// A wrapper stamps a line within this long of the program that wrote it.
const WRAPPER_DELAY: Duration = Duration::seconds(5);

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
        match self {
            Self::Mdy => "month first",
            Self::Dmy => "day first",
            Self::Ymd => "year first",
        }
    }

    pub fn code(self) -> &'static str {
        match self {
            Self::Mdy => "mdy",
            Self::Dmy => "dmy",
            Self::Ymd => "ymd",
        }
    }

    fn read(self, first: u8, second: u8, third: Option<u16>) -> Option<Date> {
        let first = u32::from(first);
        let second = u32::from(second);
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
    /// Take each record's zone from its wrapper's time where the two agree, and so follow summer
    /// time.
    pub zone_from_wrapper: bool,
    pub order: DateOrder,
    /// Its records go back in time, so a step forward is into the year or the day before.
    pub newest_first: bool,
    /// The year of the block's first stamp that has none.
    pub year: i32,
    /// The day, since 1970, of the block's first stamp that has no date.
    pub day: i32,
    /// Added to every time, to correct a skewed clock.
    pub shift: Duration,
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
    /// How many periods pass between two positions in a row: one if the position falls far back,
    /// and minus one for records that are slightly out of order around the turn.
    #[inline(always)]
    pub fn turn(self, from: Duration, to: Duration, newest_first: bool) -> i32 {
        if newest_first { -self.forward_turn(to, from) } else { self.forward_turn(from, to) }
    }

    #[inline(always)]
    fn forward_turn(self, from: Duration, to: Duration) -> i32 {
        let (far_back, far_forward) = match self {
            Self::Year => const { (Duration::days(150), Duration::days(330)) },
            // The hour that repeats at the end of summer time is no new day.
            Self::Day => const { (Duration::minutes(90), Duration::hours(23)) },
        };
        if from - to > far_back {
            1
        } else if to - from > far_forward {
            -1
        } else {
            0
        }
    }
}

/// A series of positions within a period: the first, the last, and how many periods later the last
/// is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cycle {
    pub first: Duration,
    pub last: Duration,
    pub turns: i32,
}

impl Cycle {
    /// The position of its newest stamp, and how many periods after the first that is.
    pub fn newest(self, newest_first: bool) -> (Duration, i32) {
        if newest_first { (self.first, 0) } else { (self.last, self.turns) }
    }

    #[inline(always)]
    fn step(
        cycle: &mut Option<Self>,
        period: Period,
        position: Duration,
        newest_first: bool,
    ) -> i32 {
        let cycle = cycle.get_or_insert(Self { first: position, last: position, turns: 0 });
        cycle.turns += period.turn(cycle.last, position, newest_first);
        cycle.last = position;
        cycle.turns
    }
}

/// The earliest and latest day that a block's dates give under each [`DateOrder`]; `None` if one is
/// impossible.
pub type Readings = [Option<(i32, i32)>; 3];

/// What one block saw of time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Notes {
    pub years: Option<Cycle>,
    /// The first whole date in the block, and the yearless stamps up to there.
    pub anchor: Option<(Instant, Option<Cycle>)>,
    /// The stamps without a date that come before any with one.
    pub days: Option<Cycle>,
    /// The day and time of day at the block's end, if a stamp gave the day.
    pub last_dated: Option<(i32, Duration)>,
    pub readings: Option<Readings>,
    pub dotted_dates: bool,
    pub zoneless: bool,
    /// Some stamps state their year.
    pub whole_dates: bool,
    /// Stamps outside the years 1678 to 2261, or impossible in the order chosen.
    pub unreadable: u32,
}

pub struct Resolver {
    clock: Clock,
    pub notes: Notes,
    /// The offset of the last quarter of an hour looked up, since a named zone is slow to ask.
    known_offset: Option<(Instant, Duration)>,
}

impl Resolver {
    pub fn new(clock: Clock) -> Self {
        Self { clock, notes: Notes::default(), known_offset: None }
    }

    /// Takes note of a whole date, which tells the year of the stamps around it.
    #[inline(always)]
    pub fn anchor(&mut self, wall_clock: Instant) {
        if self.notes.anchor.is_none() {
            self.notes.anchor = Some((wall_clock, self.notes.years));
        }
    }

    /// The instant of `stamp`. `wrapper` is the time that the line's wrapper gave it.
    #[inline(always)]
    pub fn resolve(&mut self, stamp: Stamp, wrapper: Option<Stamp>) -> Option<Instant> {
        let instant = self.instant(stamp, wrapper);
        self.notes.unreadable += u32::from(instant.is_none());
        instant
    }

    #[inline(always)]
    fn instant(&mut self, stamp: Stamp, wrapper: Option<Stamp>) -> Option<Instant> {
        let day = self.day(stamp.date, stamp.time)?;
        if !DAYS.contains(&day) {
            return None;
        }
        // The range of days rules out an overflow, which is slow to check for.
        let wall_clock = Instant(i64::from(day) * DAY.0 + stamp.time.0);
        if self.notes.anchor.is_none() {
            match (wrapper.and_then(Stamp::wall_clock), stamp.date) {
                (Some(wrapper_clock), _) => self.anchor(wrapper_clock),
                (None, Date::Day(_)) => self.anchor(wall_clock),
                (None, _) => {}
            }
        }
        let offset = match stamp.offset {
            Some(seconds) => Duration::few_seconds(seconds),
            None => self.offset(wall_clock, stamp.time, wrapper),
        };
        let time = wall_clock - offset + self.clock.shift;
        READABLE.contains(time).then_some(time)
    }

    #[inline(always)]
    fn day(&mut self, date: Date, time: Duration) -> Option<i32> {
        let day = match date {
            Date::Day(day) => {
                self.notes.whole_dates = true;
                day
            }
            Date::MonthDay(month, day) => self.day_of_year(month, day, time)?,
            Date::Numbers { first, second, third, dotted } => {
                self.day_of_numbers(first, second, third, dotted, time)?
            }
            Date::Absent => match self.notes.last_dated {
                Some((day, last)) => day + Period::Day.turn(last, time, self.clock.newest_first),
                None => {
                    let turns = Cycle::step(
                        &mut self.notes.days,
                        Period::Day,
                        time,
                        self.clock.newest_first,
                    );
                    return Some(self.clock.day + turns);
                }
            },
        };
        self.notes.last_dated = Some((day, time));
        Some(day)
    }

    #[inline(always)]
    fn day_of_year(&mut self, month: u8, day: u8, time: Duration) -> Option<i32> {
        let position = position_in_year(month, day) + time;
        let turns =
            Cycle::step(&mut self.notes.years, Period::Year, position, self.clock.newest_first);
        let year = self.clock.year + turns;
        // Counting from the first of the month lets 29 February pass while the year is still a
        // guess.
        Some(days_since_1970(year, u32::from(month), 1)? + i32::from(day) - 1)
    }

    fn day_of_numbers(
        &mut self,
        first: u8,
        second: u8,
        third: Option<u16>,
        dotted: bool,
        time: Duration,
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
    fn offset(&mut self, wall_clock: Instant, time: Duration, wrapper: Option<Stamp>) -> Duration {
        self.notes.zoneless = true;
        if self.clock.zone_from_wrapper
            && let Some(wrapper_time) = wrapper.and_then(Stamp::instant)
            && let Some(offset) = offset_between(time, wrapper_time, WRAPPER_DELAY)
        {
            return offset;
        }
        if let Zone::Fixed(seconds) = self.clock.zone {
            return Duration::few_seconds(seconds);
        }
        let quarter = wall_clock.floor(OFFSET_STEP);
        if let Some((known_quarter, offset)) = self.known_offset
            && known_quarter == quarter
        {
            return offset;
        }
        let offset = self.clock.zone.offset_of_local(wall_clock);
        self.known_offset = Some((quarter, offset));
        offset
    }
}

/// Whether stamps that lack a year or a date mostly go back in time, as in an export of a search.
pub fn is_newest_first(stamps: &[Stamp]) -> bool {
    /// One step back is more likely a turn of the year or the day.
    const LEAST_STEPS_BACK: usize = 2;
    const STEPS_BACK_PER_STEP_FORWARD: usize = 4;

    let place = |stamp: &Stamp| match stamp.date {
        Date::MonthDay(month, day) => {
            Some((position_in_year(month, day) + stamp.time, Duration::days(366)))
        }
        Date::Absent => Some((stamp.time, DAY)),
        _ => None,
    };
    let mut back = 0;
    let mut forward = 0;
    for pair in stamps.windows(2) {
        if let (Some((from, period)), Some((to, _))) = (place(&pair[0]), place(&pair[1])) {
            let step = (to - from).wrapped(-period / 2, period);
            back += usize::from(step < Duration::ZERO);
            forward += usize::from(step > Duration::ZERO);
        }
    }
    back >= LEAST_STEPS_BACK && back > forward * STEPS_BACK_PER_STEP_FORWARD
}

/// From the start of a leap year to the start of that day.
#[inline]
fn position_in_year(month: u8, day: u8) -> Duration {
    const DAYS_BEFORE: [i32; 12] = [0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335];
    let days = DAYS_BEFORE[usize::from(month) - 1] + i32::from(day) - 1;
    Duration::few_seconds(days * 86_400)
}
