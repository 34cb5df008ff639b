//! The two jobs that come before a redacted report is written: learning the secrets, and reading
//! the result.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::redact::{KnownSecrets, Passage};
use super::{Excerpt, Redaction, Replaced};
use crate::engine::analysis::signals::Signals;
use crate::engine::index::{Attempt, Bits, Block, Job};
use crate::engine::input::Producer;
use crate::engine::input::report::frames;
use crate::engine::query::Filter;
use crate::engine::systems::Collect;

/// It reads every record, also those that are left out: one of them may tell that a value in the
/// others is secret.
#[derive(Clone, Serialize, Deserialize)]
pub struct LearnSecrets(pub Redaction);

impl Job for LearnSecrets {
    type Output = KnownSecrets;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<KnownSecrets> {
        let mut known = KnownSecrets::default();
        for at in 0..block.len() {
            self.0.learn(Passage::Record(&block.record(at)?), &mut known);
        }
        for (name, value) in block.index.label_sets.iter().flatten() {
            self.0.learn(Passage::Field { name, value }, &mut known);
        }
        Ok(known)
    }

    fn merge(&self, into: &mut KnownSecrets, part: KnownSecrets) {
        into.merge(part);
    }
}

/// A part of the author's query, and what the report's reader is to have in its place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rewrite {
    pub original: Filter,
    pub redacted: Filter,
}

/// Looks at the redacted records as the report's reader will.
#[derive(Clone, Serialize, Deserialize)]
pub struct Proofread {
    pub excerpt: Excerpt,
    pub rewrites: Vec<Rewrite>,
    pub collect: Collect,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Proof {
    /// The rewrites that choose other records than their originals do.
    pub failed: BTreeSet<usize>,
    /// Findings quote and clip text, so theirs must be redacted already.
    pub signals: Signals,
}

impl Job for Proofread {
    type Output = Proof;

    fn run(&self, block: &Block, _: &[u32]) -> Attempt<Proof> {
        let selected = self.excerpt.selection.of(block)?;
        let (chunk, text) = self.excerpt.chunk(block, &mut Replaced::default())?;
        let mut layout = block.layout.clone();
        let mut name = block.place.source_name.to_string();
        if let Some(redactor) = self.excerpt.redactor(block) {
            for text in layout.dialect.words_from_log().into_iter().chain([&mut name]) {
                *text = redactor.plain(text);
            }
            layout.producer = Producer::of_path(&name, 0);
        }
        let frames =
            frames(&chunk, &text).expect("a chunk that was just written agrees with itself");
        block.with_text(&text, &frames, &layout, &name, |redacted| {
            let mut failed = BTreeSet::new();
            for (number, rewrite) in self.rewrites.iter().enumerate() {
                let before = rewrite.original.select(block, &selected)?;
                let after = rewrite.redacted.select(redacted, &Bits::all(redacted.len()))?;
                if selected
                    .iter()
                    .enumerate()
                    .any(|(place, at)| before.contains(at) != after.contains(place))
                {
                    failed.insert(number);
                }
            }
            Ok(Proof { failed, signals: self.collect.run(redacted, &[])? })
        })
    }

    fn merge(&self, into: &mut Proof, part: Proof) {
        into.failed.extend(part.failed);
        self.collect.merge(&mut into.signals, part.signals);
    }
}
