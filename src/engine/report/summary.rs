//! What a report shows where scripts do not run: a mail preview, an attachment, print.

use super::Investigation;
use crate::engine::analysis::findings::{Finding, Incident, incidents, verdict};
use crate::engine::base::level::{Level, LevelCounts};
use crate::engine::base::time::Span;
use crate::engine::base::units::{format_count, plural};
use crate::engine::query::jobs::Buckets;

// The timeline's own units. A bucket is one wide.
const TIMELINE_HEIGHT: f64 = 100.0;
const TALLEST_BAR: f64 = 96.0;
const SHORTEST_BAR: f64 = 1.0;

/// Line breaks are escaped too, so that no text can pass for the start of the report's data.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "<>&\"'".contains(character) || character.is_control() {
            escaped += &format!("&#{};", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

pub fn title_or_default(title: &str) -> &str {
    if title.is_empty() { "logfall report" } else { title }
}

/// The parts that can be edited in a report, each with the id of its element. The page keeps them
/// current for print.
pub fn writing(investigation: &Investigation) -> [(&'static str, String); 2] {
    let title = escape(title_or_default(&investigation.title));
    let heading = format!("<h1>{title}</h1>{}", prose(&investigation.summary));
    let mut notes = String::new();
    if !investigation.notes.is_empty() {
        notes += "<h2>Notes</h2>";
    }
    for note in &investigation.notes {
        notes += &format!("<h3>{}</h3>", escape(&note.on.describe(investigation.zone)));
        notes += &prose(&note.text);
    }
    [("report-heading", heading), ("report-notes", notes)]
}

fn prose(text: &str) -> String {
    format!("<p class=\"prose\">{}</p>", escape(text))
}

pub struct StaticSummary<'a> {
    pub investigation: &'a Investigation,
    /// The name of each, and its number of records.
    pub sources: Vec<(String, u64)>,
    pub volume: Option<(Buckets, Vec<LevelCounts>)>,
    pub findings: Vec<Finding>,
}

impl StaticSummary<'_> {
    pub fn html(&self) -> String {
        let Investigation { excerpt, redacted, zone, .. } = self.investigation;
        let [heading, notes] =
            writing(self.investigation).map(|(id, html)| format!("<div id=\"{id}\">{html}</div>"));
        let mut html = format!("<main id=\"report-summary\">{heading}");
        if let Some(description) = excerpt {
            html += &format!("<p><b>This is an excerpt:</b> {}</p>", escape(description));
        }
        if *redacted {
            html += "<p>Addresses and secrets were replaced with pseudonyms.</p>";
        }
        html += &format!("<p><b>{}</b></p>", escape(&verdict(&self.findings)));
        if let Some((buckets, counts)) = &self.volume {
            html += &self.timeline(*buckets, counts);
        }

        if !self.findings.is_empty() {
            html += "<h2>Findings</h2>";
        }
        for incident in incidents(&self.findings) {
            html += &self.incident(&incident);
        }
        html += &notes;

        html += "<h2>Sources</h2><ul>";
        for (name, records) in &self.sources {
            html += &format!("<li>{}: {}</li>", escape(name), plural(*records, "record"));
        }
        html + &format!(
            "</ul><p>Times are in {zone}. Open this file in a browser, with JavaScript on, to \
             search its records.</p></main>"
        )
    }

    /// Describes its worst occurrence, with the times of them all.
    fn incident(&self, incident: &Incident) -> String {
        let worst = incident.root();
        let mut lines = Vec::new();
        for finding in &incident.occurrences {
            let mut line = match finding.interval() {
                Some(span) => self.during(span),
                None => "At an unknown time".to_owned(),
            };
            if finding.ongoing {
                line += ", and ongoing";
            }
            if finding.title != worst.title {
                line += &format!(": {}", escape(&finding.title));
            }
            lines.push(line);
        }
        lines.push(escape(&worst.explanation));
        if !worst.suspects.is_empty() {
            lines.push(format!("<i>Suspects:</i> {}", escape(&worst.suspect_names())));
        }
        for alike in &incident.symptoms {
            lines.push(format!("<i>Symptom:</i> {}", escape(&alike[0].title)));
        }
        lines.push(format!("<i>Check next:</i> {}", escape(&worst.advice)));

        let level = worst.severity.level().name();
        let title = escape(&worst.title);
        let lines = lines.join("<br>");
        format!("<h3><span class=\"level {level}\">{level}</span> {title}</h3><p>{lines}</p>")
    }

    fn during(&self, span: Span) -> String {
        let zone = self.investigation.zone;
        let start = zone.format(span.start, "%Y-%m-%d %H:%M:%S");
        format!("{start} to {}", zone.format(span.end, "%H:%M:%S"))
    }

    fn timeline(&self, buckets: Buckets, counts: &[LevelCounts]) -> String {
        let totals = counts.iter().map(|levels| levels.iter().sum::<u64>());
        let greatest = totals.max().unwrap_or(0).max(1);
        let mut bars = String::new();
        for (x, levels) in counts.iter().enumerate() {
            let mut y = TIMELINE_HEIGHT;
            for (code, count) in levels.iter().enumerate().rev().filter(|(_, count)| **count > 0) {
                let class = Level::from_code(code as u8).map_or("none", Level::name);
                let height = SHORTEST_BAR.max(*count as f64 / greatest as f64 * TALLEST_BAR);
                y -= height;
                bars += &format!(
                    "<rect class=\"{class}\" x=\"{x}\" y=\"{y:.1}\" width=\"0.9\" \
                     height=\"{height:.1}\"/>"
                );
            }
        }
        let span = buckets.span(0).union(buckets.span(buckets.count - 1));
        format!(
            "<h2>Timeline</h2><svg role=\"img\" aria-label=\"Records over time\" \
             viewBox=\"0 0 {} {TIMELINE_HEIGHT}\" preserveAspectRatio=\"none\" width=\"100%\" \
             height=\"120\">{bars}</svg><p>Records from {}, with errors in red and warnings in \
             orange. The tallest bar is {}.</p>",
            buckets.count,
            self.during(span),
            format_count(greatest)
        )
    }
}
