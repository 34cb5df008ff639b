//! The error log of MySQL and MariaDB: `2025-03-07T09:15:02.8Z 0 [Warning] [MY-010068] [Server] text`.

use super::headed::{Headed, Parts, UNUSED};
use crate::engine::base::level::Level;
use crate::engine::base::scan::Cursor;
use crate::engine::base::time::Stamp;

pub struct Mysql;

impl Headed for Mysql {
    fn parts<'a>(&self, record: &'a str) -> Option<Parts<'a>> {
        let mut cursor = Cursor::new(record);
        let stamp = Stamp::read_iso(&mut cursor)?;
        cursor.spaces();
        let thread = Some(cursor.take_while(|byte| byte.is_ascii_digit()))
            .filter(|thread| !thread.is_empty())?;
        let label = |cursor: &mut Cursor<'a>| {
            cursor.attempt(|cursor| cursor.expect(b' ').and_then(|()| cursor.bracketed()))
        };
        let level = match label(&mut cursor)? {
            "System" | "Note" => Level::Info,
            "Warning" => Level::Warn,
            "ERROR" | "Error" => Level::Error,
            _ => return None,
        };
        let code = label(&mut cursor).unwrap_or_default();
        let subsystem = label(&mut cursor).unwrap_or_default();
        let fields = [("thread", thread), ("code", code), ("subsystem", subsystem), UNUSED];
        Some(Parts { stamp, level: Some(level), fields, text: cursor.rest() })
    }

    #[cfg(test)]
    const SAMPLES: &'static [super::Sample] = &[super::Sample {
        text: "2025-03-07T09:15:02.835618Z 0 [System] [MY-010001] [Server] shelves are ready",
        reads_as: "2025-03-07T09:15:02.835618Z info - <shelves are ready> thread=0 code=MY-010001 subsystem=Server",
    }];
}
