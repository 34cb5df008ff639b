//! The syntax of filters. Whatever is not plainly a comparison is text, so that a piece of a log can be pasted in.

use super::compare::{Literal, Relation, Test};
use super::needle::Needle;
use super::parser::{Parser, TokenKind, is_name};
use super::syntax::{Role, Term, TermKind};
use super::{Field, Filter};
use crate::engine::base::expression::Expression;
use crate::engine::base::{Error, Result, limits};

const OPERATORS: [&str; 9] = ["!=", "!~", ">=", "<=", "==", "=", "~", ">", "<"];

impl<'a> Parser<'a> {
    /// `spaced` allows spaces around any operator. Otherwise `code = 5` is three words, unless the name is built in.
    pub(super) fn filter(&mut self, spaced: bool) -> Result<Term> {
        let start = self.at;
        let mut choices = vec![self.conjunction(spaced)?];
        while self.at_keyword("OR") {
            if choices[0].filter == Filter::default() {
                return Err(self.error("OR needs something before it"));
            }
            self.keyword("OR");
            self.expect_term("OR")?;
            choices.push(self.conjunction(spaced)?);
        }
        if choices.len() == 1 {
            return Ok(choices.remove(0));
        }
        Ok(Term {
            span: start..self.at,
            filter: Filter::Or(filters_of(&choices)),
            kind: TermKind::Any(choices),
        })
    }

    fn at_term(&mut self) -> bool {
        !(self.rest().is_empty()
            || self.rest().starts_with(['|', ')'])
            || self.at_keyword("OR")
            || self.at_keyword("AND"))
    }

    pub(super) fn expect_term(&mut self, after: &str) -> Result<()> {
        if self.at_term() {
            Ok(())
        } else {
            Err(self.error(format!("expected something to look for after {after}")))
        }
    }

    fn conjunction(&mut self, spaced: bool) -> Result<Term> {
        let start = self.at;
        let mut parts = Vec::new();
        while self.at_term() {
            parts.push(self.unary(spaced)?);
            if self.keyword("AND") {
                self.expect_term("AND")?;
            }
        }
        if self.at_keyword("AND") {
            return Err(self.error("AND needs something before it"));
        }
        Ok(Term {
            span: start..self.at,
            filter: Filter::all(filters_of(&parts)),
            kind: TermKind::All(parts),
        })
    }

    fn unary(&mut self, spaced: bool) -> Result<Term> {
        if self.depth > limits::QUERY_NESTING {
            return Err(self.error("this is nested too deeply"));
        }
        // `--flag` and a lone dash are text.
        let dash = self.rest().strip_prefix('-').is_some_and(|rest| {
            rest.starts_with(|c: char| c != '-' && c != '>' && !c.is_whitespace())
        });
        let start = self.at;
        self.depth += 1;
        let (filter, kind) = if (dash && self.symbol("-")) || self.keyword("NOT") {
            self.expect_term("NOT")?;
            let inner = self.unary(spaced)?;
            (Filter::Not(Box::new(inner.filter.clone())), TermKind::Not(Box::new(inner)))
        } else if self.symbol("(") {
            let inner = self.filter(spaced)?;
            if !self.symbol(")") {
                return Err(Error::at(start..start + 1, "this `(` is never closed"));
            }
            (inner.filter.clone(), TermKind::Parentheses(Box::new(inner)))
        } else {
            (self.leaf(spaced)?, TermKind::Leaf)
        };
        self.depth -= 1;
        Ok(Term { span: start..self.at, filter, kind })
    }

    fn leaf(&mut self, spaced: bool) -> Result<Filter> {
        let (rest, start) = (self.rest(), self.at);
        if rest.starts_with("~\"") && self.symbol("~") {
            return Ok(Filter::Compare(Field::Raw, Test::Matches(self.regex()?)));
        }
        let name_length = self
            .column_call()
            .or_else(|| Some(self.word()).filter(|word| is_name(word)).map(str::len));
        let compares = name_length.is_some_and(|length| {
            let (name, after) = rest.split_at(length);
            let after = if spaced || !matches!(Field::named(name), Field::Own(_)) {
                after.trim_start()
            } else {
                after
            };
            // An arrow, as in `a->b` or `a=>b`, is text.
            OPERATORS.iter().any(|operator| after.starts_with(operator))
                && !name.ends_with('-')
                && !after.starts_with("=>")
                && (after.len() == rest.len() - length || !after.starts_with("~\""))
        });
        if compares || rest.starts_with('`') {
            return self.comparison();
        }
        let text = if rest.starts_with('"') {
            unquote(self.quoted('"', TokenKind::Text)?, false)
        } else {
            self.bare(false, TokenKind::Text).to_owned()
        };
        if rest.starts_with('*') && text == "*" {
            Ok(Filter::default())
        } else {
            self.note_word(start, &text, Role::Search);
            self.since(start, Needle::new(&text).map(Filter::Text))
        }
    }

