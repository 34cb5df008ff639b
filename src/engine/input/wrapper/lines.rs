//! Reading a wrapped block again, where each of its lines holds one whole line of the text.
//!
//! Most blocks are like that. Their lines need not be joined or grouped a second time, and a search
//! unwraps only those that may match.

use std::borrow::Cow;

use super::Wrapper;
use crate::engine::base::scan;
use crate::engine::input::{Encoding, Layout, Text};

/// For a block whose [`Text::is_line_by_line`].
pub struct WrappedLines<'a> {
    /// With the wrappers still on.
    pub text: Cow<'a, str>,
    wrappers: &'a [Wrapper],
}

impl<'a> WrappedLines<'a> {
    pub fn new(bytes: &'a [u8], layout: &'a Layout) -> Self {
        Self { text: Encoding::UTF_8.decode(bytes), wrappers: &layout.wrappers }
    }

    /// The longest part of `phrase` that is written the same inside every wrapper. Writers of JSON
    /// differ in which other characters they escape.
    pub fn unescaped_part(phrase: &str) -> &str {
        let may_be_escaped = |c: char| !c.is_ascii_alphanumeric() && !" -_.:".contains(c);
        phrase.split(may_be_escaped).max_by_key(|part| part.len()).unwrap_or_default()
    }

    /// One of the lines, without its wrappers.
    pub fn unwrap_line<'l>(&self, line: &'l str) -> Cow<'l, str> {
        self.wrappers.iter().fold(line.into(), peel)
    }

    pub fn to_text(&self) -> Text<'static> {
        let mut content = String::with_capacity(self.text.len());
        for line in scan::lines(&self.text) {
            content.push_str(&self.unwrap_line(line));
            content.push('\n');
        }
        Text { content: content.into(), ..Text::default() }
    }
}

/// A line that lacks the wrapper stays as it is.
fn peel<'l>(line: Cow<'l, str>, wrapper: &Wrapper) -> Cow<'l, str> {
    let inner = match &line {
        Cow::Borrowed(outer) => wrapper.peel(outer).map(|peeled| peeled.text),
        Cow::Owned(outer) => wrapper.peel(outer).map(|peeled| peeled.text.into_owned().into()),
    };
    let mut text = inner.unwrap_or(line);
    if text.ends_with('\n') {
        let length = text.trim_end_matches(['\n', '\r']).len();
        text.to_mut().truncate(length);
    }
    text
}
