//! Past a limit, the source that passed it is refused and the others stay.

use super::{Engine, logs};
use crate::engine::session::Options;

#[test]
fn a_source_that_does_not_fit_is_refused_and_the_rest_is_kept() {
    let files = [("small.log", logs::mixed(1)), ("large.log", logs::mixed(400))];
    let limited = [
        (Options { most_records: 1000, ..Options::default() }, "at most 1,000 records"),
        (Options { most_stored_bytes: 4096, ..Options::default() }, "may take 4 KiB of memory"),
    ];
    for (options, cause) in limited {
        let engine = Engine::with(&files, Options { block_bytes: 4096, ..options }, 2, usize::MAX);
        let error = engine.sources()[1]["error"].to_string();
        assert!(error.contains("large.log") && error.contains(cause), "{error}");
        assert_eq!(engine.rows(""), Engine::open(&files[..1]).rows(""));
    }
}
