//! Finding the ids of requests among ids that no name explains.
//!
//! A request's id is written by several components within a moment, and then never again. A user's
//! or a session's keeps coming back, and a file's stays in one log.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::entry::Name;
use crate::engine::base::SourceId;
use crate::engine::base::scan::first_line;
use crate::engine::base::time::{Duration, MINUTE, Span};
use crate::engine::format::loose_ids::{FEWEST_IDS, Form, RecurringIds, cued_words};
use crate::engine::format::request_id;
use crate::engine::index::{Attempt, Block, Job};

/// Those with the smallest hashes are kept, so that every source keeps the same ones.
const MOST_IDS: usize = 4096;
/// An id in more places than this is no request's, and the first ones show that.
const MOST_PLACES: usize = 64;
/// An access log gives whole seconds, so even a quick request seems to take this long.
const SHORTEST_MOMENT: Duration = Duration::seconds(2);
/// In a short log every id is short-lived, so a moment is at most this part of it.
const MOMENTS_IN_LOG: f64 = 10.0;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Place {
    source: SourceId,
    component: Name,
    /// `None` where the source itself says that the id is a request's.
    cue: Option<String>,
}

/// Where and when one id was seen.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Seen {
    form: Form,
    span: Span,
    places: BTreeSet<Place>,
}

impl Seen {
    fn is_shared(&self) -> bool {
        let mut writers = self.places.iter().map(|place| (place.source, place.component));
        let first = writers.next();
        writers.any(|writer| Some(writer) != first)
    }

    fn cues(&self) -> BTreeSet<&str> {
        self.places.iter().filter_map(|place| place.cue.as_deref()).collect()
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Sightings(BTreeMap<Name, Seen>);

/// How many of the ids that follow one cue are of each kind.
#[derive(Default)]
struct Tally {
    of_requests: usize,
    lasting: usize,
    /// In one log only, at a time when others show requests.
    unshared: usize,
}

impl Sightings {
    fn would_keep(&self, id: Name) -> bool {
        self.0.len() < MOST_IDS || self.0.last_key_value().is_some_and(|(last, _)| id <= *last)
    }

    fn add(&mut self, id: Name, new: Seen) {
        let Some(seen) = self.0.get_mut(&id) else {
            self.0.insert(id, new);
            if self.0.len() > MOST_IDS {
                self.0.pop_last();
            }
            return;
        };
        seen.span = seen.span.union(new.span);
        seen.places.extend(new.places);
        while seen.places.len() > MOST_PLACES {
            seen.places.pop_last();
        }
    }

    /// The ids of requests, if there are any, and the sources that have them without a name.
    pub fn judge(&self) -> Option<(RecurringIds, BTreeSet<SourceId>)> {
        let whole = self.0.values().map(|seen| seen.span).reduce(Span::union)?;
        let share = Duration::from_millis_f64(whole.length().as_millis_f64() / MOMENTS_IN_LOG);
        let moment = share.clamp(SHORTEST_MOMENT, MINUTE);
        let is_brief = |seen: &Seen| seen.span.length() <= moment;

        let mut by_form = BTreeMap::<Form, Vec<&Seen>>::new();
        for seen in self.0.values() {
            if is_brief(seen) && seen.is_shared() && !seen.cues().is_empty() {
                by_form.entry(seen.form).or_default().push(seen);
            }
        }
        let (form, requests) = by_form.into_iter().max_by_key(|(_, ids)| ids.len())?;
        let active = requests.iter().map(|seen| seen.span).reduce(Span::union)?;

        let of_form = || self.0.values().filter(|seen| seen.form == form);
        let mut tallies = BTreeMap::<&str, Tally>::new();
        for seen in of_form() {
            for cue in seen.cues() {
                let tally = tallies.entry(cue).or_default();
                if !is_brief(seen) {
                    tally.lasting += 1;
                } else if seen.is_shared() {
                    tally.of_requests += 1;
                } else if active.touches(seen.span) {
                    tally.unshared += 1;
                }
            }
        }

        let mut ids = RecurringIds { form, cues: Vec::new(), other_cues: Vec::new() };
        let mut most_requests = 0;
        for (cue, tally) in tallies {
            if tally.is_of_requests() {
                ids.cues.push(cue.to_owned());
                most_requests = most_requests.max(tally.of_requests);
            } else if tally.lasting > 0 || tally.unshared >= FEWEST_IDS {
                ids.other_cues.push(cue.to_owned());
            }
        }
        let places = of_form().flat_map(|seen| &seen.places);
        let cued = places.filter(|place| place.cue.iter().any(|cue| ids.cues.contains(cue)));
        let sources = cued.map(|place| place.source).collect();
        (most_requests >= form.needed_to_recur()).then_some((ids, sources))
    }
}

impl Tally {
    /// Many a user comes only once, so it takes far more brief ids than lasting ones.
    fn is_of_requests(&self) -> bool {
        const BRIEF_FOR_EACH_LASTING: usize = 10;
        self.of_requests > self.lasting * BRIEF_FOR_EACH_LASTING
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SightIds;

impl Job for SightIds {
    type Output = Sightings;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<Sightings> {
        let dialect = &block.layout.dialect;
        let mut sightings = Sightings::default();
        let mut named_id = String::new();
        for at in 0..block.len() {
            let Some(time) = block.index.time(at) else { continue };
            let record = block.record(at)?;
            let mut note = |cue: Option<&str>, word: &str| {
                let Some(form) = Form::of(word) else { return Ok(()) };
                let id = Name::of(word);
                if sightings.would_keep(id) {
                    let component = Name::of(&block.component(at)?);
                    let source = block.place.source;
                    let place = Place { source, component, cue: cue.map(str::to_owned) };
                    sightings.add(id, Seen { form, span: Span::at(time), places: [place].into() });
                }
                Ok(())
            };
            if dialect.has_requests {
                request_id::read(dialect, record.format, record.text, &mut named_id);
                note(None, &named_id)?;
            } else {
                for (cue, word) in cued_words(first_line(record.text)) {
                    note(Some(cue), word)?;
                }
            }
        }
        Ok(sightings)
    }

    fn merge(&self, into: &mut Sightings, part: Sightings) {
        for (id, seen) in part.0 {
            into.add(id, seen);
        }
    }
}
