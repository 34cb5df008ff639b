//! Who is to blame for an episode.
//!
//! Each party has a case, with the grounds for suspecting it. A party whose own calls failed is a
//! victim, and that weakens what others say against it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::changes::Change;
use super::episode::{Episode, STOP, STRAIN, Silence};
use super::floods::{self, Surge};
use super::parties::{Directory, Party};
use crate::engine::analysis::complaints::{Outcome, Sort};
use crate::engine::analysis::findings::{Finding, distinct};
use crate::engine::analysis::signals::Run;
use crate::engine::base::time::Duration;

/// Why a party is suspected, from the weakest ground to the strongest.
#[derive(Clone, Copy)]
pub enum Ground<'e> {
    /// It passed failures on, or had calls fail without saying to whom.
    Involved(&'e Change<'e>),
    /// So many percent of its records were slow.
    Slow(&'e Change<'e>, u64),
    Strained(&'e Run),
    Silent(&'e Silence),
    Intervention(&'e Run),
    OwnErrors(&'e Change<'e>),
    /// Another's calls to it failed.
    Accused(&'e Change<'e>),
    /// It was started so many times, of which this is the first.
    Restarts(&'e Run, u64),
    Trouble(&'e Run),
    Crash(&'e Finding),
    Surge(&'e Surge),
    Refused(&'e Change<'e>),
    Misuse(&'e Run),
}

impl Ground<'_> {
    /// Only the order of the sums matters.
    pub fn weight(self) -> u64 {
        match self {
            Self::Involved(_) => 10,
            Self::Slow(_, percent) => 15 + percent.min(100) / 5,
            Self::Strained(_) | Self::Silent(_) => 25,
            // One that gives a version says most.
            Self::Intervention(run) => 30 + u64::from(has_version(&run.detail)),
            Self::OwnErrors(change) if change.complaint.exception.is_some() => 55,
            Self::OwnErrors(change) if change.complaint.sort == Sort::Error => 35,
            Self::OwnErrors(_) => 20,
            // A proxy names the server of every request, whoever is at fault.
            Self::Accused(change) if is_relayed(change) => 20,
            Self::Accused(_) => 70,
            Self::Restarts(..) => 100,
            Self::Trouble(_) | Self::Crash(_) => 120,
            Self::Surge(_) => 200,
            Self::Refused(_) => 210,
            Self::Misuse(_) => 220,
        }
    }

    pub fn is_of_client(self) -> bool {
        matches!(self, Self::Surge(_) | Self::Refused(_) | Self::Misuse(_))
    }
}

#[derive(Default)]
pub struct Case<'e> {
    pub component: String,
    /// The strongest of each sort, and the strongest of all first.
    pub grounds: Vec<Ground<'e>>,
    /// The weight of the grounds against each of its instances. That of all together is under "".
    by_instance: BTreeMap<String, u64>,
    /// How many of its calls to each other party failed.
    pub callees: BTreeMap<String, u64>,
    score: u64,
}

impl<'e> Case<'e> {
    fn add(&mut self, instance: &str, ground: Ground<'e>, count: u64) {
        *self.by_instance.entry(instance.to_owned()).or_default() += ground.weight() * count;
        let is_alike =
            |known: &Ground| std::mem::discriminant(known) == std::mem::discriminant(&ground);
        match self.grounds.iter_mut().find(|known| is_alike(known)) {
            Some(known) if known.weight() < ground.weight() => *known = ground,
            Some(_) => {}
            None => self.grounds.push(ground),
        }
        self.grounds.sort_by_key(|ground| Reverse(ground.weight()));
    }

    /// The one instance that nearly all the grounds are against.
    fn sole_instance(&self) -> Option<&str> {
        let named = self.by_instance.iter().filter(|(name, _)| !name.is_empty());
        let all: u64 = named.clone().map(|(_, weight)| weight).sum();
        let (name, most) = named.max_by_key(|(_, weight)| **weight)?;
        (most * 100 >= all * SOLE_PERCENT).then_some(name)
    }

    fn has(&self, is_wanted: impl Fn(&Ground) -> bool) -> bool {
        self.grounds.iter().any(is_wanted)
    }
}

/// A store that logs slow work has spent that time itself.
const SLOW_STORE_BONUS: u64 = 20;
const ONE_START: Duration = Duration::seconds(4);
/// A deploy and its rollback are two.
const LEAST_RESTARTS: u64 = 3;
const SOLE_PERCENT: u64 = 85;
/// What is left of the grounds against a victim.
const VICTIM_PERCENT: u64 = 25;

pub struct Verdict<'e> {
    /// Each name with its case, the likeliest first. There is at least one.
    pub suspects: Vec<(String, Case<'e>)>,
    /// Those that suffered, from the nearest to the suspect to the farthest.
    pub victims: Vec<String>,
    /// It accounts for whatever else went wrong at its time.
    pub explains_all: bool,
}

struct Court<'e> {
    directory: &'e Directory<'e>,
    cases: BTreeMap<String, Case<'e>>,
}

pub fn judge<'e>(directory: &'e Directory, episode: &'e Episode) -> Option<Verdict<'e>> {
    let mut court = Court { directory, cases: BTreeMap::new() };
    for change in episode.main_changes() {
        court.hear_change(episode, change);
    }
    court.hear_rules(episode);
    court.hear_circumstances(episode);
    court.decide(episode)
}

impl<'e> Court<'e> {
    fn case(&mut self, component: &str) -> &mut Case<'e> {
        let new = || Case { component: component.to_owned(), ..Case::default() };
        self.cases.entry(component.to_owned()).or_insert_with(new)
    }

    fn charge(&mut self, party: &Party, ground: Ground<'e>, count: u64) {
        self.case(&party.component).add(&party.instance, ground, count);
    }

    fn hear_change(&mut self, episode: &Episode, change: &'e Change<'e>) {
        let (complaint, count) = (change.complaint, change.tally.count);
        let writer = Party::new(&complaint.about.component, &complaint.about.instance);
        if let Some(client) = floods::refused_client(change) {
            self.charge(&Party::new(&client.to_string(), ""), Ground::Refused(change), count);
        }
        let callee = complaint.callee.as_ref().and_then(|callee| self.directory.resolve(callee));
        if let Some(callee) = callee.filter(|callee| callee.component != writer.component) {
            self.charge(&callee, Ground::Accused(change), count);
            *self.case(&writer.component).callees.entry(callee.component).or_default() += count;
            self.charge(&writer, Ground::Involved(change), count);
            return;
        }
        let ground = match complaint.sort {
            Sort::Slow => Ground::Slow(change, self.percent_slow(episode, change)),
            // A store's timeouts and broken connections are those of its clients.
            _ if complaint.callee.is_some() => Ground::Involved(change),
            _ if complaint.status.is_some() && complaint.exception.is_none() => {
                Ground::Involved(change)
            }
            _ => Ground::OwnErrors(change),
        };
        self.charge(&writer, ground, count);
    }

    /// A caller is slow only in the requests that need the slow callee.
    fn percent_slow(&self, episode: &Episode, change: &Change) -> u64 {
        let source = change.complaint.source;
        let in_source = episode.changes.iter().filter(|other| other.complaint.source == source);
        let slow: u64 = in_source.map(|other| other.tally.count).sum();
        let buckets = self.directory.facts.activities.of_source(source);
        let during = buckets.iter().filter(|(_, bucket)| bucket.ends.span().touches(episode.span));
        slow * 100 / during.map(|(_, bucket)| bucket.records).sum::<u64>().max(1)
    }

    fn hear_rules(&mut self, episode: &'e Episode) {
        for run in &episode.troubles {
            let writer = writer_of(run);
            let named = run.keys.ranked().first().map(|name| self.directory.resolve_name(name));
            match named.filter(|party| party.component != writer.component) {
                Some(party) => {
                    *self
                        .case(&writer.component)
                        .callees
                        .entry(party.component.clone())
                        .or_default() += run.count;
                    self.charge(&party, Ground::Trouble(run), run.count);
                }
                None if run.is(&STRAIN) => self.charge(&writer, Ground::Strained(run), run.count),
                None => self.charge(&writer, Ground::Trouble(run), run.count),
            }
        }
        for run in &episode.misuses {
            self.charge(&Party::new(run.subject.as_str(), ""), Ground::Misuse(run), run.count);
        }
    }

    fn hear_circumstances(&mut self, episode: &'e Episode) {
        for surge in &episode.surges {
            self.charge(&Party::new(&surge.client.to_string(), ""), Ground::Surge(surge), 1);
        }
        for crash in &episode.crashes {
            let instance = crash.site.instances.first().map_or("", String::as_str);
            let party = Party::new(crash.components.first().map_or("", String::as_str), instance);
            self.charge(&party, Ground::Crash(crash), crash.count);
        }
        for run in &episode.interventions {
            self.charge(&writer_of(run), Ground::Intervention(run), 1);
            let is_same =
                |other: &&&Run| other.is_of_same_process(run) && other.subject == run.subject;
            let starts =
                episode.interventions.iter().filter(is_same).map(|run| starts_in(run)).sum();
            if starts >= LEAST_RESTARTS && !run.is(&STOP) {
                self.charge(&writer_of(run), Ground::Restarts(run, starts), 1);
            }
        }
        for silence in &episode.silences {
            let writer = self.directory.writer_of(silence.source);
            self.charge(&writer, Ground::Silent(silence), silence.missing as u64);
        }
    }

    fn score(&self, case: &Case) -> u64 {
        let is_victim = !case.callees.is_empty();
        let weight = |ground: &Ground| match ground {
            Ground::Trouble(run) if run.component == case.component => ground.weight(),
            Ground::Crash(_) => ground.weight(),
            _ if is_victim => ground.weight() * VICTIM_PERCENT / 100,
            _ => ground.weight(),
        };
        let score: u64 = case.grounds.iter().map(weight).sum();
        // All else being equal, the deeper is the likelier.
        if self.directory.is_proxy(&case.component) {
            score / 2
        } else if self.directory.is_store(&case.component)
            && case.has(|one| matches!(one, Ground::Slow(..)))
        {
            score + SLOW_STORE_BONUS
        } else {
            score
        }
    }

    fn decide(mut self, episode: &Episode) -> Option<Verdict<'e>> {
        self.name_addresses();
        let scores: Vec<u64> = self.cases.values().map(|case| self.score(case)).collect();
        let mut cases: Vec<Case> = std::mem::take(&mut self.cases).into_values().collect();
        for (case, score) in cases.iter_mut().zip(scores) {
            case.score = score;
        }
        let first_complaint = |case: &Case| {
            let own = episode
                .changes
                .iter()
                .filter(|change| change.complaint.about.component == case.component);
            own.map(|change| change.tally.ends.first.id.time).min()
        };
        cases.sort_by_key(|case| (Reverse(case.score), first_complaint(case)));
        cases.retain(|case| !case.grounds.is_empty());

        let victims = self.victims(&cases, episode);
        let best = cases.first()?.score;
        cases.retain(|case| case.score * 3 >= best);
        let with_name = |case: Case<'e>| {
            let instance =
                case.sole_instance().filter(|_| self.directory.has_peers(&case.component));
            (instance.unwrap_or(&case.component).to_owned(), case)
        };
        let suspects = cases.into_iter().map(with_name).collect();
        Some(Verdict { suspects, victims, explains_all: self.directory.is_small() })
    }

    /// An address that no log claims is probably that of the one component which stopped or went
    /// silent without having said where it listens.
    fn name_addresses(&mut self) {
        let is_address = |name: &&String| name.contains(':') && !self.directory.has_log(name);
        let addresses: Vec<String> = self.cases.keys().filter(is_address).cloned().collect();
        let could_be_it = |case: &&Case| {
            case.callees.is_empty()
                && !self.directory.says_its_port(&case.component)
                && case.has(|one| {
                    matches!(one, Ground::Silent(_) | Ground::Intervention(_) | Ground::Crash(_))
                })
        };
        let candidates: Vec<&Case> = self.cases.values().filter(could_be_it).collect();
        let ([address], [owner]) = (&addresses[..], &candidates[..]) else { return };
        let owner = Party::new(&owner.component, "");
        for ground in self.cases[address].grounds.clone() {
            self.charge(&owner, ground, 0);
        }
    }

    /// Each comes after one that it called, if that is known, and proxies come last.
    fn victims(&self, cases: &[Case], episode: &Episode) -> Vec<String> {
        let mut chain: Vec<&String> =
            cases.first().map(|case| &case.component).into_iter().collect();
        let writers = episode.main_changes().map(|change| &change.complaint.about.component);
        let mut rest = distinct(writers.filter(|name| !chain.contains(name)));
        let is_in_small_system = self.directory.is_small();
        loop {
            let calls_one = |name: &String| {
                let case = cases.iter().find(|case| case.component == *name);
                case.is_some_and(|case| chain.iter().any(|known| case.callees.contains_key(*known)))
            };
            let affected =
                rest.iter().copied().filter(|name| is_in_small_system || calls_one(name));
            let next =
                affected.min_by_key(|name| (self.directory.is_proxy(name), !calls_one(name)));
            let Some(next) = next else { break };
            rest.retain(|name| *name != next);
            chain.push(next);
        }
        chain.into_iter().skip(1).cloned().collect()
    }
}

/// Workers that start together each say so, and in a tight loop one start follows another closely.
fn starts_in(run: &Run) -> u64 {
    if run.span.length() > ONE_START { run.count } else { 1 }
}

fn is_relayed(change: &Change) -> bool {
    let complaint = change.complaint;
    let gives_reason =
        complaint.callee.as_ref().is_some_and(|callee| callee.outcome != Outcome::Failed);
    complaint.status.is_some() && !gives_reason
}

fn has_version(text: &str) -> bool {
    let is_number = |part: &str| part.trim_start_matches('v').parse::<u16>().is_ok();
    text.split(' ').any(|word| word.split('.').count() == 3 && word.split('.').all(is_number))
}

fn writer_of(run: &Run) -> Party {
    let instance = if run.instances.len() == 1 { run.instances.names().next() } else { None };
    Party::new(&run.component, instance.unwrap_or_default())
}

/// Whether those that called it were kept waiting, rather than turned away.
pub fn kept_waiting(change: &Change) -> bool {
    let timed_out =
        change.complaint.callee.as_ref().is_some_and(|callee| callee.outcome == Outcome::TimedOut);
    timed_out || change.complaint.sort == Sort::Slow || change.complaint.status == Some(504)
}
