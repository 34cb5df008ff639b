//! From the syntax tree to stages that can run.
//!
//! The planner decides what each name refers to, and reads each value in the way that suits its
//! field. `extract` and `fields` leave no stage behind: a name that `extract` defines stands for
//! its expression wherever it is used, so it costs nothing until then.

use std::ops::Range;

use super::aggregate::{Accumulator, Aggregation, Argument};
use super::compare::Test;
use super::compute::constant;
use super::expr::{Capture, Type};
use super::literal::Literal;
use super::needle::Needle;
use super::sort::SortField;
use super::syntax::{
    Assignment, BucketLength, Call, Clause, ClauseKind, GroupClause, GroupKey, Operand, SortTerm,
    Syntax, Term, TermKind, Word,
};
use super::{Action, Bins, Expr, Field, Grouping, Named, Query, Relate, Sort, Stage};
use crate::engine::base::expression::Expression;
use crate::engine::base::time::Duration;
use crate::engine::base::value::Value;
use crate::engine::base::{Error, Result, limits};

pub fn plan(syntax: Syntax) -> Result<Query> {
    let mut planner =
        Planner { text: &syntax.text, query: Query::default(), table: None, stored: 0 };
    for clause in &syntax.clauses {
        planner.clause(clause)?;
    }
    let planned = planner.query;
    Ok(Query { syntax, ..planned })
}

struct Planner<'a> {
    text: &'a str,
    query: Query,
    /// The columns of the last grouping. Once there is one, they are the only names that exist.
    table: Option<Vec<Named>>,
    /// How many results of `delta` the records have so far or, after a grouping, how many cells
    /// each row has.
    stored: usize,
}

