//! Reading the signals of one block.

use serde::{Deserialize, Serialize};

use super::components::Writers;
use super::run::RunBuilder;
use super::{
    Activities, BuildOutput, Endings, ErrorCounts, Pointer, Signal, SignalName, Signals,
    is_long_by_nature,
};
use crate::engine::analysis::complaints::{ClientSamples, Complaints};
use crate::engine::analysis::rules::RuleSet;
use crate::engine::analysis::{System, Understood};
use crate::engine::base::time::{Duration, MINUTE, NANOSECOND, SECOND, round_step};
use crate::engine::format::{ENOUGH, MORE};
use crate::engine::index::{Attempt, Bits, Block, Record};

/// An operation that took long for its source, and of which no system knows more.
pub static SLOW: SignalName = SignalName::new("slow");
/// A user who waits this long between two slow answers still feels one slowdown.
const SLOW_GAP: Duration = Duration::seconds(5);

/// What counts as long in one source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    /// An operation is slow from this duration on.
    pub slow: Duration,
    /// From this duration on it is a complaint, which counts only if such become more than usual.
    pub noticeable: Duration,
    /// The length of the buckets of its [`Activities`].
    pub step: Duration,
    /// Its [`Complaints`] are counted. They are not where a system knows better.
    pub has_complaints: bool,
}

impl Scale {
    /// Healthy latencies spread over less than an order of magnitude above their median.
    const SLOW_TIMES_MEDIAN: i64 = 10;
    /// Nobody notices a shorter wait.
    pub const NEVER_SLOW: Duration = Duration::millis(250);
    /// Everybody notices a longer one, even where it is the usual.
    const ALWAYS_SLOW: Duration = Duration::seconds(10);

    /// Enough to learn a usual rate from. A bucket still lasts from five seconds to a minute.
    const USUAL_BUCKETS: i64 = 300;
    /// Bounds the memory for a log of many months.
    const MOST_BUCKETS: i64 = 50_000;

    /// For a source that covers `length`, and whose operations take `median`.
    pub fn new(length: Duration, median: Duration) -> Self {
        let slow = (median * Self::SLOW_TIMES_MEDIAN).clamp(Self::NEVER_SLOW, Self::ALWAYS_SLOW);
        let usual_step = round_step(length, Self::USUAL_BUCKETS).clamp(5 * SECOND, MINUTE);
        Self {
            slow,
            noticeable: (slow / 2).max(Self::NEVER_SLOW),
            step: usual_step.max(length / Self::MOST_BUCKETS),
            has_complaints: false,
        }
    }
}

pub struct Collector<'a> {
    pub rules: &'a RuleSet,
    pub systems: &'a [&'a dyn System],
    pub scale: Scale,
}

impl Collector<'_> {
    pub fn collect(&self, block: &Block, selected: &Bits) -> Attempt<Signals> {
        if block.layout.is_build() {
            return Ok(Signals { builds: BuildOutput::of(block, selected)?, ..Signals::default() });
        }
        let mut matcher = self.rules.matcher(block, selected)?;
        let mut runs = RunBuilder::default();
        let mut writers = Writers::new(block);
        for at in selected.iter() {
            let record = block.record(at)?;
            let duration = block.index.duration(at);
            let time_is = block.index.time_is(at);
            let mut note = |signal: Signal| {
                let about = signal.about.as_ref().unwrap_or_else(|| writers.of(at));
                runs.add(&signal, about, Pointer::to(block, at), duration, time_is);
            };
            let understood = match duration {
                Some(duration) => self.read_timed(&record, duration, &mut note),
                None => Understood::Nothing,
            };
            if understood != Understood::Everything {
                matcher.read(&record, at, &mut note)?;
            }
        }
        let activities = Activities::of(block, selected, self.scale.step.max(NANOSECOND));
        let mut signals = Signals {
            runs: runs.finish(),
            activities,
            errors: ErrorCounts::of(block, selected)?,
            endings: Endings::of(block, selected)?,
            ..Signals::default()
        };
        if self.scale.has_complaints {
            signals.complaints = Complaints::of(block, selected, self.scale)?;
            signals.clients = ClientSamples::of(block, selected, self.scale.step)?;
        }
        Ok(signals)
    }

    fn read_timed(
        &self,
        record: &Record,
        duration: Duration,
        note: &mut dyn FnMut(Signal),
    ) -> Understood {
        let is_slow = duration >= self.scale.slow;
        for system in self.systems {
            let understood = system.read_timed(record, is_slow, note);
            if understood != Understood::Nothing {
                return understood;
            }
        }
        // One slow request has many slow spans. `requests` finds the one whose time is its own.
        if is_slow && !record.format.has_spans() && !is_long_by_nature(record) {
            note(Signal { client: &client(record), ..slow_operation(record) });
        }
        Understood::Duration
    }
}

/// The [`SLOW`] signal of `record`, still without who waited for what.
pub fn slow_operation<'a>(record: &Record<'a>) -> Signal<'a> {
    Signal { detail: record.message(), ..Signal::new(&SLOW, SLOW_GAP) }
}

/// Who asked for an operation: its program if the record names one, or else its address.
fn client(record: &Record) -> String {
    let mut client = String::new();
    let _ = record.fields(&mut |name, value| match name {
        "user-agent" | "userAgent" if !value.text.is_empty() => {
            client_of_agent(value.text).clone_into(&mut client);
            ENOUGH
        }
        "client" if client.is_empty() => {
            client.push_str(value.text);
            MORE
        }
        _ => MORE,
    });
    client
}

/// `curl/8.5.0 (x86_64)` is `curl`.
pub fn client_of_agent(user_agent: &str) -> &str {
    user_agent.split(['/', ' ']).next().unwrap_or(user_agent)
}
