//! A host with no threads and no files.

use std::rc::Rc;

use futures::executor::block_on;
use futures::future::LocalBoxFuture;
use futures::lock::Mutex;
use futures::stream::LocalBoxStream;
use futures::{FutureExt, StreamExt};
use serde_json::Value;

use crate::engine::analysis::findings::Finding;
use crate::engine::base::Result;
use crate::engine::base::time::Instant;
use crate::engine::index::Files;
use crate::engine::input::{self, Event, OpenRequest};
use crate::engine::notebook::{NoStorage, Notebook, PlacedNote};
use crate::engine::output::{Shape, json};
use crate::engine::protocol;
use crate::engine::query::Query;
use crate::engine::report::{Investigation, Redaction, Viewer};
use crate::engine::session::{
    Host, Input, Options, Priority, Scope, Session, analysis, export, report,
};
use crate::engine::shard::Shard;

/// 1 June 2025.
pub const MODIFIED: Instant = Instant::from_nanos(1_748_736_000_000_000_000);

#[derive(Clone)]
struct Memory(Rc<Vec<Vec<u8>>>);

impl Files for Memory {
    async fn read(&mut self, file: u32, offset: u64, buffer: &mut [u8]) -> Result<()> {
        buffer.copy_from_slice(&self.0[file as usize][offset as usize..][..buffer.len()]);
        Ok(())
    }
}

struct InMemory {
    files: Memory,
    shards: Vec<Rc<Mutex<Shard<Memory>>>>,
}

impl Host for InMemory {
    fn workers(&self) -> usize {
        self.shards.len()
    }

    fn call(
        &self,
        worker: usize,
        request: Vec<u8>,
        _: Option<u32>,
    ) -> LocalBoxFuture<'static, Result<Vec<u8>>> {
        let answer = async { self.shards[worker].lock().await.answer(&request).await }
            .now_or_never()
            .unwrap();
        // Answering on the second poll lets requests overlap, as they do with real workers.
        let mut waited = false;
        let turn = futures::future::poll_fn(move |context| {
            context.waker().wake_by_ref();
            if std::mem::replace(&mut waited, true) {
                std::task::Poll::Ready(())
            } else {
                std::task::Poll::Pending
            }
        });
        turn.map(|()| Ok(answer)).boxed_local()
    }

    fn open(&self, requests: Vec<OpenRequest>) -> LocalBoxStream<'static, Event> {
        let mut events = Vec::new();
        for request in requests {
            input::open(
                &request,
                &mut std::io::Cursor::new(&self.files.0[request.file as usize]),
                &mut |event| {
                    events.push(protocol::decode(&protocol::encode(&event)).unwrap());
                    true
                },
            );
        }
        futures::stream::iter(events).boxed_local()
    }
}

pub struct Engine(pub Rc<Session>);

impl Engine {
    pub fn open<B: AsRef<[u8]>>(files: &[(&str, B)]) -> Self {
        Self::with(files, Options::default(), 2, usize::MAX)
    }

    pub fn with<B: AsRef<[u8]>>(
        files: &[(&str, B)],
        options: Options,
        workers: usize,
        cache_bytes: usize,
    ) -> Self {
        Self::prepared(files, options, workers, cache_bytes, |_| ())
    }

    /// `prepare` gets the session before it has read anything.
    pub fn prepared<B: AsRef<[u8]>>(
        files: &[(&str, B)],
        options: Options,
        workers: usize,
        cache_bytes: usize,
        prepare: impl FnOnce(&Session),
    ) -> Self {
        let memory =
            Memory(Rc::new(files.iter().map(|(_, bytes)| bytes.as_ref().to_vec()).collect()));
        let shards = (0..workers)
            .map(|_| Rc::new(Mutex::new(Shard::new(memory.clone(), cache_bytes))))
            .collect();
        let session = Session::new(Rc::new(InMemory { files: memory, shards }), options);
        prepare(&session);
        let input = |((path, bytes), file): (&(&str, B), u32)| Input {
            file,
            path: (*path).to_owned(),
            name_start: 0,
            size: Some(bytes.as_ref().len() as u64),
            modified: MODIFIED,
            folder: None,
        };
        block_on(session.loader.add(files.iter().zip(0..).map(input).collect()));
        Self(session)
    }

    pub fn scope(&self) -> Scope {
        Scope::all(self.0.snapshot())
    }

    pub fn text(&self, query: &str, shape: Shape) -> Result<String> {
        let mut text = String::new();
        block_on(export::write(
            &self.0,
            &self.scope(),
            &Query::parse(query)?,
            shape,
            None,
            &mut |piece| {
                text.push_str(piece);
                Ok(())
            },
        ))?;
        Ok(text)
    }

    pub fn rows(&self, query: &str) -> Vec<Value> {
        self.text(query, Shape::Ndjson)
            .unwrap()
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    pub fn sources(&self) -> Vec<Value> {
        let listing: Value =
            serde_json::from_str(&json::sources(&self.0.snapshot().sources, None)).unwrap();
        listing["sources"].as_array().unwrap().clone()
    }

    pub fn findings(&self) -> Vec<Finding> {
        block_on(analysis::diagnosis(&self.0, &self.0.snapshot(), Priority::Urgent))
            .unwrap()
            .findings
            .clone()
    }

    /// A report with an empty viewer. It is an excerpt if the investigation has a query.
    pub fn report(&self, investigation: Investigation, redact: bool) -> Result<String> {
        let redaction = redact.then(|| Redaction::new(1, [])).transpose()?;
        let notes = block_on(Notebook::new(Rc::new(NoStorage)).notes(&self.0, &self.0.snapshot()));
        let excerpt = !investigation.query.is_empty();
        self.write_report(&report::ReportRequest {
            investigation,
            notes: notes.iter().map(PlacedNote::offer).collect(),
            scope: self.scope(),
            excerpt,
            redaction,
        })
    }

    pub fn write_report(&self, request: &report::ReportRequest) -> Result<String> {
        const PAGE: &str = "<!doctype html><meta name=\"generator\" content=\"logfall\"><title></title><!--report--><!--/report-->";
        let mut html = String::new();
        block_on(report::write(&self.0, request, &Viewer::new(PAGE)?, &mut |text| {
            html.push_str(text);
            Ok(())
        }))?;
        Ok(html)
    }
}
