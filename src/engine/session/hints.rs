//! What a search that found nothing may have meant.

use std::ops::Range;

use super::{Scope, Session};
use crate::engine::base::Result;
use crate::engine::base::level::Level;
use crate::engine::base::time::{MINUTE, SECOND, Zone, parse_instant_near};
use crate::engine::base::units::plural;
use crate::engine::query::jobs::FindLabels;
use crate::engine::query::syntax::{Operand, Role, Term, TermKind};
use crate::engine::query::{Field, Query, edit};

/// Each guess costs a search, so only so many are tried.
const MOST_GUESSES: usize = 4;
/// A time has at most so many decimals.
const NANOSECOND_DIGITS: usize = 9;

/// Another query, which does find records.
#[derive(Clone, Debug, PartialEq)]
pub struct Hint {
    /// Why the first one found none, as a sentence.
    pub reason: String,
    pub query: String,
    pub records: u64,
}

impl Hint {
    pub fn sentence(&self) -> String {
        format!("{} `{}` finds {}.", self.reason, self.query, plural(self.records, "record"))
    }
}

/// A filter to try in place of a part of the query.
struct Guess {
    span: Range<usize>,
    filter: String,
    reason: String,
}

/// For a query that leaves no records. `zone` is that in which the user is shown times.
pub async fn hints(
    session: &Session,
    scope: &Scope,
    query: &Query,
    zone: Zone,
) -> Result<Vec<Hint>> {
    let mut hints = Vec::new();
    for guess in guesses(session, scope, query, zone).await?.into_iter().take(MOST_GUESSES) {
        let text = query.syntax.rewritten(&(0..query.text().len()), &[(guess.span, guess.filter)]);
        let Ok(other) = Query::parse(&text) else { continue };
        let records = session.view(scope, &other).await?.total;
        if records > 0 {
            hints.push(Hint { reason: guess.reason, query: text, records });
        }
    }
    Ok(hints)
}

async fn guesses(
    session: &Session,
    scope: &Scope,
    query: &Query,
    zone: Zone,
) -> Result<Vec<Guess>> {
    let mut guesses = Vec::new();
    let Some(filter) = query.syntax.clauses.first().and_then(|first| first.conditions().pop())
    else {
        return Ok(guesses);
    };
    let terms = filter.requirements();
    // A date and a time of day are two words, unless they are in quotes.
    for run in terms.windows(2).chain(terms.chunks(1)) {
        guesses.extend(as_time(run, scope, zone));
    }
    for term in terms {
        let TermKind::Search(word) = &term.kind else { continue };
        let lower_case = word.text.to_lowercase();
        if let Some(level) = Level::from_word(lower_case.trim_end_matches('s')) {
            guesses.push(Guess {
                span: term.span.clone(),
                filter: format!("level={}", level.name()),
                reason: "A level need not be written out in its record.".to_owned(),
            });
        }
        for label in session.run(FindLabels(lower_case), scope.blocks(), scope.priority).await? {
            let regex = Role::Regex.write(&format!("(?i){}", regex::escape(&word.text)));
            guesses.push(Guess {
                span: term.span.clone(),
                filter: format!("{}~{regex}", edit::name(&Field::own_name(&label))),
                reason: format!("“{}” is in the label {label}, and not in the text.", word.text),
            });
        }
    }
    Ok(guesses)
}

/// Reads `terms` as one time, as the table shows it.
fn as_time(terms: &[Term], scope: &Scope, zone: Zone) -> Option<Guess> {
    let words: Vec<&str> = terms.iter().map(word_of_time).collect::<Option<_>>()?;
    let text = words.join(" ");
    let records = scope.span()?;
    let start = parse_instant_near(&text, zone, records.start, records)?;
    // The table cuts off what is finer than it shows.
    let length = match text.split_once('.') {
        Some((_, fraction)) => {
            let digits = fraction.bytes().take_while(u8::is_ascii_digit).count();
            SECOND / 10_i64.pow(digits.min(NANOSECOND_DIGITS) as u32)
        }
        None if text.matches(':').count() > 1 => SECOND,
        None if text.contains(':') => MINUTE,
        None => return None,
    };
    let end = start + length;
    Some(Guess {
        span: terms.first()?.span.start..terms.last()?.span.end,
        filter: format!("time>={start} time<{end}"),
        reason: format!("The log does not write the time {text} ({zone}) that way."),
    })
}

/// The text of a search, or of `time=TEXT`.
fn word_of_time(term: &Term) -> Option<&str> {
    match &term.kind {
        TermKind::Search(word) => Some(&word.text),
        TermKind::Comparison { left, right: Operand::Equal(values), is_negated: false } => {
            let is_time = matches!(&left.kind, TermKind::Name(name) if name.text == "time");
            values.first().filter(|_| is_time).map(|value| value.text.as_str())
        }
        _ => None,
    }
}
