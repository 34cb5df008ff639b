//! A file of rules as it is written, and how it becomes [`Rule`]s.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::placeholder::{Modifier, RecordText, TextSource};
use super::rule::{AboutRule, FindingRule, Per, Rule, RunValue, SuspectRule};
use super::template::Template;
use crate::engine::analysis::findings::{Explains, Kind, Severity};
use crate::engine::analysis::signals::SignalName;
use crate::engine::base::time::{Duration, MINUTE};
use crate::engine::base::units::parse_span;
use crate::engine::base::{Error, Result};
use crate::engine::format;
use crate::engine::query::{Expr, Filter, Named, Query, Stage, edit};

/// For a rule that states none. A fault that is logged every few seconds is then one finding.
const USUAL_GAP: Duration = MINUTE;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct FileDefinition {
    /// Those of each rule that names none of its own.
    formats: Option<Vec<String>>,
    /// `extract` stages whose groups any of its placeholders may use.
    #[serde(default)]
    captures: String,
    /// What each rule has that does not say otherwise.
    #[serde(default)]
    defaults: SignalDefinition,
    #[serde(default)]
    choices: BTreeMap<String, Vec<OptionDefinition>>,
    #[serde(rename = "rule")]
    rules: Vec<RuleDefinition>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct SignalDefinition {
    gap: Option<String>,
    duration: Option<String>,
    times: Option<String>,
    current: Option<String>,
    about: Option<AboutDefinition>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct AboutDefinition {
    namespace: String,
    component: String,
    instance: String,
    node: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SuspectDefinition {
    name: String,
    why: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OptionDefinition {
    #[serde(rename = "if", default)]
    condition: String,
    say: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleDefinition {
    signal: SignalName,
    #[serde(rename = "match")]
    query: String,
    formats: Option<Vec<String>>,
    #[serde(default)]
    except_formats: Vec<String>,
    show: Option<String>,
    gap: Option<String>,
    subject: Option<String>,
    detail: Option<String>,
    key: Option<String>,
    duration: Option<String>,
    lag: Option<String>,
    times: Option<String>,
    current: Option<String>,
    about: Option<AboutDefinition>,
    finding: Option<FindingDefinition>,
    // Only the catalog's tests read these.
    #[serde(default)]
    #[cfg_attr(not(test), expect(dead_code))]
    must_match: Vec<String>,
    #[serde(default)]
    #[cfg_attr(not(test), expect(dead_code))]
    must_not_match: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FindingDefinition {
    kind: Kind,
    severity: Severity,
    title: String,
    #[serde(default)]
    explanation: String,
    #[serde(default)]
    advice: String,
    #[serde(default)]
    across_sources: bool,
    per: Option<Per>,
    #[serde(default)]
    routine_below: u64,
    routine_at_start_up: Option<String>,
    #[serde(default)]
    rank_by_count: bool,
    #[serde(default)]
    breaks: bool,
    #[serde(default)]
    may_cause: Vec<Kind>,
    #[serde(default)]
    explains: Explains,
    #[serde(default)]
    suspects: Vec<SuspectDefinition>,
}

pub fn read(contents: &[u8]) -> Result<Vec<Rule>> {
    let file: FileDefinition =
        toml::from_slice(contents).map_err(|error| Error::new(error.to_string()))?;
    let captures = Query::parse(&file.captures)?.extracted;
    let mut rules = Vec::new();
    for definition in &file.rules {
        let name = definition.name();
        let rule = definition.compile(&file, &captures);
        rules.push(rule.map_err(|error| Error::new(format!("in the rule for `{name}`: {error}")))?);
    }
    Ok(rules)
}

impl RuleDefinition {
    pub fn name(&self) -> &str {
        self.signal.as_str()
    }

    pub(super) fn compile_alone(&self) -> Result<Rule> {
        self.compile(&FileDefinition::default(), &[])
    }

    fn compile(&self, file: &FileDefinition, captures: &[Named]) -> Result<Rule> {
        let query = Query::parse(&self.query)?;
        if query.uses_patterns {
            return Err(Error::new(
                "patterns differ from log to log, so match some of their words",
            ));
        }
        let filter = filter_of(&query)?;
        let captures = [&query.extracted[..], captures].concat();
        let parse = |text: &str| {
            Template::parse(text, |names, modifier| record_text(names, modifier, &captures, file))
        };
        let template = |text: &Option<String>| parse(text.as_deref().unwrap_or_default());
        let or_default = |own: &Option<String>, default: &Option<String>| {
            parse(own.as_ref().or(default.as_ref()).map_or("", String::as_str))
        };
        let defaults = &file.defaults;
        let about = match self.about.as_ref().or(defaults.about.as_ref()) {
            Some(about) => Some(AboutRule {
                namespace: parse(&about.namespace)?,
                component: parse(&about.component)?,
                instance: parse(&about.instance)?,
                node: parse(&about.node)?,
            }),
            None => None,
        };
        let gap = self.gap.as_deref().or(defaults.gap.as_deref());
        Ok(Rule {
            signal: self.signal.clone(),
            is_own: false,
            formats: self
                .formats
                .as_ref()
                .or(file.formats.as_ref())
                .map(|names| known_formats(names))
                .transpose()?,
            except_formats: known_formats(&self.except_formats)?,
            shown_by: self.shown_by(&query, &filter)?,
            filter,
            gap: gap.map_or(Ok(USUAL_GAP), parse_length)?,
            subject: template(&self.subject)?,
            detail: template(&self.detail)?,
            key: template(&self.key)?,
            duration: or_default(&self.duration, &defaults.duration)?,
            lag: template(&self.lag)?,
            times: or_default(&self.times, &defaults.times)?,
            current: or_default(&self.current, &defaults.current)?,
            about,
            finding: self.finding.as_ref().map(FindingDefinition::compile).transpose()?,
            #[cfg(test)]
            must_match: self.must_match.clone(),
            #[cfg(test)]
            must_not_match: self.must_not_match.clone(),
        })
    }

    fn shown_by(&self, query: &Query, filter: &Filter) -> Result<Vec<String>> {
        if let Some(show) = &self.show {
            filter_of(&Query::parse(show)?)?;
            return Ok(vec![show.clone()]);
        }
        match filter.phrases() {
            Some(phrases) => {
                Ok(phrases.iter().map(|spellings| edit::quoted(spellings[0].trim())).collect())
            }
            None if query.extracted.is_empty() && query.stages.len() == 1 => {
                let words: Vec<&str> = self.query.split_whitespace().collect();
                Ok(vec![format!("({})", words.join(" "))])
            }
            None => Err(Error::new("`match` has stages and needs no phrase, so write a `show`")),
        }
    }
}

fn known_formats(names: &[String]) -> Result<Vec<String>> {
    for name in names {
        format::check_name(name)?;
    }
    Ok(names.to_vec())
}

fn filter_of(query: &Query) -> Result<Filter> {
    let mut parts = Vec::new();
    for stage in &query.stages {
        match stage {
            Stage::Where(filter) => parts.push(filter.clone()),
            _ => return Err(Error::new("the only stages of a rule are `extract` and `where`")),
        }
    }
    Ok(Expr::And(parts))
}

fn parse_length(text: &str) -> Result<Duration> {
    parse_span(text)
        .ok_or_else(|| Error::new(format!("`{text}` is no duration, such as 30s or 5m")))
}

/// `names` are parted by `|`.
fn record_text(
    names: &str,
    modifier: Option<&str>,
    captures: &[Named],
    file: &FileDefinition,
) -> Result<RecordText> {
    let alternatives = names.split('|').map(|name| text_source(name, captures, file));
    Ok(RecordText {
        alternatives: alternatives.collect::<Result<_>>()?,
        modifier: modifier.map(Modifier::parse).transpose()?,
    })
}

fn text_source(name: &str, captures: &[Named], file: &FileDefinition) -> Result<TextSource> {
    if name == "@quote" {
        return Ok(TextSource::Quote);
    }
    if let Some(definitions) = file.choices.get(name) {
        let mut options = Vec::new();
        for option in definitions {
            options.push((filter_of(&Query::parse(&option.condition)?)?, option.say.clone()));
        }
        return Ok(TextSource::Choice(options));
    }
    let captured = captures.iter().find(|field| field.name == name).cloned();
    Ok(TextSource::Value(captured.unwrap_or_else(|| Named::field(name.to_owned())).expr))
}

impl FindingDefinition {
    fn compile(&self) -> Result<FindingRule> {
        let start_up = self.routine_at_start_up.as_deref();
        let mut suspects = Vec::new();
        for suspect in &self.suspects {
            suspects.push(SuspectRule {
                name: Template::parse(&suspect.name, run_value)?,
                why: Template::parse(&suspect.why, run_value)?,
            });
        }
        Ok(FindingRule {
            kind: self.kind.clone(),
            severity: self.severity,
            title: Template::parse(&self.title, run_value)?,
            explanation: Template::parse(&self.explanation, run_value)?,
            advice: Template::parse(&self.advice, run_value)?,
            across_sources: self.across_sources,
            routine_below: self.routine_below,
            routine_at_start_up: start_up.map(parse_length).transpose()?,
            rank_by_count: self.rank_by_count,
            per: self.per,
            breaks: self.breaks,
            may_cause: self.may_cause.clone(),
            explains: self.explains.clone(),
            suspects,
        })
    }
}

fn run_value(name: &str, modifier: Option<&str>) -> Result<RunValue> {
    match (name, modifier) {
        ("subject", None) => Ok(RunValue::Subject),
        ("detail", None) => Ok(RunValue::Detail),
        ("source", None) => Ok(RunValue::Source),
        ("key", None) => Ok(RunValue::Key),
        ("node", None) => Ok(RunValue::Node),
        ("components", None) => Ok(RunValue::Components),
        ("count", Some(noun)) => Ok(RunValue::Count(noun.to_owned())),
        _ => Err(Error::new(format!(
            "a finding cannot use `{name}` so; it has {{subject}}, {{detail}}, {{key}}, \
             {{components}}, {{node}}, {{source}} and {{count:NOUN}}"
        ))),
    }
}
