//! One file or folder that is followed: what has changed in it, and what that means.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;

use futures::future::join_all;
use js_sys::Date;
use web_sys::{FileSystemFileHandle, FileSystemHandle};

use crate::engine::base::time::Instant;
use crate::engine::session::{Growth, LiveFile, Setup};
use crate::ui::app::App;
use crate::ui::browser::files::ChosenFile;
use crate::ui::browser::{self, handles};
use crate::ui::state::Action;
use crate::worker::busy::{current_file, read_range};

/// A large folder is listed so seldom that this takes no more than one part in so many of the time.
const LISTING_SHARE: f64 = 30.0;
/// A rotated log is compressed under a new name, and its records are open already.
const PACKED_ENDINGS: [&str; 5] = [".gz", ".zst", ".xz", ".bz2", ".lz4"];

/// A path, and what was there at the last look.
#[derive(Clone)]
struct Watched {
    seen: ChosenFile,
    /// The number under which it is open. A copy of an open log has none.
    number: Option<u32>,
    /// It is looked at each time, and not only when its folder is listed.
    is_active: bool,
    is_behind: bool,
    /// The user was told that it cannot be followed.
    is_given_up: bool,
}

impl Watched {
    fn new(seen: ChosenFile, number: Option<u32>) -> Self {
        Self { is_active: seen.is_busy, seen, number, is_behind: false, is_given_up: false }
    }

    fn is_unchanged(&self, now: &ChosenFile) -> bool {
        !self.is_behind && self.seen.size() == now.size() && self.seen.modified() == now.modified()
    }
}

pub struct Root {
    pub handle: FileSystemHandle,
    watched: RefCell<BTreeMap<String, Watched>>,
    /// Since 1970.
    next_listing_ms: Cell<f64>,
}

/// What is left to settle once each file has been compared with its own past.
#[derive(Default)]
struct Upheaval {
    /// Open files that are no longer at their paths.
    displaced: Vec<u32>,
    /// Paths with something new that is not open.
    newcomers: Vec<String>,
}

impl Root {
    pub fn new(handle: FileSystemHandle, files: &[(u32, ChosenFile)]) -> Self {
        let mut watched = BTreeMap::new();
        for (number, file) in files.iter().filter(|(_, file)| file.root.as_ref() == Some(&handle)) {
            watched.insert(file.path.clone(), Watched::new(file.clone(), Some(*number)));
        }
        Self { handle, watched: RefCell::new(watched), next_listing_ms: Cell::new(0.0) }
    }

    /// Not once the user has removed all of its sources.
    pub fn is_wanted(&self, app: &App) -> bool {
        let numbers = self.numbers();
        numbers.is_empty() || numbers.iter().any(|number| app.session().loader.holds(*number))
    }

    fn numbers(&self) -> Vec<u32> {
        self.watched.borrow().values().filter_map(|watched| watched.number).collect()
    }

    /// Reads what is new. Returns whether there is more to read at once.
    pub async fn look(&self, app: &App) -> bool {
        let mut upheaval = Upheaval::default();
        let is_listing_due = Date::now() >= self.next_listing_ms.get();
        let files = if is_listing_due { self.list().await } else { self.active().await };
        self.compare(app, files, &mut upheaval).await;
        // A rotation renames files that the last listing may not have seen.
        if !upheaval.displaced.is_empty() {
            self.compare(app, self.list().await, &mut upheaval).await;
        }
        for number in upheaval.displaced {
            self.find_again(app, number).await;
        }
        for path in upheaval.newcomers {
            self.open_if_new(app, &path).await;
        }
        self.watched.borrow().values().any(|watched| watched.is_behind)
    }

    /// Each path that is there or was, with its file if it has one.
    async fn list(&self) -> Vec<(String, Option<ChosenFile>)> {
        let start_ms = Date::now();
        let mut paths = self.handles_where(|_| true);
        paths.extend(handles::list(&self.handle).await);
        paths.retain(|path, _| !Setup::may_be_called(path));
        let files = self.take(paths).await;
        self.next_listing_ms.set(start_ms + (Date::now() - start_ms) * LISTING_SHARE);
        files
    }

    async fn active(&self) -> Vec<(String, Option<ChosenFile>)> {
        self.take(self.handles_where(|watched| watched.is_active)).await
    }