    /// Text up to a space. Parentheses and quotes that open within it may close within it.
    fn bare(&mut self, in_list: bool, kind: TokenKind) -> &'a str {
        let rest = &self.text[self.at..];
        let (mut open, mut quoted) = (0_usize, false);
        let end = rest.char_indices().find(|&(at, c)| {
            quoted ^= c == '"' && (quoted || rest[at + 1..].contains('"'));
            let ends = !quoted
                && (c.is_whitespace()
                    || c == '|'
                    || (open == 0 && (c == ')' || (c == ',' && in_list))));
            open = (open + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
            ends
        });
        self.take(end.map_or(rest.len(), |(at, _)| at), kind)
    }

    pub(super) fn regex(&mut self) -> Result<Expression> {
        let (rest, start) = (self.rest(), self.at);
        let source = if rest.starts_with('"') {
            self.quoted('"', TokenKind::Value)?.replace("\\\"", "\"")
        } else {
            self.bare(false, TokenKind::Value).to_owned()
        };
        if self.at == start {
            Err(self.error("expected a regular expression in quotes here"))
        } else {
            self.note_word(start, &source, Role::Regex);
            self.since(start, Expression::new(&source))
        }
    }

    fn comparison(&mut self) -> Result<Filter> {
        let field = self.field()?.field;
        let spaced = self.text[self.at..].starts_with(' ');
        let operator = OPERATORS.into_iter().find(|operator| self.symbol(operator));
        let operator = operator.ok_or_else(|| {
            self.error("expected =, !=, <, >, <=, >= or ~ after the field's name")
        })?;
        // In `verb= timeout`, the second word is more likely a search than the value.
        if !spaced && matches!(operator, "=" | "!=") && self.text[self.at..].starts_with(' ') {
            return Err(Error::at(
                self.at - operator.len()..self.at,
                format!("expected a value after `{operator}`; write \"\" for an empty one"),
            ));
        }
        let test = match operator {
            "~" | "!~" => Test::Matches(self.regex()?),
            "<" => Test::Order(Relation::Less, self.literal(&field, false)?),
            "<=" => Test::Order(Relation::AtMost, self.literal(&field, false)?),
            ">" => Test::Order(Relation::Greater, self.literal(&field, false)?),
            ">=" => Test::Order(Relation::AtLeast, self.literal(&field, false)?),
            _ => self.equality(&field)?,
        };
        Ok(Filter::Compare(
            field,
            if operator.starts_with('!') { Test::Fails(Box::new(test)) } else { test },
        ))
    }

    fn equality(&mut self, field: &Field) -> Result<Test> {
        if self
            .rest()
            .strip_prefix('*')
            .is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', '\n', '\t', ')', '|']))
        {
            self.take(1, TokenKind::Value);
            return Ok(Test::Present);
        }
        let start = self.at;
        if !self.symbol("(") {
            return Ok(Test::Equal(vec![self.literal(field, false)?]));
        }
        let mut literals = vec![self.literal(field, true)?];
        while self.symbol(",") {
            literals.push(self.literal(field, true)?);
        }
        if self.symbol(")") {
            Ok(Test::Equal(literals))
        } else {
            Err(Error::at(
                start..start + 1,
                "this list needs commas between its values and a `)` after them",
            ))
        }
    }

    pub(super) fn literal(&mut self, field: &Field, in_list: bool) -> Result<Literal> {
        let (quoted, start) = (self.rest().starts_with('"'), self.at);
        let text = if quoted {
            unquote(self.quoted('"', TokenKind::Value)?, true)
        } else {
            self.bare(in_list, TokenKind::Value).to_owned()
        };
        if self.at == start {
            Err(self.error("expected a value here"))
        } else {
            self.note_word(start, &text, Role::Value);
            self.since(start, Literal::new(&text, !quoted, field))
        }
    }
}

fn filters_of(terms: &[Term]) -> Vec<Filter> {
    terms.iter().map(|term| term.filter.clone()).collect()
}

/// `\"` and `\\` are escapes, and in a `value` so are `\n` and `\r`. Any other backslash is itself, as in a Windows path.
fn unquote(text: &str, value: bool) -> String {
    let parts = text.split("\\\\").map(|part| part.replace("\\\"", "\""));
    parts
        .map(|part| if value { part.replace("\\n", "\n").replace("\\r", "\r") } else { part })
        .collect::<Vec<_>>()
        .join("\\")
}
