//! A source's first lines as they would be read with other settings, before those are applied.

use std::rc::Rc;

use super::{Scope, Session, Setup, Snapshot};
use crate::engine::base::Result;
use crate::engine::base::level::Level;
use crate::engine::base::time::settle::{self, ClockContext, Hints};
use crate::engine::base::time::{Duration, Instant, Resolver};
use crate::engine::format::{self, Dialect, FormatId, Header, MORE};
use crate::engine::input::settings::Settings;
use crate::engine::query::jobs::Rows;
use crate::engine::query::{Query, edit};

const LINES: usize = 6;
const RECORD_BYTES: usize = 2000;

/// What a line says that starts a record.
pub struct PreviewedLine {
    /// The name of the format that reads it.
    pub format: String,
    pub time: Option<Instant>,
    pub level: Option<Level>,
    pub duration: Option<Duration>,
    pub message: String,
    pub fields: Vec<(String, String)>,
}

pub async fn first_lines(
    session: &Session,
    snapshot: Rc<Snapshot>,
    source: &str,
) -> Result<Vec<String>> {
    let query = format!("{} record<={LINES}", edit::equals("source", &source.into()));
    let view = session.view(&Scope::all(snapshot), &Query::parse(&query)?).await?;
    let rows = view.rows(session, 0..LINES as u64, Rows::clipped_to(RECORD_BYTES)).await?;
    let lines = rows.iter().flat_map(|row| row.raw.lines());
    Ok(lines.take(LINES).map(str::to_owned).collect())
}

/// Times without a year or a date, and none in `settings`, are put near `latest`.
pub fn read(
    lines: &[String],
    settings: &Settings,
    setup: &Setup,
    latest: Instant,
) -> Result<Vec<Option<PreviewedLine>>> {
    let lines: Vec<&str> = lines.iter().map(String::as_str).collect();
    let dialect = format::detect(&lines, settings.format_choice(), &setup.formats, false)?.dialect;
    let headers: Vec<_> = lines.iter().map(|line| dialect.header("", line)).collect();

    // As in a real reading, a first pass finds out what the times leave unsaid.
    let context = ClockContext {
        chosen: settings.clock(),
        default_year: None,
        default_zone: None,
        others: &[],
        modified: latest,
    };
    let hints = Hints::default();
    let mut resolver = Resolver::new(settle::first_clock(&hints, &context));
    for stamp in headers.iter().flatten().filter_map(|(_, header)| header.stamp) {
        resolver.resolve(stamp, None);
    }
    let settled = settle::settle(&[&resolver.notes], &hints, &context);

    let mut resolver = Resolver::new(settled.clocks[0]);
    let mut previewed = Vec::new();
    for (line, header) in lines.iter().zip(headers) {
        previewed
            .push(header.map(|(id, header)| describe(line, &dialect, id, header, &mut resolver)));
    }
    Ok(previewed)
}

fn describe(
    line: &str,
    dialect: &Dialect,
    id: FormatId,
    header: Header,
    resolver: &mut Resolver,
) -> PreviewedLine {
    let format = dialect.format(id);
    let mut fields: Vec<(String, String)> = Vec::new();
    let _ = format.fields(line, &mut |name, value| {
        if !format::is_header_key(name) && fields.iter().all(|(known, _)| known != name) {
            fields.push((name.to_owned(), value.to_text().into_owned()));
        }
        MORE
    });
    PreviewedLine {
        format: dialect.name(id).to_owned(),
        time: header.stamp.and_then(|stamp| resolver.resolve(stamp, None)),
        level: header.level,
        duration: header.duration,
        message: format.message(line).into_owned(),
        fields,
    }
}
