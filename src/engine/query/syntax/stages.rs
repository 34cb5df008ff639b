//! The grammar of the stages that follow a `|`.

use super::filters::{Position, Spacing};
use super::parser::{Parser, TokenKind};
use super::{
    Assignment, BucketLength, Call, ClauseKind, GroupClause, GroupKey, SortTerm, Term, TermKind,
    Word,
};
use crate::engine::base::units::parse_span;
use crate::engine::base::{Error, Result};
use crate::engine::query::aggregate::{Argument, Signature};
use crate::engine::query::complete::nearest;

/// Parses what follows the name of a stage.
type ParseStage = fn(&mut Parser) -> Result<ClauseKind>;

const STAGES: [(&str, ParseStage); 13] = [
    ("stats", stats),
    ("timechart", timechart),
    ("top", top),
    ("extract", extract),
    ("where", where_stage),
    ("sort", sort),
    ("head", head),
    ("fields", fields),
    ("eval", eval),
    ("delta", delta),
    ("dedup", dedup),
    ("context", context),
    ("related", related),
];

/// How many rows `head` and `top` keep when they are not told, as in the Unix `head`.
const DEFAULT_ROWS: u64 = 10;

/// How many records `context` adds on each side when it is not told, as in `diff`.
const DEFAULT_CONTEXT: u64 = 3;

pub fn stage_names() -> impl Iterator<Item = &'static str> {
    STAGES.iter().map(|(name, _)| *name)
}

fn stats(parser: &mut Parser) -> Result<ClauseKind> {
    let mut group = GroupClause::default();
    if !parser.at_keyword("by") {
        group.aggregates = parser.list(Parser::aggregate)?;
    }
    group.keys = parser.keys_after_by()?;
    Ok(ClauseKind::Group(group))
}

fn timechart(parser: &mut Parser) -> Result<ClauseKind> {
    let mut group = GroupClause { buckets: Some(parser.bucket_length()?), ..Default::default() };
    if !parser.at_keyword("by") && !parser.peek_name().is_empty() {
        group.aggregates = parser.list(Parser::aggregate)?;
    }
    group.keys = parser.keys_after_by()?;
    Ok(ClauseKind::Group(group))
}

fn top(parser: &mut Parser) -> Result<ClauseKind> {
    let limit = Some(parser.count_or(DEFAULT_ROWS)?);
    let keys = parser.list(Parser::key)?;
    Ok(ClauseKind::Group(GroupClause { keys, limit, ..Default::default() }))
}

fn extract(parser: &mut Parser) -> Result<ClauseKind> {
    let regex = parser.regex()?;
    let from = if parser.eat_keyword("from") { Some(parser.field()?) } else { None };
    Ok(ClauseKind::Extract { regex, from })
}

fn where_stage(parser: &mut Parser) -> Result<ClauseKind> {
    parser.expect_term_after("where")?;
    Ok(ClauseKind::Where(parser.filter(Spacing::Free)?))
}

fn sort(parser: &mut Parser) -> Result<ClauseKind> {
    Ok(ClauseKind::Sort(parser.list(Parser::sort_term)?))
}

fn head(parser: &mut Parser) -> Result<ClauseKind> {
    Ok(ClauseKind::Head(parser.count_or(DEFAULT_ROWS)?))
}

fn fields(parser: &mut Parser) -> Result<ClauseKind> {
    Ok(ClauseKind::Fields(parser.list(Parser::field)?))
}

fn eval(parser: &mut Parser) -> Result<ClauseKind> {
    Ok(ClauseKind::Eval(parser.list(Parser::assignment)?))
}

fn delta(parser: &mut Parser) -> Result<ClauseKind> {
    let of = parser.field()?;
    let alias = parser.alias()?;
    let keys = if parser.eat_keyword("by") { parser.list(Parser::field)? } else { Vec::new() };
    Ok(ClauseKind::Delta { of, alias, keys })
}

fn dedup(parser: &mut Parser) -> Result<ClauseKind> {
    Ok(ClauseKind::Dedup(parser.list(Parser::field)?))
}

fn context(parser: &mut Parser) -> Result<ClauseKind> {
    let records = parser.count_or(DEFAULT_CONTEXT)?;
    let mut around = None;
    if parser.eat_keyword("around") {
        parser.expect_term_after("around")?;
        around = Some(parser.filter(Spacing::Free)?);
    }
    Ok(ClauseKind::Context { records, around })
}

fn related(parser: &mut Parser) -> Result<ClauseKind> {
    Ok(ClauseKind::Related(parser.field()?))
}

