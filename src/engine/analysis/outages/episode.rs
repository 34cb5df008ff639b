//! A time of trouble, with all that was unusual in it.

use std::cmp::Reverse;

use super::changes::{Change, History};
use super::floods::{self, Surge};
use crate::engine::analysis::complaints::{Sort, Tally};
use crate::engine::analysis::findings::{Facts, Finding, KNOWN_START, Kind, START, Severity};
use crate::engine::analysis::signals::{Activity, Ends, Run, SignalName};
use crate::engine::base::SourceId;
use crate::engine::base::time::{Duration, Span};
use crate::engine::index::UNTIMED;

// The subject of each of these says what happened. Its key names whom it happened to, if that is
// not the writer.
/// It starts an episode if it recurs.
static TROUBLE: SignalName = SignalName::new("trouble");
/// Once is enough.
static GRAVE_TROUBLE: SignalName = SignalName::new("grave-trouble");
/// What may be the first sign of trouble, or only the effect of a slow dependency.
pub static STRAIN: SignalName = SignalName::new("strain");
/// Its subject is a client's address, and its detail what that did.
static MISUSE: SignalName = SignalName::new("misuse");
/// A program stops, reloads or is replaced.
pub static STOP: SignalName = SignalName::new("stop");

const LEAST_TROUBLES: u64 = 3;
const LEAST_MISUSES: u64 = 10;
/// The clocks of logs differ a little, and some count only whole seconds.
const SLACK: Duration = Duration::seconds(2);
/// What takes effect at once was done within this time before.
const JUST_BEFORE: Duration = Duration::seconds(10);
/// One fault's effects do not differ in length by more than this factor, give or take a minute.
const MOST_TIMES_AS_LONG: i64 = 4;
const SPARSE_PACE: Duration = Duration::millis(1500);
/// Only in a longer log is it news that an exception came once.
const LEAST_RECORDS_FOR_RARITY: u64 = 200;
const MOST_OTHER_STARTS: usize = 8;
/// Nobody reads more.
const MOST_EPISODES: usize = 100;

/// A gap is a silence if so many records would usually have come in it.
const LEAST_MISSING_RECORDS: f64 = 8.0;

pub struct Episode<'f> {
    pub span: Span,
    source: SourceId,
    /// Nothing but a rare exception started it.
    pub is_isolated: bool,
    /// The largest first.
    pub changes: Vec<Change<'f>>,
    pub troubles: Vec<&'f Run>,
    pub misuses: Vec<&'f Run>,
    pub surges: Vec<Surge>,
    /// Stops and starts, just before it or in it.
    pub interventions: Vec<&'f Run>,
    pub crashes: Vec<&'f Finding>,
    pub silences: Vec<Silence>,
}

#[derive(Clone, Copy)]
pub struct Silence {
    pub source: SourceId,
    pub ends: Ends,
    /// How many records would usually have come.
    pub missing: f64,
}

/// Something that is alarming by itself.
struct Alarm {
    source: SourceId,
    span: Span,
    count: u64,
    is_isolated: bool,
    /// Its records are so far apart that its edges may be chance.
    is_sparse: bool,
}

impl Alarm {
    fn new(source: SourceId, span: Span, count: u64) -> Self {
        Self {
            source,
            span,
            count,
            is_isolated: false,
            is_sparse: span.length() > SPARSE_PACE * count as i64,
        }
    }
}

pub fn all<'f>(
    facts: &'f Facts,
    earlier: &'f [Finding],
    histories: &[History<'f, '_>],
) -> Vec<Episode<'f>> {
    let surges = floods::surges(facts);
    let mut alarms = alarms(facts, earlier, histories);
    alarms.extend(surges.iter().map(|surge| Alarm::new(surge.source, surge.span, surge.records)));
    alarms.sort_by_key(|alarm| {
        (alarm.is_isolated, alarm.is_sparse, Reverse(alarm.count), alarm.span.start)
    });

    // The largest alarm sets an episode's time, so that a long one does not tie the others together.
    let mut episodes: Vec<(Span, Episode)> = Vec::new();
    for alarm in alarms {
        match episodes.iter_mut().find(|(core, episode)| {
            are_one(*core, alarm.span)
                && facts.are_of_one_installation(episode.source, alarm.source)
        }) {
            Some(_) if alarm.is_sparse => {}
            Some((_, episode)) => episode.span = episode.span.union(alarm.span),
            None => episodes.push((alarm.span, Episode::new(&alarm))),
        }
        episodes.truncate(MOST_EPISODES);
    }

    let mut episodes: Vec<Episode> = episodes.into_iter().map(|(_, episode)| episode).collect();
    for episode in &mut episodes {
        episode.gather(facts, earlier, histories, &surges);
    }
    episodes
}

