//! Text with placeholders: `{name}`, or `{name:modifier}`. `{{` stands for a brace.

use crate::engine::base::{Error, Result};

/// `T` says what a placeholder stands for.
pub struct Template<T> {
    /// Each placeholder, with the text before it.
    placeholders: Vec<(String, T)>,
    ending: String,
}

impl<T> Template<T> {
    /// `resolve` is given each placeholder's name, and its modifier if it has one.
    pub fn parse(text: &str, resolve: impl Fn(&str, Option<&str>) -> Result<T>) -> Result<Self> {
        let mut placeholders = Vec::new();
        let mut literal = String::new();
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('{') {
            literal.push_str(before);
            if let Some(after) = after.strip_prefix('{') {
                literal.push('{');
                rest = after;
                continue;
            }
            let Some((inside, after)) = after.split_once('}') else {
                return Err(Error::new(format!("a brace in `{text}` is never closed")));
            };
            let placeholder = match inside.split_once(':') {
                Some((name, modifier)) => resolve(name, Some(modifier))?,
                None => resolve(inside, None)?,
            };
            placeholders.push((std::mem::take(&mut literal), placeholder));
            rest = after;
        }
        Ok(Self { placeholders, ending: literal + rest })
    }

    pub fn placeholders(&self) -> impl Iterator<Item = &T> {
        self.placeholders.iter().map(|(_, placeholder)| placeholder)
    }

    pub fn try_fill<E>(&self, value: impl Fn(&T) -> Result<String, E>) -> Result<String, E> {
        let mut text = String::new();
        for (before, placeholder) in &self.placeholders {
            text.push_str(before);
            text.push_str(&value(placeholder)?);
        }
        Ok(text + &self.ending)
    }

    pub fn fill(&self, value: impl Fn(&T) -> String) -> String {
        let Ok(text) = self.try_fill::<std::convert::Infallible>(|inner| Ok(value(inner)));
        text
    }
}
