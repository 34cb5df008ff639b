//! Which wrappers a source has, from the outermost in.

use std::collections::{BTreeMap, BTreeSet};

use super::group::{Streams, program};
use super::layer::{Line, Lines};
use super::{Peeled, Wrapper};
use crate::engine::base::Result;
use crate::engine::base::scan::is_blank;
use crate::engine::base::time::Date;
use crate::engine::format::syslog::{self, SyslogLine};
use crate::engine::format::{self, DefinedFormat, Detection, Dialect, stack};
use crate::engine::input::Text;
use crate::engine::input::settings::Settings;

/// More than any real pipeline stacks.
const MOST_LAYERS: usize = 5;
/// Wrappers are on every line, so a few lines tell.
const SAMPLE_LINES: usize = 60;
/// Wrapped lines often have times of their own, so more headers are asked for than in a bare file.
const MOST_LINES_PER_HEADER: usize = 5;

// Shares of the sample's lines, in percent.
const MOST: usize = 50;
const NEARLY_ALL: usize = 95;
/// A second header after a time is so rare in a bare log that these are enough.
const MANY: usize = 30;

/// The particular comes before the general.
const CANDIDATES: [Wrapper; 13] = [
    Wrapper::Cri,
    Wrapper::Docker,
    Wrapper::Journald,
    Wrapper::GoogleCloud,
    Wrapper::CloudWatch,
    Wrapper::SternJson,
    Wrapper::KubectlPrefix,
    Wrapper::GithubJob,
    Wrapper::Compose,
    Wrapper::Syslog,
    Wrapper::Timestamp,
    Wrapper::Stern { namespace: false },
    Wrapper::Stern { namespace: true },
];

pub fn detect(
    sample: &Text,
    settings: &Settings,
    own_formats: &[DefinedFormat],
) -> Result<(Vec<Wrapper>, Streams, Detection)> {
    let mut wrappers = Vec::new();
    let mut lines = Lines::of(sample);
    while !settings.takes_lines_as_they_are()
        && wrappers.len() < MOST_LAYERS
        && let Some(wrapper) = outermost(&lines, own_formats)
        && !wrappers.contains(&wrapper)
    {
        lines = lines.peel(&wrapper);
        wrappers.push(wrapper);
    }

    let any_format = formats_inside(&lines, own_formats);
    let texts: Vec<&str> = lines.lines.iter().map(|line| record_text(line, &any_format)).collect();
    let has_syslog = wrappers.contains(&Wrapper::Syslog);
    let detection = format::detect(&texts, settings.format_choice(), own_formats, has_syslog)?;
    let streams = if wrappers.is_empty() {
        Streams::default()
    } else {
        streams(&lines, &detection.dialect, &wrappers)
    };
    Ok((wrappers, streams, detection))
}

/// For the lines within a wrapper that is a format itself. No others need to be told apart.
fn formats_inside(lines: &Lines, own_formats: &[DefinedFormat]) -> Dialect {
    let inside = lines.lines.iter().filter(|line| line.whole.is_some());
    let texts: Vec<&str> = inside.map(|line| &*line.text).collect();
    Dialect::for_any_of(&texts, own_formats)
}

/// What a line will be in its record: it keeps a wrapper that is a format, unless it has a header
/// of its own or continues one.
fn record_text<'l>(line: &'l Line, dialect: &Dialect) -> &'l str {
    let stands_unwrapped =
        || dialect.header("", &line.text).is_some() || stack::surely_continues(&line.text);
    match &line.whole {
        Some((whole, _)) if !stands_unwrapped() => whole,
        _ => &line.text,
    }
}

fn streams(lines: &Lines, dialect: &Dialect, wrappers: &[Wrapper]) -> Streams {
    #[derive(Default)]
    struct Counts {
        lines: usize,
        headers: usize,
    }

    let mut by_program = BTreeMap::<&str, Counts>::new();
    for line in &lines.lines {
        // A header may be indented like a stack's frame, as where Zabbix pads its process id.
        let header = dialect.header("", &line.text);
        if is_blank(line.text.as_bytes()) || (header.is_none() && stack::continues(&line.text)) {
            continue;
        }
        let counts = by_program.entry(program(&lines.labels[line.labels as usize])).or_default();
        counts.lines += 1;
        if header.is_some_and(|(id, _)| dialect.format(id).runs_on()) {
            counts.headers += 1;
        }
    }
    let is_headed = |counts: &Counts| counts.headers * MOST_LINES_PER_HEADER >= counts.lines;
    Streams {
        headed: by_program
            .iter()
            .map(|(name, counts)| ((*name).to_owned(), is_headed(counts)))
            .collect(),
        others_headed: dialect.headed && !wrappers.iter().any(Wrapper::is_format),
    }
}

fn outermost(lines: &Lines, own_formats: &[DefinedFormat]) -> Option<Wrapper> {
    let texts = lines.lines.iter().map(|line| &*line.text);
    let sample: Vec<&str> =
        texts.filter(|text| !is_blank(text.as_bytes())).take(SAMPLE_LINES).collect();
    let mut candidates = CANDIDATES.into_iter().chain(margin(&sample));
    candidates.find(|wrapper| Trial::new(wrapper, &sample, own_formats).fits())
}

/// The indentation, quotation mark or bullet that every line starts with.
fn margin(lines: &[&str]) -> Option<Wrapper> {
    let first = lines.first()?;
    let mut margin = &first[..first.len() - first.trim_start_matches([' ', '\t', '>', '*']).len()];
    while !lines.iter().all(|line| line.starts_with(margin) || *line == margin.trim_end()) {
        margin = &margin[..margin.len() - 1];
    }
    margin.ends_with([' ', '\t']).then(|| Wrapper::Margin(margin.to_owned()))
}