fn are_one(a: Span, b: Span) -> bool {
    let began_together = a.start.distance(b.start) <= JUST_BEFORE;
    a.widened(SLACK).touches(b)
        && (began_together || (is_within_reach(a, b) && is_within_reach(b, a)))
}

/// Whether `effect` is short enough to be part of what happened in `span`.
fn is_within_reach(span: Span, effect: Span) -> bool {
    effect.length() <= span.length() * MOST_TIMES_AS_LONG + Duration::minutes(1)
}

fn alarms(facts: &Facts, earlier: &[Finding], histories: &[History]) -> Vec<Alarm> {
    let mut alarms = Vec::new();
    for history in histories.iter().filter(|history| !history.is_periodic()) {
        let source = history.complaint.source;
        alarms
            .extend(history.bursts.iter().map(|burst| Alarm::new(source, burst.span, burst.count)));
        alarms.extend(rare_exception(facts, history));
    }
    let telling = [(&GRAVE_TROUBLE, 1), (&TROUBLE, LEAST_TROUBLES), (&MISUSE, LEAST_MISUSES)];
    for (signal, least) in telling {
        let runs = facts.runs(signal).iter().filter(|run| run.count >= least);
        alarms.extend(runs.map(|run| Alarm::new(run.source, run.span, run.count)));
    }
    // Errors that all read differently are no burst of any one complaint.
    let bursts = earlier.iter().filter(|finding| finding.kind == Kind::ERROR_BURST);
    alarms.extend(bursts.map(|burst| Alarm::new(burst.source(), burst.span, 0)));
    alarms.retain(|alarm| facts.sources[&alarm.source].has_complaints && alarm.span.end < UNTIMED);
    alarms
}

fn rare_exception(facts: &Facts, history: &History) -> Option<Alarm> {
    let complaint = history.complaint;
    let is_exception = complaint.sort == Sort::Error && complaint.exception.is_some();
    if !is_exception || complaint.tallies.len() > 1 || !history.bursts.is_empty() {
        return None;
    }
    let buckets = facts.activities.of_source(complaint.source);
    let records: u64 = buckets.iter().map(|(_, bucket)| bucket.records).sum();
    let span = complaint.tallies.values().next()?.span;
    let alarm = Alarm { is_isolated: true, ..Alarm::new(complaint.source, span, 0) };
    (records >= LEAST_RECORDS_FOR_RARITY).then_some(alarm)
}

impl<'f> Episode<'f> {
    fn new(alarm: &Alarm) -> Self {
        Self {
            span: alarm.span,
            source: alarm.source,
            is_isolated: alarm.is_isolated,
            changes: Vec::new(),
            troubles: Vec::new(),
            misuses: Vec::new(),
            surges: Vec::new(),
            interventions: Vec::new(),
            crashes: Vec::new(),
            silences: Vec::new(),
        }
    }

