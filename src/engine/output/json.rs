//! The JSON of the CLI and of `window.logfall`. Its keys are public: add to them, and change none.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::ser::{SerializeMap, Serializer};
use serde_json::json;
use serde_json::value::RawValue;

use crate::engine::analysis::compare::Comparison;
use crate::engine::analysis::findings::{ComponentHealth, Diagnosis, Evidence, Finding, Step};
use crate::engine::base::level::Level;
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::Instant;
use crate::engine::base::value::{Raw, Value};
use crate::engine::base::{Guess, limits, to_json};
use crate::engine::format::trace::Trace;
use crate::engine::index::{SourceInfo, Status};
use crate::engine::query::jobs::Row;

/// A little over 2^53, up to which a float holds every integer.
const LARGEST_WHOLE: f64 = 9.1e15;
/// A number of at most this many characters is surely exact as a float.
const EXACT_DIGITS: usize = 15;

/// Whole numbers are written without a fraction.
#[derive(Clone, Copy)]
pub struct Number(pub f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.fract() == 0.0 && self.0.abs() < LARGEST_WHOLE {
            serializer.serialize_i64(self.0 as i64)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

struct Json<'a>(&'a Value);

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Null => serializer.serialize_none(),
            Value::Bool(value) => serializer.serialize_bool(*value),
            Value::Number(number) => Number(*number).serialize(serializer),
            Value::Time(time) => serializer.serialize_str(&time.to_string()),
            Value::Text(text) => serializer.serialize_str(text),
            Value::Json(text) => match nested(text) {
                Some(json) => json.serialize(serializer),
                None => serializer.serialize_str(text),
            },
        }
    }
}

/// An array or object as it can be passed on: valid, on one line, not too deep for a reader, and
/// with its large integers quoted.
fn nested(text: &str) -> Option<Box<RawValue>> {
    let mut cursor = Cursor::new(text);
    let mut safe = String::with_capacity(text.len());
    let mut depth = 0_usize;
    while let Some(next) = cursor.peek() {
        match next {
            b'"' => {
                let start = cursor.position();
                cursor.quoted()?;
                safe.push_str(&text[start..cursor.position()]);
            }
            b'-' | b'0'..=b'9' => {
                let number =
                    cursor.take_while(|byte| byte.is_ascii_digit() || b"-+.eE".contains(&byte));
                let is_inexact = number.len() > EXACT_DIGITS
                    && matches!(Raw::json(number).to_value(), Value::Text(_));
                let quote = if is_inexact { "\"" } else { "" };
                safe.extend([quote, number, quote]);
            }
            _ if !next.is_ascii() => return None,
            _ => {
                match next {
                    b'[' | b'{' if depth == limits::NESTING => return None,
                    b'[' | b'{' => depth += 1,
                    b']' | b'}' => depth = depth.saturating_sub(1),
                    _ => {}
                }
                safe.push(if matches!(next, b'\n' | b'\r') { ' ' } else { char::from(next) });
                cursor.advance(1);
            }
        }
    }
    RawValue::from_string(safe).ok()
}

struct Object<I>(I);

impl<'a, I: Iterator<Item = (&'a str, &'a Value)> + Clone> Serialize for Object<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone().map(|(name, value)| (name, Json(value))))
    }
}

pub fn object<'a>(members: impl Iterator<Item = (&'a str, &'a Value)> + Clone) -> String {
    to_json(&Object(members))
}

#[derive(Serialize)]
struct StepJson<'a> {
    name: &'a str,
    start: Option<String>,
    duration: Number,
    /// A nested trace, whose duration is only an upper bound.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    bound: bool,
    steps: Vec<StepJson<'a>>,
}

/// The steps at `depth` from `from` on, each with its children.
fn steps(trace: &Trace, start: Option<Instant>, from: usize, depth: usize) -> Vec<StepJson<'_>> {
    let mut level = Vec::new();
    for (at, step) in trace.steps.iter().enumerate().skip(from) {
        if step.depth < depth {
            break;
        }
        if step.depth == depth {
            level.push(StepJson {
                name: &step.name,
                start: start.map(|start| (start + step.offset).to_string()),
                duration: Number(step.duration.as_millis_f64()),
                bound: step.nested,
                steps: steps(trace, start, at + 1, depth + 1),
            });
        }
    }
    level
}

struct Record<'a>(&'a Row);

impl Serialize for Record<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let row = self.0;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("source", &row.source)?;
        map.serialize_entry("record", &row.id.record)?;
        map.serialize_entry("line", &row.line)?;
        map.serialize_entry("time", &row.time.map(|time| time.to_string()))?;
        map.serialize_entry("level", &row.level.map(Level::name))?;
        map.serialize_entry("message", &row.message)?;
        map.serialize_entry(
            "duration",
            &row.duration.map(|duration| Number(duration.as_millis_f64())),
        )?;
        if let Some(trace) = &row.trace {
            map.serialize_entry("trace", &trace.name)?;
        }
        map.serialize_entry(
            "fields",
            &Object(row.fields.iter().map(|(name, value)| (&**name, value))),
        )?;
        map.serialize_entry("raw", &row.raw)?;
        if row.is_context {
            map.serialize_entry("context", &true)?;
        }
        if let Some(trace) = &row.trace {
            map.serialize_entry(
                "steps",
                &steps(trace, row.time.map(|time| trace.start(time)), 0, 0),
            )?;
        }
        map.end()
    }
}

