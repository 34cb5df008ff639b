//! The grammar of what `eval` computes. Unlike in a filter, a bare word is always a name, and text
//! needs quotes.

use super::parser::{Parser, TokenKind, is_name};
use super::{Operand, Role, Term, TermKind, Word};
use crate::engine::base::level::Level;
use crate::engine::base::{Error, Result, limits};
use crate::engine::query::compare::Relation;
use crate::engine::query::complete::nearest;
use crate::engine::query::compute::{FUNCTIONS, Operator};

/// An operator comes before those that it starts with.
const COMPARISONS: [(&str, Operator); 7] = [
    ("!=", Operator::NotEqual),
    (">=", Operator::Order(Relation::AtLeast)),
    ("<=", Operator::Order(Relation::AtMost)),
    ("==", Operator::Equal),
    ("=", Operator::Equal),
    (">", Operator::Order(Relation::Greater)),
    ("<", Operator::Order(Relation::Less)),
];
const SUMS: [(&str, Operator); 2] = [("+", Operator::Add), ("-", Operator::Subtract)];
const PRODUCTS: [(&str, Operator); 3] =
    [("*", Operator::Multiply), ("/", Operator::Divide), ("%", Operator::Remainder)];

type ParseTerm<'a> = fn(&mut Parser<'a>) -> Result<Term>;

impl<'a> Parser<'a> {
    pub(super) fn formula(&mut self) -> Result<Term> {
        self.joined("OR", TermKind::Any, |parser| {
            parser.joined("AND", TermKind::All, Self::negation)
        })
    }

    fn joined(
        &mut self,
        keyword: &str,
        join: fn(Vec<Term>) -> TermKind,
        part: ParseTerm<'a>,
    ) -> Result<Term> {
        let start = self.next_start();
        let mut parts = vec![part(self)?];
        while self.eat_keyword(keyword) {
            parts.push(part(self)?);
        }
        if parts.len() == 1 {
            return Ok(parts.remove(0));
        }
        Ok(self.term(start, join(parts)))
    }

    fn negation(&mut self) -> Result<Term> {
        let start = self.next_start();
        if !self.eat_keyword("NOT") {
            return self.relation();
        }
        let inner = self.nested(Self::negation)?;
        Ok(self.term(start, TermKind::Not(Box::new(inner))))
    }

    fn relation(&mut self) -> Result<Term> {
        let start = self.next_start();
        let left = self.sum()?;
        let is_negated = self.rest().starts_with('!');
        let right = if self.eat_symbol("=*") {
            Operand::Present
        } else if self.eat_symbol("~") || self.eat_symbol("!~") {
            Operand::Matches(self.regex()?)
        } else if let Some(operator) = self.eat_operator(&COMPARISONS) {
            let right = self.sum()?;
            // A written value is read as it would be in a filter, in the way that suits its field.
            match (written_value(&right)?, operator) {
                (Some(value), Operator::Order(relation)) => Operand::Order(relation, value),
                (Some(value), _) => Operand::Equal(vec![value]),
                (None, _) => {
                    return Ok(self.term(start, TermKind::Call(operator, vec![left, right])));
                }
            }
        } else {
            return Ok(left);
        };
        Ok(self.term(start, TermKind::Comparison { left: Box::new(left), right, is_negated }))
    }

    fn sum(&mut self) -> Result<Term> {
        self.chain(&SUMS, |parser| parser.chain(&PRODUCTS, Self::factor))
    }

    /// Operands with any of `operators` between them, which apply from left to right.
    fn chain(&mut self, operators: &[(&str, Operator)], operand: ParseTerm<'a>) -> Result<Term> {
        let start = self.next_start();
        let outer_depth = self.depth;
        let mut left = operand(self)?;
        while let Some(operator) = self.eat_operator(operators) {
            // Each operator makes the tree one level deeper.
            self.depth += 1;
            let right = self.nested(operand)?;
            left = self.term(start, TermKind::Call(operator, vec![left, right]));
        }
        self.depth = outer_depth;
        Ok(left)
    }

