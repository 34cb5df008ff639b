//! A Windows event as XML, on one line. `input` makes such lines of exports and of `.evtx` files.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::{ENOUGH, Flow, Format, Header, MORE, Visit, visit_present};
use crate::engine::base::level::Level;
use crate::engine::base::time::Stamp;
use crate::engine::base::value::Raw;

/// The bit of `Keywords` that the security log sets on a failure. All its events have level 0.
const AUDIT_FAILURE: u64 = 0x0010_0000_0000_0000;

pub struct WindowsEvent;

/// The parts of an event, in the order in which they come.
#[derive(Clone, Copy, PartialEq)]
enum Section {
    System,
    Data,
    /// The message and other texts in the user's language, which only some exports have.
    Rendering,
}

/// Visits each element that holds text, and each attribute of those in `System`.
fn walk(record: &str, visit: &mut dyn FnMut(Section, &str, &str) -> Flow) -> Flow {
    let mut reader = Reader::from_str(record);
    let mut section = Section::Data;
    // The innermost open element, and where its text starts, until it turns out to have children.
    let mut leaf: Option<(BytesStart, usize)> = None;
    loop {
        let position = reader.buffer_position() as usize;
        match reader.read_event() {
            Ok(Event::Start(element)) => {
                match element.local_name().into_inner() {
                    "System" => section = Section::System,
                    "EventData" | "UserData" => section = Section::Data,
                    "RenderingInfo" => section = Section::Rendering,
                    _ if section == Section::System => visit_attributes(&element, visit)?,
                    _ => {}
                }
                leaf = Some((element, reader.buffer_position() as usize));
            }
            Ok(Event::Empty(element)) => {
                leaf = None;
                if section == Section::System {
                    visit_attributes(&element, visit)?;
                }
            }
            Ok(Event::End(_)) => {
                if let Some((element, start)) = leaf.take().filter(|(_, start)| *start < position) {
                    let given_name = element.try_get_attribute("Name").ok().flatten();
                    let own_name = element.local_name().into_inner();
                    let name = given_name.as_ref().map_or(own_name, |name| &name.value);
                    visit(
                        section,
                        name,
                        &unescape(record.get(start..position).unwrap_or_default()),
                    )?;
                }
            }
            Ok(Event::Eof) | Err(_) => return MORE,
            Ok(_) => {}
        }
    }
}

fn visit_attributes(
    element: &BytesStart,
    visit: &mut dyn FnMut(Section, &str, &str) -> Flow,
) -> Flow {
    for attribute in element.attributes().with_checks(false).map_while(Result::ok) {
        // These two are known by the names of their elements.
        let name = match attribute.key.into_inner() {
            "Name" | "SystemTime" => element.local_name().into_inner(),
            name => name,
        };
        visit(Section::System, name, &unescape(&attribute.value))?;
    }
    MORE
}

fn unescape(text: &str) -> Cow<'_, str> {
    quick_xml::escape::unescape(text).unwrap_or(text.into())
}

fn level(number: &str) -> Option<Level> {
    match number {
        "1" => Some(Level::Fatal),
        "2" => Some(Level::Error),
        "3" => Some(Level::Warn),
        "0" | "4" => Some(Level::Info),
        "5" => Some(Level::Debug),
        _ => None,
    }
}

fn is_audit_failure(keywords: &str) -> bool {
    let bits = u64::from_str_radix(keywords.trim_start_matches("0x"), 16);
    bits.is_ok_and(|bits| bits & AUDIT_FAILURE != 0)
}

impl Format for WindowsEvent {
    fn header(&self, line: &str) -> Option<Header> {
        if !line.starts_with("<Event ") && !line.starts_with("<Event>") {
            return None;
        }
        let mut header = Header::default();
        let mut has_failed = false;
        let _ = walk(line, &mut |section, name, value| {
            match name {
                _ if section != Section::System => return ENOUGH,
                "TimeCreated" => header.stamp = Stamp::from_value(value),
                "Level" => header.level = level(value),
                "Keywords" => has_failed = is_audit_failure(value),
                _ => {}
            }
            MORE
        });
        if has_failed {
            header.level = header.level.max(Some(Level::Warn));
        }
        if header.stamp.is_some() { Some(header) } else { None }
    }

    /// The templates of messages are in Windows, not in the log. Without one, the event is shown as
    /// its provider, its number and its data.
    fn message<'a>(&self, record: &'a str) -> Cow<'a, str> {
        let mut words = Vec::new();
        let _ = walk(record, &mut |section, name, value| {
            match (section, name) {
                (Section::Rendering, "Message") if !value.is_empty() => {
                    words = vec![value.to_owned()];
                    return ENOUGH;
                }
                (Section::System, "Provider") => words.push(value.to_owned()),
                (Section::System, "EventID") => words.push(format!("{value}:")),
                (Section::Data, _) if name != "Binary" && !value.is_empty() => {
                    words.push(value.to_owned())
                }
                _ => {}
            }
            MORE
        });
        words.join(" ").trim_end_matches(':').to_owned().into()
    }

    fn fields(&self, record: &str, visit: &mut Visit) -> Flow {
        walk(record, &mut |_, name, value| visit_present(name, Raw::bare(value), visit))
    }

    fn runs_on(&self) -> bool {
        false
    }
}
