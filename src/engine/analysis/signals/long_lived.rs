//! Durations that are long by nature. Nobody waited for them, so they make no stall.

use crate::engine::base::scan::after;
use crate::engine::format::{ENOUGH, MORE};
use crate::engine::index::Record;

/// The status with which a request becomes a WebSocket or a shell.
const SWITCHING_PROTOCOLS: &str = "101";
/// The parameters that ask for a response without an end.
const STREAMING_PARAMETERS: [&str; 2] = ["watch", "follow"];
/// A message with one of these words says how long a state lasted, and not an operation.
const WORDS_OF_A_STATE: [&str; 6] =
    ["outage", "disruption", "downtime", "uptime", "restored", "recovered"];

/// Whether the duration of `record` is the life of a connection, or the length of an outage.
pub fn is_long_by_nature(record: &Record) -> bool {
    let mut is_request = false;
    let search = record.fields(&mut |name, value| {
        is_request |= matches!(name, "method" | "verb");
        if shows_open_connection(name, value.text) { ENOUGH } else { MORE }
    });
    if search == ENOUGH {
        return true;
    }
    // A request's message holds its path, which may have any word in it.
    !is_request && tells_of_a_state(&record.message())
}

fn shows_open_connection(field: &str, value: &str) -> bool {
    match field {
        "status" | "resp" | "responseStatus.code" => value == SWITCHING_PROTOCOLS,
        "method" | "verb" => value == "CONNECT",
        "hijacked" => value == "true",
        "upgrade" | "http_upgrade" => value.eq_ignore_ascii_case("websocket"),
        "content_type" | "content-type" => value.starts_with("text/event-stream"),
        "grpc.method_type" => value.ends_with("stream"),
        "url" | "uri" | "URI" | "requestURI" | "path" | "query" => asks_for_stream(value),
        _ => false,
    }
}

pub fn asks_for_stream(url: &str) -> bool {
    let is_on = |name| matches!(url_parameter(url, name), Some("true" | "1"));
    STREAMING_PARAMETERS.into_iter().any(is_on)
}

/// The value of the parameter called `name`, in a URL or in its query alone.
pub fn url_parameter<'u>(url: &'u str, name: &str) -> Option<&'u str> {
    // Most addresses lack it, which is told far sooner than they are split.
    after(url, name)?;
    // Go's JSON writes `&` as an escape.
    let mut parameters = url.split(['?', '&']).flat_map(|part| part.split("\\u0026"));
    parameters.find_map(|parameter| parameter.strip_prefix(name)?.strip_prefix('='))
}

fn tells_of_a_state(message: &str) -> bool {
    let is_telling =
        |word: &str| WORDS_OF_A_STATE.iter().any(|known| word.eq_ignore_ascii_case(known));
    message.split([' ', ',', ':', ';']).any(is_telling)
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::titles;

    /// Whether four records with `fields`, which take half a minute each, make a finding.
    fn is_stall(fields: &str) -> bool {
        let line = |second| {
            format!(r#"{{"time":"2025-03-07T09:15:0{second}Z",{fields},"duration":"30s"}}"#) + "\n"
        };
        !titles(&[1, 2, 3, 4].map(line).concat()).is_empty()
    }

    #[test]
    fn connections_and_outages_are_no_stall() {
        for fields in [
            r#""method":"GET","url":"/chat","status":101"#,
            r#""method":"CONNECT","url":"oven:443","status":200"#,
            r#""method":"GET","url":"/logs?tail=9\u0026follow=true","status":200"#,
            r#""msg":"finished call","grpc.method_type":"server_stream""#,
            r#""msg":"the oven is back after an outage""#,
        ] {
            assert!(!is_stall(fields), "{fields}");
        }
    }

    #[test]
    fn requests_that_only_look_like_them_are() {
        assert!(is_stall(r#""method":"GET","url":"/outage?stopwatch=true","status":200"#));
        assert!(is_stall(r#""msg":"baked","loaves":101"#));
    }
}
