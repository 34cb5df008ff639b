//! Reading and checking the text of a setup.

use serde::Deserialize;

use super::entry::{self, Entry, Section};
use super::{NamedQuery, SETUP_BYTES, Setup, VERSION};
use crate::engine::analysis::rules::{OwnRules, RuleDefinition};
use crate::engine::base::units::format_bytes;
use crate::engine::base::{Error, Result};
use crate::engine::format::{DefinedFormat, Definition};
use crate::engine::query::Query;
use crate::engine::report::Redaction;

/// It is read first, since a later version may have keys that this one rejects.
#[derive(Deserialize)]
struct Versioned {
    version: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SetupFile {
    #[serde(rename = "version")]
    _version: u32,
    format: Vec<Definition>,
    rule: Vec<RuleDefinition>,
    query: Vec<NamedQuery>,
    chart: Vec<NamedQuery>,
    highlight: Vec<Highlight>,
    redaction: Vec<RedactionPattern>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Highlight {
    term: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RedactionPattern {
    pattern: String,
}

pub fn setup(text: &str) -> Result<Setup> {
    if text.trim().is_empty() {
        return Ok(Setup::default());
    }
    check_version(text)?;
    let file: SetupFile = from_toml(text)?;
    let (opening, mut entries) = entry::split(text);

    let mut formats = Vec::new();
    check_each(&mut entries, Section::Format, &file.format, |one| &one.name, &mut |place| {
        formats.push(DefinedFormat::new(file.format[place].clone())?);
        Ok(())
    })?;
    check_each(&mut entries, Section::Rule, &file.rule, RuleDefinition::name, &mut |place| {
        OwnRules::check(&file.rule[place])
    })?;
    for (section, named) in [(Section::Query, &file.query), (Section::Chart, &file.chart)] {
        check_each(&mut entries, section, named, |one| &one.name, &mut |place| {
            check_query(section, &named[place].query)
        })?;
    }
    check_each(&mut entries, Section::Highlight, &file.highlight, |one| &one.term, &mut |place| {
        Query::parse(&file.highlight[place].term).map(drop)
    })?;
    check_each(
        &mut entries,
        Section::Redaction,
        &file.redaction,
        |one| &one.pattern,
        &mut |place| Redaction::new(0, [&*file.redaction[place].pattern]).map(drop),
    )?;

    let rules = entries.iter().filter(|entry| entry.section == Section::Rule);
    Ok(Setup {
        opening,
        formats: formats.into(),
        rules: OwnRules::new(rules.map(|entry| &*entry.text).collect())?,
        entries,
        queries: file.query,
        charts: file.chart,
        highlights: file.highlight.into_iter().map(|one| one.term).collect(),
        redaction_patterns: file.redaction.into_iter().map(|one| one.pattern).collect(),
    })
}

fn check_version(text: &str) -> Result<()> {
    if text.len() > SETUP_BYTES {
        return Err(Error::new(format!("it is over {}", format_bytes(SETUP_BYTES as u64))));
    }
    match from_toml::<Versioned>(text)?.version {
        Some(VERSION) => Ok(()),
        Some(other) => Err(Error::new(format!(
            "it is of version {other}, and this logfall reads version {VERSION}. Use a later logfall"
        ))),
        None => Err(Error::new(format!("it must start with `version = {VERSION}`"))),
    }
}

fn check_query(section: Section, text: &str) -> Result<()> {
    let query = Query::parse(text)?;
    if section == Section::Chart && !query.is_grouped() {
        return Err(Error::new("a chart needs `stats`, `timechart` or `top`"));
    }
    Ok(())
}

/// Names the entries of `section` after `items`, and has `check` look at each by its place.
fn check_each<T>(
    entries: &mut [Entry],
    section: Section,
    items: &[T],
    name_of: fn(&T) -> &str,
    check: &mut dyn FnMut(usize) -> Result<()>,
) -> Result<()> {
    let noun = section.name();
    let mut own: Vec<&mut Entry> =
        entries.iter_mut().filter(|entry| entry.section == section).collect();
    if own.len() != items.len() {
        return Err(Error::new(format!("start each {noun} with a line that says `[[{noun}]]`")));
    }
    for (place, name) in items.iter().map(name_of).enumerate() {
        let line = own[place].line;
        if section != Section::Rule && own[..place].iter().any(|other| other.name == name) {
            return Err(Error::new(format!(
                "on line {line}, another {noun} is called `{name}` too"
            )));
        }
        own[place].name = name.to_owned();
        check(place).map_err(|error| {
            Error::new(format!("on line {line}, in the {noun} `{name}`: {error}"))
        })?;
    }
    Ok(())
}

fn from_toml<T: serde::de::DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| Error::new(error.to_string().trim_end()))
}
