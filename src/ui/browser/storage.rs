//! What the browser keeps between visits. The keys and their JSON are a format: later versions must read them.

use std::collections::BTreeSet;
use std::rc::Rc;

use yew::prelude::*;

use crate::engine::arrange::Arrange;
use crate::engine::output::json;
use crate::engine::report::{Anchor, Investigation, Note};
use crate::engine::session::{Snapshot, SourceInfo};
use crate::ui::state::{Action, State};

pub const THEME: &str = "logfall.theme";
pub const HISTORY: &str = "logfall.history";

pub fn get(key: &str) -> Option<String> {
    gloo::utils::window().local_storage().ok()??.get_item(key).ok()?
}

/// `None` removes the key. False if the browser refuses.
pub fn set(key: &str, value: Option<&str>) -> bool {
    let storage = gloo::utils::window().local_storage().ok().flatten();
    storage.is_some_and(|storage| {
        value.map_or_else(|| storage.remove_item(key), |value| storage.set_item(key, value)).is_ok()
    })
}

/// Notes are kept with each log's fingerprint, so they return whatever it is called and whichever files come with it.
fn key(source: &SourceInfo) -> Option<String> {
    Some(format!("logfall.notes.1.{:016x}", source.fingerprint()?))
}

fn recall(source: &SourceInfo) -> Option<Investigation> {
    let mut kept: Investigation = serde_json::from_str(&get(&key(source)?)?).ok()?;
    for note in &mut kept.notes {
        if let Anchor::Record { source: name, .. } = &mut note.on {
            *name = source.name.to_string();
        }
    }
    Some(kept)
}

fn keep(source: &SourceInfo, Investigation { title, summary, notes, .. }: &Investigation) -> bool {
    let concerns = |note: &&Note| !matches!(&note.on, Anchor::Record { source: name, .. } if **name != *source.name);
    let kept = Investigation {
        title: title.clone(),
        summary: summary.clone(),
        notes: notes.iter().filter(concerns).cloned().collect(),
        ..Investigation::default()
    };
    let text = (kept != Investigation::default()).then(|| json::text(&kept));
    key(source).is_none_or(|key| set(&key, text.as_deref()) || text.is_none())
}

#[hook]
pub fn use_kept_notes(state: &UseReducerHandle<State>, snapshot: &Rc<Snapshot>) {
    let Investigation { title, summary, notes, .. } = state.investigation.clone();
    let (recalled, dispatcher) = (use_mut_ref(BTreeSet::new), state.dispatcher());
    use_effect_with(
        (snapshot.clone(), Investigation { title, summary, notes, ..Investigation::default() }),
        move |(snapshot, written)| {
            // What was kept is read before anything is written over it.
            let new =
                snapshot.open_sources().filter(|source| recalled.borrow_mut().insert((source.id, source.name.clone())));
            let found: Vec<Investigation> = new.filter_map(recall).collect();
            if !found.is_empty() {
                return found.into_iter().for_each(|kept| dispatcher.dispatch(Action::Recall(Box::new(kept))));
            }
            // Of two copies of a log, the one with notes is written last.
            let mut sources: Vec<&SourceInfo> = snapshot.open_sources().filter(|_| snapshot.complete).collect();
            sources.arrange_by_key(|source| {
                written
                    .notes
                    .iter()
                    .any(|note| matches!(&note.on, Anchor::Record { source: name, .. } if **name == *source.name))
            });
            if sources.into_iter().filter(|source| !keep(source, written)).count() > 0 {
                dispatcher.dispatch(Action::Notice("This browser refuses to store your notes, so a reload would lose them. Save a report to keep them.".to_owned()));
            }
        },
    );
}
