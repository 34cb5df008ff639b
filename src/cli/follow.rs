//! `query --follow`.

use std::rc::Rc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{self, Duration};

use super::args::QueryArgs;
use super::commands::source_column_width;
use super::host::Threads;
use super::inputs::FileList;
use super::load::add_setups;
use super::out::{Out, warn};
use super::watch::{Message, News, watch};
use crate::engine::base::limits::BLOCK_BYTES;
use crate::engine::base::time::Instant;
use crate::engine::base::{Error, Result, SourceId};
use crate::engine::input::{Feed, Stored};
use crate::engine::output::Shape;
use crate::engine::query::Query;
use crate::engine::session::follow::Follower;
use crate::engine::session::{Options, Scope, Session};

/// How long a record waits for its continuation lines.
const PATIENCE: Duration = Duration::from_millis(300);

struct Followed {
    id: SourceId,
    name: String,
    /// `None` once it has failed.
    feed: Option<Feed>,
    modified: Instant,
    has_new_lines: bool,
    /// When its last record is taken to be whole.
    due: Option<time::Instant>,
    /// The warnings that were given.
    warned: Vec<String>,
}

struct Following<'o> {
    session: Rc<Session>,
    follower: Follower,
    is_for_a_person: bool,
    inputs: Vec<Followed>,
    out: &'o mut Out,
}

pub async fn run(
    args: &QueryArgs,
    query: Query,
    shape: Option<Shape>,
    mut options: Options,
    out: &mut Out,
) -> Result<()> {
    let mut list = FileList::default();
    for path in &args.files {
        list.add(path)?;
    }
    if list.inputs.is_empty() {
        return Err(Error::new("There is no file to follow. Name one, or - for standard input."));
    }
    add_setups(&list, &mut options)?;
    let session = Session::new(Rc::new(Threads::new(Vec::new())), options);
    let mut inputs = Vec::new();
    for input in &list.inputs {
        inputs.push(Followed {
            id: SourceId { file: input.file, member: 0 },
            name: input.path[input.name_start..].to_owned(),
            feed: Some(session.loader.add_feed(input.clone())),
            modified: input.modified,
            has_new_lines: false,
            due: None,
            warned: Vec::new(),
        });
    }

    let is_for_a_person = shape.is_none();
    let shape = match shape {
        Some(Shape::ChromeTrace) => {
            return Err(Error::new("A trace needs the end of the input. Export ndjson instead."));
        }
        // One object would never be closed.
        Some(Shape::Json) => Shape::Ndjson,
        Some(shape) => shape,
        None => {
            let source_width = source_column_width(&Scope::all(session.snapshot()));
            Shape::Terminal { colour: out.colour(), source_width }
        }
    };
    let follower = Follower::new(query, shape, args.limit)?;
    out.write_data(&follower.opening())?;
    Following { session, follower, is_for_a_person, inputs, out }.run(&watch(&list)).await
}

impl Following<'_> {
    async fn run(&mut self, messages: &Receiver<Message>) -> Result<()> {
        while !self.follower.is_done() {
            self.out.flush()?;
            let due = self.inputs.iter().filter_map(|input| input.due).min();
            let now = time::Instant::now();
            match messages.recv_timeout(due.map_or(Duration::MAX, |due| due - now)) {
                Ok(first) => self.receive_batch(first, messages).await?,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            for number in 0..self.inputs.len() {
                self.write_what_is_ready(number).await?;
            }
            if self.inputs.iter().all(|input| input.feed.is_none()) {
                return Err(Error::new("There is nothing left to follow."));
            }
        }
        Ok(())
    }

    /// What has piled up is taken together, since each block has a fixed cost.
    async fn receive_batch(&mut self, first: Message, more: &Receiver<Message>) -> Result<()> {
        let mut bytes = 0;
        for Message { file, news } in std::iter::once(first).chain(more.try_iter()) {
            if let News::Lines(lines, _) = &news {
                bytes += lines.len();
            }
            self.receive(file as usize, news).await?;
            if bytes >= BLOCK_BYTES {
                break;
            }
        }
        Ok(())
    }

    async fn receive(&mut self, number: usize, news: News) -> Result<()> {
        let input = &mut self.inputs[number];
        let Some(feed) = &mut input.feed else { return Ok(()) };
        match news {
            News::Lines(lines, written) => {
                input.modified = written;
                input.has_new_lines = true;
                if let Err(error) = feed.push(&lines) {
                    input.give_up(&error.message);
                }
            }
            News::Restarted(reason) => {
                warn(&format!("{} {reason}.", input.name));
                self.write_all(number).await?;
            }
            News::Ended => self.write_all(number).await?,
            News::Failed(cause) => {
                self.write_all(number).await?;
                self.inputs[number].give_up(&cause);
            }
        }
        Ok(())
    }

    async fn write_what_is_ready(&mut self, number: usize) -> Result<()> {
        let input = &mut self.inputs[number];
        if std::mem::take(&mut input.has_new_lines)
            && let Some(feed) = &mut input.feed
        {
            let finished = feed.take_finished();
            let has_new_record = finished.is_some() || input.due.is_none();
            if has_new_record {
                input.due = Some(time::Instant::now() + PATIENCE);
                // Writing may be slow, and the lines that came meanwhile must be seen first.
                return self.write(number, finished).await;
            }
        }
        if input.due.is_some_and(|due| due <= time::Instant::now()) {
            self.write_all(number).await?;
        }
        Ok(())
    }

    async fn write_all(&mut self, number: usize) -> Result<()> {
        let input = &mut self.inputs[number];
        input.due = None;
        input.has_new_lines = false;
        let block = input.feed.as_mut().and_then(Feed::take_all);
        self.write(number, block).await
    }

    async fn write(&mut self, number: usize, block: Option<Stored>) -> Result<()> {
        let Self { session, follower, is_for_a_person, inputs, out } = self;
        let input = &mut inputs[number];
        let (Some(feed), Some(block)) = (&input.feed, block) else { return Ok(()) };
        let mut sink =
            |text: &str| if *is_for_a_person { out.write(text) } else { out.write_data(text) };
        follower.write(session, input.id, (feed, block), input.modified, &mut sink).await?;
        for warning in &feed.layout.warnings {
            if !input.warned.contains(warning) {
                warn(&format!("{}: {warning}", input.name));
                input.warned.push(warning.clone());
            }
        }
        Ok(())
    }
}

impl Followed {
    fn give_up(&mut self, cause: &str) {
        warn(&format!("{} cannot be followed: {}.", self.name, cause.trim_end_matches('.')));
        self.feed = None;
        self.due = None;
    }
}
