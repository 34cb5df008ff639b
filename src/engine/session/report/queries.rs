//! Saving a query so that it chooses the same records in the report as it did for the author.
//!
//! Its words are redacted like the records. That is not enough for a term such as
//! `client=192.168.1.*`, and a part of a secret must not be left in it either. So each term is
//! tried on the redacted records. Where it fails, the records that it chose get a [`Tag`], and the
//! term is replaced by one that looks for the tag.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::engine::base::Result;
use crate::engine::base::value::Value;
use crate::engine::query::syntax::{Clause, ClauseKind, Replacement, Role, Term};
use crate::engine::query::{Expr, Field, Filter, Heading, Query, edit};
use crate::engine::report::redact::{KnownSecrets, Passage, Redactor};
use crate::engine::report::{Redaction, Rewrite, Tag};
use crate::engine::session::{Scope, Session};

const TAG_SUFFIX: &str = ".matched";

/// Each word, with the name before it.
fn texts(query: &Query) -> impl Iterator<Item = (&Range<usize>, Role, Passage<'_>)> {
    let mut name = "";
    query.syntax.words.iter().map(move |word| {
        if word.role == Role::Name {
            name = &word.text;
        }
        let text = if matches!(word.role, Role::Value | Role::Text) {
            Passage::Field { name, value: &word.text }
        } else {
            Passage::Plain(&word.text)
        };
        (&word.span, word.role, text)
    })
}

pub fn learn_secrets(query: &Query, redaction: &Redaction, known: &mut KnownSecrets) {
    for (_, _, text) in texts(query).filter(|(_, role, _)| *role != Role::Regex) {
        redaction.learn(text, known);
    }
}

fn redacted_words(query: &Query, redactor: Redactor) -> Vec<Replacement> {
    let mut replacements = Vec::new();
    for (span, role, text) in texts(query) {
        let redacted = match role {
            Role::Regex => redactor.regex(text.text()),
            _ => redactor.apply(text, &mut Default::default()).into_owned(),
        };
        if redacted != text.text() {
            replacements.push((span.clone(), role.write(&redacted)));
        }
    }
    replacements
}

/// A term, or a `head`, that chooses records.
struct Chooser {
    span: Range<usize>,
    /// What its tag would be called.
    name: String,
    is_stage: bool,
    original: Filter,
    /// `None` where it is sure to fail.
    redacted: Option<Filter>,
}

/// A query on its way into a report.
pub struct SavedQuery {
    query: Query,
    replacements: Vec<Replacement>,
    choosers: Vec<Chooser>,
}

impl SavedQuery {
    /// `scope` is what the author saw. Without a `redactor`, the report is an excerpt.
    pub async fn new(
        session: &Session,
        scope: &Scope,
        query: Query,
        redactor: Option<Redactor<'_>>,
    ) -> Result<Self> {
        let replacements =
            redactor.map(|redactor| redacted_words(&query, redactor)).unwrap_or_default();
        let mut saved = Self { query, replacements, choosers: Vec::new() };
        let clauses = saved.query.syntax.clauses.clone();
        let grouping = clauses.iter().position(Clause::is_grouping).unwrap_or(clauses.len());
        for (at, clause) in clauses.iter().enumerate() {
            let leaves = clause.conditions().into_iter().flat_map(Term::leaves);
            if at <= grouping {
                for leaf in leaves {
                    saved.add_term(clause, leaf);
                }
            } else if let Some(redactor) = redactor
                // A list of groups is a filter, which has no place in a formula.
                && !matches!(clause.kind, ClauseKind::Eval(_))
            {
                for leaf in leaves {
                    saved.list_groups(session, scope, clause, leaf, redactor).await?;
                }
            }
            if at < grouping && clause.is_head() {
                saved.add_head(session, scope, clause).await?;
            }
        }
        Ok(saved)
    }

    /// What `leaf` means once it and the stages in front of its clause are redacted, if it still
    /// makes sense.
    fn redacted(&self, clause: &Clause, leaf: &Term) -> Option<Filter> {
        let syntax = &self.query.syntax;
        let earlier =
            syntax.clauses.iter().take_while(|earlier| earlier.span.end <= clause.span.start);
        let mut parts: Vec<String> = earlier
            .filter(|earlier| earlier.defines_names())
            .map(|stage| syntax.rewritten(&stage.span, &self.replacements))
            .collect();
        parts.push(format!("| where {}", syntax.rewritten(&leaf.span, &self.replacements)));
        let query = Query::parse(&edit::join(&parts)).ok()?;
        let condition = query.syntax.clauses.last()?.conditions().pop()?;
        Some(query.meaning(condition).clone())
    }

    fn add_term(&mut self, clause: &Clause, leaf: &Term) {
        let original = self.query.meaning(leaf).clone();
        let field = match &original {
            Filter::Compare(field, _) => field,
            _ => &Expr::Field(Field::Raw),
        };
        let name = field.name().filter(|_| !field.is(&Field::Raw)).unwrap_or("search").to_owned();
        // Patterns are made from all the records, so other records give other patterns.
        let redacted = self.redacted(clause, leaf).filter(|_| !field.is(&Field::Pattern));
        self.choosers.push(Chooser {
            span: leaf.span.clone(),
            name,
            is_stage: false,
            original,
            redacted,
        });
    }