    fn eat_operator(&mut self, operators: &[(&str, Operator)]) -> Option<Operator> {
        let (_, operator) = operators.iter().find(|(symbol, _)| self.eat_symbol(symbol))?;
        Some(*operator)
    }

    fn nested(&mut self, parse: ParseTerm<'a>) -> Result<Term> {
        if self.depth > limits::FORMULA_NESTING {
            return Err(self.error("this is nested too deeply"));
        }
        self.depth += 1;
        let term = parse(self)?;
        self.depth -= 1;
        Ok(term)
    }

    fn factor(&mut self) -> Result<Term> {
        let start = self.next_start();
        let rest = self.rest();
        let word = &rest[..word_length(rest)];
        if rest.starts_with('`') || self.peek_column_call().is_some() {
            return self.field();
        }
        let kind = if self.eat_symbol("-") {
            TermKind::Call(Operator::Negate, vec![self.nested(Self::factor)?])
        } else if self.eat_symbol("(") {
            let inner = self.nested(Self::formula)?;
            self.expect_closing_parenthesis()?;
            TermKind::Parentheses(Box::new(inner))
        } else if rest.starts_with('"') {
            TermKind::Constant(self.text_constant()?)
        } else if word.is_empty() {
            return Err(self.error("expected a field, a number or text in quotes here"));
        } else if rest[word.len()..].starts_with('(') {
            self.call(word)?
        } else if is_name(word) && !matches!(word, "true" | "false" | "null") {
            self.take(word.len(), TokenKind::Field);
            TermKind::Name(self.word(start, word.to_owned(), Role::Name))
        } else {
            self.take(word.len(), TokenKind::Value);
            TermKind::Constant(self.word(start, word.to_owned(), Role::Value))
        };
        Ok(self.term(start, kind))
    }

    fn call(&mut self, name: &str) -> Result<TermKind> {
        let Some(function) = FUNCTIONS.iter().find(|function| function.name() == name) else {
            let names: Vec<&str> = FUNCTIONS.iter().map(|function| function.name()).collect();
            let hint = match nearest(name, names.iter().copied()) {
                Some(near) => format!("did you mean `{near}`"),
                None => format!("there are {}", names.join(", ")),
            };
            return Err(self.error(format!("`{name}` is not a function; {hint}")));
        };
        let start = self.at;
        self.take(name.len(), TokenKind::Function);
        self.eat_symbol("(");
        let arguments = self.list(|parser| parser.nested(Self::formula))?;
        self.expect_closing_parenthesis()?;
        if !function.arguments.contains(&arguments.len()) {
            return Err(Error::at(start..self.at, format!("write this as {}", function.usage)));
        }
        Ok(TermKind::Call(function.operator, arguments))
    }
}

/// The length of the name or number that `text` starts with. A slash divides, and a dash subtracts
/// unless it joins two words, as in `user-agent`.
fn word_length(text: &str) -> usize {
    let is_number = text.starts_with(|first: char| first.is_ascii_digit());
    for (at, character) in text.char_indices() {
        let belongs = match character {
            '-' => at > 0 && !is_number && text[at + 1..].starts_with(char::is_alphabetic),
            _ => character.is_alphanumeric() || "_.@$".contains(character),
        };
        if !belongs {
            return at;
        }
    }
    text.len()
}

/// The right side of a comparison, if it is a constant or the bare name of a level.
fn written_value(term: &Term) -> Result<Option<Word>> {
    let is_level = |word: &Word| Level::ALL.iter().any(|level| level.name() == word.text);
    match &term.kind {
        TermKind::Constant(word) if !word.is_quoted && word.text == "null" => {
            Err(Error::at(word.span.clone(), "to ask whether a field is present, write FIELD=*"))
        }
        TermKind::Constant(word) => Ok(Some(word.clone())),
        TermKind::Name(word) if !word.is_quoted && is_level(word) => Ok(Some(word.clone())),
        _ => Ok(None),
    }
}
