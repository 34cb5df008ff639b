//! What one warning, error or slow operation says.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::Hash;
use std::net::IpAddr;

use xxhash_rust::xxh3::Xxh3Default;

use super::{Callee, Complaint, Exception, Sort, callers, exception};
use crate::engine::analysis::signals::{About, Pointer};
use crate::engine::base::scan::{clip, first_line};
use crate::engine::format::{MORE, mask};
use crate::engine::index::Record;

/// What follows so many words of a message is its detail, which may be different each time.
const TELLING_WORDS: usize = 9;
const QUOTE_BYTES: usize = 240;
/// Only the start of a huge record is searched for exceptions.
const SEARCHED_BYTES: usize = 64 << 10;

pub struct Reading<'a> {
    sort: Sort,
    status: Option<u16>,
    pub client: Option<IpAddr>,
    callee: Option<Callee>,
    message: Cow<'a, str>,
    /// The fields that describe its error, one after another.
    error: String,
    /// The lines below its first.
    below: &'a str,
}

fn describes_error(field: &str) -> bool {
    let (outer, inner) = field.split_once('.').unwrap_or((field, ""));
    let is_error = matches!(outer, "err" | "error" | "Error" | "exception" | "Exception" | "cause");
    let is_trace = matches!(
        field,
        "stack" | "stacktrace" | "stack_trace" | "exc_info" | "traceback" | "@x" | "reason"
    );
    is_trace || (is_error && !inner.ends_with("type") && !inner.starts_with("config"))
}

fn names_upstream(field: &str) -> bool {
    matches!(
        field,
        "upstream" | "upstream_addr" | "upstream_host" | "upstream_address" | "ServiceAddr" | "ua"
    )
}

impl<'a> Reading<'a> {
    pub fn of(record: &Record<'a>, sort: Sort) -> Self {
        let mut reading = Self {
            sort,
            status: None,
            client: None,
            callee: None,
            message: record.message(),
            error: String::new(),
            below: clip(&record.text[first_line(record.text).len()..], SEARCHED_BYTES),
        };
        let mut backend = None;
        let _ = record.fields(&mut |name, value| {
            match name {
                "status" => reading.status = value.text.parse().ok().filter(is_status),
                // HAProxy names its servers, and gives no address.
                "backend" => backend = Some(value.text.to_owned()),
                "server" => {
                    let of_backend =
                        backend.take().map(|name| Callee::of_backend(&name, value.text));
                    reading.callee = of_backend.or(reading.callee.take());
                }
                // Where a format makes a request the message, this is what went wrong with it.
                "msg" if sort == Sort::Error && !reading.message.contains(&*value.to_text()) => {
                    reading.error += &format!("{}\n", value.to_text());
                }
                _ if names_upstream(name) => reading.callee = Callee::at_address(value.text),
                _ if describes_error(name) => {
                    reading.error += clip(&value.to_text(), SEARCHED_BYTES);
                    reading.error.push('\n');
                }
                _ => callers::note_client(name, value.text, &mut reading.client),
            }
            MORE
        });
        if reading.callee.is_none() && sort != Sort::Slow {
            reading.callee = Callee::of_failed_call(&reading.statements());
        }
        // A client's mistake is no fault of the server that it was passed to.
        if reading.status.is_some_and(|status| status < 500) && sort != Sort::Slow {
            reading.callee = None;
        }
        reading
    }

    /// Its message, its error and its exceptions, without their frames.
    fn statements(&self) -> Vec<&str> {
        let mut statements = vec![first_line(&self.message)];
        statements.extend(self.error.lines().filter(|line| !exception::is_frame(line)));
        statements.extend(exception::headings(self.below));
        statements
    }

    /// Records with the same hash are one complaint. `shape` is room to work in.
    pub fn hash(&self, about: &About, shape: &mut String) -> u64 {
        let mut hasher = Xxh3Default::new();
        (&about.component, &about.instance, self.sort as u8, self.status).hash(&mut hasher);
        self.callee.hash(&mut hasher);
        let statements = self.statements();
        // The message of a failed request is its path, and the cause is the same for all paths.
        let has_cause = statements.len() > 1 || self.status.is_some();
        let skipped = usize::from(has_cause && self.sort != Sort::Slow);
        for statement in statements.iter().skip(skipped).take(2) {
            mask(statement, shape);
            shape.split(' ').take(TELLING_WORDS).for_each(|word| word.hash(&mut hasher));
        }
        hasher.digest()
    }

    /// It has no records yet.
    pub fn to_complaint(&self, about: &About, first: Pointer) -> Complaint {
        let texts = [self.below, &self.error, first_line(&self.message)];
        let exception = texts.into_iter().find_map(Exception::find);
        let statements = self.statements();
        let message = statements[0];
        let text =
            match exception.as_ref().map(|one| &*one.root_cause).or(statements.get(1).copied()) {
                Some(cause) if !message.contains(cause) => format!("{message}: {cause}"),
                _ => message.to_owned(),
            };
        Complaint {
            source: first.id.source,
            about: about.clone(),
            sort: self.sort,
            status: self.status,
            callee: self.callee.clone(),
            text: clip(&text, QUOTE_BYTES).to_owned(),
            exception,
            first,
            tallies: BTreeMap::new(),
        }
    }
}

fn is_status(number: &u16) -> bool {
    (100..600).contains(number)
}
