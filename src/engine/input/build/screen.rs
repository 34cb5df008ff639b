//! What a terminal shows of a line that overwrites itself.

use std::borrow::Cow;

use crate::engine::base::colour;

const BACKSPACE: char = '\x08';
/// Each moves the cursor to the first column, as a carriage return does.
const RETURNS: [&str; 3] = ["\x1b[1G", "\x1b[0G", "\x1b[G"];
/// In the first column, each clears the line.
const ERASURES: [&str; 3] = ["\x1b[K", "\x1b[0K", "\x1b[2K"];

pub fn without_colour(text: &str) -> Cow<'_, str> {
    colour::strip(text.into(), &mut Vec::new())
}

/// The colour codes of what was written last are kept.
pub fn show(line: &str) -> String {
    // `gh` spells out the escape character.
    let mut line = without_backspaces(line).replace("^[[", "\x1b[");
    if line.contains('\x1b') {
        for code in RETURNS {
            line = line.replace(code, "\r");
        }
    }
    let mut passes = line.split('\r');
    let mut shown = passes.next().unwrap_or_default().to_owned();
    // What shows through from earlier passes, last character first, so that a pass costs only its
    // own length.
    let mut beneath: Vec<char> = Vec::new();
    for pass in passes {
        let width = without_colour(pass).chars().count();
        if width == 0 {
            continue;
        }
        beneath.extend(without_colour(&shown).chars().rev());
        beneath.truncate(beneath.len().saturating_sub(width));
        if ERASURES.iter().any(|code| pass.contains(code)) || shown.ends_with(ERASURES[2]) {
            beneath.clear();
        }
        pass.clone_into(&mut shown);
    }
    shown.extend(beneath.iter().rev());
    shown
}

/// NULs and byte order marks go too, since a terminal shows neither.
fn without_backspaces(line: &str) -> String {
    let mut text = String::with_capacity(line.len());
    for character in line.chars() {
        match character {
            BACKSPACE => drop(text.pop()),
            '\0' | '\u{feff}' => {}
            _ => text.push(character),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::show;

    #[test]
    fn a_line_shows_what_was_written_last() {
        assert_eq!(show("get  10%\rget  55%\rget 100%\r\r"), "get 100%");
        assert_eq!(show("abcdef\rxyz\r1"), "1yzdef");
        assert_eq!(show("a long line\r\x1b[Kdone"), "\x1b[Kdone");
        assert_eq!(show("a long line\x1b[2K\x1b[1Gdone"), "done");
        assert_eq!(show("wait |\x08/\x08ok"), "wait ok");
    }
}
