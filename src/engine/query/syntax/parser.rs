//! The parser's position in the text, and the tokens that every part of the grammar uses.

use std::ops::Range;

use super::filters::Spacing;
use super::{Clause, ClauseKind, Role, Syntax, Term, TermKind, Word};
use crate::engine::base::{Error, Result, limits};
use crate::engine::query::aggregate::Signature;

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

/// There is no separate lexer, because where a token ends depends on what is expected.
pub struct Parser<'a> {
    text: &'a str,
    pub(super) at: usize,
    /// How many parentheses and negations are open.
    pub(super) depth: usize,
    /// After a grouping, a call such as `p99(duration)` is the name of a column.
    is_after_grouping: bool,
    tokens: Vec<Token>,
    words: Vec<Word>,
}

pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || "_.-@/$".contains(character)
}

/// Whether `text` can stand as a name without backquotes.
pub fn is_name(text: &str) -> bool {
    let starts_well =
        text.starts_with(|first: char| first.is_alphabetic() || "_@$".contains(first));
    starts_well && text.chars().all(is_name_character)
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            depth: 0,
            is_after_grouping: false,
            tokens: Vec::new(),
            words: Vec::new(),
        }
    }

    pub fn into_tokens(self) -> Vec<Token> {
        self.tokens
    }

    pub fn query(&mut self) -> Result<Syntax> {
        let filter = self.filter(Spacing::Tight)?;
        let mut clauses = vec![Clause { span: 0..self.at, kind: ClauseKind::Filter(filter) }];
        while self.eat_symbol("|") {
            let start = self.at - "|".len();
            // Each `extract` may nest the one before it, so this bounds the depth of expressions.
            if clauses.len() > limits::QUERY_NESTING {
                return Err(self.error("there are too many stages"));
            }
            let kind = self.stage()?;
            let clause = Clause { span: start..self.at, kind };
            self.is_after_grouping |= clause.is_grouping();
            clauses.push(clause);
        }
        if self.rest().starts_with(')') {
            return Err(self.error("this `)` closes nothing; put text that holds one in quotes"));
        }
        if !self.rest().is_empty() {
            return Err(self.error("expected `|` or the end of the query here"));
        }
        Ok(Syntax { text: self.text.to_owned(), clauses, words: std::mem::take(&mut self.words) })
    }

    /// Skips spaces, and gives the text from the next token on.
    pub(super) fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    /// Skips spaces, and gives the offset of the next token.
    pub(super) fn next_start(&mut self) -> usize {
        self.rest();
        self.at
    }

    pub(super) fn at_space(&self) -> bool {
        self.text[self.at..].starts_with(' ')
    }

    /// The next run of name characters, which is not taken.
    pub(super) fn peek_name(&mut self) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|character| !is_name_character(character)).unwrap_or(rest.len());
        &rest[..length]
    }

    /// Takes the next `length` bytes as one token.
    pub(super) fn take(&mut self, length: usize, kind: TokenKind) -> &'a str {
        let span = self.at..self.at + length;
        self.at = span.end;
        self.tokens.push(Token { kind, span: span.clone() });
        &self.text[span]
    }

    pub(super) fn eat_symbol(&mut self, symbol: &str) -> bool {
        let is_there = self.rest().starts_with(symbol);
        if is_there {
            self.take(symbol.len(), TokenKind::Operator);
        }
        is_there
    }

    pub(super) fn at_keyword(&mut self, keyword: &str) -> bool {
        let Some(after) = self.rest().strip_prefix(keyword) else { return false };
        after.is_empty() || after.starts_with([' ', '\t', '\n', '(', '"'])
    }

    pub(super) fn eat_keyword(&mut self, keyword: &str) -> bool {
        let is_there = self.at_keyword(keyword);
        if is_there {
            self.take(keyword.len(), TokenKind::Keyword);
        }
        is_there
    }

    /// An error about the next token.
    pub(super) fn error(&mut self, message: impl Into<String>) -> Error {
        let first_character = self.rest().chars().next().map_or(0, char::len_utf8);
        let length = self.peek_name().len().max(first_character);
        Error::at(self.at..self.at + length, message)
    }

    /// The term that was read since `start`.
    pub(super) fn term(&self, start: usize, kind: TermKind) -> Term {
        Term { span: start..self.at, kind }
    }

    /// The word that was read since `start`. It is also added to the list of all words.
    pub(super) fn word(&mut self, start: usize, text: String, role: Role) -> Word {
        let is_quoted = self.text[start..].starts_with(role.quote());
        let word = Word { span: start..self.at, text, role, is_quoted };
        self.words.push(word.clone());
        word
    }

    /// Takes the quotes that start here, and gives their inside with its backslashes.
    pub(super) fn quoted(&mut self, quote: char, kind: TokenKind) -> Result<&'a str> {
        let rest = self.rest();
        let start = self.at;
        let Some(length) = quoted_length(rest, quote) else {
            self.take(rest.len(), kind);
            return Err(Error::at(start..self.at, format!("this {quote} is never closed")));
        };
        let token = self.take(length, kind);
        Ok(&token[1..length - 1])
    }

    /// A name, bare or in backquotes.
    pub(super) fn name(&mut self) -> Result<Word> {
        let start = self.next_start();
        let bare = self.peek_name();
        let text = if self.rest().starts_with('`') {
            self.quoted('`', TokenKind::Field)?.replace("\\`", "`").replace("\\\\", "\\")
        } else if is_name(bare) {
            self.take(bare.len(), TokenKind::Field).to_owned()
        } else {
            return Err(self.error("expected a field's name here"));
        };
        Ok(self.word(start, text, Role::Name))
    }

    /// The name of a field, or of a column that a grouping made.
    pub(super) fn field(&mut self) -> Result<Term> {
        let start = self.next_start();
        let name = match self.peek_column_call() {
            Some(call) => {
                self.take(call.len(), TokenKind::Field);
                // The column that `count()` makes is called `count`.
                let name = call.strip_suffix("()").unwrap_or(call);
                self.word(start, name.to_owned(), Role::Name)
            }
            None => self.name()?,
        };
        Ok(self.term(start, TermKind::Name(name)))
    }

    /// Whether one name comes next, and then a `)`.
    pub(super) fn at_lone_field(&mut self) -> bool {
        let rest = self.rest();
        let length = match self.peek_column_call() {
            Some(call) => call.len(),
            None if rest.starts_with('`') => quoted_length(rest, '`').unwrap_or(rest.len()),
            None => self.peek_name().len(),
        };
        rest[length..].trim_start().starts_with(')')
    }

    /// The name of a column that is written as the call that made it, such as `p99(duration)`.
    pub(super) fn peek_column_call(&mut self) -> Option<&'a str> {
        let function = self.peek_name();
        if !self.is_after_grouping || Signature::of(function).is_none() {
            return None;
        }
        let rest = self.rest();
        let arguments = parenthesised_length(&rest[function.len()..])?;
        Some(&rest[..function.len() + arguments])
    }
}

impl Role {
    /// The character that encloses a word of this role.
    fn quote(self) -> char {
        match self {
            Self::Name => '`',
            Self::Value | Self::Text | Self::Search | Self::Regex => '"',
        }
    }
}

/// `text` starts with `quote`. Gives the length up to and with the quote that closes it.
fn quoted_length(text: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    for (at, character) in text.char_indices().skip(1) {
        if character == quote && !is_escaped {
            return Some(at + 1);
        }
        is_escaped = character == '\\' && !is_escaped;
    }
    None
}

/// If `text` starts with `(`, gives the length up to and with the `)` that closes it.
fn parenthesised_length(text: &str) -> Option<usize> {
    if !text.starts_with('(') {
        return None;
    }
    let mut open = 0;
    let mut at = 0;
    loop {
        let character = text[at..].chars().next()?;
        match character {
            '(' => open += 1,
            ')' => open -= 1,
            _ => {}
        }
        at += match character {
            // A quote that is never closed is an ordinary character.
            '"' | '`' => quoted_length(&text[at..], character).unwrap_or(1),
            _ => character.len_utf8(),
        };
        if open == 0 {
            return Some(at);
        }
    }
}
