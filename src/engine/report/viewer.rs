//! The page that a report is written into.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::summary::escape;
use crate::engine::base::{Error, Result};

/// The one-file viewer, in two parts with the report's place between them.
pub struct Viewer {
    head: String,
    pub tail: String,
}

fn split<'h>(html: &'h str, slot: &str) -> Result<(&'h str, &'h str)> {
    let (open, close) = (format!("<!--{slot}-->"), format!("<!--/{slot}-->"));
    let ends = html
        .find(&open)
        .zip(html.rfind(&close))
        .map(|(start, end)| (&html[..start + open.len()], &html[end..]));
    ends.ok_or_else(|| Error::new("it is not logfall's one-file viewer"))
}

impl Viewer {
    /// `html` may be a report, whose records are left out.
    pub fn new(html: &str) -> Result<Self> {
        let (head, tail) = split(html, "report")?;
        Ok(Self { head: head.to_owned(), tail: tail.to_owned() })
    }

    /// The site's page becomes the one-file viewer by taking in its packed WebAssembly.
    pub fn of_site(html: &str, engine: &[u8]) -> Result<Self> {
        let ((head, tail), packed) = (split(html, "engine")?, STANDARD.encode(engine));
        Self::new(&format!(
            "{head}<script id=\"engine\" type=\"application/octet-stream\">{packed}</script>{tail}"
        ))
    }

    pub fn bytes(&self) -> u64 {
        (self.head.len() + self.tail.len()) as u64
    }

    pub fn head_with_title(&self, title: &str) -> String {
        let parts = self
            .head
            .split_once("<title>")
            .and_then(|(before, rest)| Some((before, rest.split_once("</title>")?.1)));
        parts.map_or_else(
            || self.head.clone(),
            |(before, after)| {
                format!(
                    "{before}<title>{}</title>{after}",
                    escape(if title.is_empty() { "logfall report" } else { title })
                )
            },
        )
    }
}
