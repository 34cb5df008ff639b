//! The state of a cluster: Kubernetes objects as JSON or YAML, and what `kubectl get`,
//! `kubectl describe`, `crictl ps` and `systemctl status` print.
//!
//! None of these is a log. Each is read whole into [`Object`]s and [`Event`]s, and written out as
//! JSON lines of the format `cluster-state`, one for each thing that it says with a time.

mod api;
mod containers;
mod describe;
mod documents;
mod entries;
mod listing;
mod model;
mod outline;
mod printed;
mod systemctl;
mod table;
mod when;
mod yaml;

use memchr::memmem;

use self::model::Contents;
use super::block_reader::Pending;
use super::{Encoding, Text};
use crate::engine::base::Guess;
use crate::engine::base::limits::CLUSTER_OBJECTS;
use crate::engine::base::time::{Instant, SECOND};
use crate::engine::base::units::format_count;

/// Every form has one of these near its start, which spares other texts the closer look.
const SIGNS: [&str; 6] = ["apiVersion", "resourceVersion", "NAME", "LAST SEEN", "Name:", "Loaded:"];
const OPENING_BYTES: usize = 4 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Json,
    Yaml,
    /// The output of one command, or of several.
    Printed,
    /// Secrets and ConfigMaps, with no object whose state could be read.
    Confidential,
}

pub struct Rewritten {
    pub text: Pending,
    pub guesses: Vec<Guess>,
    /// Why only a part could be read.
    pub damage: Option<String>,
}

impl Form {
    /// `sample` is the start of a text.
    pub fn detect(sample: &[u8]) -> Option<Self> {
        let opening = &sample[..sample.len().min(OPENING_BYTES)];
        SIGNS.iter().find(|sign| memmem::find(opening, sign.as_bytes()).is_some())?;
        let text = tidy(sample, Encoding::UTF_8);
        documents::detect(documents::unquoted(&text).as_bytes()).or_else(|| printed::detect(&text))
    }

    /// Ages are counted back from `modified`, unless the text shows when it was printed. An error
    /// names the limit that it passed.
    pub fn rewrite(
        self,
        bytes: &[u8],
        encoding: Encoding,
        modified: Instant,
    ) -> Result<Rewritten, String> {
        let text = &tidy(bytes, encoding);
        let mut contents = Contents::default();
        let outcome = match self {
            Self::Json => documents::read_json(&documents::unquoted(text), &mut contents),
            Self::Yaml => yaml::read(&documents::unquoted(text), &mut contents),
            Self::Printed => {
                printed::read(text, &mut contents);
                Ok(())
            }
            Self::Confidential => Ok(()),
        };
        if contents.objects.len() + contents.events.len() > CLUSTER_OBJECTS {
            let most = format_count(CLUSTER_OBJECTS as u64);
            return Err(format!(
                "at most {most} objects and events are read from one file. Save each namespace by itself"
            ));
        }

        let after_change = contents.latest_time().filter(|latest| *latest > modified);
        let (now, reason) = match contents.printed_at().or(after_change) {
            Some(time) => (time, "that is about when it was printed, to judge by its exact times"),
            None => (modified.floor(SECOND), "that is when the file was last changed"),
        };
        let written = entries::write(&contents, now);
        let mut guesses = vec![Guess::new(
            "records",
            "one for each event and state",
            "it describes a cluster or a service. The format `plain` shows its lines as they are",
        )];
        if written.has_estimates {
            let reason = format!("ages such as 5m are counted back from this, since {reason}");
            guesses.push(Guess::new(Guess::AGES, now, reason));
        }
        Ok(Rewritten { text: written.text, guesses, damage: outcome.err() })
    }
}

/// Such text is often copied from a terminal, a chat or a web page.
fn tidy(bytes: &[u8], encoding: Encoding) -> String {
    Text::clean(bytes, encoding).content.replace('\u{a0}', " ").replace('\r', "\n")
}
