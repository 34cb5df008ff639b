//! Files that hold several logs one after another: `minikube logs`, `tail` of many files,
//! `kubectl cluster-info dump`.

use std::io::{self, BufRead, Read};

use memchr::memmem;

use crate::engine::base::limits::RECORD_BYTES;

#[derive(Clone, Debug, PartialEq)]
pub enum Section {
    Log(String),
    Container {
        namespace: String,
        pod: String,
        container: String,
    },
    /// What stands between the logs: in a cluster dump, the objects as JSON.
    Between,
}

fn marker(line: &[u8]) -> Option<Section> {
    let line = line.trim_ascii();
    let line = line.strip_prefix(b"* ").unwrap_or(line);
    let line = str::from_utf8(line.strip_prefix(b"==")?).ok()?;
    if let Some(name) = line.strip_prefix("> ").and_then(|line| line.strip_suffix(" <==")) {
        return Some(Section::Log(name.trim_start_matches('/').to_owned()));
    }
    let (edge, what) =
        line.strip_prefix("== ")?.strip_suffix(" ====")?.split_once(" logs for container ")?;
    let (container, pod) = what.split_once(" of pod ")?;
    if edge != "START" {
        return Some(Section::Between);
    }
    let (namespace, pod) = pod.split_once('/').unwrap_or(("", pod));
    let [namespace, pod, container] = [namespace, pod, container].map(str::to_owned);
    Some(Section::Container { namespace, pod, container })
}

pub fn has_sections(path: &str, sample: &[u8]) -> bool {
    // A cluster dump opens with its nodes, which may fill the whole sample.
    const OPENING_BYTES: usize = 200;
    // A prompt and a command may have been copied with the output.
    const OPENING_LINES: usize = 3;

    let opening = &sample[..sample.len().min(OPENING_BYTES)];
    let lists_nodes = memmem::find(opening, b"\"kind\": \"NodeList\"").is_some();
    let is_dump = (lists_nodes && !path.ends_with("nodes.json"))
        || memmem::find(sample, b"\n==== START logs for container ").is_some();
    let lines = sample.split(|byte| *byte == b'\n').filter(|line| line.trim_ascii().len() > 1);
    is_dump || lines.take(OPENING_LINES).any(|line| marker(line).is_some())
}

/// kubectl writes the marker straight after a log that lacks its last line break.
fn marker_offset(line: &[u8]) -> usize {
    if !line.trim_ascii_end().ends_with(b"====") {
        return 0;
    }
    memmem::rfind(line, b"==== END logs").unwrap_or(0)
}

/// Reads one section, and ends at the marker of the next.
pub struct Sections<R> {
    input: R,
    line: io::Cursor<Vec<u8>>,
    next: Option<Section>,
    /// Lines read so far.
    pub lines: u64,
}

impl<R: BufRead> Sections<R> {
    pub fn new(input: R) -> Self {
        Self { input, line: io::Cursor::default(), next: Some(Section::Between), lines: 0 }
    }

    /// Moves on to the next section.
    pub fn advance(&mut self) -> io::Result<Option<Section>> {
        io::copy(self, &mut io::sink())?;
        Ok(self.next.take())
    }

    /// Reads the section's next line. False at its end.
    fn read_line(&mut self) -> io::Result<bool> {
        self.line.set_position(0);
        let line = self.line.get_mut();
        line.clear();
        if self.next.is_none() {
            self.input.by_ref().take(RECORD_BYTES as u64).read_until(b'\n', line)?;
            self.lines += u64::from(line.ends_with(b"\n"));
            let offset = marker_offset(line);
            self.next = marker(&line[offset..]);
            if self.next.is_some() {
                line.truncate(offset);
            }
        }
        Ok(!line.is_empty())
    }
}

impl<R: BufRead> Read for Sections<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match self.line.read(out)? {
            0 if !out.is_empty() && self.read_line()? => self.line.read(out),
            length => Ok(length),
        }
    }
}
