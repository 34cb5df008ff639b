//! What can be found in a message that follows no format: pairs, a request, ids and a duration.

use super::request::Request;
use super::{Flow, Header, Visit, ids, pairs, sentence};

/// Gives `header` the duration and the level that it lacks, where `message` has them.
#[inline]
pub fn complete(header: &mut Header, message: &str) {
    header.duration = header
        .duration
        .or_else(|| pairs::duration(message))
        .or_else(|| sentence::duration(message));
    complete_from_request(header, message);
}

#[inline]
pub fn complete_from_request(header: &mut Header, message: &str) {
    if (header.level.is_none() || header.duration.is_none())
        && let Some(request) = Request::find(message)
    {
        header.level = header.level.or_else(|| request.level());
        header.duration = header.duration.or(request.duration);
    }
}

pub fn visit(message: &str, visit: &mut Visit) -> Flow {
    pairs::visit(message, visit)?;
    visit_request_and_ids(message, visit)
}

pub fn visit_request_and_ids(message: &str, visit: &mut Visit) -> Flow {
    if let Some(request) = Request::find(message) {
        request.visit(visit)?;
    }
    ids::visit(message, visit)
}
