//! The short labels of sources, for the places that have only their names.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use yew::prelude::*;

use super::providers::use_scope;
use crate::engine::base::time::Zone;
use crate::engine::base::value::Value;
use crate::engine::query::{Field, Heading};
use crate::engine::report::Anchor;

/// By the name of the source.
#[derive(Default, PartialEq)]
pub struct SourceLabels(FxHashMap<Arc<str>, Arc<str>>);

#[hook]
pub fn use_source_labels() -> Rc<SourceLabels> {
    let snapshot = use_scope().snapshot.clone();
    use_memo(snapshot, |snapshot| {
        let sources = snapshot.open_sources();
        SourceLabels(sources.map(|source| (source.name.clone(), source.label.clone())).collect())
    })
}

impl SourceLabels {
    /// A source that is not open keeps its name.
    pub fn of<'a>(&'a self, name: &'a str) -> &'a str {
        self.0.get(name).map_or(name, |label| label)
    }

    /// A cell of a grouped result, as a person would want to read it.
    pub fn cell(&self, heading: &Heading, cell: &Value, zone: Zone) -> String {
        let text = heading.format(cell, zone);
        if is_by_source(heading) { self.of(&text).to_owned() } else { text }
    }

    /// What a note is on.
    pub fn describe(&self, anchor: &Anchor, zone: Zone) -> String {
        let mut anchor = anchor.clone();
        if let Anchor::Record { source, .. } = &mut anchor {
            *source = self.of(source).to_owned();
        }
        anchor.describe(zone)
    }
}

pub fn is_by_source(heading: &Heading) -> bool {
    heading.key.as_ref().is_some_and(|key| key.is(&Field::Source))
}
