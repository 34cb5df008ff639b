//! Kubernetes objects as YAML. The items of a list are read one at a time, so a long list needs
//! little memory.

use saphyr_parser::{Event, Parser, StrInput};
use serde_json::{Map, Value};

use super::api;
use super::model::Contents;
use crate::engine::base::limits::NESTING;

/// An error says where the text is damaged. What came before that is kept.
pub fn read(text: &str, contents: &mut Contents) -> Result<(), String> {
    let mut reader = Reader { parser: Parser::new_from_str(text), line: 1, contents };
    loop {
        match reader.next()? {
            Event::StreamEnd => return Ok(()),
            Event::SequenceStart(..) => reader.items()?,
            start @ Event::MappingStart(..) => reader.object(start, 0)?,
            _ => {}
        }
    }
}

struct Reader<'t, 'c> {
    parser: Parser<'t, StrInput<'t>>,
    /// That of the latest event.
    line: u32,
    contents: &'c mut Contents,
}

impl<'t> Reader<'t, '_> {
    fn next(&mut self) -> Result<Event<'t>, String> {
        let next = self.parser.next().ok_or("it ends in the middle of an object")?;
        let (event, span) = next.map_err(|error| error.to_string())?;
        self.line = span.start.line() as u32;
        Ok(event)
    }

    fn items(&mut self) -> Result<(), String> {
        loop {
            match self.next()? {
                Event::SequenceEnd => return Ok(()),
                start => self.object(start, 1)?,
            }
        }
    }

    fn object(&mut self, start: Event, depth: usize) -> Result<(), String> {
        let line = self.line;
        let value = self.value(start, depth)?;
        api::read(&value, line, self.contents);
        Ok(())
    }

    /// Every scalar is text. kubectl writes no aliases, so they are not followed.
    fn value(&mut self, start: Event, depth: usize) -> Result<Value, String> {
        if depth > NESTING {
            return Err(format!("line {} is nested more than {NESTING} levels deep", self.line));
        }
        Ok(match start {
            Event::Scalar(text, ..) if text != "null" => Value::String(text.into_owned()),
            Event::SequenceStart(..) => self.sequence(depth)?,
            Event::MappingStart(..) => self.mapping(depth)?,
            _ => Value::Null,
        })
    }

    fn sequence(&mut self, depth: usize) -> Result<Value, String> {
        let mut elements = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd => return Ok(Value::Array(elements)),
                start => elements.push(self.value(start, depth + 1)?),
            }
        }
    }

    fn mapping(&mut self, depth: usize) -> Result<Value, String> {
        let mut members = Map::new();
        loop {
            let key = match self.next()? {
                Event::MappingEnd => return Ok(Value::Object(members)),
                start => self.value(start, depth + 1)?,
            };
            match self.next()? {
                Event::SequenceStart(..) if depth == 0 && key == "items" => self.items()?,
                start => {
                    let value = self.value(start, depth + 1)?;
                    if let Value::String(key) = key {
                        members.insert(key, value);
                    }
                }
            }
        }
    }
}
