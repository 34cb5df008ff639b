//! The session with its workers, and the ways in which logs get into it.

use std::rc::Rc;

use js_sys::Array;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Blob, DataTransfer};

use super::browser::boot;
use super::browser::files::{self, Chosen};
use super::browser::storage::LocalStorage;
use crate::engine::base::time::{Duration, Instant};
use crate::engine::base::{Result, limits};
use crate::engine::notebook::Notebook;
use crate::engine::query::Query;
use crate::engine::query::jobs::Rows;
use crate::engine::session::{Input, Options, Scope, Session};
use crate::worker::Pool;

/// A browser reads fastest straight on, but the rows after a run of blocks show only once all of it has been read.
const RUN_BLOCKS: usize = 32;

const EXAMPLE: [(&str, &str); 3] = [
    ("etcd.log", include_str!("../../example/etcd.log")),
    ("kube-apiserver.log", include_str!("../../example/kube-apiserver.log")),
    ("kube-scheduler.log", include_str!("../../example/kube-scheduler.log")),
];

#[derive(Clone)]
pub struct Workspace {
    pub session: Rc<Session>,
    pub pool: Rc<Pool>,
    pub storage: Rc<LocalStorage>,
    pub notebook: Notebook,
}

impl PartialEq for Workspace {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.session, &other.session)
    }
}

impl Workspace {
    pub fn new() -> Self {
        let pool = Pool::new();
        let options = Options {
            run_blocks: RUN_BLOCKS,
            most_records: limits::PAGE_RECORDS,
            most_stored_bytes: limits::STORED_BYTES,
            ..Options::default()
        };
        let session = Session::new(pool.clone(), options);
        let storage = Rc::new(LocalStorage::default());
        let notebook = Notebook::new(storage.clone());
        let recalling = notebook.clone();
        session.loader.recall_settings_with(move |snapshot| recalling.settings(snapshot));
        Self { session, pool, storage, notebook }
    }

    pub fn add(&self, mut chosen: Vec<Chosen>) {
        let folder_of =
            |file: &Chosen| file.path.split_once('/').map(|(folder, _)| folder.to_owned());
        // A folder is listed in no fixed order, and the order of sources breaks ties.
        chosen.sort_by_cached_key(|file| folder_of(file).map(|_| file.path.clone()));
        let mut current: Option<(String, u32)> = None;
        let input = |file: Chosen| {
            let (number, folder) = (self.pool.register(file.blob.clone()), folder_of(&file));
            current = folder.map(|folder| {
                current.take().filter(|(known, _)| *known == folder).unwrap_or((folder, number))
            });
            let name_start = current.as_ref().map_or(0, |(folder, _)| folder.len() + 1);
            let modified = Instant::EPOCH + Duration::millis(file.modified as i64);
            Input {
                file: number,
                path: file.path,
                name_start,
                size: Some(file.blob.size() as u64),
                modified,
                folder: current.as_ref().map(|(_, first)| *first),
            }
        };
        let (adding, pool) =
            (self.session.loader.add(chosen.into_iter().map(input).collect()), self.pool.clone());
        spawn_local(async move {
            adding.await;
            pool.rest();
        });
    }

    /// Files, folders or text, from a drop or the clipboard.
    pub fn add_transfer(&self, transfer: &DataTransfer) {
        if transfer.files().is_none_or(|files| files.length() == 0) {
            return transfer
                .get_data("text/plain")
                .iter()
                .filter(|text| !text.trim().is_empty())
                .for_each(|text| self.add_text("pasted text", text));
        }
        let (this, busy, listing) =
            (self.clone(), self.session.loader.expect_files(), files::of_transfer(transfer));
        spawn_local(async move {
            this.add(listing.await);
            drop(busy);
        });
    }

    pub fn add_text(&self, name: &str, text: &str) {
        self.add(text_file(name, text).into_iter().collect());
    }

    pub fn open_example(&self) {
        self.add(EXAMPLE.iter().filter_map(|(name, text)| text_file(name, text)).collect());
    }

    /// A browser compiles code when it is first run. Reading and searching a small log unseen does that before a drop.
    pub async fn rehearse(self) -> Result<()> {
        let scratch = Self { session: self.session.scratch(), ..self };
        scratch.add_text(EXAMPLE[2].0, EXAMPLE[2].1);
        let (session, query) = (&scratch.session, Query::parse("lease")?);
        let scope = Scope::all(session.loaded().await);
        query.highlights();
        session.view(&scope, &query).await?.rows(session, 0..1, Rows::default()).await?;
        session
            .loader
            .remove(&scope.snapshot.sources.iter().map(|source| source.id).collect::<Vec<_>>())
            .await;
        Ok(())
    }

    pub fn open_own_report(&self) {
        boot::report()
            .into_iter()
            .for_each(|blob| self.add(vec![Chosen::made_now("this report", blob)]));
    }
}

fn text_file(name: &str, text: &str) -> Option<Chosen> {
    Some(Chosen::made_now(name, Blob::new_with_str_sequence(&Array::of1(&text.into())).ok()?))
}
