//! A regular expression with named groups that is run on every line of a log.
//!
//! The `regex` crate allocates room for the groups of each match. Its engine, which is used here,
//! can put them on the stack.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use regex_automata::meta::Regex;
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input, PatternID};
use rustc_hash::FxHashMap;

use crate::engine::base::value::Raw;
use crate::engine::base::{Error, Result, limits};

/// The widest access logs have about 35 fields.
const MOST_GROUPS: usize = 47;
/// A start and an end for the whole match, and for each group.
const SLOTS: usize = 2 * (1 + MOST_GROUPS);

/// More than the catalog has. Someone who types an expression makes a new one with each key.
const MOST_CACHED: usize = 256;

thread_local! {
    /// Each block brings its own copy of its formats, and compiling costs more than reading one.
    static CACHE: RefCell<FxHashMap<String, Arc<LineRegex>>> = RefCell::default();
}

#[derive(Debug)]
pub struct LineRegex {
    regex: Regex,
    /// Each named group and its number, from left to right.
    names: Vec<(String, usize)>,
}

/// Where the groups of one match are.
pub struct LineMatch<'r, 't> {
    names: &'r [(String, usize)],
    line: &'t str,
    slots: [Option<NonMaxUsize>; SLOTS],
}

impl LineRegex {
    pub fn cached(source: &str) -> Result<Arc<Self>> {
        if let Some(regex) = CACHE.with_borrow(|cache| cache.get(source).cloned()) {
            return Ok(regex);
        }
        let regex = Arc::new(Self::new(source)?);
        CACHE.with_borrow_mut(|cache| {
            if cache.len() == MOST_CACHED {
                cache.clear();
            }
            cache.insert(source.to_owned(), regex.clone());
        });
        Ok(regex)
    }

    fn new(source: &str) -> Result<Self> {
        // Classes of bytes compile far sooner than those of Unicode, and match faster. An expression
        // such as `[äö]` has no meaning in bytes.
        let regex = compile(source, false).or_else(|_| compile(source, true))?;
        if regex.group_info().slot_len() > SLOTS {
            return Err(Error::new(format!(
                "a regular expression has more than {MOST_GROUPS} groups"
            )));
        }
        let mut names = Vec::new();
        for (number, name) in regex.group_info().pattern_names(PatternID::ZERO).enumerate() {
            if let Some(name) = name {
                names.push((name.to_owned(), number));
            }
        }
        Ok(Self { regex, names })
    }

    pub fn group_names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|(name, _)| name.as_str())
    }

    pub fn match_start<'t>(&self, line: &'t str) -> Option<LineMatch<'_, 't>> {
        self.search(line, Anchored::Yes)
    }

    pub fn match_anywhere<'t>(&self, line: &'t str) -> Option<LineMatch<'_, 't>> {
        self.search(line, Anchored::No)
    }

    fn search<'t>(&self, line: &'t str, anchored: Anchored) -> Option<LineMatch<'_, 't>> {
        let mut slots = [None; SLOTS];
        let used = &mut slots[..self.regex.group_info().slot_len()];
        self.regex.search_slots(&Input::new(line).anchored(anchored), used)?;
        Some(LineMatch { names: &self.names, line, slots })
    }
}

fn compile(source: &str, is_unicode: bool) -> Result<Regex> {
    let mut builder = Regex::builder();
    builder.configure(Regex::config().nfa_size_limit(Some(limits::REGEX_BYTES)).utf8_empty(false));
    builder.syntax(syntax::Config::new().unicode(is_unicode).utf8(is_unicode));
    builder.build(source).map_err(|error| match error.syntax_error() {
        Some(cause) => Error::new(cause.to_string()),
        None => Error::new("a regular expression is too costly; use smaller repeat counts"),
    })
}

impl<'r, 't> LineMatch<'r, 't> {
    /// Where the whole match ends.
    pub fn end(&self) -> usize {
        self.range_of_number(0).map_or(0, |whole| whole.end)
    }

    /// Where the group called `name` is, if it took part in the match.
    pub fn range(&self, name: &str) -> Option<Range<usize>> {
        let (_, number) = self.names.iter().find(|(known, _)| known == name)?;
        self.range_of_number(*number)
    }

    pub fn value(&self, name: &str) -> Option<Raw<'t>> {
        self.value_at(self.range(name)?)
    }

    /// What stands between double quotes has the escapes of a string.
    fn value_at(&self, range: Range<usize>) -> Option<Raw<'t>> {
        let text = self.line.get(range.clone())?;
        let is_quoted = self.line[..range.start].ends_with('"') && text.contains('\\');
        Some(if is_quoted { Raw::escaped(text) } else { Raw::bare(text) })
    }

    /// The name and value of each group that took part.
    pub fn groups(&self) -> impl Iterator<Item = (&'r str, Raw<'t>)> {
        self.names.iter().filter_map(|(name, number)| {
            let range = self.range_of_number(*number)?;
            Some((name.as_str(), self.value_at(range)?))
        })
    }

    fn range_of_number(&self, number: usize) -> Option<Range<usize>> {
        let start = self.slots[2 * number]?;
        let end = self.slots[2 * number + 1]?;
        Some(start.get()..end.get())
    }
}
