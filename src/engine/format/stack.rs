//! Lines that never stand alone: the frames of stack traces, and the steps of timed traces.

/// Whether `line` surely belongs to the record above, even among lines that each stand alone.
pub fn surely_continues(line: &str) -> bool {
    const INDENTED_STARTS: [&str; 3] = ["at ", "File \"", "... "];
    if line.starts_with("Trace[") || line.starts_with("Caused by: ") {
        return true;
    }
    let text = line.trim_start();
    let indented = text.len() < line.len();
    indented
        && (INDENTED_STARTS.iter().any(|start| text.starts_with(start)) || text.contains(".go:"))
}

/// Whether `line` looks like part of a longer record.
pub fn continues(line: &str) -> bool {
    const STARTS: [&str; 6] =
        ["goroutine ", "created by ", "Traceback (", "stack backtrace:", "}", "]"];
    line.starts_with([' ', '\t'])
        || surely_continues(line)
        || STARTS.iter().any(|start| line.starts_with(start))
        || is_go_frame(line)
}

/// `main.bake(0xc000012345)`
fn is_go_frame(line: &str) -> bool {
    if !line.ends_with(')') {
        return false;
    }
    let function = line.split('(').next().unwrap_or_default();
    function.contains('.') && !function.contains(' ')
}

/// The first line after a record's own that names an exception, such as
/// `java.io.IOException: gone` or `KeyError: 8`.
pub fn exception(record: &str) -> Option<&str> {
    record.lines().skip(1).find(|line| names_exception(line) || line.starts_with("panic: "))
}

fn names_exception(line: &str) -> bool {
    const ENDINGS: [&str; 3] = ["Error", "Exception", "Interrupt"];
    let name = line.split(':').next().unwrap_or_default();
    ENDINGS.iter().any(|ending| name.ends_with(ending)) && !name.contains([' ', '\t'])
}

/// The last of the exceptions that a Java stack trace gives as causes, which is where the trouble
/// began.
pub fn root_cause(record: &str) -> Option<&str> {
    record.lines().rev().find(|line| line.starts_with("Caused by: "))
}
