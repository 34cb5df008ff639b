//! Windows events, as XML and as `.evtx`.

use serde_json::json;

use super::Engine;

const NAMESPACE: &str = "http://schemas.microsoft.com/win/2004/08/events/event";
const EVENTS: [(&str, &str, &str); 2] =
    [("2025-03-07T09:15:01Z", "4", "lit"), ("2025-03-07T09:15:02Z", "2", "no gas\nat all")];

const FILE_HEADER_BYTES: usize = 4 << 10;
const CHUNK_BYTES: usize = 64 << 10;
const CHUNK_HEADER_BYTES: usize = 512;

fn assert_has_events(engine: &Engine) {
    assert_eq!(engine.sources()[0]["format"], "windows-event", "{:?}", engine.rows(""));
    assert_eq!(engine.column("time"), json!(EVENTS.map(|(time, ..)| time)));
    assert_eq!(engine.column("level"), json!(["info", "error"]));
    assert_eq!(engine.column("note"), json!(EVENTS.map(|(.., note)| note)));
}

#[test]
fn an_export_reads_the_same_however_its_lines_are_broken() {
    let event = |(time, level, note)| {
        format!(
            "<Event xmlns=\"{NAMESPACE}\">¶<System>¶<Level>{level}</Level>¶<TimeCreated SystemTime=\"{time}\"/>¶\
             </System>¶<EventData>¶<Data Name=\"note\">{note}</Data>¶</EventData>¶</Event>¶"
        )
    };
    let document =
        format!("<?xml version=\"1.0\"?>¶<Events>¶{}</Events>", EVENTS.map(event).concat());
    for gap in ["", "\r\n    "] {
        assert_has_events(&Engine::of(&document.replace('¶', gap)));
    }
}

/// Writes a chunk, whose events are in the binary XML of [MS-EVEN6] with no templates.
struct ChunkWriter(Vec<u8>);

impl ChunkWriter {
    fn push(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn set(&mut self, at: usize, number: usize) {
        self.0[at..at + 4].copy_from_slice(&(number as u32).to_le_bytes());
    }

    fn counted(&mut self, text: &str) {
        self.push(&(text.len() as u16).to_le_bytes());
        self.0.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
    }

    /// Its offset, and there the link to the next name, a hash, and the name itself.
    fn name(&mut self, name: &str) {
        self.push(&(self.0.len() as u32 + 4).to_le_bytes());
        self.push(&[0; 6]);
        self.counted(name);
        self.push(&[0; 2]);
    }

    fn text(&mut self, text: &str) {
        self.push(&[0x05, 0x01]);
        self.counted(text);
    }

    fn element(
        &mut self,
        name: &str,
        attribute: Option<(&str, &str)>,
        content: impl FnOnce(&mut Self),
    ) {
        self.push(&[if attribute.is_some() { 0x41 } else { 0x01 }]);
        let size_at = self.0.len();
        self.push(&[0; 4]);
        self.name(name);
        if let Some((name, value)) = attribute {
            let list_size_at = self.0.len();
            self.push(&[0, 0, 0, 0, 0x06]);
            self.name(name);
            self.text(value);
            self.set(list_size_at, self.0.len() - list_size_at - 4);
        }
        self.push(&[0x02]);
        content(self);
        self.push(&[0x04]);
        self.set(size_at, self.0.len() - size_at - 4);
    }

    fn event(&mut self, number: u64, (time, level, note): (&str, &str, &str)) {
        const MARCH_2025: u64 = 133_858_125_020_000_000;
        let start = self.0.len();
        self.push(b"**\0\0\0\0\0\0");
        self.push(&number.to_le_bytes());
        self.push(&MARCH_2025.to_le_bytes());
        self.push(&[0x0F, 1, 1, 0]);
        self.element("Event", Some(("xmlns", NAMESPACE)), |event| {
            event.element("System", None, |system| {
                system.element("Level", None, |element| element.text(level));
                system.element("TimeCreated", Some(("SystemTime", time)), |_| ());
            });
            event.element("EventData", None, |data| {
                data.element("Data", Some(("Name", "note")), |element| element.text(note));
            });
        });
        self.push(&[0; 5]);
        let size = self.0.len() - start;
        self.set(start + 4, size);
        self.set(start + size - 4, size);
    }
}

fn evtx() -> Vec<u8> {
    const LAST_EVENT_AT: usize = 32;
    const FREE_SPACE_AT: usize = 48;
    let mut chunk = ChunkWriter(b"ElfChnk\0".to_vec());
    chunk.0.resize(CHUNK_HEADER_BYTES, 0);
    for (event, number) in EVENTS.into_iter().zip(1..) {
        chunk.event(number, event);
    }
    chunk.set(LAST_EVENT_AT, EVENTS.len());
    chunk.set(FREE_SPACE_AT, chunk.0.len());

    let mut file = b"ElfFile\0".to_vec();
    file.resize(FILE_HEADER_BYTES, 0);
    file.extend(chunk.0);
    // The second chunk is not in use yet.
    file.resize(FILE_HEADER_BYTES + 2 * CHUNK_BYTES, 0);
    file
}

#[test]
fn a_binary_log_is_read_and_its_damage_is_named() {
    let mut file = evtx();
    let whole = Engine::open(&[("System.evtx", &file)]);
    assert_has_events(&whole);
    assert_eq!(whole.warnings(), "");

    file[FILE_HEADER_BYTES + CHUNK_BYTES] = 1;
    let damaged = Engine::open(&[("System.evtx", &file)]);
    assert_has_events(&damaged);
    assert!(damaged.warnings().starts_with("It is damaged in 1 place"));
}

#[test]
#[ignore = "slow"]
fn no_changed_byte_of_a_binary_log_causes_a_panic() {
    let file = &evtx()[..FILE_HEADER_BYTES + 4 * CHUNK_HEADER_BYTES];
    for at in FILE_HEADER_BYTES..file.len() {
        let mut changed = file.to_vec();
        changed[at] ^= 0xFF;
        assert!(Engine::open(&[("System.evtx", changed)]).rows("").len() <= EVENTS.len() + 1);
    }
}
