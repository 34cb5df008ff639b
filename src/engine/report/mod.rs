//! The saved report: the viewer, a static summary and the compressed records, in one HTML file.
//!
//! `docs/reports.md` describes the format. What a released version wrote must open in every later one.

mod contents;
mod excerpt;
mod format;
mod investigation;
mod queries;
mod read;
mod readings;
mod redact;
pub mod summary;
mod viewer;
mod write;

pub use self::excerpt::Excerpt;
#[cfg(any(test, feature = "fuzz"))]
pub use self::format::pack;
pub use self::investigation::{Anchor, Investigation, Note};
pub use self::read::{is_report, open};
pub use self::readings::{LearnSecrets, Proofread};
pub use self::redact::{Known, Redaction, Replaced};
pub use self::viewer::Viewer;
pub use self::write::{Estimate, Order};