    /// Pseudonyms sort in another order than their values, so that other records may come first.
    async fn add_head(&mut self, session: &Session, scope: &Scope, clause: &Clause) -> Result<()> {
        let up_to_head = Query::parse(&self.query.text()[..clause.span.end])?;
        let cut = match session.select(scope, &up_to_head).await?.selection.filter {
            Filter::And(mut parts) => parts.pop(),
            only => Some(only),
        };
        if let Some(cut @ Filter::Until(..)) = cut {
            let span = clause.span.clone();
            let name = "head".to_owned();
            self.choosers.push(Chooser {
                span,
                name,
                is_stage: true,
                redacted: Some(cut.clone()),
                original: cut,
            });
        }
        Ok(())
    }

    /// A group can have no tag. A term that would choose other groups is replaced by a list of
    /// those that it chose.
    async fn list_groups(
        &mut self,
        session: &Session,
        scope: &Scope,
        clause: &Clause,
        leaf: &Term,
        redactor: Redactor<'_>,
    ) -> Result<()> {
        let table =
            session.table(scope, &Query::parse(&self.query.text()[..clause.span.start])?).await?;
        let redact = |row: &Vec<Value>| -> Vec<Value> {
            let cell = |(heading, cell): (&Heading, &Value)| {
                let redacted = redactor.field(&heading.name, &cell.to_text());
                if heading.key.is_none() || redacted == cell.to_text() {
                    cell.clone()
                } else {
                    Value::Text(redacted)
                }
            };
            table.headings.iter().zip(row).map(cell).collect()
        };
        let original = self.query.meaning(leaf);
        let rewritten = self.redacted(clause, leaf);
        let agrees = |filter: &Filter| {
            table.rows.iter().all(|row| original.passes_row(row) == filter.passes_row(&redact(row)))
        };
        if rewritten.as_ref().is_some_and(agrees) {
            return Ok(());
        }
        let mut groups = Vec::new();
        for row in table.rows.iter().filter(|row| original.passes_row(row)).map(redact) {
            let keys = table.headings.iter().zip(&row).filter(|(heading, _)| heading.key.is_some());
            let terms: Vec<String> = keys
                .map(|(heading, cell)| edit::equals(&redactor.plain(&heading.name), cell))
                .collect();
            groups.push(terms.join(" "));
        }
        let list = if groups.is_empty() { "NOT *".to_owned() } else { groups.join(" OR ") };
        self.replace(leaf.span.clone(), format!("({list})"));
        Ok(())
    }

    fn replace(&mut self, span: Range<usize>, text: String) {
        self.replacements.retain(|(inner, _)| !span.contains(&inner.start));
        self.replacements.push((span, text));
        self.replacements.sort_by_cached_key(|(span, _)| span.start);
    }

    /// What is to be tried on the redacted records.
    pub fn rewrites(&self) -> impl Iterator<Item = Rewrite> {
        self.choosers.iter().filter_map(Chooser::rewrite)
    }

    /// Whether it chooses the same records without any tag.
    pub fn holds(&self, failed: &[Rewrite]) -> bool {
        self.choosers.iter().all(|chooser| chooser.holds(failed))
    }

    /// The query for the report.
    pub fn finish(mut self, failed: &[Rewrite], tags: &mut Tags) -> Result<Query> {
        for chooser in
            std::mem::take(&mut self.choosers).into_iter().filter(|chooser| !chooser.holds(failed))
        {
            let term =
                format!("{}=true", edit::name(&tags.name_for(&chooser.name, chooser.original)));
            self.replace(
                chooser.span,
                if chooser.is_stage { format!("| where {term} ") } else { term },
            );
        }
        let text = self.query.syntax.rewritten(&(0..self.query.text().len()), &self.replacements);
        Query::parse(&text)
    }
}

impl Chooser {
    fn rewrite(&self) -> Option<Rewrite> {
        Some(Rewrite { original: self.original.clone(), redacted: self.redacted.clone()? })
    }

    fn holds(&self, failed: &[Rewrite]) -> bool {
        self.rewrite().is_some_and(|rewrite| !failed.contains(&rewrite))
    }
}

/// The tags of one report.
pub struct Tags<'r> {
    pub list: Vec<Tag>,
    redactor: Option<Redactor<'r>>,
    /// The names that the records have from the report that they came in.
    taken: BTreeSet<String>,
}

impl<'r> Tags<'r> {
    pub fn new(redactor: Option<Redactor<'r>>, taken: BTreeSet<String>) -> Self {
        Self { list: Vec::new(), redactor, taken }
    }

    pub fn names(&self) -> Vec<String> {
        self.taken.iter().cloned().collect()
    }

    fn name_for(&mut self, field: &str, filter: Filter) -> String {
        if let Some(tag) = self.list.iter().find(|tag| tag.filter == filter) {
            return tag.name.clone();
        }
        let field = self.redactor.map_or(field.to_owned(), |redactor| redactor.plain(field));
        let mut name = format!("{field}{TAG_SUFFIX}");
        for number in 2.. {
            if self.taken.insert(name.clone()) {
                break;
            }
            name = format!("{field}{TAG_SUFFIX}{number}");
        }
        self.list.push(Tag { name: name.clone(), filter });
        name
    }
}
