//! The page that a report is written into.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::summary::{escape, title_or_default};
use crate::engine::base::{Error, Result};

/// The one-file viewer, in two parts with the report's place between them.
pub struct Viewer {
    head: String,
    pub tail: String,
}

/// What comes before and after the content between the comments `<!--SLOT-->` and `<!--/SLOT-->`.
fn split<'h>(html: &'h str, slot: &str) -> Result<(&'h str, &'h str)> {
    let opening = format!("<!--{slot}-->");
    let closing = format!("<!--/{slot}-->");
    match (html.find(&opening), html.rfind(&closing)) {
        (Some(start), Some(end)) => Ok((&html[..start + opening.len()], &html[end..])),
        _ => Err(Error::new("it is not logfall's one-file viewer")),
    }
}

impl Viewer {
    /// `html` may be a report, whose records are left out.
    pub fn new(html: &str) -> Result<Self> {
        let (head, tail) = split(html, "report")?;
        Ok(Self { head: head.to_owned(), tail: tail.to_owned() })
    }

    /// The site's page becomes the one-file viewer by taking in its packed WebAssembly.
    pub fn of_site(html: &str, engine: &[u8]) -> Result<Self> {
        let (head, tail) = split(html, "engine")?;
        let packed = STANDARD.encode(engine);
        Self::new(&format!(
            "{head}<script id=\"engine\" type=\"application/octet-stream\">{packed}</script>{tail}"
        ))
    }

    pub fn bytes(&self) -> u64 {
        (self.head.len() + self.tail.len()) as u64
    }

    pub fn head_with_title(&self, title: &str) -> String {
        let Some((before, rest)) = self.head.split_once("<title>") else {
            return self.head.clone();
        };
        let Some((_, after)) = rest.split_once("</title>") else { return self.head.clone() };
        format!("{before}<title>{}</title>{after}", escape(title_or_default(title)))
    }
}
