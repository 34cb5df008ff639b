//! What a report shows where scripts do not run: a mail preview, an attachment, print.

use super::Investigation;
use crate::engine::analysis::findings::{Finding, fold};
use crate::engine::base::level::{Level, LevelCounts};
use crate::engine::base::time::Span;
use crate::engine::base::units::{format_count, plural};
use crate::engine::query::jobs::Buckets;

/// Line breaks are escaped too, so that no text can pass for the start of the report's data.
pub fn escape(text: &str) -> String {
    text.chars()
        .map(|c| {
            if "<>&\"'".contains(c) || c.is_control() {
                format!("&#{};", u32::from(c))
            } else {
                c.to_string()
            }
        })
        .collect()
}

pub struct Summary<'a> {
    pub investigation: &'a Investigation,
    pub sources: Vec<(String, u64)>,
    pub volume: Option<(Buckets, Vec<LevelCounts>)>,
    pub findings: Vec<Finding>,
}

/// The parts that can be edited in a report, each with the id of its element. The page keeps them current for print.
pub fn writing(
    Investigation { title, summary, notes, zone, .. }: &Investigation,
) -> [(&'static str, String); 2] {
    let title = escape(if title.is_empty() { "logfall report" } else { title });
    let heading = format!("<h1>{title}</h1><p class=\"prose\">{}</p>", escape(summary));
    let mut listed = String::from(if notes.is_empty() { "" } else { "<h2>Notes</h2>" });
    for note in notes {
        listed += &format!(
            "<h3>{}</h3><p class=\"prose\">{}</p>",
            escape(&note.on.describe(*zone)),
            escape(&note.text)
        );
    }
    [("report-heading", heading), ("report-notes", listed)]
}

impl Summary<'_> {
    pub fn html(&self) -> String {
        let Investigation { excerpt, redacted, zone, .. } = self.investigation;
        let [heading, notes] =
            writing(self.investigation).map(|(id, html)| format!("<div id=\"{id}\">{html}</div>"));
        let mut html = format!("<main id=\"report-summary\">{heading}");
        html.extend(
            excerpt.iter().map(|how| format!("<p><b>This is an excerpt:</b> {}</p>", escape(how))),
        );
        html += if *redacted {
            "<p>Addresses and secrets were replaced with pseudonyms.</p>"
        } else {
            ""
        };
        html.extend(self.volume.iter().map(|(buckets, counts)| self.timeline(*buckets, counts)));
        html += if self.findings.is_empty() {
            "<h2>Findings</h2><p>None.</p>"
        } else {
            "<h2>Findings</h2>"
        };
        for group in fold(&self.findings) {
            let (finding, level) = (group[0], group[0].severity.level().name());
            let mut occurrences = Vec::new();
            for other in &group {
                let time = other
                    .interval()
                    .map_or("At an unknown time".to_owned(), |span| self.during(span));
                let is_same = other.title == finding.title;
                occurrences.push(if is_same {
                    time
                } else {
                    format!("{time}: {}", escape(&other.title))
                });
            }
            html += &format!(
                "<h3><span class=\"level {level}\">{level}</span> {}</h3>",
                escape(&finding.title)
            );
            html += &format!(
                "<p>{}<br>{}<br><i>Check next:</i> {}</p>",
                occurrences.join("<br>"),
                escape(&finding.explanation),
                escape(&finding.advice)
            );
        }
        html += &notes;
        html += "<h2>Sources</h2><ul>";
        html.extend(self.sources.iter().map(|(name, records)| {
            format!("<li>{}: {}</li>", escape(name), plural(*records, "record"))
        }));
        html + &format!(
            "</ul><p>Times are in {zone}. Open this file in a browser, with JavaScript on, to search its records.</p></main>"
        )
    }

    fn during(&self, span: Span) -> String {
        let zone = self.investigation.zone;
        format!(
            "{} to {}",
            zone.format(span.start, "%Y-%m-%d %H:%M:%S"),
            zone.format(span.end, "%H:%M:%S")
        )
    }

    fn timeline(&self, buckets: Buckets, counts: &[LevelCounts]) -> String {
        let tallest =
            counts.iter().map(|levels| levels.iter().sum::<u64>()).max().unwrap_or(0).max(1);
        let mut bars = String::new();
        for (x, levels) in counts.iter().enumerate() {
            let mut top = 100.0;
            for (code, count) in levels.iter().enumerate().rev().filter(|(_, count)| **count > 0) {
                let (height, name) = (
                    (*count as f64 / tallest as f64 * 96.0).max(1.0),
                    Level::from_code(code as u8).map_or("none", Level::name),
                );
                top -= height;
                bars += &format!(
                    "<rect class=\"{name}\" x=\"{x}\" y=\"{top:.1}\" width=\"0.9\" height=\"{height:.1}\"/>"
                );
            }
        }
        let span = buckets.span(0).union(buckets.span(buckets.count - 1));
        format!(
            "<h2>Timeline</h2><svg role=\"img\" aria-label=\"Records over time\" viewBox=\"0 0 {} 100\" preserveAspectRatio=\"none\" width=\"100%\" height=\"120\">{bars}</svg>\
             <p>Records from {}, with errors in red and warnings in orange. The tallest bar is {}.</p>",
            buckets.count,
            self.during(span),
            format_count(tallest)
        )
    }
}
