//! Which wrappers a source has, from the outermost in.

use std::collections::{BTreeMap, BTreeSet};

use super::group::{Streams, program};
use super::layer::Lines;
use super::{Peeled, Wrapper};
use crate::engine::base::Result;
use crate::engine::base::scan::is_blank;
use crate::engine::base::time::Date;
use crate::engine::format::{self, Detection, Dialect, FormatId, stack, syslog};
use crate::engine::input::Text;
use crate::engine::input::settings::Settings;

const MOST_LAYERS: usize = 5;
/// Wrappers are on every line, so a few lines tell.
const LINES: usize = 60;

pub fn detect(sample: &Text, settings: &Settings) -> Result<(Vec<Wrapper>, Streams, Detection)> {
    let (mut wrappers, mut lines) = (Vec::new(), Lines::of(sample));
    // A user's expression was written for the lines as they see them, and "plain" means what it says.
    let untouched =
        settings.custom.is_some() || settings.format.as_deref() == Some(FormatId::PLAIN.name());
    while !untouched
        && wrappers.len() < MOST_LAYERS
        && let Some(wrapper) = outermost(&lines).filter(|wrapper| !wrappers.contains(wrapper))
    {
        lines = lines.peel(&wrapper);
        wrappers.push(wrapper);
    }
    let strict = Dialect::default();
    let texts = lines.lines.iter().map(|line| match &line.whole {
        Some((whole, _))
            if strict.header("", &line.text).is_none() && !stack::surely_continues(&line.text) =>
        {
            &**whole
        }
        _ => &*line.text,
    });
    let detection = format::detect(
        &texts.collect::<Vec<_>>(),
        settings.format_choice(),
        wrappers.contains(&Wrapper::Syslog),
    )?;
    let streams = if wrappers.is_empty() {
        Streams::default()
    } else {
        streams(&lines, &detection.dialect, &wrappers)
    };
    Ok((wrappers, streams, detection))
}

fn streams(lines: &Lines, dialect: &Dialect, wrappers: &[Wrapper]) -> Streams {
    let mut counts = BTreeMap::<&str, (usize, usize)>::new();
    for line in lines
        .lines
        .iter()
        .filter(|line| !is_blank(line.text.as_bytes()) && !stack::continues(&line.text))
    {
        let (headers, all) =
            counts.entry(program(&lines.labels[line.labels as usize])).or_default();
        *headers += usize::from(dialect.header("", &line.text).is_some_and(|(id, _)| id.runs_on()));
        *all += 1;
    }
    // Wrapped lines often have times of their own, so more is asked here than of a bare file.
    let headed =
        counts.into_iter().map(|(name, (headers, all))| (name.to_owned(), headers * 5 >= all));
    Streams {
        headed: headed.collect(),
        others_headed: dialect.headed && !wrappers.iter().any(Wrapper::is_format),
    }
}

fn outermost(lines: &Lines) -> Option<Wrapper> {
    let texts: Vec<&str> = lines
        .lines
        .iter()
        .map(|line| &*line.text)
        .filter(|text| !is_blank(text.as_bytes()))
        .take(LINES)
        .collect();
    let candidates = [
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
    candidates.into_iter().chain(margin(&texts)).find(|wrapper| fits(wrapper, &texts))
}

/// The indentation, quotation mark or bullet that every line starts with.
fn margin(lines: &[&str]) -> Option<Wrapper> {
    let first = lines.first()?;
    let mut margin = &first[..first.bytes().take_while(|byte| b" \t>*".contains(byte)).count()];
    while !lines.iter().all(|line| line.starts_with(margin) || *line == margin.trim_end()) {
        margin = &margin[..margin.len() - 1];
    }
    margin.ends_with([' ', '\t']).then(|| Wrapper::Margin(margin.to_owned()))
}

fn fits(wrapper: &Wrapper, lines: &[&str]) -> bool {
    let peeled: Vec<(&str, Peeled)> =
        lines.iter().filter_map(|line| Some((*line, wrapper.peel(line)?))).collect();
    if peeled.is_empty() {
        return false;
    }
    let unwrapped = lines
        .iter()
        .filter(|line| {
            wrapper.peel(line).is_none() && !stack::continues(line) && !line.starts_with(['-', '+'])
        })
        .count();
    let percent = |test: &dyn Fn(&str, &Peeled) -> bool| {
        peeled.iter().filter(|(line, inner)| test(line, inner)).count() * 100 / peeled.len()
    };
    let strict = Dialect::default();
    let has_header =
        |text: &str| strict.header("", text).is_some() || Wrapper::Timestamp.peel(text).is_some();
    let inner_headers =
        || percent(&|_, inner| has_header(&inner.text) || stack::surely_continues(&inner.text));
    peeled.len() >= unwrapped * 2
        && match wrapper {
            Wrapper::Margin(_) => true,
            Wrapper::Stern { namespace } => {
                match lines.iter().find_map(|line| line.strip_prefix("+ ")?.split_once(" › ")) {
                    Some((names, _)) => names.contains(' ') == *namespace,
                    None => inner_headers() >= 50 && percent(&|line, _| has_header(line)) < 50,
                }
            }
            Wrapper::Syslog => is_syslog(lines, inner_headers() >= 50),
            // kubectl and Docker write nine digits and GitHub seven. So do some loggers, but a level follows theirs.
            Wrapper::Timestamp => {
                let fixed = |line: &str, _: &Peeled| {
                    line.get(20..).is_some_and(|rest| {
                        matches!(rest.bytes().take_while(u8::is_ascii_digit).count(), 7 | 9)
                    })
                };
                let has_level = |line: &str, _: &Peeled| {
                    strict.header("", line).is_some_and(|(_, header)| header.level.is_some())
                };
                let wrapped_again = percent(&|_, inner| outer_prefix(&inner.text)) >= 50;
                inner_headers() >= 30
                    || wrapped_again
                    || (percent(&fixed) >= 95 && percent(&has_level) < 50)
            }
            _ => true,
        }
}

fn outer_prefix(text: &str) -> bool {
    [Wrapper::KubectlPrefix, Wrapper::Docker].iter().any(|wrapper| wrapper.peel(text).is_some())
}

/// Many a sentence after a time could pass for a host and a tag, so the source as a whole must look the part.
fn is_syslog(lines: &[&str], inner_headers: bool) -> bool {
    let parsed: Vec<syslog::SyslogLine> =
        lines.iter().filter_map(|line| syslog::parse(line)).collect();
    let most = |test: &dyn Fn(&syslog::SyslogLine) -> bool| {
        parsed.iter().filter(|line| test(line)).count() * 2 > parsed.len()
    };
    let hosts: BTreeSet<&str> = parsed.iter().map(|line| line.host).collect();
    let has_pid = |line: &syslog::SyslogLine| {
        !line.pid.is_empty() && line.pid.bytes().all(|byte| byte.is_ascii_digit())
    };
    let traditional = most(&|line| matches!(line.stamp.date, Date::MonthDay(..)));
    let tagged = most(&|line| !line.unit.is_empty())
        && (hosts.len() <= 2 + parsed.len() / 2 || most(&has_pid));
    let rfc3339 = lines.iter().any(|line| line.as_bytes().get(10) == Some(&b'T'));
    lines.iter().any(|line| line.starts_with('<'))
        || (tagged
            && (traditional
                || (rfc3339
                    && (inner_headers
                        || parsed.iter().any(has_pid)
                        || most(&|line| line.unit == "kernel")))))
}