/// One wrapper, tried on the lines of a sample.
struct Trial<'a> {
    wrapper: &'a Wrapper,
    lines: &'a [&'a str],
    /// The lines that it fits, and what is inside each.
    peeled: Vec<(&'a str, Peeled<'a>)>,
    /// The lines that should have it, and do not.
    misfits: usize,
    any_format: Dialect,
}

impl<'a> Trial<'a> {
    fn new(wrapper: &'a Wrapper, lines: &'a [&'a str], own_formats: &[DefinedFormat]) -> Self {
        let mut peeled = Vec::new();
        let mut misfits = 0;
        for line in lines {
            match wrapper.peel(line) {
                Some(inner) => peeled.push((*line, inner)),
                // Stack traces and a tool's own remarks often come unwrapped.
                None if stack::continues(line) || line.starts_with(['-', '+']) => {}
                None => misfits += 1,
            }
        }
        let mut trial = Self { wrapper, lines, peeled, misfits, any_format: Dialect::default() };
        if trial.fits_most() {
            let inside = trial.peeled.iter().map(|(_, inner)| &*inner.text);
            let texts: Vec<&str> = inside.chain(lines.iter().copied()).collect();
            trial.any_format = Dialect::for_any_of(&texts, own_formats);
        }
        trial
    }

    fn fits_most(&self) -> bool {
        !self.peeled.is_empty() && self.peeled.len() >= self.misfits * 2
    }

    fn fits(&self) -> bool {
        if !self.fits_most() {
            return false;
        }
        // The start of a bare log's line could pass for one of these three.
        match self.wrapper {
            Wrapper::Stern { .. } | Wrapper::Timestamp if self.is_of_defined_format() => false,
            Wrapper::Stern { namespace } => self.is_stern(*namespace),
            Wrapper::Syslog => self.is_syslog(),
            Wrapper::Timestamp => self.is_timestamp(),
            _ => true,
        }
    }

    /// Of the lines that it fits. `test` is given a whole line, and the text inside it.
    fn percent(&self, test: impl Fn(&str, &str) -> bool) -> usize {
        let passing = self.peeled.iter().filter(|(line, inner)| test(line, &inner.text));
        passing.count() * 100 / self.peeled.len()
    }

    fn is_of_defined_format(&self) -> bool {
        self.percent(|line, _| self.any_format.defined_header(line).is_some()) >= MOST
    }

    fn has_header(&self, text: &str) -> bool {
        self.any_format.header("", text).is_some() || Wrapper::Timestamp.peel(text).is_some()
    }

    fn percent_with_log_inside(&self) -> usize {
        self.percent(|_, inner| self.has_header(inner) || stack::surely_continues(inner))
    }

    fn is_stern(&self, has_namespace: bool) -> bool {
        // It announces each container as `+ [NAMESPACE] POD › CONTAINER`.
        let announcement =
            self.lines.iter().find_map(|line| line.strip_prefix("+ ")?.split_once(" › "));
        if let Some((names, _)) = announcement {
            return names.contains(' ') == has_namespace;
        }
        self.percent_with_log_inside() >= MOST
            && self.percent(|line, _| self.has_header(line)) < MOST
    }

    fn is_timestamp(&self) -> bool {
        if self.percent_with_log_inside() >= MANY
            || self.percent(|_, inner| is_wrapped(inner)) >= MOST
        {
            return true;
        }
        // kubectl and Docker write nine digits, and GitHub seven. So do some loggers, but a level
        // follows theirs.
        let has_level = |line: &str| {
            self.any_format.header("", line).is_some_and(|(_, header)| header.level.is_some())
        };
        self.percent(|line, _| matches!(fraction_digits(line), 7 | 9)) >= NEARLY_ALL
            && self.percent(|line, _| has_level(line)) < MOST
    }

    /// Many a sentence after a time could pass for a host and a tag, so the source as a whole must
    /// look the part.
    fn is_syslog(&self) -> bool {
        let has_priority = self.lines.iter().any(|line| line.starts_with('<'));
        if has_priority {
            return true;
        }
        let parsed: Vec<SyslogLine> =
            self.lines.iter().filter_map(|line| syslog::parse(line)).collect();
        let most = |test: fn(&SyslogLine) -> bool| {
            parsed.iter().filter(|line| test(line)).count() * 2 > parsed.len()
        };
        let hosts: BTreeSet<&str> = parsed.iter().map(|line| line.host).collect();
        let hosts_recur = hosts.len() <= 2 + parsed.len() / 2;
        if !most(|line| !line.unit.is_empty()) || !(hosts_recur || most(has_pid)) {
            return false;
        }
        if most(|line| matches!(line.stamp.date, Date::MonthDay(..))) {
            return true;
        }
        // Any logger may write an ISO time, so that takes a further sign.
        let has_iso_times = self.lines.iter().any(|line| line.as_bytes().get(10) == Some(&b'T'));
        has_iso_times
            && (self.percent_with_log_inside() >= MOST
                || parsed.iter().any(has_pid)
                || most(|line| line.unit == "kernel"))
    }
}

fn is_wrapped(text: &str) -> bool {
    [Wrapper::KubectlPrefix, Wrapper::Docker].iter().any(|wrapper| wrapper.peel(text).is_some())
}

/// Of the ISO time that `line` starts with.
fn fraction_digits(line: &str) -> usize {
    let fraction = line.get("2025-03-07T09:15:02.".len()..).unwrap_or_default();
    fraction.bytes().take_while(u8::is_ascii_digit).count()
}

fn has_pid(line: &SyslogLine) -> bool {
    !line.pid.is_empty() && line.pid.bytes().all(|byte| byte.is_ascii_digit())
}