impl Planner<'_> {
    fn clause(&mut self, clause: &Clause) -> Result<()> {
        match &clause.kind {
            ClauseKind::Filter(term) | ClauseKind::Where(term) => {
                let filter = self.expr(term)?;
                self.query.stages.push(Stage::Where(filter));
            }
            ClauseKind::Sort(terms) => self.sort(terms)?,
            ClauseKind::Head(count) => self.query.stages.push(Stage::Head(*count)),
            ClauseKind::Fields(terms) => {
                self.query.columns = Some(self.all_named(terms)?);
            }
            ClauseKind::Extract { regex, from } => self.extract(regex, from.as_ref())?,
            ClauseKind::Group(group) => self.group(group, &clause.span)?,
            ClauseKind::Eval(assignments) => {
                for assignment in assignments {
                    self.eval(assignment)?;
                }
            }
            ClauseKind::Delta { of, alias, keys } => self.delta(of, alias.as_ref(), keys)?,
            ClauseKind::Dedup(keys) => self.relate(Action::Dedup, keys)?,
            ClauseKind::Related(_) | ClauseKind::Context { .. } if self.table.is_some() => {
                let message = "this stage finds records, so it must come before any grouping";
                return Err(Error::at(clause.span.clone(), message));
            }
            ClauseKind::Related(key) => self.relate(Action::Related, std::slice::from_ref(key))?,
            ClauseKind::Context { records, around } => {
                let around = match around {
                    Some(term) => self.expr(term)?,
                    None => Expr::default(),
                };
                self.query.stages.push(Stage::Context { records: *records, around });
            }
        }
        Ok(())
    }

    fn eval(&mut self, Assignment { name, formula }: &Assignment) -> Result<()> {
        let expr = self.expr(formula)?;
        // A name stands for its formula, so `a = a + a` doubles the size each time.
        if expr.size() > limits::FORMULA_PARTS {
            return Err(Error::at(formula.span.clone(), "this formula has too many parts"));
        }
        let computed = Named::defined(&name.text, expr);
        self.query.stages.push(Stage::Eval(computed.clone()));
        self.define(computed);
        Ok(())
    }

    fn delta(&mut self, of: &Term, alias: Option<&Word>, keys: &[Term]) -> Result<()> {
        let of = self.named(of)?;
        let value_type = of.expr.value_type().difference();
        self.relate(Action::Delta(of), keys)?;
        let expr = match self.table {
            Some(_) => Expr::Column(self.stored, value_type),
            None => Expr::Delta(self.stored, value_type, None),
        };
        self.stored += 1;
        self.define(Named::defined(alias.map_or("delta", |alias| &alias.text), expr));
        Ok(())
    }

    fn relate(&mut self, action: Action, keys: &[Term]) -> Result<()> {
        let relate = Relate { action, keys: self.all_named(keys)?, time: self.time_column() };
        self.query.stages.push(Stage::Relate(relate));
        Ok(())
    }

    fn time_column(&self) -> Option<Expr> {
        self.table.as_ref()?;
        self.defined("time").cloned()
    }

    fn all_named(&mut self, terms: &[Term]) -> Result<Vec<Named>> {
        terms.iter().map(|term| self.named(term)).collect()
    }

    fn sort(&mut self, terms: &[SortTerm]) -> Result<()> {
        let mut fields = Vec::new();
        for SortTerm { term, is_descending } in terms {
            fields.push(SortField { expr: self.expr(term)?, is_descending: *is_descending });
        }
        self.query.stages.push(Stage::Sort(Sort(fields)));
        Ok(())
    }

    fn extract(&mut self, written: &Word, from: Option<&Term>) -> Result<()> {
        let regex = compile(written)?;
        if regex.group_names().next().is_none() {
            let message = "name what to extract with a group such as (?<size>\\d+)";
            return Err(Error::at(written.span.clone(), message));
        }
        let from = match from {
            Some(term) => self.expr(term)?,
            None if self.table.is_none() => Expr::Field(Field::Raw),
            None => {
                let message = "after grouping, say which column to read with `from`";
                return Err(Error::at(written.span.clone(), message));
            }
        };
        for group in regex.group_names() {
            let capture = Capture { regex: regex.clone(), group: group.to_owned() };
            let expr = Expr::Extract(Box::new(from.clone()), capture);
            self.define(Named { name: group.to_owned(), expr });
        }
        Ok(())
    }

    /// Makes a name known to the later clauses, and adds it to the result.
    fn define(&mut self, new: Named) {
        let add_to = |list: &mut Vec<Named>| {
            list.retain(|old| old.name != new.name);
            list.push(new.clone());
        };
        match &mut self.table {
            Some(columns) => add_to(columns),
            None => add_to(&mut self.query.extracted),
        }
        if let Some(columns) = &mut self.query.columns {
            add_to(columns);
        }
    }

    fn group(&mut self, group: &GroupClause, clause: &Range<usize>) -> Result<()> {
        let mut grouping = Grouping::default();
        if let Some(length) = group.buckets {
            grouping.keys.push(self.time_key(length, clause)?);
        }
        for call in &group.aggregates {
            let aggregation = self.aggregation(call)?;
            let span = call.alias.as_ref().map_or(&call.span, |alias| &alias.span);
            check_unused(&grouping, &aggregation.name, span)?;
            grouping.aggregates.push(aggregation);
        }
        if group.aggregates.is_empty() {
            grouping.aggregates.push(Aggregation::count());
        }
        for GroupKey { term, alias } in &group.keys {
            let mut key = self.named(term)?;
            let mut span = &term.span;
            if let Some(alias) = alias {
                key.name.clone_from(&alias.text);
                span = &alias.span;
            }
            check_unused(&grouping, &key.name, span)?;
            grouping.keys.push(key);
        }

        let columns = grouping.columns();
        self.query.columns = Some(columns.clone());
        self.stored = columns.len();
        self.table = Some(columns);
        self.query.stages.push(Stage::Group(grouping));
        if let Some(count) = group.limit {
            self.query.stages.push(Stage::Head(count));
        }
        Ok(())
    }

    /// The first key of a `timechart`.
    fn time_key(&self, length: BucketLength, clause: &Range<usize>) -> Result<Named> {
        let step = match length {
            BucketLength::Given(step) => step,
            BucketLength::Automatic => Duration::ZERO,
        };
        let time = if self.table.is_none() {
            Expr::Field(Field::Time)
        } else if let Some(column) = self.defined("time")
            && length != BucketLength::Automatic
        {
            column.clone()
        } else {
            let message =
                "after grouping, timechart needs a column `time` and the length of a bucket";
            return Err(Error::at(clause.clone(), message));
        };
        Ok(Named { name: "time".to_owned(), expr: Expr::Bucket(Box::new(time), step) })
    }

    fn aggregation(&mut self, call: &Call) -> Result<Aggregation> {
        let function = &call.function;
        let argument = match &call.argument {
            Some(term) => Some(self.expr(term)?),
            None => None,
        };
        let argument_type = argument.as_ref().map_or(Type::Unknown, Expr::value_type);
        let empty = Accumulator::new(function, &argument_type)
            .expect("the parser accepts only functions that exist");

        let needs = |what: &str| Error::at(call.span.clone(), format!("{function} needs {what}"));
        let written = match (&argument, empty.signature().argument) {
            (Some(_), _) => &self.text[call.span.clone()],
            (None, Argument::OptionalField) => function,
            (None, Argument::Filter) => {
                return Err(needs(&format!("a filter, as in {function}(level>=error)")));
            }
            (None, _) => return Err(needs(&format!("a field, as in {function}(duration)"))),
        };
        let name = call.alias.as_ref().map_or(written, |alias| &alias.text);
        let time = self.time_column();
        if empty.signature().argument == Argument::InOrder && self.table.is_some() && time.is_none()
        {
            return Err(needs("a column `time` after grouping"));
        }
        Ok(Aggregation { name: name.to_owned(), argument, empty, time })
    }

    /// `term` as a column of the result.
    fn named(&mut self, term: &Term) -> Result<Named> {
        Ok(Named { name: self.column_name(term).to_owned(), expr: self.expr(term)? })
    }

    fn column_name<'t>(&'t self, term: &'t Term) -> &'t str {
        match &term.kind {
            TermKind::Name(name) => &name.text,
            TermKind::Bin { of, .. } => self.column_name(of),
            _ => &self.text[term.span.clone()],
        }
    }

    fn expr(&mut self, term: &Term) -> Result<Expr> {
        let expr = match &term.kind {
            TermKind::All(parts) => Expr::all(self.exprs(parts)?),
            TermKind::Any(parts) => Expr::Or(self.exprs(parts)?),
            TermKind::Not(inner) => Expr::Not(Box::new(self.expr(inner)?)),
            TermKind::Parentheses(inner) => self.expr(inner)?,
            TermKind::Everything => Expr::default(),
            TermKind::Search(word) => Expr::Search(at_word(word, Needle::new(&word.text))?),
            TermKind::SearchRegex(regex) => {
                Expr::Compare(Box::new(Expr::Field(Field::Raw)), Test::Matches(compile(regex)?))
            }
            TermKind::Comparison { left, right, is_negated } => {
                let left = self.expr(left)?;
                let mut test = test(&left, right)?;
                if *is_negated {
                    test = Test::Fails(Box::new(test));
                }
                Expr::Compare(Box::new(left), test)
            }
            TermKind::Name(name) => self.resolve(name)?,
            TermKind::Bin { of, width } => {
                let of = self.expr(of)?;
                let bins = match width {
                    Some(width) => even_bins(width, &of)?,
                    None => Bins::Logarithmic,
                };
                Expr::Bin(Box::new(of), bins)
            }
            TermKind::Constant(word) if word.is_quoted => {
                Expr::Constant(Value::from(&*word.text), Type::Unknown)
            }
            TermKind::Constant(word) => constant(&word.text).ok_or_else(|| {
                let message = "expected a number, a duration or a size here; text needs quotes";
                Error::at(word.span.clone(), message)
            })?,
            TermKind::Call(operator, arguments) => {
                let arguments = self.exprs(arguments)?;
                let value_type = operator.result_type(&arguments);
                Expr::Call(*operator, arguments, value_type)
            }
        };
        self.query.meanings.insert(term.span.clone(), expr.clone());
        Ok(expr)
    }

    fn exprs(&mut self, terms: &[Term]) -> Result<Vec<Expr>> {
        terms.iter().map(|term| self.expr(term)).collect()
    }

    /// What an earlier clause made `name` stand for.
    fn defined(&self, name: &str) -> Option<&Expr> {
        let names = self.table.as_ref().unwrap_or(&self.query.extracted);
        let named = names.iter().find(|named| named.name == name)?;
        Some(&named.expr)
    }

    fn resolve(&mut self, word: &Word) -> Result<Expr> {
        let name = &word.text;
        if let Some(expr) = self.defined(name) {
            return Ok(expr.clone());
        }
        if let Some(columns) = &self.table {
            let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
            let message = format!("there is no column `{name}` here, only {}", names.join(", "));
            return Err(Error::at(word.span.clone(), message));
        }
        let field = Field::named(name);
        let is_mentioned = self.query.mentions.iter().any(|(known, _)| known == name);
        if matches!(field, Field::Own(_)) && !is_mentioned {
            self.query.mentions.push((name.clone(), word.span.clone()));
        }
        self.query.uses_patterns |= field == Field::Pattern;
        Ok(Expr::Field(field))
    }
}

