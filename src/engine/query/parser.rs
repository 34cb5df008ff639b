//! Reading a query's text: the position, the tokens, and what names mean at each stage.

use std::ops::Range;

use super::syntax::{Clause, ClauseKind, Role, Term, Word};
use super::{Field, Filter, Named, Query, Stage};
use crate::engine::base::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Text,
    Field,
    Operator,
    Value,
    Keyword,
    Function,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Range<usize>,
}

pub struct Parser<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
    /// How many parentheses and negations are open.
    pub(super) depth: usize,
    pub(super) query: Query,
    /// Once records have been grouped, the only names that exist.
    pub(super) table: Option<Vec<Named>>,
    tokens: Vec<Token>,
    /// The filters of the clause that is being read.
    conditions: Vec<Term>,
}

pub(super) fn in_name(c: char) -> bool {
    c.is_alphanumeric() || "_.-@/$".contains(c)
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphabetic() || "_@$".contains(c)) && text.chars().all(in_name)
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut query = Query::default();
        text.clone_into(&mut query.syntax.text);
        Self {
            text,
            at: 0,
            depth: 0,
            query,
            table: None,
            tokens: Vec::new(),
            conditions: Vec::new(),
        }
    }

    pub fn finish(mut self) -> (Result<Query>, Vec<Token>) {
        let parsed = self.all().map(|()| self.query).map_err(|error| {
            let start = error.span.as_ref().map_or(0, |span| span.start);
            Error {
                message: format!(
                    "Bad query at column {}: {}.",
                    self.text[..start].chars().count() + 1,
                    error.message
                ),
                ..error
            }
        });
        (parsed, self.tokens)
    }

    fn all(&mut self) -> Result<()> {
        let filter = self.condition(false)?;
        self.query.stages.push(Stage::Where(filter));
        self.end_clause(ClauseKind::Filter, 0);
        while self.symbol("|") {
            let start = self.at - "|".len();
            if self.query.stages.len() + self.query.extracted.len()
                > crate::engine::base::limits::QUERY_NESTING
            {
                return Err(self.error("there are too many stages"));
            }
            let kind = self.stage()?;
            self.end_clause(kind, start);
        }
        match self.rest().chars().next() {
            None => Ok(()),
            Some(')') => {
                Err(self.error("this `)` closes nothing; put text that holds one in quotes"))
            }
            Some(_) => Err(self.error("expected `|` or the end of the query here")),
        }
    }

    /// Reads a filter of the present clause. See [`Self::filter`] for `spaced`.
    pub(super) fn condition(&mut self, spaced: bool) -> Result<Filter> {
        let term = self.filter(spaced)?;
        let filter = term.filter.clone();
        self.conditions.push(term);
        Ok(filter)
    }

    fn end_clause(&mut self, kind: ClauseKind, start: usize) {
        let conditions = std::mem::take(&mut self.conditions);
        self.query.syntax.clauses.push(Clause { kind, span: start..self.at, conditions });
    }

    /// Notes that what was read since `start` is one word.
    pub(super) fn note_word(&mut self, start: usize, text: &str, role: Role) {
        self.query.syntax.words.push(Word { span: start..self.at, text: text.to_owned(), role });
    }

    /// The text from the next token on.
    pub(super) fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    pub(super) fn take(&mut self, length: usize, kind: TokenKind) -> &'a str {
        let span = self.at..self.at + length;
        self.at = span.end;
        self.tokens.push(Token { kind, span: span.clone() });
        &self.text[span]
    }

    pub(super) fn symbol(&mut self, symbol: &str) -> bool {
        let found = self.rest().starts_with(symbol);
        if found {
            self.take(symbol.len(), TokenKind::Operator);
        }
        found
    }

    pub(super) fn at_keyword(&mut self, keyword: &str) -> bool {
        self.rest()
            .strip_prefix(keyword)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\t', '\n', '(', '"']))
    }

    pub(super) fn keyword(&mut self, keyword: &str) -> bool {
        let found = self.at_keyword(keyword);
        if found {
            self.take(keyword.len(), TokenKind::Keyword);
        }
        found
    }

    /// The next run of name characters, without taking it.
    pub(super) fn word(&mut self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.find(|c| !in_name(c)).unwrap_or(rest.len())]
    }

    /// An error about the next token.
    pub(super) fn error(&mut self, message: impl Into<String>) -> Error {
        let length = self.word().len().max(self.rest().chars().next().map_or(0, char::len_utf8));
        Error::at(self.at..self.at + length, message)
    }

    /// Places an error at what was read since `start`.
    pub(super) fn since<T>(&self, start: usize, result: Result<T>) -> Result<T> {
        result.map_err(|error| Error::at(start..self.at, error.message))
    }

    /// The inside of the quotes that start here, with its backslashes.
    pub(super) fn quoted(&mut self, quote: char, kind: TokenKind) -> Result<&'a str> {
        let rest = self.rest();
        let mut escaped = false;
        let closing = rest[1..].find(|c| {
            let closes = c == quote && !escaped;
            escaped = c == '\\' && !escaped;
            closes
        });
        let start = self.at;
        let token = self.take(closing.map_or(rest.len(), |at| at + 2), kind);
        closing
            .map(|at| &token[1..=at])
            .ok_or_else(|| Error::at(start..self.at, format!("this {quote} is never closed")))
    }

    pub(super) fn name(&mut self) -> Result<String> {
        let is_quoted = self.rest().starts_with('`');
        let start = self.at;
        let name = match self.word() {
            _ if is_quoted => {
                self.quoted('`', TokenKind::Field)?.replace("\\`", "`").replace("\\\\", "\\")
            }
            word if is_name(word) => self.take(word.len(), TokenKind::Field).to_owned(),
            _ => return Err(self.error("expected a field's name here")),
        };
        self.note_word(start, &name, Role::Name);
        Ok(name)
    }

    /// How long the name of a table's column is, where it is written as a call: `p99(duration)`.
    pub(super) fn column_call(&mut self) -> Option<usize> {
        let rest = self.rest();
        let mut names = self
            .table
            .iter()
            .flatten()
            .map(|column| column.name.as_str())
            .chain(self.table.as_ref().map(|_| "count()"));
        names.find(|name| name.ends_with(')') && rest.starts_with(name)).map(str::len)
    }

    pub(super) fn field(&mut self) -> Result<Named> {
        self.rest();
        let start = self.at;
        let name = match self.column_call() {
            Some(length) => self.take(length, TokenKind::Field).trim_end_matches("()").to_owned(),
            None => self.name()?,
        };
        let known = self
            .table
            .as_ref()
            .unwrap_or(&self.query.extracted)
            .iter()
            .rfind(|known| known.name == name);
        let field = match (known, &self.table) {
            (Some(known), _) => known.field.clone(),
            (None, None) => Field::named(&name),
            (None, Some(columns)) => {
                let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
                return Err(Error::at(
                    start..self.at,
                    format!("there is no column `{name}` here, only {}", names.join(", ")),
                ));
            }
        };
        self.query.uses_patterns |= field == Field::Pattern;
        if matches!(field, Field::Own(_))
            && self.query.mentions.iter().all(|(known, _)| *known != name)
        {
            self.query.mentions.push((name.clone(), start..self.at));
        }
        Ok(Named { name, field })
    }
}
