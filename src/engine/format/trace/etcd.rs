//! etcd's traces: a zap record whose message is `trace[N] OPERATION`, with `detail` and `steps`.

use super::{Step, Trace, Writer};
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::{Duration, Stamp};
use crate::engine::base::units::parse_elapsed;
use crate::engine::base::value::Raw;
use crate::engine::format::json::{Elements, Members};
use crate::engine::format::{Flow, Visit};

/// What follows `trace[N] `.
#[inline]
pub fn operation(message: &str) -> Option<&str> {
    let mut cursor = Cursor::new(message.strip_prefix("trace[")?);
    cursor.take_while(|byte| byte.is_ascii_digit());
    cursor.rest().strip_prefix("] ")
}

/// Visits the fields of `{range_begin:/a; response_count:1; }`. Any other text has none.
pub fn detail(text: &str, visit: &mut Visit) -> Flow {
    let pairs =
        text.strip_prefix('{').and_then(|text| text.strip_suffix("; }")).unwrap_or_default();
    pairs
        .split("; ")
        .filter_map(|pair| pair.split_once(':'))
        .try_for_each(|(key, value)| visit(key, Raw::bare(value)))
}

/// `object` is the JSON object that holds the record's fields.
pub fn parse(message: &str, object: &str) -> Option<Trace> {
    let name = operation(message)?.to_owned();
    let mut trace = Trace {
        name,
        writer: Writer::Etcd,
        total: Duration::ZERO,
        start_clock: None,
        steps: Vec::new(),
    };
    for (key, value) in Members::new(object) {
        match key {
            "duration" => trace.total = parse_elapsed(&value.to_text()).unwrap_or_default(),
            "start" => trace.start_clock = Stamp::from_value(value.text).map(|stamp| stamp.time),
            "steps" => {
                for text in Elements::new(value.text) {
                    // Steps have no clocks, so each is taken to follow the one before.
                    let offset = trace.steps.last().map_or(Duration::ZERO, Step::end);
                    trace.steps.extend(step(&text.to_text(), offset));
                }
            }
            _ => {}
        }
    }
    Some(trace)
}

/// `trace[N] 'MESSAGE' FIELDS (duration: 1ms)`.
fn step(text: &str, offset: Duration) -> Option<Step> {
    let (name, rest) = operation(text)?.strip_prefix('\'')?.split_once('\'')?;
    let (detail, duration) = rest.rsplit_once('(')?;
    let duration = parse_elapsed(duration.strip_prefix("duration: ")?.strip_suffix(')')?)?;
    Some(Step {
        name: name.to_owned(),
        detail: detail.trim().to_owned(),
        depth: 0,
        offset,
        duration,
        nested: false,
    })
}