    /// Beside a large change, one of a record or two is left out.
    pub fn main_changes(&self) -> impl Iterator<Item = &Change<'f>> {
        let largest = self.changes.first().map_or(0, |change| change.tally.count);
        let least = (largest / 10).min(LEAST_TROUBLES);
        self.changes.iter().filter(move |change| change.tally.count >= least)
    }

    fn gather(
        &mut self,
        facts: &'f Facts,
        earlier: &'f [Finding],
        histories: &[History<'f, '_>],
        surges: &[Surge],
    ) {
        let (span, own_source) = (self.span, self.source);
        let is_related = |source| {
            facts.sources[&source].has_complaints
                && facts.are_of_one_installation(own_source, source)
        };
        let is_part = |source, other: Span, reach: Span| {
            reach.touches(other) && is_within_reach(span, other) && is_related(source)
        };
        let during = span.widened(SLACK);
        let with_lead = Span::new(span.start - JUST_BEFORE, during.end);
        let runs = |signals: &[&SignalName], reach: Span| {
            let mut runs = facts.runs_of_any(signals);
            runs.retain(|run| is_part(run.source, run.span, reach));
            runs.sort_by_cached_key(|run| Reverse(run.count));
            runs
        };

        for history in histories.iter().filter(|history| is_related(history.complaint.source)) {
            let is_of_another = |burst: &_| is_longer_burst(burst, span);
            if !history.bursts.iter().any(is_of_another) && !history.is_periodic() {
                self.changes.extend(history.change_during(span));
            }
        }
        self.changes.sort_by_cached_key(|change| Reverse(change.tally.count));
        self.troubles = runs(&[&GRAVE_TROUBLE, &TROUBLE, &STRAIN], during);
        self.troubles.retain(|run| !is_background(facts, run));
        self.misuses = runs(&[&MISUSE], during);
        self.misuses.retain(|run| run.count >= LEAST_MISUSES);
        self.interventions = runs(&[&STOP, &KNOWN_START, &START], with_lead);
        self.interventions.retain(|run| !is_habit(facts, run, with_lead));
        self.interventions.sort_by_cached_key(|run| run.span.start);
        self.surges
            .extend(surges.iter().filter(|one| is_part(one.source, one.span, during)).cloned());
        let crashes =
            earlier.iter().filter(|one| one.kind == Kind::CRASH && one.severity == Severity::Error);
        self.crashes
            .extend(crashes.filter(|one| with_lead.touches(one.span) && is_related(one.source())));
        let logs = facts.sources.keys().filter(|source| is_related(**source));
        self.silences.extend(logs.filter_map(|source| silence(facts, *source, span)));
    }
}

/// Whether `burst` is under way during `span`, and is an episode of its own.
fn is_longer_burst(burst: &Tally, span: Span) -> bool {
    burst.span.touches(span) && !is_within_reach(span, burst.span)
}

/// Whether it is a stray record or two, of a kind that its source logs now and then.
fn is_background(facts: &Facts, run: &Run) -> bool {
    let alike = facts.runs_in(&run.signal, run.source).filter(|other| other.subject == run.subject);
    !run.is(&GRAVE_TROUBLE)
        && run.count < LEAST_TROUBLES
        && alike.count() >= LEAST_TROUBLES as usize
}

/// Whether its source says so all the time, and so means no start or stop of a process.
fn is_habit(facts: &Facts, run: &Run, episode: Span) -> bool {
    let alike = facts.runs_in(&run.signal, run.source).filter(|other| other.subject == run.subject);
    alike.filter(|other| !other.span.touches(episode)).count() > MOST_OTHER_STARTS
}

/// The gap in a busy log that takes up most of `span`.
fn silence(facts: &Facts, source: SourceId, span: Span) -> Option<Silence> {
    let profile = facts.sources.get(&source).filter(|profile| !profile.is_snapshot)?;
    let buckets = facts.activities.of_source(source);
    let gaps = buckets
        .windows(2)
        .map(|pair| Ends { first: pair[0].1.ends.last, last: pair[1].1.ends.first });
    let shared = |gap: &Ends| gap.span().intersection(span).length();
    let ends = gaps.filter(|gap| gap.span().touches(span)).max_by_key(shared)?;

    // A log that is written in a few bursts has no usual pace.
    let all_buckets = profile.span?.length() / profile.step;
    let is_steady = buckets.len() as i64 * 2 > all_buckets;
    let records = buckets.iter().map(|(_, bucket)| *bucket).reduce(Activity::joined)?.records;
    let missing = records as f64 * ends.span().length().ratio(profile.span?.length());
    let is_silent =
        is_steady && missing >= LEAST_MISSING_RECORDS && shared(&ends) * 2 >= span.length();
    is_silent.then_some(Silence { source, ends, missing })
}
