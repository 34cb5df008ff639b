//! The session with its workers, and the ways in which logs get into it.

use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;

use super::browser::files::ChosenFile;
use super::browser::storage::{LocalStorage, SETUP};
use super::browser::{self, boot};
use super::examples::{Example, SCHEDULER_LOG};
use crate::engine::base::{Result, limits};
use crate::engine::notebook::{Notebook, Storage};
use crate::engine::query::Query;
use crate::engine::query::jobs::Rows;
use crate::engine::session::{Input, Options, Scope, Session, Setup};
use crate::worker::Pool;

/// A browser reads fastest straight on, but the rows after a run of blocks show only once all of
/// the run has been read.
const RUN_BLOCKS: usize = 32;

#[derive(Clone)]
pub struct Workspace {
    pub session: Rc<Session>,
    pub pool: Rc<Pool>,
    pub storage: Rc<LocalStorage>,
    pub notebook: Notebook,
}

impl Workspace {
    pub fn new() -> Self {
        let pool = Pool::new();
        let storage = Rc::new(LocalStorage::default());
        let options = Options {
            // One that cannot be used stays stored, and the dialog says what is wrong with it.
            setup: Setup::parse(&storage.get(SETUP).unwrap_or_default()).unwrap_or_default(),
            run_blocks: RUN_BLOCKS,
            most_records: limits::PAGE_RECORDS,
            most_stored_bytes: limits::STORED_BYTES,
            ..Options::default()
        };
        let session = Session::new(pool.clone(), options);
        let notebook = Notebook::new(storage.clone());
        session.loader.recall_settings_with({
            let notebook = notebook.clone();
            move |snapshot| notebook.settings(snapshot)
        });
        Self { session, pool, storage, notebook }
    }

    /// The user's setup as they wrote it, perhaps in another tab.
    pub fn setup_text(&self) -> String {
        self.storage.get(SETUP).unwrap_or_default()
    }

    pub fn keep_setup_text(&self, text: &str) {
        self.storage.set(SETUP, Some(text));
    }

    /// Returns the files with their numbers.
    pub fn add(&self, mut files: Vec<ChosenFile>) -> Vec<(u32, ChosenFile)> {
        if files.is_empty() {
            return Vec::new();
        }
        // A folder is listed in no fixed order, and the order of sources breaks ties. Loose files
        // keep the order in which they were chosen.
        files.sort_by_cached_key(|file| file.folder().map(|_| file.path.clone()));
        let inputs = self.register(&files);
        let numbered = inputs.iter().map(|input| input.file).zip(files).collect();

        let adding = self.session.loader.add(inputs);
        let pool = self.pool.clone();
        spawn_local(async move {
            adding.await;
            pool.rest();
        });
        numbered
    }

    /// Gives the files to the workers, and describes them for the loader.
    fn register(&self, files: &[ChosenFile]) -> Vec<Input> {
        let mut inputs = Vec::new();
        for siblings in files.chunk_by(|a, b| a.folder() == b.folder()) {
            // A folder is known by the number of its first file.
            let mut folder = None;
            for file in siblings {
                let number = self.pool.register(file.for_workers());
                if file.folder().is_some() && folder.is_none() {
                    folder = Some(number);
                }
                inputs.push(Input {
                    file: number,
                    path: file.path.clone(),
                    name_start: file.folder().map_or(0, |name| name.len() + 1),
                    size: Some(file.blob.size() as u64),
                    modified: browser::instant(file.modified_ms),
                    folder,
                });
            }
        }
        inputs
    }

    pub fn add_pasted_text(&self, text: &str) {
        self.add_texts(&[("pasted text", text)]);
    }

    pub fn open_example(&self, example: &Example) {
        let files = example.files.iter();
        self.add(files.filter_map(|(name, bytes)| ChosenFile::of_bytes(name, bytes)).collect());
    }

    fn add_texts(&self, texts: &[(&str, &str)]) {
        self.add(texts.iter().filter_map(|(name, text)| ChosenFile::of_text(name, text)).collect());
    }

    pub fn open_own_report(&self) {
        if let Some(report) = boot::report() {
            self.add(vec![ChosenFile::of_blob("this report", report)]);
        }
    }

    /// A browser compiles code when it is first run. Reading and searching a small log unseen gets
    /// that done before the first drop.
    pub async fn warm_up(self) -> Result<()> {
        let scratch = Self { session: self.session.scratch(), ..self };
        scratch.add_texts(&[("kube-scheduler.log", SCHEDULER_LOG)]);
        let session = &scratch.session;
        let query = Query::parse("lease")?;
        let scope = Scope::all(session.loaded().await);
        query.highlights();
        let view = session.view(&scope, &query).await?;
        view.rows(session, 0..1, Rows::default()).await?;
        let sources: Vec<_> = scope.snapshot.sources.iter().map(|source| source.id).collect();
        session.loader.remove(&sources).await;
        Ok(())
    }
}
