//! Rearranging a text, where it needs that, so that each record starts a line.

use std::io::Read;

use super::Item;
use super::source::producer_of;
use crate::engine::base::Guess;
use crate::engine::base::limits::{BUILD_BYTES, BUILD_LINES, CLUSTER_STATE_BYTES, SAMPLE_BYTES};
use crate::engine::base::time::Instant;
use crate::engine::base::units::{format_bytes, format_count};
use crate::engine::input::block_reader::{BlockReader, Reflow};
use crate::engine::input::build::{self, Runner};
use crate::engine::input::settings::Settings;
use crate::engine::input::stream::Peekable;
use crate::engine::input::{Encoding, cluster, layout};

const UNREAD_LOG: &str = "It is read as a build, so the times and levels that a program logged in it \
    are not. To read those, choose the format text.";

/// What was done to a text.
#[derive(Default)]
pub struct Changes {
    /// The text is no longer that of the file.
    pub is_rearranged: bool,
    pub is_json_document: bool,
    pub is_cluster_state: bool,
    /// What ran it, if it is a build.
    pub runner: Option<Runner>,
    /// That of the text as it is written. The first release read some kinds so, and stored notes by
    /// their first bytes.
    pub fingerprint: Option<u64>,
    pub guesses: Vec<Guess>,
    pub warning: Option<String>,
}

type Prepared<R> = (BlockReader<Peekable<R>>, Changes);

/// An error says why the text is to stay closed.
pub fn prepare<R: Read>(
    item: &Item,
    mut input: Peekable<R>,
    settings: &Settings,
    encoding: Encoding,
) -> Result<Prepared<R>, String> {
    if settings.takes_lines_as_they_are() {
        return Ok((BlockReader::new(input, None), Changes::default()));
    }
    let form = cluster::Form::detect(input.peek(SAMPLE_BYTES));
    // A container that dies may end with the words of npm or Maven, and is no build.
    let is_build =
        |runner: &Runner| *runner != Runner::Terminal || producer_of(item).pod.is_empty();
    if settings.format.is_none()
        && form.is_none()
        && let Some(runner) = Runner::detect(input.peek(SAMPLE_BYTES)).filter(is_build)
    {
        let mut reader = BlockReader::new(input, None);
        let changes = build(&mut reader, runner, encoding, &item.member.path);
        return Ok((reader, changes));
    }
    let form = match form {
        Some(cluster::Form::Confidential) if !settings.force_open => {
            return Err("it holds Secrets or ConfigMaps".to_owned());
        }
        Some(cluster::Form::Confidential) | None => return Ok(reflowed(input)),
        Some(form) => form,
    };
    let mut reader = BlockReader::new(input, None);
    match cluster_state(&mut reader, form, encoding, item.member.modified) {
        Ok(changes) => Ok((reader, changes)),
        Err(cause) if item.member.bundled && !settings.force_open => Err(cause),
        Err(cause) => {
            let warning = format!("It is shown as it is written, because {cause}.");
            Ok((reader, Changes { warning: Some(warning), ..Changes::default() }))
        }
    }
}

fn reflowed<R: Read>(mut input: Peekable<R>) -> Prepared<R> {
    let start = input.peek(SAMPLE_BYTES);
    let reflow = Reflow::detect(start);
    let is_new_reflow = matches!(reflow, Some(Reflow::EventXml(_) | Reflow::NoBreakSpaces));
    let changes = Changes {
        is_rearranged: reflow.is_some(),
        is_json_document: matches!(reflow, Some(Reflow::Json(_))),
        fingerprint: is_new_reflow.then(|| layout::fingerprint(start)),
        guesses: Vec::from_iter(reflow.as_ref().map(Reflow::guess)),
        ..Changes::default()
    };
    (BlockReader::new(input, reflow), changes)
}

/// Replaces the text of `reader` by its lines with their steps.
fn build(
    reader: &mut BlockReader<impl Read>,
    runner: Runner,
    encoding: Encoding,
    path: &str,
) -> Changes {
    let has_few_lines = |bytes: &&[u8]| memchr::memchr_iter(b'\n', bytes).count() <= BUILD_LINES;
    let Some(bytes) = reader.whole(BUILD_BYTES).filter(has_few_lines) else {
        let warning = format!(
            "It is read as an ordinary log, because steps are found only in a build of at most {} \
             and {} lines.",
            format_bytes(BUILD_BYTES as u64),
            format_count(BUILD_LINES as u64)
        );
        return Changes { warning: Some(warning), ..Changes::default() };
    };
    let fingerprint = Some(layout::fingerprint(bytes));
    let text = encoding.decode(bytes);
    let holds_a_log = runner == Runner::Terminal && build::holds_a_log(&text);
    // As with `mvn spring-boot:run`, the build was only the start of a program's log.
    if holds_a_log && !build::has_outcome(&text) {
        return Changes::default();
    }
    let text = runner.rewrite(&text, path);
    reader.replace(text);
    let warning = holds_a_log.then(|| UNREAD_LOG.to_owned());
    Changes {
        is_rearranged: true,
        runner: Some(runner),
        fingerprint,
        warning,
        ..Changes::default()
    }
}

/// Replaces the text of `reader` by the events and states that it describes. An error says why it
/// was left as it is.
fn cluster_state(
    reader: &mut BlockReader<impl Read>,
    form: cluster::Form,
    encoding: Encoding,
    modified: Instant,
) -> Result<Changes, String> {
    let Some(bytes) = reader.whole(CLUSTER_STATE_BYTES) else {
        return Err(format!(
            "the state of a cluster is read from at most {} in one file. Save each namespace by itself",
            format_bytes(CLUSTER_STATE_BYTES as u64)
        ));
    };
    let fingerprint = layout::fingerprint(bytes);
    let rewritten = form.rewrite(bytes, encoding, modified)?;
    let damage = rewritten.damage.map(|cause| format!("it is cut or damaged ({cause})"));
    if rewritten.text.text.is_empty() {
        return Err(damage.unwrap_or_else(|| "it has no object with a state".to_owned()));
    }
    reader.replace(rewritten.text);
    Ok(Changes {
        is_rearranged: true,
        is_cluster_state: true,
        fingerprint: Some(fingerprint),
        guesses: rewritten.guesses,
        warning: damage.map(|damage| format!("Only its first objects were read: {damage}.")),
        ..Changes::default()
    })
}
