//! The syntax of the stages that follow a `|`.

use super::aggregate::{Aggregate, Input};
use super::parser::{Parser, TokenKind};
use super::syntax::ClauseKind;
use super::{Field, Function, Grouping, Named, Sort, Stage};
use crate::engine::base::time::Duration;
use crate::engine::base::units::parse_span;
use crate::engine::base::{Error, Result};

pub const STAGES: [&str; 8] =
    ["stats", "timechart", "top", "extract", "where", "sort", "head", "fields"];

impl Parser<'_> {
    pub(super) fn stage(&mut self) -> Result<ClauseKind> {
        let name = self.word();
        if !STAGES.contains(&name) {
            let near = super::complete::nearest(name, STAGES.into_iter())
                .map(|near| format!("; did you mean `{near}`"));
            let hint = near.unwrap_or_else(|| {
                format!(" ({}); put text that holds a | in quotes", STAGES.join(", "))
            });
            return Err(self.error(format!("expected a stage after `|`{hint}")));
        }
        self.take(name.len(), TokenKind::Keyword);
        let stage = match name {
            "stats" => self.group(Vec::new())?,
            "timechart" => {
                let bucket = self.bucket()?;
                self.group(vec![bucket])?
            }
            "top" => self.top()?,
            "where" => {
                self.expect_term("where")?;
                Stage::Where(self.condition(true)?)
            }
            "sort" => Stage::Sort(Sort(self.list(Self::sort_field)?)),
            "head" => Stage::Head(self.count()?),
            "extract" => return self.extract().map(|()| ClauseKind::Extract),
            _ => {
                self.query.columns = Some(self.list(Self::field)?);
                return Ok(ClauseKind::Fields);
            }
        };
        self.query.stages.push(stage);
        Ok(match name {
            "where" => ClauseKind::Where,
            "sort" => ClauseKind::Sort,
            "head" => ClauseKind::Head,
            _ => ClauseKind::Group,
        })
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.symbol(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn at_number(&mut self) -> bool {
        self.word().starts_with(|c: char| c.is_ascii_digit())
    }

    /// A number of rows; ten if none is given.
    fn count(&mut self) -> Result<u64> {
        if !self.at_number() && !self.word().starts_with('-') {
            return Ok(10);
        }
        let word = self.word();
        let count = word.parse().map_err(|_| self.error("expected a whole number here"))?;
        self.take(word.len(), TokenKind::Value);
        Ok(count)
    }

    fn sort_field(&mut self) -> Result<(Field, bool)> {
        let descending = self.symbol("-");
        let _ = descending || self.symbol("+");
        Ok((self.field()?.field, descending))
    }

    fn bucket(&mut self) -> Result<Named> {
        let mut step = Duration::ZERO;
        if self.at_number() {
            let word = self.word();
            step = parse_span(word).filter(|step| step.is_positive()).ok_or_else(|| {
                self.error("expected the length of a bucket here, such as 10s, 5m or 1d")
            })?;
            self.take(word.len(), TokenKind::Value);
        }
        let time = match &self.table {
            None => Some(Field::Time),
            Some(columns) => columns
                .iter()
                .find(|column| column.name == "time" && step.is_positive())
                .map(|column| column.field.clone()),
        };
        let time = time.ok_or_else(|| {
            self.error("after grouping, timechart needs a column `time` and the length of a bucket")
        })?;
        Ok(Named { name: "time".to_owned(), field: Field::Bucket(Box::new(time), step) })
    }

    fn top(&mut self) -> Result<Stage> {
        let count = self.count()?;
        let keys = self.list(Self::key)?;
        let stage = self.grouped(Grouping { keys, aggregates: vec![count_all()] })?;
        self.query.stages.push(stage);
        Ok(Stage::Head(count))
    }

    fn group(&mut self, mut keys: Vec<Named>) -> Result<Stage> {
        let implied = self.at_keyword("by") || (!keys.is_empty() && self.word().is_empty());
        let aggregates = if implied { vec![count_all()] } else { self.list(Self::aggregate)? };
        if self.keyword("by") {
            keys.extend(self.list(Self::key)?);
        }
        self.grouped(Grouping { keys, aggregates })
    }

    /// From here on, names refer to the columns of `grouping`.
    fn grouped(&mut self, grouping: Grouping) -> Result<Stage> {
        let keys = grouping.keys.iter().map(|key| (&key.name, key.field.clone()));
        let aggregates = grouping.aggregates.iter().map(|aggregate| {
            (&aggregate.name, aggregate.origin().cloned().unwrap_or(Field::Record))
        });
        let mut columns: Vec<Named> = Vec::new();
        for (name, origin) in keys.chain(aggregates) {
            if columns.iter().any(|column| column.name == *name) {
                return Err(
                    self.error(format!("two columns are called `{name}`; rename one with `as`"))
                );
            }
            columns.push(Named {
                name: name.clone(),
                field: Field::Column(columns.len(), Box::new(origin)),
            });
        }
        (self.query.columns, self.table) = (Some(columns.clone()), Some(columns));
        Ok(Stage::Group(grouping))
    }

    fn aggregate(&mut self) -> Result<Aggregate> {
        let (word, start) = (self.word(), self.at);
        let percent = word
            .strip_prefix('p')
            .and_then(|number| number.parse().ok())
            .filter(|percent| (0.0..=100.0).contains(percent));
        let function = match (word, percent) {
            (_, Some(percent)) => Function::Percentile(percent),
            ("p999", _) => Function::Percentile(99.9),
            ("count", _) => Function::Count,
            ("distinct", _) => Function::Distinct,
            ("sum", _) => Function::Sum,
            ("avg", _) => Function::Avg,
            ("min", _) => Function::Min,
            ("max", _) => Function::Max,
            ("share", _) => Function::Share,
            _ => {
                const KNOWN: &str = "count(), distinct, sum, avg, min, max, share, or a percentile such as p99(duration)";
                return Err(self.error(format!("expected an aggregate here: {KNOWN}")));
            }
        };
        self.take(word.len(), TokenKind::Function);
        let open = self.symbol("(");
        let input = match function {
            _ if !open || self.rest().starts_with(')') => Input::Nothing,
            Function::Share => Input::Passes(self.condition(true)?),
            _ => Input::Field(self.field()?.field),
        };
        if open && !self.symbol(")") {
            return Err(self.error("expected `)` here"));
        }
        let missing = |what: String| Err(Error::at(start..self.at, format!("{word} needs {what}")));
        let written = match (function, &input) {
            (Function::Count, Input::Nothing) => word,
            (Function::Share, Input::Nothing) => {
                return missing("a filter, as in share(level>=error)".to_owned());
            }
            (_, Input::Nothing) => return missing(format!("a field, as in {word}(duration)")),
            _ => self.text[start..self.at].trim_end(),
        };
        Ok(Aggregate { name: self.renamed(written)?, function, input })
    }

    fn renamed(&mut self, name: &str) -> Result<String> {
        if self.keyword("as") { self.name() } else { Ok(name.to_owned()) }
    }

    /// A field, or `bin(FIELD)` or `bin(FIELD, WIDTH)`.
    fn key(&mut self) -> Result<Named> {
        if !self.rest().starts_with("bin(") {
            let Named { name, field } = self.field()?;
            return Ok(Named { name: self.renamed(&name)?, field });
        }
        self.take("bin".len(), TokenKind::Function);
        self.symbol("(");
        let Named { name, field } = self.field()?;
        let mut width = None;
        if self.symbol(",") {
            let start = self.at;
            let number = self.literal(&field, true)?.number().filter(|width| *width > 0.0);
            width = Some(
                number
                    .ok_or_else(|| Error::at(start..self.at, "a bin's width must be above zero"))?
                    .to_bits(),
            );
        }
        if !self.symbol(")") {
            return Err(self.error("expected `)` here"));
        }
        Ok(Named { name: self.renamed(&name)?, field: Field::Bin(Box::new(field), width) })
    }

    fn extract(&mut self) -> Result<()> {
        self.rest();
        let start = self.at;
        let regex = self.regex()?;
        if regex.group_names().next().is_none() {
            return Err(Error::at(
                start..self.at,
                "name what to extract with a group such as (?<size>\\d+)",
            ));
        }
        let from = match self.keyword("from") {
            true => self.field()?.field,
            false if self.table.is_none() => Field::Raw,
            false => return Err(self.error("after grouping, say which column to read with `from`")),
        };
        for name in regex.group_names() {
            let field = Field::Extracted {
                from: Box::new(from.clone()),
                regex: regex.clone(),
                group: name.to_owned(),
            };
            let lists = [
                Some(self.table.as_mut().unwrap_or(&mut self.query.extracted)),
                self.query.columns.as_mut(),
            ];
            for list in lists.into_iter().flatten() {
                list.retain(|known| known.name != name);
                list.push(Named { name: name.to_owned(), field: field.clone() });
            }
        }
        Ok(())
    }
}

fn count_all() -> Aggregate {
    Aggregate { name: "count".to_owned(), function: Function::Count, input: Input::Nothing }
}
