//! Changing the user's setup, and taking one from among dropped files.

use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::app::App;
use super::browser::files::ChosenFile;
use super::state::Action;
use crate::engine::base::units::plural;
use crate::engine::base::{Error, Result};
use crate::engine::session::{SETUP_BYTES, Setup};

/// Nothing changes if `edit` fails.
pub fn change(app: &App, edit: impl FnOnce(&Setup) -> Result<Setup>) -> Result<()> {
    let session = app.session();
    // Another tab may have added to it.
    let stored = Setup::parse(&app.workspace.setup_text());
    let changed = edit(stored.as_ref().unwrap_or(&Setup::default()))?;
    app.workspace.keep_setup_text(&changed.text());

    let has_other_formats = changed.formats != session.loader.setup().formats;
    session.loader.use_setup(changed);
    if has_other_formats {
        let sources: Vec<_> = session.snapshot().sources.iter().map(|source| source.id).collect();
        for source in &sources {
            app.dispatch(Action::Reread(*source));
        }
        spawn_local(session.loader.reopen(&sources));
    }
    Ok(())
}

/// Applies the setups among `files`, and returns the others.
pub async fn apply_those_among(app: &App, files: Vec<ChosenFile>) -> Vec<ChosenFile> {
    let mut logs = Vec::new();
    for file in files {
        match text_of_setup(&file).await {
            Some(text) => app.dispatch(Action::Notify(apply(app, &file.path, &text))),
            None => logs.push(file),
        }
    }
    logs
}

async fn text_of_setup(file: &ChosenFile) -> Option<String> {
    if !Setup::may_be_called(&file.path) || file.blob.size() > SETUP_BYTES as f64 {
        return None;
    }
    let text = JsFuture::from(file.blob.text()).await.ok()?.as_string()?;
    Setup::is_meant(&file.path, &text).then_some(text)
}

/// Returns what to tell the user.
fn apply(app: &App, path: &str, text: &str) -> String {
    let applied = Setup::parse(text).and_then(|dropped| {
        let count = dropped.entries.len() as u64;
        change(app, |own| own.with(dropped.entries))?;
        Ok::<_, Error>(count)
    });
    match applied {
        Ok(count) => format!("The setup {path} is in use, with {}.", plural(count, "item")),
        Err(error) => format!("The setup {path} cannot be used, and nothing was changed: {error}."),
    }
}
