//! Lines that never stand alone: the frames of stack traces, and the steps of timed traces.

/// Whether `line` surely belongs to the record above, even among lines that each stand alone.
pub fn surely_continues(line: &str) -> bool {
    let text = line.trim_start();
    let indented = text.len() < line.len();
    line.starts_with("Trace[")
        || line.starts_with("Caused by: ")
        || (indented && ["at ", "File \"", "... "].iter().any(|start| text.starts_with(start)))
        || (indented && text.contains(".go:"))
}

/// Whether `line` looks like part of a longer record.
pub fn continues(line: &str) -> bool {
    const STARTS: [&str; 6] =
        ["goroutine ", "created by ", "Traceback (", "stack backtrace:", "}", "]"];
    let go_frame = || {
        line.ends_with(')')
            && line.split('(').next().is_some_and(|name| name.contains('.') && !name.contains(' '))
    };
    line.starts_with([' ', '\t'])
        || surely_continues(line)
        || STARTS.iter().any(|start| line.starts_with(start))
        || go_frame()
}

/// The first line after a record's own that names an exception, such as `java.io.IOException: gone` or `KeyError: 8`.
pub fn exception(record: &str) -> Option<&str> {
    record.lines().skip(1).find(|line| {
        let name = line.split(':').next().unwrap_or_default();
        let named = ["Error", "Exception", "Interrupt"].iter().any(|ending| name.ends_with(ending));
        (named && !name.contains([' ', '\t'])) || line.starts_with("panic: ")
    })
}

/// The last of the exceptions that a Java stack trace gives as causes, which is where the trouble began.
pub fn root_cause(record: &str) -> Option<&str> {
    record.lines().rev().find(|line| line.starts_with("Caused by: "))
}
