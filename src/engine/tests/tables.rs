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

#[test]
fn rows_that_go_back_in_time_stay_on_their_day_and_in_their_year() {
    let times = |rows: &str| Engine::of(&format!("time,message\n{rows}")).column("time");
    let same_day = times("19:15:02,d\n12:00:00,c\n03:00:00,b\n22:00:00,a\n");
    let wanted = [
        "2025-05-31T19:15:02Z",
        "2025-05-31T12:00:00Z",
        "2025-05-31T03:00:00Z",
        "2025-05-30T22:00:00Z",
    ];
    assert_eq!(same_day.as_array().unwrap()[1..], wanted);

    let over_new_year = times("Feb 20 09:00:00,c\nNov 30 09:00:00,b\nJun 30 09:00:00,a\n");
    let wanted = ["2025-02-20T09:00:00Z", "2024-11-30T09:00:00Z", "2024-06-30T09:00:00Z"];
    assert_eq!(over_new_year.as_array().unwrap()[1..], wanted);
}

#[test]
fn a_column_of_exceptions_is_no_stack_trace() {
    let engine =
        Engine::of("Timestamp,Level,Message,Exception\n2025-03-07 09:15:02,Error,no gas,Cold\n");
    assert_eq!(engine.rows("level=error Exception=Cold").len(), 1);
}
