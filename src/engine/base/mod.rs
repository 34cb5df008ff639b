//! What every layer needs: instants, durations, levels, values, limits and errors.

pub mod catalog;
pub mod colour;
mod error;
pub mod escapes;
pub mod expression;
mod guess;
mod ids;
pub mod level;
pub mod limits;
pub mod scan;
pub mod time;
pub mod units;
pub mod value;

pub use self::error::{Error, Result};
pub use self::guess::Guess;
pub use self::ids::{RecordId, SourceId};

/// The JSON of one of the engine's own types.
pub fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("the engine's types hold only what JSON can write")
}
