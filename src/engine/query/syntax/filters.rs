//! The grammar of filters. Whatever is not plainly a comparison is text to look for, so that a
//! piece of a log can be pasted in.

use super::parser::{Parser, TokenKind, is_name};
use super::{Operand, Role, Term, TermKind, Word};
use crate::engine::base::{Error, Result, limits};
use crate::engine::query::Field;
use crate::engine::query::compare::Relation;

/// An operator comes before those that it starts with.
const OPERATORS: [&str; 9] = ["!=", "!~", ">=", "<=", "==", "=", "~", ">", "<"];

/// Whether a space may stand between a name and its operator.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spacing {
    /// Only after a built-in name. In the opening filter, `code = 5` may well be pasted text.
    Tight,
    Free,
}

/// Where a word without quotes stands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Position {
    Alone,
    /// Here a comma ends it too.
    InList,
}

impl<'a> Parser<'a> {
    pub(super) fn filter(&mut self, spacing: Spacing) -> Result<Term> {
        let start = self.at;
        let first = self.conjunction(spacing)?;
        if !self.at_keyword("OR") {
            return Ok(first);
        }
        if first.requirements().is_empty() {
            return Err(self.error("OR needs something before it"));
        }
        let mut choices = vec![first];
        while self.eat_keyword("OR") {
            self.expect_term_after("OR")?;
            choices.push(self.conjunction(spacing)?);
        }
        Ok(self.term(start, TermKind::Any(choices)))
    }

    fn at_term(&mut self) -> bool {
        let rest = self.rest();
        let is_end = rest.is_empty() || rest.starts_with(['|', ')']);
        !is_end && !self.at_keyword("OR") && !self.at_keyword("AND")
    }

    pub(super) fn expect_term_after(&mut self, keyword: &str) -> Result<()> {
        if !self.at_term() {
            return Err(self.error(format!("expected something to look for after {keyword}")));
        }
        Ok(())
    }

    fn conjunction(&mut self, spacing: Spacing) -> Result<Term> {
        let start = self.at;
        let mut parts = Vec::new();
        while self.at_term() {
            parts.push(self.unary(spacing)?);
            if self.eat_keyword("AND") {
                self.expect_term_after("AND")?;
            }
        }
        if self.at_keyword("AND") {
            return Err(self.error("AND needs something before it"));
        }
        Ok(self.term(start, TermKind::All(parts)))
    }

    fn unary(&mut self, spacing: Spacing) -> Result<Term> {
        if self.depth > limits::QUERY_NESTING {
            return Err(self.error("this is nested too deeply"));
        }
        let start = self.next_start();
        self.depth += 1;
        let kind = if self.eat_negation() {
            self.expect_term_after("NOT")?;
            TermKind::Not(Box::new(self.unary(spacing)?))
        } else if self.eat_symbol("(") {
            let inner = self.filter(spacing)?;
            if !self.eat_symbol(")") {
                return Err(Error::at(start..start + 1, "this `(` is never closed"));
            }
            TermKind::Parentheses(Box::new(inner))
        } else {
            self.leaf(spacing)?
        };
        self.depth -= 1;
        Ok(self.term(start, kind))
    }

    fn eat_negation(&mut self) -> bool {
        let Some(after_dash) = self.rest().strip_prefix('-') else {
            return self.eat_keyword("NOT");
        };
        // `--flag`, `->` and a lone dash are text.
        let negates = after_dash
            .starts_with(|next: char| !matches!(next, '-' | '>') && !next.is_whitespace());
        negates && self.eat_symbol("-")
    }

    fn leaf(&mut self, spacing: Spacing) -> Result<TermKind> {
        if self.rest().starts_with("~\"") {
            self.eat_symbol("~");
            return Ok(TermKind::SearchRegex(self.regex()?));
        }
        if self.at_comparison(spacing) {
            return self.comparison();
        }
        let start = self.at;
        let text = if self.rest().starts_with('"') {
            unescape(self.quoted('"', TokenKind::Text)?, Role::Search)
        } else {
            match self.bare(Position::Alone, TokenKind::Text) {
                "*" => return Ok(TermKind::Everything),
                bare => bare.to_owned(),
            }
        };
        Ok(TermKind::Search(self.word(start, text, Role::Search)))
    }

    fn at_comparison(&mut self, spacing: Spacing) -> bool {
        let rest = self.rest();
        if rest.starts_with('`') {
            return true;
        }
        let name = match self.peek_column_call() {
            Some(call) => call,
            None if is_name(self.peek_name()) => self.peek_name(),
            None => return false,
        };
        let after_name = &rest[name.len()..];
        let operator = after_name.trim_start();
        if operator.len() < after_name.len() {
            let is_built_in = !matches!(Field::named(name), Field::Own(_));
            let allows_space = spacing == Spacing::Free || is_built_in;
            // `time ~"a"` looks for a word and for a regular expression.
            if !allows_space || operator.starts_with("~\"") {
                return false;
            }
        }
        // `a->b` and `a=>b` are text.
        let is_arrow = name.ends_with('-') || operator.starts_with("=>");
        !is_arrow && OPERATORS.iter().any(|known| operator.starts_with(known))
    }

