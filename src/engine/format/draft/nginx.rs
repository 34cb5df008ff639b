//! nginx's `log_format NAME [escape=…] STRING…;`

use super::{COMMON_LOG_TIME, Draft, list_before, value_before, words};
use crate::engine::base::scan::Cursor;
use crate::engine::base::{Error, Result};

pub fn draft(directive: &str) -> Result<Draft> {
    let words = words(directive)?;
    let [_, name, strings @ ..] = &words[..] else { return Err(incomplete()) };
    let strings = strings.iter().filter(|word| !word.starts_with("escape="));
    let template: String = strings.map(String::as_str).collect();
    if !template.contains('$') {
        return Err(incomplete());
    }

    let mut draft = Draft::named(&format!("nginx-{name}"));
    let mut cursor = Cursor::new(&template);
    loop {
        draft.push_literal(cursor.until([b'$']));
        if !cursor.eat(b'$') {
            return Ok(draft.finish_access_log());
        }
        let has_braces = cursor.eat(b'{');
        let variable = cursor.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if has_braces {
            cursor.eat(b'}');
        }
        push_variable(&mut draft, variable, cursor.rest());
    }
}

fn incomplete() -> Error {
    Error::new(
        "A log_format needs a name and its variables, such as: log_format main '$remote_addr $status';",
    )
}

/// `rest` is what follows the variable.
fn push_variable(draft: &mut Draft, variable: &str, rest: &str) {
    let next = rest.chars().next();
    let name = usual_name(variable);
    let pattern = match variable {
        "time_local" => COMMON_LOG_TIME.to_owned(),
        "time_iso8601" => r"[\d-]+T[\d:]+(?:Z|[-+][\d:]+)".to_owned(),
        "status" => r"\d{3}".to_owned(),
        "request" if next == Some(' ') => r"\S+ \S+ \S+".to_owned(),
        // As in `$uri$is_args$args`, where nothing marks the end.
        _ if next == Some('$') => r"[^ ?]*".to_owned(),
        _ if name == "forwarded_for" || variable.starts_with("upstream_") => list_before(next),
        _ => value_before(next),
    };
    draft.push_group(name, &pattern);
    if variable == "request_time" {
        draft.set("duration_fields", &[name]);
        draft.set("duration_unit", "s");
    }
}

fn usual_name(variable: &str) -> &str {
    match variable {
        "time_local" | "time_iso8601" | "msec" => "time",
        "remote_addr" => "client",
        "remote_user" => "user",
        "request_method" => "method",
        "request_uri" | "uri" => "url",
        "server_protocol" => "protocol",
        "body_bytes_sent" | "bytes_sent" => "bytes",
        "http_referer" => "referer",
        "http_user_agent" => "user_agent",
        "http_x_forwarded_for" | "proxy_add_x_forwarded_for" => "forwarded_for",
        "http_x_request_id" | "req_id" => "request_id",
        other => other,
    }
}