fn check_unused(grouping: &Grouping, name: &str, span: &Range<usize>) -> Result<()> {
    if grouping.columns().iter().any(|column| column.name == name) {
        let message = format!("two columns are called `{name}`; rename one with `as`");
        return Err(Error::at(span.clone(), message));
    }
    Ok(())
}

fn test(left: &Expr, right: &Operand) -> Result<Test> {
    Ok(match right {
        Operand::Present => Test::Present,
        Operand::Equal(values) => {
            let mut literals = Vec::new();
            for value in values {
                literals.push(literal(value, left)?);
                literals.extend(service_of_unit(value, left));
            }
            Test::Equal(literals)
        }
        Operand::Order(relation, value) => Test::Order(*relation, literal(value, left)?),
        Operand::Matches(regex) => Test::Matches(compile(regex)?),
    })
}

/// `unit=kubelet` also means `kubelet.service`, as it does to systemd's own tools.
fn service_of_unit(value: &Word, compared_with: &Expr) -> Option<Literal> {
    let is_unit = matches!(compared_with, Expr::Field(Field::Own(name)) if name == "unit");
    if !is_unit || value.text.contains(['.', '*']) {
        return None;
    }
    Literal::new(&format!("{}.service", value.text), compared_with).ok()
}

fn literal(value: &Word, compared_with: &Expr) -> Result<Literal> {
    let literal = if !value.is_quoted && value.text.contains('*') {
        Literal::wildcard(&value.text)
    } else {
        Literal::new(&value.text, compared_with)
    };
    at_word(value, literal)
}

fn even_bins(width: &Word, of: &Expr) -> Result<Bins> {
    match literal(width, of)?.number() {
        Some(width) if width > 0.0 => Ok(Bins::Even { width }),
        _ => Err(Error::at(width.span.clone(), "a bin's width must be above zero")),
    }
}

fn compile(regex: &Word) -> Result<Expression> {
    at_word(regex, Expression::new(&regex.text))
}

/// Makes an error point at `word`.
fn at_word<T>(word: &Word, result: Result<T>) -> Result<T> {
    result.map_err(|error| Error::at(word.span.clone(), error.message))
}
