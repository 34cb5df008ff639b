//! Apache's `LogFormat "STRING" [NAME]`

use super::{COMMON_LOG_TIME, Draft, list_before, time, value_before, words};
use crate::engine::base::scan::Cursor;
use crate::engine::base::{Error, Result};

/// `%>s` or `%{Referer}i`
struct Placeholder<'a> {
    argument: &'a str,
    letter: u8,
}

pub fn draft(directive: &str) -> Result<Draft> {
    let words = words(directive)?;
    let Some(template) = words.get(1).filter(|template| template.contains('%')) else {
        return Err(Error::new(
            r#"A LogFormat needs its string, such as: LogFormat "%h %t \"%r\" %>s" common"#,
        ));
    };
    let mut draft = Draft::named(&format!("apache-{}", words.get(2).map_or("log", String::as_str)));
    let mut cursor = Cursor::new(template);
    loop {
        draft.push_literal(cursor.until([b'%']));
        if cursor.eat_str("%%") {
            draft.push_literal("%");
        } else if cursor.eat(b'%') {
            let placeholder = read_placeholder(&mut cursor)
                .ok_or_else(|| Error::new("A `%` in the LogFormat is not followed by a letter."))?;
            push_placeholder(&mut draft, &placeholder, cursor.rest().chars().next());
        } else {
            return Ok(draft.finish_access_log());
        }
    }
}

fn read_placeholder<'a>(cursor: &mut Cursor<'a>) -> Option<Placeholder<'a>> {
    // Which request of a redirect is meant, and for which statuses the value is logged.
    let is_condition = |byte: u8| byte.is_ascii_digit() || b"<>!,".contains(&byte);
    cursor.take_while(is_condition);
    let mut argument = "";
    if cursor.eat(b'{') {
        argument = cursor.until([b'}']);
        cursor.expect(b'}')?;
    }
    cursor.take_while(is_condition);
    let letter = cursor.peek().filter(u8::is_ascii_alphabetic)?;
    cursor.advance(1);
    Some(Placeholder { argument, letter })
}

fn push_placeholder(draft: &mut Draft, placeholder: &Placeholder, next: Option<char>) {
    let Placeholder { argument, letter } = *placeholder;
    match letter {
        b't' => push_time(draft, argument),
        b'D' | b'T' => {
            let usual_unit = if letter == b'D' { "us" } else { "s" };
            draft.set("duration_unit", if argument.is_empty() { usual_unit } else { argument });
            draft.push_group("duration", r"\d+");
        }
        b's' => draft.push_group("status", r"\d{3}"),
        b'U' if next == Some('%') => draft.push_group("url", r#"[^ ?"]*"#),
        b'r' if next == Some(' ') => draft.push_group("request", r"\S+ \S+ \S+"),
        b'i' if argument.eq_ignore_ascii_case("X-Forwarded-For") => {
            draft.push_group("forwarded_for", &list_before(next));
        }
        _ => draft.push_group(&usual_name(placeholder), &value_before(next)),
    }
}

/// It is when the request came in, unless it says otherwise.
fn push_time(draft: &mut Draft, argument: &str) {
    if !argument.starts_with("end") {
        draft.set("time_is", "start");
    }
    let layout =
        argument.trim_start_matches("begin").trim_start_matches("end").trim_start_matches(':');
    match layout {
        "" => {
            draft.push_literal("[");
            draft.push_group("time", COMMON_LOG_TIME);
            draft.push_literal("]");
        }
        "sec" | "msec" | "usec" => draft.push_group("time", r"\d+"),
        // Another `%t` has the rest of the time, so these become fields.
        "msec_frac" | "usec_frac" => draft.push_group(layout, r"\d+"),
        _ => {
            draft.set("time_layout", layout);
            draft.push_group("time", &time::pattern_of_layout(layout));
        }
    }
}

fn usual_name(Placeholder { argument, letter }: &Placeholder) -> String {
    let name = match letter {
        b'a' | b'h' => "client",
        b'A' => "local_address",
        b'b' | b'B' | b'O' => "bytes",
        b'f' => "file",
        b'H' => "protocol",
        b'I' => "received",
        b'l' => "ident",
        b'L' => "log_id",
        b'm' => "method",
        b'p' => "port",
        b'P' => "pid",
        b'q' => "query",
        b'r' => "request",
        b'u' => "user",
        b'U' => "url",
        b'v' | b'V' => "host",
        _ if ["UNIQUE_ID", "X-Request-Id"].iter().any(|id| id.eq_ignore_ascii_case(argument)) => {
            "request_id"
        }
        _ if argument.is_empty() => "field",
        _ => argument,
    };
    name.to_ascii_lowercase()
}
