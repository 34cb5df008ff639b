//! What the records of any system mean: patterns, findings and comparisons.
//!
//! Findings come about in two steps. First each block is reduced to [`signals`], most of them by
//! the catalog's [`rules`]. Then [`findings`] reasons about the signals of all blocks together. A
//! [`System`] adds what only it knows to both steps.

pub mod compare;
pub mod complaints;
pub mod difference;
pub mod findings;
pub mod outages;
pub mod patterns;
pub mod requests;
pub mod rules;
pub mod signals;
mod significance;
mod system;

pub use self::system::{System, Understood};