impl Parser<'_> {
    pub(super) fn stage(&mut self) -> Result<ClauseKind> {
        let name = self.peek_name();
        let Some((_, parse)) = STAGES.iter().find(|(known, _)| *known == name) else {
            return Err(self.unknown_stage(name));
        };
        self.take(name.len(), TokenKind::Keyword);
        parse(self)
    }

    fn unknown_stage(&mut self, name: &str) -> Error {
        let hint = match nearest(name, stage_names()) {
            Some(near) => format!("; did you mean `{near}`"),
            None => {
                let names: Vec<&str> = stage_names().collect();
                format!(" ({}); put text that holds a | in quotes", names.join(", "))
            }
        };
        self.error(format!("expected a stage after `|`{hint}"))
    }

    /// One or more items, with commas between them.
    pub(super) fn list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat_symbol(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn assignment(&mut self) -> Result<Assignment> {
        let name = self.name()?;
        if !self.eat_symbol("=") {
            return Err(self.error("expected `=` here, as in eval kib = bytes / 1024"));
        }
        Ok(Assignment { name, formula: self.formula()? })
    }

    pub(super) fn expect_closing_parenthesis(&mut self) -> Result<()> {
        if !self.eat_symbol(")") {
            return Err(self.error("expected `)` here"));
        }
        Ok(())
    }

    fn count_or(&mut self, default: u64) -> Result<u64> {
        let number = self.peek_name();
        if !number.starts_with(|first: char| first.is_ascii_digit() || first == '-') {
            return Ok(default);
        }
        let Ok(count) = number.parse() else {
            return Err(self.error("expected a whole number here"));
        };
        self.take(number.len(), TokenKind::Value);
        Ok(count)
    }

    fn sort_term(&mut self) -> Result<SortTerm> {
        let is_descending = self.eat_symbol("-");
        if !is_descending {
            self.eat_symbol("+");
        }
        Ok(SortTerm { term: self.field()?, is_descending })
    }

    fn bucket_length(&mut self) -> Result<BucketLength> {
        let written = self.peek_name();
        if !written.starts_with(|first: char| first.is_ascii_digit()) {
            return Ok(BucketLength::Automatic);
        }
        let Some(length) = parse_span(written).filter(|length| length.is_positive()) else {
            return Err(self.error("expected the length of a bucket here, such as 10s, 5m or 1d"));
        };
        self.take(written.len(), TokenKind::Value);
        Ok(BucketLength::Given(length))
    }

    fn aggregate(&mut self) -> Result<Call> {
        let function = self.peek_name();
        let start = self.at;
        let Some(signature) = Signature::of(function) else {
            let known = Signature::describe_all();
            return Err(self.error(format!("expected an aggregate here: {known}")));
        };
        self.take(function.len(), TokenKind::Function);
        let mut end = self.at;
        let mut argument = None;
        if self.eat_symbol("(") {
            if !self.rest().starts_with(')') {
                argument = Some(self.argument(signature.argument)?);
            }
            self.expect_closing_parenthesis()?;
            end = self.at;
        }
        let alias = self.alias()?;
        Ok(Call { span: start..end, function: function.to_owned(), argument, alias })
    }

    fn argument(&mut self, expected: Argument) -> Result<Term> {
        match expected {
            Argument::Filter => self.filter(Spacing::Free),
            Argument::OptionalField if !self.at_lone_field() => self.filter(Spacing::Free),
            _ => self.field(),
        }
    }

    fn alias(&mut self) -> Result<Option<Word>> {
        if !self.eat_keyword("as") {
            return Ok(None);
        }
        Ok(Some(self.name()?))
    }

    fn keys_after_by(&mut self) -> Result<Vec<GroupKey>> {
        if !self.eat_keyword("by") {
            return Ok(Vec::new());
        }
        self.list(Self::key)
    }

    fn key(&mut self) -> Result<GroupKey> {
        let term = if self.rest().starts_with("bin(") { self.bin()? } else { self.field()? };
        Ok(GroupKey { term, alias: self.alias()? })
    }

    /// `bin(FIELD)` or `bin(FIELD, WIDTH)`.
    fn bin(&mut self) -> Result<Term> {
        let start = self.at;
        self.take("bin".len(), TokenKind::Function);
        self.eat_symbol("(");
        let of = Box::new(self.field()?);
        let width = if self.eat_symbol(",") { Some(self.value(Position::InList)?) } else { None };
        self.expect_closing_parenthesis()?;
        Ok(self.term(start, TermKind::Bin { of, width }))
    }
}
