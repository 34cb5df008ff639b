//! The same names for a request's client, method, path and status, whatever its log calls them.

use std::net::IpAddr;

use super::json::Elements;
use super::request::{is_method, visit_request, visit_target};
use super::{Flow, MORE, Visit, keys, visit_present};
use crate::engine::base::value::Raw;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// All of `GET /path HTTP/1.1`.
    RequestLine,
    Method,
    Target,
    Status,
    /// The address that the connection came from.
    Peer,
    /// The addresses that proxies say it came from, which anyone can make up.
    ForwardedFor,
}

const PARTS: usize = Part::ForwardedFor as usize + 1;

#[rustfmt::skip]
fn part(name: &str) -> Option<Part> {
    Some(match name {
        "request" | "request_line" => Part::RequestLine,
        "method" | "Method" | "request_method" | "requestMethod" | "RequestMethod" | "http_method"
        | "httpMethod" | "cs-method" | "req.method" | "request.method" | "http.method"
        | "http.request.method" | "httpRequest.requestMethod" | "ClientRequestMethod" => Part::Method,
        "url" | "uri" | "URL" | "Path" | "request_uri" | "request_path" | "requestUri"
        | "RequestPath" | "cs-uri-stem" | "cs-uri" | "req.url" | "req.path" | "request.uri"
        | "request.url" | "request.path" | "http.path" | "http.url" | "http.target" | "url.path"
        | "url.original" | "httpRequest.requestUrl" | "ClientRequestURI" => Part::Target,
        "res.statusCode" | "res.status" | "response.status" | "response.status_code" | "http.status"
        | "httpRequest.status" => Part::Status,
        "remote_addr" | "remote_ip" | "remoteAddr" | "remoteAddress" | "remote_host" | "client_ip"
        | "clientIP" | "clientip" | "ClientIP" | "ClientHost" | "c-ip" | "ip" | "client.ip"
        | "source.ip" | "req.remoteAddress" | "request.remote_ip" | "request.remote_addr"
        | "httpRequest.remoteIp" | "downstream_remote_address" => Part::Peer,
        "x_forwarded_for" | "x-forwarded-for" | "X-Forwarded-For" | "http_x_forwarded_for" | "xff"
        | "fwd" | "forwarded_for" | "cs(X-Forwarded-For)" | "req.headers.x-forwarded-for"
        | "request.headers.X-Forwarded-For" | "request_X-Forwarded-For" => Part::ForwardedFor,
        _ if keys::is_other_name_of_status(name) => Part::Status,
        _ => return None,
    })
}

/// Visits the fields that `own_fields` gives and, if they are those of a request, the usual names.
pub fn visit_with_usual_names(
    visit: &mut Visit,
    own_fields: impl FnOnce(&mut Visit) -> Flow,
) -> Flow {
    let mut values: [Option<String>; PARTS] = Default::default();
    own_fields(&mut |name, value| {
        visit(name, value)?;
        if let Some(part) = part(name) {
            values[part as usize].get_or_insert_with(|| text_of(value));
        }
        MORE
    })?;

    let value = |part: Part| values[part as usize].as_deref().unwrap_or_default();
    let request_line = value(Part::RequestLine);
    if request_line.split(' ').next().is_some_and(is_method) || request_line.contains(" HTTP/") {
        visit_request(request_line, visit)?;
    } else if is_method(value(Part::Method)) {
        visit("method", Raw::text(value(Part::Method)))?;
        if !value(Part::Target).is_empty() {
            visit_target(value(Part::Target), visit)?;
        }
    } else {
        return MORE;
    }
    visit_present("status", Raw::bare(value(Part::Status)), visit)?;
    visit_present("client", Raw::text(without_port(value(Part::Peer))), visit)?;
    visit_present("forwarded-for", Raw::text(value(Part::ForwardedFor)), visit)
}

/// A header may be logged as a list of its values.
fn text_of(value: Raw) -> String {
    if value.is_array() {
        let elements: Vec<_> = Elements::new(value.text).map(Raw::to_text).collect();
        return elements.join(", ");
    }
    if value == Raw::json("null") { String::new() } else { value.to_text().into_owned() }
}

/// `10.0.0.9` of `10.0.0.9:4711`, and `::1` of `[::1]:4711`. Each connection has another port.
pub fn without_port(address: &str) -> &str {
    match address.rsplit_once(':') {
        // Without brackets, the end of an IPv6 address looks like a port.
        Some((host, port))
            if port.parse::<u16>().is_ok() && (host.ends_with(']') || !host.contains(':')) =>
        {
            host.trim_matches(['[', ']'])
        }
        _ => address,
    }
}

/// Whether `text` is one address, or several with commas between them.
pub fn is_address_list(text: &str) -> bool {
    text.split(',').all(|address| without_port(address.trim()).parse::<IpAddr>().is_ok())
}