    fn handles_where(&self, test: fn(&Watched) -> bool) -> BTreeMap<String, FileSystemFileHandle> {
        let watched = self.watched.borrow();
        let chosen = watched.iter().filter(|(_, watched)| test(watched));
        chosen.filter_map(|(path, it)| Some((path.clone(), it.seen.handle.clone()?))).collect()
    }

    async fn take(
        &self,
        paths: BTreeMap<String, FileSystemFileHandle>,
    ) -> Vec<(String, Option<ChosenFile>)> {
        let take = async |(path, handle): (String, FileSystemFileHandle)| {
            let file = current_file(&handle).await;
            let root = self.handle.clone();
            (path.clone(), file.map(|file| ChosenFile::of_handle(path, file, handle, root)))
        };
        join_all(paths.into_iter().map(take)).await
    }

    async fn compare(
        &self,
        app: &App,
        files: Vec<(String, Option<ChosenFile>)>,
        upheaval: &mut Upheaval,
    ) {
        for (path, now) in files {
            let before = self.watched.borrow().get(&path).cloned();
            let Some(now) = now else {
                upheaval.displaced.extend(before.and_then(|watched| watched.number));
                self.watched.borrow_mut().remove(&path);
                continue;
            };
            if before.as_ref().is_some_and(|it| it.is_given_up || it.is_unchanged(&now)) {
                continue;
            }
            let number = before.and_then(|watched| watched.number);
            let mut watched = Watched { is_active: true, ..Watched::new(now, number) };
            if let Some(number) = number {
                catch_up(app, number, &mut watched, upheaval).await;
            }
            if watched.number.is_none() {
                upheaval.newcomers.push(path.clone());
            }
            self.watched.borrow_mut().insert(path, watched);
        }
    }

    /// Goes on with a file under its new name, or else keeps what was read of it.
    async fn find_again(&self, app: &App, number: u32) {
        let loader = &app.session().loader;
        let unopened: Vec<Watched> =
            self.watched.borrow().values().filter(|it| it.number.is_none()).cloned().collect();
        for Watched { seen, .. } in unopened {
            if loader.is_continued_by(number, &seen).await {
                app.workspace.pool.replace(number, seen.for_workers());
                if let Some(news) = loader.rename(number, &seen.path) {
                    app.dispatch(Action::Notify(news));
                }
                // It may have been written to before it was renamed.
                let found = Watched {
                    is_behind: true,
                    is_active: true,
                    ..Watched::new(seen, Some(number))
                };
                self.watched.borrow_mut().insert(found.seen.path.clone(), found);
                return;
            }
        }
        if let Some(news) = loader.retire(number) {
            app.dispatch(Action::Notify(news));
        }
    }

    async fn open_if_new(&self, app: &App, path: &str) {
        let unopened = self.watched.borrow().get(path).filter(|it| it.number.is_none()).cloned();
        let Some(Watched { seen, .. }) = unopened else { return };
        let is_packed =
            seen.folder().is_some() && PACKED_ENDINGS.iter().any(|end| path.ends_with(end));
        if seen.size() == 0
            || is_packed
            || app.session().loader.starts_like(&seen, &self.numbers()).await
        {
            return;
        }
        for (number, seen) in app.workspace.add(vec![seen]) {
            let opened = Watched { is_active: true, ..Watched::new(seen, Some(number)) };
            self.watched.borrow_mut().insert(path.to_owned(), opened);
        }
    }
}

async fn catch_up(app: &App, number: u32, watched: &mut Watched, upheaval: &mut Upheaval) {
    match app.session().loader.catch_up(number, &watched.seen).await {
        Ok(Growth::CaughtUp) => {}
        Ok(Growth::Behind) => watched.is_behind = true,
        Ok(Growth::Replaced) => upheaval.displaced.extend(watched.number.take()),
        Err(cause) => {
            watched.is_given_up = true;
            app.dispatch(Action::Notify(format!(
                "{} has changed and is not followed, because {cause}. What was read stays. For \
                 newer records, remove it and drop a copy.",
                watched.seen.path
            )));
        }
    }
}

impl LiveFile for ChosenFile {
    fn size(&self) -> u64 {
        self.blob.size() as u64
    }

    fn modified(&self) -> Instant {
        browser::instant(self.modified_ms)
    }

    async fn read(&self, range: Range<u64>) -> Option<Vec<u8>> {
        Some(read_range(&self.blob, self.handle.as_ref(), range).await?.to_vec())
    }
}
