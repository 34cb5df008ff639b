//! Reading the value that follows a secret's name: finding where it ends, and its secret parts.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::engine::base::scan::first_line;

use super::names::{Form, SecretName};
use super::quotes::{QUOTE, quoted_at};
use super::{Hit, ascii_regex, cookies, harmless, headers};

/// What a language prints in front of a string: `Some(`, `Optional[`, `SecretStr(`.
static WRAPPING: LazyLock<Regex> = LazyLock::new(|| {
    let optional = r"(?:Some\(|Optional[\[(])";
    ascii_regex(&format!(r"^({optional}*(?:\w+\()*)[bur]?{QUOTE}|^({optional}+)"))
});

/// A password may hold any punctuation, so a value without quotes ends only where something else
/// plainly starts.
const END: &str =
    r#"[\n\t]|\\+[nrt"']|["']+(?:$|[\s,;:)\]}/>])|</|[)\]}>]+(?:$|[\s,;.:"'\\])|%2[26]"#;
const NEXT_PAIR: &str = r#"[&;,][\w.\[\]%-]+=[^=]|[,;] ?\\*["']|\\u0026\w+="#;
static END_OF_WORD: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(&format!(r"{END}|{NEXT_PAIR}|\s")));
static END_OF_PHRASE: LazyLock<Regex> =
    LazyLock::new(|| ascii_regex(&format!(r"{END}|{NEXT_PAIR}| [\w.-]+(?:=[^=]|: )|[,;] | [|(-]")));
/// A header holds pairs and quotes of its own. [`headers`] tells how much of the line belongs to
/// it.
static END_OF_HEADER: LazyLock<Regex> = LazyLock::new(|| ascii_regex(r"[\n\t]|\\+[nrt]| [\w-]+: "));
static END_OF_LINE: LazyLock<Regex> = LazyLock::new(|| ascii_regex(r"[\r\n]|\\+[nr]|\\x0[AD]"));

/// What stands between a name and its value.
#[derive(Clone, Copy, PartialEq)]
pub enum Separator {
    /// As in a header or in YAML, where the value runs to the end of the line.
    ColonAndSpace,
    XmlTag,
    /// As in a multipart form, where the value is a line of its own.
    BlankLine,
    Other,
}

/// Adds the secrets in one value of `text` to `hits`. Each method returns where it stopped reading.
pub struct ValueReader<'a> {
    pub text: &'a str,
    pub name: SecretName,
    pub hits: &'a mut Vec<Hit>,
}

impl ValueReader<'_> {
    /// Reads a value whose ends a format has found. It may be a JSON list or object.
    pub fn read_field(&mut self, value: Range<usize>) -> usize {
        let written = &self.text[value.clone()];
        if written.starts_with("[\"") {
            self.list(value.start + 1, "]")
        } else if written.starts_with("{\"") || written.starts_with("[{") {
            self.object(value.start)
        } else {
            self.add(value, true)
        }
    }

    /// Reads the value at `start`, whose end is not known.
    pub fn read(&mut self, mut start: usize, separator: Separator) -> usize {
        if separator == Separator::BlankLine {
            let length = length_before(&END_OF_LINE, &self.text[start..]);
            return self.add(start..start + length, true);
        }
        if let Some(groups) = WRAPPING.captures(&self.text.as_bytes()[start..]) {
            start += groups.get(1).or(groups.get(2)).map_or(0, |wrapping| wrapping.len());
        }
        let rest = &self.text[start..];
        if let Some(content) = rest.strip_prefix("<![CDATA[") {
            return self.up_to(self.text.len() - content.len(), "]]>");
        }
        if separator == Separator::XmlTag {
            return self.up_to(start, "<");
        }
        if let Some(quoted) = quoted_at(self.text, start) {
            self.add(quoted.inside, true);
            return quoted.end;
        }
        // Node.js prints the kind of an object in front of it.
        if let Some(object) = rest.strip_prefix("[Object: null prototype] ") {
            return self.object(self.text.len() - object.len());
        }
        if rest.starts_with('[') {
            return self.list(start + 1, "]");
        }
        if rest.starts_with('(') && quoted_at(self.text, start + 1).is_some() {
            return self.list(start + 1, ")");
        }
        if let Some(inside) = rest.strip_prefix('{') {
            // ODBC puts a password in braces.
            let inside = first_line(inside).split('}').next().unwrap_or_default();
            let is_object = inside.trim().is_empty() || inside.contains([':', '"']);
            return if is_object { self.object(start) } else { self.up_to(start + 1, "}") };
        }
        self.unquoted(start, separator)
    }

    fn unquoted(&mut self, start: usize, separator: Separator) -> usize {
        let rest = &self.text[start..];
        if headers::starts_with_scheme(rest) {
            self.name.form = Form::Authorization;
        }
        let is_line = separator == Separator::ColonAndSpace;
        let end: &Regex = match self.name.form {
            Form::Cookies => &END_OF_HEADER,
            Form::Authorization if is_line => &END_OF_HEADER,
            Form::Authorization | Form::Passphrase => &END_OF_PHRASE,
            Form::Password if is_line => &END_OF_PHRASE,
            Form::Password | Form::Token => &END_OF_WORD,
        };
        let value = rest[..length_before(end, rest)].trim_end_matches([',', ';', '.', ':', ' ']);
        let first_word = value.split(' ').next().unwrap_or_default();
        if harmless::is_placeholder(first_word) {
            return start;
        }
        self.add(start..start + value.len(), false)
    }

    /// An object's members have names of their own, so only cookies are secret whatever those are.
    fn object(&mut self, start: usize) -> usize {
        if self.name.form == Form::Cookies {
            cookies::find_in_object(self.text, start, self.hits);
        }
        start
    }

    /// Reads quoted elements, or else all up to the bracket, as Go prints a list.
    fn list(&mut self, start: usize, closing: &str) -> usize {
        let text = self.text;
        let skip_gap =
            |at: usize| text.len() - text[at..].trim_start_matches([',', ' ', '\n', '\t']).len();
        let mut at = skip_gap(start);
        if text[at..].starts_with('{') {
            return self.object(start - 1);
        }
        if quoted_at(text, at).is_none() {
            return self.up_to(start, closing);
        }
        while let Some(element) = quoted_at(text, at) {
            self.add(element.inside, true);
            at = skip_gap(element.end);
        }
        at
    }

    fn up_to(&mut self, start: usize, closing: &str) -> usize {
        let line = first_line(&self.text[start..]);
        let length = line.find(closing).unwrap_or(line.len());
        self.add(start..start + length, true)
    }

    /// Adds the secret parts of `value`. Unless it `is_delimited`, it may run on past its true end.
    fn add(&mut self, value: Range<usize>, is_delimited: bool) -> usize {
        let written = &self.text[value.clone()];
        let is_count = self.name.may_be_count && harmless::is_count(written);
        let mut end = value.start;
        for mut part in headers::secret_parts(written, self.name.form, is_delimited) {
            part.range = value.start + part.range.start..value.start + part.range.end;
            part.is_doubtful |= is_count;
            end = part.range.end;
            self.hits.push(part);
        }
        end
    }
}

fn length_before(end: &Regex, text: &str) -> usize {
    end.find(text.as_bytes()).map_or(text.len(), |end| end.start())
}
