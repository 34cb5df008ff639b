//! What the tests and the fuzz targets share.

pub mod checks;
mod extremes;
mod host;

pub use self::extremes::with_extreme;
pub use self::host::{Engine, MODIFIED};
