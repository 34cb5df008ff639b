//! Tables whose quoted cells hold what looks like further rows.

use super::Engine;
use crate::engine::session::Options;

/// A header row and `rows` records. Some messages span lines that have commas or start with a time.
pub fn export(rows: u32) -> String {
    let mut text = "time,level,message\r\n".to_owned();
    for row in 0..rows {
        let time = format!("2025-03-07 09:{:02}:{:02}", row / 60, row % 60);
        let message = match row % 7 {
            0 => "\"query failed:\nSELECT a, b, c\nFROM \"\"shelves\"\"\"".to_owned(),
            3 => format!("\"the helper said:\n{time},error,no jam\n\""),
            _ => format!("loaf {row} is baked"),
        };
        text += &format!("{time},info,{message}\r\n");
    }
    text
}

#[test]
fn lines_within_a_quoted_cell_start_no_record() {
    for block_bytes in [1 << 8, 1 << 12, 1 << 22] {
        let options = Options { block_bytes, ..Options::default() };
        let engine = Engine::with(&[("a.csv", export(1000))], options, 2, usize::MAX);
        assert_eq!(engine.rows("").len(), 1001);
        assert_eq!(engine.rows("level=info").len(), 1000);
        assert_eq!(engine.rows("\"the helper said\" \"no jam\"").len(), 143);
    }
}

#[test]
fn text_after_a_closing_quote_is_kept() {
    let text = "time,request,status\n2025-03-07 09:15:02,\"GET\" /path,200\n";
    assert_eq!(Engine::open(&[("a.csv", text)]).rows("request=\"GET /path\" status=200").len(), 1);
}
