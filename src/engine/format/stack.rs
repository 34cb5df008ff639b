//! Lines that never stand alone: the frames of stack traces, and the steps of timed traces.

const PYTHON_HEADING: &str = "Traceback (most recent call last)";
/// What Python writes between two tracebacks that belong together.
const PYTHON_LINKS: [&str; 2] =
    ["During handling of the above exception", "The above exception was the direct cause"];
const PHP_HEADING: &str = "Stack trace:";
const GO_CRASHES: [&str; 4] = ["panic: ", "fatal error: ", "[signal ", "SIG"];

/// Lines that start like this are unindented, and yet in the middle of something.
const NEVER_FIRST: [&str; 10] = [
    PYTHON_LINKS[0],
    PYTHON_LINKS[1],
    PHP_HEADING,
    "created by ",
    "[signal SIG",
    "stack backtrace:",
    "note: run with `RUST_BACKTRACE",
    "--- End of ",
    // The box that Terraform draws around an error.
    "│",
    "╵",
];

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

/// Whether `line` goes on with the stack trace that `previous` is part of. `previous` is the last
/// line before it that is not blank.
pub fn follows(previous: &str, line: &str) -> bool {
    surely_continues(line)
        || NEVER_FIRST.iter().any(|start| line.starts_with(start))
        || follows_in_python(previous, line)
        || follows_in_go(previous, line)
        // Rust gives the message of a panic on a line of its own.
        || (previous.contains(" panicked at ") && previous.ends_with(':'))
        || (is_php_frame(line) && (previous == PHP_HEADING || is_php_frame(previous)))
        // What closes a dump, such as the properties of a Node.js error.
        || (matches!(line.trim_end(), "}" | "]" | "}," | "],") && previous.starts_with([' ', '\t']))
}

/// `#0 /srv/oven.php(7): light()`. Docker numbers the steps of a build in the same way.
fn is_php_frame(line: &str) -> bool {
    let Some((number, place)) = line.strip_prefix('#').and_then(|rest| rest.split_once(' ')) else {
        return false;
    };
    let is_place =
        place.contains(".php(") || place.starts_with("[internal function]") || place == "{main}";
    number.bytes().all(|byte| byte.is_ascii_digit()) && is_place
}

/// Whether `line` is the first of a stack trace.
pub fn opens(line: &str) -> bool {
    line.starts_with(PYTHON_HEADING) || names_exception(line)
}

fn follows_in_python(previous: &str, line: &str) -> bool {
    if line.starts_with(PYTHON_HEADING) {
        return PYTHON_LINKS.iter().any(|link| previous.starts_with(link));
    }
    let frame = previous.trim_start_matches(' ');
    let is_in_frames =
        previous.starts_with("  ") && !frame.starts_with("at ") && !frame.starts_with("... ");
    if !is_in_frames {
        return false;
    }
    let is_marks = |text: &str| text.bytes().all(|byte| b" ~^".contains(&byte));
    if line.starts_with(' ') {
        return frame.starts_with("File \"") || is_marks(line);
    }
    // The last line names the exception, whose name need not say that it is one.
    let name = line.split(':').next().unwrap_or_default();
    let is_class = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._".contains(&byte))
        && (name.contains('.') || name.bytes().filter(u8::is_ascii_uppercase).count() > 1)
        && name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.contains(|c: char| c.is_ascii_lowercase());
    let is_after_frame = previous.starts_with("    ") || frame.starts_with("File \"");
    names_exception(line) || (is_class && is_after_frame)
}

fn follows_in_go(previous: &str, line: &str) -> bool {
    let is_heading = |text: &str| text.starts_with("goroutine ") && text.ends_with("]:");
    let is_location = previous.starts_with('\t') && previous.contains(".go:");
    if is_heading(line) {
        return is_location
            || GO_CRASHES.iter().any(|start| previous.trim_start().starts_with(start));
    }
    (is_heading(previous) || is_location) && (is_go_frame(line) || line.starts_with("panic("))
}

/// Whether `line` looks like part of a longer record.
pub fn continues(line: &str) -> bool {
    const STARTS: [&str; 4] = ["goroutine ", PYTHON_HEADING, "}", "]"];
    line.starts_with([' ', '\t'])
        || surely_continues(line)
        || STARTS.iter().any(|start| line.starts_with(start))
        || NEVER_FIRST.iter().any(|start| line.starts_with(start))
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
    ENDINGS.iter().any(|ending| name.ends_with(ending))
        && name.chars().all(|c| c.is_alphanumeric() || "._$".contains(c))
}

/// The last of the exceptions that a Java stack trace gives as causes, which is where the trouble
/// began.
pub fn root_cause(record: &str) -> Option<&str> {
    record.lines().rev().find(|line| line.starts_with("Caused by: "))
}