pub fn record(row: &Row) -> String {
    to_json(&Record(row))
}

#[derive(Serialize)]
struct Source<'a> {
    name: &'a str,
    label: &'a str,
    component: &'a str,
    format: Option<&'a str>,
    bytes: u64,
    records: u64,
    first: Option<String>,
    last: Option<String>,
    /// The share of its records that have a time and a level.
    understood: Option<Number>,
    warnings: &'a [String],
    guesses: &'a [Guess],
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
    /// Why a file in a bundle was left closed.
    #[serde(skip_serializing_if = "Option::is_none")]
    skipped: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<BTreeMap<&'a str, &'a str>>,
}

/// Summaries are left out without a `diagnosis`.
pub fn sources(sources: &[SourceInfo], diagnosis: Option<&Diagnosis>) -> String {
    let describe = |source: &SourceInfo| {
        let SourceInfo { name, format, bytes, records, span, warnings, guesses, status, .. } =
            source;
        let (first, last) = span.map(|span| (span.start.to_string(), span.end.to_string())).unzip();
        let error = if let Status::Failed(error) = status { Some(&**error) } else { None };
        let skipped = if let Status::Skipped(reason) = status { Some(&**reason) } else { None };
        let summary = diagnosis.and_then(|diagnosis| diagnosis.summaries.get(&source.id));
        let summary = summary
            .map(|summary| summary.0.iter().map(|(label, text)| (&**label, &**text)).collect());
        to_json(&Source {
            name,
            label: &source.label,
            component: &source.producer.component,
            format: format.as_deref(),
            bytes: *bytes,
            records: *records,
            first,
            last,
            understood: source.understood.share().map(Number),
            warnings,
            guesses,
            error,
            skipped,
            summary,
        })
    };
    listing("sources", sources.iter().map(describe))
}

fn finding(finding: &Finding) -> serde_json::Value {
    let Finding {
        id,
        group,
        caused_by,
        kind,
        cause,
        severity,
        title,
        explanation,
        advice,
        affected,
        query,
        ..
    } = finding;
    let (start, end) =
        finding.interval().map(|span| (span.start.to_string(), span.end.to_string())).unzip();
    let mut evidence = Vec::new();
    let step = |step: &Step| json!({ "component": step.component, "text": step.text, "query": step.query });
    let chain: Vec<_> = finding.chain.iter().map(step).collect();
    for Evidence { source, label, pointer } in &finding.evidence {
        evidence
            .push(json!({ "source": source, "label": label, "record": pointer.id.record, "line": pointer.line }));
    }
    json!({
           "id": id,
           "group": group,
           "caused_by": caused_by,
           "kind": kind,
           "cause": cause,
           "severity": severity,
           "start": start,
           "end": end,
           "ongoing": finding.ongoing,
    "components": finding.components,
    "suspects": finding.suspects,
    "chain": chain,
           "title": title,
           "explanation": explanation,
           "advice": advice,
           "affected": affected,
           "query": query,
           "evidence": evidence,
       })
}

pub fn findings(diagnosis: &Diagnosis) -> String {
    let items = diagnosis.findings.iter().map(|item| finding(item).to_string());
    let mut components = Vec::new();
    for health in &diagnosis.components {
        let ComponentHealth {
            name,
            namespace,
            severity,
            ongoing,
            state,
            reason,
            restarts,
            errors,
            filter,
        } = health;
        let component = json!({
            "name": name, "namespace": namespace, "severity": severity, "ongoing": ongoing,
            "state": state, "reason": reason, "restarts": restarts, "errors": errors, "query": filter,
        });
        components.push(component.to_string());
    }
    let verdict = json!(diagnosis.verdict);
    let (findings, components) = (lines(items), lines(components.into_iter()));
    format!("{{\"verdict\":{verdict},\"findings\":{findings},\"components\":{components}}}\n")
}

pub fn comparison(comparison: &Comparison) -> String {
    let mut findings = Vec::new();
    for change in &comparison.findings {
        findings.push(json!({
            "change": change.change,
            "base": change.base,
            "with": change.with,
            "finding": finding(&change.finding),
        }));
    }
    let object = json!({
        "patterns": comparison.patterns,
        "patterns_left_out": comparison.patterns_left_out,
        "latency": comparison.latency,
        "findings": findings,
    });
    format!("{object}\n")
}

/// `{"KEY": [ITEMS]}`, one item to a line.
fn listing(key: &str, items: impl Iterator<Item = String>) -> String {
    format!("{{\"{key}\":{}}}\n", lines(items))
}

fn lines(items: impl Iterator<Item = String>) -> String {
    format!("[\n{}\n]", items.collect::<Vec<_>>().join(",\n"))
}
