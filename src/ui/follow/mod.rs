//! Following files that are still being written.

mod controls;
mod root;

use std::cell::RefCell;
use std::rc::Rc;

use gloo::timers::future::TimeoutFuture;
use wasm_bindgen_futures::spawn_local;
use web_sys::FileSystemHandle;

pub use self::controls::{FollowButton, NewsInTitle, RecentFiles, ReopenButton};
use self::root::Root;
use super::app::App;
use super::browser::files::ChosenFile;
use super::browser::handles;
use super::state::Action;
use crate::engine::session::LiveFile;
use crate::worker::busy::read_range;

/// The page has this long to show an update, and longer if it needs that. The findings then have
/// the workers to themselves for a moment. New records still show well within a second.
const SHOWING_MS: u32 = 200;
const FINDINGS_MS: u32 = 50;
/// A busy file without a handle is tried so often, and so far apart, to see if it changes.
const PROBES: u32 = 20;
const PROBE_MS: u32 = 3000;
/// All the files of a folder that was just unpacked look busy.
const PROBED_FILES: usize = 8;

/// The files and folders to which the page has handles.
#[derive(Default)]
pub struct Followed {
    roots: RefCell<Vec<Rc<Root>>>,
}

impl Followed {
    /// The handles of those that the user has not closed.
    pub fn open_roots(&self, app: &App) -> Vec<FileSystemHandle> {
        let roots = self.roots.borrow();
        roots.iter().filter(|root| root.is_wanted(app)).map(|root| root.handle.clone()).collect()
    }
}

/// Follows `roots`. `files` are those that were opened with them, by their numbers.
pub fn begin(app: &App, roots: Vec<FileSystemHandle>, files: &[(u32, ChosenFile)]) {
    let mut followed = app.followed.roots.borrow_mut();
    if followed.is_empty() && !roots.is_empty() {
        spawn_local(poll(app.clone()));
    }
    followed.extend(roots.into_iter().map(|handle| Rc::new(Root::new(handle, files))));

    let unfollowed = files.iter().map(|(_, file)| file);
    let busy = unfollowed.filter(|file| file.is_busy && file.handle.is_none() && file.size() > 0);
    spawn_local(say_if_growing(app.clone(), busy.take(PROBED_FILES).cloned().collect()));
}

async fn poll(app: App) {
    let mut is_behind = false;
    loop {
        TimeoutFuture::new(if is_behind { 0 } else { SHOWING_MS }).await;
        if !is_behind {
            app.session().scheduler.urgent_work_done().await;
            TimeoutFuture::new(FINDINGS_MS).await;
        }
        is_behind = false;
        if app.current_state().is_paused || app.session().loader.is_loading() {
            continue;
        }
        let roots = app.followed.roots.borrow().clone();
        for root in roots.iter().filter(|root| root.is_wanted(&app)) {
            is_behind |= root.look(&app).await;
        }
    }
}

/// Says once that a file grows which the page cannot follow.
async fn say_if_growing(app: App, files: Vec<ChosenFile>) {
    let Some(name) = first_to_change(&files).await else { return };
    let advice = if handles::are_supported() {
        "To follow it, drag the file itself onto the page."
    } else {
        "This browser cannot follow a file; Chrome and Edge can. For newer records, drop a copy."
    };
    let text = format!("{name} has changed since it was opened. What was read stays. {advice}");
    app.dispatch(Action::NotifyUnfollowed(text));
}

/// A browser refuses to read a file that has changed.
async fn first_to_change(files: &[ChosenFile]) -> Option<&str> {
    for _ in 0..PROBES {
        TimeoutFuture::new(PROBE_MS).await;
        for file in files {
            if read_range(&file.blob, None, 0..1).await.is_none() {
                return Some(&file.path);
            }
        }
    }
    None
}
