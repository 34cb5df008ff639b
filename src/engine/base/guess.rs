//! What logfall decided about a source, which the user may see and overrule.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Guess {
    pub about: String,
    pub value: String,
    pub reason: String,
}

impl Guess {
    /// What a guess is about if times were worked out from ages such as `5m`.
    pub const AGES: &str = "ages";
    pub const CHOSEN: &str = "chosen by you";

    pub fn new(about: &str, value: impl ToString, reason: impl Into<String>) -> Self {
        Self { about: about.to_owned(), value: value.to_string(), reason: reason.into() }
    }
}
