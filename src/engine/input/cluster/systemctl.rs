//! What `systemctl status` prints of one unit: its state, and the last lines of its journal.

use chrono::{Datelike, NaiveDateTime};
use serde_json::json;

use super::model::{Contents, Health, Name, Object};
use super::outline::{Line, Outline};
use super::when::When;
use crate::engine::base::time::{Duration, Instant, Stamp};
use crate::engine::format::Dialect;

/// The journal may start with the unit's earlier runs, but hardly this long before.
const HALF_A_YEAR: Duration = Duration::days(183);

/// The unit whose status starts with the first of `lines`, as in `● kubelet.service - …`.
pub fn unit<'t>(lines: &[Line<'t>]) -> Option<&'t str> {
    let [(_, first), (_, second), ..] = lines else { return None };
    if !second.trim_start().starts_with("Loaded: ") {
        return None;
    }
    first.split(' ').take(2).find(|word| word.contains('.'))
}

/// Reads the status of `unit` that `lines` start with, and returns how many it has.
pub fn read(unit: &str, lines: &[Line], contents: &mut Contents) -> usize {
    let details = lines[1..].iter().take_while(|(_, line)| is_detail(line));
    let (own, later) = lines.split_at(1 + details.count());
    let active = own.iter().find_map(|(_, line)| line.trim_start().strip_prefix("Active: "));
    // As in `failed (Result: exit-code) since Fri 2025-03-07 09:15:02 UTC; 5min ago`.
    let active = active.unwrap_or_default();
    let (state, since) = active.split_once(" since ").unwrap_or((active, ""));
    let since = since.split(';').next().unwrap_or_default();
    let word = state.split(' ').next().unwrap_or_default();
    let mut object = Object {
        name: Name::new("unit", "", unit),
        since: When::parse(since),
        state: word.to_owned(),
        note: state[word.len()..].trim().to_owned(),
        health: Health::of(word == "active"),
        text: Outline(own).text(),
        ..Object::default()
    };

    let mut taken = own.len();
    for (number, line) in later {
        if let Some(entry) = JournalLine::parse(line) {
            object.node = entry.host.to_owned();
            let record = entry.to_record(object.name.component(), Stamp::from_value(since));
            contents.other_lines.push((*number, record.unwrap_or_else(|| (*line).to_owned())));
        } else if !line.trim().is_empty() {
            break;
        }
        taken += 1;
    }
    contents.objects.push((lines[0].0, object));
    taken
}

/// The keys are lined up on their right, so only the longest is not indented.
fn is_detail(line: &str) -> bool {
    let is_indented = line.starts_with(' ') && !line.trim().is_empty();
    is_indented || line.starts_with("TriggeredBy: ")
}

/// `Mar 07 09:15:02 worker-2 kubelet[812]: …`.
struct JournalLine<'t> {
    time: &'t str,
    host: &'t str,
    program: &'t str,
    message: &'t str,
}

impl<'t> JournalLine<'t> {
    fn parse(line: &'t str) -> Option<Self> {
        let (time, rest) = line.split_at_checked("Mar 07 09:15:02".len())?;
        let (host, rest) = rest.strip_prefix(' ')?.split_once(' ')?;
        let (program, message) = rest.split_once(": ")?;
        (time.matches(':').count() == 2).then_some(Self { time, host, program, message })
    }

    /// A line of a JSON log. Its year and its zone are those of the unit's state.
    fn to_record(&self, component: &str, since: Option<Stamp>) -> Option<String> {
        let local_since = since?.wall_clock()?;
        let offset = local_since - since?.instant()?;
        let year = local_since.to_date_time().year();
        let mut readings = [year, year + 1].into_iter().filter_map(|year| self.local_time(year));
        let local = readings.find(|time| *time > local_since - HALF_A_YEAR)?;

        let header = Dialect::default().header("", self.message);
        let level = header.and_then(|(_, header)| header.level);
        let record = json!({
            "time": (local - offset).to_string(),
            "level": level.map_or("info", |level| level.name()),
            "message": self.message,
            "program": self.program,
            "host": self.host,
            "@component": component,
        });
        Some(record.to_string())
    }

    fn local_time(&self, year: i32) -> Option<Instant> {
        let text = format!("{year} {}", self.time);
        let time = NaiveDateTime::parse_from_str(&text, "%Y %b %d %H:%M:%S").ok()?;
        Instant::from_epoch(time.and_utc().timestamp(), 0)
    }
}