    fn comparison(&mut self) -> Result<TermKind> {
        let left = Box::new(self.field()?);
        let has_space_before = self.at_space();
        let Some(operator) = OPERATORS.into_iter().find(|operator| self.eat_symbol(operator))
        else {
            return Err(self.error("expected =, !=, <, >, <=, >= or ~ after the field's name"));
        };
        // In `verb= timeout`, the second word is more likely a search than the value.
        if matches!(operator, "=" | "!=") && self.at_space() && !has_space_before {
            let message =
                format!("expected a value after `{operator}`; write \"\" for an empty one");
            return Err(Error::at(self.at - operator.len()..self.at, message));
        }
        let right = match operator {
            "~" | "!~" => Operand::Matches(self.regex()?),
            "<" => Operand::Order(Relation::Less, self.value(Position::Alone)?),
            "<=" => Operand::Order(Relation::AtMost, self.value(Position::Alone)?),
            ">" => Operand::Order(Relation::Greater, self.value(Position::Alone)?),
            ">=" => Operand::Order(Relation::AtLeast, self.value(Position::Alone)?),
            _ => self.equality()?,
        };
        Ok(TermKind::Comparison { left, right, is_negated: operator.starts_with('!') })
    }

    /// What follows `=`: a `*`, one value, or a list of values.
    fn equality(&mut self) -> Result<Operand> {
        if let Some(after) = self.rest().strip_prefix('*')
            && (after.is_empty() || after.starts_with([' ', '\n', '\t', ')', '|']))
        {
            self.take("*".len(), TokenKind::Value);
            return Ok(Operand::Present);
        }
        let start = self.at;
        if !self.eat_symbol("(") {
            return Ok(Operand::Equal(vec![self.value(Position::Alone)?]));
        }
        let values = self.list(|parser| parser.value(Position::InList))?;
        if !self.eat_symbol(")") {
            let message = "this list needs commas between its values and a `)` after them";
            return Err(Error::at(start..start + 1, message));
        }
        Ok(Operand::Equal(values))
    }

    pub(super) fn value(&mut self, position: Position) -> Result<Word> {
        let start = self.next_start();
        let text = if self.rest().starts_with('"') {
            unescape(self.quoted('"', TokenKind::Value)?, Role::Value)
        } else {
            self.bare(position, TokenKind::Value).to_owned()
        };
        if self.at == start {
            return Err(self.error("expected a value here"));
        }
        Ok(self.word(start, text, Role::Value))
    }

    /// Text in quotes, in a formula.
    pub(super) fn text_constant(&mut self) -> Result<Word> {
        let start = self.next_start();
        let text = unescape(self.quoted('"', TokenKind::Value)?, Role::Value);
        Ok(self.word(start, text, Role::Text))
    }

    pub(super) fn regex(&mut self) -> Result<Word> {
        let start = self.next_start();
        let source = if self.rest().starts_with('"') {
            self.quoted('"', TokenKind::Value)?.replace("\\\"", "\"")
        } else {
            self.bare(Position::Alone, TokenKind::Value).to_owned()
        };
        if self.at == start {
            return Err(self.error("expected a regular expression in quotes here"));
        }
        Ok(self.word(start, source, Role::Regex))
    }

    fn bare(&mut self, position: Position, kind: TokenKind) -> &'a str {
        let length = bare_length(self.rest(), position);
        self.take(length, kind)
    }
}

/// A bare word runs up to a space. Parentheses and quotes that open within it may close within it.
fn bare_length(text: &str, position: Position) -> usize {
    let mut open_parentheses = 0_usize;
    let mut is_in_quotes = false;
    for (at, character) in text.char_indices() {
        if character == '"' {
            is_in_quotes = !is_in_quotes && text[at + 1..].contains('"');
        }
        let is_separator = match character {
            '|' => true,
            ')' => open_parentheses == 0,
            ',' => open_parentheses == 0 && position == Position::InList,
            _ => character.is_whitespace(),
        };
        if is_separator && !is_in_quotes {
            return at;
        }
        match character {
            '(' => open_parentheses += 1,
            ')' => open_parentheses = open_parentheses.saturating_sub(1),
            _ => {}
        }
    }
    text.len()
}

/// `\"` and `\\` are escapes, and in a value so are `\n` and `\r`. Any other backslash is itself,
/// as in a Windows path.
fn unescape(text: &str, role: Role) -> String {
    let mut parts = Vec::new();
    for part in text.split("\\\\") {
        let mut part = part.replace("\\\"", "\"");
        if role == Role::Value {
            part = part.replace("\\n", "\n").replace("\\r", "\r");
        }
        parts.push(part);
    }
    parts.join("\\")
}
