//! What the tests and the fuzz targets share.

pub mod checks;
mod host;

pub use self::host::Engine;
